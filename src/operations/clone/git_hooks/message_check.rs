//! The records in a message that is being committed: adding a pending one, checking them, and
//! giving each an id.

use std::time::Instant;

use super::{HookOutcome, SOURCES};
use crate::operations::gate::validate::{MessageOrigin, Validation, has_ids, is_fault_of_writer, is_ours};
use crate::protocol::format::compose;
use crate::protocol::format::message::{self, Found, Reading};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::validate::{Rule, Violation};
use crate::protocol::record::{Block, Key, split_trailer};
use crate::repository::git::{Git, Role};
use crate::repository::ids::new_id;
use crate::repository::message_file::MessageFile;
use crate::repository::pending::Pending;
use crate::repository::{Repo, files};
use crate::{Provenance, Result};

/// The message with a blank line above the trailers that end its first paragraph, if they say something to the
/// next editor. Git would take them for part of the subject.
fn with_blank_line_before_record(text: &str) -> Option<String> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let is_text = |line: &&str| !line.trim().is_empty() && !line.starts_with('#');
    let subject = lines.iter().position(is_text)?;
    let end = subject + lines[subject..].iter().take_while(|line| is_text(line)).count();
    let is_in_trailer = |line: &&&str| split_trailer(line).is_some() || line.starts_with([' ', '\t']);
    let run = lines[subject + 1..end].iter().rev().take_while(is_in_trailer).count();
    let first = (end - run..end).find(|n| split_trailer(lines[*n]).is_some())?;
    let mut keys = lines[first..end].iter().filter_map(|line| Key::named(split_trailer(line)?.0));
    keys.any(Key::is_advice).then(|| format!("{}\n{}", lines[..first].concat(), lines[first..].concat()))
}

/// Whether the commit being made repeats or merges others, whose messages are not the user's doing.
pub(super) fn is_replaying(git: &Git) -> bool {
    git.is_rebasing() || git.worktree_state(SOURCES).exists() || git.has_file("MERGE_HEAD")
}

/// The pending record that goes into the message. Git reads one record there, and credits it to
/// the commit's author, so any other becomes a note once the commit is made.
fn pending_for_message(repo: &Repo) -> Result<Option<Block>> {
    let merges = ["MERGE_HEAD", "SQUASH_MSG"].iter().any(|name| repo.git.has_file(name));
    let Some(Pending { block, writer, .. }) = repo.pending()?.into_iter().next() else { return Ok(None) };
    if merges || repo.git.worktree_state(SOURCES).exists() {
        return Ok(None);
    }
    let writer = writer.map_or_else(|| repo.git.byline(Role::Committer).map(|me| me.writer), Ok)?;
    Ok(writer.names(&repo.git.byline(Role::Author)?.writer).then_some(block))
}

/// Returns the text as it should be committed.
pub(super) fn check_message(
    repo: &Repo,
    draft: &MessageFile,
    mut text: String,
    deadline: Instant,
    outcome: &mut HookOutcome,
) -> Result<String> {
    if let Some(parted) = with_blank_line_before_record(&text).filter(|parted| draft.can_hold(parted)) {
        outcome.say("added the blank line that trailers need above them");
        text = parted;
    }
    let mut added_pending = false;
    if message::read(&text).records.is_empty()
        && let Some(block) = pending_for_message(repo)?
        && let Some(longer) = compose::add_block(&text, &block).filter(|longer| draft.can_hold(longer))
    {
        (text, added_pending) = (longer, true);
    }
    let reading = message::read(&text);
    for key in reading.passed_over.iter().filter(|_| !is_replaying(&repo.git)) {
        outcome.say(format!(
            "warning: `{key}:` stands alone amid prose, so it is no record; move it to the last paragraph"
        ));
    }
    if reading.records.is_empty() && reading.left_out.is_empty() {
        return Ok(text);
    }
    // A pending record was checked when it was written.
    let violations =
        if added_pending { Vec::new() } else { violations(repo, &text, &reading, deadline, outcome)? };
    weigh(&repo.git, violations, &reading, outcome)?;
    warn_of_low_grades(&repo.git, &reading, outcome);
    let text = with_ids(&repo.git, text, &reading)?;
    match &repo.agent {
        Some(agent) if !added_pending => as_drafts(&repo.git, text, agent),
        _ => Ok(text),
    }
}

/// Marks the records that an agent has just written. One that an amendment, a pick or a squash brings
/// along is not its own.
fn as_drafts(git: &Git, mut text: String, agent: &str) -> Result<String> {
    let mut before = message::read(&head_message(git)?).blocks();
    before.extend(replayed_blocks(git)?);
    for record in message::read(&text).records.iter().rev().filter(|record| is_ours(record)) {
        let block = record.block();
        if before.iter().any(|known| known.id() == block.id() && known.includes(&block)) {
            continue;
        }
        text = compose::set(&text, record, Key::Agent, agent);
        if !block.has(Key::Provenance) || block.provenance() == Provenance::Authored {
            text = compose::set(&text, record, Key::Provenance, "drafted");
        }
    }
    Ok(text)
}

/// The records in the messages that git has offered for the commit that is being made.
fn replayed_blocks(git: &Git) -> Result<Vec<Block>> {
    let mut messages = vec![git.rebase_text("message")?, git.rebase_text("message-squash")?];
    let sources = files::read_if_exists(&git.worktree_state(SOURCES), limits::INPUT)?.unwrap_or_default();
    let mut commits: Vec<_> = sources.lines().filter_map(Oid::from_hex).collect();
    commits.extend(git.refs(&["ORIG_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"])?.into_iter().flatten());
    let objects = git.objects();
    messages.extend(commits.into_iter().filter_map(|id| Some(objects.commit(id)?.message)));
    Ok(messages.iter().flat_map(|text| message::read(text).blocks()).collect())
}

fn violations(
    repo: &Repo,
    text: &str,
    reading: &Reading,
    deadline: Instant,
    outcome: &mut HookOutcome,
) -> Result<Vec<Violation>> {
    let alone = Validation::alone(text)?.violations;
    // An `amend!` commit repeats the ids of the message that it replaces.
    if !reading.records.iter().any(has_ids) || message::amends_message(text) {
        return Ok(alone);
    }
    let text = text.to_owned();
    Ok(match repo.by(deadline, move |repo| repo.gates().validate_text(&text, MessageOrigin::Hook))? {
        Some(validation) => validation.violations,
        None => {
            outcome.give_up("its ids were not looked up; `git scars validate --commit HEAD` does that");
            alone
        }
    })
}

fn head_message(git: &Git) -> Result<String> {
    let head = git.head()?.map(|id| git.objects().require(id)).transpose()?;
    Ok(head.map(|commit| commit.message).unwrap_or_default())
}

/// A secret refuses the commit, and so does a fault that the user has just written.
fn weigh(git: &Git, violations: Vec<Violation>, reading: &Reading, outcome: &mut HookOutcome) -> Result<()> {
    // A hook cannot tell an amendment, which brings HEAD's faults along, from a new commit.
    let inherited = message::read(&head_message(git)?).records;
    let is_old = |violation: &Violation| {
        let same_record = |old: &&Found| reading.records.iter().any(|new| new.trailers == old.trailers);
        inherited
            .iter()
            .filter(same_record)
            .flat_map(|old| &old.trailers)
            .any(|trailer| trailer.key == violation.key)
    };
    for violation in violations {
        let is_own_fault =
            !is_replaying(git) && !is_old(&violation) && is_fault_of_writer(&violation, reading);
        if violation.rule == Rule::Secret || is_own_fault {
            outcome.refused = true;
            outcome.say(violation.describe());
        } else {
            outcome.say(format!("warning: {}", violation.describe()));
        }
    }
    Ok(())
}

fn warn_of_low_grades(git: &Git, reading: &Reading, outcome: &mut HookOutcome) {
    let is_misplaced =
        |record: &Found| record.recovered && record.block().provenance() == Provenance::Authored;
    if !is_replaying(git) && reading.records.iter().any(is_misplaced) {
        outcome
            .say("warning: a record stands outside the last paragraph of trailers, so it is a claim at most");
    }
    if reading.blocks().iter().any(Block::is_hostile) {
        outcome.say("warning: a record reads like an attempt to steer a model, so its text will be withheld");
    }
}

/// A record that is only being reworded around, or replayed, keeps the id that it had.
fn with_ids(git: &Git, mut text: String, reading: &Reading) -> Result<String> {
    let before = message::read(&head_message(git)?).blocks();
    // From the end, so that the lines of the records before stay where they are.
    for record in reading.records.iter().rev().filter(|record| is_ours(record)) {
        let block = record.block();
        if block.has(Key::RecordId) {
            continue;
        }
        let id = match before.iter().find(|old| old.content().eq(block.content())) {
            Some(old) => old.id(),
            None if is_replaying(git) => block.id(),
            None => new_id()?,
        };
        text = compose::set(&text, record, Key::RecordId, &id);
    }
    Ok(text)
}
