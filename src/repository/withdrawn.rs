//! What the user has taken back in this clone. It is neither carried along nor published.
//!
//! A record that is dropped, or a trailer that is edited away, is withdrawn everywhere. One that is deleted
//! from a message is withdrawn from that rewrite only, since another branch may need it still.

use std::collections::BTreeSet;
use std::time::Duration;

use super::files;
use super::git::Git;
use super::rewrites::{is_left_behind, is_published};
use crate::Result;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Block, Key, Trailer};

/// Each line starts with a record's id, and has one of these after it.
///
/// | Rest of the line | Meaning |
/// |---|---|
/// | Nothing | The whole record is dropped |
/// | A trailer's mark | That trailer is edited away |
/// | `off COMMIT` | It was deleted from the message of this commit, or of one that this replaces |
/// | `with COMMIT` | The user has left it behind with this commit, which another has replaced |
const FILE: &str = "let-go";

#[derive(Clone, Debug, PartialEq)]
pub struct Withdrawn(BTreeSet<String>);

/// What is left of a block. An id that is derived from the content would change with it, so it is written down.
fn under_id_of(block: &Block, left: Block) -> Block {
    if left.id() == block.id() { left } else { left.with(Key::RecordId, [block.id()]) }
}

/// A block as it is published: without secrets, and under the same id.
pub fn redacted(block: &Block) -> Block {
    under_id_of(block, block.clone().redacted())
}

impl Withdrawn {
    pub fn read(git: &Git) -> Result<Self> {
        let text = files::read_if_exists(&git.state(FILE), limits::INPUT)?.unwrap_or_default();
        Ok(Self(text.lines().map(str::to_owned).collect()))
    }

    /// Returns whether anything has changed.
    pub fn change(git: &Git, change: impl FnOnce(&mut Self)) -> Result<bool> {
        let before = Self::read(git)?;
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(false);
        }
        // Another worktree may have written in the meantime.
        let _turn = files::lock(&git.state("let-go.lock"), Duration::from_secs(10));
        let mut lines = Self::read(git)?.0;
        lines.retain(|line| after.0.contains(line) || !before.0.contains(line));
        lines.extend(after.0.difference(&before.0).cloned());
        files::write(&git.state(FILE), Vec::from_iter(lines).join("\n")).map(|()| true)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_record(&self, id: &str) -> bool {
        self.0.contains(id)
    }

    fn has_trailer(&self, id: &str, trailer: &Trailer) -> bool {
        self.0.contains(&format!("{id} {}", trailer.mark()))
    }

    /// What is left of a block, unless that is nothing, or no more than another block of its note says.
    pub fn left_of(&self, block: &Block, note: &[Block]) -> Option<Block> {
        if self.is_empty() {
            return Some(block.clone());
        }
        let id = block.id();
        let left = Block::new(block.trailers().iter().filter(|trailer| !self.has_trailer(&id, trailer)));
        let repeats_it = |other: &Block| other != block && other.id() == id && other.includes(&left);
        let is_gone = self.has_record(&id) || (left != *block && note.iter().any(repeats_it));
        (!is_gone).then(|| under_id_of(block, left))
    }

    pub fn add_record(&mut self, id: &str) {
        self.0.insert(id.to_owned());
    }

    pub fn add_trailer(&mut self, id: &str, mark: &str) {
        self.0.insert(format!("{id} {mark}"));
    }

    pub fn keep_off(&mut self, id: &str, commit: Oid) {
        self.0.insert(format!("{id} off {commit}"));
    }

    pub fn leave_with(&mut self, id: &str, commit: Oid) {
        self.0.insert(format!("{id} with {commit}"));
    }

    /// Each record that was deleted from a message, with the commit that it is kept off.
    pub fn deletions(&self) -> impl Iterator<Item = (&str, Oid)> {
        self.0.iter().filter_map(|line| {
            let (id, commit) = line.split_once(" off ")?;
            Some((id, Oid::from_hex(commit)?))
        })
    }

    pub fn is_kept_off(&self, id: &str, commit: Oid) -> bool {
        self.0.contains(&format!("{id} off {commit}"))
    }

    pub fn is_left_with(&self, id: &str, commit: Oid) -> bool {
        self.0.contains(&format!("{id} with {commit}"))
    }

    /// Whether the user knows that a record has stayed on this commit, and wants it so.
    pub fn is_given_up(&self, id: &str, commit: Oid) -> bool {
        self.has_record(id) || self.is_left_with(id, commit)
    }

    /// Whether the user has decided against moving a record from `old` to `new`, which only seems to replace it.
    pub fn rules_out(&self, git: &Git, id: &str, old: Oid, new: Oid) -> Result<bool> {
        if self.is_given_up(id, old) || self.is_kept_off(id, new) || is_left_behind(git, id, old, Some(new))?
        {
            return Ok(true);
        }
        // Of an original that was never pushed, a forge can only have seen the copy without the record.
        let has_copy = self.deletions().any(|(deleted, _)| deleted == id);
        if has_copy && !is_published(git, old, id)? && git.is_on_a_remote(new)? {
            return Ok(true);
        }
        self.lands_from_copy(git, id, old, new)
    }

    /// A copy without the record makes the same change as its original. What lands on the copy's line of
    /// history comes from the copy.
    fn lands_from_copy(&self, git: &Git, id: &str, old: Oid, new: Oid) -> Result<bool> {
        let is_here = |commit: Oid| git.objects().size(commit).is_some();
        for (_, copy) in self.deletions().filter(|(deleted, copy)| *deleted == id && is_here(*copy)) {
            if let Some(shared) = git.merge_base(copy, new)?
                && is_here(old)
                && !git.is_ancestor(shared, old)?
                && !git.is_ancestor(old, copy)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A record that the user asks for on a commit is no longer dropped, nor kept off it. Its edits still hold.
    pub fn bring_back(&mut self, id: &str, commit: Oid) {
        for line in [id.to_owned(), format!("{id} off {commit}"), format!("{id} with {commit}")] {
            self.0.remove(&line);
        }
    }

    /// What the user writes again is no longer withdrawn.
    pub fn restore(&mut self, block: &Block, commit: Option<Oid>) {
        let id = block.id();
        for trailer in block.content() {
            self.0.remove(&format!("{id} {}", trailer.mark()));
        }
        commit.into_iter().for_each(|commit| self.bring_back(&id, commit));
        self.0.remove(&id);
    }
}
