//! Reading, writing and grading a commit message without a repository.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::check::{self, NoHistory};
use super::fold::Record;
use super::format::compose::add_block;
use super::format::{message, trailers};
use super::oid::Oid;
use super::record::{Block, Trailer};
use super::text::sha256;
use super::trust::Policy;
use super::{Authored, NewRecord, Timeline, TimelineCommit, Violation};
use crate::{Error, Result};

/// What a commit message holds.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
        records: records(message, "", &Policy::default(), DateTime::<Utc>::MIN_UTC),
        left_out: message::read(message).left_out,
    }
}

/// The records in a message by `author`, graded at the moment `at` for a reader who trusts
/// `trusted_authors`. An author is an address or `Name <address>`.
pub fn grade(message: &str, author: &str, trusted_authors: &[&str], at: DateTime<Utc>) -> Vec<Record> {
    records(message, author, &Policy::trusting(trusted_authors.iter().copied()), at)
}

/// What is wrong with the records in a message. Whether an id exists elsewhere, only a repository
/// can tell. A record that is past a limit is an error.
pub fn validate(message: &str) -> Result<Vec<Violation>> {
    let checked = check::message(message, &NoHistory);
    check::require_whole(&checked.left_out)?;
    Ok(checked.violations)
}

/// The message with a record among its final trailers, and every other byte as it was. A record that
/// would not be valid is an error.
pub fn compose(message: &str, record: &NewRecord) -> Result<String> {
    record.check()?;
    add_block(message, &Block::new(record.trailers()))
        .ok_or_else(|| Error::invalid("the message is empty", "give it a subject line first"))
}

/// The records of a history that has only this message, and no commit to name.
fn records(message: &str, author: &str, policy: &Policy, at: DateTime<Utc>) -> Vec<Record> {
    let mut timeline = Timeline::default();
    let id = Oid::of_digest(&sha256(message));
    timeline.add_commit(TimelineCommit::new(id, DateTime::UNIX_EPOCH, Authored::new(message, author)));
    let mut records = timeline.fold(policy, at);
    for record in &mut records {
        record.commits.clear();
        record.writer.take_if(|_| author.is_empty());
    }
    records
}
