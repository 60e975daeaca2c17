//! Keeping a record that the user has deleted or corrected from coming back with a later rewrite.

use std::collections::BTreeSet;

use crate::operations::clone::mirror::audience::BlocksByCommit;
use crate::protocol::oid::Oid;
use crate::protocol::record::Rider;
use crate::repository::Repo;
use crate::repository::git::Role;
use crate::repository::rewrites::{CommitRecords, Rewrite, is_left_behind, is_published, noted_commits};
use crate::repository::withdrawn::Withdrawn;
use crate::{Error, Result};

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
        let held = |commit: &Oid| Vec::from_iter(records.ids(*commit).map(|id| (id, *commit)));
        let left: BTreeSet<_> = dead.iter().flat_map(held).filter(|(id, _)| ids.contains(id)).collect();
        self.withdraw(|withdrawn| left.iter().for_each(|(id, commit)| withdrawn.leave_with(id, *commit)))?;

        let mut published = Vec::new();
        for (id, commit) in left {
            published.extend(is_published(&self.git, commit, &id)?.then_some((id, commit)));
        }
        self.tell_other_clones(published)
    }

    /// Writes a rider for each record that was parted from a commit's change. Without it, a colleague who has the
    /// original would carry the record to the copy, or to a forge's squash.
    pub(crate) fn tell_other_clones(&self, parted: Vec<(String, Oid)>) -> Result<()> {
        let mut riders = BlocksByCommit::new();
        for (id, commit) in parted {
            if !is_left_behind(&self.git, &id, commit, None)? {
                riders.entry(commit).or_default().push(Rider::left(&id).block());
            }
        }
        if riders.is_empty() { Ok(()) } else { self.write_notes(&riders, &self.git.byline(Role::Committer)?) }
    }

    /// The commit in a hook's hint for restoring a deleted record, or the one that has replaced it since.
    pub(super) fn latest_version_of(&self, named: Oid) -> Result<Oid> {
        let withdrawn = Withdrawn::read(&self.git)?;
        let ids: Vec<_> = withdrawn.deletions().filter(|(_, off)| *off == named).map(|(id, _)| id).collect();
        if ids.is_empty() || !self.git.abandoned_by_next_push(&[named])?.contains(&named) {
            return Ok(named);
        }
        let versions = withdrawn.deletions().filter(|(id, _)| ids.contains(id)).map(|(_, off)| off);
        match Vec::from_iter(self.git.reached(versions, self.git.head()?.as_slice())?)[..] {
            [latest] => Ok(latest),
            _ => Err(Error::invalid(
                format!("{} is on no branch any more", named.short()),
                "give `--onto` the commit that has taken its place",
            )),
        }
    }
}
