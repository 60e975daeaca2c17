//! What an answer rests on, so that unknown is never mistaken for empty.

use serde::{Deserialize, Serialize};

use crate::Shown;
use crate::protocol::format::yaml::SyntaxError;
use crate::protocol::oid::Oid;
use crate::protocol::record::RecordId;
use crate::protocol::text::named_enum;

named_enum! {
    /// How much of the history could be read.
    pub enum History {
        /// All of it.
        Ready = "ready",
        /// Only a part: the clone is shallow, or lacks commits or trees.
        Shallow = "shallow",
        /// None of it.
        Unavailable = "unavailable",
    }
}

named_enum! {
    /// The state of the notes mirror.
    pub enum Notes {
        /// There are notes.
        Present = "present",
        /// There are none, here or on the remote when it was last asked.
        Absent = "absent",
        /// A remote was never asked, or has sent commits since without being asked.
        Unfetched = "unfetched",
    }
}

const FETCH_HINT: &str = "run `git scars index --fetch`";

/// Something that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Unreadable {
    /// The file or commit.
    pub path: Shown,
    /// The line of the fault, counted from 1.
    pub line: Option<u64>,
    /// The column of the fault, counted from 1.
    pub column: Option<u64>,
    /// What is wrong.
    pub message: Shown,
    /// Whether it was left out for its size, which does not make the answer incomplete.
    pub over_limit: bool,
}

impl Unreadable {
    /// Names and parser messages can quote stored text, so both pass the screen.
    pub(crate) fn new(path: &str, message: &str) -> Self {
        let safe = Shown::screened;
        Self { path: safe(path), line: None, column: None, message: safe(message), over_limit: false }
    }

    pub(crate) fn syntax(path: &str, fault: &SyntaxError) -> Self {
        Self { line: Some(fault.line), column: Some(fault.column), ..Self::new(path, &fault.message) }
    }

    /// Something that a partial clone lacks.
    pub(crate) fn not_fetched(path: &str, what: &str) -> Self {
        Self::new(path, &format!("{what}, as this is a partial clone; {FETCH_HINT}"))
    }

    /// Whether a fetch would make it readable.
    pub(crate) fn is_not_fetched(&self) -> bool {
        self.message.ends_with(FETCH_HINT)
    }

    pub(crate) fn over_limit(path: &str, message: &str) -> Self {
        Self { over_limit: true, ..Self::new(path, message) }
    }
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let place: String = self.line.iter().chain(&self.column).map(|n| format!(":{n}")).collect();
        write!(f, "{}{place}: {}", self.path, self.message)
    }
}

/// A record on a commit that a rewrite replaced, and that has not been carried along yet.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Stranded {
    /// The record.
    pub record_id: RecordId,
    /// The commit that still holds it.
    pub commit: Oid,
    /// The commit that its change seems to be in now.
    pub candidate: Option<Oid>,
}

/// What a report was able to see.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Sources {
    /// How much of the history was read.
    pub history: History,
    /// The state of the notes mirror.
    pub notes: Notes,
    /// The files and records that were left out.
    pub unreadable: Vec<Unreadable>,
    /// The records that a rewrite by another tool has left behind.
    pub stranded: Vec<Stranded>,
    /// The paths in the question that match no file, now or in the history. They leave the answer
    /// complete, since a file may be about to be made.
    pub unmatched: Vec<Shown>,
}

impl Sources {
    /// The sources of an answer that rests on no repository.
    pub(crate) fn without_repository(history: History, unreadable: Vec<Unreadable>) -> Self {
        Self { history, notes: Notes::Absent, unreadable, stranded: Vec::new(), unmatched: Vec::new() }
    }

    /// Adds what a second look at the repository could not see.
    pub(crate) fn include(&mut self, other: Self) {
        self.history = self.history.max(other.history);
        self.notes = self.notes.max(other.notes);
        self.unreadable.extend(other.unreadable);
        self.unreadable.sort();
        self.unreadable.dedup();
    }
    /// Whether an empty answer really means that there is nothing.
    pub fn is_complete(&self) -> bool {
        self.history == History::Ready
            && self.notes != Notes::Unfetched
            && self.stranded.is_empty()
            && self.unreadable.iter().all(|item| item.over_limit)
    }

    /// One sentence for each thing that could not be seen, with its fix.
    pub fn gaps(&self) -> Vec<String> {
        let history = match self.history {
            History::Ready => None,
            History::Shallow => Some(
                "only part of the history was read; in a shallow clone, run `git fetch --unshallow`, \
                      and in a treeless one `git fetch --refetch --filter=blob:none`",
            ),
            History::Unavailable => Some("the history could not be read; `git fsck` may say why"),
        };
        let mut gaps = Vec::from_iter(history.map(str::to_owned));
        if self.notes == Notes::Unfetched {
            let gap = "a remote's notes were never fetched, or not with its latest commits";
            gaps.push(format!("{gap}; run `git scars init` or `git scars notes fetch`"));
        }
        if !self.stranded.is_empty() {
            let ids: Vec<_> = self.stranded.iter().map(|stranded| stranded.record_id.as_str()).collect();
            let ids = ids.join(", ");
            gaps.push(format!("a rewrite that ran no hook has stranded {ids}; run `git scars doctor --fix`"));
        }
        gaps.extend(self.unreadable.iter().map(ToString::to_string));
        gaps
    }
}
