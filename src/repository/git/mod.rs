//! Access to git: gix reads objects and refs, and `git` itself is run for the rest.

mod command;
mod notes;
mod notes_writer;
mod objects;
mod patch;
mod renames;
pub mod signature;
mod trees;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::protocol::oid::Oid;
use crate::{Error, Result};

pub use notes::Origin;
pub use notes_writer::Byline;
pub use objects::{Commit, Objects};
pub use patch::Patch;
pub use renames::Renames;
pub use trees::{Change, RecentTrees};

/// The notes refs that are read. The first is the one that is written.
pub const NOTES_REFS: [&str; 2] = ["refs/notes/scars", "refs/notes/commitlore"];

/// Where a remote's copy of a notes ref is kept.
pub fn tracking_ref(remote: &str, notes_ref: &str) -> String {
    format!("refs/scars/{remote}/{}", notes_ref.trim_start_matches("refs/notes/"))
}

pub struct Git {
    repo: gix::Repository,
    /// The directory that the repository was opened from.
    pub cwd: PathBuf,
    /// The root of the working tree, if there is one.
    pub root: Option<PathBuf>,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
    reftable: bool,
}

impl Git {
    /// Finds the repository around `directory` as git would, `GIT_DIR` included.
    pub fn open(directory: &Path) -> Result<Self> {
        let cwd = gix::path::realpath(directory).map_err(|error| Error::git("find the directory", error))?;
        let search =
            gix::discover::upwards::Options { match_ceiling_dir_or_error: false, ..Default::default() };
        let options = |options: gix::open::Options, _| options.bail_if_untrusted(true);
        let repo = gix::ThreadSafeRepository::discover_with_environment_overrides_opts(&cwd, search, options)
            .map_err(|source| Error::NoRepository { path: cwd.clone(), source: source.into() })?
            .to_thread_local();
        let real = |path: &Path| gix::path::realpath(path).unwrap_or_else(|_| path.to_owned());
        let (git_dir, common_dir) = (real(repo.git_dir()), real(repo.common_dir()));
        let mut git =
            Self { root: repo.workdir().map(real), repo, cwd, git_dir, common_dir, reftable: false };
        git.reftable = git.config("extensions.refStorage").is_some_and(|storage| storage == "reftable");
        Ok(git)
    }

    pub fn objects(&self) -> Objects {
        Objects::new(&self.repo)
    }

    /// The working tree, for operations that cannot do without one.
    pub fn worktree(&self) -> Result<&Path> {
        let bare = || Error::invalid("this repository has no working tree", "run this in a checkout");
        self.root.as_deref().ok_or_else(bare)
    }

    /// Local state, shared by all worktrees. A commit cannot plant anything here.
    pub fn state(&self, name: &str) -> PathBuf {
        self.common_dir.join("scars").join(name)
    }

    pub fn config_values(&self, key: &str) -> Vec<String> {
        let values = self.repo.config_snapshot().plumbing().strings(key).unwrap_or_default();
        values.iter().map(ToString::to_string).collect()
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.config_values(key).pop()
    }

    /// False if unset, and `None` if the value is not a boolean.
    pub fn config_flag(&self, key: &str) -> Option<bool> {
        self.repo.config_snapshot().try_boolean(key).ok().map(Option::unwrap_or_default)
    }

    pub fn remotes(&self) -> Vec<String> {
        let names = self.repo.remote_names().into_iter().map(|name| name.to_string());
        names.filter(|name| self.config(&format!("remote.{name}.url")).is_some()).collect()
    }

    /// What each of these full ref names, or `HEAD`, points to.
    pub fn refs(&self, names: &[impl AsRef<str>]) -> Result<Vec<Option<Oid>>> {
        if self.reftable {
            let input: String = names.iter().map(|name| format!("{}\n", name.as_ref())).collect();
            let found = self.command(["cat-file", "--batch-check=%(objectname)"]).input(input).text()?;
            return Ok(found.lines().map(Oid::from_hex).collect());
        }
        names.iter().map(|name| self.follow(name.as_ref())).collect()
    }

    fn follow(&self, name: &str) -> Result<Option<Oid>> {
        let mut name = gix::bstr::BString::from(name);
        for _ in 0..5 {
            let found =
                self.repo.refs.try_find(&name).map_err(|error| Error::git(format!("read {name}"), error))?;
            match found.map(|reference| reference.target) {
                Some(gix::refs::Target::Object(id)) => return Ok(Some(Oid(id))),
                Some(gix::refs::Target::Symbolic(target)) => name = target.into_inner(),
                None => break,
            }
        }
        Ok(None)
    }

    pub fn reference(&self, name: &str) -> Result<Option<Oid>> {
        Ok(self.refs(&[name])?.pop().flatten())
    }

    /// HEAD, and each notes ref by name. Fetched notes count at once, before anything merges them.
    pub fn tips(&self) -> Result<(Option<Oid>, BTreeMap<String, Oid>)> {
        let remotes = self.remotes();
        let fetched = remotes.iter().flat_map(|remote| NOTES_REFS.map(|name| tracking_ref(remote, name)));
        let names: Vec<_> =
            ["HEAD"].into_iter().chain(NOTES_REFS).map(str::to_owned).chain(fetched).collect();
        let mut found = names.iter().zip(self.refs(&names)?);
        let head = found.next().and_then(|(_, head)| head);
        Ok((head, found.filter_map(|(name, tip)| Some((name.clone(), tip?))).collect()))
    }

    /// The commit that a revision names.
    pub fn resolve(&self, revision: &str) -> Result<Oid> {
        let spec = format!("{revision}^{{commit}}");
        let found = self.command(["rev-parse", "-q", "--verify", "--end-of-options", &spec]).text();
        found.ok().as_deref().and_then(Oid::from_hex).ok_or_else(|| {
            Error::invalid(format!("`{revision}` is not a commit here"), "check the name, or fetch it first")
        })
    }

    /// The commits that `git rev-list` selects with these revisions, oldest first.
    pub fn rev_list(&self, revisions: &[impl AsRef<str>]) -> Result<Vec<Oid>> {
        let mut args = vec!["rev-list", "--topo-order", "--reverse", "--end-of-options"];
        args.extend(revisions.iter().map(AsRef::as_ref).chain(["--"]));
        Ok(self.command(args).text()?.lines().filter_map(Oid::from_hex).collect())
    }

    /// The commits whose parents a shallow clone lacks.
    pub fn shallow(&self) -> Result<BTreeSet<Oid>> {
        let commits =
            self.repo.shallow_commits().map_err(|error| Error::git("read the shallow file", error))?;
        Ok(commits.iter().flat_map(|commits| commits.iter()).map(|id| Oid(*id)).collect())
    }

    /// The pairs of `git replace`, which change what a commit id stands for.
    pub fn replacements(&self) -> Vec<(Oid, Oid)> {
        self.repo.objects.store_ref().replacements().map(|(old, new)| (Oid(old), Oid(new))).collect()
    }
}
