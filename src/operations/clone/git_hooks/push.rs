//! Sending notes after their commits.
//!
//! Git has no hook after a push. It moves a remote-tracking ref once the server has accepted a branch,
//! though, and that starts `reference-transaction`. So `pre-push` notes down what is offered and puts that
//! hook in place, and the hook publishes the notes and takes itself out again.

use serde::{Deserialize, Serialize};

use super::{Hook, HookCall, HookOutcome, PushMode};
use crate::Result;
use crate::protocol::oid::Oid;
use crate::repository::git::{Link, NOTES_REFS};
use crate::repository::rewrites::noted_commits;
use crate::repository::{Repo, files, ledger};

/// In the clone's state: the offers that have not been answered.
const OFFERS: &str = "offers.jsonl";

/// One line of the input of `pre-push`.
struct Update<'a> {
    /// `None` where the ref is being deleted.
    tip: Option<Oid>,
    remote_ref: &'a str,
}

/// A branch that a push offers to a remote.
#[derive(Serialize, Deserialize)]
struct Offer {
    remote: String,
    /// As in [`Link::url`].
    url: Option<String>,
    /// The ref that git moves to `tip` if the remote accepts it.
    tracking_branch: String,
    tip: Oid,
}

impl Offer {
    /// Whether the input of `reference-transaction` shows that it was accepted.
    fn is_accepted(&self, transaction: &str) -> bool {
        transaction.lines().any(|line| line.ends_with(&format!(" {} {}", self.tip, self.tracking_branch)))
    }
}

fn updates(input: &str) -> Vec<Update<'_>> {
    let update = |line| match str::split(line, ' ').collect::<Vec<_>>()[..] {
        [.., tip, remote_ref, _] => {
            Some(Update { tip: Oid::from_hex(tip).filter(|id| !id.is_null()), remote_ref })
        }
        _ => None,
    };
    input.lines().filter_map(update).collect()
}

impl Repo {
    /// `pre-push`. Git runs it once for each push URL.
    pub(super) fn before_push(&self, call: &HookCall, outcome: &mut HookOutcome) -> Result<()> {
        let updates = updates(&call.input);
        let pushes_notes_itself = updates.iter().any(|update| NOTES_REFS.contains(&update.remote_ref));
        let only_deletes = !updates.is_empty() && updates.iter().all(|update| update.tip.is_none());
        if call.push_mode == PushMode::DryRun || pushes_notes_itself || only_deletes {
            return Ok(());
        }
        outcome.report_carried(&self.mend()?);
        let Some(remote) = self.remote_to_publish_to(call, outcome)? else { return Ok(()) };
        self.configure_transport(&remote)?;
        if !self.git.was_asked(&remote)? {
            self.fetch_notes(self.unattended(&remote))?;
        }
        outcome.report_carried(&self.adopt_unseen(&remote)?);

        let has_push_urls = !self.git.push_urls(&remote)?.is_empty();
        let link = Link { url: has_push_urls.then(|| call.argument(1)), ..self.unattended(&remote) };
        let tips: Vec<_> = updates.iter().filter_map(|update| update.tip).collect();
        if !self.may_have_notes_for(link, &tips)? {
            self.await_offers(&[]).map(drop)
        } else if updates.is_empty() {
            // There is nothing that the remote could refuse.
            self.push_notes(link, &[]).map(drop)
        } else {
            self.offer(link, &updates, outcome)
        }
    }

    fn remote_to_publish_to(&self, call: &HookCall, outcome: &mut HookOutcome) -> Result<Option<String>> {
        let destination = call.argument(0);
        let is_meant = |name: &String| {
            name == destination
                || self.git.config(&format!("remote.{name}.url")).as_deref() == Some(destination)
        };
        let remote = self.git.remotes().into_iter().find(is_meant);
        let obstacle = match (&remote, call.push_mode) {
            (Some(_), PushMode::Real) => return Ok(remote),
            (None, PushMode::Real) => {
                "notes are only sent to a named remote; add one, and run `git scars notes push NAME`"
            }
            _ => "cannot tell whether this push is a dry run; run `git scars notes push` after it",
        };
        if !noted_commits(&self.git)?.is_empty() {
            outcome.say(obstacle);
        }
        Ok(None)
    }

    /// Arranges for the notes to follow these updates.
    fn offer(&self, link: Link, updates: &[Update], outcome: &mut HookOutcome) -> Result<()> {
        let (mut offers, mut is_tracked) = (Vec::new(), true);
        for Update { tip, remote_ref } in updates {
            let Some(tip) = *tip else { continue };
            match self.git.tracking_branch(link.remote, remote_ref) {
                Some(tracking_branch) => {
                    let (remote, url) = (link.remote.to_owned(), link.url.map(str::to_owned));
                    offers.push(Offer { remote, url, tracking_branch, tip });
                }
                None => is_tracked = false,
            }
        }
        if !self.await_offers(&offers)? || !is_tracked {
            outcome.publish_later = Some(link.remote.to_owned());
        }
        Ok(())
    }

    /// Waits for an answer to these offers, and to no others. Returns whether git will tell us of it.
    fn await_offers(&self, offers: &[Offer]) -> Result<bool> {
        let file = self.git.state(OFFERS);
        if offers.is_empty() {
            if file.exists() {
                files::remove_if_exists(&file)?;
                self.hooks().take_out(Hook::ReferenceTransaction)?;
            }
            return Ok(true);
        }
        let lines: String = offers.iter().map(|offer| format!("{}\n", serde_json::json!(offer))).collect();
        files::write(&file, lines)?;
        self.hooks().put_in(Hook::ReferenceTransaction)
    }

    /// `reference-transaction`: publishes the notes if a remote has just accepted an offer.
    pub(super) fn after_push(&self, call: &HookCall) -> Result<()> {
        let (offers, _torn) = ledger::read::<Offer>(&self.git.state(OFFERS))?;
        let (accepted, open): (Vec<_>, Vec<_>) =
            offers.into_iter().partition(|offer| offer.is_accepted(&call.input));
        let Some(Offer { remote, url, .. }) = accepted.first().filter(|_| call.argument(0) == "committed")
        else {
            return Ok(());
        };
        self.await_offers(&open)?;
        let tips: Vec<_> = accepted.iter().map(|offer| offer.tip).collect();
        self.push_notes(Link { url: url.as_deref(), ..self.unattended(remote) }, &tips).map(drop)
    }
}
