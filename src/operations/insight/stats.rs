//! The memory in numbers: what it holds, and how it is rated.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::Result;
use crate::insight::{Deliveries, Insight};
use crate::protocol::fold::Entry;
use crate::protocol::record::{Key, RecordId};
use crate::repository::drift::Inspector;
use crate::repository::feedback::{Feedback, Rating};
use crate::repository::sources::Sources;

/// The keys that anchor a record, each with its name in the tally.
const ANCHORS: [(Key, &str); 5] = [
    (Key::File, "files"),
    (Key::Symbol, "symbols"),
    (Key::Error, "errors"),
    (Key::Command, "commands"),
    (Key::Dependency, "dependencies"),
];

/// How many there are of each kind.
pub type Tally = BTreeMap<&'static str, usize>;

/// The records in numbers.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Stats {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many there are, in any state.
    pub total: usize,
    /// By `states`, `grades`, `stores`, `freshness`, `anchors` and `feedback`.
    #[serde(flatten)]
    pub tallies: BTreeMap<&'static str, Tally>,
    /// What coding agents have been told in this clone.
    pub agents: Deliveries,
}

fn tally(names: impl Iterator<Item = &'static str>) -> Tally {
    let mut tally = Tally::new();
    for name in names {
        *tally.entry(name).or_default() += 1;
    }
    tally
}

/// The kind of each of a record's anchors.
fn anchor_kinds(entry: &Entry) -> impl Iterator<Item = &'static str> {
    ANCHORS.into_iter().flat_map(|(key, kind)| entry.block.all(key).map(move |_| kind))
}

impl Insight<'_> {
    /// Notes how useful a record was. This stays in the clone.
    pub fn rate(&self, name: &str, rating: Rating, notes: &str) -> Result<Feedback> {
        let record_id = self.repo.read(|memory| Ok(RecordId(memory.find(name)?.id.clone())))?;
        let feedback =
            Feedback { record_id, rating, notes: notes.to_owned(), created_at: self.repo.timestamp() };
        self.repo.add_feedback(&feedback)?;
        Ok(feedback)
    }

    /// Counts the records by state, grade, store, freshness, anchors and rating.
    pub fn stats(&self) -> Result<Stats> {
        self.repo.read(|memory| {
            let inspector = Inspector { memory, now: &self.repo.present() };
            let mut entries = memory.all();
            entries.retain(|entry| !entry.is_tombstone());
            let in_force = || entries.iter().filter(|entry| entry.in_force());

            let stores = entries.iter().flat_map(|entry| entry.publish().stores);
            let freshness = in_force().filter_map(|entry| inspector.freshness(entry));
            let tallies = BTreeMap::from([
                ("states", tally(entries.iter().map(|entry| entry.lifecycle.as_str()))),
                ("stores", tally(stores.map(|store| store.as_str()))),
                ("grades", tally(in_force().map(|entry| entry.grade.as_str()))),
                ("freshness", tally(freshness.map(|state| state.as_str()))),
                ("anchors", tally(in_force().flat_map(|entry| anchor_kinds(entry)))),
                ("feedback", tally(self.repo.feedback()?.iter().map(|given| given.rating.as_str()))),
            ]);
            Ok(Stats {
                total: entries.len(),
                tallies,
                agents: self.repo.deliveries()?,
                sources: memory.sources(),
            })
        })
    }
}
