//! Whether some files, on another branch than a change's own, are as before that change or as after it.

use super::file_lines::FileLines;
use super::footprint::{Footprint, Line, distinctive, has};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Before,
    /// They have it, perhaps adapted by hand.
    After,
    /// They never had that code, or have rewritten it.
    Neither,
}

/// Of some distinctive lines, how many there are and how many were found.
#[derive(Clone, Copy, Default)]
struct Share {
    found: usize,
    all: usize,
}

impl Share {
    fn add(&mut self, lines: &[Line], found: usize) {
        self.all += distinctive(lines).count();
        self.found += found;
    }

    fn is_most(self) -> bool {
        self.found * 2 > self.all
    }

    fn is_half(self) -> bool {
        self.found > 0 && self.found * 2 >= self.all
    }
}

#[derive(Default)]
pub struct Tally {
    added: Share,
    removed: Share,
    near: Share,
}

/// The positions of these distinctive lines where the change was made, one for each line.
fn in_place(change: &Footprint, lines: &[Line], file: &FileLines) -> Vec<usize> {
    let is_one =
        |position: &usize| file.lines[*position].is_some_and(|line| line.distinctive && has(lines, &line));
    let mut seen = std::collections::HashSet::new();
    let positions =
        (0..file.lines.len()).filter(is_one).filter(|position| change.is_at(&file.lines, *position));
    positions.filter(|position| seen.insert(file.lines[*position])).collect()
}

impl Tally {
    /// Counts one file of the change, which may not be here. Returns a line of it that the change is about.
    pub fn add(&mut self, change: &Footprint, file: Option<&FileLines>) -> Option<usize> {
        let found = |lines: &[Line]| file.map(|file| in_place(change, lines, file)).unwrap_or_default();
        let removed = found(&change.removed);
        self.added.add(&change.added, found(&change.added).len());
        self.removed.add(&change.removed, removed.len());
        self.near.add(&change.near, file.map_or(0, |file| file.count_of(&change.near)));
        let neighbour = || {
            file?
                .lines
                .iter()
                .position(|line| line.is_some_and(|line| line.distinctive && has(&change.near, &line)))
        };
        removed.first().copied().or_else(neighbour).map(|position| position + 1)
    }

    pub fn version(&self) -> Version {
        let Self { added, removed, near } = self;
        let only_removes = added.all == 0 && removed.all > 0;
        if (added.is_most() && !removed.is_most()) || (only_removes && removed.found == 0 && near.is_most()) {
            Version::After
        } else if removed.is_half() || (removed.all == 0 && near.is_most()) {
            Version::Before
        } else {
            Version::Neither
        }
    }
}
