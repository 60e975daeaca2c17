//! The lines that a change added and removed, as hashes. A footprint depends on neither commit ids
//! nor line numbers, so it finds a change's code wherever that has gone.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::diff::{self, FileChange};
use super::{comments, file_names};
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

/// A text without white space, commas and semicolons, and with one kind of quote.
pub fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    for c in text.trim_start().chars().filter(|c| !c.is_whitespace() && !matches!(c, ',' | ';')) {
        squeezed.push(if c == '\'' { '"' } else { c });
    }
    squeezed
}

pub fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    ["import ", "from ", "use ", "pub use ", "#include", "extern crate "]
        .iter()
        .any(|word| line.starts_with(word))
        || line.contains("require(")
}

impl Line {
    /// Any text as if it were one distinctive line.
    fn of_text(text: &str) -> Self {
        Self { hash: (text::hash(text) as u32).to_le_bytes(), distinctive: true }
    }
}

fn hashed(file: &str, is_prose: bool, text: &str) -> Option<Line> {
    let letters = text.chars().filter(|c| c.is_alphanumeric()).take(DISTINCTIVE).count();
    let distinctive =
        letters == DISTINCTIVE && (is_prose || !(comments::is_comment(file, text) || is_import(text)));
    (letters > 0).then(|| Line { distinctive, ..Line::of_text(&squeeze(text)) })
}

/// One line of a file, or `None` if it has only signs.
pub fn line(file: &str, text: &str) -> Option<Line> {
    hashed(file, file_names::is_prose(file), text)
}

/// Each line of a file.
pub fn lines<'a>(file: &'a str, source: &'a str) -> impl Iterator<Item = Option<Line>> + 'a {
    let is_prose = file_names::is_prose(file);
    source.lines().map(move |text| hashed(file, is_prose, text))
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
    /// For a change to no distinctive line, as when two calls swap places.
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

impl Reordering {
    pub fn of(change: &FileChange) -> Self {
        let (old, new) = (diff::lines(&change.old), diff::lines(&change.new));
        let code = |line: &&str| {
            Some(squeeze(line)).filter(|code| !code.is_empty() && !comments::is_comment(&change.path, line))
        };
        // Beyond the first line of code on either side of the change, the pairs are the same.
        let (start, end) = diff::shared_ends(&old, &new);
        let (above, below) =
            (old[..start].iter().rev().find_map(code), old[old.len() - end..].iter().find_map(code));
        let mut balance = Balance::new();
        for (lines, sign) in [(&new, 1), (&old, -1)] {
            let between = lines[start..lines.len() - end].iter().filter_map(code);
            let code: Vec<_> = above.clone().into_iter().chain(between).chain(below.clone()).collect();
            for pair in code.windows(2) {
                *balance.entry(Line::of_text(&pair.join("\n"))).or_default() += sign;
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
fn version(lines: &[&str]) -> u64 {
    lines.iter().fold(0, |sum: u64, line| sum.rotate_left(5).wrapping_mul(31) ^ text::hash(line.trim_end()))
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
        let (path, is_prose) = (change.path.as_str(), file_names::is_prose(&change.path));
        let (old, new) = (diff::lines(&change.old), diff::lines(&change.new));
        let start_of_tests = |source: &str, all: usize| match file_names::without_inline_tests(path, source) {
            code if code.len() == source.len() => all,
            code => code.lines().count(),
        };
        let (old_code, old_tests) = old.split_at(start_of_tests(&change.old, old.len()));
        let (new_code, new_tests) = new.split_at(start_of_tests(&change.new, new.len()));
        let mut file = Self { versions: (version(&old), version(&new)), ..Self::default() };
        file.changes_code = file.add(path, is_prose, old_code, new_code);
        if file.changes_code {
            let mut tests = Self::default();
            tests.add(path, is_prose, old_tests, new_tests);
            file.in_tests = select(&tests.balance, |_, count| count > 0);
        } else {
            file.add(path, is_prose, old_tests, new_tests);
        }
        file
    }

    /// Adds the difference between two stretches of a file. Returns whether their code differs.
    fn add(&mut self, path: &str, is_prose: bool, old: &[&str], new: &[&str]) -> bool {
        let hash = |text: &&str| hashed(path, is_prose, text);
        let code = |lines: &[&str]| -> String {
            lines.iter().filter(|line| !comments::is_comment(path, line)).map(|line| squeeze(line)).collect()
        };
        let mut changes_code = false;
        for hunk in diff::hunks(old, new) {
            let (before, after) = (&old[hunk.old], &new[hunk.new.clone()]);
            changes_code = changes_code || code(before) != code(after);
            for (lines, sign) in [(before, -1), (after, 1)] {
                for line in lines.iter().filter_map(hash) {
                    *self.balance.entry(line).or_default() += sign;
                }
            }
            self.near.extend(new[..hunk.new.start].iter().rev().filter_map(hash).take(MARGIN));
            self.near.extend(new[hunk.new.end..].iter().filter_map(hash).take(MARGIN));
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
