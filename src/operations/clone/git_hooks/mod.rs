//! What happens at each of git's hooks, and putting the hooks in place.
//!
//! A hook refuses a commit or a push only for what that does. Whatever else goes wrong, and whatever
//! takes too long, it says so and lets git go on.

mod after_commit;
mod agents_commit;
mod before_commit;
mod drift_check;
mod editor;
mod gerrit;
mod guard_mode;
mod install;
mod late;
mod message_check;
mod occasion;
mod offer;
mod placement;
mod push;
mod script;
mod status;

use std::collections::BTreeSet;

use super::carry::Carried;
use crate::Result;
use crate::gate::Finding;
use crate::protocol::oid::Oid;
use crate::protocol::record::RecordId;
use crate::protocol::text::{count, named_enum};
use crate::repository::Repo;

pub(crate) use after_commit::note_amendment;
pub use drift_check::{DRIFT_KEY, DriftMode};
pub(crate) use gerrit::is_gerrit_project;
pub use guard_mode::{GUARD_KEY, GuardMode};
pub use install::Hooks;
pub use late::LateAdvice;
pub(super) use offer::OFFERS;
pub(super) use push::TOLD;
pub use status::{HookState, HookStatus, HooksStatus, NOT_ON_PATH, SWITCHED_OFF};

/// In a worktree's state: the commits that the commit being made replaces, one on each line.
const SOURCES: &str = "sources";
/// In a worktree's state: unless it is empty, the commit being made leaves `post-commit` nothing to do.
/// The scripts know this name too.
const PLAIN: &str = "plain";
/// What [`SOURCES`] says when git did not name the source commits.
const UNNAMED: &str = "?";
/// In a worktree's state: the commit on which the latest squash was made, and then the commits that
/// it took in, one on each line. Git forgets them at a reset or a stash.
const SQUASH: &str = "squash";

named_enum! {
    /// A hook of git's that has work for us.
    pub enum Hook {
        /// Checks the scar files that the commit touches.
        PreCommit = "pre-commit",
        /// Notes which commits the new one replaces.
        PrepareCommitMsg = "prepare-commit-msg",
        /// Checks the message, and runs the guard.
        CommitMsg = "commit-msg",
        /// Copies the new commit's records to its note.
        PostCommit = "post-commit",
        /// Carries records after an amendment or a rebase.
        PostRewrite = "post-rewrite",
        /// Fetches notes, and finds records that a forge left behind.
        PostMerge = "post-merge",
        /// Finds the records of a mailed patch.
        PostApplypatch = "post-applypatch",
        /// Notes down which notes are to follow a push.
        PrePush = "pre-push",
        /// Publishes notes once the push is accepted. Git starts it for every change of a ref, so it is
        /// in place only while a push waits for that.
        ReferenceTransaction = "reference-transaction",
    }
}

impl Hook {
    /// The environment variable that tells the hooks to do nothing.
    pub const SKIP_VARIABLE: &str = crate::repository::git::SILENCER;
    /// The one in which our `pre-push` script names the process that started it.
    pub const PARENT_VARIABLE: &str = "GIT_SCARS_PARENT";

    /// Whether git gives it something on standard input.
    pub fn reads_input(self) -> bool {
        matches!(self, Self::PostRewrite | Self::PrePush | Self::ReferenceTransaction)
    }
}

/// One call of a hook, as git made it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HookCall {
    /// Which hook it is.
    pub hook: Hook,
    /// Its arguments.
    pub arguments: Vec<String>,
    /// Its standard input.
    pub input: String,
    /// The value of `GIT_REFLOG_ACTION`, which shows a pull.
    pub reflog_action: String,
    /// The process that started our script, which the script names in [`Hook::PARENT_VARIABLE`].
    pub parent: Option<u32>,
}

impl HookCall {
    /// A call without input.
    pub fn new(hook: Hook, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self { hook, arguments, input: String::new(), reflog_action: String::new(), parent: None }
    }

    fn argument(&self, position: usize) -> &str {
        self.arguments.get(position).map_or("", String::as_str)
    }
}

/// What a hook has to say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HookOutcome {
    /// Whether git must not make the commit, or the push.
    pub refused: bool,
    /// What stands against the commit.
    pub findings: Vec<Finding>,
    /// The bad patterns that the commit adds outside their records' anchors. They never refuse it.
    pub weak_matches: Vec<Finding>,
    /// Sentences for the user, to be shown after those.
    pub remarks: Vec<String>,
    /// The advice on earlier commits that their own hooks could not wait for.
    pub late_advice: Vec<LateAdvice>,
    /// Whether some work was given up for lack of time. Another process should then index, and
    /// [finish the advice](Hooks::finish_advice).
    pub out_of_time: bool,
    /// An offer of notes that another process has to [watch](Hooks::watch), as it outlasts the push.
    pub offer: Option<String>,
}

impl HookOutcome {
    fn say(&mut self, remark: impl Into<String>) {
        self.remarks.push(remark.into());
    }

    fn give_up(&mut self, what: &str) {
        self.out_of_time = true;
        self.say(format!("ran out of time, so {what}"));
    }

    /// Adds as many objections as get read in the middle of git's work. `git scars guard` with these options has all.
    fn add_first_of(&mut self, findings: Vec<Finding>, options: &str) {
        const MOST: usize = 3;
        if findings.len() > MOST {
            self.say(format!(
                "`git scars guard {options}` shows {}",
                count(findings.len() - MOST, "more objection")
            ));
        }
        self.findings.extend(findings.into_iter().take(MOST));
    }

    fn report_left_behind(&mut self, id: &str, old: Oid, new: Oid) {
        let way_back = format!("git scars carry {} --onto {}", old.short(), new.short());
        self.say(format!("left {id} behind, as you deleted or reworded it; `{way_back}` brings it back"));
    }

    fn report_carried(&mut self, report: &Carried) {
        let list = |ids: &BTreeSet<RecordId>| Vec::from_iter(ids.iter().cloned()).join(", ");
        if let Some(first) = report.carried.first() {
            let which = if report.carried.len() == 1 { first.as_str() } else { "ID" };
            self.say(format!(
                "carried {} along; `git scars record --drop {which}` drops it",
                list(&report.carried)
            ));
        }
        for (id, (old, new)) in &report.ways_back {
            self.report_left_behind(id, *old, *new);
        }
        for stranded in &report.unsure {
            let (id, from) = (&stranded.record_id, stranded.commit.short());
            let onto = stranded.candidate.map_or("REV".into(), |commit| commit.short());
            self.say(format!("{id} may belong to {onto}; if so, run `git scars carry {from} --onto {onto}`"));
        }
    }
}

/// Does the work of one hook. A failure is a remark.
pub(crate) fn run_hook(repo: &Repo, call: &HookCall) -> HookOutcome {
    let mut outcome = HookOutcome::default();
    if let Err(error) = dispatch(repo, call, &mut outcome) {
        let next = match call.hook {
            Hook::PrePush if outcome.refused => "nothing was pushed, as it sends notes that were not checked",
            Hook::PrePush | Hook::ReferenceTransaction => "run `git scars notes push` later",
            _ => "see `git scars doctor`",
        };
        let work =
            if call.hook == Hook::ReferenceTransaction { "publishing the notes" } else { call.hook.as_str() };
        outcome.say(format!("{work} did not finish: {}; {next}", error.chain()));
    }
    outcome
}

fn dispatch(repo: &Repo, call: &HookCall, outcome: &mut HookOutcome) -> Result<()> {
    let is_squash = call.argument(0) == "1";
    let carried = match call.hook {
        Hook::PreCommit => return drift_check::check_staged_scars(repo, outcome),
        Hook::PrepareCommitMsg => return before_commit::prepare_commit(repo, call),
        Hook::CommitMsg => return before_commit::judge_commit(repo, call.argument(0).as_ref(), outcome),
        Hook::PrePush => {
            push::before_push(repo, call, outcome)?;
            Carried::default()
        }
        Hook::ReferenceTransaction => return offer::after_ref_change(repo, call, outcome),
        Hook::PostCommit => after_commit::after_commit(repo, outcome)?,
        Hook::PostRewrite if call.argument(0) == "rebase" => after_commit::after_rebase(repo, call, outcome)?,
        Hook::PostRewrite => after_commit::after_amend(repo, &call.input, outcome)?,
        // A squash has no commit yet.
        Hook::PostMerge if is_squash => return after_commit::note_squash(&repo.git),
        Hook::PostMerge => after_commit::after_merge(repo, call, outcome)?,
        Hook::PostApplypatch => after_commit::after_patch(repo, outcome)?,
    };
    outcome.report_carried(&carried);
    // Only these hooks can tell whether the user has acted on it meanwhile, as their commit is made.
    late::tell(&repo.git, outcome)
}
