//! The commits whose messages and paths have the words of a question, ranked by BM25.

use std::collections::{BTreeMap, HashMap};

use crate::Result;
use crate::analysis::words::is_common;
use crate::analysis::words::terms::{self, Term};
use crate::protocol::text::start_of;
use crate::repository::index::schema::{Announced, IndexedCommit};
use crate::repository::memory::Memory;

/// What a question is about shows in its start.
const LONGEST_QUESTION: usize = 6000;
/// Of a long question, only this many of the rarest terms count.
const MOST_TERMS: usize = 48;
/// A first line is often a title, so its words count this many times.
const TITLE: f32 = 2.0;
/// What the words of any talk about code weigh beside others.
const STOCK: f32 = 0.3;
/// The strength of a term in the code that a fix changed. It is about that of one mention in its message.
const IN_CODE: f32 = 0.45;
/// A young history says little of which words are rare, so its commits count as some among this many.
const LEAST_COMMITS: usize = 50;
/// A term this strong is in the subject, or is said again and again.
const PROMINENT: f32 = 0.6;
/// Rare words agree when a commit has this share of a question's weight, or this much weight in several terms.
const MOST_OF_IT: f32 = 0.55;
const AMPLE_WEIGHT: f32 = 18.0;
const AMPLE_SHARE: f32 = 0.2;

/// One term of a question.
pub struct QuestionTerm {
    pub term: Term,
    /// As it was written.
    pub word: String,
    /// How rare it is among the commits, times how much the question stresses it.
    pub weight: f32,
    is_stock: bool,
}

/// A commit that has some of the terms.
pub struct Hit {
    pub commit: IndexedCommit,
    pub score: f32,

    /// Whether it shares enough rare words with the question to be shown unasked, as in a hook.
    pub is_strong: bool,
}

impl Hit {
    pub fn announced(&self) -> Option<Announced> {
        Some(Announced { site: self.commit.site, announcement: self.commit.announcement? })
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    /// A bit for each term that the commit has, and for each that is prominent in it.
    terms: u64,
    prominent: u64,
    is_announced: bool,
}

pub struct Question {
    /// The weightiest first.
    pub terms: Vec<QuestionTerm>,
    /// The weight of all its terms but the stock ones, with those that no commit has.
    telling_weight: f32,
    /// Its terms that no message has. Code may.
    in_no_message: Vec<QuestionTerm>,
    tallies: HashMap<u32, Tally>,
}

/// Each term of a text with its spelling, and how much the text stresses it.
fn stresses(text: &str) -> BTreeMap<Term, (String, f32)> {
    let (text, mut found) = (start_of(text, LONGEST_QUESTION), BTreeMap::new());
    let has_title = text.trim().contains('\n');
    for (position, line) in text.trim().lines().enumerate() {
        let stress = if position == 0 && has_title { TITLE } else { 1.0 };
        for (term, word) in terms::tokens(line).flat_map(terms::of_token) {
            found.entry(term).or_insert((word.to_owned(), 0.0)).1 += stress;
        }
    }
    found
}

impl Question {
    pub fn new(memory: &Memory, text: &str) -> Result<Self> {
        memory.read_words()?;
        let commits = memory.reachable.count().max(LEAST_COMMITS) as f32;
        let (mut known, mut in_no_message, mut telling_weight) = (Vec::new(), Vec::new(), 0.0);
        for (term, (word, stress)) in stresses(text) {
            let occurrences = memory.occurrences(term);
            let (having, is_stock) = (occurrences.len().max(1) as f32, terms::is_stock(&word));
            let rarity = (1.0 + (commits - having + 0.5) / (having + 0.5)).ln();
            let weight = rarity * stress.sqrt() * if is_stock { STOCK } else { 1.0 };
            log::debug!("the word `{word}` weighs {weight:.2}, and {} commits have it", occurrences.len());
            telling_weight += if is_stock { 0.0 } else { weight };
            if occurrences.is_empty() {
                in_no_message.push(QuestionTerm { term, word, weight, is_stock });
            } else {
                known.push((QuestionTerm { term, word, weight, is_stock }, occurrences));
            }
        }
        known.sort_by(|(a, _), (b, _)| b.weight.total_cmp(&a.weight));
        known.truncate(MOST_TERMS);
        let mut tallies: HashMap<u32, Tally> = HashMap::new();
        for (position, (term, occurrences)) in known.iter().enumerate() {
            for occurrence in occurrences {
                let tally = tallies.entry(occurrence.number).or_default();
                tally.score += term.weight * occurrence.strength;
                tally.terms |= 1 << position;
                tally.prominent |= u64::from(occurrence.strength >= PROMINENT) << position;
                tally.is_announced = occurrence.is_announced;
            }
        }
        Ok(Self {
            terms: known.into_iter().map(|(term, _)| term).collect(),
            telling_weight,
            in_no_message,
            tallies,
        })
    }

    fn positions(&self, bits: u64) -> impl Iterator<Item = usize> + use<> {
        (0..self.terms.len()).filter(move |position| bits & 1 << position != 0)
    }

    fn is_strong(&self, tally: &Tally) -> bool {
        let telling =
            |bits| self.positions(bits).map(|position| &self.terms[position]).filter(|term| !term.is_stock);
        let shared: Vec<_> = telling(tally.terms).collect();
        let weight: f32 = shared.iter().map(|term| term.weight).sum();
        let is_name = |term: &QuestionTerm| !is_common(&term.word.to_lowercase());
        let is_enough = shared.len() > 1 || telling(tally.prominent).any(is_name);
        let is_ample =
            shared.len() > 2 && weight >= AMPLE_WEIGHT && weight >= AMPLE_SHARE * self.telling_weight;
        is_enough
            && telling(tally.prominent).next().is_some()
            && (weight >= MOST_OF_IT * self.telling_weight || is_ample)
    }

    /// The score of any commit.
    pub fn score(&self, number: u32) -> f32 {
        self.tallies.get(&number).map_or(0.0, |tally| tally.score)
    }

    /// What a commit gains for the terms that its message lacks and its code has. Those of the code are sorted.
    pub fn score_in_code(&self, number: u32, code: &[Term]) -> f32 {
        let in_message = self.tallies.get(&number).map_or(0, |tally| tally.terms);
        let others =
            self.positions(!in_message).map(|position| &self.terms[position]).chain(&self.in_no_message);
        let in_code = others.filter(|it| !it.is_stock && code.binary_search(&it.term).is_ok());
        IN_CODE * in_code.map(|it| it.weight).sum::<f32>()
    }

    /// The weightiest words that a commit has, without the stock ones.
    pub fn shared_words(&self, number: u32) -> Vec<&str> {
        let bits = self.tallies.get(&number).map_or(0, |tally| tally.terms);
        let shared = self.positions(bits).map(|position| &self.terms[position]);
        shared.filter(|term| !term.is_stock).map(|term| term.word.as_str()).collect()
    }

    /// About the `most` best commits, the best first. All that tie for the last place are among them,
    /// as their numbers depend on how the index grew, and must not decide.
    pub fn best(&self, memory: &Memory, most: usize, only_announced: bool) -> Vec<Hit> {
        let mut all: Vec<_> =
            self.tallies.iter().filter(|(_, tally)| tally.is_announced || !only_announced).collect();
        if all.len() > most {
            let (_, (_, last), _) =
                all.select_nth_unstable_by(most, |(_, a), (_, b)| b.score.total_cmp(&a.score));
            let least = last.score;
            all.retain(|(_, tally)| tally.score >= least);
        }
        let hit = |(number, tally): (&u32, &Tally)| {
            let commit = memory.index.commit(*number)?;
            Some(Hit { commit, score: tally.score, is_strong: self.is_strong(tally) })
        };
        let mut hits: Vec<_> = all.into_iter().filter_map(hit).collect();
        hits.sort_by(|a, b| {
            b.score.total_cmp(&a.score).then(b.commit.site.commit.cmp(&a.commit.site.commit))
        });
        hits
    }
}

/// How recent a commit is beside the newest among some: 1 for the same day, and a half after `years`.
pub fn recency(time: i64, newest: i64, years: f32) -> f32 {
    const YEAR: f32 = 365.25 * 86_400.0;
    1.0 / (1.0 + (newest - time).max(0) as f32 / (years * YEAR))
}
