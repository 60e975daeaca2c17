//! The digests that drift is measured from.

use std::collections::{BTreeMap, HashSet};

use super::Inspector;
use crate::Repo;
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::{file_digest, symbols};
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Key;
use crate::repository::git::Side;
use crate::repository::memory::{Memory, own_paths};

/// A digest for each `path` and `path#symbol`.
pub type Baseline = BTreeMap<String, String>;

/// The one key of a scar file's baseline that is no path.
pub const RECORDED_AT: &str = "recorded_at";

/// How many versions of a file are listed, in turn, while that of a baseline is looked for. It is mostly
/// a recent one, and git walks a long history for seconds to list them all.
const DEPTHS: [usize; 4] = [2, 8, 40, 500];

pub fn key(file: &str, symbol: Option<&str>) -> String {
    symbol.map_or(file.to_owned(), |name| format!("{file}#{name}"))
}

/// The file and the symbol in a key. In a file that can have no symbols, a `#` is part of its name.
pub fn split_key(key: &str) -> (&str, Option<&str>) {
    // The symbol may have one too, as `Cart.#flush` does.
    let mut marks = key.match_indices('#').map(|(at, _)| at);
    match marks.find(|at| Language::of(&key[..*at]).is_some()) {
        Some(at) => (&key[..at], Some(&key[at + 1..])),
        None => (key, None),
    }
}

impl Inspector<'_> {
    pub(super) fn baseline_of(&self, entry: &Entry) -> Baseline {
        match entry.in_file().and_then(|d| d.scar()) {
            Some(scar) => self.recorded_baseline(entry, scar),
            None => self.baseline_at_commit(entry).unwrap_or_default(),
        }
    }

    /// The baseline in a scar file, without the files and symbols that it is no longer anchored to.
    fn recorded_baseline(&self, entry: &Entry, scar: &ScarFile) -> Baseline {
        let places = self.memory.anchors(&entry.block);
        let exact: HashSet<_> = places.iter().map(Pattern::as_str).collect();
        let is_anchored = |file: &str| exact.contains(file) || places.iter().any(|place| place.covers(file));
        // An anchor that was added later has its first digest in a reaffirmation.
        let reaffirmed =
            self.reaffirmations(entry).into_iter().flat_map(|reaffirmation| reaffirmation.anchors);
        let mut digests: Baseline = reaffirmed.map(|(key, code)| (key, code.digest)).rev().collect();
        digests.extend(scar.baseline.clone());
        let is_named = |name: &str| {
            scar.anchors.symbols.is_empty() || scar.anchors.symbols.iter().any(|own| own == name)
        };

        let mut baseline = Baseline::new();
        for (key, digest) in &digests {
            let Some(key) = path::anchor(key) else { continue };
            let (file, symbol) = split_key(&key);
            if key != RECORDED_AT && is_anchored(file) && symbol.is_none_or(is_named) {
                baseline.insert(key, digest.clone());
            }
        }
        baseline
    }

    /// The baseline of a commit's record: its symbols as of its latest commit.
    fn baseline_at_commit(&self, entry: &Entry) -> Option<Baseline> {
        let names: Vec<_> = entry.block.all(Key::Symbol).map(str::to_owned).collect();
        if names.is_empty() {
            return None;
        }
        let site = entry.latest().commit()?;
        let commit = self.memory.objects.commit(site.commit)?;
        let on_that_commit: Vec<_> =
            entry.declarations.iter().filter(|d| d.commit() == Some(site)).cloned().collect();
        let mut places = self.memory.anchors(&entry.block);
        places.extend(own_paths(&on_that_commit).into_iter().map(Pattern::literal));

        let then = self.memory.repo.snapshot(Side::Tree(commit.tree));
        let mut baseline = Inspector { memory: self.memory, now: &then }.measure(&places, &names);
        baseline.retain(|key, _| matches!(split_key(key), (_, Some(_))));
        Some(baseline)
    }

    /// The digests of these anchors as they are now: of each place that is a file, and of each named
    /// symbol in any of the places.
    pub fn measure(&self, places: &[Pattern], names: &[String]) -> Baseline {
        let mut baseline = Baseline::new();
        for place in places {
            if let Some(bytes) = self.stored(place.as_str()) {
                baseline.insert(place.as_str().to_owned(), file_digest(&bytes));
            }
            if !names.is_empty() {
                for file in self.files(place) {
                    self.measure_symbols(&file, names, &mut baseline);
                }
            }
        }
        baseline
    }

    fn measure_symbols(&self, file: &str, names: &[String], baseline: &mut Baseline) {
        let Some(source) = self.stored_text(file) else { return };
        let is_worth_parsing = names.iter().any(|name| source.contains(symbols::short_name(name)));
        if !is_worth_parsing {
            return;
        }
        let declared = self.memory.symbols(file, &source);
        for name in names {
            if let Some(digest) = symbols::digest(&declared, name) {
                baseline.insert(key(file, Some(name)), digest);
            }
        }
    }

    /// The latest commits that changed a file, newest first.
    pub(super) fn changes_of(&self, file: &str) -> impl Iterator<Item = Oid> {
        let places = [Pattern::literal(file.to_owned())];
        // `None` once the history has no more.
        let mut listed = Some(0);
        let further = move |depth| {
            let known = listed?;
            let commits = self.memory.or_gap(self.memory.repo.git.commits_changing(&places, depth))?;
            listed = (commits.len() == depth).then_some(depth);
            Some(commits.into_iter().skip(known))
        };
        DEPTHS.into_iter().map_while(further).flatten()
    }

    /// The committed versions of a file, newest first.
    pub(super) fn versions(&self, file: &str) -> impl Iterator<Item = Vec<u8>> {
        self.changes_of(file).filter_map(move |commit| self.bytes_at(commit, file))
    }
}

impl Repo {
    /// The baseline of a scar's anchors as they are in the working tree.
    pub(crate) fn baseline(&self, memory: &Memory, scar: &ScarFile) -> Baseline {
        let places: Vec<_> = scar.anchors.files.iter().filter_map(|file| memory.anchor(file)).collect();
        let mut baseline = Inspector { memory, now: &self.present() }.measure(&places, &scar.anchors.symbols);
        baseline.insert(RECORDED_AT.into(), self.timestamp());
        baseline
    }
}
