//! A change, held against a version of its file that has drifted away from the one it was made in.

use std::collections::HashSet;
use std::ops::Range;

use super::diff::{self, FileChange, Hunk};
use crate::protocol::text::is_word_char;

/// So many lines on either side of a hunk are looked at for what is in its way.
const REACH: usize = 2;
/// A change that was adapted by hand stands within so many lines of its own place.
const SURROUNDINGS: usize = 6;
/// A line of fewer words is like too many others.
const FEWEST_WORDS: usize = 3;
/// A longer stretch that differs was written anew, and only its start is compared.
const LONGEST_DRIFT: usize = 30;

/// Where the other version differs, at the very places of a change. The lines are trimmed.
#[derive(Default)]
pub struct Obstacles<'t> {
    /// The lines that the change found there, and the other version lacks.
    pub lacked: HashSet<&'t str>,
    /// The lines that only the other version has there.
    pub extra: HashSet<&'t str>,
}

/// Git does not merge two hunks that overlap or meet.
fn touch(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}

pub fn obstacles<'t>(change: &'t FileChange, other: &'t str) -> Obstacles<'t> {
    let (found, other) = (diff::lines(&change.old), diff::lines(other));
    let (drift, mut obstacles) = (diff::hunks(&found, &other), Obstacles::default());
    let trimmed = |lines: &[&'t str]| Vec::from_iter(lines.iter().map(|line| line.trim()));
    for own in change.hunks() {
        for hunk in drift.iter().filter(|hunk| touch(&hunk.old, &own.old)) {
            let close = hunk.old.start.max(own.old.start.saturating_sub(REACH))
                ..hunk.old.end.min(own.old.end + REACH);
            let (close, all) = (trimmed(&found[close]), trimmed(&found[hunk.old.clone()]));
            let has_words = |line: &&&str| line.contains(char::is_alphanumeric);
            let telling = if close.iter().any(|line| has_words(&line)) { close } else { all };
            obstacles.lacked.extend(telling.iter().filter(has_words));
            if hunk.old.is_empty() {
                obstacles.extra.extend(trimmed(&other[hunk.new.clone()]).iter().filter(has_words));
            }
        }
    }
    obstacles
}

/// Whether the other version is just as the change found it, in and around each of its hunks.
pub fn is_untouched(change: &FileChange, other: &str) -> bool {
    let (found, left) = (diff::lines(&change.old), diff::lines(&change.new));
    let drift = diff::hunks(&found, &diff::lines(other));
    // The surroundings end one line outside the hunk's own block.
    let around = |own: &Hunk| {
        let has_text = |line: &&&str| !line.trim().is_empty();
        let level = found[own.old.clone()]
            .iter()
            .chain(&left[own.new.clone()])
            .filter(has_text)
            .map(|it| depth(it))
            .min();
        let is_outside = |line: &&str| has_text(&line) && Some(depth(line)) < level;
        let reach = |end: Option<usize>| end.map_or(SURROUNDINGS, |end| SURROUNDINGS.min(end + 2));
        let above = reach(found[..own.old.start].iter().rev().take(SURROUNDINGS).position(is_outside));
        let below = reach(found[own.old.end..].iter().take(SURROUNDINGS).position(is_outside));
        own.old.start.saturating_sub(above)..own.old.end + below
    };
    change.hunks().iter().all(|own| !drift.iter().any(|hunk| touch(&hunk.old, &around(own))))
}

fn words<'t>(lines: &[&'t str]) -> HashSet<&'t str> {
    lines.iter().flat_map(|line| line.split(|c| !is_word_char(c))).filter(|word| !word.is_empty()).collect()
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The three versions of a file, and how the other differs from the one that the change found.
struct Versions<'t> {
    found: Vec<&'t str>,
    left: Vec<&'t str>,
    other: Vec<&'t str>,
    drift: Vec<Hunk>,
}

impl Versions<'_> {
    fn is_kept(&self, line: usize) -> bool {
        !self.drift.iter().any(|hunk| hunk.old.contains(&line))
    }

    /// Whether a line that a hunk replaces is there in other words. That one is much like it, has the words
    /// that the hunk drops, and lacks those that it brings.
    fn has_earlier_form(&self, own: &Hunk, line: usize) -> bool {
        let (before, after) = (words(&self.found[own.old.clone()]), words(&self.left[own.new.clone()]));
        let replaced = words(&self.found[line..=line]);
        let is_earlier = |candidate: usize| {
            let candidate = words(&self.other[candidate..=candidate]);
            let shared = replaced.intersection(&candidate).count();
            shared >= FEWEST_WORDS
                && shared * 3 >= replaced.len().max(candidate.len()) * 2
                && replaced.difference(&after).all(|dropped| candidate.contains(dropped))
                && after.difference(&before).all(|brought| !candidate.contains(brought))
        };
        let mut drift = self.drift.iter().filter(|hunk| hunk.old.contains(&line));
        drift.any(|hunk| hunk.new.clone().take(LONGEST_DRIFT).any(is_earlier))
    }

    /// Whether the block into which a hunk puts lines is there, with the names that they use.
    fn has_block_of(&self, own: &Hunk) -> bool {
        let added = &self.left[own.new.clone()];
        let has_text = |line: &str| !line.trim().is_empty();
        let mut level = added.iter().find(|line| has_text(line)).map_or(0, |line| depth(line));
        let openers = (0..own.old.start).rev().filter(|line| {
            let opens = has_text(self.found[*line]) && depth(self.found[*line]) < level;
            level = if opens { depth(self.found[*line]) } else { level };
            opens
        });
        let (found, other) = (words(&self.found), words(&self.other));
        let is_name = |word: &&str| word.contains('_') || word.chars().skip(1).any(char::is_uppercase);
        let has_names =
            words(added).into_iter().filter(is_name).all(|it| !found.contains(it) || other.contains(it));
        let mut neighbours = own.old.start.saturating_sub(REACH)..self.found.len().min(own.old.end + REACH);
        { openers }.all(|line| self.is_kept(line))
            && has_names
            && neighbours.any(|line| has_text(self.found[line]) && self.is_kept(line))
    }

    fn has_code_of(&self, own: &Hunk) -> bool {
        let replaced =
            Vec::from_iter(own.old.clone().filter(|line| !words(&self.found[*line..=*line]).is_empty()));
        let is_there = |line: &&usize| self.is_kept(**line) || self.has_earlier_form(own, **line);
        match replaced.len() {
            0 => self.has_block_of(own),
            all => replaced.iter().filter(is_there).count() * 2 > all,
        }
    }
}

/// Whether the other versions of some files have the code at most places of a change, be it in an earlier form.
/// What it does at the top level, such as an import, counts only if it does nothing else.
pub fn have_code_of<'t>(files: impl Iterator<Item = (&'t FileChange, &'t str)>) -> bool {
    let (mut inner, mut outer) = (Vec::new(), Vec::new());
    for (change, other) in files {
        let (found, left, other) = (diff::lines(&change.old), diff::lines(&change.new), diff::lines(other));
        let versions = Versions { drift: diff::hunks(&found, &other), found, left, other };
        for own in change.hunks() {
            let lines = versions.found[own.old.clone()].iter().chain(&versions.left[own.new.clone()]);
            let Some(least) = lines.filter(|line| !line.trim().is_empty()).map(|line| depth(line)).min()
            else {
                continue;
            };
            if least > 0 { &mut inner } else { &mut outer }.push(versions.has_code_of(&own));
        }
    }
    let places = if inner.is_empty() { outer } else { inner };
    places.iter().filter(|is_there| **is_there).count() * 2 > places.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FOUND: &str = "start()\nsum += table.width_of(letter, font)\nfinish()\n";

    #[test]
    fn a_reworded_line_is_an_earlier_form_if_it_has_the_fault() {
        let fix = FileChange::new("a.py", FOUND.into(), FOUND.replace("width_of", "visible_width"));
        for (other, expected) in [
            (FOUND.replace("sum", "total"), true),
            (FOUND.replace("width_of", "size_of"), false),
            ("start()\nfinish()\n".to_owned(), false),
        ] {
            assert_eq!(have_code_of([(&fix, other.as_str())].into_iter()), expected, "{other}");
        }
    }

    #[test]
    fn an_added_line_needs_the_block_that_it_is_put_in() {
        let other = "def send():\n    push()\n    count()\n";
        let found = other.replace("    count", "    if is_urgent:\n        ring()\n    count");
        for (added, expected) in
            [("    flush()\n", true), ("        flush()\n", false), ("    log(is_urgent)\n", false)]
        {
            let fix = FileChange::new(
                "a.py",
                found.clone(),
                found.replace("ring()\n", &format!("ring()\n{added}")),
            );
            assert_eq!(have_code_of([(&fix, other)].into_iter()), expected, "{added}");
        }
    }

    #[test]
    fn only_a_difference_that_touches_the_change_is_in_its_way() {
        let fix = FileChange::new("a.py", FOUND.into(), FOUND.replace("start", "begin"));
        assert!(obstacles(&fix, &FOUND.replace("finish", "end")).lacked.is_empty());
        assert_eq!(obstacles(&fix, &FOUND.replace("sum", "total")).lacked.len(), 1);
        assert_eq!(obstacles(&fix, &FOUND.replace("sum", "log()\nsum")).extra, HashSet::from(["log()"]));
    }
}
