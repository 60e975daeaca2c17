//! All that the reviewer of a change should know.

use serde::Serialize;

use super::Search;
use crate::gate::{Enforce, Finding, Level, RecordChange};
use crate::operations::gate::case::{self, Subject, record_changes};
use crate::operations::gate::rules::guards;
use crate::operations::gate::views;
use crate::operations::select::precedent;
use crate::operations::select::score::{self, Scored};
use crate::protocol::fold::Entry;
use crate::repository::memory::Viewpoint;
use crate::{Changes, CommitId, Focus, Grade, Guard, Precedent, Record, Result, Sources};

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
    /// Why `check` or `enforce` stops it, though nothing objects: a stale anchor, or a serious scar on its code.
    pub gates: Vec<Finding>,
    /// The few tests that are most worth running for it.
    pub tests: Vec<crate::gate::GuardingTest>,
    /// The records that it adds, alters or removes.
    pub record_changes: Vec<RecordChange>,
    /// The records that wrote the lines which it changes, or are anchored to their symbols.
    pub behind: Vec<Record>,
    /// The fixes and reverts that wrote those lines. Their line numbers are from before the change.
    pub precedents: Vec<Precedent>,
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
}

impl Search<'_> {
    /// What objects to a change, what it does to the records, and what stands behind its lines.
    pub fn change(&self, changes: &Changes) -> Result<ChangeReport> {
        let repo = self.repo;
        if let Some((repo, changes)) = repo.at_end_of(Some(changes))? {
            return repo.search().change(&changes);
        }
        let comparison = repo.compare(changes)?;
        let subject = Subject::change(changes.clone());
        let span = case::open(repo, &subject, |case| case.span_or_head())?;
        let focus = Focus { changes: Some(changes.clone()), ..Focus::default() };
        let record_changes = case::open(repo, &subject, record_changes::of)?;
        let mut guarded = repo.guard(&Guard { changes: Some(changes.clone()), ..Guard::default() })?;
        let objects = |id: &str| guarded.matches.iter().any(|found| found.record_id() == id);

        let mut checked = repo.gates().check(Some(changes))?;
        let mut gates: Vec<_> =
            checked.findings.iter().filter(|finding| finding.is_stale()).cloned().collect();
        gates.extend(repo.gates().enforce(&Enforce::on(focus.clone()))?.blocking);
        checked.fail_only_on_harm();
        let mut findings = checked.findings;
        findings.retain(|it| it.level == Level::Error && !(it.rule.is_harm() && objects(it.record_id())));
        gates.retain(|it| {
            !objects(it.record_id()) && findings.iter().all(|other| other.record_id() != it.record_id())
        });

        let target = focus.resolve(repo)?;
        let is_news = |entry: &Entry| {
            let has_advice = entry.grade == Grade::Blocked || entry.block.advice().next().is_some();
            let is_changed = record_changes.iter().any(|changed| changed.record.record_id == entry.id);
            guards(entry) && has_advice && !is_changed && !objects(&entry.id)
        };
        let before = span.map_or(Viewpoint::Present, |span| Viewpoint::Past(span.fork));
        let (selected, mut precedents, seen_before) = repo.read_at(before, |memory| {
            Ok((
                score::select(memory, &target, is_news),
                precedent::behind_lines(memory, &target, &[])?.precedents,
                memory.sources(),
            ))
        })?;
        guarded.sources.include(seen_before);
        precedents.retain(|precedent| {
            guarded.precedents.iter().all(|found| found.commit() != Some(precedent.commit))
        });
        let (behind, others): (Vec<_>, Vec<_>) = selected.into_iter().partition(Scored::is_behind_lines);
        let publish = |records: Vec<Scored>| records.iter().map(|found| found.entry.publish()).collect();
        Ok(ChangeReport {
            sources: guarded.sources,
            tip: span.map(|span| span.tip),
            files: comparison.files.len(),
            matches: guarded.matches,
            findings,
            against_precedents: guarded.precedents,
            gates,
            tests: guarded.tests,
            record_changes,
            behind: publish(behind),
            precedents,
            others: publish(others),
        })
    }
}
