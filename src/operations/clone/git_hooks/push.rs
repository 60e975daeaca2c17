//! `pre-push`: which notes are to follow a push, and which stay behind.

use std::collections::{BTreeMap, BTreeSet};

use super::offer::Offer;
use super::{HookCall, HookOutcome, offer};
use crate::Result;
use crate::analysis::words::shell::command_line;
use crate::operations::clone::mirror::audience::{BlocksByCommit, ENROLLED_KEY, Share, record_ids};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::text::{count, some_of};
use crate::repository::git::{NOTES_REFS, Server, is_notes_ref, without_login};
use crate::repository::{Repo, files};

/// In the clone's state: for each address, what the user was told stays behind.
pub const TOLD: &str = "told";
/// The one entry in [`TOLD`] for all the records of other authors.
const OF_OTHERS: &str = "others";

/// A line of the hook's input that does not delete a ref.
struct Update<'a> {
    local_ref: &'a str,
    tip: Oid,
    remote_ref: &'a str,
}

impl Update<'_> {
    fn is_of_notes(&self) -> bool {
        is_notes_ref(self.local_ref) || is_notes_ref(self.remote_ref)
    }

    /// A server lists its branches and tags. What it does with a push to `refs/for/main` cannot be seen.
    fn is_listed(&self) -> bool {
        self.remote_ref.starts_with("refs/heads/") || self.remote_ref.starts_with("refs/tags/")
    }
}

/// A line of the hook's input: the local ref, its tip, the remote ref, and its tip so far.
fn fields(line: &str) -> Option<(&str, Option<Oid>, &str, Option<Oid>)> {
    // The local side is any revision, and may have spaces in it.
    let [old, remote_ref, tip, local_ref] = line.rsplitn(4, ' ').collect::<Vec<_>>()[..] else { return None };
    let id = |hex| Oid::from_hex(hex).filter(|id| !id.is_null());
    Some((local_ref, id(tip), remote_ref, id(old)))
}

fn updates(input: &str) -> Vec<Update<'_>> {
    let update = |(local_ref, tip, remote_ref, _): (_, Option<_>, _, _)| {
        Some(Update { local_ref, tip: tip?, remote_ref })
    };
    input.lines().filter_map(fields).filter_map(update).collect()
}

fn tips<'a>(updates: impl IntoIterator<Item = &'a Update<'a>>) -> Vec<Oid> {
    updates.into_iter().map(|update| update.tip).collect()
}

/// Git runs this once for each push URL.
pub(super) fn before_push(repo: &Repo, call: &HookCall, outcome: &mut HookOutcome) -> Result<()> {
    let updates = updates(&call.input);
    let only_deletes = updates.is_empty() && !call.input.trim().is_empty();
    protect_servers_notes(repo, call, outcome)?;
    if only_deletes || outcome.refused {
        return Ok(());
    }
    outcome.report_carried(&repo.mend()?);
    let (given, url) = (call.argument(0), call.argument(1));
    let server = repo.git.server(given, url, Some(repo.remote_deadline()));
    if updates.iter().any(Update::is_of_notes) {
        return judge_push_of_notes(repo, &server, url, &updates, outcome);
    }
    if let Some(remote) = &server.remote {
        repo.configure_transport(remote)?;
        repo.notes_of(&server)?;
        outcome.report_carried(&repo.adopt_unseen(remote)?);
    }
    repo.merge_all_notes()?;
    if repo.git.refs(&NOTES_REFS)?.iter().all(Option::is_none) {
        return Ok(());
    }
    let known = repo.git.tracking_branches(given)?;
    tell_of_old_wording(repo, &tips(&updates), &known, outcome)?;
    let is_about_older_commits = updates.is_empty() || repo.is_enrolled(&server.address);
    let older: Vec<_> = known.values().copied().filter(|_| is_about_older_commits).collect();
    let mut reach = [&tips(&updates)[..], &older].concat();
    if updates.is_empty() && known.is_empty() {
        reach.extend(repo.git.head()?);
    }
    let lacking = repo.shared(repo.all_lacking(&repo.notes_of(&server)?)?, &reach, &Share::All)?;
    if lacking.is_empty() {
        return Ok(());
    }

    let listed: Vec<_> = updates.iter().filter(|update| update.is_listed()).collect();
    let offered = tips(listed.iter().copied());
    let share = share_of(repo, &server, &offered, &lacking)?;
    let mut due = repo.shared(lacking.clone(), &[offered, older].concat(), &share)?;
    let offer = offer(repo, call, share, &listed, known);
    if offer.updates.is_empty() && offer.signs.is_empty() {
        due.clear();
    }
    tell_what_stays(repo, &server, given, lacking, &due, outcome)?;
    let records = record_ids(&due).len();
    if !due.is_empty() && !offer::open_offer(repo, offer, outcome)? && records > 0 {
        let records = count(records, "record");
        outcome
            .say(format!("the notes of {records} will follow to {} if it takes this push", server.address));
    }
    Ok(())
}

/// What a server may get with a push of these tips.
fn share_of(repo: &Repo, server: &Server, offered: &[Oid], lacking: &BlocksByCommit) -> Result<Share> {
    if repo.is_enrolled(&server.address) {
        return Ok(Share::All);
    }
    let mut had = Vec::new();
    if !repo.own_notes(repo.notes_below(lacking.clone(), offered)?)?.is_empty() {
        let refs = repo.git.refs_of(server)?;
        // A branch that has moved on is taken to have all that its namesakes here have.
        had.extend(repo.outdated_branches(&refs, &repo.git.remotes())?.into_iter().map(|(_, tip)| tip));
        had.extend(BTreeSet::from_iter(refs.into_values()));
    }
    Ok(Share::Own { tips: offered.to_vec(), had })
}

/// `known` are the remote's tracking branches.
fn offer(
    repo: &Repo,
    call: &HookCall,
    share: Share,
    updates: &[&Update],
    known: BTreeMap<String, Oid>,
) -> Offer {
    let given = call.argument(0);
    let sign = |update: &&Update| Some((repo.git.tracking_branch(given, update.remote_ref)?, update.tip));
    // With nothing to send, git still sets the tracking branch to where it is.
    let is_up_to_date = call.input.trim().is_empty();
    Offer {
        given: given.to_owned(),
        url: call.argument(1).to_owned(),
        share,
        updates: updates.iter().map(|update| (update.remote_ref.to_owned(), update.tip)).collect(),
        signs: if is_up_to_date { known } else { updates.iter().filter_map(sign).collect() },
        is_signalled: updates.iter().all(|update| sign(update).is_some()),
        push: call.parent.filter(|_| repo.hooks().is_started_by_git(call.hook)),
    }
}

/// Says once of each of the user's records, and once of everyone else's, that they do not follow.
fn tell_what_stays(
    repo: &Repo,
    server: &Server,
    given: &str,
    mut staying: BlocksByCommit,
    due: &BlocksByCommit,
    outcome: &mut HookOutcome,
) -> Result<()> {
    for (commit, blocks) in &mut staying {
        blocks.retain(|block| !due.get(commit).is_some_and(|going| going.contains(block)));
    }
    staying.retain(|_, blocks| !blocks.is_empty());
    let all = record_ids(&staying);
    let mut news = record_ids(&repo.own_notes(staying)?);
    if news != all {
        news.insert(OF_OTHERS.to_owned());
    }
    let file = repo.git.state(TOLD).join(server.address.key());
    let told = files::read_if_exists(&file, limits::INPUT)?.unwrap_or_default();
    let told: BTreeSet<_> = told.lines().map(str::to_owned).collect();
    if news.is_subset(&told) {
        return Ok(());
    }
    let why = if repo.is_enrolled(&server.address) {
        "is not known to have their commits"
    } else {
        "is not enrolled, so it gets only your own notes on what you push"
    };
    outcome.say(format!(
        "the notes of {} stay here: {} {why}; `{}` sends them",
        count(all.len(), "record"),
        server.address,
        command_line(["git", "scars", "notes", "push", &without_login(given)]),
    ));
    files::write(&file, Vec::from_iter(told.union(&news).cloned()).join("\n"))
}

/// Names the commits of this push whose messages have wording that the user has since edited away.
fn tell_of_old_wording(
    repo: &Repo,
    tips: &[Oid],
    known: &BTreeMap<String, Oid>,
    outcome: &mut HookOutcome,
) -> Result<()> {
    for (id, commit) in repo.withdrawn_in_messages(tips, &Vec::from_iter(known.values().copied()))? {
        outcome.say(format!("the message of {} goes out with the old wording of {id}", commit.short()));
    }
    Ok(())
}

/// A mirror is forced, and so would replace the notes that colleagues have published in the meantime.
fn protect_servers_notes(repo: &Repo, call: &HookCall, outcome: &mut HookOutcome) -> Result<()> {
    for (_, new, name, old) in call.input.lines().filter_map(fields) {
        if let Some(old) = old.filter(|_| NOTES_REFS.contains(&name))
            && repo.loses_notes(name, old, new)?
        {
            outcome.refused = true;
            outcome.say(format!(
                    "nothing was pushed: the server would lose notes in {name}; `git scars notes fetch` brings them here first, and `--no-verify` discards them"
                ));
        }
    }
    Ok(())
}

fn judge_push_of_notes(
    repo: &Repo,
    server: &Server,
    url: &str,
    updates: &[Update],
    outcome: &mut HookOutcome,
) -> Result<()> {
    let (notes, others): (Vec<_>, Vec<_>) = updates.iter().partition(|update| update.is_of_notes());
    // What cannot be checked cannot be taken back either.
    outcome.refused = true;
    let private = repo.not_for(server, &tips(notes), &tips(others))?;
    outcome.refused = !private.is_empty();
    if private.is_empty() {
        outcome.say(format!("this push sends the notes refs themselves to {}", server.address));
        return Ok(());
    }
    let before = repo.git.refs(&NOTES_REFS)?;
    repo.scrub_notes()?;
    outcome.say(format!(
        "nothing was pushed: this push sends notes refs with all their history, and {} must not go to {}",
        some_of(private.iter()),
        server.address
    ));
    outcome.say(if repo.git.refs(&NOTES_REFS)? != before {
            "withdrawn wording is now cleared out of them, so push again".to_owned()
        } else if repo.is_enrolled(&server.address) {
            "`git scars record --drop ID` forgets a record whose commit is gone. Otherwise push branches and tags by name, and the notes follow them".to_owned()
        } else {
            let enrol = command_line(["git", "config", "--add", ENROLLED_KEY, &without_login(url)]);
            format!("if everyone's notes are to go there, run `{enrol}`; or push branches and tags by name, and your own follow them")
        });
    Ok(())
}
