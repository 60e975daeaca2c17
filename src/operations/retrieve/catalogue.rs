//! Looking through the records themselves: one by name, and those that need attention.

use std::cmp::Reverse;

use chrono::{Days, NaiveDate};
use serde::Serialize;

use super::Search;
use super::story::{Event, Grading, grading, story};
use crate::Result;
use crate::protocol::fold::{Entry, Record};
use crate::protocol::record::{Key, Lifecycle};
use crate::repository::drift::{Freshness, Inspector};
use crate::repository::sources::Sources;

/// One record in full.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ShownRecord {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The record.
    pub record: Record,
    /// Whether its anchored code has changed, if it is anchored to code.
    pub freshness: Option<Freshness>,
    /// Why it has its grade, and what would raise it.
    pub grading: Grading,
    /// Who wrote, carried, approved and ended it, oldest first.
    pub story: Vec<Event>,
}

/// Many records.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Listing {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The records.
    pub records: Vec<Listed>,
}

/// A record in a [`Listing`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Listed {
    /// The record.
    #[serde(flatten)]
    pub record: Record,
    /// Whether its anchored code has changed, if it is anchored to code.
    pub freshness: Option<Freshness>,
    /// Why it needs attention, if it does.
    pub reasons: Vec<String>,
}

impl Listed {
    /// An expiry needs attention if it is no later than `horizon`.
    fn of(entry: &Entry, inspector: &Inspector, horizon: NaiveDate) -> Self {
        let freshness = inspector.freshness(entry);
        let mut reasons = Vec::from_iter(ending(entry, horizon));
        reasons.extend(entry.flags.iter().map(ToString::to_string));
        if let Some(state) = freshness
            && state > Freshness::Unknown
            && entry.in_force()
        {
            reasons.push(format!("anchor {state}"));
        }
        Self { record: entry.publish(), freshness, reasons }
    }
}

/// How a record has ended, or will by `horizon`.
fn ending(entry: &Entry, horizon: NaiveDate) -> Option<String> {
    match entry.lifecycle {
        Lifecycle::Draft => None,
        Lifecycle::Active => entry.expiry().filter(|day| *day <= horizon).map(|day| format!("expires {day}")),
        Lifecycle::Expired => entry.expiry().map(|day| format!("expired {day}")),
        Lifecycle::Superseded if !entry.superseded_by.is_empty() => {
            let successors: Vec<_> = entry.superseded_by.iter().map(String::as_str).collect();
            Some(format!("superseded by {}", successors.join(", ")))
        }
        other => Some(other.to_string()),
    }
}

impl Search<'_> {
    /// One record, by any unique start of its id or of its scar file's.
    pub fn show(&self, name: &str) -> Result<ShownRecord> {
        self.shown(name, Entry::publish)
    }

    /// Like [`Self::show`], but a blocked record keeps its text. This is for a person who has asked to
    /// see it, and never for a model.
    pub fn reveal(&self, name: &str) -> Result<ShownRecord> {
        self.repo.require_person("read a blocked record")?;
        self.shown(name, Entry::reveal)
    }

    fn shown(&self, name: &str, publish: impl Fn(&Entry) -> Record) -> Result<ShownRecord> {
        self.repo.read(|memory| {
            let entry = memory.find(name)?;
            let inspector = Inspector { memory, now: &memory.present };
            let (grading, story) = (grading(&inspector, &entry), story(&inspector, &entry));
            Ok(ShownRecord {
                freshness: inspector.freshness(&entry),
                grading,
                story,
                record: publish(&entry),
                sources: memory.sources(),
            })
        })
    }

    /// Every record in any state: scar files first, then the newest.
    pub fn list(&self) -> Result<Listing> {
        self.listing(0)
    }

    fn listing(&self, expiring_within: u64) -> Result<Listing> {
        let horizon =
            self.repo.today().checked_add_days(Days::new(expiring_within)).unwrap_or(NaiveDate::MAX);
        self.repo.read(|memory| {
            let mut entries = memory.all();
            entries.retain(|entry| !entry.is_tombstone());
            entries.sort_by_key(|entry| (entry.in_file().is_none(), Reverse(entry.time())));
            let inspector = Inspector { memory, now: &self.repo.present() };
            let records = entries.iter().map(|entry| Listed::of(entry, &inspector, horizon)).collect();
            Ok(Listing { records, sources: memory.sources() })
        })
    }

    /// The records that have ended, soon will, or are flagged. Guesses come first.
    pub fn stale(&self, within_days: u64) -> Result<Listing> {
        let mut listing = self.listing(within_days)?;
        listing.records.retain(|listed| !listed.reasons.is_empty());
        listing.records.sort_by_key(|Listed { record, .. }| {
            let is_guess = record.get(Key::Certainty) == Some("guess");
            let is_active = record.lifecycle == Lifecycle::Active;
            Reverse((is_guess, is_active))
        });
        Ok(listing)
    }
}
