//! The closed sets of words in which a record is described.

use chrono::NaiveDate;

use super::Key;
use crate::protocol::text::named_enum;

named_enum! {
    /// How a reader may treat a record.
    pub enum Grade {
        /// An instruction from a trusted writer.
        Directive = "directive",
        /// Information, and not an instruction.
        Claim = "claim",
        /// Text that tries to take over the reader. It is withheld.
        Blocked = "blocked",
    }
}

named_enum! {
    /// Whether a record still holds.
    pub enum Lifecycle {
        /// It holds.
        Active = "active",
        /// A scar file that nobody has promoted yet.
        Draft = "draft",
        /// Its `Expires` date has passed.
        Expired = "expired",
        /// Another record replaced it.
        Superseded = "superseded",
        /// It was shown to be wrong.
        Contradicted = "contradicted",
        /// It no longer applies.
        Retired = "retired",
    }
}

named_enum! {
    /// Something a reader should know about a record.
    pub enum Flag {
        /// Its expiry is a condition, or is disputed, so a person has to judge it.
        Review = "review",
        /// It was found where git does not look for trailers.
        Recovered = "recovered",
        /// Its commit was reverted.
        Reverted = "reverted",
        /// A less trusted writer tried to change or end it.
        Contested = "contested",
        /// Its proof has a command hash that cannot be checked.
        Unconfirmed = "unconfirmed",
        /// Its proof does not match its command, so it reaches no prompt.
        Invalid = "invalid",
    }
}

named_enum! {
    /// How bad it is to repeat the mistake, from least to most.
    pub enum Severity {
        /// A nuisance.
        Low = "low",
        /// A bug with a workaround.
        Medium = "medium",
        /// A serious bug.
        High = "high",
        /// An outage, a breach or lost data.
        Critical = "critical",
    }
}

named_enum! {
    /// How a record's bad and good patterns are read. Where it does not say, only `$$$` is a hole,
    /// and a pattern that has one may have others.
    pub enum PatternSyntax {
        /// Every sign stands for itself.
        Literal = "literal",
        /// `$NAME` stands for any one piece of code, and `$$$` for any number of them.
        AstGrep = "ast-grep",
    }
}

named_enum! {
    /// The three kinds of thing that a record tells the next editor.
    pub enum Kind {
        /// Advice; a scar's lesson.
        Warn = "warn",
        /// An alternative that was rejected.
        RuledOut = "ruled-out",
        /// An outside condition that bound the decision.
        Limit = "limit",
    }
}

impl Kind {
    pub(crate) const ALL: [Self; 3] = [Self::Warn, Self::RuledOut, Self::Limit];

    pub(crate) fn key(self) -> Key {
        match self {
            Self::Warn => Key::Warn,
            Self::RuledOut => Key::RuledOut,
            Self::Limit => Key::Limit,
        }
    }
}

named_enum! {
    /// Where a declaration is kept.
    pub enum Store {
        /// The trailers of a commit message.
        Commit = "commit",
        /// A note on a commit.
        Note = "note",
        /// A Markdown scar file.
        File = "file",
        /// A line of `scars.jsonl`.
        Jsonl = "jsonl",
    }
}

named_enum! {
    /// How a record's text came to be.
    pub enum Provenance {
        /// Its writer wrote it, and stands behind it.
        Authored = "authored",
        /// A tool or a model wrote it, and nobody has reviewed it.
        Drafted = "drafted",
        /// It was copied along by someone who did not write it.
        Inherited = "inherited",
        /// It was written down long after the decision.
        Reconstructed = "reconstructed",
        /// The record does not say.
        Unknown = "unknown",
    }
}

impl Provenance {
    /// Reads the value of a `Provenance` trailer, of which the first word decides.
    pub(crate) fn of(value: Option<&str>) -> Self {
        value.and_then(|value| Self::named(value.split(' ').next()?)).unwrap_or(Self::Unknown)
    }
}

/// A real date in the form `YYYY-MM-DD`.
pub fn parse_date(text: &str) -> Option<NaiveDate> {
    NaiveDate::parse_from_str(text, "%Y-%m-%d").ok().filter(|date| date.to_string() == text)
}
