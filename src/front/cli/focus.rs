//! The options that say what someone is working on.

use std::path::PathBuf;

use git_scars::{Changes, Focus};

use super::context::Context;
use super::lists::split_list;

#[derive(clap::Args)]
pub struct ChangeArgs {
    /// What has changed since REF, uncommitted work included; or a range A..B
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    diff: Option<String>,
    /// What is staged
    #[arg(long)]
    staged: bool,
}

impl ChangeArgs {
    pub fn changes(self) -> Option<Changes> {
        self.diff.map(Changes::Since).or(self.staged.then_some(Changes::Staged))
    }
}

#[derive(clap::Args)]
pub struct FocusArgs {
    /// Files, directories or globs. PATH:LINE or PATH:LINE-LINE ranks by those lines
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The same, between commas or on lines
    #[arg(long, alias = "path", value_name = "LIST")]
    files: Vec<String>,
    /// Names of functions, types and other symbols
    #[arg(long, value_name = "LIST")]
    symbols: Vec<String>,
    /// The task, in words
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
    /// An error message
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    error: Option<String>,
    /// A command line
    #[arg(long, value_name = "TEXT")]
    command: Option<String>,
    #[command(flatten)]
    changes: ChangeArgs,
}

impl FocusArgs {
    /// Whether `--files` was given with nothing in it, as by a script with no changed files.
    pub fn lists_no_file(&self) -> bool {
        !self.files.is_empty() && split_list(&self.files).is_empty()
    }

    /// Whether a path was given without an option before it.
    pub fn has_plain_path(&self) -> bool {
        !self.paths.is_empty()
    }

    pub fn focus(self, context: &Context) -> Focus {
        let paths =
            self.paths.into_iter().chain(context.split_paths(&self.files).into_iter().map(PathBuf::from));
        let mut focus = Focus::on(paths);
        focus.symbols = split_list(&self.symbols);
        focus.task = self.task.unwrap_or_default();
        focus.error = self.error.unwrap_or_default();
        focus.command = self.command.unwrap_or_default();
        focus.changes = self.changes.changes();
        focus
    }
}
