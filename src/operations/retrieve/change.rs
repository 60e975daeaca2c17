//! All that the reviewer of a change should know.

use serde::Serialize;

use super::Search;
use crate::gate::{Finding, Level, RecordChange};
use crate::operations::gate::case::{self, Case, Subject, record_changes};
use crate::operations::gate::pass;
use crate::operations::gate::rules::{guards, table};
use crate::operations::gate::views;
use crate::operations::select::score::{self, Scored};
use crate::operations::select::selection;
use crate::protocol::fold::Entry;
use crate::repository::memory::Viewpoint;
use crate::{Changes, CommitId, Grade, Precedent, Record, Result, Sources};

/// The answer of [`Search::change`]. A record or a precedent that objects is not listed again as one
/// that stands behind the lines.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ChangeReport {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The latest commit of the change.
    pub tip: Option<CommitId>,
    /// How many files it changes.
    pub files: usize,
    /// The records that object.
    #[serde(serialize_with = "views::list::<views::Match, _>")]
    #[cfg_attr(test, schemars(with = "Vec<views::Match>"))]
    pub matches: Vec<Finding>,
    /// The other harm that it does to scars, and the scar files that it breaks.
    pub findings: Vec<Finding>,
    /// The fixes and reverts that it goes against.
    #[serde(rename = "objections", serialize_with = "views::list::<views::Objection, _>")]
    #[cfg_attr(test, schemars(with = "Vec<views::Objection>"))]
    pub against_precedents: Vec<Finding>,
    /// Why `check` or `enforce` stops it, though nothing objects: a stale anchor, a serious scar on its code, or
    /// a commit that asks for approval.
    pub gates: Vec<Finding>,
    /// The few tests that are most worth running for it.
    pub tests: Vec<crate::gate::GuardingTest>,
    /// The records that it adds, alters or removes.
    pub record_changes: Vec<RecordChange>,
    /// The records that wrote the lines which it changes, or are anchored to their symbols.
    pub behind: Vec<Record>,
    /// The fixes and reverts that wrote those lines. Their line numbers are from before the change.
    pub precedents: Vec<Precedent>,
    /// Whether that list was cut.
    pub has_more_precedents: bool,
    /// The other records with advice on its files, most important first.
    pub others: Vec<Record>,
}

impl ChangeReport {
    /// Whether there is nothing to tell.
    pub fn is_empty(&self) -> bool {
        let lists = [
            self.gates.len(),
            self.tests.len(),
            self.record_changes.len(),
            self.behind.len(),
            self.precedents.len(),
            self.others.len(),
        ];
        self.objections().next().is_none() && lists.iter().all(|length| *length == 0)
    }

    /// All that objects to the change.
    pub fn objections(&self) -> impl Iterator<Item = &Finding> {
        self.matches.iter().chain(&self.findings).chain(&self.against_precedents)
    }

    /// The objections, and then the gates. Those are warnings, as a report fails nothing.
    pub fn findings_and_gates(&self) -> Vec<Finding> {
        let as_warning = |gate: &Finding| Finding { level: Level::Warning, ..gate.clone() };
        let gates = self
            .gates
            .iter()
            .map(|gate| as_warning(gate).advising("(This is no objection: a gate waits for a person.)"));
        self.objections().cloned().chain(gates).collect()
    }
}

impl Search<'_> {
    /// What objects to a change, what it does to the records, and what stands behind its lines.
    pub fn change(&self, changes: &Changes) -> Result<ChangeReport> {
        case::open(self.repo, &Subject::change(changes.clone()), report)
    }
}

fn report(case: &Case) -> Result<ChangeReport> {
    let (judgement, record_changes) = (pass::run(case, table::REPORT)?, record_changes::of(case)?);
    let is_untold = |entry: &Entry| {
        let has_advice = entry.grade == Grade::Blocked || entry.block.advice().next().is_some();
        let is_changed = record_changes.iter().any(|changed| changed.record.record_id == entry.id);
        let objects = judgement.matches.iter().any(|found| found.record_id() == entry.id);
        has_advice && !is_changed && !objects
    };
    let (span, target) = (case.span_or_head()?, case.target()?);
    let before = case.memories.at(span.map_or(Viewpoint::Present, |span| Viewpoint::Past(span.fork)))?;
    let applying = score::select(&before, target, guards);
    let mut told = score::spoken_for(&applying);
    told.extend(judgement.precedents.iter().filter_map(Finding::commit));
    let (behind, others) =
        applying.into_iter().filter(|found| is_untold(&found.entry)).partition(Scored::is_behind_lines);
    let selection = selection::behind_lines(&before, target, &told)?;
    let publish = |records: Vec<Scored>| records.iter().map(|found| found.entry.publish()).collect();
    let stale = judgement.of_scars.iter().filter(|finding| finding.is_stale());
    let (tests, mut sources) = (case.guarding_tests()?, case.sources()?);
    sources.include(before.sources());
    Ok(ChangeReport {
        sources,
        tip: span.map(|span| span.tip),
        files: case.comparison.map_or(0, |comparison| comparison.files.len()),
        findings: judgement.faults(),
        gates: stale.chain(&judgement.gates).cloned().collect(),
        matches: judgement.matches,
        against_precedents: judgement.precedents,
        tests,
        record_changes,
        behind: publish(behind),
        precedents: selection.precedents,
        has_more_precedents: selection.has_more,
        others: publish(others),
    })
}
