//! The one search for patterns in files. Each file is read once, however many patterns there are.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;

use super::{Haystack, PatternPair};

/// Which of a record's two patterns is looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Which {
    Bad,
    Good,
}

pub struct Search<'a> {
    patterns: Vec<PatternPair<'a>>,
    which: Which,
    /// Finds the token that every match of a pattern has. `None` if there is no pattern.
    cues: Option<AhoCorasick>,
    /// For each cue, the position of its pattern.
    owners: Vec<usize>,
}

impl<'a> Search<'a> {
    pub fn new(patterns: Vec<PatternPair<'a>>, which: Which) -> Self {
        let (mut cues, mut owners) = (Vec::new(), Vec::new());
        for (position, pair) in patterns.iter().enumerate() {
            let pattern = if which == Which::Bad { pair.bad } else { pair.good };
            let Some(cue) = pattern.and_then(|pattern| pattern.cue()) else { continue };
            // Both kinds of quote are one token.
            for spelling in [cue].into_iter().chain((cue == "\"").then_some("'")) {
                cues.push(spelling);
                owners.push(position);
            }
        }
        let cues = (!cues.is_empty()).then(|| AhoCorasick::new(cues).expect("patterns are limited in size"));
        Self { patterns, which, cues, owners }
    }

    pub fn is_empty(&self) -> bool {
        self.cues.is_none()
    }

    /// The position of each wanted pattern that a file has, with each line that has it, counted from 1.
    pub fn in_file(
        &self,
        file: &str,
        source: &str,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<(usize, usize)> {
        let cued = self.cues.iter().flat_map(|cues| cues.find_overlapping_iter(source));
        let candidates: BTreeSet<_> = cued.map(|cue| self.owners[cue.pattern().as_usize()]).collect();
        let (haystack, mut found) = (Haystack::new(file, source), Vec::new());
        for position in candidates.into_iter().filter(|position| is_wanted(*position)) {
            let spots = match self.which {
                Which::Bad => self.patterns[position].bad_in(&haystack),
                Which::Good => self.patterns[position].good_in(&haystack),
            };
            found.extend(spots.iter().map(|spot| (position, spot.line())));
        }
        found
    }
}
