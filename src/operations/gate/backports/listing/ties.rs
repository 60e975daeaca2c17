//! What has to be picked together with one fix.

use std::collections::BTreeSet;

use super::{Applies, Earlier, Listing, MissingFix, Outcome, plan};
use crate::protocol::oid::Oid;
use crate::repository::copies::pick_command;
use crate::repository::git::{Commit, Picked, Trial};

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

    /// The commits that take a fix with its sequels. They must fare as it does in the plan, so they have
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
        let comes_first = |own: usize, other: usize| {
            let shares_file = steps[own].files.iter().any(|file| steps[other].files.contains(file));
            other < own && shares_file && self.pick(other).is_some()
        };
        let picks = self.with_ties(step, is_tied);
        let start = self.branch.tree;
        let is_unlike_plan = |trial: &Trial| match self.outcomes.get(&step) {
            Some(Outcome::Clean { would_conflict, .. }) if picks.len() > 1 || !would_conflict.is_empty() => {
                plan::all_apply(trial, &picks, start).map(|applies| is_clean && !applies)
            }
            Some(Outcome::Conflicts(files)) if (0..step).any(|other| comes_first(step, other)) => trial
                .pick(steps[step].commits[0], start)
                .map(|alone| alone != Picked::Conflicts(files.clone())),
            _ => Ok(false),
        };
        if self.trial.as_ref().and_then(|trial| self.branch.memory.or_gap(is_unlike_plan(trial)))
            != Some(true)
        {
            return picks;
        }
        self.with_ties(step, |own, other| is_tied(own, other) || comes_first(own, other))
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
