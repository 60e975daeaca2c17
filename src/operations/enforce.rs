//! The gate before an edit or a merge.

use std::collections::BTreeSet;

use serde::Serialize;

use super::focus::Focus;
use super::score;
use crate::Result;
use crate::protocol::record::{Block, Entry, Key, Record, Severity};
use crate::repository::Repo;
use crate::repository::memory::Viewpoint;
use crate::repository::snapshot::Changes;
use crate::repository::sources::Sources;

/// The words of a task alone close no gate.
const LEAST_SCORE: u32 = 3;

#[derive(Serialize)]
pub struct Enforcement {
    #[serde(flatten)]
    pub sources: Sources,
    pub blocking: Vec<Blocking>,
    pub approval: Approval,
}

#[derive(Serialize)]
pub struct Blocking {
    pub id: String,
    #[serde(flatten)]
    pub record: Record,
    /// The first of the files in question that it applies to.
    pub file: Option<String>,
    /// Where its symbol is in that file, or else the first line.
    pub line: usize,
}

/// Whether the commits in question declare something that a person should sign off.
#[derive(Default, Serialize)]
pub struct Approval {
    pub required: bool,
    pub triggered_by: BTreeSet<&'static str>,
    pub records: BTreeSet<String>,
}

impl Approval {
    pub fn describe(&self) -> String {
        let (what, who) =
            (Vec::from_iter(self.triggered_by.iter().copied()), Vec::from_iter(self.records.iter().cloned()));
        format!("Needs approval: {} in {}", what.join(" and "), who.join(", "))
    }

    /// Any writer may ask for approval, since asking is not an instruction.
    fn consider(&mut self, block: &Block) {
        for (key, value, label) in
            [(Key::Blast, "system", "Blast:system"), (Key::Undo, "permanent", "Undo:permanent")]
        {
            if block.get(key) == Some(value) {
                self.required = true;
                self.triggered_by.insert(label);
                self.records.insert(block.id());
            }
        }
    }
}

/// Scar files block, and so do commit records that a trusted writer gave a severity. Text that is
/// withheld blocks all the same.
pub fn can_block(entry: &Entry, fail_on: Severity) -> bool {
    let vouched =
        entry.declarations.iter().any(|d| d.is_attested()) && entry.block.provenance() == "authored";
    entry.in_force()
        && !entry.is_reverted()
        && entry.severity() >= Some(fail_on)
        && (vouched || entry.in_file().is_some())
}

impl Repo {
    pub(crate) fn enforce(&self, focus: &Focus, fail_on: Severity) -> Result<Enforcement> {
        let target = focus.resolve(self)?.specific();
        let span = focus
            .changes
            .as_ref()
            .map(|changes| self.compare(changes))
            .transpose()?
            .and_then(|comparison| comparison.span);
        let commits = span
            .map(|(base, tip)| self.git.rev_list(&[format!("{base}..{tip}")]))
            .transpose()?
            .unwrap_or_default();
        self.read_at(span.map_or(Viewpoint::Present, |(_, tip)| Viewpoint::Commit(tip)), |memory| {
            let mut approval = Approval::default();
            commits.iter().for_each(|commit| {
                memory.declared_on(*commit).iter().for_each(|d| approval.consider(&d.block))
            });
            if focus.changes == Some(Changes::Staged) {
                self.pending().iter().for_each(|block| approval.consider(block));
            }
            let found = score::select(memory, &target, |entry| can_block(entry, fail_on));
            let blocking = found.iter().filter(|found| found.score() >= LEAST_SCORE).map(|found| {
                let (entry, record) = (&found.entry, found.entry.publish());
                let moved_in = |file: &str| memory.moved_into(file).iter().any(|moved| moved.id == entry.id);
                let place = target
                    .places
                    .iter()
                    .find(|place| memory.applies(entry, place) || moved_in(place.as_str()));
                let file = place.map(|place| place.as_str().to_owned());
                let line = file.as_ref().and_then(|file| {
                    let name = record.get(Key::Symbol)?;
                    let declared = memory.symbols(file, &self.present().text(file)?);
                    Some(*crate::protocol::code::symbols::named(&declared, name).first()?.lines.start())
                });
                Blocking { id: record.name().to_owned(), file, line: line.unwrap_or(1), record }
            });
            Ok(Enforcement { blocking: blocking.collect(), approval, sources: memory.sources() })
        })
    }
}
