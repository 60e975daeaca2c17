//! The lines that recorded commits wrote, filed so that they can be recognised in any file.

use super::Index;
use super::schema::{FOOTPRINT, WRITTEN, Written};
use crate::analysis::code::footprint::Footprint;
use crate::protocol::oid::Oid;
use crate::protocol::text;

/// How many entries share one list, so that a new record rewrites only a short one.
const CHUNK: u32 = 256;
/// Of a file that gains more lines, this many stand for the rest. They are sorted by hash, so they
/// are spread over all of it.
const MOST_LINES: usize = 128;

impl Index {
    /// Keeps the footprint of a commit that has a record.
    pub(super) fn file_footprint(&mut self, commit: Oid, footprints: Vec<Footprint>) {
        for footprint in footprints.iter().filter(|footprint| !self.roles.of(&footprint.path).is_derived) {
            let lines: Vec<_> =
                footprint.added.iter().copied().filter(|line| line.distinctive).take(MOST_LINES).collect();
            if !lines.is_empty() {
                let written = Written { commit, file: text::hash(&footprint.path), lines };
                self.cache.push(&WRITTEN, (self.meta.written / CHUNK).to_le_bytes(), &written);
                self.meta.written += 1;
            }
        }
        self.cache.put(&FOOTPRINT, commit, &footprints);
    }

    pub fn written_lines(&self) -> Vec<Written> {
        (0..=self.meta.written / CHUNK)
            .flat_map(|chunk| self.cache.list(&WRITTEN, chunk.to_le_bytes()))
            .collect()
    }
}
