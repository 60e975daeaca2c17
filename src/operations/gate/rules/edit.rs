//! The files of a change, with what the rules know of each.

use std::collections::{HashMap, HashSet};

use crate::analysis::code::diff::FileChange;
use crate::analysis::code::file_names;
use crate::analysis::code::footprint::Footprint;
use crate::analysis::code::pattern::Haystack;
use crate::analysis::code::roles::Role;
use crate::analysis::code::vocabulary::Vocabulary;
use crate::gate::{Finding, Rule};
use crate::protocol::fold::Entry;

/// A changed file with what is known of it.
pub struct Edit<'a> {
    pub change: &'a FileChange,
    pub footprint: &'a Footprint,
    pub role: Role,
    /// The ids of the records that apply to it.
    pub records: HashSet<String>,
    /// `None` if it is not code, or if no record could object to its words.
    pub vocabulary: Option<Vocabulary>,
    pub before: Haystack<'a>,
    pub after: Haystack<'a>,
}

impl<'a> Edit<'a> {
    pub fn new(
        change: &'a FileChange,
        footprint: &'a Footprint,
        role: Role,
        records: HashSet<String>,
    ) -> Self {
        let (before, after) =
            (Haystack::new(&change.old_path, &change.old), Haystack::new(&change.path, &change.new));
        Self { change, footprint, role, records, vocabulary: None, before, after }
    }

    pub fn has_code(&self) -> bool {
        self.role.is_code && !self.change.new.is_empty()
    }

    /// A record's objection to a line of the new file.
    pub fn finding(&self, rule: Rule, entry: &Entry, line: usize) -> Finding {
        let evidence = self.change.new.lines().nth(line - 1).unwrap_or_default();
        Finding::of_record(rule, entry, Some(&self.change.path), line).showing(evidence, false)
    }

    /// Its objection to losing a line of the old file, placed where that line was.
    pub fn removal(&self, rule: Rule, entry: &Entry, old_line: usize) -> Finding {
        let hunk = self.change.hunks().into_iter().find(|hunk| hunk.old.end >= old_line);
        let line =
            hunk.map_or(old_line, |hunk| hunk.new.start + 1).min(self.change.new.lines().count()).max(1);
        let evidence = self.change.old.lines().nth(old_line - 1).unwrap_or_default();
        Finding::of_record(rule, entry, Some(&self.change.path), line).showing(evidence, true)
    }
}

/// All of a change, filed so that a record finds its own files without a search.
#[derive(Default)]
pub struct Edits<'a> {
    pub all: &'a [Edit<'a>],
    by_record: HashMap<&'a str, Vec<&'a Edit<'a>>>,
    /// The tests, by the [`file_names::subject`] that they are named after.
    tests: HashMap<String, Vec<&'a Edit<'a>>>,
}

impl<'a> Edits<'a> {
    pub fn new(all: &'a [Edit<'a>]) -> Self {
        let mut edits = Self { all, ..Self::default() };
        for edit in all {
            edit.records.iter().for_each(|id| edits.by_record.entry(id).or_default().push(edit));
            if edit.role.is_test {
                edits.tests.entry(file_names::tested(&edit.change.path)).or_default().push(edit);
            }
        }
        edits
    }

    /// The files that a record applies to.
    pub fn under(&self, entry: &Entry) -> &[&'a Edit<'a>] {
        self.by_record.get(entry.id.as_str()).map_or(&[], Vec::as_slice)
    }

    pub fn paths_under(&self, entry: &Entry) -> HashSet<&'a str> {
        self.under(entry).iter().map(|edit| edit.change.path.as_str()).collect()
    }

    /// Those paths, and the paths of the files that are named as their tests.
    pub fn concerning(&self, entry: &Entry) -> HashSet<&'a str> {
        let places = entry.scope.iter().filter(|_| !self.tests.is_empty());
        let tests = places.filter_map(|place| self.tests.get(&file_names::subject(place.as_str()))).flatten();
        self.under(entry).iter().chain(tests).map(|edit| edit.change.path.as_str()).collect()
    }
}
