//! Words in prose and in identifiers. These are heuristics for ranking and matching, and no
//! normative rule depends on them.

pub mod alternative;
pub mod cost;
mod destruction;
pub mod proposal;
pub mod relevance;
mod sentence;
pub mod shell;
pub mod task;
pub mod terms;
pub mod wording;

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use crate::protocol::record::Block;

const STOP_WORDS: &str = "a about above after again against all also always am an and another any are as at \
    be because been before being below between both but by can cannot could did do does doing don done during \
    each either even ever every for from had has have having he her here him his how i if in instead into is \
    it its itself just ll may me might more most much must my neither never no nor not nothing now of off on \
    once one only onto or our out over per rather re s same shall she should since so some still such t than \
    that the their them then there these they this those through to too two under until up upon us use used \
    uses using ve very via was we were what when where whether which while who why will with within without \
    would yet you your";

fn set(words: &'static str) -> HashSet<&'static str> {
    words.split_ascii_whitespace().collect()
}

static STOP: LazyLock<HashSet<&str>> = LazyLock::new(|| set(STOP_WORDS));
/// Everyday English and programming words. A word that is not here is likely to name something.
static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| set(include_str!("common.txt")));

/// The stems of the words of any request to a coding agent.
static STOCK: LazyLock<HashSet<String>> =
    LazyLock::new(|| include_str!("stock.txt").split_ascii_whitespace().map(stem).collect());

pub fn is_stop(word: &str) -> bool {
    STOP.contains(word)
}

/// Whether a string is written for people: it has several words, and a stop word among them.
pub fn is_sentence(text: &str) -> bool {
    const SHORTEST_SENTENCE: usize = 4;
    let words = || text.split(' ').filter(|word| !word.is_empty());
    words().count() >= SHORTEST_SENTENCE && words().any(|word| is_stop(&word.to_lowercase()))
}

/// Whether a lower-case word is in the everyday vocabulary just as it stands.
pub fn is_listed(word: &str) -> bool {
    STOP.contains(word) || COMMON.contains(word)
}

/// Whether a lower-case word is an everyday word or a form of one.
pub fn is_common(word: &str) -> bool {
    const ENDINGS: [&str; 15] = [
        "s", "es", "ed", "ing", "er", "ers", "or", "ly", "ion", "ions", "ation", "ment", "able", "ies", "ied",
    ];
    let inflected = |word: &str| {
        ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending)).filter(|root| root.len() > 1).any(
            |root| {
                let doubled = root.is_ascii() && root[..root.len() - 1].ends_with(&root[root.len() - 1..]);
                (root.len() > 2 && COMMON.contains(root))
                    || (doubled && COMMON.contains(&root[..root.len() - 1]))
                    || ["e", "y"].iter().any(|letter| COMMON.contains(format!("{root}{letter}").as_str()))
            },
        )
    };
    let unprefixed =
        ["re", "un", "pre"].iter().filter_map(|p| word.strip_prefix(p)).filter(|rest| rest.len() > 3);
    is_listed(word) || inflected(word) || { unprefixed }.any(|rest| COMMON.contains(rest) || inflected(rest))
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Lower,
    Upper,
    Digit,
    Han,
    Katakana,
    Separator,
}

fn script(c: char) -> Script {
    match c {
        '\u{3041}'..='\u{309f}' | '・' => Script::Separator,
        '\u{30a1}'..='\u{30ff}' => Script::Katakana,
        '\u{3400}'..='\u{9fff}' | '々' => Script::Han,
        _ if c.is_numeric() => Script::Digit,
        _ if c.is_uppercase() => Script::Upper,
        _ if c.is_alphabetic() => Script::Lower,
        _ => Script::Separator,
    }
}

/// The words of a text, with identifiers taken apart: `parseHTTPBody2` is `parse`, `HTTP`, `Body`
/// and `2`. A run of kanji or of katakana is one word.
pub fn split(text: &str) -> Vec<&str> {
    let (mut words, mut start, mut previous) = (Vec::new(), 0, Script::Separator);
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        let current = script(c);
        let starts_word = current == Script::Upper && {
            let mut next = text[at + c.len_utf8()..].chars().map(script);
            // The `s` of `IDs` or `URLs` begins no word.
            next.next() == Some(Script::Lower) && next.next() == Some(Script::Lower)
        };
        if starts_word || (current != previous && (previous, current) != (Script::Upper, Script::Lower)) {
            words.extend((previous != Script::Separator).then(|| &text[start..at]));
            start = at;
        }
        previous = current;
    }
    words
}

/// The stem of a lower-case word.
pub fn stem(word: &str) -> String {
    let stem = Stemmer::create(Algorithm::English).stem(word);
    stem.strip_suffix("iz")
        .or(stem.strip_suffix("is").filter(|root| root.len() > 4))
        .unwrap_or(&stem)
        .to_owned()
}

/// The stem of a word in any letter case, unless it is a stop word or a lone letter.
pub fn keyword(word: &str) -> Option<String> {
    let word = word.to_lowercase();
    (!is_stop(&word) && (word.len() > 1 || word.starts_with(|c: char| c.is_ascii_digit())))
        .then(|| stem(&word))
}

/// The distinct keywords of a text.
pub fn keywords(text: &str) -> BTreeSet<String> {
    split(text).into_iter().filter_map(keyword).collect()
}

/// The share of all keywords that two sets have in common.
pub fn jaccard(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
    let shared = a.intersection(b).count();
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}

/// The share of keywords from which a new record is taken for a correction of one that is gone.
const REWORDING: f64 = 0.5;

pub fn is_rewording(one: &Block, other: &Block) -> bool {
    let advice = |block: &Block| keywords(&block.advice().collect::<Vec<_>>().join("\n"));
    jaccard(&advice(one), &advice(other)) >= REWORDING
}
