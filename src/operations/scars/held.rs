//! Deciding on a change to a scar file that an agent has committed. Either decision is an edit of the file,
//! which ends the hold in every clone once it is committed.

use super::review::{Promotion, Transition, transition};
use crate::protocol::fold::Entry;
use crate::protocol::limits;
use crate::repository::memory::{HeldFile, Memory};
use crate::repository::{Repo, files};
use crate::{Lifecycle, Result};

/// The held file of a record, if it waits for a decision.
pub(super) fn waiting_file<'m>(memory: &'m Memory, id: &str) -> Option<&'m HeldFile> {
    memory.held.iter().find(|held| held.record_id == id && !held.is_put_back)
}

/// The step, with word that the version which was chosen still has to be committed.
pub(super) fn staged(step: Transition, chosen: &str) -> Transition {
    Transition {
        warnings: vec![format!("{chosen} is staged; commit it, so that every clone has your decision")],
        ..step
    }
}

impl Repo {
    pub(super) fn held_file(&self, entry: &Entry) -> Result<Option<HeldFile>> {
        self.read(|memory| Ok(waiting_file(memory, &entry.id).cloned()))
    }

    /// The person's text and the agent's.
    pub(super) fn held_texts(&self, held: &HeldFile) -> Result<(String, String)> {
        let objects = self.git.objects();
        let old = objects.text(held.blob, limits::SCAR_FILE).ok_or_else(|| objects.failure(held.blob))?;
        let new = held.replacement.as_ref().map_or(Ok(None), |file| self.present().text(file))?;
        Ok((old, new.unwrap_or_default()))
    }

    /// Gives the file the person's version again, in the working tree and for the next commit.
    pub(super) fn put_back(&self, held: &HeldFile) -> Result<()> {
        files::write(&self.inside(&held.path)?, self.held_texts(held)?.0)?;
        self.note_persons_version(&held.path)?;
        if let Some(copy) = held.replacement.as_ref().filter(|file| **file != held.path) {
            files::remove_if_exists(&self.inside(copy)?)?;
            self.note_persons_version(copy)?;
        }
        self.git.stage(&held.path)
    }

    /// A changed file gets the person's review. A deleted one comes back as retired, since only a file can
    /// say that a person has decided.
    pub(super) fn accept_held(
        &self,
        entry: &Entry,
        held: &HeldFile,
        review: &Promotion,
    ) -> Result<Transition> {
        let credited = format!("{} (proposed by {})", review.rationale, held.agent);
        let approval = self.approval(&review.reviewer, &credited)?;
        let file = held.replacement.as_ref().unwrap_or(&held.path);
        if held.replacement.is_none() {
            self.put_back(held)?;
        }
        self.edit_scar_as_it_is(file, |scar| {
            if held.replacement.is_none() {
                scar.lifecycle.state = Lifecycle::Retired.to_string();
                scar.lifecycle.rationale.clone_from(&approval.rationale);
            }
            scar.review = approval;
        })?;
        self.git.stage(file)?;
        let now = self.read(|memory| Ok(memory.entry(&entry.id)))?;
        Ok(staged(
            transition(entry, now.map_or(Lifecycle::Retired, |now| now.lifecycle), file),
            "the agent's change",
        ))
    }
}
