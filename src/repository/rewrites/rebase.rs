//! What a rebase did, which is not quite what git tells the hook.
//!
//! Git pairs each old commit with whatever HEAD was when the rebase went on. That is the commit
//! before it if it was skipped, a later one if the user added commits at a stop, and a commit that
//! no longer exists if an `exec` amended it. So each pair is held against the commits themselves.

use std::collections::{BTreeSet, HashMap};

use super::likeness::{is_twin, same_authorship};
use super::{CommitRecords, Rewrite, Tracer, last_amendment};
use crate::Result;
use crate::protocol::oid::Oid;

/// A commit that was amended while the rebase was under way.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Amendment {
    pub old: Oid,
    pub new: Oid,
    /// The commit that was squashed into it, if that is why.
    pub folded: Option<Oid>,
}

/// A rebase that has just ended.
pub struct Rebase {
    /// Git's pairs of an old commit and a new one, in the order of the steps.
    pub pairs: Vec<(Oid, Oid)>,
    pub amendments: Vec<Amendment>,
    /// The commits that it made and that are still there.
    pub made: Vec<Oid>,
}

impl Rebase {
    fn amended(&self) -> HashMap<Oid, Oid> {
        self.amendments.iter().map(|step| (step.old, step.new)).collect()
    }

    /// Each commit that the rebase squashed another into, with what became of it.
    pub fn squashed_into(&self) -> Vec<Rewrite> {
        let amended = self.amended();
        let squashes = self.amendments.iter().filter(|step| step.folded.is_some());
        squashes
            .map(|step| Rewrite { old: vec![step.old], new: last_amendment(&amended, step.new) })
            .collect()
    }
}

impl Tracer<'_> {
    /// The rewrites of a rebase, and the commits that it made which replace none.
    pub fn trace_rebase(&mut self, rebase: &Rebase) -> Result<(Vec<Rewrite>, Vec<Oid>)> {
        let amended = rebase.amended();
        let folded: BTreeSet<_> = rebase.amendments.iter().filter_map(|step| step.folded).collect();
        let squashed = rebase.squashed_into();
        let mut rewrites: Vec<Rewrite> = Vec::new();
        let mut unpaired = Vec::new();
        for (old, reported) in rebase.pairs.iter().copied() {
            let new = last_amendment(&amended, reported);
            if old == new {
                continue;
            }
            let is_first = rewrites.iter().all(|rewrite| rewrite.new != new);
            // What was squashed into a commit may have taken all of its own change back.
            let unfolded = squashed.iter().find(|squash| squash.new == new).map(|squash| squash.old[0]);
            let went_into_new = rebase.made.contains(&new)
                && (folded.contains(&old)
                    || self.is_replay(old, new, is_first)?
                    || unfolded.map_or(Ok(false), |unfolded| self.is_replay(old, unfolded, is_first))?);
            if went_into_new {
                add(&mut rewrites, old, new);
            } else {
                unpaired.push(old);
            }
        }

        let mut extra = self.commits(&rebase.made);
        extra.retain(|commit| rewrites.iter().all(|rewrite| rewrite.new != commit.id));
        if !extra.is_empty() {
            let olds: Vec<_> = rebase.pairs.iter().map(|(old, _)| *old).collect();
            let commit_records = CommitRecords::read(self.git, olds.iter().copied())?;
            for old in self
                .commits(&olds)
                .iter()
                .filter(|old| commit_records.matters(old.id) || unpaired.contains(&old.id))
            {
                for new in &extra {
                    if self.holds_part(new, old) || (unpaired.contains(&old.id) && is_twin(old, new)) {
                        add(&mut rewrites, old.id, new.id);
                    }
                }
            }
        }
        let order = |id: &Oid| rebase.pairs.iter().position(|(old, _)| old == id);
        rewrites.iter_mut().for_each(|rewrite| rewrite.old.sort_by_key(order));
        extra.retain(|commit| rewrites.iter().all(|rewrite| rewrite.new != commit.id));
        Ok((rewrites, extra.iter().map(|commit| commit.id).collect()))
    }

    /// Whether `new` is what became of `old`. `is_first` says that no other commit became it.
    fn is_replay(&mut self, old: Oid, new: Oid, is_first: bool) -> Result<bool> {
        let (old, new) = (self.objects.require(old)?, self.objects.require(new)?);
        let are_empty = self.paths(&old).is_empty() && self.paths(&new).is_empty();
        let may_be_replay =
            is_first && same_authorship(&old, &new) && (are_empty || self.share_a_file(&old, &new));
        // At a stop, the user may have changed the message as well as every line. The author's time
        // then still tells, unless everything happened within one second.
        let is_reworked = are_empty || old.author_time != new.time;
        Ok((may_be_replay && (is_twin(&old, &new) || is_reworked)) || self.holds_part(&new, &old))
    }
}

fn add(rewrites: &mut Vec<Rewrite>, old: Oid, new: Oid) {
    match rewrites.iter_mut().find(|rewrite| rewrite.new == new) {
        Some(rewrite) => rewrite.old.push(old),
        None => rewrites.push(Rewrite { old: vec![old], new }),
    }
}
