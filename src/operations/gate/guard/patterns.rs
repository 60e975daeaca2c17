//! Whether a change adds a record's bad pattern, or removes its good one.

use std::collections::BTreeSet;

use super::edit::{Edit, Edits};
use super::{Confidence, Hit, MatchKind, lesson};
use crate::analysis::code::footprint::{self, Line, has};
use crate::analysis::code::pattern::{PatternPair, Spot};
use crate::analysis::code::role;
use crate::protocol::fold::Entry;
use crate::protocol::path::Pattern;
use crate::repository::memory::Memory;

/// A pattern is part of code that has moved if it is this close to one of the lines that moved.
const NEAR_MOVED_LINE: usize = 6;

/// One record's patterns, held against a change.
struct PatternCheck<'s, 'a> {
    memory: &'s Memory<'s>,
    entry: &'a Entry,
    patterns: PatternPair<'a>,
    edits: &'s Edits<'a>,
}

pub(super) fn find<'a>(memory: &Memory, entry: &'a Entry, edits: &Edits<'a>) -> Vec<Hit<'a>> {
    let check = PatternCheck { memory, entry, patterns: PatternPair::of(&entry.block), edits };
    if check.patterns.both().next().is_none() {
        return Vec::new();
    }
    let hit_in = |edit: &'a Edit<'a>| {
        if check.is_anchored(edit) {
            check.bad_added(edit).or_else(|| check.good_removed(edit))
        } else {
            check.bad_elsewhere(edit)
        }
    };
    edits.all.iter().filter(|edit| check.is_searched(edit)).filter_map(hit_in).collect()
}

impl<'a> PatternCheck<'_, 'a> {
    /// A file that is not code is searched only if the record names it.
    fn is_searched(&self, edit: &Edit) -> bool {
        self.entry.names(&edit.change.path) || role::is_code(&edit.change.path)
    }

    /// A pattern is about the files that its record applies to, or about all if it names none.
    fn is_anchored(&self, edit: &Edit) -> bool {
        self.entry.scope.is_empty() || edit.records.contains(&self.entry.id)
    }

    /// Whether a file comes from outside the record's scope, so that all of it is new there.
    fn moves_into_scope(&self, edit: &Edit) -> bool {
        let was_inside = || self.memory.applies(self.entry, &Pattern::literal(edit.change.old_path.clone()));
        edit.change.old_path != edit.change.path && !self.entry.scope.is_empty() && !was_inside()
    }

    /// The places with the bad pattern, those on added lines first, if there are more than before.
    fn new_spots(&self, edit: &Edit) -> Vec<Spot> {
        let mut spots = self.patterns.bad_in(&edit.after);
        let all_is_new = self.is_anchored(edit) && self.moves_into_scope(edit);
        if spots.is_empty() || (!all_is_new && spots.len() <= self.patterns.bad_in(&edit.before).len()) {
            return Vec::new();
        }
        let added: BTreeSet<_> =
            edit.change.hunks().into_iter().flat_map(|hunk| hunk.new).map(|n| n + 1).collect();
        spots.sort_by_key(|spot| added.range(spot.lines.clone()).next().is_none());
        spots
    }

    fn hit(&self, edit: &'a Edit<'a>, spot: &Spot) -> Option<Hit<'a>> {
        Some(edit.hit(MatchKind::Pattern, spot.line(), (self.patterns.bad?.text, lesson(self.entry))))
    }

    fn bad_added(&self, edit: &'a Edit<'a>) -> Option<Hit<'a>> {
        self.hit(edit, self.new_spots(edit).first()?)
    }

    /// Outside the anchors the pattern is only advice, unless it is in code that comes from inside them.
    fn bad_elsewhere(&self, edit: &'a Edit<'a>) -> Option<Hit<'a>> {
        let spots = self.new_spots(edit);
        let first = spots.first()?;
        let anchored = self.edits.under(&self.entry.id);
        let count = |of: fn(&'a Edit<'a>) -> _| {
            anchored.iter().map(|e| self.patterns.bad_in(of(e)).len()).sum::<usize>()
        };
        let only_moved = count(|edit| &edit.after) < count(|edit| &edit.before);
        if only_moved {
            return None;
        }
        let moved = moved_lines(edit, anchored);
        let is_in_moved_code =
            |spot: &&Spot| moved.iter().any(|line| line.abs_diff(spot.line()) <= NEAR_MOVED_LINE);
        match spots.iter().find(is_in_moved_code) {
            Some(spot) => self.hit(edit, spot),
            None => Some(self.hit(edit, first)?.with(Confidence::Low)),
        }
    }

    fn good_removed(&self, edit: &'a Edit<'a>) -> Option<Hit<'a>> {
        let first = self.patterns.good_in(&edit.before).first()?.line();
        let is_named = self.entry.names(&edit.change.path);
        let (mut before, mut after) = (0, 0);
        for other in self.edits.all.iter().filter(|other| is_named || role::is_code(&other.change.path)) {
            before += self.patterns.good_in(&other.before).len();
            after += self.patterns.good_in(&other.after).len();
        }
        let texts = (self.patterns.good?.text, lesson(self.entry));
        (after < before).then(|| edit.removal(MatchKind::Pattern, first, texts))
    }
}

/// The numbers of the lines in a file that the change takes from one of `origins`.
fn moved_lines(edit: &Edit, origins: &[&Edit]) -> Vec<usize> {
    let had = |origin: &&Edit| {
        footprint::lines(&origin.change.old_path, &origin.change.old).flatten().collect::<Vec<_>>()
    };
    let originals: BTreeSet<Line> = origins.iter().flat_map(had).collect();
    let has_moved =
        |line: Line| line.distinctive && has(&edit.mark.arrived, &line) && originals.contains(&line);
    let lines = (1..).zip(footprint::lines(&edit.change.path, &edit.change.new));
    lines.filter(|(_, line)| line.is_some_and(has_moved)).map(|(number, _)| number).collect()
}
