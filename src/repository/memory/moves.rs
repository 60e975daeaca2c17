//! Records whose code is now in another file than the one that they were written for.
//!
//! The search starts from the records. The index has the lines that each recorded commit wrote, so a
//! file's own lines lead to them, and no commit of the file's history is looked at.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::Memory;
use crate::analysis::code::footprint::{self, Line};
use crate::analysis::past::{PastChange, PastFile};
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::{limits, text};
use crate::repository::index::schema::{MOVED_LINES, MovedLines};
use crate::repository::snapshot::source_text;

/// Fewer lines in common than this are no move, unless the record wrote no more.
const LEAST_MOVE: usize = 2;

fn distinctive_lines(file: &str, source: &str) -> HashSet<Line> {
    footprint::lines(file, source).flatten().filter(|line| line.distinctive).collect()
}

/// Whether enough of the lines that were written are among those that `is_there` accepts.
fn is_enough(written: &[Line], is_there: impl Fn(&Line) -> bool) -> bool {
    let distinctive = || written.iter().filter(|line| line.distinctive);
    distinctive().filter(|line| is_there(line)).count() >= distinctive().count().clamp(1, LEAST_MOVE)
}

impl Memory<'_> {
    /// The records whose lines were moved into a file, as it is now or at HEAD.
    pub fn arrived_in(&self, file: &str) -> Vec<Rc<Entry>> {
        if !self.has_footprints() || self.roles.of(file).is_derived {
            return Vec::new();
        }
        let present = self.text(file).unwrap_or_default();
        let blob = self.blob_at_head(file);
        let fixes: Vec<_> = self.summaries().filter_map(|(_, scar)| scar.fix).collect();
        let basis =
            text::hash(format!("{} {blob:?} {} {fixes:?}", text::hash(&present), self.index.meta.written));
        let known = match self.index.cache.get(&MOVED_LINES, file) {
            Some(known) if known.basis == basis => known,
            _ if present.is_empty() && blob.is_none() => return Vec::new(),
            _ => {
                let committed =
                    blob.and_then(|blob| self.objects.blob(blob, limits::SOURCE)).unwrap_or_default();
                let (now, then) =
                    (distinctive_lines(file, &present), distinctive_lines(file, &source_text(&committed)));
                let deleted = then.difference(&now).copied().collect();
                let found = MovedLines { basis, commits: self.moved_lines(file, &(&now | &then)), deleted };
                self.index.cache.put(&MOVED_LINES, file, &found);
                found
            }
        };
        if known.commits.is_empty() {
            return Vec::new();
        }
        let mut lines = distinctive_lines(file, &present);
        lines.extend(known.deleted);
        self.moved_here(file, &lines, &known.commits)
    }

    /// Like [`Self::arrived_in`], for another version of the file.
    pub fn arrived_in_text(&self, file: &str, source: &str) -> Vec<Rc<Entry>> {
        if !self.has_footprints() || self.roles.of(file).is_derived {
            return Vec::new();
        }
        let lines = distinctive_lines(file, source);
        self.moved_here(file, &lines, &self.moved_lines(file, &lines))
    }

    fn has_footprints(&self) -> bool {
        self.index.meta.written > 0 || self.summaries().any(|(_, scar)| scar.fix.is_some())
    }

    /// The recorded commits that wrote some of these lines into another file.
    fn moved_lines(&self, file: &str, lines: &HashSet<Line>) -> Vec<Oid> {
        let own = text::hash(file);
        let written = self.written.get_or_init(|| self.index.written_lines());
        let elsewhere = written
            .iter()
            .filter(|written| written.file != own && is_enough(&written.lines, |line| lines.contains(line)));
        let mut commits: BTreeSet<_> = elsewhere.map(|written| written.commit).collect();
        for fix in self.summaries().filter_map(|(_, scar)| scar.fix) {
            let footprints = self.footprint(fix).unwrap_or_default();
            if footprints.iter().any(|footprint| {
                footprint.path != file && is_enough(&footprint.added, |line| lines.contains(line))
            }) {
                commits.insert(fix);
            }
        }
        Vec::from_iter(commits)
    }

    fn moved_here(&self, file: &str, lines: &HashSet<Line>, commits: &[Oid]) -> Vec<Rc<Entry>> {
        let mut ids = BTreeSet::new();
        for commit in commits {
            ids.extend(self.declared_on(*commit).iter().map(|declaration| declaration.id.clone()));
            ids.extend(
                self.summaries()
                    .filter(|(_, scar)| scar.fix == Some(*commit))
                    .map(|(_, scar)| scar.id.clone()),
            );
        }
        let entries = ids.iter().filter_map(|id| self.entry(id)).filter(|entry| !entry.names(file));
        let has_moved = |past: &PastChange| past.files.iter().any(|old| self.went_to(past, old, file, lines));
        entries.filter(|entry| self.changes_of(entry).iter().any(has_moved)).collect()
    }

    /// Lines have moved when their own file no longer has them, and this one did not have them then.
    fn went_to(&self, past: &PastChange, old: &PastFile, file: &str, here: &HashSet<Line>) -> bool {
        let written = &old.footprint.added;
        if !is_enough(written, |line| here.contains(line)) {
            return false;
        }
        let homes: Vec<_> = old.names.iter().map(|name| self.present_lines(name)).collect();
        let has_left = |line: &Line| here.contains(line) && homes.iter().all(|home| !home.contains(line));
        if !is_enough(written, has_left) {
            return false;
        }
        let blob_then =
            self.objects.commit(past.site.commit).and_then(|commit| self.objects.lookup(commit.tree, file));
        let then = blob_then.and_then(|blob| self.objects.text(blob, limits::SOURCE)).unwrap_or_default();
        let had = distinctive_lines(file, &then);
        is_enough(written, |line| has_left(line) && !had.contains(line))
    }

    fn present_lines(&self, file: &str) -> Rc<HashSet<Line>> {
        let read = || Rc::new(distinctive_lines(file, &self.text(file).unwrap_or_default()));
        self.lines_by_file.borrow_mut().entry(file.to_owned()).or_insert_with(read).clone()
    }
}
