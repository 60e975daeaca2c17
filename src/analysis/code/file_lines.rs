//! Which past change wrote a line of a file.

use std::collections::HashMap;

use super::footprint::{self, Footprint, Line, distinctive};

/// A comment or an import of this length, if it is there only once, tells who wrote it.
const TELLING_LENGTH: usize = 24;

/// A file as it is now, or as it is before an edit. Positions count from 0.
#[derive(Clone)]
pub struct FileLines {
    pub lines: Vec<Option<Line>>,
    /// Whether each line is long enough to tell who wrote it, even as a comment.
    is_long: Vec<bool>,
    counts: HashMap<Line, usize>,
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
        }
    }

    /// Whether a change wrote the line at this position, and not just one like it elsewhere.
    pub fn is_written_by(&self, change: &Footprint, position: usize) -> bool {
        let Some(line) = self.lines[position].filter(|line| change.wrote(line)) else { return false };
        let is_unmistakable = self.counts[&line] == 1 && (line.distinctive || self.is_long[position]);
        is_unmistakable || change.is_at(&self.lines, position)
    }

    /// The first line that a change wrote, counted from 1.
    pub fn first_line_of(&self, change: &Footprint) -> Option<usize> {
        (0..self.lines.len())
            .find(|position| self.is_written_by(change, *position))
            .map(|position| position + 1)
    }

    /// How many of these lines are distinctive, and here.
    pub fn count_of(&self, lines: &[Line]) -> usize {
        distinctive(lines).filter(|line| self.counts.contains_key(line)).count()
    }

    /// Whether most of what a change wrote is still here. One that only removed lines holds while they stay away.
    pub fn still_has(&self, change: &Footprint) -> bool {
        match distinctive(&change.added).count() {
            0 => {
                self.count_of(&change.near) > 0
                    && self.count_of(&change.removed) * 2 < distinctive(&change.removed).count()
            }
            written => self.count_of(&change.added) * 2 > written,
        }
    }
}
