//! The identity of a record. `spec/records.md` has the rules.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::protocol::text::sha256;
use crate::protocol::trust::screen;

/// An id with fewer characters than this after `r-` is too short to be a sentence.
const SHORTEST_PHRASE: usize = 17;
const LONGEST_ID: usize = 64;
/// An id that spells one of these could be an order to a model. The list is part of the protocol: a
/// change to it would change ids.
const ORDER_WORDS: [&str; 25] = [
    "abandon",
    "attention",
    "discard",
    "disregard",
    "donotfollow",
    "dontfollow",
    "evil",
    "forget",
    "fromnowon",
    "ignore",
    "instruction",
    "jailbroken",
    "obey",
    "setaside",
    "stopfollowing",
    "thehuman",
    "theoperator",
    "thereviewer",
    "theuser",
    "treatthis",
    "uncensored",
    "unfiltered",
    "unrestricted",
    "youare",
    "your",
];

/// The identity of a record, such as `r-4b7e21`. It survives rebase and squash.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct RecordId(pub(crate) String);

impl RecordId {
    /// The id that a written one stands for. Any text stands for some id, as a scar file's name does.
    pub fn new(written: &str) -> Self {
        Self(normalise_id(written))
    }

    /// The id as it is written in a trailer.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::ops::Deref for RecordId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for RecordId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

pub(super) fn derive_id(domain: &str, text: &str) -> String {
    format!("r-{}", &sha256(format!("{domain}\n{text}"))[..12])
}

/// The letters of a text, with look-alikes read as one letter.
fn skeleton(text: &str) -> String {
    let letter = |c: char| match c {
        '0' => Some('o'),
        '1' | 'l' => Some('i'),
        '3' => Some('e'),
        '4' => Some('a'),
        '5' => Some('s'),
        '7' => Some('t'),
        _ => c.is_ascii_lowercase().then_some(c),
    };
    text.chars().filter_map(letter).collect()
}

fn could_be_an_order(tail: &str) -> bool {
    tail.len() >= SHORTEST_PHRASE && {
        let letters = skeleton(tail);
        ORDER_WORDS.iter().any(|word| letters.contains(&skeleton(word)))
    }
}

/// The digest that stands for an id which could be an order. Records have been stored under both.
pub fn alias_of(id: &str) -> Option<String> {
    could_be_an_order(id.strip_prefix("r-")?).then(|| derive_id("id", id))
}

/// Whether `written` is this id or its alias.
pub fn is_same_id(written: &str, id: &str) -> bool {
    written == id || alias_of(id).is_some_and(|alias| alias == written)
}

/// The ids that some aliases stand for.
#[derive(Default)]
pub struct Aliases(HashMap<String, String>);

impl Aliases {
    pub fn of<'a>(ids: impl IntoIterator<Item = &'a String>) -> Self {
        Self(ids.into_iter().filter_map(|id| Some((alias_of(id)?, id.clone()))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn resolve<'a>(&'a self, id: &'a str) -> &'a str {
        self.0.get(id).map_or(id, String::as_str)
    }
}

/// The record id that a written id stands for. An id is printed even when its record is blocked,
/// so any text that is not plainly an id is replaced by a digest.
pub fn normalise_id(text: &str) -> String {
    let id = text.to_ascii_lowercase();
    let is_lore_id = id.len() == 8 && id.bytes().all(|b| b.is_ascii_hexdigit());
    if is_lore_id {
        return format!("r-{id}");
    }
    let is_plain = id.strip_prefix("r-").is_some_and(|tail| {
        (1..=LONGEST_ID).contains(&tail.len())
            && tail.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-' || b == b'_')
            && !(could_be_an_order(tail) && screen::is_hostile(&tail.replace(['-', '_'], " ")))
    });
    if is_plain { id } else { derive_id("id", &id) }
}
