//! A throwaway checkout of an earlier commit, for a verifier to run in.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::repository::{Repo, files};
use crate::{Error, Result};

/// A file that is laid over a checkout, such as a test that its commit does not have yet.
#[derive(Clone)]
pub struct OverlayFile {
    /// Whether it is the code from before the fix, with the fix's tests inside it.
    pub is_old_code: bool,
    pub path: String,
    pub content: Vec<u8>,
}

/// A detached worktree that is removed when this is dropped.
pub struct Checkout<'r> {
    repo: &'r Repo,
    pub path: PathBuf,
    /// The submodules that could not be filled in, because this clone does not have their commits.
    pub missing_submodules: Vec<String>,
    _parent: tempfile::TempDir,
}

impl<'r> Checkout<'r> {
    /// A commit with the given files laid over it.
    pub fn new(repo: &'r Repo, commit: Oid, overlay: &[OverlayFile]) -> Result<Self> {
        let parent = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
        let path = dunce::canonicalize(parent.path()).map_err(Error::io(parent.path()))?.join("tree");
        let mut checkout = Self { repo, path, missing_submodules: Vec::new(), _parent: parent };
        repo.git.add_worktree(&checkout.path, commit)?;
        checkout.fill_submodules(commit)?;
        for file in overlay {
            checkout.lay_over(file)?;
        }
        checkout.share_node_modules()?;
        Ok(checkout)
    }

    fn fill_submodules(&mut self, commit: Oid) -> Result<()> {
        let git = &self.repo.git;
        let objects = git.objects();
        let files = objects.files(objects.require(commit)?.tree)?;
        for submodule in files.into_iter().filter(|file| file.is_submodule) {
            let is_copied = submodule
                .new
                .is_some_and(|pinned| git.copy_submodule(&submodule.path, pinned, &self.path).is_ok());
            if !is_copied {
                self.missing_submodules.push(submodule.path);
            }
        }
        Ok(())
    }

    /// The folders from which Python imports these files: above the outermost package of each.
    pub fn python_roots(&self, files: &[String]) -> Vec<PathBuf> {
        let root_of = |file: &String| {
            let packages = path::ancestors(path::parent(file))
                .filter(|folder| self.path.join(folder).join("__init__.py").exists());
            let in_source_folder = path::ancestors(file).find(|folder| path::file_name(folder) == "src");
            self.path
                .join(packages.last().map(path::parent).or(in_source_folder).unwrap_or(path::parent(file)))
        };
        let roots: BTreeSet<_> =
            files.iter().filter(|file| path::extension(file) == "py").map(root_of).collect();
        roots.into_iter().collect()
    }

    /// Writes a file with the permissions that it has today, unless a link leads it out of the checkout.
    fn lay_over(&self, file: &OverlayFile) -> Result<()> {
        let Ok(place) = gix::path::realpath(self.path.join(&file.path)) else { return Ok(()) };
        if !place.starts_with(&self.path) {
            return Ok(());
        }
        files::write(&place, &file.content)?;
        if let Ok(original) = self.repo.inside(&file.path)?.metadata() {
            std::fs::set_permissions(&place, original.permissions()).map_err(Error::io(&place))?;
        }
        Ok(())
    }

    /// Links the installed packages beside the checkout. Node finds them in any directory above the code.
    fn share_node_modules(&self) -> Result<()> {
        let installed = self.repo.git.worktree()?.join("node_modules");
        let link = self.path.with_file_name("node_modules");
        #[cfg(unix)]
        let _ = std::os::unix::fs::symlink(installed, link);
        // Only an administrator may make a symbolic link there.
        #[cfg(windows)]
        let _ = junction::create(installed, link);
        Ok(())
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.path);
        let _ = self.repo.git.remove_worktree(&self.path);
    }
}
