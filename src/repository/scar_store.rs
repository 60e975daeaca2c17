//! Creating and editing scar files.

use std::rc::Rc;

use super::memory::Memory;
use super::proposals::{Action, Proposal};
use super::{Repo, files};
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::format::scar_edit;
use crate::protocol::limits;
use crate::protocol::record::Trailer;
use crate::protocol::record::validate::{self, Rule};
use crate::protocol::trust::secrets;
use crate::{Error, Result};

/// Lower-case words joined by hyphens, for an id and a file name.
pub fn slug(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut length = 0;
    let fitting = words.take_while(|word| {
        length += word.len() + 1;
        length <= 48
    });
    Some(fitting.collect::<Vec<_>>().join("-").to_ascii_lowercase())
        .filter(|slug| !slug.is_empty())
        .unwrap_or("scar".into())
}

/// Refuses what must not be written, and gives the text of what may be.
pub fn checked_text(scar: &ScarFile) -> Result<String> {
    let refuse = |cause: String| Err(Error::invalid(cause, "nothing was written"));
    if let Some((_, fault)) = scar.schema_fault() {
        return refuse(fault);
    }
    let (block, text) = (scar.block(), scar.render());
    block
        .trailers()
        .iter()
        .try_for_each(|Trailer { key, value }| limits::VALUE.check(&format!("`{key}`"), value.len()))?;
    limits::SCAR_FILE.check("the scar", text.len())?;
    match (
        validate::check(block.trailers()).iter().find(|v| v.rule == Rule::Secret || v.key.starts_with("X-")),
        secrets::find(&text),
    ) {
        (Some(violation), _) => refuse(violation.describe()),
        (None, Some(kind)) => refuse(format!("the scar holds what looks like {kind}")),
        (None, None) => Ok(text),
    }
}

/// Where a new scar goes.
pub fn path_for(scar: &ScarFile) -> String {
    format!("{}/{}.md", scar::DIRECTORY, scar.id)
}

/// The path and the content of a record's scar file.
pub fn file_of(entry: &Entry) -> Result<(&str, &ScarFile)> {
    entry.in_file().and_then(|d| d.file.as_ref()).map(|(path, scar)| (path.as_str(), &**scar)).ok_or_else(
        || {
            Error::invalid(
                format!("{} has no scar file", entry.id),
                format!("`git scars add from-record {}` makes one", entry.id),
            )
        },
    )
}

pub const HOW_TO_UNIGNORE: &str = "add `!.gitscars` and `!.gitscars/**` to .gitignore";

impl Repo {
    /// Whether `git add` would leave a new scar file out.
    pub(crate) fn ignores_scar_files(&self) -> Result<bool> {
        let any = format!("{}/any.md", crate::protocol::format::scar::DIRECTORY);
        Ok(self.git.root.is_some() && self.git.is_ignored(&any)?)
    }

    /// The record with this name, as its scar file has it even where the fold passes over that file.
    pub(crate) fn find_for_edit(&self, name: &str) -> Result<Rc<Entry>> {
        self.read(|memory| {
            let entry = memory.find(name)?;
            match memory.file_entries().into_iter().filter(|file| file.id == entry.id).collect::<Vec<_>>()[..]
            {
                [] => Ok(entry),
                [ref only] => Ok(only.clone()),
                _ => Err(Error::invalid(
                    format!("several scar files have the id of `{name}`"),
                    "`git scars lint` names them",
                )),
            }
        })
    }

    /// Writes a new scar file, and never over another. Returns its path.
    pub(crate) fn create_scar(&self, scar: &ScarFile) -> Result<String> {
        let (text, path) = (checked_text(scar)?, path_for(scar));
        files::create(&self.inside(&path)?, &text)?;
        Ok(path)
    }

    /// Refuses while a file has an agent's change in it, which an edit on top would pass off as the person's.
    pub(crate) fn require_decided(&self, path: &str) -> Result<()> {
        let is_refused =
            |it: &Proposal| matches!(&it.action, Action::ChangeFile { path: changed, .. } if changed == path);
        let is_committed =
            |memory: &Memory| Ok(memory.held.iter().any(|held| held.path == path && !held.is_put_back));
        if self.open_proposals()?.iter().any(is_refused) || self.read(is_committed)? {
            let hint = "approve or decline that first, in `git scars review`";
            return Err(Error::invalid("an agent has changed this scar's file", hint));
        }
        Ok(())
    }

    pub(crate) fn edit_scar(&self, path: &str, change: impl FnOnce(&mut ScarFile)) -> Result<()> {
        self.require_decided(path)?;
        self.edit_scar_as_it_is(path, change)
    }

    pub(crate) fn edit_scar_as_it_is(&self, path: &str, change: impl FnOnce(&mut ScarFile)) -> Result<()> {
        let _turn = files::lock(&self.git.state("edit.lock"), std::time::Duration::from_secs(10));
        let file = self.inside(path)?;
        let bytes = std::fs::read(&file).map_err(Error::io(&file))?;
        let unusable =
            |cause: String| Error::invalid(format!("{path}: {cause}"), "it is unchanged; edit it by hand");
        let text = String::from_utf8(bytes).map_err(|_| unusable("it is not saved as UTF-8".into()))?;
        let body = text.trim_start_matches('\u{feff}');
        let mut scar = ScarFile::parse(body).map_err(|error| unusable(error.to_string()))?;
        change(&mut scar);
        let edited = scar_edit::rewrite(body, &scar).map_err(unusable)?;
        files::write(&file, [&text[..text.len() - body.len()], &edited].concat())?;
        self.note_persons_version(path)
    }
}
