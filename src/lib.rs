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
//! Each other task has a module, and `Repo` hands out a small handle for it:
//!
//! | To | See | Start with |
//! |---|---|---|
//! | look records up, or serve a coding agent or an editor | [`retrieve`] | [`Repo::search`], [`Repo::agent`], [`Repo::editor`] |
//! | check messages, scar files and changes | [`gate`] | [`Repo::gates`] |
//! | write records | [`mod@write`] | [`Repo::records`] |
//! | take a scar from draft to retirement | [`scars`] | [`Repo::scars`] |
//! | keep a clone in order | [`clone`] | [`Repo::setup`], [`Repo::hooks`], [`Repo::rewrites`], [`Repo::mirror`], [`Repo::trust`] |
//! | use the JSONL files | [`journal`] | [`Repo::journal`] |
//! | count and rate | [`insight`] | [`Repo::insight`] |
//! | work on strings, with no repository | [`protocol`] | [`protocol::parse`], [`protocol::grade`] |
//!
//! Text leaves this library only as a graded [`Record`], and a blocked one has none. Every report
//! has [`Sources`], which tell an empty answer from an unknown one.

// Much of the protocol's code is there for the layers above it.
#![cfg_attr(not(feature = "repository"), allow(dead_code, unused_imports))]

// The front ends reach the library by its public name, as any other program does.
#[cfg(feature = "cli")]
extern crate self as git_scars;

/// The examples in the guide are compiled with the doc tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Guide;

#[cfg(feature = "repository")]
mod analysis;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod conformance;
mod error;
#[cfg(feature = "cli")]
mod front;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(feature = "repository")]
mod operations;
pub mod protocol;
#[cfg(feature = "repository")]
mod repository;
#[cfg(feature = "repository")]
#[doc(hidden)]
pub mod text;

#[cfg(feature = "repository")]
pub use analysis::precedent::announcement::PrecedentKind;
/// The crate of the dates and times in this API.
pub use chrono;
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use front::cli::main as cli_main;
#[cfg(feature = "repository")]
pub use operations::gate::guard::{Guard, GuardReport};
#[cfg(feature = "repository")]
pub use operations::retrieve::inject::{Format, Inject, Injection};
#[cfg(feature = "repository")]
pub use operations::retrieve::query::{Query, QueryReport};
#[cfg(feature = "repository")]
pub use operations::select::fit::{Confidence, Fit};
#[cfg(feature = "repository")]
pub use operations::select::focus::Focus;
#[cfg(feature = "repository")]
pub use operations::select::precedent::Precedent;
#[cfg(feature = "repository")]
pub use operations::{clone, gate, insight, journal, retrieve, scars, write};
pub use protocol::fold::{Advice, FileInfo, Record};
pub use protocol::oid::Oid as CommitId;
pub use protocol::record::{
    Flag, Grade, Kind, Lifecycle, PatternSyntax, Provenance, RecordId, Severity, Store, Trailer,
};
pub use protocol::trust::Shown;
#[cfg(feature = "repository")]
pub use repository::comparison::Changes;
#[cfg(feature = "repository")]
pub use repository::drift::Freshness;
#[cfg(feature = "repository")]
pub use repository::progress::{Progress, Stage};
#[cfg(feature = "repository")]
pub use repository::sources::{History, Notes, Sources, Stranded, Unreadable};
#[cfg(feature = "repository")]
pub use repository::{OpenOptions, Repo};
