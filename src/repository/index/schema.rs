//! Everything that the index stores. A commit is named by its id or by its number in the graph.
//!
//! Lists know nothing of HEAD. They give candidates, which each call checks against
//! the facts and against what is reachable.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::cache::{List, Value};
use super::listing::ScarListing;
use super::ranges::Ranges;
use crate::analysis::code::file_edit::FileEdit;
use crate::analysis::code::footprint::{Footprint, Line};
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::Announcement;
use crate::analysis::precedent::comment::AddedComment;
use crate::analysis::precedent::search_terms::Mentions;
use crate::analysis::shape::repair::Repair;
use crate::analysis::words::terms::Term;
use crate::protocol::digest::symbols::Symbol;
use crate::protocol::fold::{Facts, Note, Site};
use crate::protocol::format::revert::RevertClaim;
use crate::protocol::format::scar::{Dependency, ScarFile};
use crate::protocol::oid::Oid;
use crate::protocol::trust::Writer;
use crate::repository::sources::Stranded;

pub const META: Value<Meta> = Value::new(b'M');

/// By commit id: its number.
pub const PLACE: Value<u32> = Value::new(b'c');
/// By chunk of numbers: where its runs start.
pub const RUN_OF: List<u32> = List::new(b's');
/// By the first number of a run.
pub const RUN_ANCESTORS: Value<Ranges> = Value::new(b'a');

/// By commit id, for commits that have a record or a note.
pub const FACTS: Value<Facts> = Value::new(b'k');
/// By commit id: its notes under each ref, as of the tips in [`Meta`].
pub const NOTES: Value<BTreeMap<String, Note>> = Value::new(b'n');
/// By commit id: the commits that say they revert it.
pub const REVERTED_BY: List<RevertClaim> = List::new(b'v');
/// By record id: the commits with a rider that says they revert it.
pub const RECORD_REVERTED_BY: List<Oid> = List::new(b'V');
/// The records that a rewrite left behind, with a digest of all that this was worked out from.
pub const STRANDED: Value<(u64, Vec<Stranded>)> = Value::new(b'X');
/// By commit id and keyring state: the keys behind its valid signature.
pub const SIGNERS: Value<Vec<String>> = Value::new(b'g');
/// Commits of which something could not be read.
pub const TROUBLED: List<Oid> = List::new(b'!');

/// Every record id.
pub const IDS: List<String> = List::new(b'A');
/// The record ids that have an alias.
pub const ALIASED: List<String> = List::new(b'Z');
/// By record id: the commits that declare, follow or supersede it.
pub const MENTIONS: List<Oid> = List::new(b'i');
/// By a [`Cue`](super::cues::Cue): record ids, each with the number of cues that it needs.
pub const CUES: List<(String, u8)> = List::new(b'w');

/// By directory: the names in it that some list is filed under.
pub const CHILDREN: List<String> = List::new(b'd');
/// By path: whether its directory lists it.
pub const LISTED: Value<()> = Value::new(b'e');
/// By old path: the commit number and the new path, and then the number of a commit in the history that had the old.
pub const RENAMED_TO: List<((u32, String), u32)> = List::new(b'o');
/// By new path: the commit number and the old path.
pub const RENAMED_FROM: List<(u32, String)> = List::new(b'r');
/// Each commit with a record, that record's id, and a place of it that the history shows nothing of.
pub const LOOSE_ANCHORS: List<(Oid, String, String)> = List::new(b'x');
/// By path: commits that added it, where missing blobs hide whether that was a rename.
pub const MAYBE_RENAMED: List<u32> = List::new(b'u');

/// By the path of a scar file: the commits that changed it, with the blob that each wrote.
pub const FILE_EDITS: List<(Site, Writer, Oid)> = List::new(b'h');
/// Each commit with a rider that credits an agent with a scar file, and that file's path.
pub const AGENTS_FILES: List<(Oid, String)> = List::new(b'j');
/// By working tree: the state of its scar files.
pub const SCAR_LISTING: Value<ScarListing> = Value::new(b'L');
/// By path: the content hash of a `scars.jsonl`, and its lines.
pub const SCAR_LINES: Value<(u64, ScarListing)> = Value::new(b'J');
/// By content hash: a scar file and the screen's verdict on it.
pub const SCAR_FILE: Value<(ScarFile, bool)> = Value::new(b'F');

/// By commit id: the lines that it added and removed.
pub const FOOTPRINT: Value<Vec<Footprint>> = Value::new(b'f');
/// By commit id and path: the symbols that it changed there.
pub const CHANGED_SYMBOLS: Value<Vec<String>> = Value::new(b'y');
/// By chunk of entries: the lines that commits with a record wrote.
pub const WRITTEN: List<Written> = List::new(b't');
/// By path: the commits among those whose lines it has.
pub const MOVED_LINES: Value<MovedLines> = Value::new(b'm');

/// By path: the commit that was HEAD when it was last asked about, and its blob there.
pub const AT_HEAD: Value<(Oid, Oid)> = Value::new(b'H');

/// By chunk of numbers: the commits that may be precedents.
pub const ANNOUNCED: List<Announced> = List::new(b'N');
/// By path: those of them that changed it.
pub const ANNOUNCED_AT: List<Announced> = List::new(b'p');
/// By commit id: what a precedent's author says of it. Only those that have been shown are kept.
pub const COMMIT_SUMMARY: Value<CommitSummary> = Value::new(b'T');
/// By commit id: the comments that a precedent wrote. Only those that have been asked for are kept.
pub const COMMENTS: Value<Vec<AddedComment>> = Value::new(b'4');
/// By commit id: what the change of an announced commit shows.
pub const PRECEDENT: Value<PastChange> = Value::new(b'l');
/// By commit id: what it replaced by what, for recognising either under other names.
pub const REPAIRS: Value<Vec<Repair>> = Value::new(b'R');
/// By the commit id of a precedent: the terms of the code that it changed.
pub const CODE_TERMS: Value<Vec<(Term, Mentions)>> = Value::new(b'I');
/// By path: the commits that added this source file beside changing others, with their numbers.
pub const BORN_IN: List<(Oid, u32)> = List::new(b'B');
/// By commit id and path: the files that the commit took this file's lines from.
pub const SPLIT_FROM: Value<Vec<String>> = Value::new(b'O');
/// By a digest of the blobs that they exchange: commits that repeat or invert each other.
pub const SAME_BLOBS: List<BlobSwap> = List::new(b'b');
/// By commit id: the earlier commits that it is the exact inverse of.
pub const INVERSE_OF: List<Oid> = List::new(b'1');

/// Each symbol anchor in a commit or note, with its record's id.
pub const WATCHED: List<(String, String)> = List::new(b'W');
/// By content hash: the symbols of a source file.
pub const SYMBOLS: Value<Vec<Symbol>> = Value::new(b'S');
/// By tree id and name: whether the code uses that name.
pub const IN_USE: Value<bool> = Value::new(b'U');
/// By tree id: the lockfiles in it.
pub const LOCKFILE_PATHS: Value<Vec<String>> = Value::new(b'K');
/// By content hash: what a lockfile pins.
pub const PINS: Value<Vec<Dependency>> = Value::new(b'P');

/// By chunk of numbers: the commits.
pub const COMMITS: List<IndexedCommit> = List::new(b'C');
/// By path: the numbers of the commits that changed it, without merges and mass changes.
pub const CHANGED_BY: List<u32> = List::new(b'D');
/// By commit id and path: what the commit did to that file. Only those that a question needed are kept.
pub const SOURCE_EDIT: Value<FileEdit> = Value::new(b'E');
/// By [topic](crate::analysis::code::file_names::topic): the tests that were ever named after it.
pub const TESTS_NAMED: List<String> = List::new(b'G');
/// What each release brought, with a digest of the tags that this was worked out from.
pub const RELEASES: Value<(u64, Releases)> = Value::new(b'3');
/// The commits of all branches and tags, with a digest of their tips.
pub const OF_OTHER_TIPS: Value<(u64, Ranges)> = Value::new(b'5');
/// By segment of numbers and term: the commits that have the term.
pub const POSTINGS: List<Posting> = List::new(b'Q');
/// The commits with a smaller number than this have their messages in the postings.
pub const MESSAGES_FILED: Value<u32> = Value::new(b'q');
/// Which precedents have their code there.
pub const CODE_FILED: Value<CodeFiled> = Value::new(b'2');

#[derive(Clone, Serialize, Deserialize)]
pub struct IndexedCommit {
    pub site: Site,
    /// `None` unless it may be a precedent.
    pub announcement: Option<Announcement>,
    /// Whether it is a merge that only brings in the work of other commits.
    pub only_merges: bool,
    /// The files that it changed. A mass change has none, and neither has a merge that announces no fix.
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Posting {
    /// The commit's number within its segment.
    pub offset: u16,
    pub mentions: Mentions,
    pub field: Field,
}

/// Where a term stands.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Field {
    /// In the code that a precedent changed.
    Code,
    /// In the message or the paths of a commit that may be a precedent.
    Announced,
    /// In those of another commit that is no merge.
    Change,
    /// In the message of another merge.
    Merge,
}

#[derive(Default, Serialize, Deserialize)]
pub struct CodeFiled {
    /// All with a smaller number than this were tried.
    pub up_to: u32,
    /// Those whose change was not in this clone, and the state of the packs at that time.
    pub lacking: Vec<Announced>,
    pub packs: u64,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Meta {
    /// A digest of the shallow boundary and the replacements, which change what a commit's parents are,
    /// and of the project's conventions, which change what it announces.
    pub shape: u64,
    pub next_number: u32,
    /// Whether any commit or note has a record.
    pub has_records: bool,
    /// How many entries [`WRITTEN`] has.
    pub written: u32,
    pub notes_tips: BTreeMap<String, Oid>,
    /// Notes refs that could not be read at their tip.
    pub broken_notes: BTreeSet<String>,
    /// Commits whose parent or trees are not here.
    pub cut_off: BTreeSet<u32>,
    /// Objects that were needed and not found, and the state of the packs at the last look.
    pub missing: BTreeSet<Oid>,
    pub packs: u64,
}

/// Distinctive lines that a commit added to one file.
#[derive(Serialize, Deserialize)]
pub struct Written {
    pub commit: Oid,
    /// The hash of its path.
    pub file: u64,
    pub lines: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
pub struct MovedLines {
    /// A digest of all that this was worked out from.
    pub basis: u64,
    pub commits: Vec<Oid>,
    /// The file's distinctive lines that only HEAD still has.
    pub deleted: Vec<Line>,
}

/// A commit in its author's words, without secrets.
#[derive(Serialize, Deserialize)]
pub struct CommitSummary {
    pub author: String,
    pub subject: String,
    pub reason: String,
    pub is_hostile: bool,
}

/// A commit that announces a fix or a revert, or that is the inverse of an earlier one.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Announced {
    pub site: Site,
    pub announcement: Announcement,
}

#[derive(Serialize, Deserialize)]
pub struct BlobSwap {
    pub site: Site,
    /// Two commits with different directions are each other's inverse.
    pub direction: bool,
    /// Whether its message says that it reverts or reapplies.
    pub goes_back: bool,
    pub is_announced: bool,
}

/// A tag, and the commits that no earlier one has.
#[derive(Serialize, Deserialize)]
pub struct Release {
    pub tag: String,
    pub commit: Oid,
    pub time: i64,
    pub numbers: Ranges,
    /// The hashes of those that had no number, as they are on a branch that was not indexed.
    pub others: Vec<u64>,
}

/// By the folder of their package, the oldest first. Those of the whole repository have an empty one.
#[derive(Serialize, Deserialize)]
pub struct Releases(pub BTreeMap<String, Vec<Release>>);
