//! What a ruled-out alternative is made of: named things, and ordinary words.

use super::{is_common, keyword, split};

/// The share of an alternative's weight that a proposal has to mention.
const COVERAGE: f64 = 0.6;
/// A shorter chunk, such as `v2`, stands for too many things to be a name.
const SHORTEST_NAME: usize = 3;
/// What is left of a name without its affix must be this long, or `mysql` would become `mys`.
const SHORTEST_CORE: usize = 5;
/// Chinese, Japanese and Korean start at this code point. Spaces do not mark their words.
const FIRST_UNSPACED: char = '\u{2e80}';

const PREPOSITIONS: [&str; 17] = [
    "for", "in", "on", "at", "to", "from", "with", "into", "inside", "as", "when", "that", "so", "because",
    "via", "by", "of",
];

/// How specific a term is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// An everyday word or a number.
    Common,
    /// A rarer word or an acronym.
    Rare,
    /// A code span, an identifier or a flag.
    Code,
    /// A product: a capitalised word that is not an everyday one.
    Product,
}

#[derive(Clone, Debug)]
pub struct Term {
    /// The stem of a word; for a name, its letters and digits in lower case.
    pub key: String,
    /// As it was written.
    pub text: String,
    pub class: Class,
    /// Whether it comes before the first preposition, where the thing itself is named.
    pub in_head: bool,
}

impl Term {
    pub fn weight(&self) -> u32 {
        match self.class {
            Class::Common => 2,
            Class::Rare => 3,
            Class::Code => 5,
            Class::Product => 8,
        }
    }

    pub fn is_name(&self) -> bool {
        self.class >= Class::Code
    }
}

/// The part of a `Ruled-out` value before the bar.
#[derive(Clone, Debug, Default)]
pub struct Alternative {
    pub terms: Vec<Term>,
    /// Its code spans, without the backticks.
    pub spans: Vec<String>,
    /// All its words in lower case, stop words too.
    pub words: Vec<String>,
}

/// A name's letters and digits in lower case: `rabbitmq` for both `RabbitMQ` and `rabbit_mq`.
pub fn squash(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What the spellings of a name have in common: `mongo` for `Mongo`, `MongoDB` and `mongo_db`.
pub fn name_key(name: &str) -> String {
    let key = squash(name);
    let short = ["db", "js", "ql"].iter().find_map(|ending| key.strip_suffix(ending));
    short.filter(|short| stands_alone(short)).map(str::to_owned).unwrap_or(key)
}

/// The product that a client library is named after: `redis` for `aioredis`.
pub fn wrapped_name(key: &str) -> Option<&str> {
    let rest = ["aio", "io", "py", "hi", "lib"].iter().find_map(|prefix| key.strip_prefix(prefix));
    rest.filter(|rest| stands_alone(rest))
}

fn stands_alone(part: &str) -> bool {
    part.len() >= SHORTEST_CORE && !is_common(part)
}

/// The pieces of a text that could be one name, such as `--force`, `os.system` or `stage77`.
pub fn chunks(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c| !can_be_in_name(c));
    pieces.map(|piece| piece.trim_end_matches(['.', '-'])).filter(|chunk| !chunk.is_empty())
}

fn can_be_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c) || (c.is_alphabetic() && c < FIRST_UNSPACED)
}

/// The Chinese, Japanese and Korean words of a text, which [`chunks`] leaves out.
pub fn unspaced_words(text: &str) -> impl Iterator<Item = &str> {
    split(text).into_iter().filter(|word| word.starts_with(|c| c >= FIRST_UNSPACED))
}

/// Whether a piece of text stands between backticks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Markup {
    Prose,
    CodeSpan,
}

/// The class of a chunk that is a name. Ordinary words have none.
fn name_class(chunk: &str, markup: Markup) -> Option<Class> {
    if !chunk.contains(char::is_alphabetic) || squash(chunk).len() < SHORTEST_NAME {
        return None;
    }
    let parts = split(chunk);
    let is_compound = parts.len() > 1;
    let is_flag = chunk.starts_with("--");
    if is_flag || (is_compound && chunk.contains(['_', '.'])) {
        return Some(Class::Code);
    }
    if chunk.contains('-') && markup == Markup::Prose {
        return None;
    }
    let is_everyday = parts.iter().all(|part| is_common(&part.to_lowercase()));
    let is_capitalised = chunk.starts_with(char::is_uppercase) && chunk.contains(char::is_lowercase);
    // "Sharding" has its capital only because it comes first.
    if is_capitalised && !is_everyday && !chunk.ends_with("ing") {
        return Some(Class::Product);
    }
    let looks_like_code = is_compound || (markup == Markup::CodeSpan && !is_everyday);
    (chunk.starts_with(char::is_alphabetic) && looks_like_code).then_some(Class::Code)
}

/// The text up to "instead of". What follows is what was chosen, and no part of what was ruled out.
fn without_the_choice(text: &str) -> &str {
    let choice = [" instead of ", " rather than "].iter().filter_map(|cue| text.find(cue)).min();
    &text[..choice.unwrap_or(text.len())]
}

impl Alternative {
    /// "A or B" rules out two things, each of which is enough.
    pub fn options(text: &str) -> Vec<Self> {
        let parts: Vec<_> = text.split(" or ").collect();
        let options: Vec<_> = parts.iter().map(|part| Self::parse(part)).collect();
        let is_enough = |option: &Self| option.terms.len() > 1 || option.terms.iter().any(Term::is_name);
        let splits_a_span = parts.iter().any(|part| part.matches('`').count() % 2 == 1);
        if !splits_a_span && options.iter().all(is_enough) { options } else { vec![Self::parse(text)] }
    }

    fn parse(text: &str) -> Self {
        let words = split(text).iter().map(|word| word.to_lowercase()).collect();
        let mut alternative = Self { words, ..Self::default() };
        let mut in_head = true;
        for (position, segment) in without_the_choice(text).split('`').enumerate() {
            let markup = if position % 2 == 1 { Markup::CodeSpan } else { Markup::Prose };
            if markup == Markup::CodeSpan {
                alternative.spans.push(segment.to_owned());
            }
            for chunk in chunks(segment).map(|chunk| chunk.strip_suffix(".js").unwrap_or(chunk)) {
                let is_prose = markup == Markup::Prose;
                if is_prose && !alternative.terms.is_empty() && PREPOSITIONS.contains(&chunk) {
                    in_head = false;
                }
                if is_prose && name_class(chunk, markup).is_none() {
                    // A part may still be a name, as in "Redis-backed".
                    for part in chunk.split('-') {
                        alternative.add(part, markup, in_head);
                    }
                } else {
                    alternative.add(chunk, markup, in_head);
                }
            }
            for word in unspaced_words(segment) {
                alternative.add(word, Markup::Prose, in_head);
            }
        }
        // A lone rare word, such as `winston`, is a product whatever its letter case.
        if let [only] = &mut alternative.terms[..]
            && only.class == Class::Rare
        {
            only.class = Class::Product;
            only.key = name_key(&only.text);
        }
        alternative
    }

    /// Adds a chunk as one name, or else word by word.
    fn add(&mut self, chunk: &str, markup: Markup, in_head: bool) {
        if let Some(class) = name_class(chunk, markup) {
            self.add_once(Term { key: name_key(chunk), text: chunk.to_owned(), class, in_head });
            return;
        }
        for word in split(chunk) {
            let Some(key) = keyword(word) else { continue };
            let is_everyday = word.starts_with(char::is_numeric) || is_common(&word.to_lowercase());
            let class = if is_everyday { Class::Common } else { Class::Rare };
            self.add_once(Term { key, text: word.to_owned(), class, in_head });
        }
    }

    fn add_once(&mut self, term: Term) {
        if self.terms.iter().all(|known| known.key != term.key) {
            self.terms.push(term);
        }
    }

    /// Whether it is about taking something away, which no added code can do.
    pub fn is_removal(&self) -> bool {
        let verbs = ["drop", "remov", "delet", "skip", "omit", "avoid", "no", "not"];
        self.words.first().is_some_and(|word| verbs.contains(&super::stem(word).as_str()))
    }

    pub fn weight(&self) -> u32 {
        self.terms.iter().map(Term::weight).sum()
    }

    /// Whether terms of this much weight are enough of it.
    pub fn is_covered_at(&self, weight: u32) -> bool {
        f64::from(weight) >= f64::from(self.weight()) * COVERAGE
    }

    /// Each term's key, with the fewest terms that a proposal needs to match through it. The index
    /// filters by that number. A name can be enough alone.
    pub fn postings(&self) -> impl Iterator<Item = (&str, u8)> {
        let needed = u8::try_from(self.fewest_covering_words()).unwrap_or(u8::MAX);
        self.terms.iter().map(move |term| (term.key.as_str(), if term.is_name() { 1 } else { needed }))
    }

    /// How many ordinary words cover it, heaviest first. One more than it has, if they cannot.
    fn fewest_covering_words(&self) -> usize {
        let mut weights: Vec<_> =
            self.terms.iter().filter(|term| !term.is_name()).map(Term::weight).collect();
        weights.sort_unstable();
        let mut covered = 0;
        for (taken, weight) in weights.iter().rev().enumerate() {
            covered += weight;
            if self.is_covered_at(covered) {
                return taken + 1;
            }
        }
        weights.len() + 1
    }
}
