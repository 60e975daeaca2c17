//! What the records need to know of the code as it is now. All of it is cached by content.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Memory;
use crate::analysis::code::lockfile::{LOCKFILES, Lockfile};
use crate::analysis::code::test_cases;
use crate::analysis::code::vocabulary;
use crate::analysis::words::alternative::name_key;
use crate::protocol::digest::gist::GistTokens;
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::symbols::{self, Symbol};
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::Dependency;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Key;
use crate::protocol::text;
use crate::repository::git::Side;
use crate::repository::index::schema::{IN_USE, LOCKFILE_PATHS, PINS, SYMBOLS, WATCHED};
use crate::repository::snapshot::Snapshot;
use crate::repository::sources::Unreadable;

/// The records that are anchored to each symbol, by its short name and then by the name as written.
pub type Watched = BTreeMap<String, BTreeMap<String, Watch>>;

/// Up to this many names, searching a file for each is cheaper than parsing it.
const FEW_NAMES: usize = 256;
/// How many of the files that mention a name are parsed, to see whether their code uses it.
const MOST_USERS: usize = 20;

#[derive(Default)]
pub struct Watch {
    ids: Vec<String>,
    /// Those of them whose own files no longer declare it.
    homeless: OnceCell<Vec<Rc<Entry>>>,
}

impl Memory<'_> {
    pub fn symbols(&self, file: &str, source: &str) -> Vec<Symbol> {
        // Another build shares the index, and must not be told that the file has none.
        if Language::is_left_out(file) {
            return Vec::new();
        }
        let key = text::hash([path::extension(file).as_str(), source].concat()).to_le_bytes();
        // A parse that ran out of time finds none either, and may do better the next time.
        let extract = || Some(symbols::extract(file, source)).filter(|found| !found.is_empty());
        self.index.cache.get_or(&SYMBOLS, key, extract).unwrap_or_default()
    }

    /// A text without its comments and formatting.
    pub fn gist_tokens(&self, file: &str, source: &str) -> Option<Rc<GistTokens>> {
        let key = text::hash([path::extension(file).as_str(), source].concat());
        self.gist_tokens
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| GistTokens::of(file, source).map(Rc::new))
            .clone()
    }

    /// The records whose anchored symbol is declared in `file`, and not in the files that they apply to.
    pub fn moved_into(&self, file: &str) -> Vec<Rc<Entry>> {
        let watched = self.watched.get_or_init(|| {
            let in_files = self.summaries().flat_map(|(_, summary)| {
                summary.symbols.iter().map(|name| (name.clone(), summary.id.clone()))
            });
            let mut watched = Watched::new();
            for (name, id) in self.index.cache.list(&WATCHED, "").into_iter().chain(in_files) {
                let names = watched.entry(symbols::short_name(&name).to_owned()).or_default();
                names.entry(name).or_default().ids.push(id);
            }
            watched
        });
        if watched.is_empty() || Language::of(file).is_none() {
            return Vec::new();
        }
        let source = self.text(file).unwrap_or_default();
        if watched.len() <= FEW_NAMES && !watched.keys().any(|name| source.contains(name)) {
            return Vec::new();
        }
        let here = self.symbols(file, &source);
        let declared: BTreeSet<_> = here.iter().map(|symbol| symbols::short_name(&symbol.name)).collect();
        let watched = declared.into_iter().filter_map(|name| watched.get(name)).flatten();
        let watched = watched.filter(|(name, _)| !symbols::named(&here, name).is_empty());
        let homeless = |(name, watch): (&String, &Watch)| {
            let entries = watch.ids.iter().filter_map(|id| self.entry(id));
            watch
                .homeless
                .get_or_init(|| entries.filter(|entry| self.has_left(entry, name)).collect())
                .clone()
        };
        watched.flat_map(homeless).collect()
    }

    /// Whether a record's symbol is in none of the files that the record applies to.
    fn has_left(&self, entry: &Entry, name: &str) -> bool {
        let declares = |place: &Pattern| {
            let source = self.text(place.as_str()).unwrap_or_default();
            source.contains(symbols::short_name(name))
                && !symbols::named(&self.symbols(place.as_str(), &source), name).is_empty()
        };
        let mut homes = entry
            .scope
            .iter()
            .filter(|place| Language::of(place.as_str()).is_some() && !place.is_glob())
            .peekable();
        let can_move = homes.peek().is_some() || !entry.block.has(Key::File);
        entry.block.all(Key::Symbol).any(|own| own == name) && can_move && !homes.any(declares)
    }

    fn tree_at(&self, base: Option<Oid>) -> Option<Oid> {
        Some(self.objects.commit(base.or(self.tips.head)?)?.tree)
    }

    /// The files at `base`, or else at HEAD, if there is a commit.
    pub fn files_at(&self, base: Option<Oid>) -> Option<Snapshot<'_>> {
        Some(self.repo.snapshot(Side::Tree(self.tree_at(base)?)))
    }

    /// Whether the code at `base` already uses a name, so that more of it adopts nothing.
    pub fn is_in_use(&self, base: Option<Oid>, name: &str) -> bool {
        let Some(tree) = self.tree_at(base) else { return false };
        let search = || {
            let snapshot = self.repo.snapshot(Side::Tree(tree));
            let key = name_key(name);
            let needle = if name.to_lowercase().starts_with(&key) { &key } else { name };
            let holders = self.or_gap(snapshot.containing(needle))?;
            let mut files =
                holders.into_iter().filter(|file| self.index.roles.of(file).is_code).take(MOST_USERS);
            let text_of = |file: &str| self.or_gap(snapshot.text(file)).flatten().unwrap_or_default();
            Some(files.any(|file| vocabulary::uses(&file, &text_of(&file), &key)))
        };
        self.index.cache.get_or(&IN_USE, [tree.as_ref(), name.as_bytes()].concat(), search).unwrap_or(false)
    }

    /// The lockfiles that are committed, in any directory, and those at the root.
    pub fn lockfiles(&self) -> Vec<String> {
        let committed = self.head_tree().and_then(|tree| {
            self.index.cache.get_or(&LOCKFILE_PATHS, tree, || {
                let files = self.or_gap(self.objects.files(tree))?.into_iter().map(|file| file.path);
                let is_vendored =
                    |file: &str| self.index.roles.of(&path::join(path::parent(file), "_")).is_derived;
                Some(files.filter(|file| Lockfile::at(file).is_some() && !is_vendored(file)).collect())
            })
        });
        committed.into_iter().flatten().chain(LOCKFILES.iter().map(|kind| kind.name.to_owned())).collect()
    }

    /// Whether a lockfile pins one of these dependencies.
    pub fn pins_any(&self, file: &str, wanted: &[Dependency]) -> bool {
        let Some(kind) = Lockfile::at(file) else { return false };
        let Some(bytes) = self.or_gap(self.present.read(file)).flatten() else { return false };
        let parse = || {
            (kind.parse)(&text::decode(&bytes))
                .map_err(|cause| self.report(Unreadable::new(file, &cause)))
                .ok()
        };
        let key = [kind.name.as_bytes(), &text::hash(&bytes).to_le_bytes()].concat();
        let pins = self.index.cache.get_or(&PINS, key, parse).unwrap_or_default();
        pins.iter().any(|pin| wanted.iter().any(|anchor| kind.ecosystem.is_meant(anchor, pin)))
    }

    /// Whether a file is here, and has tests that can be run.
    pub fn has_tests(&self, file: &str) -> bool {
        self.exists(file) && self.text(file).is_some_and(|source| test_cases::are_in(file, &source))
    }
}
