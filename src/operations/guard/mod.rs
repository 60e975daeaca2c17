//! Does this proposal repeat a recorded mistake?

mod change;
mod edit;
mod prose;
mod reversal;

use std::path::PathBuf;

use serde::Serialize;

use crate::Result;
use crate::protocol::code::diff::FileChange;
use crate::protocol::code::unified::{self, Patch};
use crate::protocol::format::message;
use crate::protocol::limits;
use crate::protocol::record::{Ancestry, Entry, Grade, Key, normalise_id};
use crate::protocol::text::{clip, named_enum, neutralise, one_line};
use crate::protocol::trust::screen::withhold;
use crate::repository::Repo;
use crate::repository::memory::Viewpoint;
use crate::repository::snapshot::Changes;
use crate::repository::sources::Sources;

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
}

/// What a matcher found, before it is graded.
struct Hit<'a> {
    kind: MatchKind,
    path: Option<&'a str>,
    line: usize,
    evidence: &'a str,
    removed: bool,
    against: &'a str,
    reason: &'a str,
}

impl Hit<'_> {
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
fn guards(entry: &Entry) -> bool {
    entry.in_force() && !entry.is_reverted()
}

/// Why a record wants its code as it is.
fn lesson(entry: &Entry) -> &str {
    let keys = [Key::Warn, Key::Title, Key::Limit, Key::RuledOut, Key::Fix];
    keys.into_iter().find_map(|key| entry.block.get(key)).unwrap_or_default()
}

impl Repo {
    /// Checks a proposal against the active records: for bad patterns, for ruled-out alternatives
    /// and, if it is a change to files, for recorded changes that it undoes.
    pub fn guard(&self, guard: &Guard) -> Result<GuardReport> {
        limits::INPUT.check("the proposal", guard.proposal.len())?;
        let places = self.patterns(&guard.paths)?;
        let mut patches = unified::parse(&guard.proposal);
        // `git diff --relative` names files from the working directory.
        for name in
            patches.iter_mut().flatten().flat_map(|patch| patch.old_path.iter_mut().chain(&mut patch.path))
        {
            let is_file = |name: &String| self.present().read(name).is_some();
            if let Some(nearby) = self
                .locate(name.as_ref())
                .ok()
                .filter(|nearby| nearby != name && !is_file(name) && is_file(nearby))
            {
                *name = nearby;
            }
        }
        let mut changes = patches.as_deref().map(|patches| self.patched_files(patches)).unwrap_or_default();
        changes.extend(guard.edits.iter().cloned());
        let (mut span, mut excused, mut unread) = (None, guard.superseded.clone(), Vec::new());
        if let Some(known) = &guard.changes {
            let comparison = self.compare(known)?;
            changes.extend(comparison.contents()?);
            unread.extend(comparison.too_large());
            span = comparison.span;
            excused.extend(
                self.pending().iter().flat_map(|block| block.all(Key::Supersedes)).map(str::to_owned),
            );
        }
        // A mail from `git format-patch` has its commit message before the diff.
        let preamble = guard.proposal.split("\n---").next().filter(|_| patches.is_some()).unwrap_or_default();
        excused.extend(
            message::read(preamble)
                .blocks()
                .iter()
                .flat_map(|block| block.all(Key::Supersedes))
                .map(str::to_owned),
        );
        self.read_at(span.map_or(Viewpoint::Present, |(_, tip)| Viewpoint::Commit(tip)), |memory| {
            unread.iter().for_each(|file| memory.report(file.clone()));
            let base = span.and_then(|(base, _)| memory.index.number(base));
            let wanted = |entry: &Entry| {
                let placed =
                    entry.scope.is_empty() || places.iter().any(|place| memory.applies(entry, place));
                // A change is not measured against the records that came with it.
                let older = |base| {
                    entry
                        .declarations
                        .iter()
                        .any(|d| d.commit().is_none_or(|site| memory.index.reaches(base, site.number)))
                };
                let excused = excused.iter().any(|id| normalise_id(id) == entry.id);
                guards(entry) && (places.is_empty() || placed) && base.is_none_or(older) && !excused
            };
            let mut matches = change::check(memory, &changes, span.map(|(base, _)| base), &wanted);
            if patches.is_none() {
                matches.extend(prose::check(memory, &guard.proposal, &wanted));
            }
            matches.sort_by_key(|found| (found.grade, found.kind));
            Ok(GuardReport { matches, sources: memory.sources() })
        })
    }

    /// Patches as whole files, by what those hold in the working tree or at HEAD.
    fn patched_files(&self, patches: &[Patch]) -> Vec<FileChange> {
        let snapshots: Vec<_> = [self.present()].into_iter().chain(self.committed()).collect();
        let complete = |patch: &Patch| {
            let names = || patch.old_path.iter().chain(&patch.path);
            let versions =
                snapshots.iter().filter_map(|snapshot| names().find_map(|file| snapshot.text(file)));
            patch.complete(&versions.collect::<Vec<_>>())
        };
        patches.iter().map(complete).collect()
    }
}
