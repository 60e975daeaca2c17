//! All that the reviewer of a change should know.

use serde::Serialize;

use super::Search;
use crate::gate::{Finding, Level, RecordChange};
use crate::operations::gate::guard::guards;
use crate::operations::select::precedent;
use crate::operations::select::score::{self, Scored};
use crate::protocol::fold::Entry;
use crate::repository::memory::Viewpoint;
use crate::{Changes, CommitId, Focus, Grade, Guard, Match, Objection, Precedent, Record, Result, Sources};

/// The answer of [`Search::change`]. No record or precedent is in two of its lists, except that one
/// which objects may also be one that it changes.
#[derive(Clone, Debug, Serialize)]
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
    pub matches: Vec<Match>,
    /// The other harm that it does to scars, and the scar files that it breaks.
    pub findings: Vec<Finding>,
    /// The fixes and reverts that it goes against.
    pub objections: Vec<Objection>,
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
        let lists = [self.record_changes.len(), self.behind.len(), self.precedents.len(), self.others.len()];
        self.objection_count() == 0 && lists.iter().all(|length| *length == 0)
    }

    /// How many matches, findings and objections there are.
    pub fn objection_count(&self) -> usize {
        self.matches.len() + self.findings.len() + self.objections.len()
    }
}

impl Search<'_> {
    /// What objects to a change, what it does to the records, and what stands behind its lines.
    pub fn change(&self, changes: &Changes) -> Result<ChangeReport> {
        let repo = self.repo;
        let comparison = repo.compare(changes)?;
        let span = repo.span_of(&comparison)?;
        let record_changes = repo.record_changes(&comparison)?;

        let guarded = repo.guard(&Guard { changes: Some(changes.clone()), ..Guard::default() })?;
        let (matches, objections, mut sources) = (guarded.matches, guarded.precedents, guarded.sources);
        let objects = |entry: &Entry| matches.iter().any(|found| found.record_id == entry.id);

        let mut checked = repo.gates().check(Some(changes))?;
        checked.fail_only_on_harm();
        let findings = repo.read(|memory| {
            let is_matched = |name: &String| memory.find(name).is_ok_and(|entry| objects(&entry));
            let is_told = |finding: &Finding| finding.harm && finding.id.as_ref().is_some_and(is_matched);
            let errors = checked.findings.iter().filter(|finding| finding.level == Level::Error);
            Ok(errors.filter(|finding| !is_told(finding)).cloned().collect())
        })?;

        let target = Focus { changes: Some(changes.clone()), ..Focus::default() }.resolve(repo)?;
        let is_news = |entry: &Entry| {
            let has_advice = entry.grade == Grade::Blocked || entry.block.advice().next().is_some();
            let is_changed = record_changes.iter().any(|changed| changed.record.record_id == entry.id);
            guards(entry) && has_advice && !is_changed && !objects(entry)
        };
        let before = span.map_or(Viewpoint::Present, |span| Viewpoint::Past(span.fork));
        let (selected, mut precedents, seen_before) = repo.read_at(before, |memory| {
            Ok((
                score::select(memory, &target, is_news),
                precedent::behind_lines(memory, &target)?,
                memory.sources(),
            ))
        })?;
        sources.include(seen_before);
        precedents
            .retain(|precedent| objections.iter().all(|objection| objection.commit != precedent.commit));
        let (behind, others): (Vec<_>, Vec<_>) = selected.into_iter().partition(Scored::is_behind_lines);
        let publish = |records: Vec<Scored>| records.iter().map(|found| found.entry.publish()).collect();

        Ok(ChangeReport {
            sources,
            tip: span.map(|span| span.tip),
            files: comparison.files.len(),
            matches,
            findings,
            objections,
            record_changes,
            behind: publish(behind),
            precedents,
            others: publish(others),
        })
    }
}
