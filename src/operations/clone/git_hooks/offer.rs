//! Notes that wait for a server to take their commits.
//!
//! Git has no hook after a push, and does not tell `pre-push` of a dry run. So that hook only writes down an
//! offer. Whatever next has reason to think that the push is through [answers](answer) it: it asks the
//! server what it has, and publishes by that.
//!
//! - Git moves a tracking branch after a real push that was accepted, which starts `reference-transaction`
//!   before `git push` returns. That hook is in place while an offer waits for such a sign.
//! - A tag or a URL has no tracking branch, and a refusal or a dry run moves none. For those a
//!   [watcher](watch_offer) outlasts the push, and clears the offer away.
//!
//! `reference-transaction` is not always in place, because a commit would start it five times. The watcher knows
//! the push as the parent of our script. Under a hook manager or on Windows it has no such parent, so it asks the
//! server a few times, and ends within `scars.timeout`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Hook, HookCall, HookOutcome};
use crate::Result;
use crate::operations::clone::mirror::audience::Share;
use crate::protocol::oid::Oid;
use crate::protocol::text::count;
use crate::repository::git::{Git, Server};
use crate::repository::ids::new_id;
use crate::repository::waits::REMOTE_WAIT;
use crate::repository::{Repo, files, ledger, process};

/// In the clone's state: a file for each offer.
pub const OFFERS: &str = "offers";
/// The name that no offer has. Its watcher only takes the hook out.
const NO_OFFER: &str = "none";
/// No push is waited for longer.
const LONGEST_PUSH: Duration = Duration::from_secs(30 * 60);
/// How long a watcher that cannot see the push's end waits before it first asks the server.
const FIRST_LOOK: Duration = Duration::from_millis(200);
/// How long a watcher leaves it to the user's next command to take the hook out.
const LULL: Duration = Duration::from_millis(1300);
const SHORT_NAP: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
pub(super) struct Offer {
    /// The remote or the URL that the user gave.
    pub given: String,
    pub url: String,
    pub share: Share,
    /// The server's refs that the push moves, each with its new tip.
    pub updates: BTreeMap<String, Oid>,
    /// The tracking branches that git then sets, each with its tip.
    pub signs: BTreeMap<String, Oid>,
    /// Whether there will be a sign whichever of the updates is accepted.
    pub is_signalled: bool,
    /// The process of `git push`, where its hook could tell.
    pub push: Option<u32>,
}

impl Offer {
    /// Whether a line of the input of `reference-transaction` is one of its signs. A push names no old value.
    fn has_sign(&self, line: &str) -> bool {
        let [old, new, name] = line.split(' ').collect::<Vec<_>>()[..] else { return false };
        old.bytes().all(|digit| digit == b'0')
            && self.signs.get(name).is_some_and(|tip| Some(*tip) == Oid::from_hex(new))
    }

    fn is_taken(&self, refs: &BTreeMap<String, Oid>) -> bool {
        self.updates.iter().any(|(name, tip)| refs.get(name) == Some(tip))
    }

    fn is_under_way(&self) -> bool {
        self.push.is_some_and(process::is_running)
    }
}

fn read(file: &Path) -> Result<Option<Offer>> {
    match ledger::read(file) {
        Ok((mut offers, _torn)) => Ok(offers.pop()),
        // Someone else has just closed it.
        Err(_) if !file.exists() => Ok(None),
        Err(error) => Err(error),
    }
}

fn is_ancient(file: &Path) -> bool {
    file.metadata()
        .and_then(|meta| meta.modified())
        .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LONGEST_PUSH))
}

fn offer_files(git: &Git) -> Vec<PathBuf> {
    let entries = git.state(OFFERS).read_dir().into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|file| file.extension().is_some_and(|end| end == "json"))
        .collect()
}

fn offer_file(git: &Git, name: &str) -> PathBuf {
    git.state(OFFERS).join(name).with_extension("json")
}

/// Pushes share the hook, so they take turns in putting it in and taking it out.
fn turn_at_offers(git: &Git) -> Option<std::fs::File> {
    files::lock(&git.state("offers.lock"), Duration::from_secs(2))
}

/// Writes an offer down. Returns whether git will give a sign of its acceptance.
pub(super) fn open_offer(repo: &Repo, mut offer: Offer, outcome: &mut HookOutcome) -> Result<bool> {
    let _turn = turn_at_offers(&repo.git);
    let is_heard = !offer.signs.is_empty() && repo.hooks().put_in(Hook::ReferenceTransaction)?;
    offer.is_signalled &= is_heard;
    let name = new_id()?;
    files::write(&offer_file(&repo.git, &name), serde_json::json!(offer).to_string())?;
    // A watcher that can see neither a sign nor the push's end could only give up too early.
    outcome.offer = (offer.push.is_some() || !offer.is_signalled).then_some(name);
    Ok(offer.is_signalled)
}

/// Removes these offers, and the hook with the last of them.
fn close_offers(repo: &Repo, closed: &[PathBuf]) -> Result<()> {
    let _turn = turn_at_offers(&repo.git);
    closed.iter().try_for_each(|file| files::remove_if_exists(file))?;
    if offer_files(&repo.git).is_empty() { repo.hooks().take_out(Hook::ReferenceTransaction) } else { Ok(()) }
}

fn server_of(repo: &Repo, offer: &Offer) -> Server {
    repo.git.server(&offer.given, &offer.url, Some(repo.remote_deadline()))
}

fn answer(
    repo: &Repo,
    offer: &Offer,
    server: &Server,
    refs: &BTreeMap<String, Oid>,
) -> Result<Option<String>> {
    let records = repo.publish(server, refs, &offer.share)?.records.len();
    Ok((records > 0)
        .then(|| format!("published the notes of {} to {}", count(records, "record"), server.address)))
}

/// `reference-transaction`.
pub(super) fn after_ref_change(repo: &Repo, call: &HookCall, outcome: &mut HookOutcome) -> Result<()> {
    if call.argument(0) != "committed" {
        return Ok(());
    }
    let is_users_work =
        call.input.lines().any(|line| line.ends_with(" HEAD") || line.contains(" refs/heads/"));
    let (mut accepted, mut closed) = (Vec::new(), Vec::new());
    for file in offer_files(&repo.git) {
        match read(&file)? {
            Some(offer) if call.input.lines().any(|line| offer.has_sign(line)) => accepted.push(offer),
            // With no watcher, this is the first that is heard of the push's end.
            Some(offer) if is_users_work && offer.is_signalled && !offer.is_under_way() => {}
            Some(_) if !is_ancient(&file) => continue,
            _ => {}
        }
        closed.push(file);
    }
    // On Windows, some shells let nobody remove the script that they run. A watcher outlasts this one.
    if close_offers(repo, &closed).is_err() {
        outcome.offer = Some(NO_OFFER.to_owned());
    }
    let mut failure = Ok(());
    for offer in accepted {
        let server = server_of(repo, &offer);
        match repo.git.refs_of(&server).and_then(|refs| answer(repo, &offer, &server, &refs)) {
            Ok(line) => outcome.remarks.extend(line),
            Err(error) => failure = Err(error),
        }
    }
    failure
}

/// Waits until the push behind an offer is over, and answers the offer if git has given no sign.
pub(super) fn watch_offer(repo: &Repo, name: &str) -> Result<()> {
    let answered = answer_when_taken(repo, &offer_file(&repo.git, name));
    wait_for_lull(repo);
    close_offers(repo, &[]).and(answered)
}

fn answer_when_taken(repo: &Repo, file: &Path) -> Result<()> {
    let Some(offer) = read(file)? else { return Ok(()) };
    let taken = wait_until_taken(repo, &offer, file);
    files::remove_if_exists(file)?;
    taken?.map_or(Ok(()), |refs| answer(repo, &offer, &server_of(repo, &offer), &refs).map(drop))
}

/// A git that has found the hook, and then cannot start it, aborts. So a watcher must not take it out just
/// as the command after the push begins, or while refs are locked. The hook can safely take itself out.
fn wait_for_lull(repo: &Repo) {
    let is_lock = |entry: std::fs::DirEntry| entry.path().extension().is_some_and(|end| end == "lock");
    let is_busy = || repo.git.git_dir.read_dir().into_iter().flatten().flatten().any(is_lock);
    let start = Instant::now();
    while repo.hooks().is_in_place(Hook::ReferenceTransaction)
        && (start.elapsed() < LULL || (start.elapsed() < 3 * LULL && is_busy()))
    {
        std::thread::sleep(SHORT_NAP);
    }
}

/// The server's refs, if they come to show that it has taken an offer which is still open.
fn wait_until_taken(repo: &Repo, offer: &Offer, file: &Path) -> Result<Option<BTreeMap<String, Oid>>> {
    let (start, mut next_look) = (Instant::now(), FIRST_LOOK);
    let patience = if offer.push.is_some() { LONGEST_PUSH } else { REMOTE_WAIT.read(&repo.git) };
    while file.exists() {
        let is_over = start.elapsed() > patience || (offer.push.is_some() && !offer.is_under_way());
        let is_time_to_look = is_over || (offer.push.is_none() && start.elapsed() > next_look);
        if is_time_to_look && !offer.is_signalled && file.exists() {
            let refs = repo.git.refs_of(&server_of(repo, offer))?;
            if offer.is_taken(&refs) {
                return Ok(Some(refs));
            }
            next_look = start.elapsed() * 2;
        }
        if is_over {
            break;
        }
        std::thread::sleep((start.elapsed() / 16).clamp(Duration::from_millis(2), SHORT_NAP));
    }
    Ok(None)
}
