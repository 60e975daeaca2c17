//! What the index keeps of each scar file.

use serde::{Deserialize, Serialize};

use super::cues::Cue;
use crate::protocol::oid::Oid;
use crate::protocol::text;
use crate::repository::sources::Unreadable;

/// The stamp of a file that has to be read again next time.
pub(super) const NO_STAMP: u64 = 0;

pub type ScarListing = Vec<ListedFile>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedFile {
    /// Relative to the repository root.
    pub path: String,
    /// A digest of the file's metadata, or [`NO_STAMP`] if it was too fresh to rely on.
    pub(super) stamp: u64,
    pub state: Result<Summary, Unreadable>,
}

impl ListedFile {
    /// Stands for a place that could not be listed.
    pub fn failed(path: &str, cause: &str) -> Self {
        Self { path: path.to_owned(), stamp: NO_STAMP, state: Err(Unreadable::new(path, cause)) }
    }
}

/// Enough of a scar file to tell whether a call needs the rest.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The hash of its text, under which the parsed file is kept.
    pub content: u64,
    pub id: String,
    /// Its own `id` field.
    pub name: String,
    /// The ids that it follows or supersedes.
    pub refers: Vec<String>,
    /// The files and directories that its anchors start from.
    pub places: Vec<String>,
    pub symbols: Vec<String>,
    /// The commit that fixed its bug.
    pub fix: Option<Oid>,
    /// For a line of `scars.jsonl`, when it was written.
    pub appended: Option<i64>,
    /// The hashes of its other cues, as bytes because there are many and most go unread.
    pub(super) cues: Vec<[u8; 4]>,
}

pub(super) fn short_hash(cue: &str) -> [u8; 4] {
    (text::hash(cue) as u32).to_le_bytes()
}

/// Cues in the form that summaries keep them in.
pub struct Sought(Vec<[u8; 4]>);

impl Sought {
    pub fn new(cues: &[Cue]) -> Self {
        let mut hashes: Vec<_> = cues.iter().map(|cue| short_hash(&cue.key())).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }
}

impl Summary {
    /// How many of these cues it has, or rarely more.
    pub fn hits(&self, Sought(cues): &Sought) -> usize {
        self.cues.iter().filter(|cue| cues.binary_search(cue).is_ok()).count()
    }
}
