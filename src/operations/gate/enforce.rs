//! The gate before an edit or a merge.

use serde::Serialize;

use super::case::{self, Subject};
use super::rules::table;
use super::{Approval, Finding, Gates, Level, Rule, pass, views};
use crate::{Focus, Result, Severity, Sources};

/// The question for [`Gates::enforce`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Enforce {
    /// The files, symbols or change in question.
    pub focus: Focus,
    /// The least severity that closes the gate.
    pub fail_on: Severity,
    /// Whether `Blast: system` or `Undo: permanent` in the change closes it too.
    pub require_approval: bool,
}

impl Enforce {
    /// Closes the gate for a scar of severity `high` or worse.
    pub fn on(focus: Focus) -> Self {
        Self { focus, fail_on: Severity::High, require_approval: false }
    }
}

/// The answer of [`Gates::enforce`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Enforcement {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The serious scars that apply.
    #[serde(serialize_with = "views::list::<views::Blocking, _>")]
    #[cfg_attr(test, schemars(with = "Vec<views::Blocking>"))]
    pub blocking: Vec<Finding>,
    /// Whether a person should sign the change off.
    pub approval: Approval,
    /// Whether the change must not go ahead.
    pub closed: bool,
}

impl Enforcement {
    /// The scars that close the gate, and the request for approval, which is an error if it is `required`.
    pub fn findings(&self, required: bool) -> Vec<Finding> {
        let level = if required { Level::Error } else { Level::Warning };
        self.blocking.iter().cloned().chain(self.approval.finding(level)).collect()
    }
}

impl Gates<'_> {
    /// Whether a serious scar applies to some files or to a change.
    pub fn enforce(&self, request: &Enforce) -> Result<Enforcement> {
        let subject = Subject { fail_on: Some(request.fail_on), ..Subject::on(request.focus.clone()) };
        case::open(self.repo, &subject, |case| {
            let (mut blocking, approval) = (pass::run(case, table::ENFORCE)?.gates, Approval::of(case)?);
            blocking.retain(|found| found.rule != Rule::ApprovalRequired);
            let closed = !blocking.is_empty() || (request.require_approval && approval.required);
            Ok(Enforcement { blocking, approval, closed, sources: case.sources()? })
        })
    }
}
