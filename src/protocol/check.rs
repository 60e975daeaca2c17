//! Checking a whole commit message: each record on its own, and its ids against the history.

use super::format::message::{self, Found};
use super::format::trailers;
use super::record::validate::{self, Rule, Violation};
use super::record::{Block, Key, Trailer, normalise_id};
use super::trust::screen;
use crate::Shown;

/// What has been declared under a record's id before it.
#[derive(Clone, Copy, Default)]
pub struct Earlier {
    pub any: bool,
    /// Whether one of those declarations says all that the record says.
    pub same: bool,
}

/// The ids of the history that a message belongs to.
pub trait KnownIds {
    /// Whether an id that is not found is known not to be there.
    fn is_complete(&self) -> bool;
    fn has(&self, id: &str) -> bool;
    fn before(&self, id: &str, block: &Block) -> Earlier;
}

/// For a message that is checked without a repository.
pub struct NoHistory;

impl KnownIds for NoHistory {
    fn is_complete(&self) -> bool {
        false
    }

    fn has(&self, _: &str) -> bool {
        false
    }

    fn before(&self, _: &str, _: &Block) -> Earlier {
        Earlier::default()
    }
}

#[derive(Default)]
pub struct Checked {
    pub records: usize,
    pub violations: Vec<Violation>,
    /// The rules that need more of the history than is known.
    pub undecided: Vec<Rule>,
    /// Why records were left out: they are past a limit.
    pub left_out: Vec<String>,
}

pub fn message(text: &str, known: &impl KnownIds) -> Checked {
    let reading = message::read(text);
    let blocks = reading.blocks();
    let mut checked = Checked { records: blocks.len(), ..Checked::default() };
    for (position, found) in reading.records.iter().enumerate() {
        let written = as_written(found);
        let mut violations = validate::check(&written);
        let ids = IdCheck { known, blocks: &blocks, position };
        for trailer in written.iter().filter(|trailer| validate::is_id(&trailer.value)) {
            match ids.check(trailer) {
                Ok(violation) => violations.extend(violation),
                Err(undecided) => checked.undecided.push(undecided),
            }
        }
        checked.violations.extend(screened(violations, &written));
    }
    if reading.records.is_empty() && reading.left_out.is_empty() {
        // A lone misspelt or empty key makes no record, and is what the writer needs to hear about.
        let written = trailers::parse(text);
        checked.violations = screened(validate::check(&written), &written);
    }
    Checked { left_out: reading.left_out, ..checked }
}

/// A block's trailers. Two ids in one paragraph are read as two records, but written as one.
fn as_written(found: &Found) -> Vec<Trailer> {
    found.extra_id.iter().chain(&found.trailers).cloned().collect()
}

/// A violation must not repeat the text of a record that is blocked.
fn screened(mut violations: Vec<Violation>, written: &[Trailer]) -> Vec<Violation> {
    if !violations.is_empty() && written.iter().any(|trailer| screen::is_hostile(&trailer.value)) {
        for violation in &mut violations {
            (violation.value, violation.got) = (Shown::withheld(), Shown::withheld());
        }
    }
    violations
}

/// Checks the ids in one of a message's blocks. An error is the rule that could not be decided.
struct IdCheck<'a, K> {
    known: &'a K,
    blocks: &'a [Block],
    position: usize,
}

impl<K: KnownIds> IdCheck<'_, K> {
    fn check(&self, trailer: &Trailer) -> Result<Option<Violation>, Rule> {
        let id = normalise_id(&trailer.value);
        match trailer.known() {
            Some(Key::Follows | Key::Supersedes) => self.reference(trailer, &id),
            Some(Key::RecordId) => self.own_id(trailer, &id),
            _ => Ok(None),
        }
    }

    fn reference(&self, trailer: &Trailer, id: &str) -> Result<Option<Violation>, Rule> {
        if self.blocks.iter().any(|block| block.id() == id) || self.known.has(id) {
            Ok(None)
        } else if self.known.is_complete() {
            Ok(Some(Violation::new(trailer, Rule::DanglingRef, id, "the id of an existing record")))
        } else {
            Err(Rule::DanglingRef)
        }
    }

    fn own_id(&self, trailer: &Trailer, id: &str) -> Result<Option<Violation>, Rule> {
        let block = &self.blocks[self.position];
        let is_update = block.all(Key::Supersedes).any(|target| target == id);
        if is_update {
            return Ok(None);
        }
        let mut earlier = self.known.before(id, block);
        for same_id in self.blocks[..self.position].iter().filter(|other| other.id() == id) {
            earlier = Earlier { any: true, same: earlier.same || same_id.includes(block) };
        }
        if earlier.any && !earlier.same {
            let want = format!("an id of its own; to update that record, add `Supersedes: {id}`");
            Ok(Some(Violation::new(trailer, Rule::DuplicateId, id, want)))
        } else if self.known.is_complete() {
            Ok(None)
        } else {
            Err(Rule::DuplicateId)
        }
    }
}

/// Refuses a message of which a reader would leave a record out.
pub fn require_whole(left_out: &[String]) -> crate::Result<()> {
    match left_out.first() {
        Some(cause) => Err(crate::Error::invalid(
            cause.replace(" is left out", ""),
            "shorten the record, or split it up",
        )),
        None => Ok(()),
    }
}
