//! The vocabulary of trailer keys.

use crate::protocol::text::named_enum;

named_enum! {
    /// A key with a meaning, in canonical order.
    pub enum Key {
        /// An outside condition that bound the decision.
        Limit = "Limit",
        /// `alternative | reason`.
        RuledOut = "Ruled-out",
        /// What the next editor should know.
        Warn = "Warn",
        /// How far a mistake here reaches.
        Blast = "Blast",
        /// How hard the change is to take back.
        Undo = "Undo",
        /// How sure the writer is.
        Certainty = "Certainty",
        /// What was checked.
        Verified = "Verified",
        /// What was not checked.
        Unverified = "Unverified",
        /// The record's identity.
        RecordId = "Record-Id",
        /// A record that this one builds on.
        Follows = "Follows",
        /// A record that this one ends.
        Supersedes = "Supersedes",
        /// A date, or a condition in words.
        Expires = "Expires",
        /// A path or a URL.
        Evidence = "Evidence",
        /// How the text came to be.
        Provenance = "Provenance",
        /// The version of CommitLore that wrote the record.
        Version = "CommitLore-Version",
        /// What went wrong, in one line.
        Title = "X-Scar-Title",
        /// How bad it is to repeat the mistake.
        Severity = "X-Scar-Severity",
        /// Code that must not come back.
        Dont = "X-Scar-Dont",
        /// Code that must stay.
        Do = "X-Scar-Do",
        /// How to mend it.
        Fix = "X-Scar-Fix",
        /// A file, directory or glob that the record applies to.
        File = "X-Scar-File",
        /// A symbol that it applies to.
        Symbol = "X-Scar-Symbol",
        /// An error message that it explains.
        Error = "X-Scar-Error",
        /// A command that it applies to.
        Command = "X-Scar-Command",
        /// A dependency that it applies to, as `name` or `name@version`.
        Dependency = "X-Scar-Dependency",
        /// Why the superseded record ends without a successor.
        Retired = "X-Scar-Retired",
        /// The record that takes the superseded one's place.
        Successor = "X-Scar-Successor",
        /// Why it takes that place.
        Rationale = "X-Scar-Rationale",
        /// A path that the record's first commit changed.
        CarriedPath = "X-Scar-Carried-Path",
        /// How to read the record's patterns: `literal`, or `ast-grep` for those with holes.
        Syntax = "X-Scar-Syntax",
        /// The mark of a trailer that an edit takes out of the record.
        Withdrawn = "X-Scar-Withdrawn",
        /// The coding agent that wrote it, under its user's name.
        Agent = "X-Scar-Agent",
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
    pub(crate) fn from_lore(name: &str) -> Option<Self> {
        LORE_KEYS.iter().find(|(lore, _)| lore.eq_ignore_ascii_case(name)).map(|(_, key)| *key)
    }

    /// The native spelling of one of Lore's values for this key.
    pub(crate) fn lore_value(self, value: &str) -> Option<&'static str> {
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
            Self::Syntax => &["literal", "ast-grep"],
            _ => &[],
        }
    }

    /// Whether a record may have several values for it.
    pub fn repeats(self) -> bool {
        use Key::*;
        matches!(self, Limit | RuledOut | Warn | Verified | Unverified | Follows | Supersedes | Evidence)
            || matches!(self, File | Symbol | Error | Command | Dependency | CarriedPath | Withdrawn)
    }

    /// Whether the key says something to the next editor.
    pub fn is_advice(self) -> bool {
        use Key::*;
        matches!(self, Limit | RuledOut | Warn | Title | Dont | Do | Fix)
    }

    /// Whether the key describes a copy of the record rather than the record.
    pub(crate) fn is_bookkeeping(self) -> bool {
        matches!(self, Self::RecordId | Self::Provenance | Self::Version | Self::CarriedPath | Self::Agent)
    }

    /// Whether the value is prose, which people wrap over several lines.
    pub(crate) fn is_prose(self) -> bool {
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
