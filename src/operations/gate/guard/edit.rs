//! The files of a change, with what the matchers know of each.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::{Confidence, Hit, MatchKind};
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::footprint::Mark;
use crate::analysis::code::pattern::Haystack;
use crate::analysis::code::role;
use crate::analysis::code::vocabulary::Vocabulary;
use crate::analysis::twin::undoing::Rework;
use crate::protocol::fold::Entry;

/// A changed file with what is known of it.
pub(super) struct Edit<'a> {
    pub change: &'a FileChange,
    pub mark: Mark,
    /// The ids of the records that apply to it.
    pub records: HashSet<String>,
    /// `None` if it is not code, or if no record could object to its words.
    pub vocabulary: Option<Vocabulary>,
    pub before: Haystack<'a>,
    pub after: Haystack<'a>,
}

impl<'c> Edit<'c> {
    pub fn new(change: &'c FileChange, mark: Mark, records: HashSet<String>) -> Self {
        let (before, after) =
            (Haystack::new(&change.old_path, &change.old), Haystack::new(&change.path, &change.new));
        Self { change, mark, records, vocabulary: None, before, after }
    }

    pub fn has_code(&self) -> bool {
        role::is_code(&self.change.path) && !self.change.new.is_empty()
    }

    pub fn hit<'a>(&'a self, kind: MatchKind, line: usize, (against, reason): (&'a str, &'a str)) -> Hit<'a> {
        let evidence = self.change.new.lines().nth(line - 1).unwrap_or_default();
        let path = Some(self.change.path.as_str());
        Hit { kind, confidence: Confidence::High, path, line, evidence, removed: false, against, reason }
    }

    /// A hit on a line of the old file, placed where that line was.
    pub fn removal<'a>(&'a self, kind: MatchKind, old_line: usize, texts: (&'a str, &'a str)) -> Hit<'a> {
        let hunk = self.change.hunks().into_iter().find(|hunk| hunk.old.end >= old_line);
        let line =
            hunk.map_or(old_line, |hunk| hunk.new.start + 1).min(self.change.new.lines().count()).max(1);
        Hit {
            evidence: self.change.old.lines().nth(old_line - 1).unwrap_or_default(),
            removed: true,
            ..self.hit(kind, line, texts)
        }
    }
}

/// All of a change, filed so that a record finds its own files without a search.
#[derive(Default)]
pub(super) struct Edits<'a> {
    pub all: &'a [Edit<'a>],
    by_record: HashMap<&'a str, Vec<&'a Edit<'a>>>,
    by_old_path: HashMap<&'a str, &'a Edit<'a>>,
    /// The tests, by the [`role::subject`] that they are named after.
    tests: HashMap<String, Vec<&'a Edit<'a>>>,
    rework: OnceCell<Rework<'a>>,
}

impl<'a> Edits<'a> {
    pub fn new(all: &'a [Edit<'a>]) -> Self {
        let mut edits = Self { all, ..Self::default() };
        for edit in all {
            edit.records.iter().for_each(|id| edits.by_record.entry(id).or_default().push(edit));
            edits.by_old_path.entry(&edit.change.old_path).or_insert(edit);
            if let Some(subject) = role::tested(&edit.change.path) {
                edits.tests.entry(subject).or_default().push(edit);
            }
        }
        edits
    }

    /// The code that the change edits, for comparing under other names.
    pub fn rework(&self) -> &Rework<'a> {
        let code = || self.all.iter().map(|edit| edit.change).filter(|change| role::is_code(&change.path));
        self.rework.get_or_init(|| Rework::new(code().collect()))
    }

    /// The files that a record applies to.
    pub fn under(&self, id: &str) -> &[&'a Edit<'a>] {
        self.by_record.get(id).map_or(&[], Vec::as_slice)
    }

    /// The edit of the file that had this name.
    pub fn of(&self, old_path: &str) -> Option<&'a Edit<'a>> {
        self.by_old_path.get(old_path).copied()
    }

    /// The paths of the files that a record applies to, and of those that are named as their tests.
    pub fn concerning(&self, entry: &Entry) -> HashSet<&'a str> {
        let places = entry.scope.iter().filter(|_| !self.tests.is_empty());
        let tests = places.filter_map(|place| self.tests.get(&role::subject(place.as_str()))).flatten();
        self.under(&entry.id).iter().chain(tests).map(|edit| edit.change.path.as_str()).collect()
    }
}
