//! The rules. [`table`] lists each with what it needs, and the other files here are what it names.

pub mod approval;
pub mod audit;
pub mod auditor;
mod blocking;
#[cfg(all(test, feature = "cli", feature = "grammars"))]
pub mod cases;
mod drift;
pub mod edit;
pub mod harm;
mod lost;
pub mod pattern;
mod prose;
mod revival;
mod scar_files;
mod sequel;
pub mod table;
mod undoing;
mod weakening;

use crate::protocol::fold::Entry;
use crate::protocol::record::Key;
use crate::repository::declines::picks_ruled_out;

/// Whether a record can object to anything.
pub fn guards(entry: &Entry) -> bool {
    // A declined fix says nothing of the commit that has the record.
    let only_declines = || picks_ruled_out(entry).count() == entry.block.advice().count().max(1);
    entry.in_force() && !entry.is_reverted() && !entry.is_tombstone() && !only_declines()
}

/// Why a record wants its code as it is.
pub fn lesson(entry: &Entry) -> &str {
    let keys = [Key::Warn, Key::Title, Key::Limit, Key::RuledOut, Key::Fix];
    keys.into_iter().find_map(|key| entry.block.get(key)).unwrap_or_default()
}
