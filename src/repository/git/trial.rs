//! Trying picks out with git's own merge. That writes nothing to the repository or its work tree.

use gix::objs::{Kind, Write};

use super::{Commit, Git, version};
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::repository::files;
use crate::{Error, Result};

/// The first git that has `merge-tree --stdin`.
const OLDEST_GIT: version::Version = (2, 39);

/// What `git cherry-pick` would come to.
#[derive(Clone, Debug, PartialEq)]
pub enum Picked {
    /// This tree, which only the trial has.
    Clean(Oid),
    /// It would stop, as there is nothing to commit.
    Empty,
    /// It would stop at conflicts in these files.
    Conflicts(Vec<String>),
}

/// A folder for the objects that the picks make. It is deleted when this is dropped.
pub struct Trial<'g> {
    git: &'g Git,
    folder: tempfile::TempDir,
}

impl Git {
    /// `None` if git is too old for it.
    pub fn trial(&self) -> Result<Option<Trial<'_>>> {
        if !version::is_at_least(OLDEST_GIT) {
            return Ok(None);
        }
        let folder = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
        let real = self.top().join(self.repo.objects.path());
        files::write(&folder.path().join("info/alternates"), real.as_os_str().as_encoded_bytes())?;
        Ok(Some(Trial { git: self, folder }))
    }
}

impl Trial<'_> {
    /// Picks a commit onto a tree, and a merge as `-m 1` does.
    pub fn pick(&self, commit: &Commit, onto: Oid) -> Result<Picked> {
        // With the same parent on both sides, that parent is the base of their merge.
        let ours = self.commit_of(onto, commit.parents.first())?;
        let options = ["--stdin", "--name-only", "--no-messages", "--allow-unrelated-histories"];
        let merge = self.git.command(["merge-tree"].into_iter().chain(options));
        let merge = merge.env("GIT_OBJECT_DIRECTORY", self.folder.path()).setting("core.fsync=none");
        let printed = merge.input(format!("{ours} {}\n", commit.id)).bytes()?;
        let fields: Vec<_> =
            printed.split(|byte| *byte == 0).filter(|it| !it.is_empty()).map(path::from_bytes).collect();
        match (&fields[..], fields.get(1).and_then(|tree| Oid::from_hex(tree))) {
            ([status, _, files @ ..], _) if status == "0" => Ok(Picked::Conflicts(files.to_vec())),
            (_, Some(tree)) if tree == onto => Ok(Picked::Empty),
            (_, Some(tree)) => Ok(Picked::Clean(tree)),
            (_, None) => Err(Error::git("try a pick", fields.join(" "))),
        }
    }

    fn commit_of(&self, tree: Oid, parent: Option<&Oid>) -> Result<Oid> {
        const BY: &str = "git scars <trial@git-scars.invalid> 4000000000 +0000";
        let parent = parent.map(|id| format!("parent {id}\n")).unwrap_or_default();
        let text = format!("tree {tree}\n{parent}author {BY}\ncommitter {BY}\n\nTrial\n");
        let store = gix::odb::loose::Store::at(self.folder.path(), tree.for_gix().kind());
        let written = store.write_buf(Kind::Commit, text.as_bytes());
        written.map(Oid::from).map_err(|error| Error::git("try a pick", error))
    }
}
