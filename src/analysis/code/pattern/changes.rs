//! Which of a pattern's places a change brings about, and which of them do the program's work.

use std::collections::BTreeSet;

use super::{Haystack, PatternPair, Spot};
use crate::analysis::code::diff::{self, Hunk};
use crate::analysis::code::source_lines::{self, SourceLine};
use crate::protocol::digest::lexer::Kind;

/// A line that moves and loses one of its words is still the same place if it keeps this many.
const FEWEST_KEPT: usize = 4;
/// A place that comes is compared with this many of those that go. Places that move together keep their order.
const MOST_ORIGINS: usize = 200;

/// The words and strings on the first line of a place.
fn words<'a>(lines: &[SourceLine<'a>], spot: &Spot) -> BTreeSet<&'a str> {
    let tokens = lines.get(spot.line() - 1).into_iter().flat_map(SourceLine::tokens);
    tokens.filter(|token| token.kind != Kind::Sign).map(|token| token.text).collect()
}

fn is_same_place(left: &BTreeSet<&str>, arrived: &BTreeSet<&str>) -> bool {
    let kept = left.intersection(arrived).count();
    left == arrived || (kept >= FEWEST_KEPT && kept + 1 >= left.len())
}

/// The places that lie in each hunk, or run into it. `lines` gives a hunk's lines on the side of those places.
fn by_hunk(spots: Vec<Spot>, hunks: &[Hunk], lines: fn(&Hunk) -> &std::ops::Range<usize>) -> Vec<Vec<Spot>> {
    let mut groups = vec![Vec::new(); hunks.len()];
    for spot in spots {
        let nearest = hunks.partition_point(|hunk| lines(hunk).end < spot.line());
        if hunks.get(nearest).is_some_and(|hunk| lines(hunk).start < *spot.lines.end()) {
            groups[nearest].push(spot);
        }
    }
    groups
}

impl PatternPair<'_> {
    /// The places that the bad pattern gains. One that is edited where it stands is none, and nor is one that
    /// moves with a small edit. A place that is mended does not make up for another.
    pub fn bad_added(&self, before: &Haystack, after: &Haystack) -> Vec<Spot> {
        let now = self.bad_in(after);
        let earlier = if now.is_empty() { Vec::new() } else { self.bad_in(before) };
        if earlier.is_empty() {
            return now;
        }
        let [old, new] = [before, after].map(|side| source_lines::read(after.file, side.source));
        let (hunks, surplus) = (diff::hunks(&old, &new), now.len().saturating_sub(earlier.len()));
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        let old_groups = by_hunk(earlier, &hunks, |hunk| &hunk.old);
        for (old_spots, new_spots) in old_groups.iter().zip(by_hunk(now.clone(), &hunks, |hunk| &hunk.new)) {
            gone.extend(old_spots.iter().skip(new_spots.len()).map(|spot| words(&old, spot)));
            come.extend(new_spots.into_iter().skip(old_spots.len()));
        }
        come.retain(|spot| {
            let arrived = words(&new, spot);
            let origin = gone.iter().take(MOST_ORIGINS).position(|left| is_same_place(left, &arrived));
            origin.map(|position| gone.remove(position)).is_none()
        });
        // An edit elsewhere can make code of a string or a comment.
        if come.is_empty() { now.into_iter().take(surplus).collect() } else { come }
    }

    /// The places of the good pattern that are in none of the file's own test modules.
    pub fn good_outside_tests(&self, haystack: &Haystack) -> Vec<Spot> {
        let mut spots = self.good_in(haystack);
        if !spots.is_empty() {
            let lines = source_lines::read(haystack.file, haystack.source);
            spots.retain(|spot| lines.get(spot.line() - 1).is_none_or(|line| !line.is_in_tests));
        }
        spots
    }
}

#[cfg(all(test, feature = "grammars"))]
mod tests {
    use super::super::{CodePattern, Haystack, PatternPair, Spot};

    #[test]
    fn only_a_new_place_is_added() {
        let pair = PatternPair { bad: Some(CodePattern::new("eval(", None)), good: None };
        let before = "eval(a)\nb\nc\nd\n";
        for (after, expected) in [
            ("eval(a, 1)\nb\nc\nd\n", vec![]),
            ("x = (\n eval(a)\n)\nb\nc\nd\n", vec![]),
            ("b\nc\nd\neval(a)\n", vec![]),
            ("parse(a)\nb\nc\nd\neval(e)\n", vec![5]),
            ("b\nc\nd\neval(e)\n", vec![4]),
            ("eval(a)\nb\neval(a)\nc\nd\n", vec![3]),
        ] {
            let added = pair.bad_added(&Haystack::new("a.py", before), &Haystack::new("a.py", after));
            assert_eq!(Vec::from_iter(added.iter().map(Spot::line)), expected, "{after}");
        }
        let [before, after] = ["out = run(eval(a), b)\nc\nd\n", "c\nd\nreturn run(eval(a), b, e)\n"];
        assert!(pair.bad_added(&Haystack::new("a.py", before), &Haystack::new("a.py", after)).is_empty());
    }
}
