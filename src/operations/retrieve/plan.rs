//! All that is worth knowing before a task, and after a failure, in one answer each.

use serde::Serialize;

use super::Search;
use super::inject::Inject;
use super::recall::{Recall, RecallReport};
use crate::Result;
use crate::gate::Finding;
use crate::operations::gate::case::Subject;
use crate::operations::gate::pass;
use crate::operations::gate::rules::table;
use crate::operations::gate::views;

/// The answer of [`Search::plan_task`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TaskPlan {
    /// The records that fit the task.
    #[serde(flatten)]
    pub recall_report: RecallReport,
    /// A text for a model to keep in mind.
    pub guardrails: String,
    /// The records that object to the task.
    #[serde(serialize_with = "views::list::<views::Match, _>")]
    #[cfg_attr(test, schemars(with = "Vec<views::Match>"))]
    pub matches: Vec<Finding>,
}

/// The answer of [`Search::learn_from_failure`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Lessons {
    /// The records that may explain the failure.
    #[serde(flatten)]
    pub recall_report: RecallReport,
    /// What they say, as a text for a model.
    pub guardrails: String,
}

impl Search<'_> {
    /// What to know before starting on `inject.focus.task`.
    pub fn plan_task(&self, inject: &Inject) -> Result<TaskPlan> {
        Ok(TaskPlan {
            recall_report: self.recall(&Recall::sensitive(&inject.focus))?,
            guardrails: self.repo.inject(inject)?.text,
            matches: pass::judge(self.repo, &Subject::proposal(&inject.focus.task), table::GUARD)?.matches,
        })
    }

    /// What to know after the failure in `inject.focus.error`.
    pub fn learn_from_failure(&self, inject: &Inject) -> Result<Lessons> {
        let recall_report = self.triage(&inject.focus)?;
        let ids = recall_report.results.iter().map(|result| result.record.record_id.clone());
        let ids = ids
            .chain(recall_report.precedents.iter().map(|precedent| precedent.commit.to_string()))
            .collect();
        let guardrails = self.repo.inject(&Inject { only: Some(ids), ..inject.clone() })?.text;
        Ok(Lessons { recall_report, guardrails })
    }
}
