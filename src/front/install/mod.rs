//! Adding ourselves to other tools' files, and taking ourselves out again.

pub mod agents;

pub mod instructions;
mod section;
mod settings;

use serde::Serialize;

use crate::protocol::text::{named_enum, sha256};
use crate::repository::files;
use crate::{Error, Repo, Result};

named_enum! {
    pub enum Action {
        Create = "create",
        Update = "update",
        Delete = "delete",
        Keep = "unchanged",
        Refuse = "left alone",
    }
}

/// What happened, or would happen, to one file.
#[derive(Serialize)]
pub struct FileEdit {
    pub path: String,
    pub action: Action,
    /// Why it was left alone.
    pub error: Option<String>,
    /// The change, as a unified diff.
    pub diff: String,
}

#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub remove: bool,
    pub dry_run: bool,
}

/// The content that a file should have, given what it has. `None` is no file, and the error says
/// why it cannot be edited.
type Rewrite<'a> = &'a dyn Fn(Option<&str>) -> Result<Option<String>, String>;

/// Edits one file of the working tree. With `undoable`, a file that has not changed since we
/// edited it gets its very bytes back on removal.
fn edit(repo: &Repo, path: &str, mode: Mode, undoable: bool, rewrite: Rewrite) -> FileEdit {
    let attempt = || {
        let file = repo.inside(path)?;
        let refuse = |cause: String| Error::invalid(cause, "");
        let bytes = file.exists().then(|| std::fs::read(&file)).transpose().map_err(Error::io(&file))?;
        let old = bytes
            .map(String::from_utf8)
            .transpose()
            .map_err(|_| refuse("it is not saved as UTF-8".into()))?;
        let backup = |content: &str| repo.git.state("originals").join(sha256(format!("{path}\n{content}")));
        let original =
            old.as_deref().filter(|_| mode.remove).and_then(|old| std::fs::read_to_string(backup(old)).ok());
        let body = old.as_deref().map(|old| old.trim_start_matches('\u{feff}'));
        let mark = if body == old.as_deref() { "" } else { "\u{feff}" };
        let new = original
            .map_or_else(
                || rewrite(body).map(|new| new.map(|new| format!("{mark}{new}"))),
                |original| Ok(Some(original)),
            )
            .map_err(refuse)?;
        let action = match (&old, &new) {
            _ if old == new => Action::Keep,
            (None, _) => Action::Create,
            (_, None) => Action::Delete,
            _ => Action::Update,
        };
        match &new {
            _ if mode.dry_run || action == Action::Keep => {}
            None => std::fs::remove_file(&file).map_err(Error::io(&file))?,
            Some(new) => {
                if let Some(old) = old.as_ref().filter(|old| {
                    undoable && !mode.remove && !old.contains("git-scars") && !old.contains("GIT-SCARS-RULE")
                }) {
                    files::write(&backup(new), old)?;
                }
                files::write(&file, new)?;
            }
        }
        let change = crate::protocol::code::diff::FileChange::new(
            path,
            old.unwrap_or_default(),
            new.unwrap_or_default(),
        );
        Ok::<_, Error>((action, change.unified()))
    };
    match attempt() {
        Ok((action, diff)) => FileEdit { path: path.to_owned(), action, error: None, diff },
        Err(error) => FileEdit {
            path: path.to_owned(),
            action: Action::Refuse,
            error: Some(error.chain()),
            diff: String::new(),
        },
    }
}
