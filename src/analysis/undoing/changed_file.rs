//! One file of the change that is judged, and the line of it that shows an undoing.

use std::cell::OnceCell;

use super::{Kind, Undoing};
use crate::analysis::code::diff::{self, FileChange, Hunk};
use crate::analysis::code::footprint::{self, Footprint, Line, Reordering, has};
use crate::analysis::code::roles::Role;
use crate::analysis::code::source_lines::{self, SourceLine};
use crate::analysis::shape::unit::{Passage, UnitRole};

/// Positions count from 0.
pub struct ChangedFile {
    pub change: FileChange,
    pub footprint: Footprint,
    pub role: Role,
    lines: OnceCell<[Vec<Option<Line>>; 2]>,
    hunks: OnceCell<Vec<Hunk>>,
    reordering: OnceCell<Reordering>,
}

impl ChangedFile {
    pub(super) fn new(change: FileChange, footprint: Footprint, role: Role) -> Self {
        Self {
            change,
            footprint,
            role,
            lines: OnceCell::new(),
            hunks: OnceCell::new(),
            reordering: OnceCell::new(),
        }
    }

    pub(super) fn reordering(&self) -> &Reordering {
        self.reordering.get_or_init(|| Reordering::of(&self.change))
    }

    fn sides(&self) -> &[Vec<Option<Line>>; 2] {
        let FileChange { path, old, new, .. } = &self.change;
        self.lines.get_or_init(|| [old, new].map(|source| footprint::lines(path, source).collect()))
    }

    pub(super) fn before(&self) -> &[Option<Line>] {
        &self.sides()[0]
    }

    pub(super) fn after(&self) -> &[Option<Line>] {
        &self.sides()[1]
    }

    pub(super) fn hunks(&self) -> &[Hunk] {
        self.hunks.get_or_init(|| {
            let [old, new] = source_lines::of_change(&self.change);
            diff::hunks(&old, &new)
        })
    }

    /// The positions of the lines that it replaces or removes.
    pub(super) fn old_positions(&self) -> impl Iterator<Item = usize> {
        self.hunks().iter().flat_map(|hunk| hunk.old.clone())
    }

    /// The positions of the lines that it writes.
    pub(super) fn new_positions(&self) -> impl Iterator<Item = usize> {
        self.hunks().iter().flat_map(|hunk| hunk.new.clone())
    }

    /// Whether the line at this position of the new file is distinctive, and new.
    pub(super) fn adds(&self, position: usize) -> bool {
        self.after()[position].is_some_and(|line| line.distinctive && has(&self.footprint.added, &line))
    }

    /// Whether the line at this position of the old file is distinctive, and gone.
    pub(super) fn removes(&self, position: usize) -> bool {
        self.before()[position].is_some_and(|line| line.distinctive && has(&self.footprint.removed, &line))
    }

    /// Shows the one that matters most among these positions of the new file.
    pub(super) fn coming(&self, positions: &[usize]) -> Option<Undoing<'_>> {
        let (position, SourceLine { text: evidence, .. }) =
            most_telling(&self.change.path, &self.change.new, positions)?;
        let path = &self.change.path;
        Some(Undoing {
            kind: Kind::Undo,
            path,
            line: position + 1,
            evidence,
            removed: false,
            is_certain: true,
        })
    }

    /// Shows the one that matters most among these positions of the old file, at the place where it was.
    /// Nothing is shown of lines that only declare or annotate.
    pub(super) fn going(&self, positions: &[usize]) -> Option<Undoing<'_>> {
        let path = &self.change.path;
        let (position, shown) = most_telling(path, &self.change.old, positions)?;
        let hunk = self.hunks().iter().find(|hunk| hunk.old.contains(&position))?;
        let line = (hunk.new.start + 1).min(self.after().len()).max(1);
        let found =
            Undoing { kind: Kind::Drop, path, line, evidence: shown.text, removed: true, is_certain: false };
        does_something(&shown).then_some(found)
    }
}

/// Whether a line calls, compares or assigns something. `static void` and `@staticmethod` do not.
fn does_something(line: &SourceLine) -> bool {
    let has_name = Passage::read([line]).units.iter().any(|unit| unit.role() != UnitRole::Fixed);
    let is_annotation = line.code.trim_start().starts_with('@') && !line.code.contains('(');
    has_name && !is_annotation
}

/// The first of these lines that does something, or else the first.
fn most_telling<'t>(path: &str, source: &'t str, positions: &[usize]) -> Option<(usize, SourceLine<'t>)> {
    positions.first()?;
    let all = source_lines::read(path, source);
    let mut lines = positions.iter().filter_map(|position| Some((*position, *all.get(*position)?)));
    lines.clone().find(|(_, line)| does_something(line)).or_else(|| lines.next())
}
