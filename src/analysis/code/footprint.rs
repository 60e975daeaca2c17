//! The lines that a change added and removed, as hashes. A footprint depends on neither commit ids
//! nor line numbers, so it finds a change's code wherever that has gone.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::diff::{self, FileChange, Hunk};
use super::layout;
use super::source_lines::{self, SourceLine};
use crate::protocol::text;

/// A line needs this many letters and digits to be told from others.
const DISTINCTIVE: usize = 8;
/// How many lines on either side of a change tell where it is.
pub const MARGIN: usize = 3;
/// The search for those lines gives up after this many, so that a long new file costs no more.
const FARTHEST_NEIGHBOUR: usize = 200;

/// A line, without what formatters change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Line {
    hash: [u8; 4],
    /// Whether it is code that could be recognised anywhere: no comment, import or trivia.
    pub distinctive: bool,
}

impl Line {
    /// Any text as if it were one distinctive line.
    fn of_text(text: &str) -> Self {
        Self { hash: (text::hash(text) as u32).to_le_bytes(), distinctive: true }
    }

    /// `None` if it has only signs. A line without code is known by its comment.
    pub fn of(line: &SourceLine) -> Option<Self> {
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).take(DISTINCTIVE).count();
        let code = layout::squeezed([line]);
        match letters(&code) {
            0 if letters(line.text) == 0 => None,
            0 => Some(Self {
                distinctive: false,
                ..Self::of_text(&String::from_iter(line.text.split_whitespace()))
            }),
            count => {
                Some(Self { distinctive: count == DISTINCTIVE && !line.is_import(), ..Self::of_text(&code) })
            }
        }
    }
}

/// Each line of a file.
pub fn lines<'a>(file: &str, source: &'a str) -> impl Iterator<Item = Option<Line>> + use<'a> {
    source_lines::read(file, source).into_iter().map(|line| Line::of(&line))
}

/// Whether a sorted list has a line.
pub fn has(lines: &[Line], line: &Line) -> bool {
    lines.binary_search(line).is_ok()
}

pub fn distinctive(lines: &[Line]) -> impl Iterator<Item = &Line> {
    lines.iter().filter(|line| line.distinctive)
}

fn sorted(lines: impl Iterator<Item = Line>) -> Vec<Line> {
    let mut lines: Vec<_> = lines.collect();
    lines.sort_unstable();
    lines.dedup();
    lines
}

/// What a change did to one file. The lists are sorted, and have each line once.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Footprint {
    pub path: String,
    pub added: Vec<Line>,
    pub removed: Vec<Line>,
    /// Lines that it put here, and that stay when it is undone: those that came from another file,
    /// and the tests that a Rust file has beside the changed code.
    pub also_written: Vec<Line>,
    /// The lines just around the change.
    pub near: Vec<Line>,
    /// For a change to no distinctive line, as when two calls swap places, a statement leaves its loop or a comma is added.
    pub reordering: Reordering,
    /// The hashes of the whole file before and after.
    pub versions: (u64, u64),
    /// Whether more changed than layout, comments and the file's own tests.
    pub changes_code: bool,
}

/// The pairs of neighbouring lines of code that a change makes, and those that it parts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reordering {
    pub joined: Vec<Line>,
    pub parted: Vec<Line>,
}

/// Each two neighbouring lines of code as one, with how much deeper the second is than the statement before it.
/// Each comes with the position of its second line.
pub(super) fn pairs(lines: &[SourceLine], stretch: Range<usize>) -> Vec<(usize, Line)> {
    let mut depth = lines[..stretch.start].iter().rev().find_map(|line| line.depth).unwrap_or(0);
    let (mut pairs, mut previous) = (Vec::new(), None);
    for position in stretch.filter(|position| lines[*position].has_code()) {
        let step =
            lines[position].depth.map_or(0, |own| own.wrapping_sub(std::mem::replace(&mut depth, own)));
        let code = layout::exact(lines, position);
        pairs.extend(previous.map(|above| (position, Line::of_text(&format!("{above}\n{step} {code}")))));
        previous = Some(code);
    }
    pairs
}

impl Reordering {
    pub fn of(change: &FileChange) -> Self {
        let [old, new] = source_lines::of_change(change);
        // Beyond the first line of code on either side of the change, the pairs are the same.
        let (start, end) = diff::shared_ends(&old, &new);
        let first = old[..start].iter().rposition(SourceLine::has_code).unwrap_or(0);
        let below = old[old.len() - end..].iter().position(SourceLine::has_code).map_or(end, |at| at + 1);
        let mut balance = Balance::new();
        for (lines, sign) in [(&new, 1), (&old, -1)] {
            for (_, pair) in pairs(lines, first..lines.len() - end + below) {
                *balance.entry(pair).or_default() += sign;
            }
        }
        Self {
            joined: select(&balance, |_, count| count > 0),
            parted: select(&balance, |_, count| count < 0),
        }
    }
}

impl Footprint {
    /// How many distinctive lines it added and removed.
    pub fn size(&self) -> usize {
        distinctive(&self.added).chain(distinctive(&self.removed)).count()
    }

    /// Whether it put a line like this one into the file.
    pub fn wrote(&self, line: &Line) -> bool {
        has(&self.added, line) || has(&self.also_written, line)
    }

    /// Whether the lines around a position are those that the change has around it.
    pub fn is_at(&self, lines: &[Option<Line>], position: usize) -> bool {
        let is_other = |line: &&Line| !self.wrote(line) && !has(&self.removed, line);
        let above = lines[..position].iter().rev().take(FARTHEST_NEIGHBOUR).flatten().filter(is_other);
        let below = lines[position + 1..].iter().take(FARTHEST_NEIGHBOUR).flatten().filter(is_other);
        let around: Vec<_> = above.take(MARGIN).chain(below.take(MARGIN)).collect();
        let shared = around.iter().filter(|line| has(&self.near, line)).count();
        self.near.is_empty() || shared * 2 >= around.len().min(self.near.len()).max(1)
    }
}

/// For each line, how many more of it there are afterwards.
type Balance = HashMap<Line, i32>;

fn select(balance: &Balance, keep: impl Fn(&Line, i32) -> bool) -> Vec<Line> {
    sorted(balance.iter().filter(|(line, count)| keep(line, **count)).map(|(line, _)| *line))
}

/// The hash of a whole text, apart from its line ends.
fn version(lines: &[SourceLine]) -> u64 {
    lines
        .iter()
        .fold(0, |sum: u64, line| sum.rotate_left(5).wrapping_mul(31) ^ text::hash(line.text.trim_end()))
}

/// The diff of one file, before it is known which lines only moved between files.
#[derive(Default)]
struct FileDiff {
    balance: Balance,
    /// The lines that it adds to the file's own tests, if it changes other code too.
    in_tests: Vec<Line>,
    near: Vec<Line>,
    versions: (u64, u64),
    changes_code: bool,
}

impl FileDiff {
    fn of(change: &FileChange) -> Self {
        let [old, new] = source_lines::of_change(change);
        let hunks = diff::hunks(&old, &new);
        let mut file = Self { versions: (version(&old), version(&new)), ..Self::default() };
        file.changes_code = file.add(&old, &new, &hunks, |line| !line.is_in_tests);
        if file.changes_code {
            let mut tests = Self::default();
            tests.add(&old, &new, &hunks, |line| line.is_in_tests);
            file.in_tests = select(&tests.balance, |_, count| count > 0);
        } else {
            file.add(&old, &new, &hunks, |line| line.is_in_tests);
        }
        file
    }

    /// Adds the difference in those lines that count. Returns whether their code differs.
    fn add(
        &mut self,
        old: &[SourceLine],
        new: &[SourceLine],
        hunks: &[Hunk],
        counts: fn(&SourceLine) -> bool,
    ) -> bool {
        let hash = |line: &SourceLine| counts(line).then(|| Line::of(line)).flatten();
        let mut changes_code = false;
        for hunk in hunks {
            let (before, after) = (&old[hunk.old.clone()], &new[hunk.new.clone()]);
            if !before.iter().chain(after).any(counts) {
                continue;
            }
            changes_code = changes_code
                || layout::meaning(old, hunk.old.clone(), counts)
                    != layout::meaning(new, hunk.new.clone(), counts);
            for (lines, sign) in [(before, -1), (after, 1)] {
                for line in lines.iter().filter_map(hash) {
                    *self.balance.entry(line).or_default() += sign;
                }
            }
            let (above, below) = (new[..hunk.new.start].iter().rev(), new[hunk.new.end..].iter());
            self.near.extend(above.take(FARTHEST_NEIGHBOUR).filter_map(hash).take(MARGIN));
            self.near.extend(below.take(FARTHEST_NEIGHBOUR).filter_map(hash).take(MARGIN));
        }
        changes_code
    }
}

/// One footprint for each of the changes. A line that only moved is neither added nor removed.
pub fn of(changes: &[FileChange]) -> Vec<Footprint> {
    let files: Vec<_> = changes.iter().map(FileDiff::of).collect();
    let mut total = Balance::new();
    for (line, count) in files.iter().flat_map(|file| &file.balance) {
        *total.entry(*line).or_default() += count;
    }
    let mut footprints = Vec::new();
    for (change, file) in changes.iter().zip(files) {
        let moved_in = select(&file.balance, |line, own| own > 0 && total[line] <= 0);
        footprints.push(Footprint {
            path: change.path.clone(),
            added: select(&file.balance, |line, own| own > 0 && total[line] > 0),
            removed: select(&file.balance, |line, own| own < 0 && total[line] < 0),
            also_written: sorted(moved_in.into_iter().chain(file.in_tests)),
            near: sorted(file.near.into_iter()),
            reordering: Reordering::default(),
            versions: file.versions,
            changes_code: file.changes_code,
        });
    }
    if footprints.iter().all(|footprint| !footprint.changes_code || footprint.size() == 0) {
        for (footprint, change) in footprints.iter_mut().zip(changes).filter(|(it, _)| it.changes_code) {
            footprint.reordering = Reordering::of(change);
        }
    }
    footprints
}

/// The files that lose lines which a new file of the same change has.
pub fn origins(changes: &[FileChange], born: &str) -> Vec<String> {
    /// Fewer lines in common are chance.
    const FEWEST_LINES: usize = 3;
    let Some(new) = changes.iter().find(|change| change.path == born) else { return Vec::new() };
    let gained = select(&FileDiff::of(new).balance, |line, count| line.distinctive && count > 0);
    let gives = |change: &&FileChange| {
        select(&FileDiff::of(change).balance, |line, count| count < 0 && has(&gained, line)).len()
            >= FEWEST_LINES
    };
    changes.iter().filter(gives).map(|change| change.path.clone()).collect()
}
