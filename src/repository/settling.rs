//! The places where two lines of history come together: a merge, a pick or a rebase.

use std::collections::BTreeMap;

use super::git::{Commit, Git, Side};
use super::parallel;
use crate::Result;
use crate::protocol::oid::Oid;

/// Sides that were brought together, and what came of it.
pub struct Settling {
    /// Ours, and then theirs.
    pub sides: Vec<Oid>,
    /// What they started from.
    pub base: Oid,
    pub result: Side,
    /// Whether each side comes whole. A pick or a rebase may leave changes out on purpose.
    pub is_merge: bool,
}

impl Git {
    fn merging(&self, sides: Vec<Oid>, result: Side) -> Result<Option<Settling>> {
        Ok(self.common_ancestor(&sides)?.map(|base| Settling { sides, base, result, is_merge: true }))
    }

    /// `None` unless the commit is a merge of related histories.
    pub fn settling_of_merge(&self, merge: &Commit) -> Result<Option<Settling>> {
        if merge.parents.len() < 2 {
            Ok(None)
        } else {
            self.merging(merge.parents.clone(), Side::Tree(merge.tree))
        }
    }

    /// The same for each of some merges. Finding where two sides parted takes a walk of the history.
    pub fn settlings_of_merges(&self, merges: &[Commit]) -> Result<Vec<Option<Settling>>> {
        let (jobs, mut found) = (Vec::from_iter(0..merges.len()), BTreeMap::new());
        let settle = |(): &(), job: usize| self.settling_of_merge(&merges[job]);
        parallel::run(&jobs, (), settle, |job, settling| found.insert(job, settling).is_none());
        found.into_values().collect()
    }

    /// The commits from `first` to `last`, applied on top of `onto`.
    pub fn settling_of_replay(
        &self,
        onto: Oid,
        (first, last): (Oid, Oid),
        result: Side,
    ) -> Result<Option<Settling>> {
        let [base] = self.objects().require(first)?.parents[..] else { return Ok(None) };
        let meets_nothing_new = self.is_ancestor(onto, last)?;
        Ok((!meets_nothing_new).then(|| Settling { sides: vec![onto, last], base, result, is_merge: false }))
    }

    /// The merge, pick or step of a rebase that has stopped, with its result so far.
    pub fn open_settling(&self, result: Side) -> Result<Option<Settling>> {
        let Some(head) = self.head()? else { return Ok(None) };
        let merged = self.merge_heads()?;
        if !merged.is_empty() {
            return self.merging([vec![head], merged].concat(), result);
        }
        match self.reference(if self.is_rebasing() { "REBASE_HEAD" } else { "CHERRY_PICK_HEAD" })? {
            Some(picked) => self.settling_of_replay(head, (picked, picked), result),
            None => Ok(None),
        }
    }

    /// The commits that the run of picks under way has still to take.
    pub fn picks_to_come(&self) -> Result<Vec<Oid>> {
        let (steps, objects) = (self.file_text("sequencer/todo")?, self.objects());
        let picks = steps.lines().filter_map(|step| step.strip_prefix("pick ")?.split(' ').next());
        Ok(picks
            .filter_map(|digits| crate::protocol::format::revert::Graph::expand(&objects, digits))
            .collect())
    }
}
