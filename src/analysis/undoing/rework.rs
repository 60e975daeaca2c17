//! The shape of the code that a change edits, and the places where it puts back what a fix had replaced.

use std::cell::OnceCell;
use std::ops::Range;

use crate::analysis::code::diff::{self, FileChange, Hunk};
use crate::analysis::code::source_lines;
use crate::analysis::shape::corpus::{Corpus, Occurrence, Stretch};
use crate::analysis::shape::fit;
use crate::analysis::shape::repair::{Excerpt, FLANK_LINES, Repair};
use crate::analysis::shape::unit::{Passage, Unit};

/// One change is too little code to tell rare names from common ones, so all weigh the same.
const OF_A_NAME: f32 = 2.5;
/// The evidence at which code is taken for one side of a repair.
const ENOUGH: f32 = 12.0;
/// The code after the fix is only looked for where the change has been, and other repairs may flank it.
const ENOUGH_FOR_AFTER: f32 = 5.0;
/// A repair in a tiny file cannot give that much, and needs this share of what it can.
const SHARE_OF_A_COPY: f32 = 0.7;
/// Turning this many units round counts, however much else the fix did in other files.
const AMPLE: usize = 40;
/// With fewer units, a change has too little left to compare.
const SHORTEST: usize = 8;

/// The code in and around what a change edits, before and after.
pub struct Rework {
    /// Each stretch of the one is the same stretch of its file as in the other.
    pub old: Corpus,
    pub new: Corpus,
    /// By how many units the code grows. It is negative where it shrinks.
    growth: isize,
    inserted: OnceCell<Vec<Vec<Unit>>>,
}

/// Some lines on one side of a change, counted from 0.
pub struct Place {
    /// The file's position in the change.
    pub file: usize,
    pub lines: Range<usize>,
}

/// Where a change puts code before the fix back.
pub struct Relapse {
    /// The code after the fix, in the old file.
    pub after: Place,
    /// The code before the fix, in the new file.
    pub before: Place,
    /// Whether the fix only added lines, which now go.
    pub drops_lines: bool,
    /// How many units are turned round.
    pub size: usize,
}

fn places<'c>(corpus: &'c Corpus, excerpt: &Excerpt, rival: &Excerpt, enough: f32) -> Vec<Occurrence<'c>> {
    let rarity = |_: Unit| OF_A_NAME;
    if excerpt.units.len() < SHORTEST {
        return Vec::new();
    }
    let mut found = corpus.find(excerpt, rival, &rarity, 0.0);
    if !found.is_empty() {
        let least = enough.min(SHARE_OF_A_COPY * fit::of_a_copy(excerpt, &rarity));
        found.retain(|place| place.fit.evidence() >= least);
    }
    found
}

fn best<'p, 'c>(places: &'p [Occurrence<'c>]) -> Option<&'p Occurrence<'c>> {
    places.iter().max_by(|a, b| a.fit.evidence().total_cmp(&b.fit.evidence()))
}

/// How many of the places are no mere part of one of the others. A fix that wraps some code leaves it there.
fn count_apart(places: &[Occurrence], others: &[Occurrence]) -> usize {
    let is_part = |place: &&Occurrence| {
        others.iter().any(|other| place.touches(other, 0) && other.fit.evidence() > place.fit.evidence())
    };
    places.len() - places.iter().filter(is_part).count()
}

impl Rework {
    /// Each file comes with its position in the change.
    pub fn new<'c>(changes: impl Iterator<Item = (usize, &'c FileChange)>) -> Self {
        let (mut old_pieces, mut new_pieces) = (Vec::new(), Vec::new());
        for (file, change) in changes {
            let [old, new] =
                [&change.old, &change.new].map(|text| source_lines::without_tests(&change.path, text));
            let is_close = |above: &Hunk, below: &Hunk| below.old.start - above.old.end <= 2 * FLANK_LINES;
            for hunk in diff::joined(&diff::hunks(&old, &new), is_close) {
                for (lines, range, pieces) in
                    [(&old, hunk.old, &mut old_pieces), (&new, hunk.new, &mut new_pieces)]
                {
                    let offset = range.start.saturating_sub(FLANK_LINES);
                    let around = &lines[offset..lines.len().min(range.end + FLANK_LINES)];
                    pieces.push(Stretch { file, offset, passage: Passage::read(around) });
                }
            }
        }
        let size = |pieces: &[Stretch]| pieces.iter().map(|piece| piece.passage.units.len()).sum::<usize>();
        let growth = size(&new_pieces) as isize - size(&old_pieces) as isize;
        Self { old: Corpus::new(old_pieces), new: Corpus::new(new_pieces), growth, inserted: OnceCell::new() }
    }

    /// For each stretch, the units that the change puts into it.
    pub fn inserted(&self) -> &[Vec<Unit>] {
        let in_stretch = |(old, new): (&Stretch, &Stretch)| {
            let (old, new) = (&old.passage.units, &new.passage.units);
            diff::hunks(old, new).into_iter().flat_map(|hunk| &new[hunk.new]).copied().collect()
        };
        self.inserted
            .get_or_init(|| self.old.stretches().iter().zip(self.new.stretches()).map(in_stretch).collect())
    }

    /// Whether a small relapse is part of a change that does so many times as much besides.
    pub fn dwarfs(&self, relapse: &Relapse, times: usize) -> bool {
        relapse.size < AMPLE && self.growth.unsigned_abs() > times * relapse.size
    }

    /// Whether the code shrinks by just what a relapse drops, so that nothing has taken its place.
    pub fn only_drops(&self, relapse: &Relapse) -> bool {
        self.growth == -(relapse.size as isize)
    }

    /// How the change undoes a commit, if it undoes most of its repairs in the files at hand.
    pub fn undoes(&self, repairs: &[Repair], is_at_hand: impl Fn(&Repair) -> bool) -> Option<Relapse> {
        let at_hand = || repairs.iter().filter(|repair| is_at_hand(repair));
        let relapses: Vec<_> = at_hand().filter_map(|repair| self.relapse(repair, repairs)).collect();
        let undone: usize = relapses.iter().map(|relapse| relapse.size).sum();
        let is_most = undone * 2 > at_hand().map(Repair::size).sum();
        let is_real_part = undone >= AMPLE || undone * 3 >= repairs.iter().map(Repair::size).sum();
        // Old code that comes back is better evidence than new code that goes.
        let clearest = relapses.into_iter().max_by_key(|relapse| (!relapse.drops_lines, relapse.size))?;
        (is_most && is_real_part).then_some(Relapse { size: undone, ..clearest })
    }

    /// Whether the change leaves the code after the fix in place, in whatever names and layout.
    pub fn keeps(&self, repairs: &[Repair]) -> bool {
        let (mut in_old, mut in_new) = (0, 0);
        for repair in repairs {
            let (before, after) = (repair.excerpt_before(), repair.excerpt_after());
            let had = places(&self.old, &after, &before, ENOUGH).len();
            in_old += had * repair.size();
            in_new += had.min(places(&self.new, &after, &before, ENOUGH).len()) * repair.size();
        }
        in_old > 0 && in_new == in_old
    }

    /// Whether a fix only added to some code, and the change leaves all the names that it brought as frequent as they were.
    pub fn keeps_names_of(&self, repairs: &[Repair]) -> bool {
        let mut names =
            repairs.iter().flat_map(|repair| &repair.after).filter(|unit| unit.is_telling()).peekable();
        let is_kept = |name: &Unit| (1..=self.new.count(*name)).contains(&self.old.count(*name));
        repairs.iter().all(Repair::only_adds) && names.peek().is_some() && names.all(is_kept)
    }

    fn relapse(&self, repair: &Repair, whole_fix: &[Repair]) -> Option<Relapse> {
        let (before, after) = (repair.excerpt_before(), repair.excerpt_after());
        let before_in_new = places(&self.new, &before, &after, ENOUGH);
        let back = best(&before_in_new)?;
        let after_in_old = places(&self.old, &after, &before, ENOUGH_FOR_AFTER);
        let gone = best(&after_in_old)?;
        let after_in_new = count_apart(&places(&self.new, &after, &before, ENOUGH_FOR_AFTER), &before_in_new);
        let before_in_old = count_apart(&places(&self.old, &before, &after, ENOUGH), &after_in_old);
        let is_turned = after_in_new < after_in_old.len() && before_in_old < before_in_new.len();
        if !is_turned || (repair.only_adds() && self.lives_on(repair, whole_fix, back)) {
            return None;
        }
        let drops_lines = repair.only_adds() && gone.line() != gone.line_at(gone.fit.core.end);
        Some(Relapse { after: self.place(gone), before: self.place(back), drops_lines, size: repair.size() })
    }

    /// An empty core is where two lines meet, or lies within one.
    fn place(&self, found: &Occurrence) -> Place {
        let core = &found.fit.core;
        let (one, other) = (found.line(), found.line_at(core.end.saturating_sub(1)));
        Place { file: found.piece.file, lines: one.min(other) - 1..one.max(other) }
    }

    /// Whether added code has only moved, or has made way for other code, and is not simply gone.
    fn lives_on(&self, repair: &Repair, whole_fix: &[Repair], gap: &Occurrence) -> bool {
        // What the fix itself only moved is expected to stay.
        let is_new =
            |unit: &&Unit| unit.is_telling() && !whole_fix.iter().any(|other| other.before.contains(unit));
        let names: Vec<_> = repair.after.iter().filter(is_new).collect();
        let is_kept = |unit: &&Unit| self.new.count(**unit) >= self.old.count(**unit);
        let is_one_sided =
            gap.fit.on_left.min(gap.fit.on_right) == 0.0 && gap.fit.core.end < gap.piece.passage.units.len();
        is_one_sided || (!names.is_empty() && names.iter().all(is_kept))
    }
}
