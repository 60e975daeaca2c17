//! What a command or a hook wants to have judged.

use std::path::PathBuf;

use crate::analysis::code::diff::FileChange;
use crate::protocol::format::message;
use crate::protocol::oid::Oid;
use crate::protocol::record::Key;
use crate::repository::git::Commit;
use crate::repository::merges::Merge;
use crate::{Changes, Confidence, Focus, Severity};

/// The default is no change: the records, and the code as it is.
#[derive(Clone, Default)]
pub struct Subject {
    /// The changes that git knows of and the edits that are about to be made. A gate also closes on its other fields.
    pub focus: Focus,
    /// Words, code or unified diffs.
    pub proposal: String,
    /// The commit message of the change, if it has one yet.
    pub message: String,
    /// The ids of the records that the change supersedes.
    pub superseded: Vec<String>,
    /// Only the records and precedents of these places object. None means all.
    pub only_in: Vec<PathBuf>,
    /// Merges besides those among the change's commits, as a pick or a rebase has just made.
    pub merges: Vec<Merge>,
    /// A commit that has just been picked, and its original if git has named that.
    pub pick: Option<(Commit, Option<Oid>)>,
    /// The least confidence of a record's objection that counts, where git's setting is not to decide.
    pub min_confidence: Option<Confidence>,
    /// The least severity that closes a gate, if that is not `high`.
    pub fail_on: Option<Severity>,
    /// Whether a commit hook is asking.
    pub is_at_commit: bool,
}

impl Subject {
    pub fn on(focus: Focus) -> Self {
        Self { focus, ..Self::default() }
    }

    pub fn change(changes: impl Into<Option<Changes>>) -> Self {
        Self::on(Focus { changes: changes.into(), ..Focus::default() })
    }

    pub fn edits(edits: Vec<FileChange>) -> Self {
        Self::on(Focus { edits, ..Focus::default() })
    }

    pub fn proposal(text: impl Into<String>) -> Self {
        Self { proposal: text.into(), ..Self::default() }
    }

    /// No change yet, but its message and the records that a person supersedes there.
    pub fn saying(text: &str) -> Self {
        let blocks = message::read(text).blocks();
        let persons = blocks.iter().filter(|block| !block.has(Key::Agent));
        let superseded = persons.flat_map(|block| block.all(Key::Supersedes)).map(str::to_owned).collect();
        Self { superseded, message: text.to_owned(), ..Self::default() }
    }

    /// The commit that is being made.
    pub fn commit() -> Self {
        Self { is_at_commit: true, ..Self::change(Changes::Staged) }
    }
}
