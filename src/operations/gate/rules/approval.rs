//! A commit asks for a person's approval.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::Result;
use crate::gate::{Finding, Level, Rule};
use crate::operations::gate::case::Case;
use crate::protocol::record::{Block, Key};
use crate::repository::git::Side;

/// The trailers that ask for approval: a key, its value, and their name in [`Approval::triggered_by`].
const NEEDS_APPROVAL: [(Key, &str, &str); 2] =
    [(Key::Blast, "system", "Blast:system"), (Key::Undo, "permanent", "Undo:permanent")];

/// Whether the commits in question declare something that a person should sign off.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Approval {
    /// Whether they do.
    pub required: bool,
    /// `Blast:system`, `Undo:permanent` or both.
    pub triggered_by: BTreeSet<&'static str>,
    /// The ids of the records that say so.
    pub records: BTreeSet<String>,
}

impl Approval {
    /// One sentence about what needs approval.
    pub fn describe(&self) -> String {
        let what: Vec<_> = self.triggered_by.iter().copied().collect();
        let who: Vec<_> = self.records.iter().map(String::as_str).collect();
        format!("Needs approval: {} in {}", what.join(" and "), who.join(", "))
    }

    pub(crate) fn of(case: &Case) -> Result<Self> {
        let (memory, mut approval) = (case.memory()?, Self::default());
        for commit in case.commits()? {
            memory
                .declared_on(commit.id)
                .iter()
                .for_each(|declaration| approval.consider(&declaration.block));
        }
        if case.comparison.is_some_and(|comparison| comparison.after.side == Side::Staged) {
            case.repo.pending()?.iter().for_each(|waiting| approval.consider(&waiting.block));
        }
        Ok(approval)
    }

    pub(crate) fn finding(&self, level: Level) -> Option<Finding> {
        self.required
            .then(|| Finding::new(Rule::ApprovalRequired, level, None, 1).saying("", &self.describe()))
    }

    /// Any writer may ask for approval, since asking is not an instruction.
    fn consider(&mut self, block: &Block) {
        for (key, value, label) in NEEDS_APPROVAL {
            if block.get(key) == Some(value) {
                self.required = true;
                self.triggered_by.insert(label);
                self.records.insert(block.id());
            }
        }
    }
}

pub(super) fn required(case: &Case) -> Result<Vec<Finding>> {
    Ok(Vec::from_iter(Approval::of(case)?.finding(Level::Warning)))
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::REPORT;

    #[test]
    fn a_commit_of_the_change_asks_for_it() {
        for (trailers, since, expected) in [
            ("Blast: system", 0, "approval_required"),
            ("Undo: permanent", 0, "approval_required"),
            ("Blast: local", 0, ""),
            ("Blast: system", 1, ""),
        ] {
            let history = History::new().commit(&record(trailers), &[(PAY, &pay_with(CHECK))]);
            assert_eq!(history.judge_since(since, REPORT), expected, "{trailers}");
        }
    }
}
