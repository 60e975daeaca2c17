//! How well the words of some texts fit those of a task, by BM25.

use std::collections::{BTreeMap, BTreeSet};

use super::{is_common, keyword, split};

/// The usual constants of BM25: how soon repeating a word stops counting, and how much length does.
const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.75;
/// A few texts say little of which words are rare, so they count as some among this many.
const LEAST_TEXTS: usize = 20;
/// What an everyday word weighs beside one that names something.
const EVERYDAY: f64 = 0.5;
/// The share of a task's weight that makes a match strong: with several words, and with one name.
const STRONG_WITH_SEVERAL: f64 = 0.3;
const STRONG_WITH_A_NAME: f64 = 0.25;

#[derive(Clone, Copy, Default)]
pub struct Relevance {
    pub score: f64,
    /// How many of the task's keywords the text has.
    pub shared: usize,
    /// Whether those are the words that tell what the task is about.
    pub is_strong: bool,
}

/// The keywords of a task that are no everyday words.
pub fn telling(task: &str) -> BTreeSet<String> {
    split(task).into_iter().filter(|word| !is_common(&word.to_lowercase())).filter_map(keyword).collect()
}

/// The relevance of each text, in their order.
pub fn of(texts: &[String], task: &BTreeSet<String>, telling: &BTreeSet<String>) -> Vec<Relevance> {
    let keywords: Vec<Vec<_>> =
        texts.iter().map(|text| split(text).into_iter().filter_map(keyword).collect()).collect();
    let mean_length = keywords.iter().map(Vec::len).sum::<usize>() as f64 / texts.len().max(1) as f64;
    let weight = |word: &String| {
        let all = texts.len().max(LEAST_TEXTS) as f64;
        let with_it = keywords.iter().filter(|text| text.contains(word)).count().max(1) as f64;
        let rarity = (1.0 + (all - with_it + 0.5) / (with_it + 0.5)).ln();
        if telling.contains(word) { rarity } else { rarity * EVERYDAY }
    };
    let weights: BTreeMap<_, _> = task.iter().map(|word| (word, weight(word))).collect();
    let whole_weight: f64 = weights.values().sum();

    let relevance = |text: &Vec<String>| {
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * text.len() as f64 / mean_length);
        let (mut found, mut shared_weight, mut has_name) = (Relevance::default(), 0.0, false);
        for (word, weight) in weights.iter().filter(|(word, _)| text.contains(word)) {
            let count = text.iter().filter(|other| other == word).count() as f64;
            found.score += weight * count * (SATURATION + 1.0) / (count + damping);
            found.shared += 1;
            shared_weight += weight;
            has_name |= telling.contains(*word);
        }
        let share = shared_weight / whole_weight;
        found.is_strong = (found.shared >= task.len().min(2) && share >= STRONG_WITH_SEVERAL)
            || (has_name && share >= STRONG_WITH_A_NAME);
        found
    };
    keywords.iter().map(relevance).collect()
}
