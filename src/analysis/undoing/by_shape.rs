//! Whether a change undoes a past one whose lines have since been renamed, wrapped or moved.

use std::ops::Range;

use super::rework::Relapse;
use super::{Change, NEARLY_ALL, Undoing, Verdict, WEIGHT_TO_KEEP};
use crate::analysis::past::PastChange;
use crate::analysis::shape::repair::Repair;

/// A shape alone is less evidence than the very lines. It is not held against a change that does so
/// many times as much besides.
const OTHER_WORK_BESIDE_LIGHT: usize = 2;
const OTHER_WORK_BESIDE_WEIGHTY: usize = 5;

/// `is_at_hand` tells the repairs that are in the changed files.
pub(super) fn undoing<'a>(
    change: &'a Change,
    past: &PastChange,
    repairs: &[Repair],
    is_at_hand: impl Fn(&Repair) -> bool,
) -> Verdict<'a> {
    if !repairs.iter().any(&is_at_hand) {
        return Err("it replaced no code in these files");
    }
    let relapse =
        change.rework().undoes(repairs, is_at_hand).ok_or("most of the code from before it is not back")?;
    let is_light = past.weight() < WEIGHT_TO_KEEP;
    let other_work = if is_light { OTHER_WORK_BESIDE_LIGHT } else { OTHER_WORK_BESIDE_WEIGHTY };
    if past.announcement.is_some() && change.rework().dwarfs(&relapse, other_work) {
        return Err("the old shape is back, but is a small part of the change");
    }
    if is_light && relapse.drops_lines {
        return Err("its lines go, but it weighs too little to object to that");
    }
    let found =
        if relapse.drops_lines { dropped_lines(change, &relapse) } else { restored_lines(change, &relapse) };
    found.map(|found| Undoing { is_certain: false, ..found })
}

/// Shapes can match by chance. The fix's lines must really go, and not live on in other words.
fn dropped_lines<'a>(change: &'a Change, relapse: &Relapse) -> Verdict<'a> {
    let Relapse { after, before, .. } = relapse;
    let file = &change.files[after.file];
    let is_distinctive = |position: &usize| file.before()[*position].is_some_and(|line| line.distinctive);
    let lines: Vec<_> = within(&after.lines, file.before()).filter(is_distinctive).collect();
    let lost: Vec<_> = lines.iter().copied().filter(|position| file.removes(*position)).collect();
    if (lost.len() as f64) < NEARLY_ALL * lines.len() as f64 {
        return Err("the old shape is back, but its lines stay");
    }
    // The new lines of a file that is reformatted have almost any word.
    if !change.rework().only_drops(relapse) && change.new_code().has_most_of(file, &lost) {
        return Err("its lines live on in other words");
    }
    let found = file.going(&lost).ok_or("the lines that go only declare or annotate")?;
    if after.file == before.file {
        return Ok(found);
    }
    Ok(Undoing { path: &change.files[before.file].change.path, line: before.lines.start + 1, ..found })
}

fn restored_lines<'a>(change: &'a Change, Relapse { before, .. }: &Relapse) -> Verdict<'a> {
    let file = &change.files[before.file];
    let is_new = |position: &usize| file.hunks().iter().any(|hunk| hunk.new.contains(position));
    let back: Vec<_> = within(&before.lines, file.after()).filter(is_new).collect();
    file.coming(&back).ok_or("the old shape is on no line that the change writes")
}

fn within<T>(positions: &Range<usize>, lines: &[T]) -> Range<usize> {
    positions.start..positions.end.min(lines.len())
}
