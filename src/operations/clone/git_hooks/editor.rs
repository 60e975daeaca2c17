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
use crate::repository::git::Commit;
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

impl Repo {
    fn take_draft(&self, head: Option<Oid>) -> Result<Option<Draft>> {
        let file = self.git.worktree_state(DRAFT);
        let (mut drafts, _torn) = ledger::read::<Draft>(&file)?;
        files::remove_if_exists(&file)?;
        Ok(drafts.pop().filter(|draft| draft.head == head))
    }

    fn keep_draft(&self, draft: &Draft) -> Result<()> {
        if draft.records.is_empty() {
            return Ok(());
        }
        let text = serde_json::json!(draft).to_string();
        files::replace(&self.git.worktree_state(DRAFT), |file| {
            std::io::Write::write_all(file, text.as_bytes())
        })
    }

    /// `prepare-commit-msg`: notes the records that the editor will show. An agent deletes nobody's.
    pub(super) fn note_draft(&self, text: &str, mut sources: Vec<Oid>) -> Result<()> {
        let head = self.git.head()?;
        let mut records = if self.agent.is_none() { message::read(text).blocks() } else { Vec::new() };
        if let Some(earlier) = self.take_draft(head)?.filter(|earlier| earlier.is_saved) {
            records.extend(earlier.records);
            sources.extend(earlier.sources);
        }
        sources.extend(self.git.rebase_commit("stopped-sha")?.into_iter().chain(head));
        let squashed = message::squashed_commits(&self.git.file_text("SQUASH_MSG")?);
        let squashed = squashed.into_iter().map(|(commit, _)| commit).collect();
        self.keep_draft(&Draft { head, records, sources, squashed, is_saved: false })
    }

    /// `commit-msg`: the editor is closed. Returns the message without what is left of deleted records.
    pub(super) fn note_saved_draft(&self, text: &str) -> Result<String> {
        let mut left = text.to_owned();
        let Some(mut draft) = self.take_draft(self.git.head()?)? else { return Ok(left) };
        draft.keep_deleted_from(text);
        for found in message::read(text).records.chunk_by(|a, b| a.lines == b.lines).rev() {
            if let [remnant] = found
                && remnant.block().is_hollow()
                && !draft.records.is_empty()
            {
                left = compose::remove(&left, remnant);
            }
        }
        self.keep_draft(&Draft { is_saved: true, ..draft }).map(|()| left)
    }

    /// Keeps the records that were deleted from its draft off a new commit, and names them. `previous` is where
    /// HEAD was before.
    pub(super) fn heed_deletions(
        &self,
        commit: &Commit,
        previous: Option<Oid>,
        outcome: &mut HookOutcome,
    ) -> Result<()> {
        self.take_draft(previous)?.map_or(Ok(()), |draft| self.heed(draft, commit, outcome))
    }

    /// The same for `git am --interactive`, which shows no hook its draft, but keeps the body of the mail.
    pub(super) fn heed_deletions_from_mail(&self, commit: &Commit, outcome: &mut HookOutcome) -> Result<()> {
        if self.agent.is_some() || self.git.is_rebasing() {
            return Ok(());
        }
        let records =
            message::read(&format!("Subject\n\n{}", self.git.file_text("rebase-apply/msg")?)).blocks();
        self.heed(Draft { records, ..Draft::default() }, commit, outcome)
    }

    fn heed(&self, mut draft: Draft, commit: &Commit, outcome: &mut HookOutcome) -> Result<()> {
        draft.keep_deleted_from(&commit.message);
        // Whoever deletes wording that they have edited away wants the edit to stay.
        let withdrawn = Withdrawn::read(&self.git)?;
        draft.records.retain(|block| withdrawn.left_of(block, &[]).is_none_or(|left| left == *block));
        let ids: BTreeSet<_> = draft.records.iter().map(Block::id).collect();
        if ids.is_empty() {
            return Ok(());
        }
        // `cherry-pick -n` does not say where its message is from.
        let (objects, candidates) = (self.git.objects(), [draft.sources, noted_commits(&self.git)?].concat());
        let mut seen_elsewhere = Vec::new();
        for id in &ids {
            let has_it =
                |source: &Commit| message::read(&source.message).blocks().iter().any(|it| it.id() == *id);
            // A template's records come from no commit.
            if let Some(home) = candidates.iter().filter_map(|source| objects.commit(*source)).find(has_it) {
                outcome.report_left_behind(id, home.id, commit.id);
                let stays = !self.git.is_rebasing() && self.git.abandoned(&[home.id])?.is_empty();
                if stays || is_published(&self.git, home.id, id)? {
                    seen_elsewhere.push((id.clone(), commit.id));
                }
            }
        }
        self.withdraw(|withdrawn| {
            for id in &ids {
                withdrawn.keep_off(id, commit.id);
                draft.squashed.iter().for_each(|old| withdrawn.leave_with(id, *old));
            }
        })?;
        self.tell_other_clones(seen_elsewhere)?;
        self.leave_with_dead_commits(&ids)
    }
}
