//! Adding ourselves to other tools' files, and taking ourselves out again.

pub mod agents;
pub mod ci;
mod hook_command;
pub mod instructions;
mod section;
mod settings;

use git_scars::clone::{EditMode, FileEdit};
use git_scars::{Repo, Result};

#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub remove: bool,
    pub dry_run: bool,
}

/// The content that a file should have, given what it has. `None` is no file, and the error says
/// why it cannot be edited.
type Rewrite<'a> = &'a dyn Fn(Option<&str>) -> Result<Option<String>, String>;

fn edit(repo: &Repo, path: &str, purpose: EditMode, dry_run: bool, rewrite: Rewrite) -> FileEdit {
    if dry_run {
        repo.setup().preview_edit(path, purpose, rewrite)
    } else {
        repo.setup().edit_file(path, purpose, rewrite)
    }
}
