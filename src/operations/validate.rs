//! Checking records before, or after, they are committed.

use std::collections::HashMap;

use serde::Serialize;

use crate::protocol::format::message::{self, Found};
use crate::protocol::format::trailers;
use crate::protocol::oid::Oid;
use crate::protocol::record::validate::{self, Rule, Violation};
use crate::protocol::record::{Block, Declaration, Key, Trailer, normalise_id};
use crate::repository::Repo;
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::sources::{History, Sources};
use crate::{Error, Result};

#[derive(Serialize)]
pub struct Validation {
    #[serde(flatten)]
    pub sources: Sources,
    /// How many records were checked.
    pub records: usize,
    pub violations: Vec<Violation>,
    /// The checks that could not run.
    pub skipped: Vec<Skipped>,
}

#[derive(PartialEq, Serialize)]
pub struct Skipped {
    pub rule: Rule,
    pub reason: String,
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
    pub fn alone(text: &str) -> Result<Self> {
        let mut report = Self::new(Sources::without_repository(History::Unavailable, Vec::new()));
        report.check(None, text, MessageOrigin::Loose)?;
        Ok(report)
    }

    /// Whether a reference was left unchecked.
    pub fn is_partial(&self) -> bool {
        self.skipped.iter().any(|skipped| skipped.rule == Rule::DanglingRef)
    }

    fn skip(&mut self, rule: Rule, history: Option<&Declared>) {
        let reason =
            if history.is_some() { self.sources.gaps().join("; ") } else { "there is no repository".into() };
        let skipped = Skipped { rule, reason };
        if !self.skipped.contains(&skipped) {
            self.skipped.push(skipped);
        }
    }

    fn check(&mut self, history: Option<&Declared>, text: &str, origin: MessageOrigin) -> Result<()> {
        let reading = message::read(text);
        if let (Some(cause), MessageOrigin::Loose | MessageOrigin::Hook) = (reading.left_out.first(), origin)
        {
            return Err(Error::invalid(
                cause.replace(" is left out", ""),
                "shorten the record, or split it up",
            ));
        }
        let blocks = reading.blocks();
        let mut written: Vec<_> = reading.records.iter().map(as_written).collect();
        if reading.records.is_empty() && reading.left_out.is_empty() {
            // A lone misspelt or empty key makes no record, and is what the writer needs to hear about.
            written.push(trailers::parse(text));
        }
        for (n, trailers) in written.iter().enumerate() {
            let mut found = validate::check(trailers);
            if let Some(block) = blocks.get(n) {
                found.extend(self.check_ids(history, trailers, block, (&blocks[..n], &blocks[n..]), origin));
            }
            let hostile = !found.is_empty()
                && trailers.iter().any(|t| crate::protocol::trust::screen::is_hostile(&t.value));
            for mut violation in found {
                if hostile {
                    (violation.value, violation.got) = ("(withheld)".into(), "(withheld)".into());
                }
                violation.commit =
                    if let MessageOrigin::Commit(id) = origin { Some(id.to_string()) } else { None };
                self.violations.push(violation);
            }
        }
        self.records += blocks.len();
        Ok(())
    }

    fn check_ids(
        &mut self,
        history: Option<&Declared>,
        trailers: &[Trailer],
        block: &Block,
        (earlier, later): (&[Block], &[Block]),
        origin: MessageOrigin,
    ) -> Vec<Violation> {
        let (mut found, complete) = (Vec::new(), self.sources.is_complete());
        for trailer in trailers.iter().filter(|t| validate::is_id(&t.value)) {
            let id = normalise_id(&trailer.value);
            let versions = history.map(|history| history.of(&id));
            match trailer.known() {
                Some(Key::Follows | Key::Supersedes) => {
                    if earlier.iter().chain(later).any(|other| other.id() == id)
                        || versions.is_some_and(|versions| !versions.all.is_empty())
                    {
                        continue;
                    }
                    match complete {
                        true => found.push(Violation::new(
                            trailer,
                            Rule::DanglingRef,
                            &id,
                            "the id of an existing record",
                        )),
                        false => self.skip(Rule::DanglingRef, history),
                    }
                }
                Some(Key::RecordId) if block.all(Key::Supersedes).all(|target| target != id) => {
                    let before = history
                        .zip(versions)
                        .map(|(history, versions)| versions.before(history.memory, block, origin));
                    let twins = earlier.iter().filter(|other| other.id() == id);
                    let is_taken = before.is_some_and(|before| before.any) || twins.clone().next().is_some();
                    let is_repeat = before.is_some_and(|before| before.same) || { twins }
                        .any(|other| other.includes(block));
                    if is_taken && !is_repeat {
                        let want = format!("an id of its own; to update that record, add `Supersedes: {id}`");
                        found.push(Violation::new(trailer, Rule::DuplicateId, &id, want));
                    } else if !complete {
                        self.skip(Rule::DuplicateId, history);
                    }
                }
                _ => {}
            }
        }
        found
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

/// What the commits before a message have declared under its record's id.
#[derive(Clone, Copy)]
struct Earlier {
    any: bool,
    /// Whether one of them says all that the record says.
    same: bool,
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

/// A block's trailers. Two ids in one paragraph are read as two records, but written as one.
fn as_written(found: &Found) -> Vec<Trailer> {
    found.extra_id.iter().chain(&found.trailers).cloned().collect()
}

/// Whether a declaration is in a commit that comes before the message.
fn precedes(memory: &Memory, declaration: &Declaration, origin: MessageOrigin) -> bool {
    use crate::protocol::record::Ancestry;
    declaration.commit().is_some_and(|site| match origin {
        MessageOrigin::Loose => true,
        MessageOrigin::Hook => Some(site.commit) != memory.tips.head,
        MessageOrigin::Commit(id) => {
            site.commit != id && memory.index.number(id).is_some_and(|n| memory.index.reaches(n, site.number))
        }
    })
}

impl Repo {
    pub(crate) fn validate_message(&self, text: &str, origin: MessageOrigin) -> Result<Validation> {
        self.read(|memory| {
            let mut report = Validation::new(memory.sources());
            report.check(Some(&Declared::new(memory)), text, origin)?;
            Ok(report)
        })
    }

    /// Checks the messages of these commits, which are given oldest first.
    pub(crate) fn validate_commits(&self, commits: &[Oid]) -> Result<Validation> {
        self.read_at(commits.last().map_or(Viewpoint::Present, |tip| Viewpoint::Commit(*tip)), |memory| {
            let mut report = Validation::new(memory.sources());
            let history = Declared::new(memory);
            for id in commits {
                report.check(
                    Some(&history),
                    &memory.objects.require(*id)?.message,
                    MessageOrigin::Commit(*id),
                )?;
            }
            Ok(report)
        })
    }
}
