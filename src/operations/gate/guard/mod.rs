//! Does this proposal repeat a recorded mistake?

mod change;
mod diffs;
mod edit;
mod patterns;
mod precedents;
mod prose;
mod reversal;
mod revival;

use std::path::PathBuf;

use serde::Serialize;

use self::diffs::Proposed;
use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::analysis::precedent::announcement::goes_back;
use crate::gate::guard::precedents::Statement;
use crate::protocol::fold::{Ancestry, Entry};
use crate::protocol::limits;
use crate::protocol::path::Pattern;
use crate::protocol::record::{Grade, Key, normalise_id};
use crate::protocol::text::{clip, named_enum, neutralise, one_line};
use crate::protocol::trust::screen::withhold;
use crate::repository::Repo;
use crate::repository::comparison::{Changes, Comparison, Span};
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::sources::Sources;

pub(crate) use change::reversal_of;
pub use precedents::Objection;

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
    /// Edits that are about to be made.
    pub(crate) edits: Vec<FileChange>,
}

impl Guard {
    /// Checks `proposal` against the whole repository.
    pub fn proposal(proposal: impl Into<String>) -> Self {
        Self { proposal: proposal.into(), ..Self::default() }
    }
}

named_enum! {
    /// The way in which a proposal goes against a record.
    pub enum MatchKind {
        /// It has a bad pattern, or removes a good one.
        Pattern = "pattern",
        /// It undoes a recorded change.
        Reversal = "reversal",
        /// It brings back a ruled-out alternative.
        Revival = "revival",
    }
}

named_enum! {
    /// How much evidence a finding has, from least to most.
    pub enum Confidence {
        /// It is worth a glance, and often wrong.
        Low = "low",
        /// The words or the shape agree.
        Medium = "medium",
        /// The very code, or the very product, is there.
        High = "high",
    }
}

/// The git setting for the least confidence that counts.
const MIN_CONFIDENCE_KEY: &str = "scars.minConfidence";

/// A place where a proposal goes against a record. For a blocked record, the texts are empty.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// The record.
    pub record_id: String,
    /// Its grade.
    pub grade: Grade,
    /// The commits that declare it.
    pub commits: Vec<String>,
    /// What kind of match this is.
    pub kind: MatchKind,
    /// How much evidence it has.
    pub confidence: Confidence,
    /// The file, when the proposal is a change to files.
    pub path: Option<String>,
    /// The line in that file or else in the proposal, counted from 1.
    pub line: Option<usize>,
    /// The part of the proposal that matched.
    pub evidence: String,
    /// Whether the evidence is a line that the change removes.
    pub removed: bool,
    /// What the record is against: the alternative, the pattern or the change.
    pub against: String,
    /// The record's reason.
    pub reason: String,
}

/// The answer of [`Repo::guard`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GuardReport {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The matches, directives first. None is no proof that the proposal is safe.
    pub matches: Vec<Match>,
    /// The matches with less than the least confidence. They are advice, and fail nothing.
    pub weak_matches: Vec<Match>,
    /// The past fixes and reverts that the change goes against, the weightiest first.
    pub precedents: Vec<Objection>,
}

/// What a matcher found, before it is graded.
struct Hit<'a> {
    kind: MatchKind,
    confidence: Confidence,
    path: Option<&'a str>,
    line: usize,
    evidence: &'a str,
    removed: bool,
    against: &'a str,
    reason: &'a str,
}

impl Match {
    /// A record's bad pattern on a line of a file.
    pub(super) fn of_pattern(
        entry: &Entry,
        path: &str,
        line: usize,
        evidence: &str,
        confidence: Confidence,
    ) -> Self {
        let (against, reason) = (entry.block.get(Key::Dont).unwrap_or_default(), lesson(entry));
        let kind = MatchKind::Pattern;
        Hit { kind, confidence, path: Some(path), line, evidence, removed: false, against, reason }
            .graded(entry)
    }
}

impl Hit<'_> {
    fn with(self, confidence: Confidence) -> Self {
        Self { confidence, ..self }
    }

    fn graded(&self, entry: &Entry) -> Match {
        let shown = |text: &str| match entry.grade {
            Grade::Blocked => String::new(),
            _ => neutralise(&one_line(text)).into_owned(),
        };
        Match {
            record_id: entry.id.clone(),
            grade: entry.grade,
            commits: entry.commits().iter().map(|site| site.commit.to_string()).collect(),
            kind: self.kind,
            confidence: self.confidence,
            path: self.path.map(|path| neutralise(path).into_owned()),
            line: Some(self.line),
            evidence: shown(withhold(&clip(self.evidence.trim(), 160))),
            removed: self.removed,
            against: shown(self.against),
            reason: shown(self.reason),
        }
    }
}

/// Whether a record can object to anything.
pub(crate) fn guards(entry: &Entry) -> bool {
    entry.in_force() && !entry.is_reverted()
}

/// Why a record wants its code as it is.
pub(super) fn lesson(entry: &Entry) -> &str {
    let keys = [Key::Warn, Key::Title, Key::Limit, Key::RuledOut, Key::Fix];
    keys.into_iter().find_map(|key| entry.block.get(key)).unwrap_or_default()
}

/// Which records a call holds its proposal against.
struct Panel<'a> {
    guard: &'a Guard,
    places: Vec<Pattern>,
    span: Option<Span>,
}

impl Panel<'_> {
    fn includes(&self, memory: &Memory, entry: &Entry) -> bool {
        let is_placed = self.places.is_empty()
            || entry.scope.is_empty()
            || self.places.iter().any(|place| memory.applies(entry, place));
        let is_excused = self.guard.superseded.iter().any(|id| normalise_id(id) == entry.id);
        guards(entry) && is_placed && !is_excused
    }

    fn is_about(&self, file: &str) -> bool {
        self.places.is_empty() || self.places.iter().any(|place| place.covers(file))
    }

    /// What the author says of a change: with it, or in its commits.
    fn statements(&self, memory: &Memory, proposed: &Proposed) -> Result<Vec<Statement>> {
        let whole = |message: &String| Statement { message: message.clone(), files: None };
        let mut statements = vec![whole(&self.guard.message), whole(&proposed.message)];
        let Some(span) = self.span.filter(|span| span.tip != span.fork) else { return Ok(statements) };
        for id in memory.repo.git.newest(&[span.tip], &[span.fork], usize::MAX)? {
            let commit = memory.objects.require(id)?;
            let changes = if goes_back(&commit.message) {
                memory.objects.require_changes(&commit)?
            } else {
                Vec::new()
            };
            let files = changes.into_iter().map(|change| change.path).collect();
            statements.push(Statement { message: commit.message, files: Some(files) });
        }
        Ok(statements)
    }

    /// A change is not measured against the records that came with it.
    fn predates_change(&self, memory: &Memory, entry: &Entry) -> bool {
        let Some(fork) = self.span.and_then(|span| memory.index.number(span.fork)) else { return true };
        entry
            .declarations
            .iter()
            .any(|d| d.commit().is_none_or(|site| memory.index.reaches(fork, site.number)))
    }
}

impl Proposed {
    /// Whether the change ends a record. Only a trusted author can end a directive.
    fn ends(&self, entry: &Entry, repo: &Repo) -> bool {
        let may_end = entry.grade != Grade::Directive
            || self.author.as_ref().is_none_or(|author| repo.policy.lists_author(author));
        may_end && self.supersedes.contains(&entry.id)
    }
}

impl Repo {
    /// Checks a proposal against the active records: for bad patterns, for ruled-out alternatives
    /// and, if it is a change to files, for recorded changes that it undoes. A change is also held
    /// against the fixes and reverts in the history.
    pub fn guard(&self, guard: &Guard) -> Result<GuardReport> {
        limits::INPUT.check("the proposal", guard.proposal.len())?;
        let least = self.least_confidence(guard.min_confidence)?;
        let parts = self.take_apart(&guard.proposal)?;
        let comparison = guard.changes.as_ref().map(|changes| self.compare(changes)).transpose()?;
        let mut contents = comparison.as_ref().map(Comparison::contents).transpose()?.unwrap_or_default();
        contents.changes.extend(guard.edits.iter().cloned());
        let span = comparison.as_ref().and_then(|comparison| comparison.span);
        let panel = Panel { guard, places: self.patterns(&guard.paths)?, span };
        let pending = if comparison.is_some() { self.pending()? } else { Vec::new() };
        let supersedes = pending.iter().flat_map(|pending| pending.block.all(Key::Supersedes));
        let known = Proposed {
            changes: contents.changes,
            supersedes: supersedes.map(str::to_owned).collect(),
            author: pending.first().and_then(|pending| pending.writer.clone()),
            message: String::new(),
        };

        let viewpoint = span.map_or(Viewpoint::Present, |span| Viewpoint::Commit(span.tip));
        let mut report = self.read_at(viewpoint, |memory| {
            contents.unread.iter().for_each(|file| memory.report(file.clone()));
            let counts =
                |entry: &Entry| panel.includes(memory, entry) && panel.predates_change(memory, entry);
            let (mut matches, mut objections) = (Vec::new(), Vec::new());
            let base = span.map(|span| span.fork);
            for proposed in parts.diffs.iter().chain([&known]).filter(|proposed| !proposed.changes.is_empty())
            {
                let wanted = |entry: &Entry| counts(entry) && !proposed.ends(entry, self);
                matches.extend(change::check(memory, &proposed.changes, base, &wanted)?);
                objections.extend(precedents::check(memory, &proposed.changes, base, || {
                    panel.statements(memory, proposed)
                })?);
            }
            // Where the words and a diff say the same, the diff has the better evidence.
            let unsaid = |entry: &Entry| {
                let is_matched = matches
                    .iter()
                    .any(|found: &Match| found.record_id == entry.id && found.confidence >= least);
                counts(entry) && !is_matched && !parts.diffs.iter().any(|proposed| proposed.ends(entry, self))
            };
            let in_words = if parts.prose.trim().is_empty() {
                Vec::new()
            } else {
                prose::check(memory, &parts.prose, &unsaid)
            };
            matches.extend(in_words);
            objections.retain(|objection| panel.is_about(&objection.path));
            Ok(GuardReport {
                matches,
                weak_matches: Vec::new(),
                precedents: objections,
                sources: memory.sources(),
            })
        })?;
        if let Some(comparison) = &comparison {
            self.guard_at_base(comparison, &panel, &known, &mut report)?;
        }
        report.matches.sort_by_key(|found| (found.grade, found.kind));
        report.weak_matches = report.matches.extract_if(.., |found| found.confidence < least).collect();
        report.sources.unmatched = self.unmatched(&panel.places)?;
        report.sources.unmatched.extend(parts.unknown_files.iter().map(|file| neutralise(file).into_owned()));
        Ok(report)
    }

    pub(crate) fn least_confidence(&self, asked: Option<Confidence>) -> Result<Confidence> {
        match (asked, self.git.config(MIN_CONFIDENCE_KEY)) {
            (Some(asked), _) => Ok(asked),
            (None, None) => Ok(Confidence::Medium),
            (None, Some(set)) => set.parse().map_err(|expected| {
                crate::Error::invalid(format!("{MIN_CONFIDENCE_KEY} is `{set}`"), expected)
            }),
        }
    }

    /// Adds the objections of the records that the change has weakened, or has never seen.
    fn guard_at_base(
        &self,
        comparison: &Comparison,
        panel: &Panel,
        change: &Proposed,
        report: &mut GuardReport,
    ) -> Result<()> {
        let base = self.base_records(comparison)?;
        let Some(commit) = base.commit else { return Ok(()) };
        let (matches, sources) = self.read_at(Viewpoint::Past(commit), |memory| {
            let wanted = |entry: &Entry| {
                base.binding.contains(&entry.id) && panel.includes(memory, entry) && !change.ends(entry, self)
            };
            Ok((
                change::check(memory, &change.changes, panel.span.map(|span| span.fork), &wanted)?,
                memory.sources(),
            ))
        })?;
        report.matches.retain(|found| matches.iter().all(|other| other.record_id != found.record_id));
        report.matches.extend(matches);
        report.sources.include(sources);
        Ok(())
    }
}
