//! Whether a change turns the very lines of a past one round. It is judged within the files that they
//! both touch, since a fix is usually undone while its tests stay.

use std::collections::HashSet;

use super::{Change, ChangedFile, NEARLY_ALL, Pair, Undoing, Verdict, WEIGHT_TO_KEEP};
use crate::analysis::code::diff::Hunk;
use crate::analysis::code::footprint::{Footprint, Line, distinctive, has};
use crate::analysis::past::{PastChange, PastFile};
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::analysis::shape::repair::Repair;

/// Fewer matching lines than this can be chance, so they must also be in the right place.
const CONVINCING: usize = 4;
/// With this many, it no longer matters how much of the past change lies in other files.
const AMPLE: usize = 6;
/// And they must not be lost in a stretch with this many other new lines, which is a rewrite.
const REWRITE: usize = 3;
/// A second try is often reworked. With this many lines back, a quarter of them is enough.
const SUBSTANTIAL: usize = 10;
/// This many lines are a check of their own, however much a recorded change added elsewhere.
const A_WHOLE_CHECK: usize = 3;

/// A past change held against the one that is judged. The counts are of distinctive lines in shared files.
pub(super) struct Overlap<'s, 'a> {
    past: &'s PastChange,
    pairs: &'s [Pair<'s, 'a>],
    shares_every_file: bool,
    /// What the past change added and removed in all of its files.
    size: usize,
    added: usize,
    /// Those of the added lines that the change removes.
    taken_out: usize,
    removed: usize,
    /// Those of the removed lines that the change brings back.
    put_back: usize,
}

fn shared(lines: &[Line], others: &[Line]) -> usize {
    distinctive(lines).filter(|line| has(others, line)).count()
}

/// Whether all that a change does to a file is to take out lines of a past one that it has nowhere else.
/// Those are that one's own, whatever has been put around them since.
fn only_takes_out(past: &Footprint, file: &ChangedFile) -> bool {
    let is_left = |line: &Line| line.distinctive && has(&past.added, line);
    file.footprint.size() == shared(&past.added, &file.footprint.removed)
        && !file.after().iter().flatten().any(is_left)
}

impl<'s, 'a> Overlap<'s, 'a> {
    pub fn new(past: &'s PastChange, files: &[&PastFile], pairs: &'s [Pair<'s, 'a>]) -> Self {
        let sum = |count: fn(&Footprint, &Footprint) -> usize| {
            pairs.iter().map(|(past, file)| count(past, &file.footprint)).sum()
        };
        Self {
            past,
            pairs,
            shares_every_file: pairs.len() == files.len(),
            size: files.iter().map(|file| file.footprint.size()).sum(),
            added: sum(|past, _| distinctive(&past.added).count()),
            taken_out: sum(|past, file| shared(&past.added, &file.removed)),
            removed: sum(|past, _| distinctive(&past.removed).count()),
            put_back: sum(|past, file| shared(&past.removed, &file.added)),
        }
    }

    fn is_revert(&self) -> bool {
        self.past.kind() == PrecedentKind::Revert
    }

    fn is_recorded(&self) -> bool {
        self.past.announcement.is_none()
    }

    fn matching(&self) -> usize {
        self.taken_out + self.put_back
    }

    fn must_be_in_place(&self) -> bool {
        self.matching() < CONVINCING || self.is_overwritten()
    }

    /// Whether later commits have replaced all that a fix wrote, as when its bug was fixed a second time.
    fn is_overwritten(&self) -> bool {
        let stands = |(past, file): &Pair| {
            file.before().iter().flatten().any(|line| line.distinctive && has(&past.added, line))
        };
        self.added > 0 && self.taken_out == 0 && !self.is_revert() && !self.pairs.iter().any(stands)
    }

    pub fn undoing(&self, change: &'a Change, repairs: &[Repair]) -> Verdict<'a> {
        if let Some(found) = self.exact_reversal() {
            return if self.only_moves(change) { Err("its lines move to another file") } else { Ok(found) };
        }
        let found = self.relapse().map_or_else(|| self.partial_reversal(change), Ok)?;
        if found.removed && change.rework().keeps(repairs) {
            return Err("its lines go, but their code stays under other names or in another layout");
        }
        if self.removed > 0 && change.rework().keeps_names_of(repairs) {
            return Err("its old lines come back, but what it added to them lives on nearby");
        }
        Ok(found)
    }

    fn is_light(&self) -> bool {
        self.past.weight() < WEIGHT_TO_KEEP
    }

    /// Whether the past change only added lines, and those that each of its files loses are now elsewhere.
    fn only_moves(&self, change: &Change) -> bool {
        let live_on = |(_, file): &Pair| {
            let is_code = |at: &usize| file.before()[*at].is_some_and(|line| line.distinctive);
            change.new_code().has_text_of_most(file, &Vec::from_iter(file.old_positions().filter(is_code)))
        };
        self.removed == 0 && self.pairs.iter().all(live_on)
    }

    /// Every file is again just as it was before the past change.
    fn exact_reversal(&self) -> Option<Undoing<'a>> {
        let is_put_back = |(past, file): &Pair| {
            let (before, after) = past.versions;
            before != after
                && file.footprint.versions == (after, before)
                && file.change.path == file.change.old_path
        };
        let may_object = self.removed > 0 || !self.is_light();
        if !may_object || !self.shares_every_file || !self.pairs.iter().all(is_put_back) {
            return None;
        }
        let new_line = |file: &'a ChangedFile| {
            file.coming(&Vec::from_iter(file.new_positions().filter(|at| file.adds(*at))))
        };
        let lost_line = |file: &'a ChangedFile| {
            let is_gone =
                |at: &usize| file.before()[*at].is_some_and(|line| has(&file.footprint.removed, &line));
            let mut lines: Vec<_> = file.old_positions().filter(is_gone).collect();
            lines.sort_by_key(|position| !file.removes(*position));
            file.going(&lines)
        };
        let any_line = |file: &'a ChangedFile| file.coming(&Vec::from_iter(file.new_positions()));
        let files = || self.pairs.iter().map(|(_, file)| *file);
        let shown = files().find_map(new_line).or_else(|| files().find_map(lost_line));
        Some(Undoing { is_certain: true, ..shown.or_else(|| files().find_map(any_line))? })
    }

    /// The lines that replaced a fix go, and the code is again as it was before that fix.
    fn relapse(&self) -> Option<Undoing<'a>> {
        let is_as_before =
            |(past, file): &Pair| file.footprint.versions.1 == past.versions.0 && !file.change.new.is_empty();
        let is_back = self.put_back * 2 > self.removed && self.restores_absent_lines();
        if !(is_back || self.pairs.iter().all(is_as_before)) || self.is_light() || !self.is_overwritten() {
            return None;
        }
        self.pairs.iter().find_map(|(past, file)| {
            let going = file.old_positions().filter(|position| file.removes(*position));
            let replacement: Vec<_> = going.filter(|position| past.is_at(file.before(), *position)).collect();
            let removal = || file.going(&replacement).filter(|_| self.removed == 0);
            file.coming(&self.restored_lines(past, file)).filter(|_| !replacement.is_empty()).or_else(removal)
        })
    }

    /// The past change is turned round in files that differ in other ways too.
    fn partial_reversal(&self, change: &'a Change) -> Verdict<'a> {
        if self.size > 0 && self.matching() == 0 {
            return Err("none of its lines goes, and none that it removed comes back");
        }
        let changed: usize = self.pairs.iter().map(|(_, file)| file.footprint.size()).sum();
        if self.is_light() && self.matching() < AMPLE && self.matching() * 2 < changed {
            return Err("it weighs too little to object to a change that mostly does other work");
        }
        if self.size == 0 {
            return self.reordering();
        }
        if !self.is_real_part() {
            return Err("too small a part of it is turned round");
        }
        if self.removed > 0 { self.restoration() } else { self.removal(change) }
    }

    /// Whether enough of the whole past change is in question. Someone who wrote a record wants each part kept.
    fn is_real_part(&self) -> bool {
        let is_whole_part = (self.taken_out > 0 && self.put_back > 0) || self.matching() >= A_WHOLE_CHECK;
        let is_large_share = self.matching() > 0 && self.matching() * 3 >= self.size;
        self.matching() >= AMPLE || is_large_share || (self.is_recorded() && is_whole_part)
    }

    /// The change puts back what the past one removed.
    fn restoration(&self) -> Verdict<'a> {
        let Self { added, taken_out, removed, put_back, .. } = *self;
        let most_is_back = put_back * 2 > removed;
        let swaps_back =
            most_is_back && (taken_out * 2 > added || (self.is_recorded() && removed > 1 && taken_out > 0));
        let is_restored = if self.is_revert() {
            let old_code_goes = taken_out * 2 > added && put_back * 3 >= removed;
            most_is_back || old_code_goes || (put_back >= SUBSTANTIAL && put_back * 4 >= removed)
        } else {
            added == 0 && put_back as f64 >= NEARLY_ALL * removed as f64
        };
        if !swaps_back && !is_restored {
            return Err("most of what it removed stays away, or most of what it added stays");
        }
        if !swaps_back && !self.restores_absent_lines() {
            return Err("the file has those old lines already");
        }
        let shown = self.pairs.iter().find_map(|(past, file)| file.coming(&self.restored_lines(past, file)));
        shown.ok_or("the old lines come back in another place, or amid a rewrite")
    }

    /// The positions of the removed lines that the change brings back to a file.
    fn restored_lines(&self, past: &Footprint, file: &ChangedFile) -> Vec<usize> {
        let is_back = |position: &usize| {
            file.adds(*position) && file.after()[*position].is_some_and(|line| has(&past.removed, &line))
        };
        if !self.must_be_in_place() {
            return file.new_positions().filter(is_back).collect();
        }
        let is_rewrite = |hunk: &&Hunk| {
            let others = hunk.new.clone().filter(|position| file.adds(*position) && !is_back(position));
            !self.is_revert() && others.count() >= REWRITE
        };
        let positions =
            file.hunks().iter().filter(|hunk| !is_rewrite(hunk)).flat_map(|hunk| hunk.new.clone());
        positions.filter(|position| is_back(position) && past.is_at(file.after(), *position)).collect()
    }

    /// Whether most of the lines that come back are new to their file. If it had them all along, the old code
    /// has landed again already, and the change only copies it.
    fn restores_absent_lines(&self) -> bool {
        let (mut absent, mut others) = (0, 0);
        for (past, file) in self.pairs {
            let had: HashSet<_> = file.before().iter().flatten().collect();
            for line in distinctive(&file.footprint.added) {
                if has(&past.removed, line) {
                    absent += usize::from(!had.contains(line));
                } else {
                    others += 1;
                }
            }
        }
        absent * 2 >= self.put_back || others == 0
    }

    /// The change takes out what the past one wrote, and leaves the code around it.
    fn removal(&self, change: &'a Change) -> Verdict<'a> {
        if (self.taken_out as f64) < NEARLY_ALL * self.added as f64 {
            return Err("much of what it added stays");
        }
        if self.is_light() {
            return Err("its lines go, but it weighs too little to object to that");
        }
        let (mut all_lost, mut others, mut first) = (0, 0, None);
        for (past, file) in self.pairs.iter().filter(|(_, file)| !file.change.new.is_empty()) {
            let is_own =
                |position: &usize| file.before()[*position].is_some_and(|line| has(&past.added, &line));
            // A record follows its code into other files, where it has other neighbours.
            let is_anywhere = !self.must_be_in_place()
                || (self.is_recorded() && past.path != file.change.old_path)
                || only_takes_out(past, file);
            let is_placed = |position: &usize| is_anywhere || past.is_at(file.before(), *position);
            let mut lost = Vec::new();
            for hunk in file.hunks() {
                let (own, foreign): (Vec<_>, Vec<_>) =
                    hunk.old.clone().filter(|position| file.removes(*position)).partition(is_own);
                if own.iter().any(is_placed) {
                    others +=
                        foreign.len() + hunk.new.clone().filter(|position| file.adds(*position)).count();
                    lost.extend(own);
                }
            }
            all_lost += lost.len();
            if !change.new_code().has_most_of(file, &lost) {
                first = first.or_else(|| file.going(&lost));
            }
        }
        if all_lost == 0 {
            return Err("the lines that go are in another place, or their whole file goes");
        }
        if others * 4 > all_lost {
            return Err("other lines go with its own or take their place, so the code is being rewritten");
        }
        first.ok_or("its lines live on in other words, or only declare or annotate")
    }

    /// The past change touched no distinctive line, and this one puts the lines back in their old order.
    fn reordering(&self) -> Verdict<'a> {
        let (mut pairs, mut undone, mut first) = (0, 0, None);
        for (past, file) in self.pairs {
            let (was, is) = (&past.reordering, file.reordering());
            let rejoined = shared(&was.parted, &is.joined);
            pairs += was.joined.len() + was.parted.len();
            undone += rejoined + shared(&was.joined, &is.parted);
            // A new block among its like parts no pair, so its removal rejoins none.
            let only_takes_it_out = !was.joined.is_empty() && was.joined == is.parted && is.joined.is_empty();
            first = first.or((rejoined > 0 || only_takes_it_out).then_some((past, file)));
        }
        let is_turned_round = undone as f64 >= NEARLY_ALL * pairs as f64;
        let (past, file) = first
            .filter(|_| is_turned_round)
            .ok_or("it changed only order, nesting or short lines, and the code around those is not as it was before")?;
        let is_back = |position: &usize| {
            let is_foreign = |line: Line| has(&file.footprint.added, &line) && !has(&past.removed, &line);
            !file.after()[*position].is_some_and(is_foreign)
        };
        if let Some(found) = file.coming(&Vec::from_iter(file.new_positions().filter(is_back))) {
            return Ok(found);
        }
        if self.is_light() {
            return Err("its lines go, but it weighs too little to object to that");
        }
        let is_own = |position: &usize| file.before()[*position].is_some_and(|line| has(&past.added, &line));
        file.going(&Vec::from_iter(file.old_positions().filter(is_own)))
            .ok_or("the lines that go only declare or annotate")
    }
}
