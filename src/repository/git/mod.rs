//! Access to git: gix reads objects and refs, and `git` itself is run for the rest. Nothing outside
//! this module puts a git command line together.

mod address;
mod blame;
mod command;
mod config;
mod discovery;
mod notes;
mod notes_writer;
mod objects;
mod packs;
mod patch;
mod refs;
mod remotes;
mod renames;
mod revisions;
#[cfg(feature = "cli")]
mod scratch;
mod server;
pub mod signature;
mod trees;
mod trial;
pub mod version;
mod worktree;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock};

use crate::protocol::oid::Oid;
use crate::protocol::trust::Writer;
use crate::{Error, Result};

pub use address::{Address, without_login};
pub use blame::{Blame, BlamedLine};
pub use command::in_its_shell;
pub use discovery::Discovery;
pub use notes_writer::{Byline, MIRROR_MESSAGE, Role};
pub use objects::{Commit, Objects};
pub use patch::PatchId;
pub use refs::Move;
pub use remotes::{Link, is_notes_ref};
pub use renames::Renames;
#[cfg(feature = "cli")]
pub use scratch::{Scratch, ScratchCommit};
pub use server::{NotesTips, Server};
pub use trees::{Change, RecentTrees};
pub use trial::{Picked, Trial};
pub use worktree::{ChangedFile, SILENCER, Side};

/// The notes refs that are read. The first is the one that is written.
pub const NOTES_REFS: [&str; 2] = ["refs/notes/scars", "refs/notes/commitlore"];

#[derive(Clone)]
pub struct Git {
    repo: gix::ThreadSafeRepository,
    /// The directory that the repository was opened from.
    pub cwd: PathBuf,
    /// The root of the working tree, if there is one.
    pub root: Option<PathBuf>,
    /// The same, even where a revision is read in its place. Relative paths start in it.
    pub checkout: Option<PathBuf>,
    /// The commit that takes the place of HEAD.
    pub revision: Option<Oid>,
    /// Who writes, in place of git's own user.
    pub user: Option<Writer>,
    incoming: Vec<Arc<gix::odb::Store>>,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
    config: Arc<RwLock<config::Config>>,
    /// Whether this process's environment has a say.
    environment: bool,
    misses: Arc<Mutex<objects::Misses>>,
    damaged: Arc<Mutex<BTreeSet<Oid>>>,
    reftable_replacements: Arc<HashMap<Oid, Oid>>,
}

impl Git {
    pub fn objects(&self) -> Objects {
        Objects::new(self)
    }

    /// The working tree, for operations that cannot do without one.
    pub fn worktree(&self) -> Result<&Path> {
        let bare = || match self.checkout {
            Some(_) => Error::invalid("this needs the working tree", "leave out --rev"),
            None => Error::invalid("this repository has no working tree", "run this in a checkout"),
        };
        self.root.as_deref().ok_or_else(bare)
    }

    /// Where git runs hooks: the root of the working tree, or else the git directory.
    pub fn top(&self) -> &Path {
        self.root.as_ref().unwrap_or(&self.git_dir)
    }

    /// Local state, shared by all worktrees. A commit cannot plant anything here.
    pub fn state(&self, name: &str) -> PathBuf {
        self.common_dir.join("scars").join(name)
    }

    /// Local state of this worktree alone.
    pub fn worktree_state(&self, name: &str) -> PathBuf {
        self.git_dir.join("scars").join(name)
    }

    pub fn head(&self) -> Result<Option<Oid>> {
        self.revision.map_or_else(|| self.reference("HEAD"), |revision| Ok(Some(revision)))
    }

    /// The repository as if it were bare, with HEAD at this commit.
    pub fn at(&self, revision: Oid) -> Self {
        Self { revision: Some(revision), root: None, ..self.clone() }
    }

    pub fn with_user(&self, user: Writer) -> Self {
        Self { user: Some(user), ..self.clone() }
    }

    /// The commits whose parents a shallow clone lacks.
    pub fn shallow(&self) -> Result<BTreeSet<Oid>> {
        let commits = self.repo.to_thread_local().shallow_commits();
        let commits = commits.map_err(|error| Error::git("read the shallow file", error))?;
        Ok(commits.iter().flat_map(|commits| commits.iter()).map(|id| Oid::from(*id)).collect())
    }

    /// The pairs of `git replace`, which change what a commit id stands for.
    pub fn replacements(&self) -> BTreeSet<(Oid, Oid)> {
        let known_to_gix =
            self.repo.objects.replacements().map(|(old, new)| (Oid::from(old), Oid::from(new)));
        known_to_gix.chain(self.reftable_replacements.iter().map(|(old, new)| (*old, *new))).collect()
    }
}
