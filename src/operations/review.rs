//! Ending a record: retiring it, or naming its successor.

use serde::Serialize;

use super::author::{Destination, new_id};
use crate::protocol::record::{Block, Entry, Grade, Key, Lifecycle};
use crate::protocol::text::one_line;
use crate::protocol::trust::secrets;
use crate::repository::Repo;
use crate::repository::memory::Memory;
use crate::{Error, Result};

pub enum Ending<'a> {
    Retire,
    Supersede { by: &'a str },
}

#[derive(Serialize)]
pub struct Transition {
    pub id: String,
    pub from: Lifecycle,
    pub to: Lifecycle,
    /// The scar file that was edited, or else the commit that got a note.
    pub written: String,
}

/// The successor, unless it would leave neither record in force.
fn successor(memory: &Memory, entry: &Entry, name: &str) -> Result<std::rc::Rc<Entry>> {
    let next = memory.find(name)?;
    if next.id == entry.id || next.superseded_by.contains(&entry.id) {
        return Err(Error::invalid(format!("`{name}` would make a cycle"), "name another, active record"));
    }
    if next.lifecycle != Lifecycle::Active {
        return Err(Error::invalid(format!("`{name}` is {}", next.lifecycle), "a successor must be active"));
    }
    Ok(next)
}

impl Repo {
    pub(crate) fn end(&self, name: &str, ending: &Ending, rationale: &str) -> Result<Transition> {
        let (entry, next) = self.read(|memory| {
            let entry = memory.find(name)?;
            let next = match ending {
                Ending::Retire => None,
                Ending::Supersede { by } => Some(successor(memory, &entry, by)?),
            };
            Ok((entry, next))
        })?;
        if let Some(kind) = secrets::find(rationale) {
            return Err(Error::invalid(
                format!("the rationale holds what looks like {kind}"),
                "leave it out",
            ));
        }
        let to = if next.is_some() { Lifecycle::Superseded } else { Lifecycle::Retired };
        if matches!(entry.lifecycle, Lifecycle::Superseded | Lifecycle::Retired) {
            return Err(Error::invalid(format!("`{name}` is already {}", entry.lifecycle), "that is final"));
        }
        let me = self.git.byline("AUTHOR")?.writer;
        if entry.grade == Grade::Directive
            && !self
                .policy
                .trusted_authors
                .iter()
                .any(|a| crate::protocol::trust::Writer::parse(a).names(&me))
        {
            let hint = "ask a trusted author to do this, or see `git scars trust`";
            return Err(Error::invalid(format!("`{name}` is a directive, and {me} is not trusted"), hint));
        }
        let block = Block::default().with(Key::RecordId, [new_id()?]).with(Key::Supersedes, [&entry.id]);
        let block = match &next {
            Some(next) => block.with(Key::Successor, [&next.id]),
            None => block.with(
                Key::Retired,
                [Some(one_line(rationale))
                    .filter(|why| !why.is_empty())
                    .unwrap_or("no longer applies".into())],
            ),
        };
        let recorded = self.place(block.with(Key::Provenance, ["authored"]), Destination::Note("HEAD"))?;
        let written = recorded.commit.map(|id| format!("a note on {}", id.short())).unwrap_or_default();
        Ok(Transition { id: entry.publish().name().to_owned(), from: entry.lifecycle, to, written })
    }
}

impl std::fmt::Display for Transition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is {}, as written in {}", self.id, self.to, self.written)
    }
}
