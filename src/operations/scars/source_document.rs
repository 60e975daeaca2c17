//! The document that a scar was imported from, and what has become of it since.

use super::review::{Ending, Transition, transition};
use crate::analysis::documents::source::{ruled_out, source_of, update};
use crate::analysis::documents::{self, Document};
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::record::Lifecycle;
use crate::repository::scar_store::file_of;
use crate::{Repo, Result};

impl Repo {
    /// A scar's document, if that has changed or ended while the scar holds or is a draft.
    pub(crate) fn newer_document(&self, scar: &ScarFile) -> Result<Option<Document>> {
        let source =
            source_of(scar).filter(|_| [Lifecycle::Active, Lifecycle::Draft].contains(&scar.state()));
        let text = source.map_or(Ok(None), |source| self.present().text(&source))?;
        let Some(document) = text.and_then(|text| documents::read(&text).ok()) else { return Ok(None) };
        let is_same = document.body.split_whitespace().eq(scar.body.split_whitespace());
        let is_newly_rejected =
            document.is_rejected && !scar.trailers.iter().any(|line| ruled_out(&document).contains(line));
        Ok((!is_same || document.ended.is_some() || is_newly_rejected).then_some(document))
    }

    /// Ends a scar whose document has ended, or else brings it up to date.
    pub(super) fn follow_document(&self, entry: &Entry, document: &Document) -> Result<Transition> {
        if let Some(state) = document.ended {
            return self.scars().end(&entry.id, Ending::Retire, &format!("its document is {state}"));
        }
        let (file, _) = file_of(entry)?;
        self.edit_scar(file, |scar| update(scar, document))?;
        Ok(transition(entry, entry.lifecycle, file))
    }
}
