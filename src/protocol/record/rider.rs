//! Riders: lines in a note that are about its commit, and are no record.
//!
//! A rewrite can erase who wrote something, or which commit a revert took back. Either would raise a
//! grade, so the carrier writes down what would be lost.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Block, Key, Trailer, is_same_id, normalise_id, split_trailer};
use crate::protocol::trust::Writer;

const WRITTEN_BY: &str = "X-Scar-Written-By";
const REVERTS: &str = "X-Scar-Reverts";
const LEFT: &str = "X-Scar-Left";

/// Something in a commit that has a writer of its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Part {
    /// The record with this id in its message.
    Record(String),
    /// Its change to the scar file with this path.
    File(String),
    /// The lines of its message that say what it reverts.
    Reverts,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Rider {
    /// The commit's author only passed this part on.
    WrittenBy { part: Part, writer: Writer },
    /// The commit takes back the change that the record with this id came with.
    Reverts(String),
    /// The user has parted a record from this commit's change. It has the mark of the record's id, which tells
    /// nothing to someone who lacks the record.
    Left(String),
}

impl Rider {
    /// The [`Rider::Left`] for a record.
    pub fn left(id: &str) -> Self {
        Self::Left(Trailer::new(Key::RecordId.as_str(), id).mark())
    }

    /// Reads one line of a note.
    pub fn parse(line: &str) -> Option<Self> {
        let (key, value) = split_trailer(line)?;
        if key.eq_ignore_ascii_case(REVERTS) {
            return Some(Self::Reverts(normalise_id(value.trim())));
        }
        if key.eq_ignore_ascii_case(LEFT) {
            return Some(Self::Left(value.trim().to_owned()));
        }
        if !key.eq_ignore_ascii_case(WRITTEN_BY) {
            return None;
        }
        let (writer, part) = value.split_once("> | ")?;
        let part = match part.trim().split_once(' ') {
            Some(("record", id)) => Part::Record(normalise_id(id)),
            Some(("file", path)) => Part::File(path.to_owned()),
            None if part.trim() == "reverts" => Part::Reverts,
            _ => return None,
        };
        Some(Self::WrittenBy { part, writer: Writer::parse(&format!("{writer}>")) })
    }

    /// The rider as a block, which is the unit in which notes are merged and published.
    pub fn block(&self) -> Block {
        let trailer = match self {
            Self::WrittenBy { part, writer } => {
                Trailer::new(WRITTEN_BY, format!("{} <{}> | {part}", writer.name, writer.email).trim_start())
            }
            Self::Reverts(id) => Trailer::new(REVERTS, id),
            Self::Left(mark) => Trailer::new(LEFT, mark),
        };
        Block::new([&trailer])
    }

    /// Who wrote a part, if this rider is about it.
    pub fn writer_of(&self, asked: &Part) -> Option<&Writer> {
        match (self, asked) {
            (Self::WrittenBy { part: Part::Record(id), writer }, Part::Record(asked)) => {
                is_same_id(id, asked).then_some(writer)
            }
            (Self::WrittenBy { part, writer }, _) => (part == asked).then_some(writer),
            (Self::Reverts(_) | Self::Left(_), _) => None,
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Record(id) => write!(f, "record {id}"),
            Self::File(path) => write!(f, "file {path}"),
            Self::Reverts => f.write_str("reverts"),
        }
    }
}
