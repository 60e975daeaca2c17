//! Advice after a pick or a rebase: what its conflicts lost, and which sequels a pick lacks.

use std::time::Instant;

use super::guard_mode::guard_mode;
use super::{GuardMode, HookOutcome};
use crate::operations::gate::case::Subject;
use crate::operations::gate::pass;
use crate::operations::gate::rules::table;
use crate::protocol::oid::Oid;
use crate::repository::git::{Commit, Git, Side};
use crate::repository::waits::ADVICE_WAIT;
use crate::{Repo, Result};

fn advise(
    repo: &Repo,
    again: String,
    outcome: &mut HookOutcome,
    subject: impl FnOnce(&Git) -> Result<Subject> + Send + 'static,
) -> Result<()> {
    if guard_mode(&repo.git, outcome) == GuardMode::Off {
        return Ok(());
    }
    let judge = |repo: &Repo| Ok(pass::judge(repo, &subject(&repo.git)?, table::GUARD)?.objections());
    match repo.by(Instant::now() + ADVICE_WAIT.read(&repo.git), judge)? {
        None => {
            outcome.give_up(&format!("the guard has not seen this; `git scars guard --diff {again}` runs it"))
        }
        Some(findings) => outcome.add_first_of(findings, &format!("--diff {again}")),
    }
    Ok(())
}

/// `picked` is the original, if git has named it.
pub(super) fn judge_pick(
    repo: &Repo,
    commit: Commit,
    picked: Option<Oid>,
    outcome: &mut HookOutcome,
) -> Result<()> {
    let [onto] = commit.parents[..] else { return Ok(()) };
    advise(repo, "HEAD~".to_owned(), outcome, move |git| {
        let merge = picked.map(|picked| git.merge_of_replay(onto, (picked, picked), Side::Tree(commit.tree)));
        let merges = Vec::from_iter(merge.transpose()?.flatten());
        Ok(Subject { merges, pick: Some((commit, picked)), ..Subject::default() })
    })
}

/// The commits from `first` to `last` have been replayed on `onto`, and have become `head`.
pub(super) fn judge_rebase(
    repo: &Repo,
    onto: Oid,
    replayed: (Oid, Oid),
    head: Oid,
    outcome: &mut HookOutcome,
) -> Result<()> {
    advise(repo, onto.short(), outcome, move |git| {
        let merge = git.merge_of_replay(onto, replayed, Side::Tree(git.objects().require(head)?.tree))?;
        Ok(Subject { merges: Vec::from_iter(merge), ..Subject::default() })
    })
}
