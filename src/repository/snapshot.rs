//! The files of the working tree, of the staging area or of a commit.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Repo;
use super::git::{Objects, Side};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::protocol::text::as_text;
use crate::{Error, Result};

pub struct Snapshot<'r> {
    pub(super) repo: &'r Repo,
    pub(super) objects: Objects,
    pub side: Side,
    blobs: OnceCell<BTreeMap<String, Oid>>,
}

impl Snapshot<'_> {
    /// The files that are read by way of the staging area: all of its own, and for the working
    /// tree those that a sparse checkout leaves out.
    pub fn staged_blobs(&self) -> Result<&BTreeMap<String, Oid>> {
        if let Some(blobs) = self.blobs.get() {
            return Ok(blobs);
        }
        let blobs = match self.side {
            Side::Staged => self.repo.git.staged_files()?,
            Side::Worktree => self.repo.git.files_left_out()?,
            Side::Tree(_) => BTreeMap::new(),
        };
        Ok(self.blobs.get_or_init(|| blobs))
    }

    fn blob(&self, file: &str) -> Result<Option<Oid>> {
        Ok(match self.side {
            Side::Tree(tree) => self.objects.lookup(tree, file),
            Side::Staged | Side::Worktree => self.staged_blobs()?.get(file).copied(),
        })
    }

    /// A regular file of the working tree. A link that leads out of it is not followed.
    fn on_disk(&self, file: &str) -> Result<Option<Vec<u8>>> {
        let Ok(place) = self.repo.inside(file) else { return Ok(None) };
        match place.metadata() {
            Ok(meta) if meta.is_file() && meta.len() <= limits::INPUT.bytes as u64 => {
                std::fs::read(&place).map(Some).map_err(Error::io(&place))
            }
            Err(error) if is_denied(&error) => Err(Error::io(&place)(error)),
            _ => Ok(None),
        }
    }

    /// A file's bytes, or `None` if there is no such file.
    pub fn read(&self, file: &str) -> Result<Option<Vec<u8>>> {
        if self.side == Side::Worktree
            && let Some(bytes) = self.on_disk(file)?
        {
            return Ok(Some(bytes));
        }
        self.blob(file)?.map_or(Ok(None), |blob| self.objects.try_blob(blob, limits::INPUT))
    }

    /// A file's text, which is empty if it is binary or too large to parse.
    pub fn text(&self, file: &str) -> Result<Option<String>> {
        Ok(self.read(file)?.map(|bytes| source_text(&bytes)))
    }

    /// The text of a file that the user has asked about. One that is too large to parse is refused.
    pub fn source(&self, file: &str) -> Result<Option<String>> {
        let Some(bytes) = self.read(file)? else { return Ok(None) };
        limits::SOURCE.check(file, bytes.len())?;
        Ok(Some(as_text(&bytes)))
    }

    /// A file's bytes as the working tree would have them, where a filter may make them differ from
    /// what git stores.
    pub fn checked_out(&self, file: &str) -> Result<Option<Vec<u8>>> {
        let Some(stored) = self.read(file)? else { return Ok(None) };
        if self.side == Side::Worktree || self.repo.git.root.is_none() {
            return Ok(Some(stored));
        }
        let (Some(blob), on_disk) = (self.blob(file)?, self.on_disk(file)?) else { return Ok(Some(stored)) };
        match on_disk {
            // A filter may drop something for good, so the working tree knows best.
            Some(bytes) if bytes == stored || self.repo.git.blob_of(file)? == Some(blob) => Ok(Some(bytes)),
            _ => self.repo.git.smudged(file, blob).map(Some),
        }
    }

    /// The files that a pattern covers.
    pub fn files(&self, pattern: &Pattern) -> Result<Vec<String>> {
        if self.read(pattern.as_str())?.is_some() {
            return Ok(vec![pattern.as_str().to_owned()]);
        }
        let mut files: Vec<_> = match self.side {
            Side::Staged => self.staged_blobs()?.keys().cloned().collect(),
            Side::Tree(tree) => self.objects.files(tree)?.into_iter().map(|file| file.path).collect(),
            Side::Worktree => {
                let left_out = self.staged_blobs()?;
                // A file in a folder that cannot be read is listed, so that reading it names the cause.
                let is_file = |place: PathBuf| {
                    place.metadata().map_or_else(|error| is_denied(&error), |meta| meta.is_file())
                };
                let is_there =
                    |file: &String| left_out.contains_key(file) || self.repo.inside(file).is_ok_and(is_file);
                self.repo.git.known_files(pattern.base())?.into_iter().filter(is_there).collect()
            }
        };
        files.retain(|file| pattern.covers(file));
        Ok(files)
    }

    /// A quick look that spares the listing of a folder which is not there.
    pub fn may_have(&self, folder: &str) -> bool {
        match self.side {
            Side::Tree(tree) => self.objects.lookup(tree, folder).is_some(),
            Side::Worktree => self.repo.git.top().join(folder).exists() || self.repo.git.is_sparse(),
            Side::Staged => true,
        }
    }

    pub fn has_any(&self, pattern: &Pattern) -> Result<bool> {
        let is_directory = || self.repo.inside(pattern.as_str()).is_ok_and(|path| path.is_dir());
        Ok((self.side == Side::Worktree && is_directory()) || !self.files(pattern)?.is_empty())
    }

    /// The files that have this text in them, in any letter case.
    pub fn containing(&self, needle: &str) -> Result<Vec<String>> {
        self.repo.git.files_containing(self.side, needle)
    }
}

fn is_denied(error: &std::io::Error) -> bool {
    error.kind() == std::io::ErrorKind::PermissionDenied
}

/// The text of a source file, which is empty if it is binary or too large to parse.
pub fn source_text(bytes: &[u8]) -> String {
    if bytes.len() > limits::SOURCE.bytes { String::new() } else { as_text(bytes) }
}

impl Repo {
    pub(crate) fn snapshot(&self, side: Side) -> Snapshot<'_> {
        Snapshot { repo: self, objects: self.git.objects(), side, blobs: OnceCell::new() }
    }

    /// The working tree, or HEAD in a bare repository.
    pub(crate) fn present(&self) -> Snapshot<'_> {
        let bare = if self.git.root.is_none() { self.committed() } else { None };
        bare.unwrap_or_else(|| self.snapshot(Side::Worktree))
    }

    /// The text that a file has at HEAD, if it is there.
    #[doc(hidden)]
    pub fn committed_text(&self, file: &str) -> Result<Option<String>> {
        self.committed().map_or(Ok(None), |head| head.text(file))
    }

    /// The files at HEAD, if there is a commit.
    pub(crate) fn committed(&self) -> Option<Snapshot<'_>> {
        let head = self.git.objects().commit(self.git.head().ok()??)?;
        Some(self.snapshot(Side::Tree(head.tree)))
    }
}
