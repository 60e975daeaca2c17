//! Does this proposal repeat a recorded mistake?

mod prose;

use std::path::PathBuf;

use serde::Serialize;

use crate::Result;
use crate::protocol::limits;
use crate::protocol::record::{Entry, Grade, Key};
use crate::protocol::text::{clip, named_enum, neutralise, one_line};
use crate::protocol::trust::screen::withhold;
use crate::repository::Repo;
use crate::repository::sources::Sources;

/// The question for [`Repo::guard`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Guard {
    /// What is proposed: words or code.
    pub proposal: String,
    /// Only records that apply to these files, directories or globs. None means all.
    pub paths: Vec<PathBuf>,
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
    /// Checks a proposal against the ruled-out alternatives and bad patterns of active records.
    pub fn guard(&self, guard: &Guard) -> Result<GuardReport> {
        limits::INPUT.check("the proposal", guard.proposal.len())?;
        let places = self.patterns(&guard.paths)?;
        self.read(|memory| {
            let wanted = |entry: &Entry| {
                let placed =
                    entry.scope.is_empty() || places.iter().any(|place| memory.applies(entry, place));
                guards(entry) && (places.is_empty() || placed)
            };
            let mut matches = prose::check(memory, &guard.proposal, &wanted);
            matches.sort_by_key(|found| (found.grade, found.kind));
            Ok(GuardReport { matches, sources: memory.sources() })
        })
    }
}
