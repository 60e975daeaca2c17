//! Whether a change brings in a ruled-out alternative.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use super::edit::{Edit, Edits};
use crate::Confidence;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::products::{self, Products};
use crate::analysis::code::vocabulary::{AddedWords, Bar, InUse, Vocabulary};
use crate::analysis::words::alternative::Alternative;
use crate::gate::{Finding, Rule};
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Key, split_ruled_out};
use crate::protocol::text;
use crate::repository::index::cues::Cue;
use crate::repository::memory::Memory;
use crate::repository::sources::Unreadable;
use std::rc::Rc;

/// Where a repository adds to the built-in list of products.
const PRODUCTS_FILE: &str = ".gitscars/products.txt";

/// Up to this many alternatives in question, a few words in common are evidence.
const FEW: usize = 8;
/// But only for a record with up to this many files. A broader one is about none in particular.
const NARROW: usize = 12;
const AMONG_FEW: Bar = Bar { coverage: 0.5, new_terms: 2, window: 12 };
const AMONG_MANY: Bar = Bar { coverage: 0.85, new_terms: 3, window: 3 };

/// The rule, with the project's dependencies as they are where the change starts.
pub(super) struct Revivals<'a> {
    memory: &'a Memory<'a>,
    base: Option<Oid>,
    changes: &'a [FileChange],
    /// The path and text of each manifest above a changed file.
    manifests: OnceCell<Vec<(String, String)>>,
    products: OnceCell<Products>,
    listed: OnceCell<HashSet<String>>,
}

impl<'a> Revivals<'a> {
    pub fn new(memory: &'a Memory<'a>, base: Option<Oid>, changes: &'a [FileChange]) -> Self {
        Self {
            memory,
            base,
            changes,
            manifests: OnceCell::new(),
            products: OnceCell::new(),
            listed: OnceCell::new(),
        }
    }

    fn manifests(&self) -> &[(String, String)] {
        self.manifests.get_or_init(|| {
            let Some(files) = self.memory.files_at(self.base) else { return Vec::new() };
            let places: BTreeSet<_> =
                self.changes.iter().flat_map(|change| products::manifests_above(&change.path)).collect();
            places.into_iter().filter_map(|place| files.text(&place).map(|text| (place, text))).collect()
        })
    }

    pub fn products(&self) -> &Products {
        self.products.get_or_init(|| {
            let mut products = Products::built_in();
            let own = self.memory.or_gap(self.memory.present.try_read(PRODUCTS_FILE)).flatten();
            for bad in products.extend(&text::decode(&own.unwrap_or_default())) {
                let cause = format!("line {} has no colon; write `Product: package package`", bad.0);
                self.memory.report(Unreadable::new(PRODUCTS_FILE, &cause));
            }
            let edited = self.changes.iter().filter(|change| products::is_manifest(&change.path));
            for manifest in
                self.manifests().iter().map(|(_, text)| text).chain(edited.map(|change| &change.new))
            {
                products.add_aliases(manifest);
            }
            products
        })
    }
}

impl InUse for Revivals<'_> {
    fn has_name(&self, name: &str) -> bool {
        self.memory.is_in_use(self.base, name)
    }

    fn has_product(&self, key: &str) -> bool {
        let listed = self.listed.get_or_init(|| {
            let used = self.manifests().iter().flat_map(|(file, text)| self.products().used_in(file, text));
            used.flat_map(|product| product.keys.clone()).collect()
        });
        listed.contains(key)
    }
}

/// The line that revives one option of an alternative, and how sure that is.
fn line_of(
    vocabulary: &Vocabulary,
    option: &Alternative,
    in_use: &dyn InUse,
    bar: Option<Bar>,
) -> Option<(Confidence, usize)> {
    if let Some(line) = vocabulary.adopts(option, in_use) {
        return Some((Confidence::High, line));
    }
    let bar = bar?;
    if let Some(line) = vocabulary.quotes(option) {
        return Some((Confidence::High, line));
    }
    if let Some(line) = vocabulary.adopts_kind(option, in_use) {
        return Some((Confidence::Medium, line));
    }
    let line = vocabulary.spells(option, bar)?;
    Some((if vocabulary.has_names_of(option) { Confidence::Medium } else { Confidence::Low }, line))
}

/// How many alternatives these records rule out for the changed files.
pub(super) fn count_in_question<'e>(entries: impl Iterator<Item = &'e Rc<Entry>>, edits: &Edits) -> usize {
    let concerned = entries.filter(|entry| !edits.concerning(entry).is_empty());
    concerned.map(|entry| entry.block.all(Key::RuledOut).count()).sum()
}

impl Revivals<'_> {
    /// Reads the words of the edits. Returns the records, wherever they apply, that those words or tokens bring up.
    pub fn read<'e>(&self, edits: &mut [Edit], near: impl Iterator<Item = &'e Rc<Entry>>) -> Vec<Rc<Entry>> {
        let mut added = AddedWords::default();
        for edit in edits.iter().filter(|edit| edit.has_code()) {
            added.add(edit.change, edit.footprint, || self.products());
        }
        if self.is_worth_parsing(&added, near) {
            for edit in edits.iter_mut().filter(|edit| edit.has_code()) {
                edit.vocabulary = Some(Vocabulary::of(edit.change, edit.footprint, self.products()));
            }
        }
        let keys: BTreeSet<_> =
            edits.iter().flat_map(|edit| &edit.vocabulary).flat_map(Vocabulary::new_keys).collect();
        let cues: Vec<_> =
            keys.into_iter().map(Cue::Term).chain(added.tokens.iter().copied().map(Cue::Token)).collect();
        self.memory.cued(&cues)
    }

    /// Most changes share too little with any alternative, and parsing is most of the work.
    fn is_worth_parsing<'e>(
        &self,
        added: &AddedWords,
        mut near: impl Iterator<Item = &'e Rc<Entry>>,
    ) -> bool {
        let may_object = |entry: &Rc<Entry>| {
            let mut options = entry
                .block
                .all(Key::RuledOut)
                .flat_map(|value| Alternative::options(split_ruled_out(value).0));
            options.any(|option| added.may_spell(&option))
        };
        let cues: Vec<_> = added.keys.iter().map(|key| Cue::Term(key)).collect();
        near.any(may_object) || !self.memory.hits(&cues).is_empty()
    }

    /// A finding for each alternative of a record that the change brings in.
    pub fn of(&self, entry: &Entry, edits: &Edits, in_question: usize) -> Vec<Finding> {
        let bar = if in_question <= FEW && entry.scope.len() <= NARROW { AMONG_FEW } else { AMONG_MANY };
        let ruled_out = entry.block.all(Key::RuledOut).map(split_ruled_out);
        ruled_out
            .filter_map(|(what, why)| Some(self.find(entry, what, edits, bar)?.saying(what, why)))
            .collect()
    }

    /// A product counts anywhere in the repository. Code spans and ordinary words only count in code
    /// that the record is about, or that is new and comes with a change to such code.
    fn find(&self, entry: &Entry, alternative: &str, edits: &Edits, bar: Bar) -> Option<Finding> {
        let mut options = Alternative::options(alternative);
        options.retain(|option| !option.is_removal());
        let (touched, concerned) = (!edits.under(entry).is_empty(), edits.concerning(entry));
        let mut places = Vec::new();
        for edit in edits.all {
            let Some(vocabulary) = &edit.vocabulary else { continue };
            let is_close =
                concerned.contains(edit.change.path.as_str()) || (touched && edit.change.old.is_empty());
            let lines = options
                .iter()
                .filter_map(|option| line_of(vocabulary, option, self, is_close.then_some(bar)));
            places.extend(lines.map(|(confidence, line)| (confidence, line, edit)));
        }
        let (confidence, line, edit) =
            places.into_iter().min_by_key(|(confidence, ..)| std::cmp::Reverse(*confidence))?;
        Some(edit.finding(Rule::Revival, entry, line).with(confidence))
    }
}
