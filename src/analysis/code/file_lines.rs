//! Which past change wrote a line of a file.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::footprint::{self, Footprint, Line, distinctive, has};
use super::source_lines;

/// A comment or an import of this length, if it is there only once, tells who wrote it.
const TELLING_LENGTH: usize = 24;

/// A file as it is now, or as it is before an edit. Positions count from 0.
#[derive(Clone)]
pub struct FileLines {
    pub lines: Vec<Option<Line>>,
    /// Whether each line is long enough to tell who wrote it, even as a comment.
    is_long: Vec<bool>,
    counts: HashMap<Line, usize>,
    file: String,
    source: String,
    pairs: OnceCell<Vec<(usize, Line)>>,
}

impl FileLines {
    pub fn new(file: &str, source: &str) -> Self {
        let lines: Vec<_> = footprint::lines(file, source).collect();
        let mut counts = HashMap::new();
        lines.iter().flatten().for_each(|line| *counts.entry(*line).or_default() += 1);
        Self {
            lines,
            is_long: source.lines().map(|text| text.trim().len() >= TELLING_LENGTH).collect(),
            counts,
            file: file.to_owned(),
            source: source.to_owned(),
            pairs: OnceCell::new(),
        }
    }

    /// Whether a change wrote the line at this position, and not just one like it elsewhere.
    pub fn is_written_by(&self, change: &Footprint, position: usize) -> bool {
        let Some(line) = self.lines[position].filter(|line| change.wrote(line)) else { return false };
        let is_unmistakable = self.counts[&line] == 1 && (line.distinctive || self.is_long[position]);
        is_unmistakable || change.is_at(&self.lines, position)
    }

    /// The positions of the lines that a change moved, indented or gave another sign, if it did no more than that.
    pub fn rearranged_by(&self, change: &Footprint) -> Vec<usize> {
        let joined = &change.reordering.joined;
        if joined.is_empty() {
            return Vec::new();
        }
        let pairs = self.pairs.get_or_init(|| {
            let lines = source_lines::read(&self.file, &self.source);
            footprint::pairs(&lines, 0..lines.len())
        });
        let is_joined = |at: usize| pairs.get(at).is_none_or(|(_, pair)| has(joined, pair));
        (0..pairs.len()).filter(|at| is_joined(*at) && is_joined(at + 1)).map(|at| pairs[at].0).collect()
    }

    /// The first line that a change wrote, counted from 1.
    pub fn first_line_of(&self, change: &Footprint) -> Option<usize> {
        let written = (0..self.lines.len()).find(|position| self.is_written_by(change, *position));
        written.or_else(|| self.rearranged_by(change).first().copied()).map(|position| position + 1)
    }

    /// How many of these lines are distinctive, and here.
    pub fn count_of(&self, lines: &[Line]) -> usize {
        distinctive(lines).filter(|line| self.counts.contains_key(line)).count()
    }

    /// Whether most of what a change wrote is still here. One that only removed lines holds while they stay away.
    pub fn still_has(&self, change: &Footprint) -> bool {
        match distinctive(&change.added).count() {
            0 if change.size() == 0 => self.first_line_of(change).is_some(),
            0 => {
                self.count_of(&change.near) > 0
                    && self.count_of(&change.removed) * 2 < distinctive(&change.removed).count()
            }
            written => self.count_of(&change.added) * 2 > written,
        }
    }
}
