//! The protocol on strings, with no repository: for forges, bots and linters.
//!
//! ```
//! use git_scars::Grade;
//! use git_scars::protocol::{self, NewRecord, Key};
//!
//! let record = NewRecord::warn("round half to even").with(Key::Provenance, "authored");
//! let message = protocol::compose("Fix the rounding\n", &record)?;
//! assert!(protocol::validate(&message)?.is_empty());
//!
//! let records = protocol::grade(&message, "dev@example.com", &["dev@example.com"], git_scars::chrono::Utc::now());
//! assert_eq!(records[0].grade, Grade::Directive);
//! # Ok::<(), git_scars::Error>(())
//! ```
//!
//! A [`Timeline`] does the same for many commits, with their notes, reverts and scar files.
//!
//! This module holds what the specification makes normative. Nothing in it does I/O, or reads the
//! clock or the environment.

mod api;
pub(crate) mod check;
#[cfg(feature = "repository")]
pub(crate) mod digest;
pub(crate) mod fold;
pub(crate) mod format;
pub(crate) mod limits;
mod new_record;
pub(crate) mod oid;
pub(crate) mod path;
pub(crate) mod record;
pub(crate) mod text;
pub(crate) mod trust;

pub use api::{Parsed, compose, grade, parse, validate};
pub use fold::{Authored, Timeline, TimelineCommit};
pub use new_record::NewRecord;
pub use record::Key;
pub use record::validate::{Rule, Violation};
pub use trust::Policy;
pub use trust::team::SigningAuthor;
