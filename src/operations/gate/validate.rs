//! Checking records before, or after, they are committed.

use std::collections::HashMap;

use serde::Serialize;

use super::Gates;
use crate::Result;
use crate::protocol::check::{self, Checked, Earlier, KnownIds, NoHistory};
use crate::protocol::fold::Declaration;
use crate::protocol::format::message::{Found, Reading};
use crate::protocol::oid::Oid;
use crate::protocol::record::Provenance;
use crate::protocol::record::validate::{Rule, Violation};
use crate::protocol::record::{Block, Key, Trailer};
use crate::repository::memory::Memory;
use crate::repository::message_file;
use crate::repository::sources::{History, Sources};

/// What is wrong with the records in some commit messages.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Validation {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many records were checked.
    pub records: usize,
    /// The rules that they break.
    pub violations: Vec<Violation>,
    /// The checks that could not run.
    pub skipped: Vec<Skipped>,
}

/// A rule that could not be checked.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Skipped {
    /// The rule.
    pub rule: Rule,
    /// What could not be seen.
    pub reason: String,
}

/// Other conventions use these keys too, as in `Supersedes: #12` or `Undo: revert this commit`.
pub fn is_ours(record: &Found) -> bool {
    let is_shared = |key, value: &str| match key {
        Key::Follows | Key::Supersedes | Key::Evidence => !value.starts_with("r-"),
        Key::Blast | Key::Undo | Key::Certainty => value.contains(' '),
        Key::Provenance => !value.starts_with("inherited") && Provenance::named(value).is_none(),
        _ => false,
    };
    record.trailers.iter().any(|trailer| trailer.known().is_some_and(|key| !is_shared(key, &trailer.value)))
}

/// Whether only the history can tell if a record is valid.
pub fn has_ids(record: &Found) -> bool {
    [Key::RecordId, Key::Follows, Key::Supersedes].into_iter().any(|key| record.block().has(key))
}

/// Whether a violation is worth a refusal: it is in a record that its writer clearly meant as one of ours.
pub fn is_fault_of_writer(violation: &Violation, reading: &Reading) -> bool {
    let mut deliberate =
        reading.records.iter().filter(|record| is_ours(record) && (!record.recovered || has_ids(record)));
    violation.rule != Rule::UnknownKey
        && deliberate.any(|record| record.trailers.iter().any(|trailer| trailer.key == violation.key))
}

/// Where a message comes from, which decides what its ids may repeat.
#[derive(Clone, Copy)]
pub enum MessageOrigin {
    /// It is not committed.
    Loose,
    /// It is being committed, perhaps as an amendment of HEAD. A hook cannot tell.
    Hook,
    Commit(Oid),
}

impl Validation {
    fn new(sources: Sources) -> Self {
        Self { sources, records: 0, violations: Vec::new(), skipped: Vec::new() }
    }

    /// Checks a message where there is no repository to look ids up in.
    pub fn alone(message: &str) -> Result<Self> {
        let mut report = Self::new(Sources::without_repository(History::Unavailable, Vec::new()));
        report.add(check::message(message, &NoHistory), MessageOrigin::Loose, "there is no repository")?;
        Ok(report)
    }

    /// Adds what was found in one message. `gap` is why a rule may be undecided.
    fn add(&mut self, mut checked: Checked, origin: MessageOrigin, gap: &str) -> Result<()> {
        if let MessageOrigin::Commit(id) = origin {
            checked.violations.iter_mut().for_each(|violation| violation.commit = Some(id));
        } else {
            check::require_whole(&checked.left_out)?;
        }
        self.records += checked.records;
        self.violations.extend(checked.violations);
        for rule in checked.undecided {
            if self.skipped.iter().all(|known| known.rule != rule) {
                self.skipped.push(Skipped { rule, reason: gap.to_owned() });
            }
        }
        Ok(())
    }

    fn check(&mut self, declared: &Declared, text: &str, origin: MessageOrigin) -> Result<()> {
        let history = SeenFrom { declared, origin, is_complete: self.sources.is_complete() };
        self.add(check::message(text, &history), origin, &self.sources.gaps().join("; "))
    }

    /// Whether a reference was left unchecked.
    pub fn is_partial(&self) -> bool {
        self.skipped.iter().any(|skipped| skipped.rule == Rule::DanglingRef)
    }
}

/// What the history declares under each id, read once however many messages share the id.
struct Declared<'m> {
    memory: &'m Memory<'m>,
    by_id: std::cell::RefCell<HashMap<String, std::rc::Rc<Versions>>>,
}

/// The declarations of one id.
#[derive(Default)]
struct Versions {
    /// Ancestors first.
    all: Vec<Declaration>,
    /// For each trailer, the positions of those that have it.
    holders: HashMap<Trailer, Vec<usize>>,
}

impl<'m> Declared<'m> {
    fn new(memory: &'m Memory<'m>) -> Self {
        Self { memory, by_id: Default::default() }
    }

    fn of(&self, id: &str) -> std::rc::Rc<Versions> {
        let load = || {
            let mut versions = Versions { all: self.memory.mentions(id), ..Versions::default() };
            versions.all.retain(|declaration| declaration.id == id);
            versions.all.sort_by_key(|declaration| declaration.commit().map_or(u32::MAX, |site| site.number));
            for (position, declaration) in versions.all.iter().enumerate() {
                for trailer in declaration.block.content() {
                    versions.holders.entry(trailer.clone()).or_default().push(position);
                }
            }
            std::rc::Rc::new(versions)
        };
        self.by_id.borrow_mut().entry(id.to_owned()).or_insert_with(load).clone()
    }
}

impl Versions {
    fn before(&self, memory: &Memory, block: &Block, origin: MessageOrigin) -> Earlier {
        let any = self.all.iter().any(|declaration| precedes(memory, declaration, origin));
        // Whatever includes the block has its rarest trailer.
        let holders = block.content().map(|trailer| self.holders.get(trailer).map_or(&[][..], Vec::as_slice));
        let Some(rarest) = holders.min_by_key(|holders| holders.len()) else {
            return Earlier { any, same: any };
        };
        let mut candidates = rarest.iter().map(|position| &self.all[*position]);
        Earlier {
            any,
            same: candidates.any(|other| precedes(memory, other, origin) && other.block.includes(block)),
        }
    }
}

/// Whether a declaration is in a commit that comes before the message.
fn precedes(memory: &Memory, declaration: &Declaration, origin: MessageOrigin) -> bool {
    use crate::protocol::fold::Ancestry;
    declaration.commit().is_some_and(|site| match origin {
        MessageOrigin::Loose => true,
        MessageOrigin::Hook => Some(site.commit) != memory.tips.head,
        MessageOrigin::Commit(id) => {
            site.commit != id && memory.index.number(id).is_some_and(|n| memory.index.reaches(n, site.number))
        }
    })
}

/// The history as one message sees it.
struct SeenFrom<'a> {
    declared: &'a Declared<'a>,
    origin: MessageOrigin,
    is_complete: bool,
}

impl KnownIds for SeenFrom<'_> {
    fn is_complete(&self) -> bool {
        self.is_complete
    }

    fn has(&self, id: &str) -> bool {
        !self.declared.of(id).all.is_empty()
    }

    fn before(&self, id: &str, block: &Block) -> Earlier {
        self.declared.of(id).before(self.declared.memory, block, self.origin)
    }
}

impl Gates<'_> {
    /// Checks the records in a message that is not committed yet.
    pub fn validate_message(&self, message: &str) -> Result<Validation> {
        self.validate_text(&message_file::split(&self.repo.git, message).0, MessageOrigin::Loose)
    }

    /// Checks the records in one commit's message.
    pub fn validate_commit(&self, revision: &str) -> Result<Validation> {
        self.validate_commits(&[self.repo.git.resolve(revision)?])
    }

    /// Checks the records in the messages of a range, such as `main..HEAD`.
    pub fn validate_range(&self, range: &str) -> Result<Validation> {
        self.validate_commits(&self.repo.git.rev_list(&[range])?)
    }

    pub(crate) fn validate_text(&self, text: &str, origin: MessageOrigin) -> Result<Validation> {
        self.repo.read(|memory| {
            let mut report = Validation::new(memory.sources());
            report.check(&Declared::new(memory), text, origin)?;
            Ok(report)
        })
    }

    /// The commits are given oldest first.
    pub(super) fn validate_commits(&self, commits: &[Oid]) -> Result<Validation> {
        let head = self.repo.git.head()?;
        let there = commits.last().filter(|tip| Some(**tip) != head).map(|tip| self.repo.at_commit(*tip));
        there.as_ref().unwrap_or(self.repo).read(|memory| {
            let mut report = Validation::new(memory.sources());
            let declared = Declared::new(memory);
            for id in commits {
                report.check(&declared, &memory.objects.require(*id)?.message, MessageOrigin::Commit(*id))?;
            }
            Ok(report)
        })
    }
}
