//! The list of the fixes that a branch lacks.

use serde::Serialize;

use super::priority::Priority;
use crate::gate::{Finding, Level, Rule};
use crate::protocol::text::{named_enum, some_of};
use crate::{CommitId, Precedent, Record, Shown, Sources};

named_enum! {
    /// What becomes of a fix when it is picked.
    pub enum Applies {
        /// It applies cleanly in its turn.
        Clean = "clean",
        /// It stops at a conflict.
        Conflicts = "conflicts",
        /// It would apply, but uses a name that this branch lacks, or belongs with a fix that cannot be taken: its
        /// sequel, or the one that it mends.
        HeldBack = "held_back",
        /// It could not be tried. That takes git 2.39, and the files in this clone.
        Unknown = "unknown",
    }
}

/// A fix or a revert on another branch, which this one needs.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MissingFix {
    /// The commit on that branch.
    #[serde(flatten)]
    pub fix: Precedent,
    /// The other commits there that are the same change.
    pub copies: Vec<CommitId>,
    /// Why this branch needs it, in a sentence.
    pub evidence: String,
    /// How much it matters.
    pub priority: Priority,
    /// What makes it pressing: `advisory`, `security`, `crash`, `hang`, `corruption`, `overflow`, `leak`, `race`,
    /// `regression` and `tested`.
    pub marks: Vec<&'static str>,
    /// Whether it changes no behaviour.
    pub is_trivial: bool,
    /// The records and scar files that come with it.
    pub records: Vec<Record>,
    /// The listed fixes that blame it or mend its lines. They should be taken with it.
    pub sequels: Vec<CommitId>,
    /// Whether it can be picked.
    pub applies: Applies,
    /// The files in which it conflicts.
    pub conflicts: Vec<Shown>,
    /// Whether one of those is more than a test, a doc or the release notes.
    pub conflicts_in_code: bool,
    /// The commits that it waits for, oldest first. If it is clean, those are listed fixes that come before it.
    /// Otherwise they wrote the lines in its way, define its lacked names, or are the fix that it belongs with.
    pub needs: Vec<CommitId>,
    /// The functions, types and constants that it uses, and that only the other branch has.
    pub lacked_names: Vec<Shown>,
    /// The command that picks it with its sequels, and with the listed fixes that have to come first.
    pub command: String,
    /// The record that declines it. For a fix that is still missing, that is an agent's or an untrusted writer's.
    pub declined_by: Option<Record>,
    /// The reason that it gives.
    pub declined_because: Shown,
}

/// The answer of [`Gates::missing_from`](crate::gate::Gates::missing_from).
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MissingReport {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many commits the other branch has that are no ancestors of this one.
    pub commits: usize,
    /// The most pressing first, and the trivial last.
    pub missing: Vec<MissingFix>,
    /// The fixes that this branch has declined. They are not tried.
    pub declined: Vec<MissingFix>,
    /// The security fixes whose code was not found on this branch. It may still be there, as in a submodule.
    pub security_left_out: Vec<CommitId>,
    /// The commits that apply cleanly, in the order in which they do. Trivial ones are among them only on request.
    pub picks: Vec<CommitId>,
    /// The command that takes those. It is empty if there is none.
    pub command: String,
}

impl MissingFix {
    /// What becomes of its pick, in a sentence.
    pub fn outlook(&self) -> String {
        let (needs, files) =
            (some_of(self.needs.iter().map(|id| id.short())), some_of(self.conflicts.iter()));
        let names = some_of(self.lacked_names.iter());
        match (self.applies, self.needs.is_empty()) {
            (Applies::Clean, true) => "It applies cleanly.".to_owned(),
            (Applies::Clean, false) => format!("It applies cleanly after {needs}."),
            (Applies::Conflicts, true) => format!("It conflicts in {files}."),
            (Applies::Conflicts, false) => format!("It conflicts in {files}, for want of {needs}."),
            (Applies::HeldBack, _) if !names.is_empty() => {
                format!("It uses {names}, which this branch lacks for want of {needs}.")
            }
            (Applies::HeldBack, _) => format!("It belongs with {needs}, which cannot be taken as it is."),
            (Applies::Unknown, _) => "It was not tried.".to_owned(),
        }
    }

    /// The same as a finding, for a report in CI.
    pub fn finding(&self) -> Finding {
        let fix = &self.fix;
        let advice = format!("{} `{}` takes it. {}", self.evidence, self.command, self.outlook());
        let finding = Finding::new(Rule::MissingFix, Level::Warning, Some(&fix.path), fix.line.unwrap_or(1));
        finding.saying(&fix.subject, &fix.reason).advising(&advice).of_precedent(fix.clone())
    }
}
