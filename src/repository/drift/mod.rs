//! Whether the code that a record is anchored to is still the code that it was written about.

pub mod baseline;

use std::collections::HashMap;

use serde::Serialize;

use self::baseline::{Baseline, split_key};
use super::memory::Memory;
use super::snapshot::Snapshot;
use crate::analysis::code::role;
use crate::protocol::digest::syntax::Language;
use crate::protocol::digest::{file_digest, file_matches, symbols};
use crate::protocol::fold::Entry;
use crate::protocol::path::Pattern;
use crate::protocol::record::Key;
use crate::protocol::text::{as_text, named_enum};

named_enum! {
    /// Whether anchored code is still what a record was written about, from best to worst.
    pub enum Freshness {
        /// The code is as it was.
        Current = "current",
        /// There is nothing to compare it with.
        Unknown = "unknown",
        /// It is in another file, unchanged.
        Moved = "moved",
        /// It is not as it was.
        Changed = "changed",
        /// It is gone.
        Missing = "missing",
    }
}

/// The state of one anchored file or symbol.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Drift {
    /// The file that it was in.
    pub path: String,
    /// The symbol, unless the anchor is the whole file.
    pub symbol: Option<String>,
    /// What has become of it.
    pub state: Freshness,
    /// The file that it is in now, if that is another.
    pub moved_to: Option<String>,
    /// Where it starts now.
    pub line: usize,
    #[serde(skip)]
    pub(crate) digest: String,
}

impl Drift {
    /// Whether someone has to look at it.
    pub fn is_stale(&self) -> bool {
        self.state > Freshness::Unknown
    }

    /// The file that it is in now.
    pub fn place(&self) -> &str {
        self.moved_to.as_deref().unwrap_or(&self.path)
    }

    /// One sentence about what has become of it.
    pub fn describe(&self) -> String {
        let what =
            self.symbol.as_ref().map_or(self.path.clone(), |symbol| format!("`{symbol}` in {}", self.path));
        match (self.state, &self.moved_to) {
            (Freshness::Moved, Some(place)) => format!("{what} moved unchanged to {place}"),
            (Freshness::Changed, Some(place)) => format!("{what} moved to {place} and changed"),
            (Freshness::Changed, None) => format!("{what} changed"),
            (Freshness::Unknown, _) => format!("{what} has no baseline"),
            (state, _) => format!("{what} is {state}"),
        }
    }
}

/// Judges records against one snapshot.
pub struct Inspector<'a> {
    pub memory: &'a Memory<'a>,
    pub now: &'a Snapshot<'a>,
}

impl Inspector<'_> {
    /// A file's bytes as its baseline was taken of them: with the user's filters applied.
    fn bytes(&self, file: &str) -> Option<Vec<u8>> {
        self.memory.or_gap(self.now.checked_out(file)).flatten()
    }

    pub fn text(&self, file: &str) -> Option<String> {
        self.bytes(file).map(|bytes| crate::repository::snapshot::source_text(&bytes))
    }

    pub fn files(&self, place: &Pattern) -> Vec<String> {
        self.memory.or_gap(self.now.files(place)).unwrap_or_default()
    }

    /// What cannot be listed is not taken for missing.
    fn has_any(&self, place: &Pattern) -> bool {
        self.memory.or_gap(self.now.has_any(place)).unwrap_or(true)
    }

    /// The files that HEAD does not have under their name.
    fn new_files(&self) -> Vec<String> {
        let changed = self.memory.or_gap(self.memory.repo.uncommitted()).unwrap_or_default().into_iter();
        changed
            .filter(|file| file.old.is_none() || file.old_path != file.path)
            .map(|file| file.path)
            .collect()
    }

    /// `None` for a record that is not anchored to code.
    pub fn freshness(&self, entry: &Entry) -> Option<Freshness> {
        self.drift(entry).iter().map(|drift| drift.state).max()
    }

    /// The state of each of a record's anchors.
    pub fn drift(&self, entry: &Entry) -> Vec<Drift> {
        let baseline = self.baseline_of(entry);
        let mut has_symbols: HashMap<&str, bool> = HashMap::new();
        for (file, symbol) in baseline.keys().map(|key| split_key(key)) {
            *has_symbols.entry(file).or_default() |= symbol.is_some();
        }
        let mut all = Vec::new();
        for (key, digest) in &baseline {
            match split_key(key) {
                (file, Some(symbol)) => all.push(self.symbol_drift(file, symbol, digest)),
                (file, None) if !has_symbols[file] => all.push(self.file_drift(entry, file, digest)),
                _ => {}
            }
        }
        let unrecorded =
            |anchor: &Pattern| entry.in_file().is_some() && !has_symbols.contains_key(anchor.as_str());
        for anchor in self.memory.anchors(&entry.block).into_iter().filter(unrecorded) {
            let mut drift = Drift {
                path: anchor.as_str().to_owned(),
                symbol: None,
                state: Freshness::Current,
                moved_to: None,
                line: 1,
                digest: String::new(),
            };
            if self.now.read(anchor.as_str()).is_some() {
                drift.state = Freshness::Unknown;
            } else if !self.has_any(&anchor) {
                drift.moved_to = self
                    .renames(anchor.base())
                    .iter()
                    .map(|base| anchor.rebased(base))
                    .find(|place| self.has_any(place))
                    .map(|place| place.as_str().to_owned());
                drift.state = if drift.moved_to.is_some() { Freshness::Moved } else { Freshness::Missing };
            }
            all.push(drift);
        }
        all
    }

    /// Where committed renames have taken a path.
    fn renames(&self, path: &str) -> Vec<String> {
        let names = self.memory.follow(path, None).into_iter();
        names.filter(|name| name != path).collect()
    }

    fn symbol_drift(&self, file: &str, name: &str, digest: &str) -> Drift {
        let look = |file: &str| {
            let declared = self.memory.symbols(file, &self.text(file)?);
            Some((
                symbols::digest(&declared, name)? == digest,
                *symbols::named(&declared, name).first()?.lines.start(),
            ))
        };
        let (state, moved_to, line) = match look(file) {
            None if Language::is_left_out(file) => (Freshness::Unknown, None, 1),
            Some((same, line)) => (if same { Freshness::Current } else { Freshness::Changed }, None, line),
            None => {
                let holders = self
                    .memory
                    .or_gap(self.now.containing(symbols::short_name(name)))
                    .unwrap_or_default()
                    .into_iter()
                    .filter(|file| role::is_code(file));
                let found: Vec<_> = holders.filter_map(|file| Some((look(&file)?, file))).collect();
                let renamed = self.renames(file);
                match (
                    found.iter().find(|((same, _), _)| *same),
                    found.iter().find(|(_, file)| renamed.contains(file)),
                ) {
                    (Some(((_, line), file)), _) => (Freshness::Moved, Some(file.clone()), *line),
                    (_, Some(((_, line), file))) => (Freshness::Changed, Some(file.clone()), *line),
                    _ => (Freshness::Missing, None, 1),
                }
            }
        };
        Drift {
            path: file.to_owned(),
            symbol: Some(name.to_owned()),
            state,
            moved_to,
            line,
            digest: digest.to_owned(),
        }
    }

    fn file_drift(&self, entry: &Entry, file: &str, digest: &str) -> Drift {
        let is_same = |file: &str| self.bytes(file).map(|bytes| file_matches(digest, &bytes));
        let (state, moved_to) = match is_same(file) {
            Some(true) => (Freshness::Current, None),
            Some(false) if self.symbols_outlived(entry, file, digest) => (Freshness::Current, None),
            Some(false) if self.is_filtered_and_untouched(entry, file) => (Freshness::Current, None),
            Some(false) => (Freshness::Changed, None),
            None => {
                let renamed = self.renames(file);
                let uncommitted = self.new_files().into_iter();
                match renamed.iter().cloned().chain(uncommitted).find(|file| is_same(file) == Some(true)) {
                    Some(place) => (Freshness::Moved, Some(place)),
                    None => match renamed.into_iter().find(|file| is_same(file).is_some()) {
                        Some(place) => (Freshness::Changed, Some(place)),
                        None => (Freshness::Missing, None),
                    },
                }
            }
        };
        Drift { path: file.to_owned(), symbol: None, state, moved_to, line: 1, digest: digest.to_owned() }
    }

    /// A filter may have dropped for good some of what the baseline was taken of. A committed file is
    /// then still current if git stores the same for it as when the scar was last written.
    fn is_filtered_and_untouched(&self, entry: &Entry, file: &str) -> bool {
        let objects = &self.memory.objects;
        let (crate::repository::git::Side::Tree(now), Some(site)) =
            (self.now.side, entry.in_file().and_then(|d| d.site))
        else {
            return false;
        };
        let then = objects.commit(site.commit).and_then(|commit| objects.lookup(commit.tree, file));
        then == objects.lookup(now, file)
            && self.memory.or_gap(self.memory.repo.git.has_filter(file)) == Some(true)
    }

    /// GitScars records only a file's digest. Its history then tells whether the symbols changed.
    fn symbols_outlived(&self, entry: &Entry, file: &str, digest: &str) -> bool {
        let old = (entry.block.has(Key::Symbol) && !digest.contains(':'))
            .then(|| self.version(file, |bytes| file_matches(digest, bytes)));
        let (Some(old), Some(new)) = (old.flatten(), self.now.text(file)) else { return false };
        let (old, new) = (self.memory.symbols(file, &as_text(&old)), self.memory.symbols(file, &new));
        let mut known = entry
            .block
            .all(Key::Symbol)
            .filter_map(|name| Some((name, symbols::digest(&old, name)?)))
            .peekable();
        known.peek().is_some() && known.all(|(name, digest)| symbols::digest(&new, name) == Some(digest))
    }

    /// The digests of these anchors as they are now.
    pub fn measure(&self, places: &[Pattern], names: &[String]) -> Baseline {
        let mut baseline = Baseline::new();
        for place in places {
            let whole = self.now.read(place.as_str());
            let files = if whole.is_some() || !names.is_empty() { self.files(place) } else { Vec::new() };
            baseline.extend(whole.map(|bytes| (place.as_str().to_owned(), file_digest(&bytes))));
            for file in files {
                let source = self
                    .now
                    .text(&file)
                    .filter(|source| names.iter().any(|name| source.contains(symbols::short_name(name))));
                let declared = source.map(|source| self.memory.symbols(&file, &source)).unwrap_or_default();
                baseline.extend(
                    names.iter().filter_map(|name| {
                        Some((format!("{file}#{name}"), symbols::digest(&declared, name)?))
                    }),
                );
            }
        }
        baseline
    }
}
