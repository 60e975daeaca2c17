//! What has become of each of a record's anchors: a symbol, a file, or a place without a baseline.

use std::collections::HashSet;

use super::accepted::{Accepted, CodeVersion};
use super::baseline::split_key;
use super::{Drift, Freshness, Inspector};

use crate::protocol::digest::languages::Language;
use crate::protocol::digest::{file_matches, symbols};
use crate::protocol::fold::Entry;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Key;
use crate::protocol::text::as_text;
use crate::repository::git::Side;
use crate::repository::snapshot::source_text;

/// Where anchored code is now, and in what state.
#[derive(Clone)]
pub(super) struct Location {
    pub state: Freshness,
    pub moved_to: Option<String>,
    pub renamed_to: Option<String>,
    pub line: usize,
}

impl Location {
    pub fn unmoved(state: Freshness) -> Self {
        Self { state, moved_to: None, renamed_to: None, line: 1 }
    }

    fn moved(state: Freshness, place: &str) -> Self {
        Self { moved_to: Some(place.to_owned()), ..Self::unmoved(state) }
    }

    fn into_drift(self, path: &str, symbol: Option<&str>, digest: String) -> Drift {
        let Self { state, moved_to, renamed_to, line } = self;
        Drift {
            path: path.to_owned(),
            symbol: symbol.map(str::to_owned),
            state,
            moved_to,
            renamed_to,
            line,
            digest,
        }
    }
}

impl Inspector<'_> {
    /// The state of each of a record's anchors.
    pub fn drift(&self, entry: &Entry) -> Vec<Drift> {
        let accepted = self.accepted(entry);
        let baseline = &accepted.baseline;
        let mut recorded_files = HashSet::new();
        let mut files_with_symbols = HashSet::new();
        for (file, symbol) in baseline.keys().map(|key| split_key(key)) {
            recorded_files.insert(file);
            if symbol.is_some() {
                files_with_symbols.insert(file);
            }
        }

        let mut all = Vec::new();
        for (key, digest) in baseline {
            let (file, symbol) = split_key(key);
            let found = match symbol {
                Some(name) => self.find_symbol(&accepted, key, file, name),
                // Where symbols are anchored, the rest of their file may change.
                None if files_with_symbols.contains(file) => continue,
                None => self.find_file(&accepted, file, digest),
            };
            all.push(found.into_drift(file, symbol, accepted.latest_digest(key)));
        }
        if entry.in_file().is_some() {
            for anchor in self.memory.anchors(&entry.block) {
                if !recorded_files.contains(anchor.as_str()) {
                    all.push(self.find_unrecorded(&anchor).into_drift(anchor.as_str(), None, String::new()));
                }
            }
        }
        all
    }

    /// Without a digest, a file cannot be judged. A directory or glob is current while it has files.
    fn find_unrecorded(&self, anchor: &Pattern) -> Location {
        if self.stored(anchor.as_str()).is_some() {
            return Location::unmoved(Freshness::Unknown);
        }
        if path::is_everywhere(anchor.as_str()) || self.has_any(anchor) {
            return Location::unmoved(Freshness::Current);
        }
        let renamed = self.renames(anchor.base());
        match renamed.iter().map(|base| anchor.rebased(base)).find(|place| self.has_any(place)) {
            Some(place) => Location::moved(Freshness::Moved, place.as_str()),
            None => Location::unmoved(Freshness::Missing),
        }
    }

    fn find_symbol(&self, accepted: &Accepted, key: &str, file: &str, name: &str) -> Location {
        match self.sighting(accepted, key, file, name) {
            Some(here) => here,
            None if Language::is_left_out(file) => Location::unmoved(Freshness::Unknown),
            None => self.find_lost_symbol(accepted, key, file, name),
        }
    }

    /// The anchor `key`, if this file declares its symbol.
    pub(super) fn sighting(
        &self,
        accepted: &Accepted,
        key: &str,
        file: &str,
        name: &str,
    ) -> Option<Location> {
        let bytes = self.bytes(file)?;
        let line =
            *symbols::named(&self.memory.symbols(file, &source_text(&bytes)), name).first()?.lines.start();
        let is_unchanged = accepted.covers(key, CodeVersion { file, symbol: Some(name), bytes: &bytes });
        let found = match (split_key(key).0 == file, is_unchanged) {
            (true, true) => Location::unmoved(Freshness::Current),
            (true, false) => Location::unmoved(Freshness::Changed),
            (false, true) => Location::moved(Freshness::Moved, file),
            (false, false) => Location::moved(Freshness::Changed, file),
        };
        Some(Location { line, ..found })
    }

    fn find_file(&self, accepted: &Accepted, file: &str, digest: &str) -> Location {
        let Some(bytes) = self.bytes(file) else { return self.find_lost_file(accepted, file) };
        let entry = accepted.entry;
        let is_current = accepted.covers(file, CodeVersion { file, symbol: None, bytes: &bytes })
            || self.symbols_outlived(entry, file, digest)
            || self.is_filtered_and_untouched(entry, file);
        Location::unmoved(if is_current { Freshness::Current } else { Freshness::Changed })
    }

    /// Looks for a file's content under its later names, and among the files that are not committed yet.
    fn find_lost_file(&self, accepted: &Accepted, file: &str) -> Location {
        let renamed = self.renames(file);
        let uncommitted = self.new_files();
        let is_unchanged = |place: &&String| {
            self.bytes(place)
                .is_some_and(|bytes| accepted.covers(file, CodeVersion { file, symbol: None, bytes: &bytes }))
        };
        if let Some(place) = renamed.iter().chain(&uncommitted).find(is_unchanged) {
            Location::moved(Freshness::Moved, place)
        } else if let Some(place) = renamed.iter().find(|place| self.bytes(place).is_some()) {
            Location::moved(Freshness::Changed, place)
        } else {
            Location::unmoved(Freshness::Missing)
        }
    }

    /// What cannot be listed is not taken for missing.
    fn has_any(&self, place: &Pattern) -> bool {
        self.memory.or_gap(self.now.has_any(place)).unwrap_or(true)
    }

    /// The files that HEAD does not have under their name.
    fn new_files(&self) -> Vec<String> {
        let mut changed = self.memory.or_gap(self.memory.repo.uncommitted()).unwrap_or_default();
        changed.retain(|file| file.old.is_none() || file.old_path != file.path);
        changed.into_iter().map(|file| file.path).collect()
    }

    pub fn uncommitted_files(&self) -> Vec<String> {
        let changed = self.memory.or_gap(self.memory.repo.uncommitted()).unwrap_or_default();
        changed.into_iter().map(|file| file.path).collect()
    }

    /// Where committed renames have taken a path.
    pub fn renames(&self, path: &str) -> Vec<String> {
        let names = self.memory.follow(path, None).into_iter();
        names.filter(|name| name != path).collect()
    }

    /// A filter may have dropped for good some of what the baseline was taken of. A committed file is
    /// then still current if git stores the same for it as when the scar was last written.
    fn is_filtered_and_untouched(&self, entry: &Entry, file: &str) -> bool {
        let objects = &self.memory.objects;
        let Side::Tree(now) = self.now.side else { return false };
        let Some(site) = entry.in_file().and_then(|d| d.site) else { return false };
        let then = objects.commit(site.commit).and_then(|commit| objects.lookup(commit.tree, file));
        then == objects.lookup(now, file)
            && self.memory.or_gap(self.memory.repo.git.has_filter(file)) == Some(true)
    }

    /// GitScars records only a file's digest. Its history then tells whether the symbols changed.
    fn symbols_outlived(&self, entry: &Entry, file: &str, digest: &str) -> bool {
        // Our own digests name their algorithm, and come with those of the symbols.
        let is_our_digest = digest.contains(':');
        if is_our_digest || !entry.block.has(Key::Symbol) {
            return false;
        }
        let Some(old) = self.versions(file).find(|bytes| file_matches(digest, bytes)) else { return false };
        let Some(new) = self.stored_text(file) else { return false };
        let declared_then = self.memory.symbols(file, &as_text(&old));
        let declared_now = self.memory.symbols(file, &new);
        let mut has_any = false;
        for name in entry.block.all(Key::Symbol) {
            let Some(digest_then) = symbols::digest(&declared_then, name) else { continue };
            if symbols::digest(&declared_now, name) != Some(digest_then) {
                return false;
            }
            has_any = true;
        }
        has_any
    }
}
