//! Where a record's patterns are in the files.

use serde::Serialize;

use super::snapshot::Snapshot;
use crate::Result;
use crate::analysis::code::pattern::{CodePattern, Haystack, PatternPair, Spot};
use crate::analysis::code::role;

/// A place where a pattern matches.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PatternMatch {
    /// The file.
    pub path: String,
    /// The line, counted from 1.
    pub line: usize,
    /// Whether it is the bad pattern, and not the good one.
    pub is_bad: bool,
}

impl Snapshot<'_> {
    fn sightings(
        &self,
        pattern: Option<CodePattern>,
        is_bad: bool,
        is_wanted: &dyn Fn(&str) -> bool,
        find: impl Fn(&Haystack) -> Vec<Spot>,
    ) -> Result<Vec<PatternMatch>> {
        let Some(cue) = pattern.and_then(|pattern| pattern.cue()) else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for file in self.containing(cue)?.into_iter().filter(|file| is_wanted(file)) {
            let source = self.text(&file).unwrap_or_default();
            let spots = find(&Haystack::new(&file, &source));
            found.extend(spots.iter().map(|spot| PatternMatch {
                path: file.clone(),
                line: spot.line(),
                is_bad,
            }));
        }
        Ok(found)
    }

    /// The bad pattern in all code, and in the other files that `is_named`.
    pub fn bad_sightings(
        &self,
        patterns: &PatternPair,
        is_named: impl Fn(&str) -> bool,
    ) -> Result<Vec<PatternMatch>> {
        let is_wanted = |file: &str| role::is_code(file) || is_named(file);
        self.sightings(patterns.bad, true, &is_wanted, |haystack| patterns.bad_in(haystack))
    }

    pub fn good_sightings(
        &self,
        patterns: &PatternPair,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<PatternMatch>> {
        self.sightings(patterns.good, false, &is_wanted, |haystack| patterns.good_in(haystack))
    }
}
