//! The hooks that run once there are new commits, and bring records to them.

use std::collections::BTreeMap;
use std::time::Instant;

use super::agents_commit::Making;
use super::editor::DRAFT;
use super::guard_mode::{GuardMode, guard_mode};
use super::occasion::Occasion;
use super::{HookCall, HookOutcome, SOURCES, SQUASH, UNNAMED, agents_commit, editor, late, message_check};
use crate::Result;
use crate::analysis::words::shell::command_line;
use crate::operations::clone::carry::{Carried, Evidence};
use crate::protocol::format::message;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::repository::git::{Byline, Commit, Git, Move, Role};
use crate::repository::pending::Pending;
use crate::repository::rewrites::{Amendment, CommitRecords, REACH, Rebase, Rewrite, Tracer};
use crate::repository::waits::ADVICE_WAIT;
use crate::repository::{Repo, files, ledger};

/// In the rebase's own folder, so that an abort clears it away: the amendments made so far.
const AMENDMENTS: &str = "scars-amendments.jsonl";

/// Git's lines of an old and a new id.
fn pairs(input: &str) -> Vec<(Oid, Oid)> {
    let pair = |line: &str| {
        let mut ids = line.split(' ').map(Oid::from_hex);
        ids.next()?.zip(ids.next()?)
    };
    input.lines().filter_map(pair).collect()
}

/// What a new commit was made from, as `prepare-commit-msg` wrote it down.
enum Origin {
    /// The user's own work.
    Work,
    /// A squash or a pick of these commits.
    Commits(Vec<Oid>),
    /// A revert, or a pick that git did not name.
    Unnamed,
}

/// `post-merge` after a squash, which has no commit yet.
pub(super) fn note_squash(git: &Git) -> Result<()> {
    let squashed = message::squashed_commits(&git.file_text("SQUASH_MSG")?);
    let oldest_first = squashed.into_iter().rev().map(|(commit, _)| commit);
    let lines: String = git.head()?.into_iter().chain(oldest_first).map(|id| format!("{id}\n")).collect();
    files::write(&git.worktree_state(SQUASH), lines)
}

/// The commits of the latest squash, if it was made on this commit's parent.
fn squashed_before(git: &Git, commit: &Commit) -> Result<Vec<Oid>> {
    let text = files::read_if_exists(&git.worktree_state(SQUASH), limits::INPUT)?.unwrap_or_default();
    let mut ids = text.lines().filter_map(Oid::from_hex);
    let is_next = ids.next().is_some_and(|base| commit.parents == [base]) && !git.is_rebasing();
    Ok(if is_next { ids.collect() } else { Vec::new() })
}

/// A merge that is picked stands for the commits that it brought in, and then for itself. Git does
/// not say which parent was the main line, so each is tried.
fn with_merged_commits(git: &Git, named: Vec<Oid>, commit: &Commit) -> Result<Vec<Oid>> {
    let [picked] = named[..] else { return Ok(named) };
    let parents = git.objects().require(picked)?.parents;
    if parents.len() < 2 {
        return Ok(named);
    }
    let mut tracer = Tracer::new(git);
    for main_line in parents {
        let brought =
            git.rev_list(&[picked.to_string(), format!("^{main_line}"), format!("^{}", commit.id)])?;
        let branch: Vec<_> = brought.iter().copied().filter(|id| *id != picked).collect();
        if tracer.is_made_from(commit, &branch) {
            return Ok(brought);
        }
    }
    Ok(named)
}

fn take_origin(git: &Git, commit: &Commit) -> Result<Origin> {
    let file = git.worktree_state(SOURCES);
    let named = match files::read_if_exists(&file, limits::INPUT)? {
        Some(text) => {
            files::remove_if_exists(&file)?;
            if text.trim() == UNNAMED {
                return Ok(Origin::Unnamed);
            }
            text.lines().filter_map(Oid::from_hex).collect()
        }
        None => squashed_before(git, commit)?,
    };
    let named = with_merged_commits(git, named, commit)?;
    // A squash can be abandoned, and its list of commits then belongs to no commit.
    if named.is_empty() || !Tracer::new(git).is_made_from(commit, &named) {
        return Ok(Origin::Work);
    }
    if squashed_before(git, commit)? == named {
        files::remove_if_exists(&git.worktree_state(SQUASH))?;
    }
    Ok(Origin::Commits(named))
}

/// Whether [`Self::after_commit`] would do nothing for a next commit that has no record of its own.
pub(super) fn has_nothing_to_carry(repo: &Repo) -> Result<bool> {
    let has_state = [SQUASH, DRAFT].iter().any(|name| repo.git.worktree_state(name).exists());
    if repo.agent.is_some() || message_check::is_replaying(&repo.git) || has_state {
        return Ok(false);
    }
    let tracer = Tracer::new(&repo.git);
    Ok(repo.all_pending()?.is_empty() && tracer.open_leads(|step| tracer.only_adds(step))?.is_empty())
}

/// `post-commit`: mirrors the new commit's records, and brings along those that belong to it.
pub(super) fn after_commit(repo: &Repo, outcome: &mut HookOutcome) -> Result<Carried> {
    let Some(new) = repo.git.head()? else { return Ok(Carried::default()) };
    let commit = repo.git.objects().require(new)?;
    late::put_off_if_unseen(&repo.git, new, outcome)?;
    let origin = take_origin(&repo.git, &commit)?;
    let latest_move = repo.git.reflog("HEAD", 1)?.pop();
    let previous = latest_move.as_ref().map_or(commit.parents.first().copied(), |step| step.from);
    editor::heed_deletions(repo, &commit, previous, outcome)?;
    let making = match &origin {
        Origin::Commits(picked) if !picked.iter().any(|id| agents_commit::is_stash(&repo.git, *id)) => {
            Making { start: previous, replayed: picked.clone(), is_copy: true }
        }
        _ => Making {
            start: previous,
            replayed: Vec::from_iter(repo.git.commit_being_replayed()?),
            is_copy: false,
        },
    };
    agents_commit::credit_agent(repo, &commit, &making)?;
    attach_pending(repo, &commit, previous, &origin, outcome)?;
    // `post-rewrite` follows, and is told what was amended.
    if latest_move.as_ref().is_some_and(Move::is_amendment) {
        return Ok(Carried::default());
    }
    if !matches!(origin, Origin::Work) {
        catch_up(repo, outcome)?;
    }
    let mut report = repo.mend()?;
    if let Origin::Unnamed = origin {
        report.include(Carried { unsure: Default::default(), ..repo.adopt(vec![new])? });
    }
    let is_picked = latest_move.is_some_and(|step| step.message.contains("cherry-pick"));
    let may_be_picked =
        matches!(origin, Origin::Unnamed) && repo.git.objects().reverted_by(&commit).is_empty();
    let old = if let Origin::Commits(old) = origin { old } else { Vec::new() };
    let picked = old.last().copied().filter(|_| is_picked);
    if !old.is_empty() || !message::read(&commit.message).records.is_empty() {
        report.include(repo.carry(&[Rewrite { old, new }], Evidence::Told)?);
    }
    if picked.is_some() || may_be_picked {
        advise(repo, new, Occasion::Pick(picked), outcome)?;
    }
    Ok(report)
}

/// Says what the conflicts of a pick or a rebase have lost, and which sequels a pick lacks.
fn advise(repo: &Repo, commit: Oid, occasion: Occasion, outcome: &mut HookOutcome) -> Result<()> {
    if guard_mode(&repo.git, outcome) == GuardMode::Off {
        return Ok(());
    }
    let deadline = Instant::now() + ADVICE_WAIT.read(&repo.git);
    let Some(findings) = repo.by(deadline, move |repo| occasion.objections(repo, commit))? else {
        outcome.say(late::PUT_OFF);
        return late::put_off(&repo.git, commit, occasion, outcome);
    };
    outcome.add_first_of(findings, &occasion.guard_options(commit));
    Ok(())
}

/// Puts the records that were waiting for this commit into its note, unless its message has them.
fn attach_pending(
    repo: &Repo,
    commit: &Commit,
    previous: Option<Oid>,
    origin: &Origin,
    outcome: &mut HookOutcome,
) -> Result<()> {
    let waiting = repo.all_pending()?;
    if waiting.is_empty() {
        return Ok(());
    }
    let in_message: Vec<_> = message::read(&commit.message).blocks().iter().map(|block| block.id()).collect();
    let mut due = repo.pending_before(previous)?;
    match origin {
        Origin::Work if commit.parents.len() < 2 => {}
        // A record with no work of its own was written for the revert or the pick.
        Origin::Unnamed => due.retain(|pending| pending.work.is_empty()),
        _ => due.clear(),
    }
    for Pending { block, writer, .. } in
        due.iter().filter(|pending| !in_message.contains(&pending.block.id()))
    {
        let me = repo.git.byline(Role::Committer)?;
        let writer = writer.clone().unwrap_or(me.writer.clone());
        let by = Byline { sign: repo.signs_unasked() && me.writer.names(&writer), writer, ..me };
        repo.write_notes(&BTreeMap::from([(commit.id, vec![block.clone()])]), &by)?;
    }
    let is_placed = |pending: &Pending| due.contains(pending) || in_message.contains(&pending.block.id());
    repo.change_pending(|all| all.retain(|pending| !is_placed(pending)))?;
    for pending in waiting.iter().filter(|pending| !is_placed(pending) && pending.head == previous) {
        outcome.say(format!(
            "{} is not on this commit, and still waits on {}",
            pending.block.id(),
            pending.place()
        ));
    }
    Ok(())
}

/// Lets the rebase that is under way, if there is one, know of an amendment when it ends.
pub(crate) fn note_amendment(git: &Git, old: Oid, new: Oid) -> Result<()> {
    let Some(folder) = git.rebase_folder() else { return Ok(()) };
    ledger::append(&folder.join(AMENDMENTS), &Amendment { old, new, folded: git.commit_being_folded()? })
}

/// `post-rewrite amend`.
pub(super) fn after_amend(repo: &Repo, input: &str, outcome: &mut HookOutcome) -> Result<Carried> {
    let mut rewrites = Vec::new();
    for (old, new) in pairs(input) {
        note_amendment(&repo.git, old, new)?;
        // In a rebase, `post-commit` has not looked at a commit that was only reworded.
        editor::heed_deletions(repo, &repo.git.objects().require(new)?, Some(old), outcome)?;
        rewrites.push(Rewrite { old: vec![old], new });
    }
    // The end of the rebase deals with all the commits that were folded at once.
    if repo.git.commit_being_folded()?.is_some() {
        return repo.pass_on_deletions(&rewrites).map(|()| Carried::default());
    }
    let mut report = repo.carry(&rewrites, Evidence::Told)?;
    report.include(repo.mend()?);
    Ok(report)
}

/// `post-rewrite rebase`.
pub(super) fn after_rebase(repo: &Repo, call: &HookCall, outcome: &mut HookOutcome) -> Result<Carried> {
    complete_pull(repo, &call.reflog_action, outcome)?;
    let Some(head) = repo.git.head()? else { return Ok(Carried::default()) };
    let onto = repo.git.rebase_commit("onto")?;
    let former_tip = repo.git.rebase_commit("orig-head")?.or(repo.git.marked("ORIG_HEAD")?);
    let amendments = match repo.git.rebase_folder() {
        Some(folder) => ledger::read(&folder.join(AMENDMENTS))?.0,
        None => Vec::new(),
    };
    let earlier: Vec<_> = onto.into_iter().chain(former_tip).collect();
    let rebase = Rebase {
        pairs: pairs(&call.input),
        amendments,
        made: repo.git.newest(&[head], &earlier, usize::MAX)?,
    };

    let (rewrites, mut arrived) = Tracer::new(&repo.git).trace_rebase(&rebase)?;
    credit_agent_with_rebase(repo, &rebase, &rewrites)?;
    let mut report = repo.carry(&rewrites, Evidence::Told)?;
    report.include(repo.carry(&noted_on_the_way(&repo.git, &rebase)?, Evidence::Inferred)?);
    // A commit that upstream has taken in another form is dropped without a word.
    arrived.extend(repo.git.newest(onto.as_slice(), former_tip.as_slice(), REACH)?);
    report.include(after_update(repo, arrived)?);
    if let (Some(onto), Some((first, _)), Some(last)) = (onto, rebase.pairs.first(), former_tip) {
        advise(repo, head, Occasion::Rebase { onto, first: *first, last }, outcome)?;
    }
    Ok(report)
}

/// No other hook has looked at the steps that went through without a stop.
fn credit_agent_with_rebase(repo: &Repo, rebase: &Rebase, rewrites: &[Rewrite]) -> Result<()> {
    let Some(head) = rebase.made.first().filter(|_| repo.agent.is_some()) else { return Ok(()) };
    for id in &rebase.made {
        let commit = repo.git.objects().require(*id)?;
        let replayed =
            rewrites.iter().filter(|rewrite| rewrite.new == *id).flat_map(|rewrite| rewrite.old.clone());
        let making =
            Making { start: commit.parents.first().copied(), replayed: replayed.collect(), is_copy: false };
        agents_commit::credit_agent(repo, &commit, &making)?;
    }
    let mut dropped = repo.git.commits_planned_for_rebase()?;
    dropped.retain(|id| rewrites.iter().all(|rewrite| !rewrite.old.contains(id)));
    let kept = repo.git.reached(dropped.iter().copied(), &[*head])?;
    dropped.retain(|id| !kept.contains(id));
    agents_commit::credit_agent_with_dropping(repo, *head, &dropped)
}

/// The commits that got a record of their own during a rebase and were then squashed into.
fn noted_on_the_way(git: &Git, rebase: &Rebase) -> Result<Vec<Rewrite>> {
    let mut rewrites = rebase.squashed_into();
    let originals = rebase.pairs.iter().map(|(old, _)| *old);
    if !rewrites.is_empty() {
        let known = CommitRecords::read(git, originals)?.all_ids();
        let commit_records =
            CommitRecords::read(git, rewrites.iter().flat_map(|rewrite| rewrite.old.clone()))?;
        rewrites.retain(|rewrite| commit_records.ids(rewrite.old[0]).any(|id| !known.contains(&id)));
    }
    Ok(rewrites)
}

/// `post-merge`, unless it was a squash.
pub(super) fn after_merge(repo: &Repo, call: &HookCall, outcome: &mut HookOutcome) -> Result<Carried> {
    complete_pull(repo, &call.reflog_action, outcome)?;
    let (Some(head), Some(former_tip)) = (repo.git.head()?, repo.git.marked("ORIG_HEAD")?) else {
        return Ok(Carried::default());
    };
    let mut report = repo.mend()?;
    // A merge commit fires no `post-commit`.
    let commit = repo.git.objects().require(head)?;
    if let [first, _, ..] = commit.parents[..]
        && first == former_tip
    {
        if !repo.git.reflog("HEAD", 1)?.iter().any(Move::is_fast_forward) {
            late::put_off_if_unseen(&repo.git, head, outcome)?;
            agents_commit::credit_agent(repo, &commit, &Making { start: Some(first), ..Making::default() })?;
        }
        repo.carry(&[Rewrite { old: Vec::new(), new: head }], Evidence::Told)?;
    }
    report.include(after_update(repo, repo.git.newest(&[head], &[former_tip], REACH)?)?);
    Ok(report)
}

/// `post-applypatch`.
pub(super) fn after_patch(repo: &Repo, outcome: &mut HookOutcome) -> Result<Carried> {
    let Some(head) = repo.git.head()? else { return Ok(Carried::default()) };
    let commit = repo.git.objects().require(head)?;
    // A patch in someone else's name is theirs, as it would be after a pull.
    if repo.agent.is_some()
        && !repo.git.is_rebasing()
        && repo.git.byline(Role::Committer)?.writer.names(&commit.author)
    {
        agents_commit::credit_agent(
            repo,
            &commit,
            &Making { start: commit.parents.first().copied(), ..Making::default() },
        )?;
    }
    editor::heed_deletions_from_mail(repo, &commit, outcome)?;
    let report = repo.adopt(vec![head])?;
    Ok(Carried { unsure: Default::default(), ..report })
}

/// Other people's commits have arrived.
fn after_update(repo: &Repo, arrived: Vec<Oid>) -> Result<Carried> {
    repo.merge_all_notes()?;
    repo.adopt(arrived)
}

/// A pull has just reached its remote, so it is the time to ask for notes that it cannot bring.
fn complete_pull(repo: &Repo, reflog_action: &str, outcome: &mut HookOutcome) -> Result<()> {
    if let Some(arguments) = reflog_action.strip_prefix("pull") {
        let named = arguments.split(' ').find(|word| !word.starts_with('-') && !word.is_empty());
        match repo.mirror().choose_remote(named) {
            Ok(remote) if repo.git.is_partial_remote(&remote) || !repo.git.was_asked(&remote)? => {
                fetch_or_say(repo, &remote, outcome)?;
            }
            Err(_) if named.is_some_and(|name| name != ".") => {
                outcome.say("notes do not come with a pull from a URL; add it as a remote, and run `git scars notes fetch`");
            }
            _ => {}
        }
    }
    catch_up(repo, outcome)
}

/// Fetches the notes that the latest `git fetch` has left behind.
fn catch_up(repo: &Repo, outcome: &mut HookOutcome) -> Result<()> {
    for fetch in repo.git.bare_fetches()? {
        fetch_or_say(repo, &fetch.remote, outcome)?;
    }
    Ok(())
}

/// A remote that does not answer is waited for once, and not at each of a series of picks.
fn fetch_or_say(repo: &Repo, remote: &str, outcome: &mut HookOutcome) -> Result<()> {
    if repo.git.is_silent(remote) {
        return Ok(());
    }
    let Err(error) = repo.fetch_notes(repo.unattended(remote)) else { return Ok(()) };
    let retry = command_line(["git", "scars", "notes", "fetch", remote]);
    outcome.say(format!("could not fetch the notes of {remote}: {}; run `{retry}` later", error.chain()));
    repo.git.note_silence(remote)
}
