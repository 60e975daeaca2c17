//! The rules that one block can break on its own.

use std::collections::HashMap;

use serde::Serialize;

use super::key::{Key, is_extension};
use super::{Trailer, parse_date, split_ruled_out};
use crate::protocol::text::named_enum;
use crate::protocol::trust::secrets;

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
#[non_exhaustive]
pub struct Violation {
    /// The trailer's key, as written.
    pub key: String,
    /// Its value, without any secret.
    pub value: String,
    /// The rule.
    pub rule: Rule,
    /// What was found.
    pub got: String,
    /// What would be right.
    pub want: String,
    /// The commit, when the message came from one.
    pub commit: Option<crate::protocol::oid::Oid>,
}

impl Violation {
    pub(crate) fn new(trailer: &Trailer, rule: Rule, got: &str, want: impl Into<String>) -> Self {
        let (value, got) = (secrets::redact(&trailer.value), secrets::redact(got));
        Self { key: trailer.key.clone(), value, rule, got, want: want.into(), commit: None }
    }

    /// One line that says what is wrong and what would be right.
    pub fn describe(&self) -> String {
        let Self { key, value, got, want, .. } = self;
        let value = crate::protocol::text::clip(value, 80);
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
        let meant = Key::from_lore(&trailer.key);
        if (trailer.known().or(meant).is_some() || is_extension(&trailer.key))
            && let Some(kind) = secrets::find(value)
        {
            report(Rule::Secret, kind, "no secret");
        }
        let Some(key) = trailer.known() else {
            if let Some(native) = meant.or_else(|| misspelt(&trailer.key)) {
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
    rest.len() >= 6 && rest.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
}

/// What the value should look like, if it does not.
fn wrong_format(key: Key, value: &str) -> Option<&'static str> {
    let (fits, want) = match key {
        Key::RuledOut => {
            let (alternative, reason) = split_ruled_out(value);
            if alternative.matches('`').count() % 2 == 1 && reason.contains('`') {
                return Some("alternative | reason, with no `|` inside the alternative's code span");
            }
            (!alternative.is_empty() && !reason.is_empty(), "alternative | reason")
        }
        Key::RecordId | Key::Follows | Key::Supersedes | Key::Successor => {
            (is_id(value), "an id: `r-` and at least six lower-case letters or digits")
        }
        Key::Expires => (
            parse_date(value).is_some() || !(value.is_empty() || is_date_shaped(value)),
            "a real date as YYYY-MM-DD, or a condition in words",
        ),
        Key::Evidence => {
            (!value.is_empty() && !value.contains(char::is_whitespace), "a path, path#anchor or URL")
        }
        Key::Provenance => {
            let hex = |id: &str| (4..=64).contains(&id.len()) && id.bytes().all(|b| b.is_ascii_hexdigit());
            let plain = ["authored", "drafted", "reconstructed", "unknown"].contains(&value);
            (
                plain || value.strip_prefix("inherited ").is_some_and(hex),
                "authored, drafted, inherited <commit id>, reconstructed or unknown",
            )
        }
        Key::Version => (semver::Version::parse(value).is_ok(), "a version such as 2.0.0"),
        Key::File | Key::CarriedPath => (
            !value.is_empty() && crate::protocol::path::anchor(value).is_some(),
            "a path or glob inside the repository",
        ),
        _ => (!value.is_empty(), "some text"),
    };
    (!fits).then_some(want)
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
    use Key::*;
    let letters = |text: &str| text.replace('-', "").to_ascii_lowercase().into_bytes();
    let written = letters(name);
    let keys = [Limit, RuledOut, Warn, Blast, Certainty, Verified, Unverified, RecordId, Follows, Supersedes];
    keys.into_iter().chain([Expires, Evidence, Provenance]).find(|key| {
        let native = letters(key.as_str());
        let head = written.iter().zip(&native).take_while(|(a, b)| a == b).count();
        let (a, b) = (&written[head..], &native[head..]);
        let tail = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
        let (a, b) = (&a[..a.len() - tail], &b[..b.len() - tail]);
        let swapped = a.len() == 2 && a.iter().eq(b.iter().rev());
        head > 0 && ((a.len() <= 1 && b.len() <= 1) || swapped || (a == b"ing" && b.is_empty()))
    })
}
