//! What a change does to the records themselves.

use serde::Serialize;

use super::Case;
use super::base::{Sides, may_touch_records, weakening};
use crate::protocol::fold::{Entry, Record};
use crate::protocol::text::named_enum;
use crate::repository::memory::Memory;
use crate::{Lifecycle, Result};

named_enum! {
    /// What a change does to a record.
    pub enum RecordChangeKind {
        /// It deletes, retires, supersedes or reverts it.
        Removes = "removes",
        /// It changes what the record says, or its state.
        Alters = "alters",
        /// It writes it.
        Adds = "adds",
    }
}

/// A record that a change adds, alters or removes.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RecordChange {
    /// Which of those.
    pub kind: RecordChangeKind,
    /// The record after the change or, if that removes it, before.
    pub record: Record,
    /// How the change makes it stop less than it did, such as "lowers its severity".
    pub weakening: Option<String>,
}

fn holds(entry: &&Entry) -> bool {
    matches!(entry.lifecycle, Lifecycle::Active | Lifecycle::Draft)
        && !entry.is_reverted()
        && !entry.is_tombstone()
}

fn record_change(before: Option<&Entry>, after: Option<&Entry>, result: &Memory) -> Option<RecordChange> {
    let (kind, entry, weakening) = match (before.filter(holds), after.filter(holds)) {
        (None, None) => return None,
        (None, Some(after)) => (RecordChangeKind::Adds, after, None),
        (Some(before), None) => (RecordChangeKind::Removes, before, None),
        (Some(before), Some(after)) => {
            if before.block.content().eq(after.block.content()) && before.lifecycle == after.lifecycle {
                return None;
            }
            let weakening = before.in_force().then(|| weakening(before, Some(after), result)).flatten();
            (RecordChangeKind::Alters, after, weakening)
        }
    };
    Some(RecordChange { kind, record: entry.publish(), weakening })
}

/// The records that differ from where the change began, removals first.
pub fn of(case: &Case) -> Result<Vec<RecordChange>> {
    let Some(span) = case.span_or_head()? else { return Ok(Vec::new()) };
    if !may_touch_records(case)? {
        return Ok(Vec::new());
    }
    let sides = Sides::of(case, span.fork)?;
    let change_of = |id: &String| {
        record_change(sides.base.entry(id).as_deref(), sides.result.entry(id).as_deref(), &sides.result)
    };
    let mut changes: Vec<_> = sides.suspects(&[]).iter().filter_map(change_of).collect();
    changes.sort_by_key(|changed| (changed.kind, changed.record.grade));
    Ok(changes)
}
