//! Editing a file of the working tree that is the user's, such as an agent's settings.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Setup;
use crate::analysis::code::diff::FileChange;
use crate::protocol::text::{named_enum, sha256};
use crate::repository::files;
use crate::{Error, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A file with one of these has been edited by us before, so it is no longer the user's original.
const OUR_TRACES: [&str; 2] = ["git-scars", "GIT-SCARS-RULE"];

named_enum! {
    /// What an edit does to a file.
    pub enum FileAction {
        /// There was none.
        Create = "create",
        /// Its content changes.
        Update = "update",
        /// Nothing is left of it.
        Delete = "delete",
        /// It is as it should be.
        Keep = "unchanged",
        /// It cannot be edited.
        Refuse = "left alone",
    }
}

/// What happened, or would happen, to one file.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FileEdit {
    /// The file, from the root.
    pub path: String,
    /// What was done to it.
    pub action: FileAction,
    /// Why it was left alone.
    pub error: Option<String>,
    /// The change, as a unified diff.
    pub diff: String,
}

/// Why a file is edited.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EditMode {
    /// To bring it up to date.
    Update,
    /// To add something that may be removed again. The original is kept for that.
    Install,
    /// To remove that. A file that has not changed since gets its very bytes back.
    Uninstall,
}

fn read_exactly(file: &Path) -> Result<Option<String>> {
    match std::fs::read(file) {
        Ok(bytes) => {
            String::from_utf8(bytes).map(Some).map_err(|_| Error::invalid("it is not saved as UTF-8", ""))
        }
        Err(error) if files::is_absence(&error) => Ok(None),
        Err(error) => Err(Error::io(file)(error)),
    }
}

/// The content that a file should have, given what it has. `None` is no file, and the error says why
/// it cannot be edited.
type Editor<'a> = &'a dyn Fn(Option<&str>) -> Result<Option<String>, String>;

impl Setup<'_> {
    /// Edits a file atomically, and never through a link that leaves the working tree.
    ///
    /// `editor` is given the text without its byte order mark, or `None` if there is no file. It
    /// returns the same, or the reason why the file has to be left alone.
    pub fn edit_file(&self, path: &str, mode: EditMode, editor: Editor) -> FileEdit {
        self.report_edit(path, || {
            let (old, new) = self.contents(path, mode, editor)?;
            if old != new {
                self.write_edit(path, mode, old.as_deref(), new.as_deref())?;
            }
            Ok((old, new))
        })
    }

    /// The files that these edits have written, and that `git add` would leave out.
    pub fn ignored_among<'e>(&self, edits: &'e [FileEdit]) -> Result<Vec<&'e str>> {
        let mut ignored = Vec::new();
        for edit in edits.iter().filter(|edit| edit.action == FileAction::Create) {
            ignored.extend(self.repo.git.is_ignored(&edit.path)?.then_some(edit.path.as_str()));
        }
        Ok(ignored)
    }

    /// What [`Self::edit_file`] would do.
    pub fn preview_edit(&self, path: &str, mode: EditMode, editor: Editor) -> FileEdit {
        self.report_edit(path, || self.contents(path, mode, editor))
    }

    /// Where the original is kept of a file that has this content after an edit.
    fn original(&self, path: &str, content: &str) -> PathBuf {
        self.repo.git.state("originals").join(sha256(format!("{path}\n{content}")))
    }

    fn contents(&self, path: &str, mode: EditMode, editor: Editor) -> Result<Versions> {
        let old = read_exactly(&self.repo.inside(path)?)?;
        if let (Some(content), EditMode::Uninstall) = (&old, mode)
            && let Some(original) = read_exactly(&self.original(path, content))?
        {
            return Ok((old, Some(original)));
        }
        let body = old.as_deref().map(|old| old.trim_start_matches(BYTE_ORDER_MARK));
        let mark = if body == old.as_deref() { "" } else { BYTE_ORDER_MARK };
        let new = editor(body).map_err(|cause| Error::invalid(cause, ""))?;
        Ok((old, new.map(|new| format!("{mark}{new}"))))
    }

    fn write_edit(&self, path: &str, mode: EditMode, old: Option<&str>, new: Option<&str>) -> Result<()> {
        let file = self.repo.inside(path)?;
        let Some(new) = new else {
            files::remove_if_exists(&file)?;
            // The root has `.git` in it, so this ends there.
            file.ancestors().skip(1).all(files::remove_if_empty);
            return Ok(());
        };
        let is_original = |old: &&str| !OUR_TRACES.iter().any(|trace| old.contains(trace));
        if let (Some(old), EditMode::Install) = (old.filter(is_original), mode) {
            files::write(&self.original(path, new), old)?;
        }
        files::write(&file, new)
    }

    fn report_edit(&self, path: &str, edit: impl FnOnce() -> Result<Versions>) -> FileEdit {
        let path = path.to_owned();
        let (old, new) = match edit() {
            Ok(versions) => versions,
            Err(error) => {
                return FileEdit {
                    path,
                    action: FileAction::Refuse,
                    error: Some(error.chain()),
                    diff: String::new(),
                };
            }
        };
        let action = match (&old, &new) {
            _ if old == new => FileAction::Keep,
            (None, _) => FileAction::Create,
            (_, None) => FileAction::Delete,
            _ => FileAction::Update,
        };
        let diff = FileChange::new(&path, old.unwrap_or_default(), new.unwrap_or_default()).unified();
        FileEdit { path, action, error: None, diff }
    }
}

/// A file before and after an edit.
type Versions = (Option<String>, Option<String>);
