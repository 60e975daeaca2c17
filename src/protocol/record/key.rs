//! The vocabulary of trailer keys.

use crate::protocol::text::named_enum;

named_enum! {
    /// A key with a meaning, in canonical order.
    pub enum Key {
        Limit = "Limit",
        RuledOut = "Ruled-out",
        Warn = "Warn",
        Blast = "Blast",
        Undo = "Undo",
        Certainty = "Certainty",
        Verified = "Verified",
        Unverified = "Unverified",
        RecordId = "Record-Id",
        Follows = "Follows",
        Supersedes = "Supersedes",
        Expires = "Expires",
        Evidence = "Evidence",
        Provenance = "Provenance",
        Version = "CommitLore-Version",
        Title = "X-Scar-Title",
        Severity = "X-Scar-Severity",
        Dont = "X-Scar-Dont",
        Do = "X-Scar-Do",
        Fix = "X-Scar-Fix",
        File = "X-Scar-File",
        Symbol = "X-Scar-Symbol",
        Error = "X-Scar-Error",
        Command = "X-Scar-Command",
        Dependency = "X-Scar-Dependency",
        Retired = "X-Scar-Retired",
        Successor = "X-Scar-Successor",
        Rationale = "X-Scar-Rationale",
        CarriedPath = "X-Scar-Carried-Path",
    }
}

const LORE_KEYS: [(&str, Key); 9] = [
    ("Constraint", Key::Limit),
    ("Rejected", Key::RuledOut),
    ("Directive", Key::Warn),
    ("Tested", Key::Verified),
    ("Not-tested", Key::Unverified),
    ("Confidence", Key::Certainty),
    ("Scope-risk", Key::Blast),
    ("Reversibility", Key::Undo),
    ("Lore-id", Key::RecordId),
];

impl Key {
    /// The native key that one of Lore's keys stands for.
    pub fn from_lore(name: &str) -> Option<Self> {
        LORE_KEYS.iter().find(|(lore, _)| lore.eq_ignore_ascii_case(name)).map(|(_, key)| *key)
    }

    /// The native spelling of one of Lore's values for this key.
    pub fn lore_value(self, value: &str) -> Option<&'static str> {
        let lore: &[&str] = match self {
            Self::Certainty => &["high", "medium", "low"],
            Self::Blast => &["narrow", "moderate", "wide", "broad"],
            Self::Undo => &["clean", "migration-needed", "irreversible"],
            _ => return None,
        };
        let position = lore.iter().position(|name| name.eq_ignore_ascii_case(value))?;
        Some(self.choices()[position.min(2)])
    }

    /// The allowed values, or none if the key is not an enumeration.
    pub fn choices(self) -> &'static [&'static str] {
        match self {
            Self::Blast => &["local", "module", "system"],
            Self::Undo => &["easy", "costly", "permanent"],
            Self::Certainty => &["firm", "tentative", "guess"],
            Self::Severity => &["low", "medium", "high", "critical"],
            _ => &[],
        }
    }

    pub fn repeats(self) -> bool {
        use Key::*;
        matches!(self, Limit | RuledOut | Warn | Verified | Unverified | Follows | Supersedes | Evidence)
            || matches!(self, File | Symbol | Error | Command | Dependency | CarriedPath)
    }

    /// Whether the key says something to the next editor.
    pub fn is_advice(self) -> bool {
        use Key::*;
        matches!(self, Limit | RuledOut | Warn | Title | Dont | Do | Fix)
    }

    /// Whether the key describes a copy of the record rather than the record.
    pub fn is_bookkeeping(self) -> bool {
        matches!(self, Self::RecordId | Self::Provenance | Self::Version | Self::CarriedPath)
    }

    /// Whether the value is prose, which people wrap over several lines.
    pub fn is_prose(self) -> bool {
        self.is_advice() || matches!(self, Self::Verified | Self::Unverified | Self::Expires)
    }
}

/// Whether a trailer with this key makes a record: a native key or one of Lore's.
pub fn is_record_key(name: &str) -> bool {
    Key::named(name).or_else(|| Key::from_lore(name)).is_some()
}

pub(super) fn is_extension(name: &str) -> bool {
    name.len() > 2 && name.get(..2).is_some_and(|prefix| prefix.eq_ignore_ascii_case("x-"))
}
