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
    text.chars()
        .filter(|c| !c.is_whitespace() && !",;".contains(*c))
        .map(|c| if c == '\'' { '"' } else { c })
        .collect()
}

pub fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    ["import ", "from ", "use ", "pub use ", "#include", "extern crate "]
        .iter()
        .any(|word| line.starts_with(word))
        || line.contains("require(")
}

/// Each line of a file, or `None` for one that has only signs.
pub fn lines<'a>(file: &'a str, source: &'a str) -> impl Iterator<Item = Option<Line>> + 'a {
    let prose = role::is_prose(file);
    source.lines().map(move |line| {
        let letters = line.chars().filter(|c| c.is_alphanumeric()).take(DISTINCTIVE).count();
        let distinctive =
            letters == DISTINCTIVE && (prose || !(remarks::is_comment(file, line) || is_import(line)));
        (letters > 0).then(|| Line { hash: (text::hash(squeeze(line)) as u32).to_le_bytes(), distinctive })
    })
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
pub fn balance(change: &FileChange) -> HashMap<Line, i32> {
    let mut balance = HashMap::new();
    lines(&change.path, &change.new).flatten().for_each(|line| *balance.entry(line).or_default() += 1);
    lines(&change.path, &change.old).flatten().for_each(|line| *balance.entry(line).or_default() -= 1);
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

/// Whether a sorted list has a line.
pub fn has(lines: &[Line], line: &Line) -> bool {
    lines.binary_search(line).is_ok()
}
