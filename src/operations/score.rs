//! The one scorer and the one ranking behind every command that selects records.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::focus::Target;
use crate::protocol::record::{Entry, Grade, Key};
use crate::protocol::words;
use crate::repository::index::cues::Cue;
use crate::repository::memory::Memory;

const FILE: u32 = 5;
const SYMBOL: u32 = 3;
const TASK: u32 = 2;

/// How many records are considered for the words of a task alone.
const BY_WORDS_ALONE: usize = 50;

pub struct Scored {
    pub entry: Rc<Entry>,
    /// What matched, and the points for it.
    pub signals: Vec<(&'static str, u32)>,
}

impl Scored {
    pub fn score(&self) -> u32 {
        self.signals.iter().map(|(_, points)| points).sum()
    }
}

/// The records that bear on a target and that `wanted` accepts, best first.
pub fn select(memory: &Memory, target: &Target, wanted: impl Fn(&Entry) -> bool) -> Vec<Scored> {
    let placed = if target.everything { memory.all() } else { memory.at(&target.places) };
    let mut candidates: BTreeMap<_, _> =
        placed.into_iter().map(|e| (e.id.clone(), (e, !target.everything))).collect();
    let anchored = if target.symbols.is_empty() { Vec::new() } else { memory.cued(&[Cue::Anchored]) };
    for entry in anchored.into_iter().chain(by_words(memory, target, &wanted)) {
        candidates.entry(entry.id.clone()).or_insert((entry, false));
    }
    let scored = candidates.into_values().filter(|(entry, _)| wanted(entry)).map(|(entry, placed)| {
        let signals = signals(&entry, target, placed);
        Scored { entry, signals }
    });
    // One word in common is chance, unless the task has no other.
    let least = TASK.min(target.words.len() as u32).max(1);
    let mut scored: Vec<_> = scored.filter(|found| target.everything || found.score() >= least).collect();
    scored.sort_by_cached_key(|found| {
        let entry = &found.entry;
        let standing = (entry.is_reverted(), !entry.in_force(), entry.grade != Grade::Directive);
        (standing, Reverse((found.score(), entry.severity(), entry.time())))
    });
    scored
}

fn signals(entry: &Entry, target: &Target, placed: bool) -> Vec<(&'static str, u32)> {
    let symbol =
        entry.block.all(Key::Symbol).any(|own| target.symbols.iter().any(|asked| same_symbol(own, asked)));
    let all = [
        ("file", FILE * u32::from(placed)),
        ("symbol", SYMBOL * u32::from(symbol)),
        ("task", TASK.min(shared_words(entry, target) as u32)),
    ];
    all.into_iter().filter(|(_, points)| *points > 0).collect()
}

/// Whether two names are the same, allowing one to be more qualified than the other.
pub fn same_symbol(a: &str, b: &str) -> bool {
    let parts = |name: &'_ str| {
        let parts = name.rsplit(['.', ':', '#', '(', ')', '*']).filter(|part| !part.is_empty());
        parts.map(str::to_owned).collect::<Vec<_>>()
    };
    let (a, b) = (parts(a), parts(b));
    !a.is_empty() && !b.is_empty() && a.iter().zip(&b).all(|(a, b)| a == b)
}

fn shared_words(entry: &Entry, target: &Target) -> usize {
    if target.words.is_empty() {
        return 0;
    }
    words::keywords(&entry.block.advice().collect::<Vec<_>>().join("\n")).intersection(&target.words).count()
}

/// The records that share the most words with the task.
fn by_words(memory: &Memory, target: &Target, wanted: impl Fn(&Entry) -> bool) -> Vec<Rc<Entry>> {
    if target.words.is_empty() {
        return Vec::new();
    }
    let mut hits = memory.hits(&target.words.iter().map(|word| Cue::Word(word)).collect::<Vec<_>>());
    hits.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
    // The index may overstate a record's hits, so read on until no later record can do better.
    let mut best: Vec<(Reverse<usize>, String, Rc<Entry>)> = Vec::new();
    for (id, at_most) in hits {
        if best.get(BY_WORDS_ALONE - 1).is_some_and(|(n, last, _)| (*n, last) < (Reverse(at_most), &id)) {
            break;
        }
        if let Some(entry) = memory.entry(&id).filter(|entry| wanted(entry)) {
            let key = (Reverse(shared_words(&entry, target)), id);
            if let Err(at) = best.binary_search_by(|(n, id, _)| (*n, id).cmp(&(key.0, &key.1))) {
                best.insert(at, (key.0, key.1, entry));
            }
        }
    }
    best.into_iter().take(BY_WORDS_ALONE).map(|(.., entry)| entry).collect()
}
