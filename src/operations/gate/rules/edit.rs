//! The files of a diff, each with the records that apply to it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use crate::analysis::code::diff::FileChange;
use crate::analysis::code::file_names;
use crate::analysis::code::footprint::Footprint;
use crate::analysis::code::pattern::Haystack;
use crate::analysis::code::roles::Role;
use crate::analysis::undoing::{Change, ChangedFile};
use crate::gate::{Finding, Rule};
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::protocol::text::count;
use crate::repository::memory::Memory;

/// A changed file with what is known of it.
pub struct Edit<'a> {
    pub change: &'a FileChange,
    pub footprint: &'a Footprint,
    pub role: Role,
    /// The ids of the records that apply to it.
    pub records: HashSet<String>,
    pub before: Haystack<'a>,
    pub after: Haystack<'a>,
}

impl<'a> Edit<'a> {
    fn new(ChangedFile { change, footprint, role, .. }: &'a ChangedFile, records: HashSet<String>) -> Self {
        let (before, after) =
            (Haystack::new(&change.old_path, &change.old), Haystack::new(&change.path, &change.new));
        Self { change, footprint, role: *role, records, before, after }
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

/// The records that apply to a changed file. `base` is where the change starts, if that is not HEAD.
pub fn records_of(memory: &Memory, change: &FileChange, base: Option<Oid>) -> Vec<Rc<Entry>> {
    let names: BTreeSet<_> = [&change.path, &change.old_path].into();
    let mut entries = memory.at(&Vec::from_iter(names.into_iter().cloned().map(Pattern::literal)));
    // Code that had moved here may be gone at HEAD, by this very change.
    if base.is_some() {
        entries.extend(memory.arrived_in_text(&change.old_path, &change.old));
    }
    entries
}

/// What a diff is held against.
#[derive(Clone, Copy)]
pub struct Against<'a> {
    pub memory: &'a Memory<'a>,
    /// The commit that the diff starts from, if that is not HEAD.
    pub base: Option<Oid>,
    /// The records that may object.
    pub wanted: &'a dyn Fn(&Entry) -> bool,
}

/// All of a diff, filed so that a record finds its own files without a search.
pub struct Edits<'a> {
    pub against: Against<'a>,
    pub change: &'a Change,
    pub all: Vec<Edit<'a>>,
    /// The records that may object and apply to one of the files, by their ids.
    pub near: BTreeMap<String, Rc<Entry>>,
    /// For each of those, the positions of its files.
    by_record: HashMap<String, Vec<usize>>,
    /// The positions of the tests, by the [`file_names::subject`] that they are named after.
    tests: HashMap<String, Vec<usize>>,
}

impl<'a> Edits<'a> {
    pub fn new(change: &'a Change, against: Against<'a>) -> Self {
        let (mut all, mut near) = (Vec::new(), BTreeMap::new());
        let (mut by_record, mut tests) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        let has_records = against.memory.has_records();
        for (position, file) in change.files.iter().enumerate() {
            let mut entries =
                if has_records { records_of(against.memory, &file.change, against.base) } else { Vec::new() };
            entries.retain(|entry| (against.wanted)(entry));
            let ids: HashSet<_> = entries.iter().map(|entry| entry.id.clone()).collect();
            log::debug!(
                "{} is {}, and has {} in force",
                file.change.path,
                file.role,
                count(ids.len(), "record")
            );
            ids.iter().for_each(|id| by_record.entry(id.clone()).or_default().push(position));
            if file.role.is_test {
                tests.entry(file_names::tested(&file.change.path)).or_default().push(position);
            }
            all.push(Edit::new(file, ids));
            near.extend(entries.into_iter().map(|entry| (entry.id.clone(), entry)));
        }
        Self { against, change, all, near, by_record, tests }
    }

    /// The records of its files, and those of these others that may object.
    pub fn near_and(&self, others: Vec<Rc<Entry>>) -> Vec<Rc<Entry>> {
        let mut all = self.near.clone();
        all.extend(
            others.into_iter().filter(|entry| (self.against.wanted)(entry)).map(|it| (it.id.clone(), it)),
        );
        all.into_values().collect()
    }

    /// The files that a record applies to.
    pub fn under(&self, entry: &Entry) -> Vec<&Edit<'a>> {
        self.by_record.get(&entry.id).into_iter().flatten().map(|position| &self.all[*position]).collect()
    }

    pub fn paths_under(&self, entry: &Entry) -> HashSet<&'a str> {
        self.under(entry).iter().map(|edit| edit.change.path.as_str()).collect()
    }

    /// Those paths, and the paths of the files that are named as their tests.
    pub fn concerning(&self, entry: &Entry) -> HashSet<&'a str> {
        let places = entry.scope.iter().filter(|_| !self.tests.is_empty());
        let tests = places.filter_map(|place| self.tests.get(&file_names::subject(place.as_str()))).flatten();
        let mut paths = self.paths_under(entry);
        paths.extend(tests.map(|position| self.all[*position].change.path.as_str()));
        paths
    }
}
