//! Failure memory for git repositories: what broke, what was ruled out and what must not happen
//! again.
//!
//! Records live in commit trailers, in git notes and in Markdown scar files. Open a [`Repo`] and
//! ask it one of three things:
//!
//! - [`Repo::query`]: which records apply here?
//! - [`Repo::guard`]: does this proposal repeat a recorded mistake?
//! - [`Repo::inject`]: what should a model read before it edits this, within a token budget?
//!
//! ```no_run
//! use git_scars::{Focus, Query, Repo};
//!
//! let repo = Repo::open(".")?;
//! let report = repo.query(&Query::about(Focus::on(["src/auth"])))?;
//! for record in &report.records {
//!     for warning in record.values("Warn") {
//!         println!("[{}] {warning}", record.grade);
//!     }
//! }
//! assert!(report.sources.is_complete(), "{:?}", report.sources.gaps());
//! # Ok::<(), git_scars::Error>(())
//! ```
//!
//! [`parse`] and [`grade`] read a commit message without a repository.
//!
//! Text leaves this library only as a graded [`Record`], and a blocked one has none. Every report
//! has [`Sources`], which tell an empty answer from an unknown one.

// Some operations have only the command line as a caller.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod error;
#[cfg(feature = "cli")]
mod front;
#[cfg(fuzzing)]
pub mod fuzzing;
mod operations;
mod protocol;
mod repository;

pub use error::{Error, Result};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use front::cli::main as cli_main;
pub use operations::focus::Focus;
pub use operations::guard::{Guard, GuardReport, Match, MatchKind};
pub use operations::inject::{Format, Inject, Injection};
pub use operations::parse::{Parsed, grade, parse};
pub use operations::query::{Query, QueryReport};
pub use operations::reflex::{Axis, Choice, Collision, Journal, Lines, Narration, Reflex, Trace};
pub use protocol::record::{FileInfo, Flag, Grade, Kind, Lifecycle, Record, Severity, Store, Trailer};
pub use repository::Repo;
pub use repository::comparison::Changes;
pub use repository::sources::{History, Notes, Sources, Stranded, Unreadable};
