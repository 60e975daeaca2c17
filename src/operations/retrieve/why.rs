//! Which records stand behind some code, and what led to them.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Search;
use crate::operations::select::focus::Focus;
use crate::operations::select::precedent;
use crate::operations::select::score::{self, Signal};
use crate::protocol::digest::symbols;
use crate::protocol::fold::{Entry, Record};
use crate::protocol::record::{Key, Lifecycle};
use crate::repository::memory::Memory;
use crate::repository::sources::Sources;
use crate::{Error, Precedent, Result};

const LONGEST_CHAIN: usize = 30;

/// The answer of [`Search::why`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The records that wrote the code.
    pub records: Vec<Behind>,
    /// The fixes and reverts that wrote it.
    pub precedents: Vec<Precedent>,
    /// How many other active records apply to the file.
    pub others: usize,
}

/// A record that wrote the code in question.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Behind {
    /// The record.
    #[serde(flatten)]
    pub record: Record,
    /// The records that led to it, or came of it.
    pub chain: Vec<ChainLink>,
}

/// The record `from` follows, supersedes or is superseded by this one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChainLink {
    /// The id of the record that the link starts from.
    pub from: String,
    /// `follows`, `supersedes` or `superseded by`.
    pub relation: &'static str,
    /// The record that it leads to.
    #[serde(flatten)]
    pub record: Record,
}

fn chain(memory: &Memory, start: &Entry) -> Vec<ChainLink> {
    let (mut links, mut seen) = (Vec::<ChainLink>::new(), BTreeSet::from([start.id.clone()]));
    let mut open = std::collections::VecDeque::from([start.publish()]);
    while let Some(from) = open.pop_front().filter(|_| links.len() < LONGEST_CHAIN) {
        let earlier = [(Key::Follows, "follows"), (Key::Supersedes, "supersedes")];
        let earlier = earlier
            .into_iter()
            .flat_map(|(key, relation)| from.values(key.as_str()).map(move |id| (relation, id)));
        for (relation, id) in
            earlier.chain(from.superseded_by.iter().map(|id| ("superseded by", id.as_str())))
        {
            if let Some(entry) = seen.insert(id.to_owned()).then(|| memory.entry(id)).flatten() {
                open.push_back(entry.publish());
                links.push(ChainLink { from: from.record_id.clone(), relation, record: entry.publish() });
            }
        }
    }
    links
}

impl Search<'_> {
    /// The records behind some code, and what led to them. `focus` is one file, with lines or with a symbol.
    pub fn why(&self, focus: &Focus) -> Result<Explanation> {
        let target = focus.resolve(self.repo)?;
        let file = target.places.first().map_or("", |place| place.as_str());
        let source = self
            .repo
            .present()
            .text(file)
            .ok_or_else(|| Error::invalid(format!("`{file}` is not a file"), "give PATH:LINE"))?;
        let declared = symbols::extract(file, &source);
        if let Some(name) = target.symbols.iter().find(|name| symbols::named(&declared, name).is_empty()) {
            return Err(Error::invalid(
                format!("{file} does not declare `{name}`"),
                "check the name, or give PATH:LINE",
            ));
        }
        if let Some((_, lines)) =
            target.lines.iter().find(|(_, lines)| *lines.start() > source.lines().count())
        {
            return Err(Error::invalid(
                format!("{file} has no line {}", lines.start()),
                format!("it has {}", source.lines().count()),
            ));
        }
        let whole_file = target.lines.is_empty() && target.symbols.is_empty();
        self.repo.read(|memory| {
            let found = score::select(memory, &target, |entry| {
                entry.lifecycle != Lifecycle::Draft && !entry.is_tombstone()
            });
            let is_behind =
                |found: &&score::Scored| found.is_behind_lines() || (whole_file && found.has(Signal::File));
            let (behind, others): (Vec<_>, Vec<_>) = found.iter().partition(is_behind);
            let records = behind
                .iter()
                .map(|found| Behind { record: found.entry.publish(), chain: chain(memory, &found.entry) });
            let others =
                others.iter().filter(|found| found.has(Signal::File) && found.entry.in_force()).count();
            Ok(Explanation {
                records: records.collect(),
                precedents: precedent::about(memory, &target)?,
                others,
                sources: memory.sources(),
            })
        })
    }
}
