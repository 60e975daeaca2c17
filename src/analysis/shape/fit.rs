//! How well some code fits an excerpt, once its names are changed consistently.
//!
//! The core of the excerpt has to fit whole. Its flanks are followed outwards for as long as they
//! fit. Each unit on the way is some evidence that the two are the same code, and a name that they
//! share is the most.

use std::ops::Range;

use super::repair::Excerpt;
use super::unit::{Unit, UnitRole};

/// The evidence in a keyword or a sign, and in a name that is used again.
const OF_STRUCTURE: f32 = 0.5;
/// The evidence in a local variable with another name.
const OF_RENAMED_LOCAL: f32 = 0.25;
/// Another function, field or literal speaks against the two being the same.
const OF_OTHER_NAME: f32 = -1.5;
/// Locals with the same name say less than other names do, as every function has an `i` or a `ret`.
const SHARE_FOR_LOCAL: f32 = 0.5;
/// Of the names that set an excerpt apart from its other side, this share must be spelt the same.
const LEAST_OWN_NAMES: f32 = 0.7;

/// The evidence in a name or literal that both spell the same.
pub type Rarity<'a> = &'a dyn Fn(Unit) -> f32;

#[derive(Clone, Debug)]
pub struct Fit {
    /// Where the core is in the code.
    pub core: Range<usize>,
    pub in_core: f32,
    pub on_left: f32,
    pub on_right: f32,
}

impl Fit {
    pub fn evidence(&self) -> f32 {
        self.on_left + self.in_core + self.on_right
    }
}

/// The names of an excerpt, each with the one that stands for it in the code.
struct Renaming<'a> {
    pairs: Vec<(Unit, Unit)>,
    rarity: Rarity<'a>,
}

impl Renaming<'_> {
    /// The evidence in `found` standing for `wanted`, if it can.
    fn admit(&mut self, wanted: Unit, found: Unit) -> Option<f32> {
        let role = wanted.role();
        if wanted.shape() != found.shape() {
            return None;
        }
        if role == UnitRole::Fixed {
            return Some(OF_STRUCTURE);
        }
        if role == UnitRole::Literal && wanted != found {
            return Some(OF_OTHER_NAME);
        }
        if let Some(known) = self.pairs.iter().find(|(from, to)| *from == wanted || *to == found) {
            return (*known == (wanted, found)).then_some(OF_STRUCTURE);
        }
        self.pairs.push((wanted, found));
        Some(match role {
            UnitRole::Local if wanted == found => (self.rarity)(found) * SHARE_FOR_LOCAL,
            UnitRole::Local => OF_RENAMED_LOCAL,
            _ if wanted == found => (self.rarity)(found),
            _ => OF_OTHER_NAME,
        })
    }

    /// The evidence in the best start of a flank.
    fn follow<'u>(&mut self, pairs: impl Iterator<Item = (&'u Unit, &'u Unit)>) -> f32 {
        let (mut best, mut evidence) = (0.0_f32, 0.0);
        for (wanted, found) in pairs {
            let Some(more) = self.admit(*wanted, *found) else { break };
            evidence += more;
            best = best.max(evidence);
        }
        best
    }
}

/// How the excerpt fits with its core starting at a position of the code, if it does.
pub fn at(excerpt: &Excerpt, code: &[Unit], start: usize, rarity: Rarity) -> Option<Fit> {
    let core = start..start + excerpt.core.len();
    let (wanted, found) = (&excerpt.units[excerpt.core.clone()], code.get(core.clone())?);
    let is_spelt_alike = |own: &&usize| excerpt.units[**own] == found[**own - excerpt.core.start];
    let alike = excerpt.own.iter().filter(is_spelt_alike).count();
    if (alike as f32) < LEAST_OWN_NAMES * excerpt.own.len() as f32 {
        return None;
    }
    let (left, right) = (&excerpt.units[..excerpt.core.start], &excerpt.units[excerpt.core.end..]);
    let (code_left, code_right) = (&code[..core.start], &code[core.end..]);
    // An empty core is only the place where its flanks meet.
    let differ = |a: Option<&Unit>, b: Option<&Unit>| a.zip(b).is_some_and(|(a, b)| a.shape() != b.shape());
    if core.is_empty() && (differ(left.last(), code_left.last()) || differ(right.first(), code_right.first()))
    {
        return None;
    }

    let mut renaming = Renaming { pairs: Vec::new(), rarity };
    let mut in_core = 0.0;
    for (wanted, found) in wanted.iter().zip(found) {
        in_core += renaming.admit(*wanted, *found)?;
    }
    let on_left = renaming.follow(left.iter().rev().zip(code_left.iter().rev()));
    let on_right = renaming.follow(right.iter().zip(code_right));
    Some(Fit { core, in_core, on_left, on_right })
}

/// The evidence that a whole copy of the excerpt would give, if its locals had other names.
pub fn of_a_copy(excerpt: &Excerpt, rarity: Rarity) -> f32 {
    let but_for_locals =
        |unit: Unit| if unit.is_telling() { rarity(unit) } else { OF_RENAMED_LOCAL / SHARE_FOR_LOCAL };
    at(excerpt, &excerpt.units, excerpt.core.start, &but_for_locals).map_or(0.0, |fit| fit.evidence())
}
