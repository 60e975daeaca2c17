//! Checking records before, or after, they are committed.

use serde::Serialize;

use crate::protocol::format::message::{self, Found};
use crate::protocol::format::trailers;
use crate::protocol::oid::Oid;
use crate::protocol::record::validate::{self, Rule, Violation};
use crate::protocol::record::{Block, Declaration, Key, Trailer, normalise_id};
use crate::repository::Repo;
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::sources::{History, Notes, Sources};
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
pub enum Origin {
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
        let mut report =
            Self::new(Sources { history: History::Unavailable, notes: Notes::Absent, unreadable: vec![] });
        report.check(None, text, Origin::Loose)?;
        Ok(report)
    }

    /// Whether a reference was left unchecked.
    pub fn is_partial(&self) -> bool {
        self.skipped.iter().any(|skipped| skipped.rule == Rule::DanglingRef)
    }

    fn skip(&mut self, rule: Rule, memory: Option<&Memory>) {
        let reason =
            if memory.is_some() { self.sources.gaps().join("; ") } else { "there is no repository".into() };
        let skipped = Skipped { rule, reason };
        if !self.skipped.contains(&skipped) {
            self.skipped.push(skipped);
        }
    }

    fn check(&mut self, memory: Option<&Memory>, text: &str, origin: Origin) -> Result<()> {
        let reading = message::read(text);
        if let (Some(cause), Origin::Loose | Origin::Hook) = (reading.left_out.first(), origin) {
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
                found.extend(self.check_ids(memory, trailers, block, (&blocks[..n], &blocks[n..]), origin));
            }
            let hostile = !found.is_empty()
                && trailers.iter().any(|t| crate::protocol::trust::screen::is_hostile(&t.value));
            for mut violation in found {
                if hostile {
                    (violation.value, violation.got) = ("(withheld)".into(), "(withheld)".into());
                }
                violation.commit = if let Origin::Commit(id) = origin { Some(id.to_string()) } else { None };
                self.violations.push(violation);
            }
        }
        self.records += blocks.len();
        Ok(())
    }

    fn check_ids(
        &mut self,
        memory: Option<&Memory>,
        trailers: &[Trailer],
        block: &Block,
        (earlier, later): (&[Block], &[Block]),
        origin: Origin,
    ) -> Vec<Violation> {
        let (mut found, complete) = (Vec::new(), self.sources.is_complete());
        for trailer in trailers.iter().filter(|t| validate::is_id(&t.value)) {
            let id = normalise_id(&trailer.value);
            let declared =
                || memory.into_iter().flat_map(|memory| memory.mentions(&id)).filter(|d| d.id == id);
            match trailer.known() {
                Some(Key::Follows | Key::Supersedes) => {
                    if earlier.iter().chain(later).any(|other| other.id() == id)
                        || declared().next().is_some()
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
                        false => self.skip(Rule::DanglingRef, memory),
                    }
                }
                Some(Key::RecordId) if block.all(Key::Supersedes).all(|target| target != id) => {
                    let differs = |other: &Block| !other.includes(block);
                    let before: Vec<_> =
                        declared().filter(|d| memory.is_some_and(|m| precedes(m, d, origin))).collect();
                    let twins = earlier.iter().filter(|other| other.id() == id);
                    let mut others = before.iter().map(|d| &d.block).chain(twins).peekable();
                    if others.peek().is_some() && others.all(differs) {
                        let want = format!("an id of its own; to update that record, add `Supersedes: {id}`");
                        found.push(Violation::new(trailer, Rule::DuplicateId, &id, want));
                    } else if !complete {
                        self.skip(Rule::DuplicateId, memory);
                    }
                }
                _ => {}
            }
        }
        found
    }
}

/// A block's trailers. Two ids in one paragraph are read as two records, but written as one.
fn as_written(found: &Found) -> Vec<Trailer> {
    found.extra_id.iter().chain(&found.trailers).cloned().collect()
}

/// Whether a declaration is in a commit that comes before the message.
fn precedes(memory: &Memory, declaration: &Declaration, origin: Origin) -> bool {
    use crate::protocol::record::Ancestry;
    declaration.commit().is_some_and(|site| match origin {
        Origin::Loose => true,
        Origin::Hook => Some(site.commit) != memory.tips.head,
        Origin::Commit(id) => {
            site.commit != id && memory.index.number(id).is_some_and(|n| memory.index.reaches(n, site.number))
        }
    })
}

impl Repo {
    pub(crate) fn validate_message(&self, text: &str, origin: Origin) -> Result<Validation> {
        self.read(|memory| {
            let mut report = Validation::new(memory.sources());
            report.check(Some(memory), text, origin)?;
            Ok(report)
        })
    }

    /// Checks the messages of these commits, which are given oldest first.
    pub(crate) fn validate_commits(&self, commits: &[Oid]) -> Result<Validation> {
        self.read_at(commits.last().map_or(Viewpoint::Present, |tip| Viewpoint::Commit(*tip)), |memory| {
            let mut report = Validation::new(memory.sources());
            for id in commits {
                report.check(Some(memory), &memory.objects.require(*id)?.message, Origin::Commit(*id))?;
            }
            Ok(report)
        })
    }
}
