//! The words and names that a change brings into one file's code, and whether they add up to a
//! ruled-out alternative.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::diff::FileChange;
use super::footprint::{self, Mark};
use super::{remarks, tokens};
use crate::analysis::words::alternative::{Alternative, Class, Term, chunks, name_key, squash, wrapped_name};
use crate::analysis::words::{self, is_stop};
use crate::protocol::path;

/// Longer lines are data, or were made by a tool.
const LONGEST_LINE: usize = 400;
/// What a word weighs that the file's code already used.
const FAMILIAR: f64 = 0.25;
/// The share of an alternative's weight from which a product is what it is about.
const SUBJECT: f64 = 0.4;
const QUOTES: [char; 3] = ['"', '\'', '`'];
const MANIFESTS: [&str; 8] = [
    "package.json",
    "cargo.toml",
    "go.mod",
    "pyproject.toml",
    "gemfile",
    "setup.py",
    "dockerfile",
    "pom.xml",
];

/// How much evidence ordinary words have to give. The more alternatives are in question, the more
/// likely it is that some share words with a change by chance.
#[derive(Clone, Copy)]
pub struct Bar {
    /// The share of the alternative's weight.
    pub coverage: f64,
    /// How many of the terms must be new to the file.
    pub new_terms: usize,
    /// The most lines that they may be spread over.
    pub window: usize,
}

pub struct Vocabulary {
    /// The new file without its comments.
    pub code: String,
    pub old_code: String,
    /// The added lines, counted from 1.
    pub added: BTreeSet<usize>,
    /// For each key, the added lines that have it.
    keys: HashMap<String, Vec<usize>>,
    /// The keys in the old code.
    familiar: HashSet<String>,
    /// The new keys in imports and in lists of dependencies, with their first line.
    imported: HashMap<String, usize>,
}

/// The keys of a line: the stem of each word, and each name whole and in its parts. A sentence in a
/// string is prose, and gives none.
fn keys(line: &str, stems: &mut HashMap<String, Option<String>>) -> HashSet<String> {
    let mut keys = HashSet::new();
    for (n, segment) in line.split(QUOTES).enumerate().filter(|_| line.len() <= LONGEST_LINE) {
        let spaced: Vec<_> = segment.split(' ').collect();
        if n % 2 == 1 && spaced.len() > 3 && spaced.iter().any(|word| is_stop(word)) {
            continue;
        }
        for chunk in chunks(segment) {
            let parts = words::split(chunk);
            keys.extend(
                (1..=3)
                    .flat_map(|length| parts.windows(length))
                    .map(|run| name_key(&run.concat()))
                    .chain([name_key(chunk)]),
            );
            keys.extend(parts.iter().filter_map(|part| wrapped_name(part)).map(name_key));
            keys.extend(parts.iter().filter_map(|part| {
                stems.entry((*part).to_owned()).or_insert_with(|| words::keyword(part)).clone()
            }));
        }
    }
    keys
}

/// The lines that a change adds, counted from 1. `mark` tells which are really new, and did not just
/// move or change their layout.
fn added_lines(change: &FileChange, mark: &Mark) -> BTreeSet<usize> {
    let prints: Vec<_> = footprint::lines(&change.path, &change.new).collect();
    let is_new = |n: &usize| prints[*n].is_some_and(|line| footprint::has(&mark.added, &line));
    change.hunks().into_iter().flat_map(|hunk| hunk.new).filter(is_new).map(|n| n + 1).collect()
}

/// The keys and tokens of the added lines, comments and all. Unlike a [`Vocabulary`] this needs no
/// parsing, and shows whether one is worth making.
#[derive(Default)]
pub struct Glance<'a> {
    pub keys: HashSet<String>,
    pub tokens: BTreeSet<&'a str>,
}

impl<'a> Glance<'a> {
    pub fn add(&mut self, change: &'a FileChange, mark: &Mark) {
        let (added, mut stems) = (added_lines(change, mark), HashMap::new());
        for (_, line) in (1..).zip(change.new.lines()).filter(|(n, _)| added.contains(n)) {
            self.keys.extend(line.split(QUOTES).flat_map(|segment| keys(segment, &mut stems)));
            self.tokens.extend(tokens::lex(line).iter().map(|token| token.text));
        }
    }

    pub fn may_spell(&self, alternative: &Alternative) -> bool {
        let found: Vec<_> = alternative
            .terms
            .iter()
            .filter(|term| self.keys.contains(&term.key) || self.keys.contains(&name_key(&term.text)))
            .collect();
        found.len() > 1
            || found.iter().any(|term| term.class != Class::Common)
            || !alternative.spans.is_empty()
    }
}

/// Whether the code of a file has a key.
pub fn uses(file: &str, source: &str, key: &str) -> bool {
    let (code, mut stems) = (remarks::blank(file, source), HashMap::new());
    code.lines().any(|line| squash(line).contains(key) && keys(line, &mut stems).contains(key))
}

impl Vocabulary {
    pub fn of(change: &FileChange, mark: &Mark) -> Self {
        let (old_code, code) =
            (remarks::blank(&change.old_path, &change.old), remarks::blank(&change.path, &change.new));
        let added = added_lines(change, mark);
        let mut stems = HashMap::new();
        let familiar = old_code.lines().flat_map(|line| keys(line, &mut stems)).collect();
        let mut vocabulary = Self {
            code: String::new(),
            old_code,
            added,
            keys: HashMap::new(),
            familiar,
            imported: HashMap::new(),
        };
        let name = path::file_name(&change.path).to_ascii_lowercase();
        let manifest = MANIFESTS.contains(&name.as_str())
            || name.starts_with("requirements")
            || name.contains("compose.");
        let mut in_imports = false;
        for (n, line) in (1..).zip(code.lines()) {
            in_imports = line.starts_with("import (") || (in_imports && !line.starts_with(')'));
            if !vocabulary.added.contains(&n) {
                continue;
            }
            let local = ["\"./", "'./", "\"../", "'../", "from .", "crate::", "super::"]
                .iter()
                .any(|mark| line.contains(mark));
            let imports =
                (manifest || in_imports || footprint::is_import(line) || line.starts_with("} from "))
                    && !local;
            let packages = chunks(line)
                .filter(|_| imports)
                .flat_map(|chunk| chunk.split(['-', '.']).chain([chunk]))
                .flat_map(|name| [name].into_iter().chain(wrapped_name(name)))
                .map(name_key);
            for package in packages.filter(|package| !vocabulary.familiar.contains(package)) {
                vocabulary.imported.entry(package).or_insert(n);
            }
            for key in keys(line, &mut stems) {
                vocabulary.keys.entry(key).or_default().push(n);
            }
        }
        Self { code, ..vocabulary }
    }

    /// The keys in the added code that the file did not have.
    pub fn new_keys(&self) -> impl Iterator<Item = &str> {
        self.keys.keys().filter(|key| !self.familiar.contains(*key)).map(String::as_str)
    }

    /// The line on which a term appears for the first time in this file.
    fn debut(&self, term: &Term) -> Option<usize> {
        let lines = self.keys.get(&term.key).filter(|_| !self.familiar.contains(&term.key))?;
        let text = |n: &usize| self.code.lines().nth(n - 1).unwrap_or_default();
        // `--force` is not the word `force`.
        lines.iter().copied().take(50).find(|n| !term.text.starts_with("--") || text(n).contains(&term.text))
    }

    /// Where the file starts to use the product or the package that an alternative is about.
    /// `is_foreign` tells whether the project does without it so far.
    pub fn adopts(&self, alternative: &Alternative, is_foreign: &dyn Fn(&Term) -> bool) -> Option<usize> {
        let products: Vec<_> = alternative.terms.iter().filter(|term| term.class == Class::Product).collect();
        let subject: Vec<_> =
            products.iter().copied().filter(|term| term.in_head || products.len() == 1).collect();
        // In a long sentence, a product is more likely the setting than the subject.
        let share = f64::from(subject.iter().map(|term| term.weight()).sum::<u32>())
            / f64::from(alternative.weight());
        let named = subject.iter().map(|term| self.debut(term)).min().flatten();
        named.filter(|_| share >= SUBJECT && subject.iter().any(|term| is_foreign(term))).or_else(|| {
            let could_be_package = |term: &&Term| term.class != Class::Common && !term.text.starts_with('-');
            let terms = alternative
                .terms
                .iter()
                .filter(could_be_package)
                .filter(|term| term.class == Class::Product || alternative.terms.len() <= 3);
            terms
                .filter_map(|term| {
                    self.imported.get(&name_key(&term.text)).copied().filter(|_| is_foreign(term))
                })
                .min()
        })
    }

    /// Where the added code has a code span of the alternative that the file did not have.
    pub fn quotes(&self, alternative: &Alternative) -> Option<usize> {
        let telling = |span: &&String| {
            let words: Vec<_> = words::split(span).into_iter().filter_map(words::keyword).collect();
            tokens::lex(span).len() > 2
                && words.len() > 1
                && words.iter().all(|word| self.keys.contains_key(word))
        };
        alternative.spans.iter().filter(telling).find_map(|span| {
            let (old, new) = (tokens::lex(&self.old_code), tokens::lex(&self.code));
            let mut lines = tokens::find(&new, span).into_iter().map(|found| new[found.start].line);
            lines.find(|line| self.added.contains(line)).filter(|_| tokens::find(&old, span).is_empty())
        })
    }

    /// Where enough of the alternative's terms come together in the added code.
    pub fn spells(&self, alternative: &Alternative, bar: Bar) -> Option<usize> {
        let is_new = |term: &Term| self.debut(term).is_some() && !term.key.starts_with(char::is_numeric);
        let present: Vec<_> = alternative
            .terms
            .iter()
            .filter_map(|term| Some((term, is_new(term), self.keys.get(&term.key)?)))
            .collect();
        let starts: BTreeSet<_> = present.iter().flat_map(|(_, _, lines)| lines.iter().copied()).collect();
        starts.into_iter().find_map(|start| {
            let first = |lines: &[usize]| {
                lines
                    .get(lines.partition_point(|line| *line < start))
                    .copied()
                    .filter(|line| *line < start + bar.window)
            };
            let near: Vec<_> =
                present.iter().filter_map(|(term, new, lines)| Some((term, *new, first(lines)?))).collect();
            let weight: f64 = near
                .iter()
                .map(|(term, new, _)| f64::from(term.weight()) * if *new { 1.0 } else { FAMILIAR })
                .sum();
            let news = || near.iter().filter(|(_, new, _)| *new);
            // A name says as much as two words.
            let count: usize = news().map(|(term, ..)| 1 + usize::from(term.is_name())).sum();
            let enough = count >= bar.new_terms && weight >= bar.coverage * f64::from(alternative.weight());
            news().max_by_key(|(term, ..)| term.weight()).map(|(.., line)| *line).filter(|_| enough)
        })
    }
}
