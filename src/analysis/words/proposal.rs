//! A proposal in words, and whether it proposes what was ruled out.

use std::collections::{BTreeSet, HashMap};

use super::alternative::{Alternative, COVERAGE, Class, Term, chunks, name_key};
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
const CLAUSE_WORDS: [&str; 11] =
    ["but", "so", "because", "then", "however", "although", "since", "we", "by", "favour", "favor"];

/// One sentence, with where each of its keys occurs.
pub struct Sentence<'a> {
    pub text: &'a str,
    /// The line that it starts on, counted from 1.
    pub line: usize,
    /// For each occurrence of a key, the word that refuses it there, if any.
    keys: HashMap<String, Vec<Option<String>>>,
    adopts: bool,
}

pub struct Proposal<'a> {
    sentences: Vec<Sentence<'a>>,
}

impl<'a> Proposal<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (mut sentences, mut start, mut line) = (Vec::new(), 0, 1);
        for (at, c) in text.char_indices() {
            let (end, rest) = (at + c.len_utf8(), &text[at + c.len_utf8()..]);
            let ends = match c {
                '.' | '!' | '?' => rest.starts_with(char::is_whitespace),
                // A line that starts in lower case continues a wrapped sentence.
                '\n' => !rest.trim_start_matches(' ').starts_with(char::is_lowercase),
                _ => c == '。',
            };
            if ends || rest.is_empty() {
                let sentence = &text[start..end];
                if !sentence.trim().is_empty() {
                    let skipped =
                        sentence[..sentence.len() - sentence.trim_start().len()].matches('\n').count();
                    sentences.push(Sentence::parse(sentence.trim(), line + skipped));
                }
                (start, line) = (end, line + sentence.matches('\n').count());
            }
        }
        Self { sentences }
    }

    /// Whether a line opens by refusing what follows, as in "never use …" or "Remove …".
    pub fn refuses(line: &str) -> bool {
        let opening = line.replace("n't", " not").to_lowercase();
        let mut words =
            opening.split_whitespace().take(3).take_while(|word| word.chars().all(char::is_alphabetic));
        !opening.trim_start().starts_with("if ") && words.any(|word| REFUSALS.contains(&stem(word).as_str()))
    }

    pub fn keys(&self) -> BTreeSet<&str> {
        self.sentences.iter().flat_map(|sentence| sentence.keys.keys()).map(String::as_str).collect()
    }

    /// The first sentence that proposes the alternative.
    pub fn revives(&self, alternative: &Alternative) -> Option<&Sentence<'a>> {
        // "Drop the lock" is no refusal of the alternative "dropping the lock".
        let own: Vec<_> = alternative.words.iter().map(|word| stem(word)).collect();
        let negative = own.iter().any(|word| REFUSALS.contains(&word.as_str()));
        let products = alternative.terms.iter().filter(|term| term.class == Class::Product).count();
        self.sentences.iter().find(|sentence| {
            let excused =
                |cue: &String| own.contains(cue) && sentence.refusals().all(|other| own.contains(other));
            let wanted = |term: &&Term| {
                let mut uses = sentence.keys.get(&term.key).into_iter().flatten();
                uses.any(|refusal| refusal.as_ref().is_none_or(excused))
            };
            let found: Vec<_> = alternative.terms.iter().filter(wanted).collect();
            let weight: u32 = found.iter().map(|term| term.weight()).sum();
            let enough = found.len() > 1 || found.iter().any(|term| term.is_name());
            let covered = enough && f64::from(weight) >= f64::from(alternative.weight()) * COVERAGE;
            // In "PostgreSQL advisory locks" it is the locks that were ruled out, and not the product.
            let plain = alternative
                .terms
                .iter()
                .all(|t| t.class != Class::Rare || !t.in_head || t.text.chars().all(char::is_uppercase));
            let named =
                plain && found.iter().any(|t| t.class == Class::Product && (t.in_head || products == 1));
            // "Keep the lock" shares a word with "dropping the lock", and means the opposite.
            let same_sense =
                !negative || sentence.refusals().next().is_some() || found.len() == alternative.terms.len();
            same_sense && (covered || (named && sentence.adopts))
        })
    }
}

impl<'a> Sentence<'a> {
    fn parse(text: &'a str, line: usize) -> Self {
        let mut sentence = Self { text, line, keys: HashMap::new(), adopts: false };
        let expanded = text.replace("n't", " not").replace("n’t", " not");
        for clause in expanded.split([',', ';', '(', ')', '—', '、', '，']) {
            let lower = clause.to_lowercase();
            let verdict = VERDICTS.iter().any(|verdict| lower.contains(verdict));
            let (mut refusal, mut previous) = (verdict.then(|| "rule".to_owned()), String::new());
            for chunk in chunks(clause).filter(|chunk| !chunk.starts_with("r-")) {
                let word = chunk.to_lowercase();
                let root = stem(&word);
                let replaced =
                    refusal.as_deref().is_some_and(|cue| ["replac", "away", "from"].contains(&cue));
                if CLAUSE_WORDS.contains(&word.as_str()) || (replaced && ["with", "to"].contains(&&*word)) {
                    refusal = None;
                }
                let adopts = ADOPTIONS.contains(&root.as_str());
                if previous == "and" && adopts && !verdict {
                    refusal = None;
                }
                sentence.adopts |= adopts && refusal.is_none();
                let parts = split(chunk).into_iter().filter_map(keyword);
                for key in parts.chain(chunk.split('-').chain([chunk]).map(name_key)) {
                    sentence.keys.entry(key).or_default().push(refusal.clone());
                }
                let cue = REFUSALS.contains(&root.as_str()) && (root != "rule" || word == "ruled");
                let leaves =
                    word == "from" && ["migrat", "move", "switch"].contains(&stem(&previous).as_str());
                if word == "without" && refusal.as_deref().is_some_and(|cue| cue == "not" || cue == "cannot")
                {
                    (refusal, sentence.adopts) = (None, true);
                } else if (cue || leaves) && previous != "why" && refusal.is_none() {
                    refusal = Some(root);
                }
                previous = word;
            }
            for word in split(clause).into_iter().filter(|word| word.starts_with(|c| c >= '\u{2e80}')) {
                sentence.keys.entry(word.to_owned()).or_default().push(None);
            }
        }
        sentence
    }

    fn refusals(&self) -> impl Iterator<Item = &String> {
        self.keys.values().flatten().flatten()
    }
}
