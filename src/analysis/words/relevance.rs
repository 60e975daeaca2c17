//! How well the words of some texts fit those of a task, by BM25.

use super::terms::{self, Term};
use super::wording::AskedTerm;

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
/// The share from which it is all but the whole task.
const NEARLY_ALL: f64 = 0.75;

#[derive(Clone, Default)]
pub struct Relevance {
    pub score: f64,
    /// The terms of the task that the text has.
    pub shared: Vec<Term>,
    /// Whether those tell what the task is about.
    pub is_strong: bool,
    /// Whether they are several, and nearly all of the task.
    pub is_whole: bool,
}

/// The relevance of each text, in their order.
pub fn of(texts: &[String], task: &[AskedTerm]) -> Vec<Relevance> {
    let texts: Vec<_> = texts.iter().map(|text| terms::of_text(text)).collect();
    let mean_length = texts.iter().map(Vec::len).sum::<usize>() as f64 / texts.len().max(1) as f64;
    let weight = |asked: &AskedTerm| {
        let all = texts.len().max(LEAST_TEXTS) as f64;
        let with_it = texts.iter().filter(|text| text.contains(&asked.term)).count().max(1) as f64;
        let rarity = (1.0 + (all - with_it + 0.5) / (with_it + 0.5)).ln();
        if asked.is_name { rarity } else { rarity * EVERYDAY }
    };
    let weights: Vec<_> = task.iter().map(weight).collect();
    let whole_weight: f64 = weights.iter().sum();

    let relevance = |text: &Vec<Term>| {
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * text.len() as f64 / mean_length);
        let (mut found, mut shared_weight, mut has_name) = (Relevance::default(), 0.0, false);
        for (asked, weight) in task.iter().zip(&weights).filter(|(asked, _)| text.contains(&asked.term)) {
            let count = text.iter().filter(|term| **term == asked.term).count() as f64;
            found.score += weight * count * (SATURATION + 1.0) / (count + damping);
            found.shared.push(asked.term);
            shared_weight += weight;
            has_name |= asked.is_name;
        }
        let share = shared_weight / whole_weight;
        found.is_strong = (found.shared.len() >= task.len().min(2) && share >= STRONG_WITH_SEVERAL)
            || (has_name && share >= STRONG_WITH_A_NAME);
        found.is_whole = found.shared.len() > 1 && share >= NEARLY_ALL;
        found
    };
    texts.iter().map(relevance).collect()
}
