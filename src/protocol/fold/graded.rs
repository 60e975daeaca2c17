//! The only form in which a record leaves the library.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Key, Store, Trailer, split_ruled_out};
use crate::{Flag, Grade, Kind, Lifecycle, Provenance, RecordId, Severity, Shown};

/// One thing that a record tells the next editor.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Advice<'a> {
    /// What kind of thing it is.
    pub kind: Kind,
    /// The warning, the limit or the alternative.
    pub text: &'a str,
    /// Why an alternative was ruled out; empty for the other kinds.
    pub reason: &'a str,
}

/// The parts of a scar file that have no trailer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FileInfo {
    /// The file, relative to the repository root.
    pub path: Shown,
    /// The `id` in its front matter.
    pub id: Shown,
    /// When the lesson applies.
    pub applicability: Shown,
    /// The status of its review.
    pub review: Shown,
    /// Who reviewed it.
    pub reviewer: Shown,
    /// The command that proves it.
    pub verifier: Vec<Shown>,
    /// What that command showed.
    pub verifier_result: Shown,
    /// The Markdown below the front matter.
    pub body: Shown,
}

/// A graded record. When it is [blocked](Grade::Blocked), only the fields up to `stores` are
/// filled in: the text is not in this value at all.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Record {
    /// Its identity, which survives rebase and squash.
    pub record_id: String,
    /// How a reader may treat it.
    pub grade: Grade,
    /// Whether it still holds.
    pub lifecycle: Lifecycle,
    /// What else a reader should know.
    pub flags: Vec<Flag>,
    /// Its severity. A scar file that declares none is `high`.
    pub severity: Option<Severity>,
    /// The records that replaced it.
    pub superseded_by: Vec<String>,
    /// The full ids of the commits that declare it, newest first.
    pub commits: Vec<String>,
    /// When it was last committed.
    pub date: Option<DateTime<Utc>>,
    /// Where it is kept.
    pub stores: Vec<Store>,
    /// The files, directories and globs that it applies to today.
    pub paths: Vec<Shown>,
    /// The subject line of its latest commit.
    pub subject: Option<Shown>,
    /// Who wrote it, as `Name <address>`.
    pub writer: Option<Shown>,
    /// What it says, in canonical order.
    pub trailers: Vec<Trailer>,
    /// Its scar file, if it has one.
    pub file: Option<FileInfo>,
    /// The full id of the commit that its scar file names as the fix.
    pub fix_commit: Option<String>,
}

/// A scar file's id if that is a plain word, and otherwise its record id, which always is.
pub fn handle<'a>(name: &'a str, record_id: &'a str) -> &'a str {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_plain { name } else { record_id }
}

impl Record {
    /// The values of a trailer key, such as `Warn`, in any letter case.
    pub fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.trailers.iter().filter(move |t| t.key.eq_ignore_ascii_case(key)).map(|t| t.value.as_str())
    }

    /// Its identity.
    pub fn id(&self) -> RecordId {
        RecordId(self.record_id.clone())
    }

    /// The commits that declare it, newest first.
    pub fn commit_ids(&self) -> impl Iterator<Item = Oid> {
        self.commits.iter().filter_map(|hex| Oid::from_hex(hex))
    }

    /// How its text came to be.
    pub fn provenance(&self) -> Provenance {
        Provenance::of(self.get(Key::Provenance))
    }

    /// The first value of a key.
    pub fn get(&self, key: Key) -> Option<&str> {
        self.values(key.as_str()).next()
    }

    /// Warnings, then ruled-out alternatives, then limits.
    pub fn advice(&self) -> impl Iterator<Item = Advice<'_>> {
        Kind::ALL.into_iter().flat_map(|kind| {
            self.values(kind.key().as_str()).map(move |value| {
                let (text, reason) =
                    if kind == Kind::RuledOut { split_ruled_out(value) } else { (value, "") };
                Advice { kind, text, reason }
            })
        })
    }

    /// Whether it says anything to the next editor.
    pub fn has_advice(&self) -> bool {
        self.trailers.iter().any(|trailer| trailer.known().is_some_and(Key::is_advice))
    }

    /// The id that people know it by: a scar file's own, or the record id.
    pub fn name(&self) -> &str {
        self.file.as_ref().map_or(&self.record_id, |file| &file.id)
    }

    /// The id to put in a command. A scar file's own may be any text, even an option.
    pub fn handle(&self) -> &str {
        handle(self.name(), &self.record_id)
    }

    /// Its first piece of advice, or else its headline.
    pub fn lesson(&self) -> &str {
        self.advice().next().map_or(self.headline(), |advice| advice.text)
    }

    /// One line that stands for the record.
    pub fn headline(&self) -> &str {
        let advice = || self.advice().next().map(|advice| advice.text);
        let blank = if self.grade == Grade::Blocked { "(withheld)" } else { "" };
        self.get(Key::Title).or_else(advice).or(self.subject.as_deref()).unwrap_or(blank)
    }
}

impl Entry {
    /// The record as readers get it.
    pub fn publish(&self) -> Record {
        if self.grade == Grade::Blocked { self.bare() } else { self.reveal() }
    }

    fn bare(&self) -> Record {
        let stores: BTreeSet<_> = self.declarations.iter().map(|d| d.store).collect();
        Record {
            record_id: self.id.clone(),
            grade: self.grade,
            lifecycle: self.lifecycle,
            flags: self.flags.iter().copied().collect(),
            severity: self.severity(),
            superseded_by: self.superseded_by.iter().cloned().collect(),
            commits: self.commits().iter().map(|site| site.commit.to_string()).collect(),
            date: DateTime::from_timestamp(self.time(), 0).filter(|_| self.time() != 0),
            stores: stores.into_iter().collect(),
            paths: Vec::new(),
            subject: None,
            writer: None,
            trailers: Vec::new(),
            file: None,
            fix_commit: None,
        }
    }

    /// What lists and messages call it: [`Record::name`].
    pub fn name(&self) -> String {
        self.publish().name().to_owned()
    }

    /// The record with its text even if it is blocked, for a person who asked for that.
    pub fn reveal(&self) -> Record {
        let safe = Shown::passed;
        let latest = self.latest();
        let first_hand =
            self.declarations.iter().rev().find(|d| d.block.provenance() != Provenance::Inherited);
        let trailers = self.block.trailers().iter().filter(|t| t.key != Key::CarriedPath.as_str());
        let file = self.in_file().and_then(|d| d.file.as_ref()).map(|(path, scar)| FileInfo {
            path: safe(path),
            id: safe(&scar.id),
            applicability: safe(&scar.applicability),
            review: safe(&scar.review.status),
            reviewer: safe(&scar.review.reviewer),
            verifier: scar.verifier.argv.iter().map(|arg| safe(arg)).collect(),
            verifier_result: safe(&scar.verifier.result),
            body: safe(&scar.body),
        });
        Record {
            paths: self.scope.iter().map(|pattern| safe(pattern.as_str())).collect(),
            subject: Some(safe(&latest.subject)).filter(|subject| !subject.is_empty()),
            writer: first_hand.unwrap_or(latest).writer.as_ref().map(|writer| safe(&writer.to_string())),
            trailers: trailers.map(|t| Trailer::new(&t.key, safe(&t.value))).collect(),
            file,
            fix_commit: self.fix_commit().map(|commit| commit.to_string()),
            ..self.bare()
        }
    }
}
