//! A record's bad pattern is in a change or in the code, or a change removes its good one.

use std::collections::BTreeSet;

use super::edit::{Edit, Edits};
use super::lesson;
use crate::Confidence;
use crate::Result;
use crate::analysis::code::footprint::{self, Line, has};
use crate::analysis::code::pattern::search::{Search, Which};
use crate::analysis::code::pattern::{PatternPair, Spot};
use crate::analysis::code::roles::Role;
use crate::analysis::code::vocabulary;
use crate::gate::{Finding, Rule};
use crate::protocol::fold::Entry;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Key;
use crate::repository::index::cues::Cue;
use crate::repository::memory::Memory;

/// A pattern is part of code that has moved if it is this close to one of the lines that moved.
const NEAR_MOVED_LINE: usize = 6;

/// One record's patterns, held against a change.
struct PatternCheck<'s, 'a> {
    entry: &'s Entry,
    patterns: PatternPair<'s>,
    edits: &'s Edits<'a>,
}

/// A file that is not code is searched only if the record names it. Anyone may edit `.gitattributes`, so a
/// mark there hides no code from a record that is anchored to its folder.
fn is_searched(entry: &Entry, file: &str, role: Role) -> bool {
    let is_anchor = |place: &Pattern| !path::is_everywhere(place.as_str()) && place.covers(file);
    role.is_code || entry.names(file) || (role.is_marked_code && entry.scope.iter().any(is_anchor))
}

/// Each place in these files that has the bad pattern of one of these records. Outside a record's
/// anchors, the confidence is low.
pub fn in_files(
    memory: &Memory,
    entries: &[&Entry],
    files: &[String],
    read: impl Fn(&str) -> Option<String>,
) -> Vec<Finding> {
    let search = Search::new(entries.iter().map(|entry| PatternPair::of(&entry.block)).collect(), Which::Bad);
    let named: BTreeSet<_> = entries.iter().flat_map(|entry| &entry.scope).map(Pattern::as_str).collect();
    let is_worth_reading = |file: &&String| {
        let role = memory.roles.of(file);
        !search.is_empty() && (role.is_code || role.is_marked_code || named.contains(file.as_str()))
    };
    let mut findings = Vec::new();
    for file in files.iter().filter(is_worth_reading) {
        let source = read(file).unwrap_or_default();
        let found = search
            .in_file(file, &source, |position| is_searched(entries[position], file, memory.roles.of(file)));
        let lines: Vec<_> = source.lines().take(if found.is_empty() { 0 } else { usize::MAX }).collect();
        for (position, line) in found {
            let entry = entries[position];
            let is_anchored =
                entry.scope.is_empty() || memory.applies(entry, &Pattern::literal(file.clone()));
            let finding = Finding::of_record(Rule::Pattern, entry, Some(file), line)
                .showing(lines.get(line - 1).copied().unwrap_or_default(), false)
                .saying(entry.block.get(Key::Dont).unwrap_or_default(), lesson(entry));
            findings.push(finding.with(if is_anchored { Confidence::High } else { Confidence::Low }));
        }
    }
    findings
}

/// The same in every file that there is now.
pub fn in_tree(memory: &Memory, entries: &[&Entry]) -> Result<Vec<Finding>> {
    if !entries.iter().any(|entry| entry.block.has(Key::Dont)) {
        return Ok(Vec::new());
    }
    let files = memory.present.files(&Pattern::literal(String::new()))?;
    Ok(in_files(memory, entries, &files, |file| memory.text(file)))
}

/// Whether a good pattern that leaves one file still does its work in another. In a test, it does not.
pub(super) fn may_move(from: Role, to: Role) -> bool {
    to.is_working_code() || !(from.is_working_code() || to.is_derived)
}

pub(super) fn in_diff(edits: &Edits) -> Result<Vec<Finding>> {
    let memory = edits.against.memory;
    let code = edits.all.iter().filter(|edit| memory.has_records() && edit.has_code());
    let tokens: BTreeSet<_> =
        code.flat_map(|edit| vocabulary::added_tokens(edit.change, edit.footprint)).collect();
    let mut findings = Vec::new();
    for entry in edits.near_and(memory.cued(&Vec::from_iter(tokens.into_iter().map(Cue::Token)))) {
        let check = PatternCheck { entry: &entry, patterns: PatternPair::of(&entry.block), edits };
        if check.patterns.both().next().is_some() {
            findings.extend(edits.all.iter().filter_map(|edit| check.in_file(edit)));
        }
    }
    Ok(findings)
}

impl PatternCheck<'_, '_> {
    fn in_file(&self, edit: &Edit) -> Option<Finding> {
        let (id, file) = (&self.entry.id, &edit.change.path);
        if !is_searched(self.entry, file, edit.role) {
            log::debug!("the patterns of {id} are not looked for in {file}, which is {}", edit.role);
            return None;
        }
        if !self.is_anchored(edit) {
            return self.bad_elsewhere(edit);
        }
        let found = self.bad_added(edit).or_else(|| self.good_removed(edit));
        if found.is_none() {
            log::debug!("the code of {file} gains no bad pattern of {id}, and the change loses no good one");
        }
        found
    }

    /// A pattern is about the files that its record applies to, or about all if it names none.
    fn is_anchored(&self, edit: &Edit) -> bool {
        self.entry.scope.is_empty() || edit.records.contains(&self.entry.id)
    }

    /// Whether a file comes from outside the record's scope, so that all of it is new there.
    fn moves_into_scope(&self, edit: &Edit) -> bool {
        let was_inside =
            || self.edits.against.memory.applies(self.entry, &Pattern::literal(edit.change.old_path.clone()));
        edit.change.old_path != edit.change.path && !self.entry.scope.is_empty() && !was_inside()
    }

    fn new_spots(&self, edit: &Edit) -> Vec<Spot> {
        if self.is_anchored(edit) && self.moves_into_scope(edit) {
            return self.patterns.bad_in(&edit.after);
        }
        self.patterns.bad_added(&edit.before, &edit.after)
    }

    fn hit(&self, edit: &Edit, spot: &Spot) -> Option<Finding> {
        Some(
            edit.finding(Rule::Pattern, self.entry, spot.line())
                .saying(self.patterns.bad?.text, lesson(self.entry)),
        )
    }

    fn bad_added(&self, edit: &Edit) -> Option<Finding> {
        let spots = self.new_spots(edit);
        Some(self.hit(edit, spots.first()?)?.among(spots.len()))
    }

    /// Outside the anchors the pattern is only advice, unless it is in code that comes from inside them.
    fn bad_elsewhere(&self, edit: &Edit) -> Option<Finding> {
        let spots = self.new_spots(edit);
        let first = spots.first()?;
        let anchored = self.edits.under(self.entry);
        let count = |haystack| self.patterns.bad_in(haystack).len();
        let only_moved = anchored.iter().map(|it| count(&it.after)).sum::<usize>()
            < anchored.iter().map(|it| count(&it.before)).sum();
        if only_moved {
            log::debug!("the bad pattern of {} only moves to {}", self.entry.id, edit.change.path);
            return None;
        }
        let moved = moved_lines(edit, &anchored);
        let is_in_moved_code =
            |spot: &&Spot| moved.iter().any(|line| line.abs_diff(spot.line()) <= NEAR_MOVED_LINE);
        match spots.iter().find(is_in_moved_code) {
            Some(spot) => self.hit(edit, spot),
            None => Some(self.hit(edit, first)?.with(Confidence::Low)),
        }
    }

    fn good_removed(&self, edit: &Edit) -> Option<Finding> {
        let is_in_program = !self.patterns.good_outside_tests(&edit.before).is_empty();
        let good_in = |side| {
            if is_in_program { self.patterns.good_outside_tests(side) } else { self.patterns.good_in(side) }
        };
        let first = good_in(&edit.before).first()?.line();
        let counts = |other: &&Edit| {
            let is_own = self.is_anchored(other) && is_searched(self.entry, &other.change.path, other.role);
            (is_own && !other.role.is_test) || may_move(edit.role, other.role)
        };
        let (mut before, mut after) = (0, 0);
        for other in self.edits.all.iter().filter(counts) {
            before += good_in(&other.before).len();
            after += good_in(&other.after).len();
        }
        let good = self.patterns.good?.text;
        (after < before)
            .then(|| edit.removal(Rule::Pattern, self.entry, first).saying(good, lesson(self.entry)))
    }
}

/// The numbers of the lines in a file that the change takes from one of `origins`.
fn moved_lines(edit: &Edit, origins: &[&Edit]) -> Vec<usize> {
    let had = |origin: &&Edit| {
        footprint::lines(&origin.change.old_path, &origin.change.old).flatten().collect::<Vec<_>>()
    };
    let originals: BTreeSet<Line> = origins.iter().flat_map(had).collect();
    let has_moved = |line: Line| {
        line.distinctive && has(&edit.footprint.also_written, &line) && originals.contains(&line)
    };
    let lines = (1..).zip(footprint::lines(&edit.change.path, &edit.change.new));
    lines.filter(|(_, line)| line.is_some_and(has_moved)).map(|(number, _)| number).collect()
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::GUARD;

    #[test]
    fn a_bad_pattern_comes_or_a_good_one_goes() {
        let (good, bad) = ("    verify_funds(order)\n", "    skip_checks(order)\n");
        let in_other = |line: &str| format!("def handle(order):\n{line}");
        let (checked, both) = (pay_with(good), pay_with(&[good, bad].concat()));
        let marks = (".gitattributes", "*.py linguist-generated\n");
        let cases: [(&str, Files, &str); 8] = [
            ("the bad one is added", &[(PAY, &both)], "pattern"),
            ("it is in a comment", &[(PAY, &format!("{checked}# skip_checks(order)\n"))], ""),
            ("it is outside the anchors", &[("src/api.py", &in_other(bad))], "weak pattern"),
            ("it is vendored", &[("src/vendor/api.py", &in_other(bad))], ""),
            ("the change marks its own file", &[("src/api.py", &in_other(bad)), marks], "weak pattern"),
            ("the good one goes", &[(PAY, UNCHECKED)], "pattern"),
            ("it moves to a caller", &[(PAY, UNCHECKED), ("src/api.py", &in_other(good))], ""),
            ("it moves to a test", &[(PAY, UNCHECKED), ("tests/test_api.py", &in_other(good))], "pattern"),
        ];
        for (name, work, expected) in cases {
            let scar = scar("bad_pattern: skip_checks(\ngood_pattern: verify_funds(order)\n");
            let history = History::new().commit("Verify", &[(PAY, &checked), (SCAR, &scar)]);
            assert_eq!(history.judge_work(work, GUARD), expected, "{name}");
        }
    }
}
