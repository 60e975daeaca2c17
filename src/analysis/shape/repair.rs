//! One place where a commit replaced some units by others.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::unit::{Passage, Unit};
use crate::analysis::code::diff::{self, FileChange, Hunk};
use crate::analysis::code::roles::Roles;
use crate::analysis::code::source_lines::{self, SourceLine};

/// How many units are kept on either side of what changed.
const FLANK: usize = 40;
/// How many lines are read to get those. Some are comments, or empty.
pub const FLANK_LINES: usize = 16;
/// Hunks with fewer letters and signs between them are one edit.
const LEAST_GAP: usize = 12;
/// More units than this are new work, and no repair.
const LONGEST: usize = 600;
const MOST_PER_COMMIT: usize = 24;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repair {
    pub path: String,
    /// The line where it starts before the commit, and after it. Lines count from 1.
    pub old_line: usize,
    pub new_line: usize,
    /// Whether it changes the inside of something, and does not only declare or annotate.
    pub is_in_body: bool,
    left: Vec<Unit>,
    pub before: Vec<Unit>,
    pub after: Vec<Unit>,
    right: Vec<Unit>,
}

/// One side of a repair, with the code around it.
pub struct Excerpt {
    pub units: Vec<Unit>,
    /// The part that the other side does not have. It is empty if the other side only adds to this.
    pub core: Range<usize>,
    /// The positions of the names and literals that are nowhere in the other side.
    pub own: Vec<usize>,
}

impl Repair {
    pub fn excerpt_before(&self) -> Excerpt {
        self.excerpt(&self.before, &self.after)
    }

    pub fn excerpt_after(&self) -> Excerpt {
        self.excerpt(&self.after, &self.before)
    }

    fn excerpt(&self, side: &[Unit], other: &[Unit]) -> Excerpt {
        let units = [&self.left, side, &self.right].concat();
        let core = self.left.len()..self.left.len() + side.len();
        let is_shared =
            |unit: &Unit| other.contains(unit) || self.left.contains(unit) || self.right.contains(unit);
        let own = core.clone().filter(|at| units[*at].is_telling() && !is_shared(&units[*at])).collect();
        Excerpt { units, core, own }
    }

    /// How many units it removed and added.
    pub fn size(&self) -> usize {
        self.before.len() + self.after.len()
    }

    /// Whether two repairs do the same, names apart.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_same =
            |a: &[Unit], b: &[Unit]| a.iter().map(|unit| unit.shape()).eq(b.iter().map(|unit| unit.shape()));
        is_same(&self.before, &other.before) && is_same(&self.after, &other.after)
    }

    pub fn only_adds(&self) -> bool {
        self.before.is_empty()
    }
}

/// The repairs that a commit made to the program itself or, if it changed none of that, to other code.
pub fn of(changes: &[FileChange], roles: &Roles) -> Vec<Repair> {
    let changes_source = changes.iter().any(|change| roles.of(&change.path).is_source);
    let counts = |change: &&FileChange| {
        let role = roles.of(&change.path);
        role.is_code
            && (role.is_source || !changes_source)
            && !change.old.is_empty()
            && !change.new.is_empty()
    };
    changes.iter().filter(counts).flat_map(in_file).take(MOST_PER_COMMIT).collect()
}

fn in_file(change: &FileChange) -> Vec<Repair> {
    let path = change.path.as_str();
    let [old, new] = [&change.old, &change.new].map(|text| source_lines::without_tests(path, text));
    let is_only_imports = |hunk: &Hunk| {
        let mut lines = old[hunk.old.clone()].iter().chain(&new[hunk.new.clone()]);
        lines.all(|line| !line.has_code() || line.is_import())
    };
    let mut hunks = diff::hunks(&old, &new);
    hunks.retain(|hunk| !is_only_imports(hunk));
    let is_close = |above: &Hunk, below: &Hunk| {
        old[above.old.end..below.old.start].iter().map(|line| line.text.trim().len()).sum::<usize>()
            < LEAST_GAP
    };
    let edits = diff::joined(&hunks, is_close);
    edits.iter().take(MOST_PER_COMMIT).filter_map(|hunk| repair(path, (&old, &new), hunk)).collect()
}

fn is_in_body(before: &[SourceLine], after: &[SourceLine]) -> bool {
    const DECLARING: [&str; 6] = ["fn", "def", "func", "impl", "class", "struct"];
    let is_statement = |line: &SourceLine| {
        line.text.starts_with([' ', '\t'])
            && line.tokens().next().is_some_and(|first| !["#", "@"].contains(&first.text))
    };
    let declares = |line: &SourceLine| {
        line.code.split_whitespace().take(3).any(|word| DECLARING.contains(&word))
            && !line.code.ends_with(';')
    };
    before.iter().chain(after).any(is_statement) && !(before.is_empty() && after.iter().any(declares))
}

fn repair(path: &str, (old, new): (&[SourceLine], &[SourceLine]), hunk: &Hunk) -> Option<Repair> {
    if hunk.old.len().max(hunk.new.len()) > LONGEST {
        return None;
    }
    let first_line = hunk.old.start.saturating_sub(FLANK_LINES);
    let above = &old[first_line..hunk.old.start];
    let below = &old[hunk.old.end..old.len().min(hunk.old.end + FLANK_LINES)];
    let was = Passage::read(&[above, &old[hunk.old.clone()], below].concat());
    let is = Passage::read(&[above, &new[hunk.new.clone()], below].concat());

    // Lines that were added whole stay whole, even if the line after them starts as they do.
    let only_whole_lines = hunk.old.is_empty() || hunk.new.is_empty();
    let (start, end) = if only_whole_lines {
        let start = was.start_of(above.len()).min(is.units.len());
        (start, diff::shared_end(&was.units[start..], &is.units[start..]))
    } else {
        diff::shared_ends(&was.units, &is.units)
    };
    let before = &was.units[start..was.units.len() - end];
    let after = &is.units[start..is.units.len() - end];
    if before == after || before.len().max(after.len()) > LONGEST {
        return None;
    }
    let right = &was.units[was.units.len() - end..];
    let lines_in = |passage: &Passage| passage.line_of(start).saturating_sub(above.len());
    Some(Repair {
        path: path.to_owned(),
        old_line: hunk.old.start + lines_in(&was).min(hunk.old.len().saturating_sub(1)) + 1,
        new_line: hunk.new.start + lines_in(&is).min(hunk.new.len().saturating_sub(1)) + 1,
        is_in_body: is_in_body(&old[hunk.old.clone()], &new[hunk.new.clone()]),
        left: was.units[start.saturating_sub(FLANK)..start].to_vec(),
        before: before.to_vec(),
        after: after.to_vec(),
        right: right[..right.len().min(FLANK)].to_vec(),
    })
}
