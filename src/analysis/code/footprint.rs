//! The lines that a change added and removed, as hashes. A footprint depends on neither commit ids
//! nor line numbers, so it finds a record's code wherever that has gone.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::diff::FileChange;
use super::{remarks, role};
use crate::protocol::text;

/// A line needs this many letters and digits to be told from others.
const DISTINCTIVE: usize = 8;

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
    pub fn of_text(text: &str) -> Self {
        Self { hash: (text::hash(text) as u32).to_le_bytes(), distinctive: true }
    }
}

fn hashed(file: &str, is_prose: bool, text: &str) -> Option<Line> {
    let letters = text.chars().filter(|c| c.is_alphanumeric()).take(DISTINCTIVE).count();
    let distinctive =
        letters == DISTINCTIVE && (is_prose || !(remarks::is_comment(file, text) || is_import(text)));
    (letters > 0).then(|| Line { distinctive, ..Line::of_text(&squeeze(text)) })
}

/// One line of a file, or `None` if it has only signs.
pub fn line(file: &str, text: &str) -> Option<Line> {
    hashed(file, role::is_prose(file), text)
}

/// Each line of a file.
pub fn lines<'a>(file: &'a str, source: &'a str) -> impl Iterator<Item = Option<Line>> + 'a {
    let is_prose = role::is_prose(file);
    source.lines().map(move |text| hashed(file, is_prose, text))
}

/// The hash of a whole text, apart from its line ends.
pub fn whole(source: &str) -> u64 {
    text::hash(source.lines().flat_map(|line| [line.trim_end(), "\n"]).collect::<String>())
}

/// What a change did to one file. The lists are sorted, and have each line once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub path: String,
    pub added: Vec<Line>,
    pub removed: Vec<Line>,
    /// Lines that came from another file of the same change.
    pub arrived: Vec<Line>,
    /// The hashes of the whole file before and after.
    pub ends: (u64, u64),
}

/// For each line, how many more of it the file has afterwards.
fn balance(change: &FileChange) -> HashMap<Line, i32> {
    let (old, new): (Vec<_>, Vec<_>) = (change.old.lines().collect(), change.new.lines().collect());
    let (start, end) = super::diff::shared_ends(&old, &new);
    // Lines that stand as they were cancel out before they are squeezed, which is most of the work.
    let mut as_written: HashMap<&str, i32> = HashMap::new();
    for (side, sign) in [(&new, 1), (&old, -1)] {
        for text in &side[start..side.len() - end] {
            *as_written.entry(text).or_default() += sign;
        }
    }
    let (mut balance, is_prose) = (HashMap::new(), role::is_prose(&change.path));
    for (text, count) in as_written.into_iter().filter(|(_, count)| *count != 0) {
        if let Some(line) = hashed(&change.path, is_prose, text) {
            *balance.entry(line).or_default() += count;
        }
    }
    balance.retain(|_, count| *count != 0);
    balance
}

/// One mark for each of the changes. A line that only moved is neither added nor removed.
pub fn of(changes: &[FileChange]) -> Vec<Mark> {
    let balances: Vec<_> = changes.iter().map(balance).collect();
    let mut total: HashMap<Line, i32> = HashMap::new();
    balances.iter().flatten().for_each(|(line, count)| *total.entry(*line).or_default() += count);
    let mark = |(change, balance): (&FileChange, &HashMap<Line, i32>)| {
        let select = |keep: fn(i32, i32) -> bool| {
            let mut lines: Vec<_> = balance
                .iter()
                .filter(|(line, own)| keep(**own, total[line]))
                .map(|(line, _)| *line)
                .collect();
            lines.sort_unstable();
            lines
        };
        Mark {
            path: change.path.clone(),
            added: select(|own, total| own > 0 && total > 0),
            removed: select(|own, total| own < 0 && total < 0),
            arrived: select(|own, total| own > 0 && total <= 0),
            ends: (whole(&change.old), whole(&change.new)),
        }
    };
    changes.iter().zip(&balances).map(mark).collect()
}

/// The files that lose lines which a new file of the same change has.
pub fn origins(changes: &[FileChange], born: &str) -> Vec<String> {
    /// Fewer lines in common are chance.
    const FEWEST_LINES: usize = 3;
    let Some(new) = changes.iter().find(|change| change.path == born) else { return Vec::new() };
    let gained = balance(new);
    let gives = |change: &&FileChange| {
        let lost = balance(change).into_iter().filter(|(line, count)| line.distinctive && *count < 0);
        lost.filter(|(line, _)| gained.get(line).is_some_and(|count| *count > 0)).count() >= FEWEST_LINES
    };
    changes.iter().filter(gives).map(|change| change.path.clone()).collect()
}

/// Whether a sorted list has a line.
pub fn has(lines: &[Line], line: &Line) -> bool {
    lines.binary_search(line).is_ok()
}
