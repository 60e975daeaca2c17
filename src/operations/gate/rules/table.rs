//! Every rule, with its group and what it needs, and the groups that each command and hook asks for.

use self::Group::{Drift, Fault, Gate, Harm, Hygiene, Objection, Twin, Weakening};
use super::audit::Audit;
use super::auditor::Auditor;
use super::edit::{Against, Edits};
use super::{
    approval, blocking, drift, harm, lost, pattern, prose, revival, scar_files, sequel, undoing, weakening,
};
use crate::Result;
use crate::gate::{Finding, Rule};
use crate::operations::gate::case::Case;
use crate::operations::gate::scan;
use crate::protocol::format::scar::ScarFile;

/// Rules that are always asked for together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    /// A record or a precedent objects to the change. Its author can say that they know.
    Objection,
    /// A scar file is broken.
    Fault,
    /// A scar's bug is back, or nothing would notice if it were.
    Harm,
    /// Anchored code is not what it was.
    Drift,
    /// The change makes a record stop less than it did.
    Weakening,
    /// A record is unsafe, noisy or of no use.
    Hygiene,
    /// A person has to let the change through.
    Gate,
    /// Other code, or another branch, lacks a fix.
    Twin,
}

/// `guard`, the `commit-msg` hook, the advice after a pick or a rebase, agents and editors.
pub const GUARD: &[Group] = &[Objection];
/// `check`, and what `review` and `doctor` say of scar files.
pub const CHECK: &[Group] = &[Fault, Harm, Drift, Weakening];
pub const LINT: &[Group] = &[Fault, Harm, Drift, Hygiene];
pub const ENFORCE: &[Group] = &[Gate];
/// `report` and the status.
pub const REPORT: &[Group] = &[Objection, Fault, Harm, Drift, Weakening, Gate];
/// A server's `pre-receive` hook.
pub const PUSH: &[Group] = &[Objection, Fault, Harm, Weakening];
/// The `pre-commit` hook.
pub const PRE_COMMIT: &[Group] = &[Fault, Harm, Drift];

/// What a rule needs, and the function that is given it.
#[derive(Clone, Copy)]
pub enum Needs {
    /// Each diff, against the records. It runs again with the base's version of those that the change weakens or lacks.
    Diff(fn(&Edits) -> Result<Vec<Finding>>),
    /// Each diff, against the history.
    DiffAndHistory(fn(&Edits) -> Result<Vec<Finding>>),
    /// The sentences of a proposal.
    Words(fn(&str, Against) -> Vec<Finding>),
    /// The merges and picks of the change.
    Branches(fn(&Case) -> Result<Vec<Finding>>),
    /// Each scar file that is audited, in any state.
    ScarFile(fn(&mut Auditor, &ScarFile)),
    /// Each active record that is audited.
    ActiveRecord(fn(&mut Auditor)),
    /// All records at once.
    Records(fn(&Audit) -> Vec<Finding>),
    /// Whatever it reads of the case.
    Case(fn(&Case) -> Result<Vec<Finding>>),
    /// A search of the whole tree or of another branch. That is no change, and `scan` makes it.
    Search,
}

pub struct Row {
    /// The rules that its function gives. One test may tell several apart.
    pub rules: &'static [Rule],
    pub group: Group,
    pub needs: Needs,
}

const fn row(rules: &'static [Rule], group: Group, needs: Needs) -> Row {
    Row { rules, group, needs }
}

/// Findings come in the order of the rows, and those of an audit record by record.
#[rustfmt::skip]
pub const TABLE: &[Row] = &[
    row(&[Rule::Lost, Rule::AtStake, Rule::Reversal], Objection, Needs::Branches(lost::in_merges)),
    row(&[Rule::Sequel], Objection, Needs::Branches(sequel::of_picks)),
    row(&[Rule::Pattern], Objection, Needs::Diff(pattern::in_diff)),
    row(&[Rule::Reversal], Objection, Needs::Diff(undoing::of_records)),
    row(&[Rule::Revival], Objection, Needs::Diff(revival::in_diff)),
    row(&[Rule::Retry, Rule::Undo, Rule::Drop], Objection, Needs::DiffAndHistory(undoing::of_precedents)),
    row(&[Rule::Pattern, Rule::Revival], Objection, Needs::Words(prose::in_words)),

    row(&[Rule::Schema], Fault, Needs::Records(scar_files::unreadable)),
    row(&[Rule::DuplicateId], Fault, Needs::ScarFile(scar_files::duplicate_id)),
    row(&[Rule::Unreviewed], Fault, Needs::ScarFile(scar_files::unreviewed)),
    row(&[Rule::CommandHash], Fault, Needs::ScarFile(scar_files::command_hash)),
    row(&[Rule::UnknownAnchor], Fault, Needs::ScarFile(scar_files::unknown_anchor)),
    row(&[Rule::PathOutside], Fault, Needs::ScarFile(scar_files::path_outside)),
    row(&[Rule::MissingSeverity], Fault, Needs::ScarFile(scar_files::missing_severity)),
    row(&[Rule::ScarRewritten], Fault, Needs::Case(weakening::rewritten_lines)),

    row(&[Rule::Injection], Hygiene, Needs::ScarFile(scar_files::injection)),
    row(&[Rule::Schema, Rule::Secret], Hygiene, Needs::ScarFile(scar_files::values)),
    row(&[Rule::UnconfirmedProof], Hygiene, Needs::ScarFile(scar_files::unconfirmed_proof)),
    row(&[Rule::NoisyAnchor], Hygiene, Needs::ScarFile(scar_files::noisy_anchor)),
    row(&[Rule::DependencyRange], Hygiene, Needs::ScarFile(scar_files::dependency_range)),
    row(&[Rule::NoAnchor], Hygiene, Needs::ScarFile(scar_files::no_anchor)),
    row(&[Rule::OftenIrrelevant], Hygiene, Needs::Records(scar_files::often_irrelevant)),
    row(&[Rule::PatternSyntax], Hygiene, Needs::Records(scar_files::pattern_syntax)),
    row(&[Rule::BadPatternMatches, Rule::BadPatternElsewhere], Hygiene, Needs::Records(scar_files::bad_patterns)),

    row(&[Rule::BadPatternPresent], Harm, Needs::ActiveRecord(harm::bad_pattern)),
    row(&[Rule::GoodPatternAbsent], Harm, Needs::ActiveRecord(harm::good_pattern)),
    row(&[Rule::FixUndone], Harm, Needs::ActiveRecord(harm::undone_fix)),
    row(&[Rule::ProofDeleted], Harm, Needs::ActiveRecord(harm::deleted_proof)),

    row(&[Rule::AnchorSymbolMissing], Drift, Needs::ActiveRecord(drift::missing_symbols)),
    row(
        &[Rule::AnchorChanged, Rule::AnchorMoved, Rule::AnchorMissing, Rule::NoBaseline],
        Drift,
        Needs::ActiveRecord(drift::of_anchors),
    ),

    row(&[Rule::ScarWeakened], Weakening, Needs::Case(weakening::of_records)),
    row(&[Rule::BlockingScar], Gate, Needs::Case(blocking::serious_scars)),
    row(&[Rule::ApprovalRequired], Gate, Needs::Case(approval::required)),
    row(&[Rule::UnfixedTwin], Twin, Needs::Case(scan::twins_of_change)),
    row(&[Rule::UnfixedTwin, Rule::Pattern, Rule::MissingFix], Twin, Needs::Search),
];

impl Rule {
    fn is_in(self, group: Group) -> bool {
        TABLE.iter().any(|row| row.group == group && row.rules.contains(&self))
    }

    /// Whether it is one by which a record or a precedent objects to a change.
    pub fn is_objection(self) -> bool {
        self.is_in(Objection)
    }

    /// Whether it is evidence that a scar's bug is back, or that nothing would notice if it were.
    pub fn is_harm(self) -> bool {
        self.is_in(Harm)
    }

    /// Whether it only says that anchored code is not what it was.
    pub fn is_drift(self) -> bool {
        self.is_in(Drift) && self != Self::NoBaseline
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_rule_has_a_row() {
        for rule in super::Rule::VARIANTS {
            assert!(super::TABLE.iter().any(|row| row.rules.contains(rule)), "{rule}");
        }
    }
}
