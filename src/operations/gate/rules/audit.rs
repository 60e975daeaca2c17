//! The records and the code that they are held against: all of them, or those that a change touches.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::edit;
use crate::analysis::undoing::Change;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Key;
use crate::repository::drift::Inspector;
use crate::repository::index::cues::Cue;
use crate::repository::memory::Memory;
use crate::{Result, Sources};

pub struct Audit<'a> {
    pub inspector: Inspector<'a>,
    /// The places that a change touches. Without a change, everything is audited.
    pub touched: Option<&'a [Pattern]>,
    /// The commit that it starts from.
    pub since: Option<Oid>,
    /// Reads the diff from `since` to the audited code. There is none for a whole tree, or for a parent commit.
    pub change: Option<&'a dyn Fn() -> Result<Rc<Change>>>,
    /// The files of that diff that each record applies to, by its id.
    pub changed_files: OnceCell<HashMap<String, Vec<String>>>,
}

impl<'a> Audit<'a> {
    /// Of every record, against the working tree.
    pub fn of_everything(memory: &'a Memory<'a>) -> Self {
        let inspector = Inspector { memory, now: &memory.present };
        Self { inspector, touched: None, since: None, change: None, changed_files: OnceCell::new() }
    }

    /// The files of its change that a record applies to.
    pub fn changed_under(&self, entry: &Entry, change: &Change) -> &[String] {
        let by_record = self.changed_files.get_or_init(|| {
            let mut by_record = HashMap::<_, Vec<_>>::new();
            for file in change.texts() {
                for entry in edit::records_of(self.inspector.memory, file, self.since) {
                    by_record.entry(entry.id.clone()).or_default().push(file.path.clone());
                }
            }
            by_record
        });
        by_record.get(&entry.id).map_or(&[], Vec::as_slice)
    }

    pub fn concerns(&self, file: &str) -> bool {
        self.touched.is_none_or(|places| places.iter().any(|place| place.as_str() == file))
    }

    /// Each scar file on its own, and then the commit records that are anchored to symbols.
    pub fn entries(&self) -> Vec<Rc<Entry>> {
        let memory = self.inspector.memory;
        let mut of_commits = memory.cued(&[Cue::Anchored]);
        of_commits.retain(|entry| {
            entry.in_file().is_none() && entry.block.has(Key::Symbol) && !entry.is_reverted()
        });
        memory.file_entries().into_iter().chain(of_commits).collect()
    }

    /// A broken scar file is a finding if the audit concerns it, and only otherwise a gap in the sources.
    pub fn sources(&self) -> Sources {
        let memory = self.inspector.memory;
        let was_read =
            |file: &str| memory.files.iter().any(|listed| listed.path == file && listed.state.is_ok());
        let is_finding =
            |file: &str| path::is_within(file, scar::DIRECTORY) && (self.concerns(file) || was_read(file));
        let mut sources = memory.sources();
        sources.unreadable.retain(|fault| !is_finding(&fault.path));
        sources
    }
}
