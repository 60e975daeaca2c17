//! What the user has taken back in this clone. It is neither carried along nor published.

use std::collections::BTreeSet;

use super::files;
use super::git::Git;
use crate::Result;
use crate::protocol::limits;
use crate::protocol::record::{Block, Trailer};

/// Each line is the id of a whole record, or an id and the mark of one of its trailers.
const FILE: &str = "let-go";

#[derive(Clone, Debug, PartialEq)]
pub struct Withdrawn(BTreeSet<String>);

impl Withdrawn {
    pub fn read(git: &Git) -> Result<Self> {
        let text = files::read_if_exists(&git.state(FILE), limits::INPUT)?.unwrap_or_default();
        Ok(Self(text.lines().map(str::to_owned).collect()))
    }

    pub fn change(git: &Git, change: impl FnOnce(&mut Self)) -> Result<()> {
        let before = Self::read(git)?;
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(());
        }
        files::write(&git.state(FILE), Vec::from_iter(after.0).join("\n"))
    }

    pub fn has_record(&self, id: &str) -> bool {
        self.0.contains(id)
    }

    pub fn has_trailer(&self, id: &str, trailer: &Trailer) -> bool {
        self.0.contains(&format!("{id} {}", trailer.mark()))
    }

    pub fn add_record(&mut self, id: &str) {
        self.0.insert(id.to_owned());
    }

    pub fn add_trailer(&mut self, id: &str, mark: &str) {
        self.0.insert(format!("{id} {mark}"));
    }

    /// What the user writes again is no longer withdrawn.
    pub fn restore(&mut self, block: &Block) {
        let id = block.id();
        for trailer in block.content() {
            self.0.remove(&format!("{id} {}", trailer.mark()));
        }
        self.0.remove(&id);
    }
}
