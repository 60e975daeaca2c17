//! The hook that sends notes along with their commits.

use super::{HookCall, HookOutcome, PushMode};
use crate::Result;
use crate::protocol::oid::Oid;
use crate::repository::Repo;
use crate::repository::git::NOTES_REFS;
use crate::repository::rewrites::noted_commits;

/// One line of the hook's input.
struct Update<'a> {
    /// `None` where the ref is being deleted.
    ours: Option<Oid>,
    remote_ref: &'a str,
    /// `None` where it is being created.
    theirs: Option<Oid>,
}

fn updates(input: &str) -> Vec<Update<'_>> {
    let commit = |hex| Oid::from_hex(hex).filter(|id| !id.0.is_null());
    let update = |line| match str::split(line, ' ').collect::<Vec<_>>()[..] {
        [.., ours, remote_ref, theirs] => {
            Some(Update { ours: commit(ours), remote_ref, theirs: commit(theirs) })
        }
        _ => None,
    };
    input.lines().filter_map(update).collect()
}

impl Repo {
    /// `pre-push`: publishes the notes on the commits that the remote has or is about to get.
    pub(super) fn before_push(&self, call: &HookCall, outcome: &mut HookOutcome) -> Result<()> {
        let updates = updates(&call.input);
        let pushes_notes_itself = updates.iter().any(|update| NOTES_REFS.contains(&update.remote_ref));
        if call.push_mode == PushMode::DryRun || pushes_notes_itself {
            return Ok(());
        }
        outcome.report_carried(&self.mend()?);
        // A remote that has moved on to a commit we have never seen is about to refuse this push.
        let objects = self.git.objects();
        let acceptable =
            updates.iter().filter(|update| update.theirs.is_none_or(|id| objects.size(id).is_some()));
        let arriving: Vec<_> = acceptable.filter_map(|update| update.ours).collect();

        let destination = call.argument(0);
        let is_meant = |name: &String| {
            name == destination
                || self.git.config(&format!("remote.{name}.url")).as_deref() == Some(destination)
        };
        let remote = self.git.remotes().into_iter().find(is_meant);
        let Some(remote) = remote.filter(|_| call.push_mode == PushMode::Real) else {
            if !noted_commits(&self.git)?.is_empty() {
                outcome.say(match call.push_mode {
                    PushMode::Real => {
                        "notes are only sent to a named remote; add one, and run `git scars notes push NAME`"
                    }
                    _ => "cannot tell whether this push is a dry run; run `git scars notes push` after it",
                });
            }
            return Ok(());
        };
        let link = self.unattended(&remote);
        self.configure_transport(&remote)?;
        if !self.git.was_asked(&remote)? {
            self.fetch_notes(link)?;
        }
        outcome.report_carried(&self.adopt_unseen(&remote)?);
        self.push_notes(link, &arriving).map(drop)
    }
}
