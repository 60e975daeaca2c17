//! The terms by which a commit is found: stems of words, whole identifiers, pairs of Chinese or Japanese
//! characters, and the starts of commit ids.

use std::collections::HashMap;

use super::{STOCK, keyword, split};
use crate::protocol::text::{self, is_word_char};

/// The hash of a term.
pub type Term = u32;

/// So many digits of a commit's id are its term.
const ID_DIGITS: usize = 7;
/// Anything longer is data.
const LONGEST_WORD: usize = 80;

fn term(text: &str) -> Term {
    text::hash(text) as Term
}

/// The term by which messages that name a commit are found.
pub fn of_commit(hex: &str) -> Term {
    term(&format!("#{}", &hex[..ID_DIGITS]))
}

/// Whether a word is written as only code is: with an underscore, or with a capital after a small letter.
pub fn is_identifier(word: &str) -> bool {
    let has_hump =
        word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    word.is_ascii() && (word.trim_matches('_').contains('_') || has_hump)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c))
        .filter(|word| !word.is_empty() && (word.len() <= LONGEST_WORD || !word.is_ascii()))
}

/// The terms of one word, each with the part of the word that it stands for.
pub fn of_word(word: &str) -> Vec<(Term, &str)> {
    if word.len() >= ID_DIGITS
        && word.bytes().all(|b| b.is_ascii_hexdigit())
        && !word.bytes().all(|b| b.is_ascii_alphabetic())
    {
        return vec![(of_commit(&word.to_ascii_lowercase()), word)];
    }
    let mut terms = Vec::new();
    for part in split(word) {
        if part.starts_with(|c| c >= '\u{3000}') {
            let bounds: Vec<_> = part.char_indices().map(|(at, _)| at).chain([part.len()]).collect();
            let pairs =
                bounds.windows(3.min(bounds.len())).map(|bounds| &part[bounds[0]..bounds[bounds.len() - 1]]);
            terms.extend(pairs.map(|pair| (term(pair), pair)));
        } else if part.len() > 2 || !part.starts_with(|c: char| c.is_ascii_digit()) {
            terms.extend(keyword(part).map(|stem| (term(&stem), part)));
        }
    }
    if is_identifier(word) {
        terms.push((term(&word.to_ascii_lowercase()), word));
    }
    terms
}

/// Whether a word turns up in any talk about code, and so tells nothing of its subject.
pub fn is_stock(word: &str) -> bool {
    keyword(word).is_some_and(|stem| STOCK.contains(&stem))
}

/// Finds the terms of many texts, and stems each word only once.
#[derive(Default)]
pub struct Reader {
    known: HashMap<String, Vec<Term>>,
}

impl Reader {
    pub fn read(&mut self, text: &str, mut found: impl FnMut(Term)) {
        for word in words(text) {
            if let Some(terms) = self.known.get(word) {
                terms.iter().copied().for_each(&mut found);
                continue;
            }
            let terms: Vec<_> = of_word(word).into_iter().map(|(term, _)| term).collect();
            terms.iter().copied().for_each(&mut found);
            self.known.insert(word.to_owned(), terms);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_by_its_parts() {
        let cases: [(&str, &[&str]); 5] = [
            ("parseHTTPBody", &["parse", "HTTP", "Body", "parseHTTPBody"]),
            ("the_pool", &["pool", "the_pool"]),
            ("分页组件", &["分页", "页组", "组件"]),
            ("キャッシュの鍵", &["キャ", "ャッ", "ッシ", "シュ", "鍵"]),
            ("12", &[]),
        ];
        for (word, parts) in cases {
            assert_eq!(Vec::from_iter(of_word(word).into_iter().map(|(_, part)| part)), parts);
        }
        assert_eq!(of_word("connections")[0].0, of_word("Connection")[0].0);
        assert_eq!(of_word("1A2b3c4d5e")[0].0, of_commit("1a2b3c4fffff"));
    }
}
