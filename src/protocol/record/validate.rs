//! The rules that one block can break on its own.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::key::{Key, is_extension};
use super::{Trailer, parse_date, split_ruled_out};
use crate::Shown;
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::protocol::text::named_enum;
use crate::protocol::trust::secrets;

/// How much of a value a message quotes: enough to find it, on one line.
const QUOTED_CHARS: usize = 80;
/// The fewest characters after the `r-` of an id.
const SHORTEST_ID: usize = 6;
/// From git's shortest abbreviation to a whole SHA-256.
const COMMIT_ID_LENGTHS: RangeInclusive<usize> = 4..=64;
/// The keys for which a near miss is reported.
const SPELL_CHECKED: [Key; 13] = [
    Key::Limit,
    Key::RuledOut,
    Key::Warn,
    Key::Blast,
    Key::Certainty,
    Key::Verified,
    Key::Unverified,
    Key::RecordId,
    Key::Follows,
    Key::Supersedes,
    Key::Expires,
    Key::Evidence,
    Key::Provenance,
];

named_enum! {
    /// A rule that a record can break.
    pub enum Rule {
        /// A key is misspelt, or is another convention's.
        UnknownKey = "unknown-key",
        /// A value is none of those that its key allows.
        Enum = "enum",
        /// A value has the wrong form.
        Format = "format",
        /// A key that may not repeat does.
        Cardinality = "cardinality",
        /// No record has the id that it refers to.
        DanglingRef = "dangling-ref",
        /// Another record has its id.
        DuplicateId = "duplicate-id",
        /// A value holds a credential.
        Secret = "secret",
    }
}

/// One trailer that breaks one rule.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Violation {
    /// The trailer's key, as written.
    pub key: String,
    /// Its value, without any secret.
    pub value: Shown,
    /// The rule.
    pub rule: Rule,
    /// What was found.
    pub got: Shown,
    /// What would be right.
    pub want: String,
    /// The commit, when the message came from one.
    pub commit: Option<Oid>,
}

impl Violation {
    pub(crate) fn new(trailer: &Trailer, rule: Rule, got: &str, want: impl Into<String>) -> Self {
        let value = Shown::passed(&trailer.value);
        let got = Shown::passed(got);
        Self { key: trailer.key.clone(), value, rule, got, want: want.into(), commit: None }
    }

    /// One line that says what is wrong and what would be right.
    pub fn describe(&self) -> String {
        let Self { key, value, got, want, .. } = self;
        let value = value.clipped(QUOTED_CHARS);
        match self.rule {
            Rule::UnknownKey => format!("`{key}` is not a key of the protocol; write `{want}`"),
            Rule::Cardinality => format!("`{key}` appears {got} times in one record; keep one"),
            Rule::Secret => format!("`{key}` holds what looks like {got}; remove it and rotate the secret"),
            _ => format!("`{key}: {value}`: expected {want}"),
        }
    }
}

/// Checks the trailers of one record, as they were written.
pub fn check(trailers: &[Trailer]) -> Vec<Violation> {
    let mut found = Vec::new();
    let mut counts: HashMap<Key, usize> = HashMap::new();
    for trailer in trailers {
        let value = trailer.value.as_str();
        let mut report = |rule, got: &str, want: &str| found.push(Violation::new(trailer, rule, got, want));
        let from_lore = Key::from_lore(&trailer.key);
        let is_ours = trailer.known().is_some() || from_lore.is_some() || is_extension(&trailer.key);
        if is_ours && let Some(kind) = secrets::find(value) {
            report(Rule::Secret, kind, "no secret");
        }
        let Some(key) = trailer.known() else {
            if let Some(native) = from_lore.or_else(|| misspelt(&trailer.key)) {
                report(Rule::UnknownKey, &trailer.key, native.as_str());
            }
            continue;
        };
        let count = counts.entry(key).or_default();
        *count += 1;
        if *count > 1 && !key.repeats() {
            report(Rule::Cardinality, &count.to_string(), "at most 1");
        }
        if !key.choices().is_empty() && !key.choices().contains(&value) {
            report(Rule::Enum, value, &key.choices().join("|"));
        } else if let Some(want) = wrong_format(key, value) {
            report(Rule::Format, value, want);
        }
    }
    found
}

/// Whether the text is a well-formed `Record-Id`.
pub fn is_id(text: &str) -> bool {
    let rest = text.strip_prefix("r-").unwrap_or_default();
    rest.len() >= SHORTEST_ID && rest.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
}

/// What the value should look like, if it does not.
fn wrong_format(key: Key, value: &str) -> Option<&'static str> {
    let unless = |fits: bool, want| if fits { None } else { Some(want) };
    match key {
        Key::RuledOut => wrong_ruled_out(value),
        Key::RecordId | Key::Follows | Key::Supersedes | Key::Successor => {
            unless(is_id(value), "an id: `r-` and at least six lower-case letters or digits")
        }
        Key::Expires => unless(is_expiry(value), "a real date as YYYY-MM-DD, or a condition in words"),
        Key::Evidence => unless(is_one_word(value), "a path, path#anchor or URL"),
        Key::Provenance => {
            unless(is_provenance(value), "authored, drafted, inherited <commit id>, reconstructed or unknown")
        }
        Key::Version => unless(semver::Version::parse(value).is_ok(), "a version such as 2.0.0"),
        Key::File | Key::CarriedPath => unless(is_anchor(value), "a path or glob inside the repository"),
        _ => unless(!value.is_empty(), "some text"),
    }
}

fn wrong_ruled_out(value: &str) -> Option<&'static str> {
    let (alternative, reason) = split_ruled_out(value);
    let splits_a_span = alternative.matches('`').count() % 2 == 1 && reason.contains('`');
    if splits_a_span {
        Some("alternative | reason, with no `|` inside the alternative's code span")
    } else if alternative.is_empty() || reason.is_empty() {
        Some("alternative | reason")
    } else {
        None
    }
}

fn is_one_word(value: &str) -> bool {
    !value.is_empty() && !value.contains(char::is_whitespace)
}

fn is_anchor(value: &str) -> bool {
    !value.is_empty() && path::anchor(value).is_some()
}

fn is_provenance(value: &str) -> bool {
    match value.strip_prefix("inherited ") {
        Some(id) => COMMIT_ID_LENGTHS.contains(&id.len()) && id.bytes().all(|b| b.is_ascii_hexdigit()),
        None => ["authored", "drafted", "reconstructed", "unknown"].contains(&value),
    }
}

/// A real date, or a condition in words. What only looks like a date is neither.
fn is_expiry(value: &str) -> bool {
    let is_condition = !value.is_empty() && !is_date_shaped(value);
    is_condition || parse_date(value).is_some()
}

/// Three numbers joined by `-`, `/` or `.`, one of them of four digits, perhaps with a time.
fn is_date_shaped(value: &str) -> bool {
    let date = value.split('T').next().unwrap_or(value);
    let parts: Vec<_> = date.split(['-', '/', '.']).collect();
    parts.len() == 3
        && parts.iter().all(|part| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit()))
        && parts.iter().any(|part| part.len() == 4)
}

/// The native key that this one is a slip of the pen for.
fn misspelt(name: &str) -> Option<Key> {
    let letters = |text: &str| text.replace('-', "").to_ascii_lowercase().into_bytes();
    let written = letters(name);
    SPELL_CHECKED.into_iter().find(|key| is_slip_for(&written, &letters(key.as_str())))
}

/// Whether two words start alike, and differ by one letter, by two swapped letters, or by an `ing`.
fn is_slip_for(written: &[u8], meant: &[u8]) -> bool {
    let same_start = written.iter().zip(meant).take_while(|(a, b)| a == b).count();
    if same_start == 0 {
        return false;
    }
    let written = &written[same_start..];
    let meant = &meant[same_start..];
    let same_end = written.iter().rev().zip(meant.iter().rev()).take_while(|(a, b)| a == b).count();
    match (&written[..written.len() - same_end], &meant[..meant.len() - same_end]) {
        ([] | [_], [] | [_]) => true,
        ([first, second], meant) => meant == [*second, *first],
        (b"ing", []) => true,
        _ => false,
    }
}
