//! Looking through the records themselves: one by name, and those that need attention.

use chrono::Days;
use serde::Serialize;

use super::Search;
use crate::Result;
use crate::protocol::fold::{Entry, Record};
use crate::protocol::record::{Key, Lifecycle};
use crate::repository::drift::{Freshness, Inspector};
use crate::repository::sources::Sources;

/// One record in full.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shown {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The record.
    pub record: Record,
    /// Whether its anchored code has changed, if it is anchored to code.
    pub freshness: Option<Freshness>,
}

/// Many records.
#[derive(Clone, Debug, Serialize)]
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

fn reasons(entry: &Entry, horizon: Option<chrono::NaiveDate>) -> Vec<String> {
    let ended = match entry.lifecycle {
        Lifecycle::Active => entry
            .expiry()
            .filter(|day| horizon.is_none_or(|last| *day <= last))
            .map(|day| format!("expires {day}")),
        Lifecycle::Expired => entry.expiry().map(|day| format!("expired {day}")),
        Lifecycle::Superseded if !entry.superseded_by.is_empty() => {
            Some(format!("superseded by {}", Vec::from_iter(entry.superseded_by.iter().cloned()).join(", ")))
        }
        Lifecycle::Draft => None,
        other => Some(other.to_string()),
    };
    ended.into_iter().chain(entry.flags.iter().map(ToString::to_string)).collect()
}

impl Search<'_> {
    /// One record, by any unique start of its id or of its scar file's.
    pub fn show(&self, name: &str) -> Result<Shown> {
        self.shown(name, Entry::publish)
    }

    /// Like [`Self::show`], but a blocked record keeps its text. This is for a person who has asked to
    /// see it, and never for a model.
    pub fn reveal(&self, name: &str) -> Result<Shown> {
        self.shown(name, Entry::reveal)
    }

    fn shown(&self, name: &str, publish: impl Fn(&Entry) -> Record) -> Result<Shown> {
        self.repo.read(|memory| {
            let entry = memory.find(name)?;
            let freshness = Inspector { memory, now: &memory.present }.freshness(&entry);
            Ok(Shown { freshness, record: publish(&entry), sources: memory.sources() })
        })
    }

    /// Every record in any state: scar files first, then the newest.
    pub fn list(&self) -> Result<Listing> {
        self.listing(0)
    }

    fn listing(&self, expiring_within: u64) -> Result<Listing> {
        let horizon = self.repo.today().checked_add_days(Days::new(expiring_within));
        self.repo.read(|memory| {
            let mut entries = memory.all();
            entries.retain(|entry| !entry.is_tombstone());
            entries.sort_by_key(|entry| (entry.in_file().is_none(), std::cmp::Reverse(entry.time())));
            let inspector = Inspector { memory, now: &self.repo.present() };
            let listed = |entry: &Entry| {
                let freshness = inspector.freshness(entry);
                let drift = freshness
                    .filter(|state| *state > Freshness::Unknown && entry.in_force())
                    .map(|state| format!("anchor {state}"));
                Listed {
                    record: entry.publish(),
                    freshness,
                    reasons: reasons(entry, horizon).into_iter().chain(drift).collect(),
                }
            };
            Ok(Listing {
                records: entries.iter().map(|entry| listed(entry)).collect(),
                sources: memory.sources(),
            })
        })
    }

    /// The records that have ended, soon will, or are flagged. Guesses come first.
    pub fn stale(&self, within_days: u64) -> Result<Listing> {
        let mut listing = self.listing(within_days)?;
        listing.records.retain(|listed| !listed.reasons.is_empty());
        let is_guess = |record: &Record| record.get(Key::Certainty) == Some("guess");
        listing
            .records
            .sort_by_key(|Listed { record, .. }| (!is_guess(record), record.lifecycle != Lifecycle::Active));
        Ok(listing)
    }
}
