//! One record as it is written down: a block of trailers.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Provenance;
use super::id::{derive_id, normalise_id};
use super::key::{Key, is_extension};
use crate::protocol::text::{one_line, sha256};
use crate::protocol::trust::{screen, secrets};

/// A `Key: value` pair.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Trailer {
    /// The part before the colon.
    pub key: String,
    /// The part after it, trimmed and unfolded.
    pub value: String,
}

impl Trailer {
    /// A pair as it is given. Nothing is checked here.
    pub fn new(key: impl Into<String>, value: impl Into<String>) -> Self {
        Self { key: key.into(), value: value.into() }
    }

    /// Its key, if that is one of the protocol's.
    pub fn known(&self) -> Option<Key> {
        Key::named(&self.key)
    }

    /// What `X-Scar-Withdrawn` names it by.
    pub(crate) fn mark(&self) -> String {
        sha256(format!("{}: {}", self.key, self.value))[..12].to_owned()
    }

    /// The trailer in native spelling, or `None` if it belongs to another tool.
    fn canonical(&self) -> Option<Self> {
        let lore = Key::from_lore(&self.key);
        let Some(key) = self.known().or(lore) else {
            return is_extension(&self.key).then(|| Self::new(format!("X{}", &self.key[1..]), &self.value));
        };
        let written = self.value.as_str();
        let value = match key {
            Key::RecordId | Key::Follows | Key::Supersedes | Key::Successor => normalise_id(written),
            Key::Provenance => written.to_ascii_lowercase(),
            _ => {
                let choice =
                    key.choices().iter().copied().find(|choice| choice.eq_ignore_ascii_case(written));
                let translated = || lore?.lore_value(written);
                choice.or_else(translated).unwrap_or(written).to_owned()
            }
        };
        Some(Self::new(key.as_str(), value))
    }
}

/// The trailers of one record, in native spelling and canonical order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Block {
    trailers: Vec<Trailer>,
}

impl Block {
    /// Drops other tools' trailers, empty values and repeats. A key that may not repeat keeps
    /// its last value.
    pub fn new<'a>(trailers: impl IntoIterator<Item = &'a Trailer>) -> Self {
        let all: Vec<_> =
            trailers.into_iter().filter(|t| !t.value.is_empty()).filter_map(Trailer::canonical).collect();
        Self::from_canonical(all.iter())
    }

    /// Like [`Self::new`], for trailers that are in native spelling already.
    pub fn from_canonical<'a>(trailers: impl Iterator<Item = &'a Trailer>) -> Self {
        let mut keyed: Vec<_> = trailers.map(|trailer| (trailer.known(), trailer)).collect();
        // Extensions go last. The sort is stable, so the values of one key keep their order.
        keyed.sort_by_key(|(key, _)| (key.is_none(), *key));
        let mut seen = HashSet::new();
        let mut kept = Vec::new();
        for same_key in keyed.chunk_by(|(a, _), (b, _)| a == b) {
            if let [.., (Some(key), last)] = *same_key
                && !key.repeats()
            {
                kept.push(last.clone());
                continue;
            }
            for &(_, trailer) in same_key {
                if seen.insert(trailer) {
                    kept.push(trailer.clone());
                }
            }
        }
        Self { trailers: kept }
    }

    pub fn trailers(&self) -> &[Trailer] {
        &self.trailers
    }

    pub fn all(&self, key: Key) -> impl Iterator<Item = &str> {
        self.trailers.iter().filter(move |t| t.key == key.as_str()).map(|t| t.value.as_str())
    }

    pub fn get(&self, key: Key) -> Option<&str> {
        self.all(key).next()
    }

    pub fn has(&self, key: Key) -> bool {
        self.get(key).is_some()
    }

    /// The block with these values added. A key that may not repeat is replaced.
    pub fn with(&self, key: Key, values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let added: Vec<_> = values.into_iter().map(|v| Trailer::new(key.as_str(), v.as_ref())).collect();
        Self::new(self.trailers.iter().chain(&added))
    }

    /// What the record says, as opposed to what identifies this copy of it.
    pub fn content(&self) -> impl Iterator<Item = &Trailer> {
        self.trailers.iter().filter(|t| !t.known().is_some_and(Key::is_bookkeeping))
    }

    /// Whether it says nothing, and has only an id or the like.
    pub fn is_hollow(&self) -> bool {
        self.content().next().is_none()
    }

    /// The values that are addressed to the next editor.
    pub fn advice(&self) -> impl Iterator<Item = &str> {
        self.trailers.iter().filter(|t| t.known().is_some_and(Key::is_advice)).map(|t| t.value.as_str())
    }

    /// Whether this block says everything that `other` says.
    pub fn includes(&self, other: &Self) -> bool {
        let own: HashSet<_> = self.content().collect();
        other.content().all(|trailer| own.contains(trailer))
    }

    /// Whether there is a record here, and not just another tool's `X-` trailers.
    pub fn is_record(&self) -> bool {
        self.trailers.iter().any(|trailer| trailer.known().is_some())
    }

    /// The declared id, or one derived from the content.
    pub fn id(&self) -> String {
        self.get(Key::RecordId).map_or_else(|| derive_id("content", &self.content_text()), str::to_owned)
    }

    /// The content as sorted lines, the same for every copy of a declaration.
    pub fn content_text(&self) -> String {
        let mut lines: Vec<_> = self.content().map(|t| format!("{}: {}\n", t.key, t.value)).collect();
        lines.sort();
        lines.concat()
    }

    pub fn provenance(&self) -> Provenance {
        Provenance::of(self.get(Key::Provenance))
    }

    /// Whether it was copied by someone who did not write it.
    pub fn is_inherited(&self) -> bool {
        self.provenance() == Provenance::Inherited
    }

    /// The block with each secret replaced.
    pub fn redacted(mut self) -> Self {
        for trailer in &mut self.trailers {
            trailer.value = secrets::redact(&trailer.value);
        }
        self
    }

    /// Whether any of its text tries to take over the reader.
    pub fn is_hostile(&self) -> bool {
        let values = self.trailers.iter().map(|t| t.value.as_str());
        let extension_keys = self.trailers.iter().filter(|t| t.known().is_none()).map(|t| t.key.as_str());
        let texts: Vec<_> = values.chain(extension_keys).collect();
        screen::is_hostile(&texts.join("\n"))
    }
}

/// The wire form: one line a trailer.
impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Trailer { key, value } in &self.trailers {
            if value.contains(['\n', '\r']) {
                writeln!(f, "{key}: {}", one_line(value))?;
            } else {
                writeln!(f, "{key}: {value}")?;
            }
        }
        Ok(())
    }
}

/// The alternative and the reason of a `Ruled-out` value.
pub fn split_ruled_out(value: &str) -> (&str, &str) {
    let (alternative, reason) = value.split_once('|').unwrap_or((value, ""));
    (alternative.trim(), reason.trim())
}

/// The key and the untrimmed value of a line that has the shape of a trailer.
pub fn split_trailer(line: &str) -> Option<(&str, &str)> {
    let key_length = line.bytes().position(|b| !b.is_ascii_alphanumeric() && b != b'-')?;
    let (key, rest) = line.split_at(key_length);
    let value = rest.trim_start_matches([' ', '\t']).strip_prefix(':')?;
    (!key.is_empty()).then_some((key, value))
}
