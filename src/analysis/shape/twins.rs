//! Finding code that still looks as some fixed code did before its fix.
//!
//! Much code looks alike, and few lookalikes have the bug. So each is weighed twice: by how surely it
//! is the same code, and by how much of the fix it lacks.

use super::corpus::{Corpus, Occurrence};
use super::fit;
use super::repair::{Excerpt, Repair};
use super::unit::Unit;

/// The evidence in a name that occurs at most [`RARE`] times. It falls as the name gets commoner.
const OF_A_RARE_NAME: f32 = 4.0;
const RARE: f32 = 8.0;
/// What is lost each time that a name is twice as common, and the least that remains.
const PER_DOUBLING: f32 = 0.5;
const OF_A_COMMON_NAME: f32 = 0.75;
/// The evidence from which a place is reported.
const ENOUGH: f32 = 14.0;
/// A repair in a tiny file cannot give that much, and needs this share of what it can.
const SHARE_OF_A_COPY: f32 = 0.55;
const LEAST_EVER: f32 = 7.0;
/// Code that fits this many places is an idiom, and the bug was in the code around it.
const IDIOM: usize = 3;
/// Beside an idiom, a place stands out if it has this many times the evidence.
const OUTSTANDING: f32 = 1.3;
/// The fix may stand this many units away from where it was made.
const NEARBY: usize = 80;
/// Repairs that are at most this many lines apart mend one piece of code together.
const SAME_CODE: usize = 60;
/// The evidence at which two pieces of code are half sure to be the same.
const HALF_SURE: f32 = 14.0;
/// How sure that is of a piece which has all of a repair's evidence, however little that is.
const OF_ALL_THERE_IS: f32 = 0.7;
/// What is left of that if only one side of a gap fits, or if the repair only declares something.
const PER_DOUBT: f32 = 0.7;
/// What a likelihood is made of: any lack at all, the share of the repairs close by, and that of all.
const BY_ANY_LACK: f32 = 0.35;
const BY_NEIGHBOURS: f32 = 0.45;
const BY_WHOLE_FIX: f32 = 0.2;

/// A place that lacks a fix.
pub struct Lookalike<'r> {
    /// The file's number in the corpus.
    pub file: usize,
    /// Counted from 1.
    pub line: usize,
    /// The repair that it needs most clearly.
    pub repair: &'r Repair,
    /// How likely it is to have the bug, from 0 to 1.
    pub likelihood: f32,
    /// Where the code after the fix is now, as a file and a line, if it still stands.
    pub fixed_at: Option<(usize, usize)>,
}

/// One repair, with the places that lack it and those that have it, each best first.
struct Need<'r, 'c> {
    repair: &'r Repair,
    /// The evidence that a whole copy would give.
    most: f32,
    lacking: Vec<Occurrence<'c>>,
    standing: Vec<Occurrence<'c>>,
}

fn rarity(corpus: &Corpus, unit: Unit) -> f32 {
    let doublings = (corpus.count(unit) as f32 / RARE).log2().max(0.0);
    (OF_A_RARE_NAME - PER_DOUBLING * doublings).max(OF_A_COMMON_NAME)
}

/// The evidence that a place has the bug. What lies on one side only shows less than what surrounds it.
fn weighed(place: &Occurrence) -> f32 {
    let fit = &place.fit;
    let (lesser, greater) = (fit.on_left.min(fit.on_right), fit.on_left.max(fit.on_right));
    fit.in_core + lesser + greater.min(ENOUGH + 2.0 * (lesser + fit.in_core.max(0.0)))
}

/// Whether what the fix brought in is close by, so that the place was mended in its own way.
fn has_fix_nearby(place: &Occurrence, after: &Excerpt) -> bool {
    let code = &place.piece.passage.units;
    let around =
        &code[place.fit.core.start.saturating_sub(NEARBY)..code.len().min(place.fit.core.end + NEARBY)];
    let present = after.own.iter().filter(|at| around.contains(&after.units[**at])).count();
    present > 0 && present == after.own.len()
}

fn best_first(places: &mut [Occurrence]) {
    places.sort_by(|a, b| weighed(b).total_cmp(&weighed(a)));
}

impl<'r, 'c> Need<'r, 'c> {
    fn of(corpus: &'c Corpus, repair: &'r Repair) -> Self {
        let rarity = |unit| rarity(corpus, unit);
        let (before, after) = (repair.excerpt_before(), repair.excerpt_after());
        let most = fit::of_a_copy(&before, &rarity);
        let least = (SHARE_OF_A_COPY * most).clamp(LEAST_EVER, ENOUGH);
        let mut lacking = corpus.find(&before, &after, &rarity, least);
        lacking.retain(|place| weighed(place) >= least);
        best_first(&mut lacking);
        if let Some(ordinary) = lacking.get(IDIOM).map(weighed) {
            lacking.retain(|place| weighed(place) >= ordinary * OUTSTANDING);
        }
        // Where the very code that the fix took away is there, other calls nearby do not excuse it.
        if before.own.is_empty() {
            lacking.retain(|place| !has_fix_nearby(place, &after));
        }
        let mut standing =
            if lacking.is_empty() { Vec::new() } else { corpus.find(&after, &before, &rarity, least) };
        best_first(&mut standing);
        Self { repair, most, lacking, standing }
    }

    fn is_lacked_near(&self, place: &Occurrence) -> bool {
        self.lacking.iter().any(|other| {
            other.piece.file == place.piece.file && other.line().abs_diff(place.line()) <= SAME_CODE
        })
    }

    /// Whether a place is part of the code after the fix itself, as what a `try` was put around is.
    fn has_fix_at(&self, place: &Occurrence) -> bool {
        /// How many units beside the code after the fix still belong to it.
        const MARGIN: usize = 8;
        self.standing.iter().any(|after| after.touches(place, MARGIN))
    }

    /// How surely a place is the code that was broken, from 0 to 1.
    fn sameness(&self, place: &Occurrence) -> f32 {
        let evidence = weighed(place);
        // A short function cannot share much, and may still share all that it has.
        let sameness =
            (evidence / (evidence + HALF_SURE)).max(OF_ALL_THERE_IS * evidence / self.most).min(1.0);
        let is_one_sided =
            self.repair.only_adds() && place.fit.on_left.min(place.fit.on_right) < OF_A_RARE_NAME;
        let doubts = i32::from(is_one_sided) + i32::from(!self.repair.is_in_body);
        sameness * PER_DOUBT.powi(doubts)
    }
}

/// The share of a fix that a place lacks, by size. Of repairs that are all alike, one is the whole fix.
fn share(needs: &[Need], own: &Need, place: &Occurrence, counts: impl Fn(&Repair) -> bool) -> f32 {
    let mut kinds: Vec<(&Repair, bool)> = Vec::new();
    for need in needs.iter().filter(|need| counts(need.repair)) {
        let is_lacked = std::ptr::eq(need, own) || need.is_lacked_near(place);
        match kinds.iter_mut().find(|(known, _)| known.is_like(need.repair)) {
            Some((_, was_lacked)) => *was_lacked |= is_lacked,
            None => kinds.push((need.repair, is_lacked)),
        }
    }
    let size = |(repair, _): &(&Repair, bool)| (repair.size() as f32).sqrt();
    kinds.iter().filter(|(_, is_lacked)| *is_lacked).map(size).sum::<f32>()
        / kinds.iter().map(size).sum::<f32>()
}

/// The places that lack the repairs of one commit. Those that need several count as one.
pub fn lookalikes<'r>(corpus: &Corpus, repairs: &'r [Repair]) -> Vec<Lookalike<'r>> {
    let needs: Vec<_> = repairs.iter().map(|repair| Need::of(corpus, repair)).collect();
    let mut found = Vec::new();
    for need in &needs {
        let is_beside = |other: &Repair| {
            other.path == need.repair.path && other.old_line.abs_diff(need.repair.old_line) <= SAME_CODE
        };
        for place in need.lacking.iter().filter(|place| !needs.iter().any(|any| any.has_fix_at(place))) {
            let (of_its_part, of_the_whole) =
                (share(&needs, need, place, is_beside), share(&needs, need, place, |_| true));
            found.push(Lookalike {
                file: place.piece.file,
                line: place.line(),
                repair: need.repair,
                likelihood: need.sameness(place)
                    * (BY_ANY_LACK + BY_NEIGHBOURS * of_its_part + BY_WHOLE_FIX * of_the_whole),
                fixed_at: need.standing.first().map(|after| (after.piece.file, after.line())),
            });
        }
    }
    found.sort_by(|a, b| b.likelihood.total_cmp(&a.likelihood));
    let mut distinct: Vec<Lookalike> = Vec::new();
    for next in found {
        let is_part_of = |known: &Lookalike| {
            let distance = known.line.abs_diff(next.line);
            known.file == next.file
                && (distance == 0 || (distance <= SAME_CODE && !known.repair.is_like(next.repair)))
        };
        if !distinct.iter().any(is_part_of) {
            distinct.push(next);
        }
    }
    distinct
}
