//! What happens at each of git's hooks.

mod before_commit;
mod exchange;
mod rewrites;

use std::path::PathBuf;

use crate::protocol::limits;
use crate::repository::{Repo, files};

pub use before_commit::{GUARD_KEY, GuardMode};

/// With this variable set, our hooks do nothing.
pub const SILENCER: &str = "GIT_SCARS_SKIP";
/// In a worktree's git directory: the commits that the commit being made replaces.
const SOURCES: &str = "scars/sources";
/// What that file says when git did not name them.
const UNNAMED: &str = "?";

impl Repo {
    fn in_git_dir(&self, name: &str) -> PathBuf {
        self.git.git_dir.join(name)
    }

    fn git_file(&self, name: &str) -> String {
        files::read_text(&self.in_git_dir(name), limits::INPUT).unwrap_or_default()
    }

    fn is_rebasing(&self) -> bool {
        self.in_git_dir("rebase-merge").exists() || self.in_git_dir("rebase-apply/rebasing").exists()
    }
}
