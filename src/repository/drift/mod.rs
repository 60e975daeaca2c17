//! Whether the code that a record is anchored to is still the code that it was written about.

pub mod accepted;
mod anchors;
pub mod baseline;
mod intact;
mod successor;

use serde::Serialize;

use super::memory::Memory;
use super::snapshot::{Snapshot, source_text};
use crate::protocol::fold::Entry;
use crate::protocol::path::Pattern;
use crate::protocol::text::named_enum;

named_enum! {
    /// Whether anchored code is still what a record was written about, from best to worst.
    pub enum Freshness {
        /// The code is as it was.
        Current = "current",
        /// There is nothing to compare it with.
        Unknown = "unknown",
        /// It is in another file or has another name, and is otherwise unchanged.
        Moved = "moved",
        /// It is not as it was.
        Changed = "changed",
        /// It is gone.
        Missing = "missing",
    }
}

/// The state of one anchored file or symbol.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
    /// The symbol's name now, if that is another.
    pub renamed_to: Option<String>,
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

    /// Its key in a baseline.
    pub(crate) fn key(&self) -> String {
        baseline::key(&self.path, self.symbol.as_deref())
    }

    /// The file that it is in now.
    pub fn place(&self) -> &str {
        self.moved_to.as_deref().unwrap_or(&self.path)
    }

    /// One sentence about what has become of it.
    pub fn describe(&self) -> String {
        let what = match &self.symbol {
            Some(symbol) => format!("`{symbol}` in {}", self.path),
            None => self.path.clone(),
        };
        if let Some(name) = &self.renamed_to {
            let caveat = if self.state == Freshness::Changed { ", and changed" } else { "" };
            return format!("{what} is now `{name}` in {}{caveat}", self.place());
        }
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
        self.bytes(file).map(|bytes| source_text(&bytes))
    }

    /// A file's bytes as git stores them, or as the working tree has them.
    pub fn stored(&self, file: &str) -> Option<Vec<u8>> {
        self.memory.or_gap(self.now.read(file)).flatten()
    }

    pub fn stored_text(&self, file: &str) -> Option<String> {
        self.stored(file).map(|bytes| source_text(&bytes))
    }

    pub fn files(&self, place: &Pattern) -> Vec<String> {
        self.memory.or_gap(self.now.files(place)).unwrap_or_default()
    }

    /// `None` for a record that is not anchored to code.
    pub fn freshness(&self, entry: &Entry) -> Option<Freshness> {
        self.drift(entry).iter().map(|drift| drift.state).max()
    }
}
