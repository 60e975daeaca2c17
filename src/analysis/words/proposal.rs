//! A proposal in words, and whether it proposes what was ruled out.

use std::collections::BTreeSet;

use super::alternative::{Alternative, Class, Term};
use super::sentence::{Mention, Sentence, is_refusal};
use super::stem;

/// How many words open a line: enough for "please do not".
const OPENING_WORDS: usize = 3;

pub struct Proposal<'a> {
    sentences: Vec<Sentence<'a>>,
}

impl<'a> Proposal<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut sentences = Vec::new();
        let mut start = 0;
        let mut line = 1;
        for (at, c) in text.char_indices() {
            let end = at + c.len_utf8();
            if !ends_sentence(c, &text[end..]) {
                continue;
            }
            let padded = &text[start..end];
            if !padded.trim().is_empty() {
                let padding = &padded[..padded.len() - padded.trim_start().len()];
                sentences.push(Sentence::parse(padded.trim(), line + line_breaks(padding)));
            }
            start = end;
            line += line_breaks(padded);
        }
        Self { sentences }
    }

    /// Whether a line opens by refusing what follows, as in "never use …" or "Remove …".
    pub fn refuses(line: &str) -> bool {
        let line = line.replace("n't", " not").to_lowercase();
        let is_condition = line.trim_start().starts_with("if ");
        let is_prose = |word: &&str| word.chars().all(char::is_alphabetic);
        let mut opening = line.split_whitespace().take(OPENING_WORDS).take_while(is_prose);
        !is_condition && opening.any(|word| is_refusal(&stem(word)))
    }

    pub fn keys(&self) -> BTreeSet<&str> {
        self.sentences.iter().flat_map(Sentence::keys).collect()
    }

    /// The first sentence that proposes the alternative.
    pub fn revives(&self, alternative: &Alternative) -> Option<&Sentence<'a>> {
        let revival = Revival::of(alternative);
        self.sentences.iter().find(|sentence| revival.is_in(sentence))
    }
}

/// Whether a sentence ends with the character `c`, which `rest` follows.
fn ends_sentence(c: char, rest: &str) -> bool {
    match c {
        _ if rest.is_empty() => true,
        '.' | '!' | '?' => rest.starts_with(char::is_whitespace),
        // A line that starts in lower case continues a wrapped sentence.
        '\n' => !rest.trim_start_matches(' ').starts_with(char::is_lowercase),
        '。' => true,
        _ => false,
    }
}

fn line_breaks(text: &str) -> usize {
    text.matches('\n').count()
}

/// What it takes for a sentence to propose one alternative again.
struct Revival<'a> {
    alternative: &'a Alternative,
    /// The stems of all its words.
    stems: Vec<String>,
}

impl<'a> Revival<'a> {
    fn of(alternative: &'a Alternative) -> Self {
        Self { alternative, stems: alternative.words.iter().map(|word| stem(word)).collect() }
    }

    fn is_in(&self, sentence: &Sentence) -> bool {
        let wanted: Vec<_> =
            self.alternative.terms.iter().filter(|term| self.is_wanted(term, sentence)).collect();
        let proposes = self.is_covered_by(&wanted) || (sentence.adopts && self.is_named_by(&wanted));
        proposes && self.has_same_sense(sentence, &wanted)
    }

    /// Whether the sentence mentions a term without refusing it.
    fn is_wanted(&self, term: &Term, sentence: &Sentence) -> bool {
        // "Drop the lock" is no refusal of the alternative "dropping the lock".
        let only_repeats_it = || sentence.refusals().all(|refusal| self.stems.contains(refusal));
        let is_unrefused = |mention: &Mention| mention.refused_by.is_none() || only_repeats_it();
        sentence.mentions_of(&term.key).iter().any(is_unrefused)
    }

    /// Whether these terms are most of the alternative, and more than one ordinary word.
    fn is_covered_by(&self, wanted: &[&Term]) -> bool {
        let is_specific = wanted.len() > 1 || wanted.iter().any(|term| term.is_name());
        let weight = wanted.iter().map(|term| term.weight()).sum();
        is_specific && self.alternative.is_covered_at(weight)
    }

    /// Whether one of these terms is the product that was ruled out.
    fn is_named_by(&self, wanted: &[&Term]) -> bool {
        let terms = &self.alternative.terms;
        // In "PostgreSQL advisory locks" it is the locks that were ruled out, and not the product.
        let narrows_product = |term: &Term| {
            let is_acronym = term.text.chars().all(char::is_uppercase);
            term.class == Class::Rare && term.in_head && !is_acronym
        };
        if terms.iter().any(narrows_product) {
            return false;
        }
        let has_one_product = terms.iter().filter(|term| term.class == Class::Product).count() == 1;
        wanted.iter().any(|term| term.class == Class::Product && (term.in_head || has_one_product))
    }

    /// "Keep the lock" shares a word with "dropping the lock", and means the opposite.
    fn has_same_sense(&self, sentence: &Sentence, wanted: &[&Term]) -> bool {
        let takes_away = self.stems.iter().any(|stem| is_refusal(stem));
        let has_every_term = wanted.len() == self.alternative.terms.len();
        !takes_away || has_every_term || sentence.refusals().next().is_some()
    }
}
