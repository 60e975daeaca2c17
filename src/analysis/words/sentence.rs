//! One sentence of a proposal: what it names, and which of those things it refuses.
//!
//! A word such as "avoid" refuses what follows it, up to the end of its clause. So "avoid Redis and
//! use Postgres" names both products and proposes one.

use std::collections::HashMap;

use super::alternative::{chunks, name_key, unspaced_words};
use super::{keyword, split, stem};

/// Stems after which the rest of a clause is something the writer does not want.
const REFUSALS: [&str; 21] = [
    "avoid", "not", "no", "never", "without", "instead", "rather", "remov", "drop", "delet", "stop",
    "reject", "rule", "replac", "away", "rid", "skip", "against", "cannot", "neither", "unlik",
];
/// Words with which a clause refuses what it has just named.
const VERDICTS: [&str; 12] = [
    "bad fit",
    "bad idea",
    "not work",
    "ruled out",
    "was rejected",
    "is rejected",
    "were rejected",
    "been rejected",
    "not an option",
    "off the table",
    "is out",
    "not allowed",
];
/// Stems that show that a product is being taken on, and not merely mentioned.
const ADOPTIONS: [&str; 22] = [
    "add", "use", "adopt", "introduc", "instal", "switch", "move", "migrat", "bring", "tri", "import", "put",
    "store", "cach", "back", "replac", "pull", "go", "set", "swap", "integr", "deploy",
];
/// Words that start a new clause without any punctuation.
const CLAUSE_WORDS: [&str; 11] =
    ["but", "so", "because", "then", "however", "although", "since", "we", "by", "favour", "favor"];

/// The stem of "ruled out". It also stands for each of the [`VERDICTS`].
const RULED: &str = "rule";

/// Whether a stem is one that refuses what follows it.
pub fn is_refusal(stem: &str) -> bool {
    REFUSALS.contains(&stem)
}

/// One occurrence of a key.
pub struct Mention {
    /// The stem of the word that refuses it there, if any.
    pub refused_by: Option<String>,
}

/// One sentence, with where each of its keys occurs.
pub struct Sentence<'a> {
    pub text: &'a str,
    /// The line that it starts on, counted from 1.
    pub line: usize,
    /// Whether it takes something on, and does not merely mention it.
    pub(super) adopts: bool,
    mentions: HashMap<String, Vec<Mention>>,
}

impl<'a> Sentence<'a> {
    pub(super) fn parse(text: &'a str, line: usize) -> Self {
        let mut sentence = Self { text, line, adopts: false, mentions: HashMap::new() };
        let expanded = text.replace("n't", " not").replace("n’t", " not");
        for clause in expanded.split([',', ';', '(', ')', '—', '、', '，']) {
            sentence.read_clause(clause);
        }
        sentence
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.mentions.keys().map(String::as_str)
    }

    pub(super) fn mentions_of(&self, key: &str) -> &[Mention] {
        self.mentions.get(key).map_or(&[], Vec::as_slice)
    }

    /// The stems of the words that refuse something in it.
    pub(super) fn refusals(&self) -> impl Iterator<Item = &String> {
        self.mentions.values().flatten().filter_map(|mention| mention.refused_by.as_ref())
    }

    fn read_clause(&mut self, clause: &str) {
        let lower = clause.to_lowercase();
        let has_verdict = VERDICTS.iter().any(|verdict| lower.contains(verdict));
        // The stem of the word that refuses the current one.
        let mut refusal = has_verdict.then(|| RULED.to_owned());
        let mut previous = String::new();
        let is_record_id = |chunk: &str| chunk.starts_with("r-");
        for chunk in chunks(clause).filter(|chunk| !is_record_id(chunk)) {
            let word = chunk.to_lowercase();
            let root = stem(&word);
            let is_adoption = ADOPTIONS.contains(&root.as_str());
            // As in "drop Redis and use Postgres".
            let turns_to_adopting = previous == "and" && is_adoption && !has_verdict;
            if turns_to_adopting || ends_refusal(&word, refusal.as_deref()) {
                refusal = None;
            }
            if is_adoption && refusal.is_none() {
                self.adopts = true;
            }
            for key in keys_of(chunk) {
                self.mention(key, refusal.clone());
            }
            // "It cannot be done without Redis" asks for Redis.
            let is_double_negative =
                word == "without" && matches!(refusal.as_deref(), Some("not" | "cannot"));
            if is_double_negative {
                refusal = None;
                self.adopts = true;
            } else if refusal.is_none() && starts_refusal(&word, &root, &previous) {
                refusal = Some(root);
            }
            previous = word;
        }
        for word in unspaced_words(clause) {
            self.mention(word.to_owned(), None);
        }
    }

    fn mention(&mut self, key: String, refused_by: Option<String>) {
        self.mentions.entry(key).or_default().push(Mention { refused_by });
    }
}

/// The keys under which a chunk is found: its words, and itself and its hyphenated parts as names.
fn keys_of(chunk: &str) -> impl Iterator<Item = String> {
    let words = split(chunk).into_iter().filter_map(keyword);
    let names = chunk.split('-').chain([chunk]).map(name_key);
    words.chain(names)
}

/// Whether `word`, whose stem is `root`, refuses what follows it.
fn starts_refusal(word: &str, root: &str, previous: &str) -> bool {
    // "Why not use Redis" proposes it.
    if previous == "why" {
        return false;
    }
    match root {
        // "Ruled" refuses, and "rules" does not.
        RULED => word == "ruled",
        _ if word == "from" => ["migrat", "move", "switch"].contains(&stem(previous).as_str()),
        _ => is_refusal(root),
    }
}

/// Whether a refusal stops at `word`: at a new clause, or at the "with" of "replace A with B".
fn ends_refusal(word: &str, refusal: Option<&str>) -> bool {
    let is_replacing = matches!(refusal, Some("replac" | "away" | "from"));
    CLAUSE_WORDS.contains(&word) || (is_replacing && matches!(word, "with" | "to"))
}
