//! Recognising one change in different commits.

use std::collections::BTreeMap;

use super::{Change, Commit, Objects};
use crate::protocol::oid::Oid;
use crate::protocol::{limits, text};

/// For each file, a digest of the lines that a change adds and removes. It depends on neither
/// their position nor their context, so it survives a rebase.
pub type Patch = BTreeMap<String, u64>;

impl Objects {
    pub fn patch(&self, changes: &[Change]) -> Patch {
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

    /// Whether `revert` takes back exactly what `target` changed.
    pub fn undoes(&self, revert: &Commit, target: Oid) -> bool {
        let patch = |commit: &Commit| Some(self.patch(&self.changes(commit).ok()?));
        let (Some(done), Some(undone)) = (self.commit(target).as_ref().and_then(patch), patch(revert)) else {
            return false;
        };
        !done.is_empty() && done.iter().all(|(path, sum)| undone.get(path) == Some(&sum.wrapping_neg()))
    }
}
