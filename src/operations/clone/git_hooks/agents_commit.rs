//! A commit that a coding agent makes. Git has only its user's name for it, and that must not vouch for
//! what the agent does to the records.
//!
//! However the commit was made, it is compared with what git would have made by itself. The difference is
//! the agent's, and a rider says so. Readers then [hold](crate::repository::memory::HeldFile) the old version.

use std::collections::{BTreeMap, BTreeSet};

use super::{HookOutcome, message_check};
use crate::operations::clone::carry::overwritten::{keep_overwritten, scar_text, version};
use crate::protocol::format::message;
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::protocol::record::{Key, Part, Rider};
use crate::protocol::trust::Writer;
use crate::repository::Repo;
use crate::repository::git::{Commit, Git, Role, Side};
use crate::repository::index::scar_files::content_hash;
use crate::repository::proposals::Action;
use crate::repository::rewrites::LONGEST_BRANCH;
use crate::{Lifecycle, Result};

/// What a commit was made from.
#[derive(Default)]
pub(super) struct Making {
    /// The commit that HEAD was at: the parent, or the commit that was amended.
    pub start: Option<Oid>,
    /// The commits whose changes were repeated on that, oldest first.
    pub replayed: Vec<Oid>,
    /// Whether those stay where they are, so that the new commit may take just a part of them.
    pub is_copy: bool,
}

/// What git makes of a file by itself.
#[derive(PartialEq)]
enum Merged {
    /// Its text, unless it is absent.
    Clean(Option<String>),
    Conflict,
}

/// Two commits, the change between which is applied. There is no first one before a root.
type Step = (Option<Oid>, Oid);

/// Refuses an agent's change to a scar file that is no draft, and puts it up for review.
pub(super) fn refuse_agents_scar_changes(repo: &Repo, outcome: &mut HookOutcome) -> Result<()> {
    let Some(agent) = repo.agent.as_ref().filter(|_| !message_check::is_replaying(&repo.git)) else {
        return Ok(());
    };
    for file in repo.git.changed_files(None, Side::Staged)? {
        if !path::is_within(&file.old_path, scar::DIRECTORY) {
            continue;
        }
        let Some(old) = scar_text(&repo.git, file.old).and_then(|text| ScarFile::parse(&text).ok()) else {
            continue;
        };
        let new = scar_text(&repo.git, file.new.filter(|_| file.path == file.old_path));
        let (path, content) = (file.old_path, new.as_deref().map(content_hash));
        if old.state() == Lifecycle::Draft || repo.is_persons_version(&path, content)? {
            continue;
        }
        outcome.refused = true;
        outcome.say(format!(
            "a person decides what {} says; leave its file out of this commit, and tell the user that the \
                 change waits in `git scars review`",
            old.record_id()
        ));
        repo.add_proposal(&old.record_id(), agent, Action::ChangeFile { path, content })?;
    }
    Ok(())
}

/// Credits the agent with what it has put into a commit and no trailer marks as its own.
pub(super) fn credit_agent(repo: &Repo, commit: &Commit, making: &Making) -> Result<()> {
    if repo.agent.is_none() {
        return Ok(());
    }
    let objects = repo.git.objects();
    let undone = taken_back_by_reset(&repo.git, making)?;
    let sources = making.start.iter().chain(&making.replayed).chain(&undone);
    let sources = sources.map(|id| objects.require(*id)).collect::<Result<Vec<_>>>()?;

    let mut parts = agents_records(repo, commit, &sources)?;
    for file in agents_files(repo, commit, making, undone.first().copied())? {
        keep_overwritten(repo, commit, &file, &sources)?;
        parts.push(Part::File(file));
    }
    let already_reverted: BTreeSet<_> =
        sources.iter().flat_map(|source| objects.reverted_by(source)).collect();
    if objects.reverted_by(commit).iter().any(|target| !already_reverted.contains(target)) {
        parts.push(Part::Reverts);
    }
    write_credits(repo, commit.id, parts)
}

/// Credits the agent with the changes to scar files that its rebase has dropped or skipped, as if the last
/// commit of the rebase had taken them back.
pub(super) fn credit_agent_with_dropping(repo: &Repo, head: Oid, dropped: &[Oid]) -> Result<()> {
    let (objects, mut parts) = (repo.git.objects(), Vec::new());
    let head = objects.require(head)?;
    for commit in dropped.iter().filter_map(|id| objects.commit(*id)).filter(|it| it.parents.len() == 1) {
        for change in objects.require_changes(&commit)? {
            let version = |id: Oid| version(&repo.git, Some(id), &change.path);
            if path::is_within(&change.path, scar::DIRECTORY)
                && change.new.is_some()
                && version(head.id) == version(commit.parents[0])
            {
                keep_overwritten(repo, &head, &change.path, std::slice::from_ref(&commit))?;
                parts.push(Part::File(change.path));
            }
        }
    }
    write_credits(repo, head.id, parts)
}

fn write_credits(repo: &Repo, commit: Oid, parts: Vec<Part>) -> Result<()> {
    let Some(agent) = repo.agent.as_ref().filter(|_| !parts.is_empty()) else { return Ok(()) };
    let rider = |part| Rider::WrittenBy { part, writer: Writer::agent(agent) }.block();
    let riders = BTreeMap::from([(commit, parts.into_iter().map(rider).collect())]);
    repo.write_notes(&riders, &repo.git.byline(Role::Committer)?)
}

/// The commits, newest first, that a reset has taken back and whose work may be committed again.
fn taken_back_by_reset(git: &Git, making: &Making) -> Result<Vec<Oid>> {
    match (making.start, git.marked("ORIG_HEAD")?) {
        (Some(start), Some(former)) if !git.is_rebasing() && git.is_ancestor(start, former)? => {
            git.newest(&[former], &[start], LONGEST_BRANCH)
        }
        _ => Ok(Vec::new()),
    }
}

/// The records that got past `commit-msg`. Git skips that hook for `--no-verify`, and for most of what it replays.
fn agents_records(repo: &Repo, commit: &Commit, sources: &[Commit]) -> Result<Vec<Part>> {
    let mut persons: Vec<_> =
        sources.iter().flat_map(|source| message::read(&source.message).blocks()).collect();
    persons.extend(repo.all_pending()?.into_iter().map(|pending| pending.block));
    let mut blocks = message::read(&commit.message).blocks();
    blocks.retain(|block| !block.has(Key::Agent) && !persons.iter().any(|known| known.includes(block)));
    Ok(blocks.iter().map(|block| Part::Record(block.id())).collect())
}

/// The changes that git applied to the start: those that it replayed, or each other side of a merge.
fn steps(git: &Git, commit: &Commit, making: &Making) -> Result<Vec<Step>> {
    let (objects, mut steps) = (git.objects(), Vec::new());
    if let [first, others @ ..] = &commit.parents[..]
        && making.start == Some(*first)
    {
        for other in others {
            steps.push((git.merge_base(*first, *other)?, *other));
        }
    }
    for id in making.replayed.iter().filter(|_| commit.parents.len() < 2) {
        steps.push((objects.require(*id)?.parents.first().copied(), *id));
    }
    Ok(steps)
}

/// No hook sees `git stash` commit, so its changes may be the agent's own.
pub(super) fn is_stash(git: &Git, id: Oid) -> bool {
    let objects = git.objects();
    let index = objects.commit(id).and_then(|commit| objects.commit(*commit.parents.get(1)?));
    index.is_some_and(|index| index.message.starts_with("index on "))
}

fn merged(git: &Git, file: &str, start: Option<Oid>, steps: &[Step]) -> Result<Merged> {
    let mut ours = version(git, start, file);
    for (base, tip) in steps {
        let (base, theirs) = (version(git, *base, file), version(git, Some(*tip), file));
        ours = match (base, ours, theirs) {
            (base, ours, theirs) if theirs == base || theirs == ours => ours,
            (base, ours, theirs) if ours == base => theirs,
            (Some(base), Some(ours), Some(theirs)) => match git.merge_texts(&base, &ours, &theirs)? {
                None => return Ok(Merged::Conflict),
                text => text,
            },
            _ => return Ok(Merged::Conflict),
        };
    }
    Ok(Merged::Clean(ours))
}

/// The scar files that are neither as git would have made them, nor as a person has written them.
/// `former_tip` is where HEAD was before a reset.
fn agents_files(
    repo: &Repo,
    commit: &Commit,
    making: &Making,
    former_tip: Option<Oid>,
) -> Result<Vec<String>> {
    let (objects, steps) = (repo.git.objects(), steps(&repo.git, commit, making)?);
    let folder = |id: Option<Oid>| objects.lookup(objects.commit(id?)?.tree, scar::DIRECTORY);
    let mut touched = BTreeSet::new();
    for (before, after) in steps.iter().copied().chain([(making.start, commit.id)]) {
        let changes = objects.diff(folder(before), folder(Some(after))).map_err(|id| objects.failure(id))?;
        touched.extend(changes.iter().map(|change| path::join(scar::DIRECTORY, &change.path)));
    }
    let unchanged = making.start.filter(|_| making.is_copy);
    let hash = |text: Option<String>| text.as_deref().map(content_hash);
    let mut files = Vec::new();
    for file in touched {
        let text = version(&repo.git, Some(commit.id), &file);
        let is_known = [unchanged, former_tip]
            .into_iter()
            .flatten()
            .any(|id| version(&repo.git, Some(id), &file) == text)
            || repo.is_persons_change(
                &file,
                hash(version(&repo.git, making.start, &file)),
                hash(text.clone()),
            )?
            || merged(&repo.git, &file, making.start, &steps)? == Merged::Clean(text);
        files.extend((!is_known).then_some(file));
    }
    Ok(files)
}
