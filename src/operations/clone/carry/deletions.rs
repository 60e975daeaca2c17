//! Keeping a record that the user has deleted or corrected from coming back with a later rewrite.

use std::collections::BTreeSet;

use crate::Result;
use crate::protocol::oid::Oid;
use crate::repository::Repo;
use crate::repository::rewrites::{CommitRecords, Rewrite, noted_commits};
use crate::repository::withdrawn::Withdrawn;

impl Repo {
    /// A record that is kept off a commit is kept off its replacement too, unless it was written there again.
    pub(crate) fn pass_on_deletions(&self, rewrites: &[Rewrite]) -> Result<()> {
        let (withdrawn, mut passed_on) = (Withdrawn::read(&self.git)?, Vec::new());
        for (id, commit) in withdrawn.deletions() {
            for Rewrite { new, .. } in rewrites.iter().filter(|rewrite| rewrite.old.contains(&commit)) {
                if !CommitRecords::read(&self.git, [commit, *new])?.all_ids().contains(id) {
                    passed_on.push((id, *new));
                }
            }
        }
        Withdrawn::change(&self.git, |now| passed_on.iter().for_each(|(id, new)| now.keep_off(id, *new)))
            .map(drop)
    }

    /// Gives up these records on each commit that is on no branch any more. Every earlier version of a
    /// rewritten commit has the old wording, and makes much the same change as its successor.
    pub(crate) fn leave_with_dead_commits(&self, ids: &BTreeSet<String>) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let noted = noted_commits(&self.git)?;
        let (abandoned, objects) = (self.git.abandoned_by_next_push(&noted)?, self.git.objects());
        let is_dead = |commit: &Oid| abandoned.contains(commit) || objects.size(*commit).is_none();
        let dead: Vec<_> = noted.into_iter().filter(is_dead).collect();
        let records = CommitRecords::read(&self.git, dead.iter().copied())?;
        self.withdraw(|withdrawn| {
            for commit in dead {
                records
                    .ids(commit)
                    .filter(|id| ids.contains(id))
                    .for_each(|id| withdrawn.leave_with(&id, commit));
            }
        })
    }
}
