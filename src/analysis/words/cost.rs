//! A cautious estimate of how many tokens a text costs a model.
//!
//! Loading a real vocabulary takes longer than a whole call may. This follows the way byte-pair
//! tokenizers cut text into pieces, and charges each piece what an unlucky one of its kind costs.

use super::{is_common, is_listed};

/// At least as many tokens as common tokenizers need, for all but contrived text.
pub fn tokens(text: &str) -> usize {
    let (mut total, mut rest, mut spaced) = (0, text, false);
    while let Some(first) = rest.chars().next() {
        let run = |within: fn(char) -> bool| rest.find(|c| !within(c)).unwrap_or(rest.len());
        let (length, cost) = if first.is_ascii_alphabetic() {
            let length = run(|c| c.is_ascii_alphabetic());
            (length, word(&rest[..length], spaced))
        } else if first.is_ascii_digit() {
            let length = run(|c| c.is_ascii_digit());
            (length, length.div_ceil(3))
        } else if first == ' ' {
            // A single space is part of the word or sign that follows it.
            (
                1,
                usize::from(
                    !rest[1..].starts_with(|c: char| c.is_ascii_alphabetic() || c.is_ascii_punctuation()),
                ),
            )
        } else {
            // No tokenizer needs more than a token a byte.
            let everyday = matches!(first, '\u{2010}'..='\u{2026}' | '\u{3001}'..='\u{30ff}' | 'а'..='я');
            (first.len_utf8(), first.len_utf8() - usize::from(everyday))
        };
        (total, rest, spaced) = (total + cost, &rest[length..], first == ' ');
    }
    total
}

fn word(letters: &str, spaced: bool) -> usize {
    if letters[1..].contains(|c: char| c.is_ascii_uppercase()) {
        let parts = super::split(letters);
        let known = |part: &&str| part.len() > 2 && is_common(&part.to_ascii_lowercase());
        let cost =
            |part: &&str| if known(part) { part.len().div_ceil(4) } else { part.len() - part.len() / 4 };
        return parts.iter().map(cost).sum();
    }
    let lower = letters.to_ascii_lowercase();
    let vowel = |b: &u8| b"aeiouy".contains(b);
    let awkward =
        lower.as_bytes().split(vowel).any(|run| run.len() > 3) || lower.contains(['q', 'z', 'j', 'x']);
    if is_listed(&lower) {
        1 + usize::from(letters.len() > if spaced { 8 } else { 6 })
    } else if is_common(&lower) {
        2
    } else if awkward || letters.len() > 14 || !spaced {
        (letters.len() * 2).div_ceil(3)
    } else {
        letters.len().div_ceil(2)
    }
}
