//! What a ruled-out alternative is made of: named things, and ordinary words.

use super::{is_common, keyword, split};

/// The share of an alternative's weight that a proposal has to mention.
pub const COVERAGE: f64 = 0.6;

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
    part.len() > 4 && !is_common(part)
}

/// The pieces of a text that could be one name, such as `--force`, `os.system` or `stage77`.
pub fn chunks(text: &str) -> impl Iterator<Item = &str> {
    let inside =
        |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c) || (c.is_alphabetic() && c < '\u{2e80}');
    text.split(move |c| !inside(c)).map(|chunk| chunk.trim_end_matches(['.', '-'])).filter(|c| !c.is_empty())
}

fn name_class(chunk: &str, in_span: bool) -> Option<Class> {
    let parts = split(chunk);
    let everyday = parts.iter().all(|part| is_common(&part.to_lowercase()));
    let capitalised = chunk.starts_with(char::is_uppercase) && chunk.contains(char::is_lowercase);
    if !chunk.contains(char::is_alphabetic) || squash(chunk).len() < 3 {
        None
    } else if chunk.starts_with("--") || (parts.len() > 1 && chunk.contains(['_', '.'])) {
        Some(Class::Code)
    } else if chunk.contains('-') && !in_span {
        None
    } else if capitalised && !everyday && !chunk.ends_with("ing") {
        Some(Class::Product)
    } else if chunk.starts_with(char::is_alphabetic) && (parts.len() > 1 || (in_span && !everyday)) {
        Some(Class::Code)
    } else {
        None
    }
}

impl Alternative {
    /// "A or B" rules out two things, each of which is enough.
    pub fn options(text: &str) -> Vec<Self> {
        let parts: Vec<_> = text.split(" or ").collect();
        let options: Vec<_> = parts.iter().map(|part| Self::parse(part)).collect();
        let is_enough = |option: &Self| option.terms.len() > 1 || option.terms.iter().any(Term::is_name);
        let whole =
            parts.iter().all(|part| part.matches('`').count() % 2 == 0) && options.iter().all(is_enough);
        if whole { options } else { vec![Self::parse(text)] }
    }

    fn parse(text: &str) -> Self {
        let words = split(text).iter().map(|word| word.to_lowercase()).collect();
        let mut alternative = Self { words, ..Self::default() };
        let mut in_head = true;
        // What follows "instead of" is what was chosen, and no part of what was ruled out.
        let chosen = [" instead of ", " rather than "].iter().filter_map(|cue| text.find(cue)).min();
        for (n, segment) in text[..chosen.unwrap_or(text.len())].split('`').enumerate() {
            let in_span = n % 2 == 1;
            alternative.spans.extend(in_span.then(|| segment.to_owned()));
            for chunk in chunks(segment).map(|chunk| chunk.strip_suffix(".js").unwrap_or(chunk)) {
                in_head &= in_span || alternative.terms.is_empty() || !PREPOSITIONS.contains(&chunk);
                match name_class(chunk, in_span) {
                    None if !in_span => {
                        chunk.split('-').for_each(|part| alternative.add(part, false, in_head))
                    }
                    _ => alternative.add(chunk, in_span, in_head),
                }
            }
            for word in split(segment).into_iter().filter(|word| word.starts_with(|c| c >= '\u{2e80}')) {
                alternative.add(word, false, in_head);
            }
        }
        // A lone rare word, such as `winston`, is a product whatever its letter case.
        if let [only] = &mut alternative.terms[..]
            && only.class == Class::Rare
        {
            (only.class, only.key) = (Class::Product, name_key(&only.text));
        }
        alternative
    }

    fn add(&mut self, chunk: &str, in_span: bool, in_head: bool) {
        let mut push = |key: String, text: &str, class| {
            if self.terms.iter().all(|term| term.key != key) {
                self.terms.push(Term { key, text: text.to_owned(), class, in_head });
            }
        };
        if let Some(class) = name_class(chunk, in_span) {
            return push(name_key(chunk), chunk, class);
        }
        for word in split(chunk) {
            let common = word.starts_with(char::is_numeric) || is_common(&word.to_lowercase());
            if let Some(key) = keyword(word) {
                push(key, word, if common { Class::Common } else { Class::Rare });
            }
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

    /// For each term, the fewest terms that any match through it has, for the index to filter by.
    pub fn postings(&self) -> impl Iterator<Item = (&str, u8)> {
        let mut words: Vec<_> = self.terms.iter().filter(|term| !term.is_name()).map(Term::weight).collect();
        words.sort_unstable_by(|a, b| b.cmp(a));
        let sums = words.iter().scan(0, |sum, weight| {
            *sum += weight;
            Some(f64::from(*sum))
        });
        let short = sums.take_while(|sum| *sum < f64::from(self.weight()) * COVERAGE).count();
        let needed = (short + 1).min(u8::MAX.into()) as u8;
        self.terms.iter().map(move |term| (term.key.as_str(), if term.is_name() { 1 } else { needed }))
    }
}
