//! The one pass over a change. Each rule is a file here, and a variant of [`Rule`](super::Rule).

mod edit;
mod lost;
pub mod pattern;
pub mod prose;
mod revival;
pub mod sequel;
pub mod undoing;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use self::edit::{Edit, Edits};
use super::Finding;
use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::analysis::undoing::{Change, ChangedFile};
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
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

type Records = BTreeMap<String, Rc<Entry>>;

impl Pass<'_> {
    pub fn run(&self) -> Result<Vec<Finding>> {
        let change = Change::new(self.changes.to_vec(), &self.memory.roles);
        let (mut findings, mut undone) = (Vec::new(), BTreeSet::new());
        if self.memory.has_records() {
            let (near, mut edits) = self.edits(&change);
            let revivals = revival::Revivals::new(self.memory, self.base, self.changes);
            let cued = revivals.read(&mut edits, near.values());
            let mut candidates = near.clone();
            candidates
                .extend(cued.into_iter().filter(|entry| (self.wanted)(entry)).map(|it| (it.id.clone(), it)));
            let edits = Edits::new(&edits);
            let in_question = revival::count_in_question(candidates.values(), &edits);
            for entry in candidates.values() {
                findings.extend(pattern::in_change(self.memory, entry, &edits));
                if near.contains_key(&entry.id)
                    && let Some((commit, finding)) =
                        undoing::of_record(self.memory, entry, &change, &edits.paths_under(entry))?
                {
                    undone.insert(commit);
                    findings.push(finding);
                }
                findings.extend(revivals.of(entry, &edits, in_question));
            }
        }
        if self.with_precedents {
            findings.extend(undoing::of_precedents(self.memory, &change, self.base, &undone)?);
        }
        Ok(findings)
    }

    /// The records that apply to the changed files, and each file with its own.
    fn edits<'e>(&'e self, judged: &'e Change) -> (Records, Vec<Edit<'e>>) {
        let (mut near, mut edits) = (Records::new(), Vec::new());
        for ChangedFile { change, footprint, .. } in &judged.files {
            let names: BTreeSet<_> = [&change.path, &change.old_path].into();
            let mut entries =
                self.memory.at(&names.into_iter().cloned().map(Pattern::literal).collect::<Vec<_>>());
            // Code that had moved here may be gone at HEAD, by this very change.
            if self.base.is_some() {
                entries.extend(self.memory.arrived_in_text(&change.old_path, &change.old));
            }
            entries.retain(|entry| (self.wanted)(entry));
            edits.push(Edit::new(
                change,
                footprint,
                self.memory.roles.of(&change.path),
                entries.iter().map(|entry| entry.id.clone()).collect(),
            ));
            near.extend(entries.into_iter().map(|entry| (entry.id.clone(), entry)));
        }
        (near, edits)
    }
}
