//! A serious scar applies to the files, symbols or change in question.

use std::ops::RangeInclusive;

use super::lesson;
use crate::gate::{Finding, Level, Rule};
use crate::operations::gate::case::Case;
use crate::operations::select::focus::Target;
use crate::operations::select::score::{self, Scored, Signal};
use crate::protocol::digest::symbols;
use crate::protocol::fold::Entry;
use crate::protocol::path::Pattern;
use crate::protocol::record::{Flag, Key, Severity};
use crate::repository::memory::Memory;
use crate::{Provenance, Result};

/// The words of a task alone close no gate.
const LEAST_SCORE: u32 = 3;

/// Scar files block, and so do commit records that a trusted writer gave a severity. Text that is
/// withheld blocks all the same.
fn can_block(entry: &Entry, fail_on: Severity) -> bool {
    let vouched = entry.declarations.iter().any(|d| d.is_attested())
        && entry.block.provenance() == Provenance::Authored;
    entry.in_force()
        && !entry.is_reverted()
        && entry.severity() >= Some(fail_on)
        && (vouched || entry.in_file().is_some())
}

/// A change cannot open the gate by editing the record that closes it, or by being older.
pub(super) fn serious_scars(case: &Case) -> Result<Vec<Finding>> {
    let (target, fail_on) = (case.target()?, case.subject.fail_on.unwrap_or(Severity::High));
    let mut findings = blocking(&*case.memory()?, target, fail_on, |_| true);
    let (Some(memory), base) = (case.binding_memory()?, case.base_records()?) else { return Ok(findings) };
    for mut found in blocking(&memory, target, fail_on, |entry| base.binding.contains(&entry.id)) {
        if base.weakened.iter().any(|weakened| weakened.record.record_id == found.record_id()) {
            found.record.iter_mut().for_each(|record| record.flags.push(Flag::Contested));
        }
        findings.push(found);
    }
    Ok(findings)
}

fn blocking(
    memory: &Memory,
    target: &Target,
    fail_on: Severity,
    wanted: impl Fn(&Entry) -> bool,
) -> Vec<Finding> {
    let is_serious = |entry: &Entry| {
        let can_block = can_block(entry, fail_on);
        if !can_block {
            log::debug!(
                "{} closes no gate: it is not in force, below {fail_on}, or no trusted writer's",
                entry.id
            );
        }
        can_block
    };
    let found = score::select(memory, target, |entry| wanted(entry) && is_serious(entry));
    found
        .iter()
        .filter(|found| found.score() >= LEAST_SCORE)
        .map(|found| describe(memory, target, found))
        .collect()
}

/// It is placed at the first of the files in question that it applies to.
fn describe(memory: &Memory, target: &Target, found: &Scored) -> Finding {
    let entry = &found.entry;
    let file =
        if found.has(Signal::File) { first_place(memory, target, entry).map(Pattern::as_str) } else { None };
    let line = file.and_then(|file| line_to_show(memory, target, file, entry.publish().get(Key::Symbol)));
    let finding = Finding::of_record(Rule::BlockingScar, entry, file, line.unwrap_or(1));
    Finding { level: Level::Error, ..finding }.saying("", lesson(entry))
}

/// The first of the target's places that a record applies to.
fn first_place<'a>(memory: &Memory, target: &'a Target, entry: &Entry) -> Option<&'a Pattern> {
    let is_in_scope = |place: &&Pattern| entry.scope.iter().any(|own| own.overlaps(place));
    let has_moved_into = |file: &str| memory.moved_into(file).iter().any(|moved| moved.id == entry.id);
    let is_followed_to = |place: &&Pattern| memory.applies(entry, place) || has_moved_into(place.as_str());
    // The cheap test goes first, since there may be thousands of places for each record.
    target.places.iter().find(is_in_scope).or_else(|| target.places.iter().find(is_followed_to))
}

/// A forge shows an annotation only on a line of the diff, so a changed line is preferred to the
/// start of the symbol.
fn line_to_show(memory: &Memory, target: &Target, file: &str, symbol: Option<&str>) -> Option<usize> {
    let changed = target.changed.get(file).map(Vec::as_slice).unwrap_or_default();
    let Some(lines) = symbol.and_then(|name| lines_of_symbol(memory, file, name)) else {
        return changed.first().copied();
    };
    let in_symbol = changed.iter().find(|line| lines.contains(line));
    Some(*in_symbol.or(changed.first()).unwrap_or(lines.start()))
}

fn lines_of_symbol(memory: &Memory, file: &str, name: &str) -> Option<RangeInclusive<usize>> {
    let declared = memory.symbols(file, &memory.text(file)?);
    Some(symbols::named(&declared, name).first()?.lines.clone())
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::ENFORCE;

    #[test]
    fn only_a_serious_scar_on_the_changed_files_blocks() {
        let (serious, checked) = (scar(""), pay_with(CHECK));
        for (text, changed, expected) in [
            (serious.clone(), PAY, "blocking_scar"),
            (serious.clone(), "src/api.py", ""),
            (serious.replace("high", "medium"), PAY, ""),
            (serious.replace("state: active", "state: draft"), PAY, ""),
        ] {
            let history = History::new().commit("Add a scar", &[(SCAR, &text)]);
            assert_eq!(history.judge_work(&[(changed, &checked)], ENFORCE), expected, "{changed}: {text}");
        }
    }
}
