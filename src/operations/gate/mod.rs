//! Having a change judged.
//!
//! [`Repo::guard`] holds a proposal against the records. [`Gates`] has the checks that CI runs.
//!
//! ```no_run
//! use git_scars::gate::Enforce;
//! use git_scars::{Changes, Focus, Repo};
//!
//! let repo = Repo::open(".")?;
//! let mut focus = Focus::default();
//! focus.changes = Some(Changes::Since("origin/main".into()));
//! let may_merge = !repo.gates().enforce(&Enforce::on(focus))?.closed
//!     && repo.gates().validate_range("origin/main..HEAD")?.violations.is_empty();
//! # Ok::<(), git_scars::Error>(())
//! ```

pub(crate) mod backports;
pub(crate) mod case;
mod check;
mod enforce;
mod excuses;
pub(crate) mod finding;
pub(crate) mod guard;
pub(crate) mod pass;
mod push;
pub(crate) mod rules;
pub(crate) mod scan;
mod sequels;
mod statements;
pub(crate) mod validate;
pub(crate) mod views;

use crate::Repo;

pub use super::select::tests::GuardingTest;
pub use backports::{Applies, Backports, MissingFix, MissingReport, Priority};
pub use case::record_changes::{RecordChange, RecordChangeKind};
pub use check::{Findings, Verdict};
pub use enforce::{Enforce, Enforcement};
pub use finding::{Finding, FixedCode, Level, Rule};
pub use push::{Push, PushReport, RefVerdict};
pub use rules::approval::Approval;
pub use scan::{Scan, ScanReport};
pub use validate::{Skipped, Validation};

/// Checks scar files, commit messages and changes. [`Repo::gates`] gives one.
#[derive(Clone, Copy)]
pub struct Gates<'r> {
    repo: &'r Repo,
}

impl Repo {
    /// Checks scar files, commit messages and changes.
    pub fn gates(&self) -> Gates<'_> {
        Gates { repo: self }
    }
}
