//! Does this proposal repeat a recorded mistake?

use std::path::PathBuf;

use serde::Serialize;

use super::case::proposal::{self, Description};
use super::rules::{Pass, guards, in_words};
use super::statements::Statement;
use super::{Finding, Rule, views};
use crate::analysis::code::diff::FileChange;
use crate::operations::gate::case::{self, Subject};
use crate::operations::select::tests::{self, GuardingTest};
use crate::protocol::fold::{Ancestry, Entry};
use crate::protocol::path::Pattern;
use crate::protocol::record::{Grade, Key, normalise_id};
use crate::repository::Repo;
use crate::repository::comparison::{Changes, Comparison, Span};
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::sources::Sources;
use crate::{Confidence, Result, Shown};

/// A change that goes against more precedents than this is a rollback, and its author knows.
const MOST_PRECEDENTS: usize = 10;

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
    /// Whether the caller has no use for [`GuardReport::tests`].
    pub(crate) without_tests: bool,
    /// Whether a commit hook asks. It leaves a pick's conflicts to the hook that follows.
    pub(crate) is_at_commit: bool,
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
}

struct Proposed {
    changes: Vec<FileChange>,
    description: Description,
}

/// One call of the guard.
struct Call<'a> {
    guard: &'a Guard,
    places: Vec<Pattern>,
    span: Option<Span>,
    least: Confidence,
}

impl Call<'_> {
    fn subject(&self) -> Subject {
        Subject { is_at_commit: self.guard.is_at_commit, ..Subject::change(self.guard.changes.clone()) }
    }

    fn is_superseded(&self, entry: &Entry) -> bool {
        self.guard.superseded.iter().any(|id| normalise_id(id) == entry.id)
    }

    fn includes(&self, memory: &Memory, entry: &Entry) -> bool {
        let is_placed = self.places.is_empty()
            || entry.scope.is_empty()
            || self.places.iter().any(|place| memory.applies(entry, place));
        guards(entry) && is_placed && !self.is_superseded(entry)
    }

    /// A change is not measured against the records that came with it.
    fn predates_change(&self, memory: &Memory, entry: &Entry) -> bool {
        let Some(fork) = self.span.and_then(|span| memory.index.number(span.fork)) else { return true };
        entry
            .declarations
            .iter()
            .any(|d| d.commit().is_none_or(|site| memory.index.reaches(fork, site.number)))
    }

    fn may_object(&self, memory: &Memory, entry: &Entry, proposed: &Proposed) -> bool {
        self.includes(memory, entry)
            && self.predates_change(memory, entry)
            && !proposed.ends(entry, memory.repo)
    }

    fn judge_change(&self, memory: &Memory, proposed: &Proposed) -> Result<Vec<Finding>> {
        let wanted = |entry: &Entry| self.may_object(memory, entry, proposed);
        let base = self.span.map(|span| span.fork);
        let mut findings =
            Pass { memory, changes: &proposed.changes, base, wanted: &wanted, with_precedents: true }
                .run()?;
        if findings.iter().any(|finding| finding.precedent.is_some()) {
            let mut statements = case::open(memory.repo, &self.subject(), Statement::of_commits)?;
            statements.extend(
                [&self.guard.message, &proposed.description.message]
                    .map(|message| Statement::about_all(message)),
            );
            findings.retain(|finding| !statements.iter().any(|statement| statement.excuses(finding)));
            findings.retain(|finding| self.is_news(memory, finding, proposed));
        }
        Ok(findings)
    }

    /// A precedent's objection is none outside the places in question, or where the change supersedes its record.
    fn is_news(&self, memory: &Memory, finding: &Finding, proposed: &Proposed) -> bool {
        let Some(precedent) = &finding.precedent else { return true };
        let is_in_question =
            self.places.is_empty() || self.places.iter().any(|place| place.covers(&precedent.path));
        let declared = memory.declared_on(precedent.commit);
        let mut records = declared.iter().filter_map(|declaration| memory.entry(&declaration.id));
        is_in_question
            && !records.any(|entry| self.is_superseded(&entry) || proposed.ends(&entry, memory.repo))
    }

    /// Where the words and a diff say the same, the diff has the better evidence.
    fn judge_words(
        &self,
        memory: &Memory,
        (prose, diffs): (&str, &[Proposed]),
        so_far: &[Finding],
    ) -> Vec<Finding> {
        if prose.trim().is_empty() {
            return Vec::new();
        }
        in_words(memory, prose, &|entry| {
            let is_told =
                so_far.iter().any(|found| found.record_id() == entry.id && found.confidence >= self.least);
            let is_ended = diffs.iter().any(|proposed| proposed.ends(entry, memory.repo));
            !is_told && !is_ended && self.includes(memory, entry) && self.predates_change(memory, entry)
        })
    }

    /// Adds the objections of the records that the change has weakened, or has never seen.
    fn judge_at_base(
        &self,
        repo: &Repo,
        known: &Proposed,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Sources>> {
        let (base, Some(commit)) = repo.base_records(self.guard.changes.as_ref())? else { return Ok(None) };
        let (more, sources) = repo.read_at(Viewpoint::Past(commit), |memory| {
            let wanted = |entry: &Entry| {
                base.binding.contains(&entry.id) && self.includes(memory, entry) && !known.ends(entry, repo)
            };
            let base = self.span.map(|span| span.fork);
            let pass =
                Pass { memory, changes: &known.changes, base, wanted: &wanted, with_precedents: false };
            Ok((pass.run()?, memory.sources()))
        })?;
        let is_repeated = |found: &Finding| {
            more.iter().any(|other| {
                other.record_id() == found.record_id()
                    || (found.record.is_none() && other.commit() == found.commit())
            })
        };
        findings.retain(|found| !is_repeated(found));
        findings.extend(more);
        Ok(Some(sources))
    }

    /// Adds what the change loses or lacks between branches. That says more than that it undoes the same commit.
    fn judge_between_branches(&self, repo: &Repo, findings: &mut Vec<Finding>) -> Result<()> {
        let (mut more, of_commits) = case::open(repo, &self.subject(), |case| {
            Ok((super::rules::between_branches(case)?, Statement::of_commits(case)?))
        })?;
        more.retain(|found| !of_commits.iter().any(|said| said.is_of_merge && said.names(found)));
        let said = Statement::about_all(&self.guard.message);
        let is_in_question =
            |file: &String| self.places.is_empty() || self.places.iter().any(|place| place.covers(file));
        let is_superseded =
            |found: &Finding| self.guard.superseded.iter().any(|id| normalise_id(id) == found.record_id());
        let mut told = std::collections::HashSet::new();
        more.retain(|found| {
            found.file.iter().all(is_in_question)
                && !said.names(found)
                && !is_superseded(found)
                && told.insert((found.commit(), found.record_id().to_owned()))
        });
        findings.retain(|found| {
            matches!(found.rule, Rule::Pattern | Rule::Revival)
                || more.iter().all(|other| other.commit() != found.commit())
        });
        findings.splice(..0, more);
        Ok(())
    }

    fn report(&self, findings: Vec<Finding>, tests: Vec<GuardingTest>, sources: Sources) -> GuardReport {
        let (mut matches, mut precedents): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|it| it.record.is_some());
        matches.sort_by_key(|found| (found.grade(), found.rule));
        precedents.truncate(MOST_PRECEDENTS);
        let weak_matches = matches.extract_if(.., |found| found.confidence < self.least).collect();
        GuardReport { sources, matches, weak_matches, precedents, tests }
    }
}

impl Proposed {
    /// Whether the change ends a record. Only a trusted author can end a directive.
    fn ends(&self, entry: &Entry, repo: &Repo) -> bool {
        let may_end = entry.grade != Grade::Directive
            || self.description.author.as_ref().is_none_or(|author| repo.policy.lists_author(author));
        may_end && self.description.supersedes.contains(&entry.id)
    }
}

impl Repo {
    /// Checks a proposal against the active records: for bad patterns, for ruled-out alternatives
    /// and, if it is a change to files, for recorded changes that it undoes. A change is also held
    /// against the fixes and reverts in the history.
    pub fn guard(&self, guard: &Guard) -> Result<GuardReport> {
        if let Some((repo, changes)) = self.at_end_of(guard.changes.as_ref())? {
            return repo.guard(&Guard { changes: Some(changes), ..guard.clone() });
        }
        let parts = proposal::take_apart(self, &guard.proposal)?;
        let diffs: Vec<_> =
            parts.diffs.into_iter().map(|(description, changes)| Proposed { changes, description }).collect();
        let comparison = guard.changes.as_ref().map(|changes| self.compare(changes)).transpose()?;
        let span = comparison.as_ref().and_then(|comparison| comparison.span);
        let least = super::finding::least_confidence(&self.git, guard.min_confidence);
        let call = Call { guard, places: self.patterns(&guard.paths)?, span, least };
        // What a merge brings in was judged when it was first committed.
        let is_merging = guard.is_at_commit && self.git.has_file("MERGE_HEAD");
        let (known, unread) = self.known_change(guard, comparison.as_ref().filter(|_| !is_merging))?;
        let viewpoint = span.map_or(Viewpoint::Present, |span| Viewpoint::Commit(span.tip));
        let (mut findings, tests, mut sources) = self.read_at(viewpoint, |memory| {
            unread.iter().for_each(|file| memory.report(file.clone()));
            let mut findings = Vec::new();
            for proposed in diffs.iter().chain([&known]).filter(|proposed| !proposed.changes.is_empty()) {
                findings.extend(call.judge_change(memory, proposed)?);
            }
            findings.extend(call.judge_words(memory, (&parts.prose, &diffs), &findings));
            let changes = diffs.iter().chain([&known]).flat_map(|proposed| &proposed.changes);
            let tests = if guard.without_tests { Vec::new() } else { tests::guarding(memory, changes)? };
            Ok((findings, tests, memory.sources()))
        })?;
        if comparison.is_some() {
            if let Some(at_base) = call.judge_at_base(self, &known, &mut findings)? {
                sources.include(at_base);
            }
            call.judge_between_branches(self, &mut findings)?;
        }
        sources.unreadable.extend(self.submodules_around(&call.places));
        sources.unmatched = self.unmatched(&call.places)?;
        sources.unmatched.extend(parts.unknown_files.iter().map(|file| Shown::screened(file)));
        Ok(call.report(findings, tests, sources))
    }

    /// What git knows of and the edits that are about to be made, as one change, and the files left out of it.
    fn known_change(
        &self,
        guard: &Guard,
        comparison: Option<&Comparison>,
    ) -> Result<(Proposed, Vec<crate::Unreadable>)> {
        let mut contents = comparison.map(Comparison::contents).transpose()?.unwrap_or_default();
        contents.changes.extend(guard.edits.iter().cloned());
        let pending =
            if comparison.is_some() && self.git.root.is_some() { self.pending()? } else { Vec::new() };
        let supersedes = pending.iter().flat_map(|pending| pending.block.all(Key::Supersedes));
        let description = Description {
            supersedes: supersedes.map(str::to_owned).collect(),
            author: pending.first().and_then(|pending| pending.writer.clone()),
            message: String::new(),
        };
        Ok((Proposed { changes: contents.changes, description }, contents.unread))
    }
}
