//! Looking through the records themselves: one by name, and those that need attention.

use chrono::Days;
use serde::Serialize;

use super::drift::{Freshness, Inspector};
use crate::Result;
use crate::protocol::record::{Entry, Key, Lifecycle, Record};
use crate::repository::Repo;
use crate::repository::sources::Sources;

#[derive(Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub sources: Sources,
    pub record: Record,
    pub freshness: Option<Freshness>,
}

#[derive(Serialize)]
pub struct Listing {
    #[serde(flatten)]
    pub sources: Sources,
    pub records: Vec<Listed>,
}

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub record: Record,
    /// Whether its anchored code has changed, if it is anchored to code.
    pub freshness: Option<Freshness>,
    /// Why it needs attention, if it does.
    pub reasons: Vec<String>,
}

impl Repo {
    /// One record by any unique prefix of its id. With `raw`, a blocked one keeps its text.
    pub(crate) fn show(&self, name: &str, raw: bool) -> Result<Shown> {
        self.read(|memory| {
            let entry = memory.find(name)?;
            let freshness = Inspector { memory, now: &self.present() }.freshness(&entry);
            Ok(Shown {
                freshness,
                record: if raw { entry.reveal() } else { entry.publish() },
                sources: memory.sources(),
            })
        })
    }

    /// Every record in any state: scar files first, then the newest.
    pub(crate) fn list(&self, expiring_within: u64) -> Result<Listing> {
        let horizon = self.today().checked_add_days(Days::new(expiring_within));
        self.read(|memory| {
            let mut entries = memory.all();
            entries.retain(|entry| !entry.is_tombstone());
            entries.sort_by_key(|entry| (entry.in_file().is_none(), std::cmp::Reverse(entry.time())));
            let inspector = Inspector { memory, now: &self.present() };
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
    pub(crate) fn stale(&self, within_days: u64) -> Result<Listing> {
        let mut listing = self.list(within_days)?;
        listing.records.retain(|listed| !listed.reasons.is_empty());
        let is_guess = |record: &Record| record.get(Key::Certainty) == Some("guess");
        listing
            .records
            .sort_by_key(|Listed { record, .. }| (!is_guess(record), record.lifecycle != Lifecycle::Active));
        Ok(listing)
    }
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
