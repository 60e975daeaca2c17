//! The hooks that run while a commit can still be changed or refused.

use super::{SOURCES, UNNAMED};
use crate::Result;
use crate::operations::author::new_id;
use crate::operations::guard::{Guard, Match};
use crate::operations::lint::{Finding, Level};
use crate::operations::validate::Origin;
use crate::protocol::format::message::{self, Found};
use crate::protocol::format::{compose, jsonl, scar};
use crate::protocol::oid::Oid;
use crate::protocol::record::validate::{self, Rule, Violation};
use crate::protocol::record::{Block, Key};
use crate::repository::snapshot::Changes;
use crate::repository::{Repo, files};

/// The git setting for what the guard does at a commit.
pub const GUARD_KEY: &str = "scars.guard";

crate::protocol::text::named_enum! {
    pub enum GuardMode {
        Advise = "advise",
        Block = "block",
        Off = "off",
    }
}

/// The verdict on a message that is being committed.
#[derive(Default)]
pub struct MessageCheck {
    /// The message with ids and any pending record, if that differs.
    pub message: Option<String>,
    pub refusals: Vec<Violation>,
    pub warnings: Vec<String>,
}

/// Other conventions use these keys too, as in `Supersedes: #12` or `Undo: revert this commit`.
fn is_ours(record: &Found) -> bool {
    let shared = |key, value: &str| {
        (matches!(key, Key::Follows | Key::Supersedes | Key::Evidence) && !value.starts_with("r-"))
            || (matches!(key, Key::Blast | Key::Undo | Key::Certainty) && value.contains(' '))
    };
    record.trailers.iter().any(|t| t.known().is_some_and(|key| !shared(key, &t.value)))
}

impl Repo {
    /// `pre-commit`: the errors in the scars that the staged changes touch.
    pub(crate) fn check_staged_scars(&self) -> Result<Vec<Finding>> {
        let has_files = |folder: &&str| {
            self.inside(folder).is_ok_and(|dir| dir.read_dir().is_ok_and(|mut files| files.next().is_some()))
        };
        let has_scars = [scar::DIRECTORY, jsonl::DIRECTORY].iter().any(has_files);
        let findings = if has_scars { self.check(Some(&Changes::Staged))?.findings } else { Vec::new() };
        Ok(findings.into_iter().filter(|finding| finding.level == Level::Error).collect())
    }

    /// `prepare-commit-msg`: notes which commits this one replaces, while git still says. Returns
    /// the message if it had to change. `reused` is the commit whose message is being reused.
    pub(crate) fn prepare_commit(&self, text: &str, reused: Option<&str>) -> Result<Option<String>> {
        let squashed = self.git_file("SQUASH_MSG");
        let squashed = squashed
            .lines()
            .rev()
            .filter_map(|line| Oid::from_hex(line.strip_prefix("commit ")?.split(' ').next()?));
        let mut sources: Vec<_> = squashed.chain(self.git.reference("CHERRY_PICK_HEAD")?).collect();
        // `cherry-pick -n` leaves a message, and no word of the commit that it came from.
        if sources.is_empty()
            && !self.is_rebasing()
            && self.in_git_dir("MERGE_MSG").exists()
            && !self.in_git_dir("MERGE_HEAD").exists()
        {
            files::write(&self.in_git_dir(SOURCES), UNNAMED)?;
        } else if sources.is_empty() || self.is_rebasing() {
            let _ = std::fs::remove_file(self.in_git_dir(SOURCES));
        } else {
            files::write(
                &self.in_git_dir(SOURCES),
                sources.iter().map(|id| format!("{id}\n")).collect::<String>(),
            )?;
        }
        let authored: Vec<_> = message::read(text)
            .records
            .into_iter()
            .filter(|r| r.block().provenance() != "inherited")
            .collect();
        if authored.is_empty() {
            return Ok(None);
        }
        // Git puts the messages of several authors under one name. That must not vouch for them.
        let folded = self.git_file("rebase-merge/current-fixups");
        let folded: Vec<_> =
            folded.lines().filter_map(|line| Oid::from_hex(line.rsplit(' ').next()?)).collect();
        let objects = self.git.objects();
        let keeps_author = if folded.is_empty() {
            self.git.reference("CHERRY_PICK_HEAD")?
        } else {
            self.git.reference("HEAD")?
        };
        sources.extend(folded.into_iter().chain(reused.and_then(|name| self.git.resolve(name).ok())));
        if sources.is_empty() {
            return Ok(None);
        }
        let author = match keeps_author {
            Some(id) => objects.require(id)?.author,
            None => self.git.byline("AUTHOR")?.writer,
        };
        let others = sources
            .iter()
            .filter_map(|id| objects.commit(*id))
            .filter(|commit| !author.names(&commit.author));
        let foreign: Vec<_> =
            others.map(|commit| (commit.id, message::read(&commit.message).blocks())).collect();
        let relabelled = authored.iter().rev().fold(text.to_owned(), |text, record| {
            match foreign.iter().find(|(_, blocks)| blocks.contains(&record.block())) {
                Some((id, _)) => compose::set(&text, record, Key::Provenance, &format!("inherited {id}")),
                None => text,
            }
        });
        Ok(Some(relabelled).filter(|relabelled| relabelled != text))
    }

    /// `commit-msg`: adds a pending record, checks the records and gives each an id.
    pub(crate) fn check_commit_message(&self, original: &str) -> Result<MessageCheck> {
        let mut text = original.to_owned();
        let mut reading = message::read(&text);
        // In another author's message, a record would pass for theirs. It becomes a note instead.
        let is_own = || {
            self.git
                .byline("AUTHOR")
                .ok()
                .zip(self.git.byline("COMMITTER").ok())
                .is_some_and(|(a, c)| c.writer.names(&a.writer))
        };
        if let Some(block) =
            self.pending().first().filter(|_| reading.records.is_empty() && !self.is_rebasing() && is_own())
        {
            text = compose::add_block(&text, block).unwrap_or(text);
            reading = message::read(&text);
        }
        let mut check = MessageCheck::default();
        if reading.records.is_empty() && reading.left_out.is_empty() {
            return Ok(check);
        }
        let refers = |record: &Found| {
            [Key::RecordId, Key::Follows, Key::Supersedes].iter().any(|key| record.block().has(*key))
        };
        let violations = match reading.records.iter().any(refers) || !reading.left_out.is_empty() {
            true => self.validate_message(&text, Origin::Hook)?.violations,
            false => reading.records.iter().flat_map(|record| validate::check(&record.trailers)).collect(),
        };
        // Old messages and half-built histories are no reason to stop a rebase or a merge.
        let replaying =
            self.is_rebasing() || self.in_git_dir(SOURCES).exists() || self.in_git_dir("MERGE_HEAD").exists();
        let binding = |v: &Violation| {
            let mut records = reading
                .records
                .iter()
                .filter(|record| is_ours(record) && (!record.recovered || refers(record)));
            v.rule != Rule::UnknownKey
                && !replaying
                && records.any(|record| record.trailers.iter().any(|t| t.key == v.key))
        };
        let (refusals, warnings): (Vec<_>, Vec<_>) =
            violations.into_iter().partition(|v| v.rule == Rule::Secret || binding(v));
        check.refusals = refusals;
        check.warnings = warnings.iter().map(Violation::describe).collect();
        if !replaying
            && reading
                .records
                .iter()
                .any(|record| record.recovered && record.block().provenance() == "authored")
        {
            check.warnings.push(
                "a record stands outside the last paragraph of trailers, so it is a claim at most".into(),
            );
        }
        if reading.blocks().iter().any(Block::is_hostile) {
            check
                .warnings
                .push("a record reads like an attempt to steer a model, so its text will be withheld".into());
        }
        let head = self.git.reference("HEAD")?.and_then(|id| self.git.objects().commit(id));
        let before = head.map(|head| message::read(&head.message).blocks()).unwrap_or_default();
        for record in reading
            .records
            .iter()
            .rev()
            .filter(|record| is_ours(record) && !record.block().has(Key::RecordId))
        {
            // A record that is only being reworded around, or replayed, keeps the id it had.
            let (block, same) = (record.block(), |old: &&Block| old.content().eq(record.block().content()));
            let known = before.iter().find(same).map(Block::id).or(replaying.then(|| block.id()));
            text = compose::set(&text, record, Key::RecordId, &known.map_or_else(new_id, Ok)?);
        }
        check.message = Some(text).filter(|text| text != original && check.refusals.is_empty());
        Ok(check)
    }

    /// `commit-msg`: the guard's objections to what is staged, and whether they refuse the commit.
    pub(crate) fn guard_commit(&self, text: &str) -> Result<(Vec<Match>, bool)> {
        let mode =
            self.git.config(GUARD_KEY).and_then(|mode| GuardMode::named(&mode)).unwrap_or(GuardMode::Advise);
        // A merge or a rebase stages changes that were judged when they were first committed.
        if mode == GuardMode::Off || self.is_rebasing() || self.in_git_dir("MERGE_HEAD").exists() {
            return Ok((Vec::new(), false));
        }
        let superseded = message::read(text)
            .blocks()
            .iter()
            .flat_map(|block| block.all(Key::Supersedes))
            .map(str::to_owned)
            .collect();
        let mut matches =
            self.guard(&Guard { changes: Some(Changes::Staged), superseded, ..Guard::default() })?.matches;
        let reverted: Vec<_> = message::reverted_commits(text).map(|id| id.to_string()).collect();
        matches.retain(|found| !found.commits.iter().any(|commit| reverted.contains(commit)));
        let refused = mode == GuardMode::Block && !matches.is_empty();
        Ok((matches, refused))
    }
}
