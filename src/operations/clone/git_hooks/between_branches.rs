//! Advice after a pick or a rebase: what its conflicts lost, and which sequels a pick lacks.

use std::time::Instant;

use super::before_commit::MOST_PRECEDENTS;
use super::{GuardMode, HookOutcome};
use crate::gate::Finding;
use crate::protocol::oid::Oid;
use crate::repository::git::{Commit, Side};
use crate::repository::waits::ADVICE_WAIT;
use crate::{Repo, Result};

impl Repo {
    fn advise(
        &self,
        again: String,
        outcome: &mut HookOutcome,
        judge: impl FnOnce(&Repo) -> Result<Vec<Finding>> + Send + 'static,
    ) -> Result<()> {
        if self.guard_mode(outcome) == GuardMode::Off {
            return Ok(());
        }
        match self.by(Instant::now() + ADVICE_WAIT.read(&self.git), judge)? {
            None => outcome
                .give_up(&format!("the guard has not seen this; `git scars guard --diff {again}` runs it")),
            Some(findings) => {
                if findings.len() > MOST_PRECEDENTS {
                    outcome.say(format!("there is more, which `git scars guard --diff {again}` shows"));
                }
                outcome.findings.extend(findings.into_iter().take(MOST_PRECEDENTS));
            }
        }
        Ok(())
    }

    /// `picked` is the original, if git has named it.
    pub(super) fn judge_pick(
        &self,
        commit: Commit,
        picked: Option<Oid>,
        outcome: &mut HookOutcome,
    ) -> Result<()> {
        let [onto] = commit.parents[..] else { return Ok(()) };
        self.advise("HEAD~".to_owned(), outcome, move |repo| {
            let replay = picked
                .map(|picked| repo.git.merge_of_replay(onto, (picked, picked), Side::Tree(commit.tree)));
            let mut findings =
                replay.transpose()?.flatten().map_or(Ok(Vec::new()), |merge| repo.lost_in(&merge, None))?;
            findings.extend(repo.sequels_lacking(commit.id, &[commit], picked.as_slice())?);
            Ok(findings)
        })
    }

    /// The commits from `first` to `last` have been replayed on `onto`, and have become `head`.
    pub(super) fn judge_rebase(
        &self,
        onto: Oid,
        replayed: (Oid, Oid),
        head: Oid,
        outcome: &mut HookOutcome,
    ) -> Result<()> {
        self.advise(onto.short(), outcome, move |repo| {
            let result = Side::Tree(repo.git.objects().require(head)?.tree);
            repo.git
                .merge_of_replay(onto, replayed, result)?
                .map_or(Ok(Vec::new()), |merge| repo.lost_in(&merge, None))
        })
    }
}
