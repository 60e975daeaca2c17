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
            let Some(content) = self.blob(id, limits::SOURCE) else { return text::hash(id) };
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
        let changes = self.changes(commit).ok()?;
        let renames = Renames::find(self, &changes);
        let before: HashMap<_, _> = changes.iter().map(|change| (&change.path, change.old)).collect();
        let sources: HashMap<_, _> = renames.files.iter().map(|(old, new)| (new, old)).collect();
        let (kept, mut budget): (HashSet<_>, _) =
            (renames.paths(&changes).into_iter().collect(), limits::INPUT.bytes);
        let mut read = |blob: Option<Oid>| {
            let bytes =
                blob.filter(|_| budget > 0).and_then(|id| self.blob(id, limits::SOURCE)).unwrap_or_default();
            budget = budget.saturating_sub(bytes.len());
            text::as_text(&bytes)
        };
        let load = |change: &Change| {
            let old_path = sources.get(&change.path).copied().unwrap_or(&change.path);
            FileChange {
                path: change.path.clone(),
                old_path: old_path.clone(),
                old: read(before[old_path]),
                new: read(change.new),
            }
        };
        let whole = changes.iter().all(|c| {
            c.is_submodule
                || c.old.iter().chain(&c.new).all(|id| id.0.is_empty_blob() || self.size(*id).is_some())
        });
        whole.then(|| changes.iter().filter(|change| kept.contains(&change.path)).map(load).collect())
    }

    /// Whether `revert` takes back exactly what `target` changed.
    pub fn undoes(&self, revert: &Commit, target: Oid) -> bool {
        let patch = |commit: &Commit| Some(self.patch(&self.changes(commit).ok()?));
        let (Some(done), Some(undone)) = (self.commit(target).as_ref().and_then(patch), patch(revert)) else {
            return false;
        };
        !done.is_empty() && done.iter().all(|(path, sum)| undone.get(path) == Some(&sum.wrapping_neg()))
    }
}
