//! What a change does to the files: the staged one, or everything since a revision.

use super::Repo;
use super::git::{ChangedFile, Side};
use super::snapshot::Snapshot;
use super::sources::Unreadable;
use crate::analysis::code::diff::FileChange;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::protocol::{limits, text};
use crate::{Error, Result};

/// How the text starts that Git LFS stores in place of a file.
const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/";

/// Which changes a call is about.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Changes {
    /// What is staged for the next commit.
    Staged,
    /// What the working tree has changed since it left this revision, untracked files included.
    /// `A..B` and `A...B` are what `B` has changed since it left `A`.
    Since(String),
    /// All that differs between two commits, whatever history they share. That is what a forced push does.
    Replacing {
        /// The commit that is given up.
        old: Oid,
        /// The one that takes its place.
        new: Oid,
    },
}

impl Changes {
    /// All that is not committed. Before the first commit, that is what is staged.
    pub fn uncommitted() -> Self {
        Self::Since("HEAD".into())
    }
}

/// The two ends of `A..B` or `A...B`.
fn ends(range: &str) -> Option<(&str, &str)> {
    let (base, tip) = range.split_once("...").or(range.split_once(".."))?;
    Some([base, tip].map(|end| if end.is_empty() { "HEAD" } else { end }).into())
}

/// The commits of a change.
#[derive(Clone, Copy)]
pub struct Span {
    /// The revision that the change is measured against, such as the tip of the main branch.
    pub base: Oid,
    /// What its files are compared with: where it left that revision's history, unless it replaces that.
    pub fork: Oid,
    pub tip: Oid,
}

pub struct Comparison<'r> {
    pub files: Vec<ChangedFile>,
    pub after: Snapshot<'r>,
    /// `None` for what is staged.
    pub span: Option<Span>,
}

/// The texts of the changed files.
#[derive(Default)]
pub struct Contents {
    pub changes: Vec<FileChange>,
    /// The files that are left out. Read as empty, they would seem to have lost every line.
    pub unread: Vec<Unreadable>,
}

/// The text of a changed file, or `None` if it is binary. A NUL does not make it so as long as the
/// rest is text, since adding one would hide every line from the gates.
pub fn text_to_judge(bytes: &[u8]) -> Option<String> {
    if !bytes.contains(&0) {
        return Some(text::as_text(bytes));
    }
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let rest =
        encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..])?.replace('\0', "");
    let has_binary_codes = rest.contains(|c: char| c.is_ascii_control() && !c.is_ascii_whitespace());
    (!has_binary_codes).then_some(rest)
}

impl Comparison<'_> {
    /// Every name that a changed file has or had.
    pub fn places(&self) -> Vec<Pattern> {
        let mut names = Vec::new();
        for file in &self.files {
            names.push(file.path.clone());
            if file.old_path != file.path {
                names.push(file.old_path.clone());
            }
        }
        names.into_iter().map(Pattern::literal).collect()
    }

    fn blob_bytes(&self, file: &str, blob: Oid) -> Result<Vec<u8>, Unreadable> {
        let objects = &self.after.objects;
        let bytes =
            objects.try_blob(blob, limits::SOURCE).map_err(|error| Unreadable::new(file, &error.chain()))?;
        bytes.ok_or_else(|| match objects.size(blob) {
            Some(_) => Unreadable::over_limit(file, &limits::SOURCE.excess()),
            None if self.after.repo.promisor().is_none() => {
                Unreadable::new(file, &objects.failure(blob).chain())
            }
            None => Unreadable::not_fetched(file, "its content is not here"),
        })
    }

    /// The text that a file had.
    pub fn before(&self, file: &ChangedFile) -> Result<String, Unreadable> {
        let bytes = file.old.map_or(Ok(Vec::new()), |blob| self.blob_bytes(&file.path, blob))?;
        Ok(text_to_judge(&bytes).unwrap_or_default())
    }

    /// What the change does to the text of one file. A binary file has none.
    fn change_of(&self, file: &ChangedFile) -> Result<FileChange, Unreadable> {
        let old = self.before(file)?;
        // Git stores a link as text, and the working tree gives what it leads to.
        let is_link = || file.new.is_none() && self.after.repo.git.top().join(&file.path).is_symlink();
        let new = match text_to_judge(&self.afterwards(file)?) {
            Some(new) => new,
            None if old.is_empty() || old.starts_with(LFS_POINTER) || is_link() => String::new(),
            None => {
                return Err(Unreadable::new(
                    &file.path,
                    "it was text and is now binary, so no line was checked",
                ));
            }
        };
        Ok(FileChange { path: file.path.clone(), old_path: file.old_path.clone(), old, new })
    }

    fn afterwards(&self, file: &ChangedFile) -> Result<Vec<u8>, Unreadable> {
        if let Some(blob) = file.new {
            return self.blob_bytes(&file.path, blob);
        }
        if self.after.side != Side::Worktree {
            return Ok(Vec::new());
        }
        let size = self.after.repo.git.top().join(&file.path).metadata().map_or(0, |meta| meta.len());
        if size > limits::SOURCE.bytes as u64 {
            return Err(Unreadable::over_limit(&file.path, &limits::SOURCE.excess()));
        }
        match self.after.read(&file.path) {
            Ok(bytes) => Ok(bytes.unwrap_or_default()),
            Err(error) => Err(Unreadable::new(&file.path, &error.chain())),
        }
    }

    pub fn contents(&self) -> Result<Contents> {
        let (mut contents, mut size) = (Contents::default(), 0);
        for file in &self.files {
            match self.change_of(file) {
                Ok(change) => {
                    size += change.old.len().max(change.new.len());
                    limits::INPUT.check("the change", size)?;
                    contents.changes.push(change);
                }
                Err(unread) => contents.unread.push(unread),
            }
        }
        Ok(contents)
    }
}

impl Repo {
    /// What the working tree has changed since HEAD. Before the first commit, that is nothing.
    pub(crate) fn uncommitted(&self) -> Result<Vec<ChangedFile>> {
        match self.git.head()? {
            Some(head) if self.git.root.is_some() => self.git.changed_files(Some(head), Side::Worktree),
            _ => Ok(Vec::new()),
        }
    }

    /// Where a range ends at another commit than HEAD: the repository as of that commit, and the same range.
    pub(crate) fn at_end_of(&self, changes: Option<&Changes>) -> Result<Option<(Repo, Changes)>> {
        if let Some(changes @ Changes::Replacing { new, .. }) = changes {
            return Ok((Some(*new) != self.git.head()?).then(|| (self.at_commit(*new), changes.clone())));
        }
        let Some(Changes::Since(revision)) = changes else { return Ok(None) };
        let Some((base, tip)) = ends(revision) else { return Ok(None) };
        let tip = self.git.resolve(tip)?;
        if Some(tip) == self.git.head()? {
            return Ok(None);
        }
        Ok(Some((self.at_commit(tip), Changes::Since(format!("{}..{tip}", self.git.resolve(base)?)))))
    }

    /// Git compares, since only it knows the user's filters and the staging area of a commit in progress.
    pub(crate) fn compare(&self, changes: &Changes) -> Result<Comparison<'_>> {
        if let Changes::Replacing { old, new } = *changes {
            let after = Side::Tree(self.git.objects().require(new)?.tree);
            let (files, span) =
                (self.git.changed_files(Some(old), after)?, Span { base: old, fork: old, tip: new });
            return Ok(Comparison { files, after: self.snapshot(after), span: Some(span) });
        }
        let Changes::Since(revision) = changes else {
            self.git.worktree()?;
            let files = self.git.changed_files(None, Side::Staged)?;
            return Ok(Comparison { files, after: self.snapshot(Side::Staged), span: None });
        };
        if *changes == Changes::uncommitted() && self.git.head()?.is_none() {
            return self.compare(&Changes::Staged);
        }
        let range = ends(revision);
        let (base, tip) = range.unwrap_or((revision, "HEAD"));
        let (base, tip) = (self.git.resolve(base)?, self.git.resolve(tip)?);
        let fork = self.git.merge_base(base, tip)?.ok_or_else(|| {
            Error::invalid(
                format!("`{revision}` shares no history with {}", tip.short()),
                "in a shallow clone, run `git fetch --unshallow`",
            )
        })?;
        let after = if range.is_some() || self.git.root.is_none() {
            Side::Tree(self.git.objects().require(tip)?.tree)
        } else {
            Side::Worktree
        };
        let files = self.git.changed_files(Some(fork), after)?;
        Ok(Comparison { files, after: self.snapshot(after), span: Some(Span { base, fork, tip }) })
    }
}
