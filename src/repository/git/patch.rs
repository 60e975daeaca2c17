//! Recognising one change in different commits.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Change, Commit, Objects, Renames};
use crate::analysis::code::diff::FileChange;
use crate::protocol::oid::Oid;
use crate::protocol::{limits, text};

/// For each file, a digest of the lines that a change adds and removes. It depends on neither
/// their position nor their context, so it survives a rebase.
pub type PatchId = BTreeMap<String, u64>;

impl Objects {
    pub fn patch(&self, changes: &[Change]) -> PatchId {
        let sum = |blob: Option<Oid>| {
            let Some(id) = blob else { return 0 };
            // A submodule, or a file that is too large or not in this clone, stands for its id.
            let content = self.size(id).and_then(|_| self.blob(id, limits::SOURCE));
            let Some(content) = content else { return text::hash(id) };
            let lines =
                content.split_inclusive(|b| *b == b'\n').map(|line| text::hash(line.trim_ascii_end()));
            lines.fold(1, u64::wrapping_add)
        };
        changes
            .iter()
            .map(|change| (change.path.clone(), sum(change.new).wrapping_sub(sum(change.old))))
            .collect()
    }

    /// What a commit changed in its text files. `None` if some of that is not in this clone.
    pub fn file_changes(&self, commit: &Commit) -> Option<Vec<FileChange>> {
        self.texts_of(&self.changes(commit).ok()?)
    }

    /// Like [`Self::file_changes`], for some of a commit's changes.
    pub fn texts_of(&self, changes: &[Change]) -> Option<Vec<FileChange>> {
        let renames = Renames::find(self, changes);
        let before: HashMap<_, _> = changes.iter().map(|change| (&change.path, change.old)).collect();
        let sources: HashMap<_, _> = renames.files.iter().map(|(old, new)| (new, old)).collect();
        let kept: HashSet<_> = renames.paths(changes).into_iter().collect();
        let mut budget = limits::INPUT.bytes;
        // What is too large reads as empty, and only what is missing as `None`.
        let mut read = |blob: Option<Oid>| {
            let Some(id) = blob.filter(|_| budget > 0) else { return Some(String::new()) };
            let bytes = self.blob(id, limits::SOURCE).or_else(|| self.size(id).map(|_| Vec::new()))?;
            budget = budget.saturating_sub(bytes.len());
            Some(text::as_text(&bytes))
        };
        // Every blob is asked for, so that one fetch can bring all that are missing.
        let (mut texts, mut is_whole) = (Vec::new(), true);
        for change in changes.iter().filter(|change| kept.contains(&change.path)) {
            let old_path = sources.get(&change.path).copied().unwrap_or(&change.path);
            let mut text =
                FileChange { path: change.path.clone(), old_path: old_path.clone(), ..FileChange::default() };
            if !change.is_submodule {
                match (read(change.new), read(before[old_path])) {
                    (Some(new), Some(old)) => (text.new, text.old) = (new, old),
                    _ => is_whole = false,
                }
            }
            texts.push(text);
        }
        is_whole.then_some(texts)
    }

    /// Whether `revert` takes back exactly what `target` changed.
    pub fn is_exact_revert(&self, revert: &Commit, target: Oid) -> bool {
        let patch = |commit: &Commit| Some(self.patch(&self.changes(commit).ok()?));
        let (Some(done), Some(undone)) = (self.commit(target).as_ref().and_then(patch), patch(revert)) else {
            return false;
        };
        !done.is_empty() && done.iter().all(|(path, sum)| undone.get(path) == Some(&sum.wrapping_neg()))
    }
}
