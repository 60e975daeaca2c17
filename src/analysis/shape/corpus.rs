//! Code that is filed by its shape, so that an excerpt is compared only where it could fit.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::fit::{self, Fit, Rarity};
use super::repair::Excerpt;
use super::unit::{Passage, Unit, UnitRole};

/// Each position is filed under the shapes of this many units from there on.
const SHORT_KEY: usize = 7;
/// The length of the key that is used where a short one has too many matches.
const LONG_KEY: usize = 13;
/// A key with more places than this is common.
const FEW_PLACES: usize = 100;
/// A long key with more places than this is a table of data, or an idiom.
const MOST_PLACES: usize = 2000;

/// Some lines of a file.
pub struct Stretch {
    /// The caller's number for its file.
    pub file: usize,
    /// How many lines of the file come before it.
    pub offset: usize,
    pub passage: Passage,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Posting {
    short: u32,
    long: u32,
    piece: u32,
    position: u32,
}

/// A place where an excerpt fits.
#[derive(Clone)]
pub struct Occurrence<'c> {
    pub piece: &'c Stretch,
    pub fit: Fit,
}

impl Occurrence<'_> {
    /// The line of the file that has a position, counted from 1.
    pub fn line_at(&self, position: usize) -> usize {
        self.piece.offset + self.piece.passage.line_of(position) + 1
    }

    /// Whether their cores overlap, or have at most `margin` units between them.
    pub fn touches(&self, other: &Self, margin: usize) -> bool {
        let (own, others) = (&self.fit.core, &other.fit.core);
        std::ptr::eq(self.piece, other.piece)
            && own.start <= others.end + margin
            && others.start <= own.end + margin
    }

    pub fn line(&self) -> usize {
        self.line_at(self.fit.core.start)
    }
}

pub struct Corpus {
    pieces: Vec<Stretch>,
    /// Sorted.
    postings: Vec<Posting>,
    counts: HashMap<Unit, u32>,
    /// For each name and literal, its stretches and its positions in them.
    places: OnceLock<HashMap<Unit, Vec<(usize, usize)>>>,
}

fn key(units: &[Unit], length: usize) -> u32 {
    const MULTIPLIER: u32 = 0x9e37_79b1;
    let mix = |hash: u32, unit: &Unit| (hash.rotate_left(5) ^ unit.shape()).wrapping_mul(MULTIPLIER);
    units.iter().take(length).fold(0, mix)
}

impl Corpus {
    pub fn new(pieces: Vec<Stretch>) -> Self {
        let mut postings = Vec::with_capacity(pieces.iter().map(|piece| piece.passage.units.len()).sum());
        let mut counts = HashMap::new();
        for (piece, Stretch { passage, .. }) in (0..).zip(&pieces) {
            for (position, unit) in (0..).zip(&passage.units) {
                let rest = &passage.units[position as usize..];
                postings.push(Posting {
                    short: key(rest, SHORT_KEY),
                    long: key(rest, LONG_KEY),
                    piece,
                    position,
                });
                if unit.role() != UnitRole::Fixed {
                    *counts.entry(*unit).or_default() += 1;
                }
            }
        }
        postings.sort_unstable();
        Self { pieces, postings, counts, places: OnceLock::new() }
    }

    /// Each place that has exactly these units: the position of its stretch, and where it starts there.
    pub fn exactly(&self, units: &[Unit]) -> Vec<(usize, usize)> {
        let places = self.places.get_or_init(|| {
            let mut places = HashMap::<_, Vec<_>>::new();
            for (piece, Stretch { passage, .. }) in self.pieces.iter().enumerate() {
                let named =
                    passage.units.iter().enumerate().filter(|(_, unit)| unit.role() != UnitRole::Fixed);
                named.for_each(|(position, unit)| places.entry(*unit).or_default().push((piece, position)));
            }
            places
        });
        let named = units.iter().enumerate().filter(|(_, unit)| unit.role() != UnitRole::Fixed);
        let Some((offset, rarest)) = named.min_by_key(|(_, unit)| self.count(**unit)) else {
            return Vec::new();
        };
        let starts = places
            .get(rarest)
            .into_iter()
            .flatten()
            .filter_map(|(piece, at)| Some((*piece, at.checked_sub(offset)?)));
        starts
            .filter(|(piece, start)| self.pieces[*piece].passage.units[*start..].starts_with(units))
            .collect()
    }

    pub fn stretches(&self) -> &[Stretch] {
        &self.pieces
    }

    /// How often a name or literal occurs.
    pub fn count(&self, unit: Unit) -> u32 {
        self.counts.get(&unit).copied().unwrap_or(0)
    }

    /// The places where code starts as these units do.
    fn starting_like(&self, units: &[Unit]) -> &[Posting] {
        let with_short = equal_range(&self.postings, key(units, SHORT_KEY), |posting| posting.short);
        if with_short.len() <= FEW_PLACES {
            return with_short;
        }
        let with_long = equal_range(with_short, key(units, LONG_KEY), |posting| posting.long);
        if with_long.len() <= MOST_PLACES { with_long } else { &[] }
    }

    /// The places where `excerpt` fits with this much evidence, and better than its `rival` does.
    pub fn find(
        &self,
        excerpt: &Excerpt,
        rival: &Excerpt,
        rarity: Rarity,
        least: f32,
    ) -> Vec<Occurrence<'_>> {
        let mut starts = Vec::new();
        for seed in seeds(excerpt).step_by(2) {
            for posting in self.starting_like(&excerpt.units[seed..]) {
                let start = (posting.position as usize + excerpt.core.start).checked_sub(seed);
                starts.extend(start.map(|start| (posting.piece as usize, start)));
            }
        }
        starts.sort_unstable();
        starts.dedup();
        let occurrence = |(piece, start): (usize, usize)| {
            let piece = &self.pieces[piece];
            let code = &piece.passage.units;
            let fit = fit::at(excerpt, code, start, rarity).filter(|fit| fit.evidence() >= least)?;
            let is_rivalled = |start: usize| {
                fit::at(rival, code, start, rarity).is_some_and(|other| other.evidence() >= fit.evidence())
            };
            // The rival may share the left flank, or the right one.
            let mut rival_starts = [start].into_iter().chain(fit.core.end.checked_sub(rival.core.len()));
            (!rival_starts.any(is_rivalled)).then_some(Occurrence { piece, fit })
        };
        starts.into_iter().filter_map(occurrence).collect()
    }
}

/// The positions from which a key lies across the core. Whichever flank fits, some key then does.
fn seeds(excerpt: &Excerpt) -> Range<usize> {
    let last = excerpt.core.start.min(excerpt.units.len().saturating_sub(SHORT_KEY));
    let first = excerpt.core.end.saturating_sub(LONG_KEY).min(last);
    // Every second one is used, and the last is among them.
    first + (last - first) % 2..last + 1
}

fn equal_range(sorted: &[Posting], wanted: u32, key: impl Fn(&Posting) -> u32) -> &[Posting] {
    let start = sorted.partition_point(|posting| key(posting) < wanted);
    let length = sorted[start..].partition_point(|posting| key(posting) == wanted);
    &sorted[start..start + length]
}
