//! The one pass over a change. Each rule is a file here, and a variant of [`Rule`](super::Rule).

pub mod approval;
pub mod audit;
pub mod auditor;
mod blocking;
mod drift;
pub mod edit;
pub mod harm;
mod lost;
pub mod pattern;
pub mod prose;
mod revival;
mod scar_files;
pub mod sequel;
pub mod table;
pub mod undoing;
mod weakening;

use std::collections::BTreeSet;

use self::edit::{Against, Edits};
use super::Finding;
use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::analysis::undoing::Change;
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::record::Key;
use crate::repository::memory::Memory;

/// Whether a record can object to anything.
pub fn guards(entry: &Entry) -> bool {
    entry.in_force() && !entry.is_reverted() && !entry.is_tombstone()
}

/// Why a record wants its code as it is.
pub fn lesson(entry: &Entry) -> &str {
    let keys = [Key::Warn, Key::Title, Key::Limit, Key::RuledOut, Key::Fix];
    keys.into_iter().find_map(|key| entry.block.get(key)).unwrap_or_default()
}

/// A change, and what it is held against.
pub struct Pass<'a> {
    pub memory: &'a Memory<'a>,
    pub changes: &'a [FileChange],
    /// The commit that the changes start from, if that is not HEAD.
    pub base: Option<Oid>,
    /// The records that may object.
    pub wanted: &'a dyn Fn(&Entry) -> bool,
    pub with_precedents: bool,
}

impl Pass<'_> {
    pub fn run(&self) -> Result<Vec<Finding>> {
        let Self { memory, base, wanted, .. } = *self;
        let change = Change::new(self.changes.to_vec(), &memory.roles);
        let edits = Edits::new(&change, Against { memory, roles: &memory.roles, base, wanted });
        let mut findings =
            [pattern::in_diff(&edits)?, undoing::of_records(&edits)?, revival::in_diff(&edits)?].concat();
        if self.with_precedents {
            let undone: BTreeSet<_> = findings.iter().filter_map(|found| found.undone).collect();
            let is_untold = |found: &Finding| found.commit().is_none_or(|commit| !undone.contains(&commit));
            findings.extend(undoing::of_precedents(&edits)?.into_iter().filter(is_untold));
        }
        Ok(findings)
    }
}

/// The objections of records to some sentences.
pub fn in_words(memory: &Memory, text: &str, wanted: &dyn Fn(&Entry) -> bool) -> Vec<Finding> {
    prose::in_words(text, Against { memory, roles: &memory.roles, base: None, wanted })
}

/// What a change loses or lacks between branches.
pub fn between_branches(case: &super::case::Case) -> Result<Vec<Finding>> {
    Ok([lost::in_merges(case)?, sequel::of_picks(case)?].concat())
}
