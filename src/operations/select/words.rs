//! The commits that have the words of a question, ranked by BM25, and how well each fits.
//!
//! The constants are fitted with `cargo bench --bench answers`.

use std::collections::{HashMap, HashSet};

use crate::Result;
use crate::analysis::words::terms::Term;
use crate::analysis::words::wording::{AskedTerm, Wording};
use crate::repository::index::schema::{Announced, Field, IndexedCommit};
use crate::repository::memory::Memory;

/// Of a long question, only this many of the rarest terms count.
const MOST_TERMS: usize = 48;
/// What the words of any talk about code weigh beside others.
const STOCK: f32 = 0.5;
/// Each character of a script without spaces is in two pairs.
const PAIR: f32 = 0.6;
/// A young history says little of which words are rare, so its commits count as some among this many.
const LEAST_COMMITS: usize = 50;
/// A word of more than this share of the commits is no evidence.
const EVERYWHERE: f32 = 0.2;
/// Nor is an everyday word with less than this share of the greatest weight.
const SLIGHT: f32 = 0.3;
/// A word that no commit has shows that the question is about something else. It weighs up to this many times
/// more, and half of that in a history of [`LONG_HISTORY`] commits.
const UNKNOWN: f32 = 2.0;
const LONG_HISTORY: f32 = 1000.0;

/// One term of a question that some commit has.
pub struct QuestionTerm {
    pub asked: AskedTerm,
    /// How rare it is among the commits, times how much the question stresses it. A term of one commit has 1.
    pub weight: f32,
    is_everywhere: bool,
}

/// What one commit has of a question.
#[derive(Clone, Copy)]
pub struct Tally {
    pub number: u32,
    pub score: f32,
    /// The score of its message and paths alone.
    pub score_of_message: f32,
    /// A bit for each term that it has, and for each that its message or paths have.
    terms: u64,
    in_message: u64,
    pub field: Field,
}

/// A commit that has some of the terms.
pub struct Hit {
    pub commit: IndexedCommit,
    pub tally: Tally,
}

pub struct Question {
    pub wording: Wording,
    /// The weightiest first.
    pub terms: Vec<QuestionTerm>,
    /// The precedents whose code could not be searched.
    pub lacking: Vec<Announced>,
    unknown: HashSet<Term>,
    /// The weight of all its terms, with those that no commit has.
    weight: f32,
    tallies: HashMap<u32, Tally>,
}

impl Question {
    pub fn new(memory: &Memory, wording: &Wording) -> Result<Self> {
        let (wording, lacking) = (wording.clone(), memory.file_terms()?);
        let commits =
            memory.reachable.count().max(memory.index.of_other_tips.count()).max(LEAST_COMMITS) as f32;
        let rarity = |having: usize| (1.0 + (commits - having as f32 + 0.5) / (having as f32 + 0.5)).ln();
        let surprise = 1.0 + UNKNOWN * commits / (commits + LONG_HISTORY);
        let (mut known, mut unknown, mut whole_weight) = (Vec::new(), HashSet::new(), 0.0);
        for asked in &wording.terms {
            let occurrences = memory.occurrences(asked.term);
            let kind = if asked.is_stock {
                STOCK
            } else if asked.is_pair {
                PAIR
            } else {
                1.0
            };
            let weight = rarity(occurrences.len().max(1)) / rarity(1) * asked.stress.sqrt() * kind;
            log::debug!(
                "the word `{}` weighs {weight:.2}, and {} commits have it",
                wording.word(asked),
                occurrences.len()
            );
            if occurrences.is_empty() {
                whole_weight += if asked.is_pair { weight } else { weight * surprise };
                unknown.insert(asked.term);
            } else {
                whole_weight += weight;
                let is_everywhere = occurrences.len() as f32 > commits * EVERYWHERE;
                known.push((QuestionTerm { asked: asked.clone(), weight, is_everywhere }, occurrences));
            }
        }
        known.sort_by(|(a, _), (b, _)| b.weight.total_cmp(&a.weight));
        known.truncate(MOST_TERMS);
        let mut tallies: HashMap<u32, Tally> = HashMap::new();
        for (position, (term, occurrences)) in known.iter().enumerate() {
            for found in occurrences {
                let empty = Tally {
                    number: found.number,
                    score: 0.0,
                    score_of_message: 0.0,
                    terms: 0,
                    in_message: 0,
                    field: found.field,
                };
                let tally = tallies.entry(found.number).or_insert(empty);
                tally.score += term.weight * found.in_message.and(found.in_code).strength();
                tally.score_of_message += term.weight * found.in_message.strength();
                tally.terms |= 1 << position;
                tally.in_message |= u64::from(!found.in_message.is_none()) << position;
            }
        }
        let terms = known.into_iter().map(|(term, _)| term).collect();
        Ok(Self { wording, terms, lacking, unknown, weight: whole_weight, tallies })
    }

    fn among(&self, bits: u64) -> impl Iterator<Item = &AskedTerm> {
        self.terms
            .iter()
            .enumerate()
            .filter(move |(position, _)| bits & 1 << position != 0)
            .map(|(_, it)| &it.asked)
    }

    /// The terms that a commit shares with the question.
    pub fn shared(&self, tally: &Tally) -> impl Iterator<Item = &AskedTerm> {
        self.among(tally.terms)
    }

    /// How much of the question a commit answers. A long question says more than any one commit does, so
    /// its weight counts by its root.
    pub fn fit(&self, tally: &Tally) -> f32 {
        self.fit_of(tally.score)
    }

    pub fn fit_of(&self, score: f32) -> f32 {
        score / self.weight.sqrt()
    }

    /// The share of the question's weight that a commit has at all.
    pub fn coverage(&self, tally: &Tally) -> f32 {
        let shared = self.terms.iter().enumerate().filter(|(position, _)| tally.terms & 1 << position != 0);
        shared.map(|(_, it)| it.weight).sum::<f32>() / self.weight
    }

    /// Whether a commit has every word that tells what the question is about, as `git log --grep` would want it.
    /// In code, only a name counts, or the question's one word.
    pub fn is_answered_in_full(&self, tally: &Tally) -> bool {
        let only_has_stock = self.wording.terms.iter().all(|it| it.is_stock);
        let in_code = self.shared(tally).filter(|it| it.is_name || self.wording.terms.len() == 1);
        let own: HashSet<_> = self.among(tally.in_message).chain(in_code).map(|it| it.term).collect();
        self.wording.terms.iter().all(|it| own.contains(&it.term) || (it.is_stock && !only_has_stock))
    }

    pub fn is_all_in_message(&self, tally: &Tally) -> bool {
        self.among(tally.in_message).count() == self.terms.len()
    }

    pub fn has_unknown_terms(&self) -> bool {
        !self.unknown.is_empty()
    }

    /// The words that no commit has.
    pub fn unknown_words(&self, is_in_a_record: impl Fn(Term) -> bool) -> Vec<&str> {
        let is_stock = |term| self.wording.terms.iter().any(|it| it.term == term && it.is_stock);
        self.wording
            .words_without(|term| !self.unknown.contains(&term) || is_stock(term) || is_in_a_record(term))
    }

    /// The score of any commit's message and paths.
    pub fn score_of_message(&self, number: u32) -> f32 {
        self.tallies.get(&number).map_or(0.0, |tally| tally.score_of_message)
    }

    /// The weightiest words that a commit has in its message or paths, or among the terms `in_code`. Stock words
    /// and those that a good part of all commits have tell nothing.
    pub fn telling_words(&self, number: u32, in_code: u64) -> Vec<&str> {
        let bits = in_code | self.tallies.get(&number).map_or(0, |tally| tally.in_message);
        let shared = self.terms.iter().enumerate().filter(|(position, _)| bits & 1 << position != 0);
        let telling = shared.map(|(_, it)| it).filter(|it| {
            !it.asked.is_stock
                && !it.is_everywhere
                && (it.asked.is_name || it.weight >= self.terms[0].weight * SLIGHT)
        });
        let words: Vec<_> = telling.map(|it| self.wording.word(&it.asked)).collect();
        let is_part = |word: &&str| words.iter().any(|other| other != word && other.contains(word));
        words.iter().copied().filter(|word| !is_part(word)).collect()
    }

    /// About the `most` commits that `score` rates best, the best first. It leaves one out with `None`. All that
    /// tie for the last place are among them, as their numbers depend on how the index grew, and must not decide.
    pub fn best(&self, memory: &Memory, most: usize, score: impl Fn(&Tally) -> Option<f32>) -> Vec<Hit> {
        let rated = |(number, tally): (&u32, &Tally)| Some((score(tally)?, *number));
        let mut all: Vec<_> = self.tallies.iter().filter_map(rated).collect();
        if all.len() > most {
            let least = all.select_nth_unstable_by(most, |a, b| b.0.total_cmp(&a.0)).1.0;
            all.retain(|(score, _)| *score >= least);
        }
        let hit = |(score, number)| {
            Some((score, Hit { commit: memory.index.commit(number)?, tally: self.tallies[&number] }))
        };
        let mut hits: Vec<(f32, Hit)> = all.into_iter().filter_map(hit).collect();
        hits.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.commit.site.commit.cmp(&a.1.commit.site.commit)));
        hits.into_iter().map(|(_, hit)| hit).collect()
    }
}

/// How near in time a commit is to another: 1 for the same day, and a half at a distance of `years`.
pub fn recency(time: i64, newest: i64, years: f32) -> f32 {
    const YEAR: f32 = 365.25 * 86_400.0;
    1.0 / (1.0 + (newest - time).abs() as f32 / (years * YEAR))
}
