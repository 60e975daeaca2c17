//! The one scorer and the one ranking behind every command that selects records.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::rc::Rc;

use super::fit::{Confidence, Fit};
use super::focus::Target;
use super::lines::{Authorship, SelectedLines};
use crate::Shown;
use crate::analysis::failure;
use crate::analysis::past::PastChange;
use crate::analysis::words::relevance::{self, Relevance};
use crate::analysis::words::task;
use crate::analysis::words::terms::{self, Term};
use crate::protocol::digest::symbols::same_name;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::Dependency;
use crate::protocol::record::{Grade, Key};
use crate::repository::index::cues::Cue;
use crate::repository::memory::Memory;

/// The score of a record that has every signal.
pub const HIGHEST: u32 = Signal::File.worth()
    + Signal::Error.worth()
    + Signal::Symbol.worth()
    + Signal::Dependency.worth()
    + Signal::Command.worth()
    + Signal::Task.worth();

/// How many records are considered for the words of a task alone.
const BY_WORDS_ALONE: usize = 50;
/// A shorter error message, such as "not found", turns up in unrelated output.
const SHORTEST_TELLING_MESSAGE: usize = 16;

/// A way in which a record can match a target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    File,
    Error,
    Symbol,
    Dependency,
    Command,
    /// It shares words with the task, and gets a point for each, or both for a telling one.
    Task,
}

impl Signal {
    /// The most points that it gives.
    const fn worth(self) -> u32 {
        match self {
            Self::File => 5,
            Self::Error => 4,
            Self::Symbol | Self::Dependency => 3,
            Self::Command | Self::Task => 2,
        }
    }

    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Error => "error",
            Self::Symbol => "symbol",
            Self::Dependency => "dependency",
            Self::Command => "command",
            Self::Task => "task",
        }
    }
}

/// The points that a record got for one signal.
#[derive(Clone, Copy)]
pub struct Award {
    pub signal: Signal,
    pub points: u32,
}

impl Award {
    fn full(signal: Signal) -> Self {
        Self { signal, points: signal.worth() }
    }

    /// One word in common is chance.
    fn is_chance(&self) -> bool {
        self.signal == Signal::Task && self.points == 1
    }
}

pub struct Scored {
    pub entry: Rc<Entry>,
    /// What matched, and the points for it.
    pub signals: Vec<Award>,
    pub authorship: Authorship,
    /// How well its words fit the task, which orders records with equal points.
    pub relevance: Relevance,
}

impl Scored {
    pub fn has(&self, signal: Signal) -> bool {
        self.signals.iter().any(|award| award.signal == signal)
    }

    /// Whether it wrote the lines in question, or is about their symbol.
    pub fn is_behind_lines(&self) -> bool {
        self.has(Signal::File) && (self.authorship.is_latest || self.has(Signal::Symbol))
    }

    /// Whether nothing but a few words of the task brings it up, and those do not tell what that is about.
    pub fn is_far_fetched(&self) -> bool {
        matches!(self.signals[..], [Award { signal: Signal::Task, .. }]) && !self.relevance.is_strong
    }

    /// How well it fits the task, if it has any of its words.
    pub fn fit(&self, target: &Target) -> Option<Fit> {
        let shared = target.task.terms.iter().filter(|it| self.relevance.shared.contains(&it.term));
        let mut matched: Vec<_> = target.task.words_of(shared).into_iter().map(Shown::screened).collect();
        // Which words a blocked record has would give away some of its text.
        if self.entry.grade == Grade::Blocked {
            matched.clear();
        }
        let confidence = match self.relevance.is_whole {
            true => Confidence::High,
            false if self.is_far_fetched() => Confidence::Low,
            false => Confidence::Medium,
        };
        self.has(Signal::Task).then_some(Fit { confidence, matched })
    }

    pub fn score(&self) -> u32 {
        self.signals.iter().map(|award| award.points).sum()
    }

    /// Its place in the ranking, where less is better. Standing comes before fit.
    fn rank(&self) -> impl Ord + use<> {
        let entry = &self.entry;
        let demerits = (entry.is_reverted(), !entry.in_force(), entry.grade != Grade::Directive);
        let thousandths = (self.relevance.score * 1000.0) as u64;
        let lines = (self.authorship.is_latest, self.authorship.weight);
        let merits = (self.score(), lines, thousandths, entry.severity(), entry.time());
        (demerits, Reverse(merits))
    }
}

/// All that decides its rank. The words that a blocked record shares would give its text away.
impl fmt::Display for Scored {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}, {}", self.entry.lifecycle, self.entry.grade)?;
        if self.entry.grade == Grade::Blocked {
            return Ok(());
        }
        self.signals
            .iter()
            .try_for_each(|award| write!(out, ", {} for the {}", award.points, award.signal.as_str()))?;
        write!(
            out,
            ", wrote {} of the lines, its words fit {:.2}",
            self.authorship.lines, self.relevance.score
        )
    }
}

/// The records that bear on a target and that `wanted` accepts, best first.
pub fn select(memory: &Memory, target: &Target, wanted: impl Fn(&Entry) -> bool) -> Vec<Scored> {
    let lines = target.lines_with_symbols(memory);
    let candidates = candidates(memory, target, wanted);
    let entries: Vec<_> = candidates.iter().map(|candidate| Rc::clone(&candidate.entry)).collect();
    let changes_of = |entry: &Rc<Entry>| if lines.is_empty() { Vec::new() } else { memory.changes_of(entry) };
    let changes: Vec<_> = entries.iter().map(changes_of).collect();
    let authorship = lines.authorship(&changes.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let mut relevances = relevances(&entries, target);

    // One word in common is chance, unless the task has no other.
    let least_score = if target.task.terms.len() == 1 { 1 } else { Signal::Task.worth() };
    let mut selected = Vec::new();
    for (position, candidate) in candidates.into_iter().enumerate() {
        let (authorship, relevance) = (authorship[position], std::mem::take(&mut relevances[position]));
        let changed_symbol = has_changed_symbol(memory, &changes[position], &lines, &target.symbols);
        let signals = signals(memory, &candidate, target, changed_symbol, &relevance);
        let scored = Scored { entry: candidate.entry, signals, authorship, relevance };
        if target.everything || scored.score() >= least_score {
            selected.push(scored);
        } else {
            log::debug!(
                "{} is left out, as it has less than {least_score} points: {scored}",
                scored.entry.id
            );
        }
    }
    selected.sort_by_cached_key(Scored::rank);
    for (place, scored) in (1..).zip(&selected) {
        log::debug!("{} ranks {place}: {scored}", scored.entry.id);
    }
    selected
}

/// Which words are rare is judged among the records in question. The index knows of more, but also
/// of those on other branches, which must not change the answer.
fn relevances(entries: &[Rc<Entry>], target: &Target) -> Vec<Relevance> {
    if target.task.terms.is_empty() {
        return vec![Relevance::default(); entries.len()];
    }
    let texts: Vec<_> = entries.iter().map(|entry| advice_of(entry)).collect();
    relevance::of(&texts, &target.task.terms)
}

/// Whether one of these commits changed one of the named symbols, in a file that is in question.
fn has_changed_symbol(
    memory: &Memory,
    changes: &[PastChange],
    lines: &SelectedLines,
    names: &[String],
) -> bool {
    let is_asked_about = |own: &String| {
        names.iter().any(|asked| same_name(own, asked) || own.split('.').any(|outer| outer == asked))
    };
    !names.is_empty()
        && changes.iter().any(|past| {
            let mut in_question =
                past.files.iter().filter(|old| lines.files.iter().any(|file| old.names.contains(&file.path)));
            in_question.any(|old| {
                memory.changed_symbols(past.site.commit, &old.footprint.path).iter().any(is_asked_about)
            })
        })
}

/// A record that is worth scoring.
struct Candidate {
    entry: Rc<Entry>,
    /// Whether it applies to one of the target's places.
    is_placed: bool,
}

/// Every wanted record that could have a signal, in the order of their ids.
fn candidates(memory: &Memory, target: &Target, wanted: impl Fn(&Entry) -> bool) -> Vec<Candidate> {
    let mut by_id = BTreeMap::new();
    let in_scope = if target.everything { memory.all() } else { memory.at(&target.places) };
    for entry in in_scope {
        by_id.insert(entry.id.clone(), Candidate { entry, is_placed: !target.everything });
    }

    let can_match_anchors = !target.symbols.is_empty()
        || !target.error.is_empty()
        || !target.command.is_empty()
        || !target.lockfiles.is_empty();
    let mut elsewhere = if can_match_anchors { memory.cued(&[Cue::Anchored]) } else { Vec::new() };
    elsewhere.extend(memory.at(&target.homes));
    let all: Vec<_> = target.task.terms.iter().map(|it| it.term).collect();
    let names: Vec<_> = target.task.terms.iter().filter(|it| it.is_name).map(|it| it.term).collect();
    elsewhere.extend(by_words(memory, &all, &wanted));
    if names.len() < all.len() {
        elsewhere.extend(by_words(memory, &names, &wanted));
    }
    for entry in elsewhere {
        by_id.entry(entry.id.clone()).or_insert(Candidate { entry, is_placed: false });
    }
    by_id.into_values().filter(|candidate| wanted(&candidate.entry)).collect()
}

fn signals(
    memory: &Memory,
    candidate: &Candidate,
    target: &Target,
    changed_symbol: bool,
    relevance: &Relevance,
) -> Vec<Award> {
    let block = &candidate.entry.block;
    let mut awards = Vec::new();
    if candidate.is_placed {
        awards.push(Award::full(Signal::File));
    }
    if block.all(Key::Error).any(|signature| shows_error(&target.error, signature)) {
        awards.push(Award::full(Signal::Error));
    }
    let is_asked_about = |symbol: &str| target.symbols.iter().any(|asked| same_name(symbol, asked));
    let is_touched = |symbol: &str| candidate.is_placed && target.selected.is_within(memory, symbol);
    if changed_symbol || block.all(Key::Symbol).any(|symbol| is_asked_about(symbol) || is_touched(symbol)) {
        awards.push(Award::full(Signal::Symbol));
    }
    if block.all(Key::Command).any(|anchor| runs(&target.command, anchor)) {
        awards.push(Award::full(Signal::Command));
    }
    if relevance.shared.len() > 1 || (relevance.is_strong && target.task.terms.len() > 1) {
        awards.push(Award::full(Signal::Task));
    } else if relevance.shared.len() == 1 {
        awards.push(Award { signal: Signal::Task, points: 1 });
    }
    if has_pinned_dependency(memory, &candidate.entry, target, &awards) {
        awards.push(Award::full(Signal::Dependency));
    }
    awards
}

/// Whether a lockfile pins a dependency of the record. The repository's lockfiles are always there,
/// so those that the target does not name count only when something else points at the record.
fn has_pinned_dependency(memory: &Memory, entry: &Entry, target: &Target, so_far: &[Award]) -> bool {
    let dependencies: Vec<_> = entry.block.all(Key::Dependency).map(Dependency::parse).collect();
    if dependencies.is_empty() {
        return false;
    }
    let mut lockfiles = target.lockfiles.clone();
    if !so_far.iter().all(Award::is_chance) {
        lockfiles.extend(memory.lockfiles());
    }
    lockfiles.iter().any(|lockfile| memory.pins_any(lockfile, &dependencies))
}

/// Whether normalised output shows the error with this signature.
fn shows_error(output: &str, signature: &str) -> bool {
    if output.is_empty() {
        return false;
    }
    let signature = failure::normalise(signature);
    // Some test runners print an error's class and its message apart.
    let has_both_parts = signature.split_once(": ").is_some_and(|(class, message)| {
        message.len() >= SHORTEST_TELLING_MESSAGE && output.contains(class) && output.contains(message)
    });
    let is_half_or_more_of_it = output.len() * 2 >= signature.len() && signature.contains(output);
    has_both_parts || is_half_or_more_of_it || output.contains(&signature)
}

/// Whether a command line runs an anchored command, perhaps with more arguments, or is a shorter
/// form of it that still names the subcommand.
fn runs(line: &str, anchor: &str) -> bool {
    let anchor: Vec<_> = anchor.split_whitespace().collect();
    line.split(['&', '|', ';', '\n']).any(|command| {
        let words: Vec<_> = command.split_whitespace().collect();
        let same_subcommand =
            matches!(words[..], [program, subcommand, ..] if anchor.starts_with(&[program, subcommand]));
        is_subsequence(&anchor, &words) || (same_subcommand && is_subsequence(&words, &anchor))
    })
}

/// Whether `short` has words, and `long` has them all in the same order.
fn is_subsequence(short: &[&str], long: &[&str]) -> bool {
    let mut rest = long.iter();
    !short.is_empty() && short.iter().all(|word| rest.any(|other| other == word))
}

fn advice_of(entry: &Entry) -> String {
    entry.block.advice().collect::<Vec<_>>().join("\n")
}

/// Orders records by the words that they share with a task, most first, and then by id.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WordRank {
    shared: Reverse<usize>,
    id: String,
}

/// The records that have the most of these words.
fn by_words(memory: &Memory, asked: &[Term], wanted: impl Fn(&Entry) -> bool) -> Vec<Rc<Entry>> {
    if asked.is_empty() {
        return Vec::new();
    }
    let cues: Vec<_> = asked.iter().copied().map(Cue::Word).collect();
    let hits = memory.hits(&cues).into_iter();
    let mut estimates: Vec<_> = hits.map(|(id, at_most)| WordRank { shared: Reverse(at_most), id }).collect();
    estimates.sort();

    // The index may overstate a record's hits, so read on until no later record can do better.
    let mut best = BTreeMap::new();
    for estimate in estimates {
        let is_full = best.len() == BY_WORDS_ALONE;
        if is_full && best.last_key_value().is_some_and(|(worst, _)| *worst < estimate) {
            break;
        }
        let Some(entry) = memory.entry(&estimate.id).filter(|entry| wanted(entry)) else { continue };
        let own = terms::of_text(&advice_of(&entry));
        let shared = asked.iter().filter(|term| own.contains(term)).count();
        if shared > 0 {
            best.insert(WordRank { shared: Reverse(shared), id: estimate.id }, entry);
        }
        if best.len() > BY_WORDS_ALONE {
            best.pop_last();
        }
    }
    best.into_values().collect()
}

/// The keywords that a task shares with a scar, if it collides with it.
pub fn collision(entry: &Entry, task: &BTreeSet<String>) -> Option<Vec<String>> {
    [Key::Warn, Key::Title].into_iter().find_map(|key| task::collision(task, entry.block.get(key)?))
}

/// The commits that an answer with these records need not list again.
pub fn spoken_for<'a>(found: impl IntoIterator<Item = &'a Scored>) -> Vec<crate::CommitId> {
    found.into_iter().flat_map(|found| found.entry.speaks_for()).collect()
}
