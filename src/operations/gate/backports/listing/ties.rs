//! What has to be picked together with one fix.

use std::collections::BTreeSet;

use super::{Applies, Earlier, Listing, MissingFix, Outcome, plan};
use crate::protocol::oid::Oid;
use crate::repository::copies::pick_command;
use crate::repository::git::{Commit, Trial};

impl<'l> Listing<'l> {
    /// The steps of the plan that have to come before one.
    pub(super) fn leans_on(&self, step: usize, earlier: &mut Earlier) -> BTreeSet<usize> {
        let Some(Outcome::Clean { commit, would_conflict }) = self.outcomes.get(&step) else {
            return BTreeSet::new();
        };
        let wanted = earlier.wanted_by(self.steps[step].commits[*commit], would_conflict);
        let by_lines = wanted.into_iter().filter_map(|id| self.taken_with(id));
        by_lines.chain(self.steps[step].uses.iter().flatten().copied()).filter(|it| *it < step).collect()
    }

    /// A step with all that it is `tied` to, and that those are.
    fn with_ties(&self, step: usize, tied: impl Fn(usize, usize) -> bool) -> Vec<&'l Commit> {
        let (mut all, mut open) = (BTreeSet::from([step]), vec![step]);
        while let Some(own) = open.pop() {
            open.extend((0..self.steps.len()).filter(|other| tied(own, *other) && all.insert(*other)));
        }
        all.into_iter().map(|step| self.pick(step).unwrap_or(self.steps[step].commits[0])).collect()
    }

    /// The commits that take a fix with its sequels. If it is clean they do so without a conflict, so they have
    /// what it leans on or, should that not do, all earlier picks in its files.
    fn picks_for(&self, step: usize, leans_on: &[BTreeSet<usize>]) -> Vec<&'l Commit> {
        let (steps, is_clean) = (&self.steps, self.pick(step).is_some());
        let is_tied = |own: usize, other: usize| {
            let is_mended = steps[own].is_only_sequel && steps[own].follows.contains(&other);
            let is_taken = match self.outcomes.get(&other) {
                Some(Outcome::Empty) => false,
                _ => self.pick(other).is_some() || !is_clean,
            };
            is_taken && (steps[other].follows.contains(&own) || is_mended || leans_on[own].contains(&other))
        };
        let picks = self.with_ties(step, is_tied);
        let is_sure = picks.len() == 1
            && matches!(self.outcomes.get(&step), Some(Outcome::Clean { would_conflict, .. }) if would_conflict.is_empty());
        let fails = |trial: &Trial| {
            self.branch.memory.or_gap(plan::all_apply(trial, &picks, self.branch.tree)) == Some(false)
        };
        if !is_clean || is_sure || !self.trial.as_ref().is_some_and(fails) {
            return picks;
        }
        let shares_file =
            |own: usize, other: usize| steps[own].files.iter().any(|it| steps[other].files.contains(it));
        self.with_ties(step, |own, other| {
            is_tied(own, other) || (other < own && self.pick(other).is_some() && shares_file(own, other))
        })
    }

    /// A fix that cannot be taken as it is comes after the listed fixes that it needs, and what defines its names.
    pub(super) fn command_for(
        &self,
        step: usize,
        missing: &MissingFix,
        leans_on: &[BTreeSet<usize>],
    ) -> String {
        let is_listed = |id: &Oid| self.items.iter().any(|item| item.lack.id() == *id);
        let defines_name = |id: &Oid| self.items[step].names.iter().any(|name| name.commit == *id);
        let first = missing.needs.iter().filter(|id| is_listed(id) || defines_name(id));
        let first = Vec::from_iter(first.filter_map(|id| self.branch.objects.commit(*id)));
        let mut picks: Vec<&Commit> = self.picks_for(step, leans_on);
        if missing.applies != Applies::Clean {
            picks.extend(&first);
            picks.sort_by_key(|commit| self.branch.memory.index.number(commit.id));
            picks.dedup_by_key(|commit| commit.id);
        }
        pick_command(picks)
    }
}
