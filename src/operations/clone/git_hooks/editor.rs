//! What a person deletes from a message in the editor.
//!
//! Git opens the editor for an amendment, a squash, a pick, `commit -c` and more, and each tells the hooks
//! something else. But all of them show `prepare-commit-msg` the draft. So a record is deleted if the draft
//! had it and the commit does not, whatever the command was.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::HookOutcome;
use crate::Result;
use crate::protocol::format::{compose, message};
use crate::protocol::oid::Oid;
use crate::protocol::record::Block;
use crate::protocol::text::one_line;
use crate::repository::git::{Commit, Git};
use crate::repository::rewrites::{is_published, noted_commits};
use crate::repository::withdrawn::Withdrawn;
use crate::repository::{Repo, files, ledger};

/// In a worktree's state: a [`Draft`]. The scripts know this name too.
pub const DRAFT: &str = "draft";

/// The records that git has offered for the commit which is being made.
#[derive(Default, Serialize, Deserialize)]
struct Draft {
    head: Option<Oid>,
    records: Vec<Block>,
    /// The commits that they may come from.
    sources: Vec<Oid>,
    /// Those among them that a `merge --squash` is to replace, although their branch stays.
    squashed: Vec<Oid>,
    /// Whether the user has saved the message, and `records` are those that they deleted. That still holds
    /// when a refused commit is tried again.
    is_saved: bool,
}

impl Draft {
    /// A record whose words are still there has only lost its shape. One that has only its id left is deleted.
    fn keep_deleted_from(&mut self, text: &str) {
        let kept = message::read(text).blocks().into_iter().filter(|block| !block.is_hollow());
        let ids: Vec<_> = kept.map(|block| block.id()).collect();
        let words = one_line(&Vec::from_iter(text.lines().filter(|line| !line.starts_with('#'))).join(" "));
        let is_quoted = |block: &Block| {
            block.advice().next().is_some() && block.advice().all(|advice| words.contains(&one_line(advice)))
        };
        self.records.retain(|block| !ids.contains(&block.id()) && !is_quoted(block));
    }
}

fn take_draft(git: &Git, head: Option<Oid>) -> Result<Option<Draft>> {
    let file = git.worktree_state(DRAFT);
    let (mut drafts, _torn) = ledger::read::<Draft>(&file)?;
    files::remove_if_exists(&file)?;
    Ok(drafts.pop().filter(|draft| draft.head == head))
}

fn keep_draft(git: &Git, draft: &Draft) -> Result<()> {
    if draft.records.is_empty() {
        return Ok(());
    }
    let text = serde_json::json!(draft).to_string();
    files::replace(&git.worktree_state(DRAFT), |file| std::io::Write::write_all(file, text.as_bytes()))
}

/// `prepare-commit-msg`: notes the records that the editor will show. An agent deletes nobody's.
pub(super) fn note_draft(repo: &Repo, text: &str, mut sources: Vec<Oid>) -> Result<()> {
    let head = repo.git.head()?;
    let mut records = if repo.agent.is_none() { message::read(text).blocks() } else { Vec::new() };
    if let Some(earlier) = take_draft(&repo.git, head)?.filter(|earlier| earlier.is_saved) {
        records.extend(earlier.records);
        sources.extend(earlier.sources);
    }
    sources.extend(repo.git.rebase_commit("stopped-sha")?.into_iter().chain(head));
    let squashed = message::squashed_commits(&repo.git.file_text("SQUASH_MSG")?);
    let squashed = squashed.into_iter().map(|(commit, _)| commit).collect();
    keep_draft(&repo.git, &Draft { head, records, sources, squashed, is_saved: false })
}

/// `commit-msg`: the editor is closed. Returns the message without what is left of deleted records.
pub(super) fn note_saved_draft(git: &Git, text: &str) -> Result<String> {
    let mut left = text.to_owned();
    let Some(mut draft) = take_draft(git, git.head()?)? else { return Ok(left) };
    draft.keep_deleted_from(text);
    for found in message::read(text).records.chunk_by(|a, b| a.lines == b.lines).rev() {
        if let [remnant] = found
            && remnant.block().is_hollow()
            && !draft.records.is_empty()
        {
            left = compose::remove(&left, remnant);
        }
    }
    keep_draft(git, &Draft { is_saved: true, ..draft }).map(|()| left)
}

/// Keeps the records that were deleted from its draft off a new commit, and names them. `previous` is where
/// HEAD was before.
pub(super) fn heed_deletions(
    repo: &Repo,
    commit: &Commit,
    previous: Option<Oid>,
    outcome: &mut HookOutcome,
) -> Result<()> {
    take_draft(&repo.git, previous)?.map_or(Ok(()), |draft| heed(repo, draft, commit, outcome))
}

/// The same for `git am --interactive`, which shows no hook its draft, but keeps the body of the mail.
pub(super) fn heed_deletions_from_mail(
    repo: &Repo,
    commit: &Commit,
    outcome: &mut HookOutcome,
) -> Result<()> {
    if repo.agent.is_some() || repo.git.is_rebasing() {
        return Ok(());
    }
    let records = message::read(&format!("Subject\n\n{}", repo.git.file_text("rebase-apply/msg")?)).blocks();
    heed(repo, Draft { records, ..Draft::default() }, commit, outcome)
}

fn heed(repo: &Repo, mut draft: Draft, commit: &Commit, outcome: &mut HookOutcome) -> Result<()> {
    draft.keep_deleted_from(&commit.message);
    // Deleting the old wording of an edited record does not delete the record.
    let withdrawn = Withdrawn::read(&repo.git)?;
    draft.records.retain(|block| withdrawn.left_of(block, &[]).is_none_or(|left| left == *block));
    let ids: BTreeSet<_> = draft.records.iter().map(Block::id).collect();
    if ids.is_empty() {
        return Ok(());
    }
    // `cherry-pick -n` does not say where its message is from.
    let (objects, candidates) = (repo.git.objects(), [draft.sources, noted_commits(&repo.git)?].concat());
    let mut seen_elsewhere = Vec::new();
    for id in &ids {
        let has_it =
            |source: &Commit| message::read(&source.message).blocks().iter().any(|it| it.id() == *id);
        // A template's records come from no commit.
        if let Some(home) = candidates.iter().filter_map(|source| objects.commit(*source)).find(has_it) {
            outcome.report_left_behind(id, home.id, commit.id);
            let stays = !repo.git.is_rebasing() && repo.git.abandoned(&[home.id])?.is_empty();
            if stays || is_published(&repo.git, home.id, id)? {
                seen_elsewhere.push((id.clone(), commit.id));
            }
        }
    }
    repo.withdraw(|withdrawn| {
        for id in &ids {
            withdrawn.keep_off(id, commit.id);
            draft.squashed.iter().for_each(|old| withdrawn.leave_with(id, *old));
        }
    })?;
    repo.tell_other_clones(seen_elsewhere)?;
    repo.leave_with_dead_commits(&ids)
}
