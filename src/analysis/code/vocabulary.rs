//! The words and names that a change brings into one file's code, and whether they add up to a
//! ruled-out alternative.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::diff::FileChange;
use super::footprint::{self, Footprint, Line};
use super::products::{self, Product, Products};
use super::source_lines;
use super::{comments, refusals, tokens};
use crate::analysis::words::alternative::{Alternative, Class, Term, chunks, name_key, squash, wrapped_name};
use crate::analysis::words::{self, is_sentence};

/// Longer lines are data, or were made by a tool.
const LONGEST_LINE: usize = 400;
/// What a word weighs that the file's code already used.
const FAMILIAR: f64 = 0.25;
/// A product is the subject of an alternative if it has at least this share of the alternative's weight.
const SUBJECT: f64 = 0.4;
/// How many neighbouring parts of an identifier may spell one name, as in `newRabbitMqClient`.
const MOST_PARTS_IN_NAME: usize = 3;
/// How many lines are searched for a flag. Finding each reads the file again.
const MOST_LINES_TRIED: usize = 50;
/// Only in an alternative of so few terms is a word that is no product taken for a package.
const MOST_TERMS_AROUND_PACKAGE: usize = 3;
/// A code span of fewer tokens is a name, and is matched as a term.
const SHORTEST_QUOTATION: usize = 3;
const QUOTES: [char; 3] = ['"', '\'', '`'];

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
    code: String,
    old_code: String,
    /// The added lines, counted from 1, but for those that disown what they name.
    added: BTreeSet<usize>,
    /// The products that the added lines import, and the old code did not.
    new_imports: Vec<NewImport>,
    /// For each key, the added lines that have it.
    keys: HashMap<String, Vec<usize>>,
    /// The keys in the old code.
    familiar: HashSet<String>,
    /// The new keys in imports and in lists of dependencies, with their first line.
    imported: HashMap<String, usize>,
}

/// A product that a file starts to import.
struct NewImport {
    product: Product,
    package: String,
    line: usize,
}

/// What the project uses already, so that more of it adopts nothing.
pub trait InUse {
    /// Whether its code has this name.
    fn has_name(&self, name: &str) -> bool;
    /// Whether its manifests list a package of the product with this key.
    fn has_product(&self, key: &str) -> bool;

    fn lacks(&self, term: &Term) -> bool {
        !self.has_product(&term.key) && !self.has_name(&term.text)
    }
}

/// Finds the keys in lines of code. It remembers stems, since code repeats its words.
#[derive(Default)]
struct KeyFinder {
    stems: HashMap<String, Option<String>>,
}

impl KeyFinder {
    /// The stem of each word, and each name whole and in its parts. A sentence in a string is prose,
    /// and gives none.
    fn keys(&mut self, line: &str) -> HashSet<String> {
        let mut keys = HashSet::new();
        if line.len() > LONGEST_LINE {
            return keys;
        }
        for (position, segment) in line.split(QUOTES).enumerate() {
            let is_string = position % 2 == 1;
            if is_string && is_sentence(segment) {
                continue;
            }
            for chunk in chunks(segment) {
                self.add_chunk(chunk, &mut keys);
            }
        }
        keys
    }

    fn add_chunk(&mut self, chunk: &str, keys: &mut HashSet<String>) {
        keys.insert(name_key(chunk));
        let parts = words::split(chunk);
        for length in 1..=MOST_PARTS_IN_NAME {
            keys.extend(parts.windows(length).map(|run| name_key(&run.concat())));
        }
        for part in parts {
            keys.extend(wrapped_name(part).map(name_key));
            let stem = self.stems.entry(part.to_owned()).or_insert_with(|| words::keyword(part));
            keys.extend(stem.clone());
        }
    }
}

/// The keys of whatever could be a package's name in an import or a dependency.
fn package_keys(line: &str) -> Vec<String> {
    let mut keys = Vec::new();
    for chunk in chunks(line) {
        for name in chunk.split(['-', '.']).chain([chunk]) {
            keys.push(name_key(name));
            keys.extend(wrapped_name(name).map(name_key));
        }
    }
    keys
}

/// The lines that a change adds, counted from 1. `footprint` tells which are really new, and did not just
/// move or change their layout.
fn added_lines(change: &FileChange, footprint: &Footprint) -> BTreeSet<usize> {
    let lines = source_lines::read(&change.path, &change.new);
    let is_new = |n: &usize| Line::of(&lines[*n]).is_some_and(|line| footprint::has(&footprint.added, &line));
    change.hunks().into_iter().flat_map(|hunk| hunk.new).filter(is_new).map(|n| n + 1).collect()
}

/// The tokens of the lines that a change adds, comments and all.
pub fn added_tokens<'a>(
    change: &'a FileChange,
    footprint: &Footprint,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let added = added_lines(change, footprint);
    let lines = (1..).zip(change.new.lines()).filter(move |(number, _)| added.contains(number));
    lines.flat_map(|(_, line)| tokens::lex(line)).map(|token| token.text)
}

/// The keys of the added lines, comments and all. Unlike a [`Vocabulary`] this needs no
/// parsing, and shows whether one is worth making.
#[derive(Default)]
pub struct AddedWords {
    pub keys: HashSet<String>,
    /// The kinds of the products that they import.
    kinds: HashSet<String>,
}

impl AddedWords {
    /// The products are only asked for if the change adds an import.
    pub fn add<'p>(
        &mut self,
        change: &FileChange,
        footprint: &Footprint,
        products: impl Fn() -> &'p Products,
    ) {
        let added = added_lines(change, footprint);
        for (number, line) in products::importing_lines(&change.path, &change.new) {
            if added.contains(&number) {
                for (_, product) in products().imported_by(&change.path, line) {
                    self.keys.extend(product.keys.iter().cloned());
                    self.kinds.extend(product.kinds.iter().cloned());
                }
            }
        }
        let mut finder = KeyFinder::default();
        for (_, line) in (1..).zip(change.new.lines()).filter(|(n, _)| added.contains(n)) {
            // Quotes may stand in a comment, so no segment is taken for a string.
            self.keys.extend(line.split(QUOTES).flat_map(|segment| finder.keys(segment)));
        }
    }

    pub fn may_spell(&self, alternative: &Alternative) -> bool {
        let is_there =
            |term: &&Term| self.keys.contains(&term.key) || self.keys.contains(&name_key(&term.text));
        let found: Vec<_> = alternative.terms.iter().filter(is_there).collect();
        found.len() > 1
            || found.iter().any(|term| term.class != Class::Common)
            || !alternative.spans.is_empty()
            || alternative.terms.iter().any(|term| self.kinds.contains(&term.key))
    }
}

/// Whether the code of a file has a key.
pub fn uses(file: &str, source: &str, key: &str) -> bool {
    let code = comments::blank(file, source);
    let mut finder = KeyFinder::default();
    code.lines().any(|line| squash(line).contains(key) && finder.keys(line).contains(key))
}

impl Vocabulary {
    pub fn of(change: &FileChange, footprint: &Footprint, products: &Products) -> Self {
        let old_code = comments::blank(&change.old_path, &change.old);
        let code = comments::blank(&change.path, &change.new);
        let disowned = refusals::lines(&code);
        let mut added = added_lines(change, footprint);
        added.retain(|number| !disowned.contains(number));
        let mut finder = KeyFinder::default();
        let mut familiar: HashSet<_> = old_code.lines().flat_map(|line| finder.keys(line)).collect();
        familiar.extend(
            products.used_in(&change.old_path, &old_code).iter().flat_map(|product| product.keys.clone()),
        );

        let mut keys = HashMap::<_, Vec<_>>::new();
        for (number, line) in (1..).zip(code.lines()).filter(|(number, _)| added.contains(number)) {
            for key in finder.keys(line) {
                keys.entry(key).or_default().push(number);
            }
        }
        let (mut imported, mut new_imports) = (HashMap::new(), Vec::new());
        for (number, line) in products::importing_lines(&change.path, &code) {
            if !added.contains(&number) {
                continue;
            }
            for package in package_keys(line).into_iter().filter(|package| !familiar.contains(package)) {
                imported.entry(package).or_insert(number);
            }
            for (package, product) in products.imported_by(&change.path, line) {
                if !product.keys.iter().any(|key| familiar.contains(key)) {
                    new_imports.push(NewImport {
                        product: product.clone(),
                        package: package.to_owned(),
                        line: number,
                    });
                }
            }
        }
        Self { code, old_code, added, new_imports, keys, familiar, imported }
    }

    /// The keys in the added code that the file did not have.
    pub fn new_keys(&self) -> impl Iterator<Item = &str> {
        let of_products = self.new_imports.iter().flat_map(|new_import| &new_import.product.keys);
        self.keys.keys().filter(|key| !self.familiar.contains(*key)).chain(of_products).map(String::as_str)
    }

    /// The line on which a term appears for the first time in this file.
    fn debut(&self, term: &Term) -> Option<usize> {
        if self.familiar.contains(&term.key) {
            return None;
        }
        let lines = self.keys.get(&term.key)?;
        if !term.text.starts_with("--") {
            return lines.first().copied();
        }
        // `--force` is not the word `force`.
        let has_flag =
            |number: &usize| self.code.lines().nth(number - 1).is_some_and(|line| line.contains(&term.text));
        lines.iter().copied().take(MOST_LINES_TRIED).find(has_flag)
    }

    /// Where the file starts to use the product or the package that an alternative is about.
    pub fn adopts(&self, alternative: &Alternative, in_use: &dyn InUse) -> Option<usize> {
        let is_foreign = |term: &Term| in_use.lacks(term);
        self.names_product(alternative, &is_foreign)
            .or_else(|| self.imports_package(alternative, &is_foreign))
            .or_else(|| self.imports_client(alternative, in_use))
    }

    /// The first line that imports a package which stands for a product of the alternative.
    fn imports_client(&self, alternative: &Alternative, in_use: &dyn InUse) -> Option<usize> {
        let is_ruled_out = |new_import: &&NewImport| {
            let mut names = alternative.terms.iter().filter(|term| term.class != Class::Common);
            let is_it =
                |term: &Term| new_import.product.keys.contains(&name_key(&term.text)) && in_use.lacks(term);
            names.any(is_it) && !in_use.has_name(&new_import.package)
        };
        self.new_imports.iter().find(is_ruled_out).map(|new_import| new_import.line)
    }

    /// Where the file starts to use a product of the kind that an alternative names, such as "a
    /// database". One that names a product is about that one, and no other of its kind.
    pub fn adopts_kind(&self, alternative: &Alternative, in_use: &dyn InUse) -> Option<usize> {
        if alternative.terms.iter().any(|term| term.class == Class::Product) {
            return None;
        }
        let is_of_the_kind = |new_import: &&NewImport| {
            alternative.terms.iter().any(|term| new_import.product.kinds.contains(&term.key))
                && !new_import.product.keys.iter().any(|key| in_use.has_product(key))
                && !in_use.has_name(&new_import.package)
        };
        self.new_imports.iter().find(is_of_the_kind).map(|new_import| new_import.line)
    }

    /// Whether the added code has the products and the code that an alternative names. Its other
    /// words only say what kind of thing those are, and fit many others.
    pub fn has_names_of(&self, alternative: &Alternative) -> bool {
        let mut products = alternative.terms.iter().filter(|term| term.class == Class::Product).peekable();
        let has_product = products.peek().is_none() || products.any(|term| self.keys.contains_key(&term.key));
        // A span of several tokens is code to be quoted, and not words to be found one by one.
        has_product
            && alternative
                .spans
                .iter()
                .all(|span| tokens::lex(span).len() < SHORTEST_QUOTATION || !span.contains(' '))
    }

    /// The first line with a product that an alternative is about, if each of them is new to the file.
    fn names_product(&self, alternative: &Alternative, is_foreign: &dyn Fn(&Term) -> bool) -> Option<usize> {
        let mut subject: Vec<_> =
            alternative.terms.iter().filter(|term| term.class == Class::Product).collect();
        if subject.len() > 1 {
            subject.retain(|term| term.in_head);
        }
        let debuts: Vec<_> = subject.iter().map(|term| self.debut(term)).collect::<Option<_>>()?;
        let first_line = debuts.into_iter().min()?;
        // In a long sentence, a product is more likely the setting than the subject.
        let weight: u32 = subject.iter().map(|term| term.weight()).sum();
        let share = f64::from(weight) / f64::from(alternative.weight());
        (share >= SUBJECT && subject.into_iter().any(is_foreign)).then_some(first_line)
    }

    /// The first line that imports a package that an alternative names.
    fn imports_package(
        &self,
        alternative: &Alternative,
        is_foreign: &dyn Fn(&Term) -> bool,
    ) -> Option<usize> {
        let is_short = alternative.terms.len() <= MOST_TERMS_AROUND_PACKAGE;
        let could_be_package = |term: &&Term| match term.class {
            _ if term.text.starts_with('-') => false,
            Class::Product => true,
            Class::Code | Class::Rare => is_short,
            Class::Common => false,
        };
        let line_of_import = |term: &Term| {
            let line = *self.imported.get(&name_key(&term.text))?;
            is_foreign(term).then_some(line)
        };
        alternative.terms.iter().filter(could_be_package).filter_map(line_of_import).min()
    }

    /// Where the added code has a code span of the alternative that the file did not have.
    pub fn quotes(&self, alternative: &Alternative) -> Option<usize> {
        alternative
            .spans
            .iter()
            .filter(|span| self.may_quote(span))
            .find_map(|span| self.first_quotation(span))
    }

    /// Whether a span is long enough to be telling, and all its words were added.
    fn may_quote(&self, span: &str) -> bool {
        let words: Vec<_> = words::split(span).into_iter().filter_map(words::keyword).collect();
        let is_telling = tokens::lex(span).len() >= SHORTEST_QUOTATION && words.len() > 1;
        is_telling && words.iter().all(|word| self.keys.contains_key(word))
    }

    fn first_quotation(&self, span: &str) -> Option<usize> {
        let code = tokens::lex(&self.code);
        let mut lines = tokens::find_loosely(&code, span).into_iter().map(|found| code[found.start].line);
        let line = lines.find(|line| self.added.contains(line))?;
        let is_new = tokens::find_loosely(&tokens::lex(&self.old_code), span).is_empty();
        is_new.then_some(line)
    }

    /// Where enough of the alternative's terms come together in the added code.
    pub fn spells(&self, alternative: &Alternative, bar: Bar) -> Option<usize> {
        let mut present = Vec::new();
        for term in &alternative.terms {
            if let Some(lines) = self.keys.get(&term.key) {
                let is_new = self.debut(term).is_some() && !term.key.starts_with(char::is_numeric);
                present.push(AddedTerm { term, is_new, lines });
            }
        }
        let starts: BTreeSet<_> = present.iter().flat_map(|added| added.lines).copied().collect();
        starts.into_iter().find_map(|start| spelt_from(start, &present, alternative, bar))
    }
}

/// A term of an alternative that the added code has.
struct AddedTerm<'a> {
    term: &'a Term,
    /// Whether the file did without it before. A number is never new.
    is_new: bool,
    /// In ascending order.
    lines: &'a [usize],
}

impl AddedTerm<'_> {
    fn first_line_in(&self, window: &Range<usize>) -> Option<usize> {
        let before = self.lines.partition_point(|line| *line < window.start);
        self.lines.get(before).copied().filter(|line| window.contains(line))
    }
}

/// The line of the heaviest new term, if the terms in the window from `start` clear the bar.
fn spelt_from(start: usize, present: &[AddedTerm], alternative: &Alternative, bar: Bar) -> Option<usize> {
    let window = start..start + bar.window;
    let mut weight = 0.0;
    let mut new_terms = 0;
    let mut heaviest_weight = 0;
    let mut heaviest_line = None;
    for added in present {
        let Some(line) = added.first_line_in(&window) else { continue };
        let own_weight = added.term.weight();
        if !added.is_new {
            weight += f64::from(own_weight) * FAMILIAR;
            continue;
        }
        weight += f64::from(own_weight);
        // A name says as much as two words.
        new_terms += if added.term.is_name() { 2 } else { 1 };
        if own_weight >= heaviest_weight {
            heaviest_weight = own_weight;
            heaviest_line = Some(line);
        }
    }
    let clears_bar = new_terms >= bar.new_terms && weight >= bar.coverage * f64::from(alternative.weight());
    if clears_bar { heaviest_line } else { None }
}
