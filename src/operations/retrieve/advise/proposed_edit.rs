//! An edit as an agent's tool describes it, and the file before and after it.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::repository::Repo;

/// A change to one file, as an agent's tool describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProposedEdit {
    /// The file.
    pub path: PathBuf,
    /// The name that it gets, if it is moved too.
    pub moved_to: Option<PathBuf>,
    /// The whole new content, if it is given.
    pub content: Option<String>,
    /// Otherwise texts, each with what replaces it.
    pub replacements: Vec<(String, String)>,
    /// Whether each is replaced wherever it stands, and not only the first time.
    pub replace_all: bool,
}

impl ProposedEdit {
    /// An edit that changes nothing yet.
    pub fn of(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            moved_to: None,
            content: None,
            replacements: Vec::new(),
            replace_all: false,
        }
    }

    fn replace(&self, text: &str, from: &str, to: &str) -> Option<String> {
        let times = if self.replace_all { usize::MAX } else { 1 };
        (!from.is_empty() && text.contains(from)).then(|| text.replacen(from, to, times))
    }

    /// `None` if a text to replace is not there. An empty one stands for the end of the file.
    fn applied_to(&self, before: &str) -> Option<String> {
        let mut text = before.to_owned();
        for (old, new) in &self.replacements {
            text = if old.is_empty() { text + new } else { self.replace(&text, old, new)? };
        }
        Some(text)
    }

    fn taken_back_from(&self, after: &str) -> Option<String> {
        let mut text = after.to_owned();
        for (old, new) in self.replacements.iter().rev() {
            text = self.replace(&text, new, old)?;
        }
        Some(text)
    }

    /// The replaced texts alone, for an edit that does not fit the file.
    fn fragments(&self) -> (String, String) {
        self.replacements.iter().map(|(old, new)| (format!("{old}\n"), format!("{new}\n"))).unzip()
    }

    pub(super) fn all_changes(edits: &[Self], repo: &Repo, is_done: bool) -> Result<Vec<FileChange>> {
        Ok(edits.iter().map(|edit| edit.changes(repo, is_done)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Each file before and after. To the place that it is moved to, all of a file is new. A path outside the
    /// repository is left out.
    fn changes(&self, repo: &Repo, is_done: bool) -> Result<Vec<FileChange>> {
        let Some(target) = &self.moved_to else {
            return Ok(Vec::from_iter(self.change(repo, &self.path, is_done)?));
        };
        let Some(edit) = self.change(repo, if is_done { target } else { &self.path }, is_done)? else {
            return Ok(Vec::new());
        };
        let in_place = |path: &Path, old: &str| {
            Some(FileChange::new(&repo.locate(path).ok()?, old.to_owned(), edit.new.clone()))
        };
        Ok(in_place(&self.path, &edit.old).into_iter().chain(in_place(target, "")).collect())
    }

    fn change(&self, repo: &Repo, path: &Path, is_done: bool) -> Result<Option<FileChange>> {
        let Ok(file) = repo.locate(path) else { return Ok(None) };
        let current = repo.present().text(&file)?.unwrap_or_default().replace("\r\n", "\n");
        let sides = match &self.content {
            Some(content) if is_done => {
                Some((repo.committed_text(&file)?.unwrap_or_default(), content.clone()))
            }
            Some(content) => Some((current, content.clone())),
            None if is_done => self.taken_back_from(&current).map(|old| (old, current)),
            None => self.applied_to(&current).map(|new| (current, new)),
        };
        let (old, new) = sides.unwrap_or_else(|| self.fragments());
        Ok(Some(FileChange::new(&file, old, new)))
    }
}
