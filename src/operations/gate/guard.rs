//! Does this proposal repeat a recorded mistake?

use std::path::PathBuf;

use serde::Serialize;

use super::case::{self, Subject};
use super::rules::table;
use super::{Finding, pass, views};
use crate::operations::select::tests::GuardingTest;
use crate::{Changes, Confidence, Repo, Result, Sources};

/// The question for [`Repo::guard`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Guard {
    /// What is proposed: words, code or a unified diff.
    pub proposal: String,
    /// Only records that apply to these files, directories or globs. None means all.
    pub paths: Vec<PathBuf>,
    /// Changes that git knows of, to check as well.
    pub changes: Option<Changes>,
    /// The ids of records that the change supersedes, and which therefore do not object.
    pub superseded: Vec<String>,
    /// The commit message of the change, if it has one yet. No precedent objects that it names, and
    /// none at all if it says that it reverts.
    pub message: String,
    /// The least confidence of a match that counts. Without it, git's `scars.minConfidence` decides,
    /// and else it is `medium`.
    pub min_confidence: Option<Confidence>,
}

impl Guard {
    /// Checks `proposal` against the whole repository.
    pub fn proposal(proposal: impl Into<String>) -> Self {
        Self { proposal: proposal.into(), ..Self::default() }
    }
}

/// The answer of [`Repo::guard`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct GuardReport {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The objections of records, directives first. None is no proof that the proposal is safe.
    #[serde(serialize_with = "views::list::<views::Match, _>")]
    #[cfg_attr(test, schemars(with = "Vec<views::Match>"))]
    pub matches: Vec<Finding>,
    /// Those with less than the least confidence. They are advice, and fail nothing.
    #[serde(serialize_with = "views::list::<views::Match, _>")]
    #[cfg_attr(test, schemars(with = "Vec<views::Match>"))]
    pub weak_matches: Vec<Finding>,
    /// The objections of past fixes and reverts, the weightiest first.
    #[serde(serialize_with = "views::list::<views::Objection, _>")]
    #[cfg_attr(test, schemars(with = "Vec<views::Objection>"))]
    pub precedents: Vec<Finding>,
    /// The few tests that are most worth running for the change.
    pub tests: Vec<GuardingTest>,
}

impl GuardReport {
    /// The objections of records, and then those of precedents.
    pub fn objections(&self) -> impl Iterator<Item = &Finding> {
        self.matches.iter().chain(&self.precedents)
    }

    pub(crate) fn new(judgement: pass::Judgement, tests: Vec<GuardingTest>, sources: Sources) -> Self {
        let pass::Judgement { matches, weak_matches, precedents, .. } = judgement;
        Self { sources, matches, weak_matches, precedents, tests }
    }
}

impl Repo {
    /// Checks a proposal against the active records: for bad patterns, for ruled-out alternatives
    /// and, if it is a change to files, for recorded changes that it undoes. A change is also held
    /// against the fixes and reverts in the history.
    pub fn guard(&self, guard: &Guard) -> Result<GuardReport> {
        let Guard { proposal, paths, changes, superseded, message, min_confidence } = guard.clone();
        let subject = Subject {
            proposal,
            only_in: paths,
            superseded,
            message,
            min_confidence,
            ..Subject::change(changes)
        };
        case::open(self, &subject, |case| {
            Ok(GuardReport::new(pass::run(case, table::GUARD)?, case.guarding_tests()?, case.sources()?))
        })
    }
}
