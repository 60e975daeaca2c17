//! The one scorer and the one ranking behind every command that selects records.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use self::words::task;
use super::focus::Target;
use super::touch::Overlap;
use crate::analysis::code::failure;
use crate::analysis::words;
use crate::protocol::digest::symbols::same_name;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::Dependency;
use crate::protocol::record::{Grade, Key};
use crate::repository::index::cues::Cue;
use crate::repository::memory::Memory;

const FILE: u32 = 5;
const ERROR: u32 = 4;
const SYMBOL: u32 = 3;
const DEPENDENCY: u32 = 3;
const COMMAND: u32 = 2;
const TASK: u32 = 2;
pub const HIGHEST: u32 = FILE + ERROR + SYMBOL + DEPENDENCY + COMMAND + TASK;

/// How many records are considered for the words of a task alone.
const BY_WORDS_ALONE: usize = 50;

pub struct Scored {
    pub entry: Rc<Entry>,
    /// What matched, and the points for it.
    pub signals: Vec<(&'static str, u32)>,
    pub overlap: Overlap,
}

impl Scored {
    pub fn has(&self, signal: &str) -> bool {
        self.signals.iter().any(|(own, _)| *own == signal)
    }

    pub fn score(&self) -> u32 {
        self.signals.iter().map(|(_, points)| points).sum()
    }
}

/// The records that bear on a target and that `wanted` accepts, best first.
pub fn select(memory: &Memory, target: &Target, wanted: impl Fn(&Entry) -> bool) -> Vec<Scored> {
    let mut touch = target.touch.clone();
    for place in target.places.iter().chain(&target.homes).filter(|_| !target.symbols.is_empty()) {
        touch.add_symbols(memory, place.as_str(), &target.symbols);
    }
    let placed = if target.everything { memory.all() } else { memory.at(&target.places) };
    let mut candidates: BTreeMap<_, _> =
        placed.into_iter().map(|e| (e.id.clone(), (e, !target.everything))).collect();
    let unanchored = target.symbols.is_empty()
        && target.error.is_empty()
        && target.command.is_empty()
        && target.lockfiles.is_empty();
    let anchored = if unanchored { Vec::new() } else { memory.cued(&[Cue::Anchored]) };
    for entry in anchored.into_iter().chain(memory.at(&target.homes)).chain(by_words(memory, target, &wanted))
    {
        candidates.entry(entry.id.clone()).or_insert((entry, false));
    }
    let (entries, placed): (Vec<_>, Vec<_>) =
        candidates.into_values().filter(|(entry, _)| wanted(entry)).unzip();
    let overlaps = touch.overlaps(memory, &entries, &target.symbols);
    let scored = entries.into_iter().zip(placed).zip(overlaps).map(|((entry, placed), overlap)| {
        let signals = signals(memory, &entry, target, placed, overlap);
        Scored { entry, signals, overlap }
    });
    // One word in common is chance, unless the task has no other.
    let least = if target.words.len() == 1 { 1 } else { TASK };
    let mut scored: Vec<_> = scored.filter(|found| target.everything || found.score() >= least).collect();
    scored.sort_by_cached_key(|found| {
        let entry = &found.entry;
        let standing = (entry.is_reverted(), !entry.in_force(), entry.grade != Grade::Directive);
        (standing, Reverse((found.score(), found.overlap, entry.severity(), entry.time())))
    });
    scored
}

fn signals(
    memory: &Memory,
    entry: &Entry,
    target: &Target,
    placed: bool,
    overlap: Overlap,
) -> Vec<(&'static str, u32)> {
    let any = |key: Key, fits: &dyn Fn(&str) -> bool| u32::from(entry.block.all(key).any(fits));
    let error = |own: &str| {
        let own = if target.error.is_empty() { return false } else { failure::normalise(own) };
        // Some test runners print an error's class and its message apart.
        let apart = own.split_once(": ").is_some_and(|(class, message)| {
            message.len() > 15 && target.error.contains(class) && target.error.contains(message)
        });
        apart
            || target.error.contains(&own)
            || (target.error.len() * 2 >= own.len() && own.contains(&target.error))
    };
    let symbol = |own: &str| {
        target.symbols.iter().any(|asked| same_name(own, asked))
            || (placed && target.touch.is_within(memory, own))
    };
    let mut signals = vec![
        ("file", FILE * u32::from(placed)),
        ("error", ERROR * any(Key::Error, &error)),
        ("symbol", SYMBOL * any(Key::Symbol, &symbol).max(overlap.symbol.into())),
        ("command", COMMAND * any(Key::Command, &|own| runs(&target.command, own))),
        ("task", TASK.min(shared_words(entry, target) as u32)),
    ];
    signals.retain(|(_, points)| *points > 0);
    // A dependency is always there, so it only counts when something else points at the record.
    if entry.block.has(Key::Dependency) {
        let otherwise = signals.iter().any(|signal| *signal != ("task", 1));
        let files = target
            .lockfiles
            .iter()
            .cloned()
            .chain(otherwise.then(|| memory.lockfiles()).into_iter().flatten());
        let wanted: Vec<_> = entry.block.all(Key::Dependency).map(Dependency::parse).collect();
        if { files }.any(|file| memory.pins_any(&file, &wanted)) {
            signals.push(("dependency", DEPENDENCY));
        }
    }
    signals
}

/// Whether a command line runs an anchored command, perhaps with more arguments, or is a shorter
/// form of it that still names the subcommand.
fn runs(line: &str, anchor: &str) -> bool {
    let anchor: Vec<_> = anchor.split_whitespace().collect();
    line.split(['&', '|', ';', '\n']).any(|command| {
        let words: Vec<_> = command.split_whitespace().collect();
        let within = |short: &[&str], long: &[&str]| {
            let mut rest = long.iter();
            !short.is_empty() && short.iter().all(|word| rest.any(|other| other == word))
        };
        within(&anchor, &words)
            || (words.len() > 1 && anchor.starts_with(&words[..2]) && within(&words, &anchor))
    })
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

/// The keywords that a task shares with a scar, if it collides with it.
pub fn collision(entry: &Entry, task: &std::collections::BTreeSet<String>) -> Option<Vec<String>> {
    [Key::Warn, Key::Title].into_iter().find_map(|key| task::collision(task, entry.block.get(key)?))
}
