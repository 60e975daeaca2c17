//! The code of the present tree, read for a scan.

use std::collections::BTreeSet;

use crate::analysis::code::file_names;
use crate::analysis::code::roles::Role;
use crate::analysis::code::source_lines;
use crate::analysis::shape::corpus::{Corpus, Stretch};
use crate::analysis::shape::unit::Passage;
use crate::protocol::path::{self, Pattern};
use crate::repository::memory::Memory;
use crate::repository::progress::Stage;
use crate::{Error, Result};

/// A commit must not wait, so its hook reads no more than this, nearest to the fix first.
const NEARBY_BYTES: usize = 2 << 20;
/// A file whose lines are this long on average was made by a tool.
const MINIFIED: usize = 300;

/// How much of the tree is read.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    Everywhere,
    Near(&'a str),
}

pub struct CodeTree {
    /// The paths, in the order of their numbers in the corpus.
    pub files: Vec<String>,
    pub corpus: Corpus,
}

/// How many letters two paths share at their start.
fn closeness(one: &str, other: &str) -> (bool, usize) {
    let shared = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    (path::parent(one) == path::parent(other), shared)
}

impl CodeTree {
    /// The code of these [families](file_names::family), without its tests. Where the settings name
    /// the sources, only those.
    pub fn read(memory: &Memory, families: &BTreeSet<String>, reach: Reach) -> Result<Self> {
        let mut files = memory.present.files(&Pattern::literal(String::new()))?;
        let is_searched =
            |role: Role| role.is_working_code() && (role.is_source || !memory.roles.has_list_of_sources());
        files.retain(|file| {
            is_searched(memory.roles.of(file)) && families.contains(&file_names::family(file))
        });
        files.sort();
        files.dedup();
        let mut bytes_left = usize::MAX;
        if let Reach::Near(fixed) = reach {
            files.sort_by_cached_key(|file| std::cmp::Reverse(closeness(file, fixed)));
            bytes_left = NEARBY_BYTES;
        }
        let mut pieces = Vec::new();
        for (position, file) in files.iter().enumerate() {
            let bytes = memory.or_gap(memory.present.read(file)).flatten().unwrap_or_default();
            let source = crate::repository::snapshot::source_text(&bytes);
            let lines = source_lines::without_tests(file, &source);
            if source.len() <= lines.len() * MINIFIED {
                pieces.push(Stretch { file: position, offset: 0, passage: Passage::read(&lines) });
            }
            if !memory.repo.observer.allows_now_and_then(Stage::ReadingFiles, position + 1, files.len()) {
                return Err(Error::Cancelled);
            }
            let Some(left) = bytes_left.checked_sub(source.len()) else { break };
            bytes_left = left;
        }
        Ok(Self { files, corpus: Corpus::new(pieces) })
    }
}
