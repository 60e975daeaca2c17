//! Reading and grading a commit message without a repository.

use std::collections::BTreeSet;

use chrono::{DateTime, NaiveDate, Utc};
use serde::Serialize;

use crate::protocol::format::{message, trailers};
use crate::protocol::record::{Alone, Declaration, Record, Store, Trailer, fold};
use crate::protocol::trust::{Policy, Writer, screen};

/// What a commit message holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Parsed {
    /// The trailers exactly as git reads them: the caller's own input, and not graded.
    pub trailers: Vec<Trailer>,
    /// Every record in it, also where git does not look. None is a directive.
    pub records: Vec<Record>,
    /// Why records were left out: they are past a limit.
    pub left_out: Vec<String>,
}

/// Reads a commit message. Expiry is not judged.
pub fn parse(message: &str) -> Parsed {
    Parsed {
        trailers: trailers::parse(message),
        records: records(message, None, &Policy::default(), NaiveDate::MIN),
        left_out: message::read(message).left_out,
    }
}

/// The records in a message by `author`, graded at the moment `at` for a reader who trusts
/// `trusted_authors`. An author is an address or `Name <address>`.
pub fn grade(message: &str, author: &str, trusted_authors: &[&str], at: DateTime<Utc>) -> Vec<Record> {
    let trusted_authors = trusted_authors.iter().map(|author| (*author).to_owned()).collect();
    records(
        message,
        Some(Writer::parse(author)),
        &Policy { trusted_authors, ..Policy::default() },
        at.date_naive(),
    )
}

fn records(text: &str, writer: Option<Writer>, policy: &Policy, today: NaiveDate) -> Vec<Record> {
    let subject = message::subject(text);
    let declare = |found: &message::Found| Declaration {
        recovered: found.recovered,
        hostile: found.block().is_hostile() || screen::is_hostile(subject),
        trusted: writer.as_ref().is_some_and(|writer| policy.trusts(writer, Vec::new)),
        writer: writer.clone(),
        subject: subject.to_owned(),
        ..Declaration::new(found.block(), Store::Commit)
    };
    let all: Vec<_> = message::read(text).records.iter().map(declare).collect();
    let mut seen = BTreeSet::new();
    let ids = all.iter().map(|d| &d.id).filter(|id| seen.insert(*id));
    let related = |id: &str| all.iter().filter(|d| d.mentions(id)).cloned().collect();
    ids.filter_map(|id| Some(fold::fold(id, related(id), today, &Alone)?.publish())).collect()
}
