//! The places where two lines of history come together: a merge, a pick or a rebase.

use std::collections::BTreeMap;

use super::git::{Commit, Git, Side};
use super::parallel;
use crate::Result;
use crate::protocol::oid::Oid;

/// A three-way merge and its result. Git also makes one for each commit that it picks or rebases.
#[derive(Clone)]
pub struct Merge {
    /// Ours, and then theirs.
    pub sides: Vec<Oid>,
    /// What they started from.
    pub base: Oid,
    pub result: Side,
    /// Whether each side comes whole. A pick or a rebase may leave changes out on purpose.
    pub is_of_branches: bool,
}

impl Git {
    fn merging(&self, sides: Vec<Oid>, result: Side) -> Result<Option<Merge>> {
        Ok(self.common_ancestor(&sides)?.map(|base| Merge { sides, base, result, is_of_branches: true }))
    }

    /// `None` unless the commit is a merge of related histories.
    pub fn merge_in(&self, merge: &Commit) -> Result<Option<Merge>> {
        if merge.parents.len() < 2 {
            Ok(None)
        } else {
            self.merging(merge.parents.clone(), Side::Tree(merge.tree))
        }
    }

    /// The same for each of some merges. Finding where two sides parted takes a walk of the history.
    pub fn merges_in(&self, merges: &[Commit]) -> Result<Vec<Option<Merge>>> {
        let (jobs, mut found) = (Vec::from_iter(0..merges.len()), BTreeMap::new());
        let settle = |(): &(), job: usize| self.merge_in(&merges[job]);
        parallel::run(&jobs, (), settle, |job, merge| found.insert(job, merge).is_none());
        found.into_values().collect()
    }

    /// The commits from `first` to `last`, applied on top of `onto`.
    pub fn merge_of_replay(
        &self,
        onto: Oid,
        (first, last): (Oid, Oid),
        result: Side,
    ) -> Result<Option<Merge>> {
        let [base] = self.objects().require(first)?.parents[..] else { return Ok(None) };
        let meets_nothing_new = self.is_ancestor(onto, last)?;
        Ok((!meets_nothing_new).then(|| Merge {
            sides: vec![onto, last],
            base,
            result,
            is_of_branches: false,
        }))
    }

    /// The merge, pick or step of a rebase that has stopped, with its result so far.
    pub fn open_merge(&self, result: Side) -> Result<Option<Merge>> {
        let Some(head) = self.head()? else { return Ok(None) };
        let merged = self.merge_heads()?;
        if !merged.is_empty() {
            return self.merging([vec![head], merged].concat(), result);
        }
        match self.marked(if self.is_rebasing() { "REBASE_HEAD" } else { "CHERRY_PICK_HEAD" })? {
            Some(picked) => self.merge_of_replay(head, (picked, picked), result),
            None => Ok(None),
        }
    }
}
