//! Whether a change brings in a ruled-out alternative.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use super::edit::{Edit, Edits};
use super::{Confidence, Hit, MatchKind};
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::products::{self, Products};
use crate::analysis::code::vocabulary::{Bar, Stock, Vocabulary};
use crate::analysis::words::alternative::Alternative;
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::text;
use crate::repository::memory::Memory;
use crate::repository::sources::Unreadable;

/// Where a repository adds to the built-in list of products.
const PRODUCTS_FILE: &str = ".gitscars/products.txt";

/// The project's dependencies, as they are where the change starts.
pub(super) struct Dependencies<'a> {
    memory: &'a Memory<'a>,
    base: Option<Oid>,
    changes: &'a [FileChange],
    /// The path and text of each manifest above a changed file.
    manifests: OnceCell<Vec<(String, String)>>,
    products: OnceCell<Products>,
    listed: OnceCell<HashSet<String>>,
}

impl<'a> Dependencies<'a> {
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

impl Stock for Dependencies<'_> {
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
    stock: &dyn Stock,
    bar: Option<Bar>,
) -> Option<(Confidence, usize)> {
    if let Some(line) = vocabulary.adopts(option, stock) {
        return Some((Confidence::High, line));
    }
    let bar = bar?;
    if let Some(line) = vocabulary.quotes(option) {
        return Some((Confidence::High, line));
    }
    if let Some(line) = vocabulary.adopts_kind(option, stock) {
        return Some((Confidence::Medium, line));
    }
    let line = vocabulary.spells(option, bar)?;
    Some((if vocabulary.has_names_of(option) { Confidence::Medium } else { Confidence::Low }, line))
}

/// A product counts anywhere in the repository. Code spans and ordinary words only count in code
/// that the record is about, or that is new and comes with a change to such code.
pub(super) fn find<'a>(
    stock: &dyn Stock,
    entry: &Entry,
    ruled_out: (&'a str, &'a str),
    edits: &Edits<'a>,
    bar: Bar,
) -> Option<Hit<'a>> {
    let mut options = Alternative::options(ruled_out.0);
    options.retain(|option| !option.is_removal());
    let (touched, concerned) = (!edits.under(&entry.id).is_empty(), edits.concerning(entry));
    let hit_in = |edit: &'a Edit<'a>| {
        let vocabulary = edit.vocabulary.as_ref()?;
        let is_close =
            concerned.contains(edit.change.path.as_str()) || (touched && edit.change.old.is_empty());
        let lines =
            options.iter().filter_map(|option| line_of(vocabulary, option, stock, is_close.then_some(bar)));
        let (confidence, line) = lines.min_by_key(|(confidence, _)| std::cmp::Reverse(*confidence))?;
        Some(edit.hit(MatchKind::Revival, line, ruled_out).with(confidence))
    };
    edits.all.iter().filter_map(hit_in).min_by_key(|hit| std::cmp::Reverse(hit.confidence))
}
