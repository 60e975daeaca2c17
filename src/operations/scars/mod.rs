//! Tending scar files, from draft to retirement.
//!
//! ```no_run
//! use git_scars::Repo;
//! use git_scars::scars::{Draft, Promotion, Seed, Verify};
//!
//! let repo = Repo::open(".")?;
//! let scar = repo.scars().draft(&Seed::Commit("HEAD"), &Draft::default())?;
//! let mut verify = Verify::default();
//! verify.consent = true;
//! repo.scars().verify(&scar.id, &verify)?;
//! repo.scars().promote(&scar.id, &Promotion::by("the maintainers"))?;
//! # Ok::<(), git_scars::Error>(())
//! ```
//!
//! A scar is named by its own id or its record's, or by any unique start of either.

mod checkout;
pub(crate) mod compare;
pub(crate) mod dedupe;
pub(crate) mod draft;
mod edit;
mod held;
mod proposals;
mod queue;
mod reaffirm;
pub(crate) mod review;
mod runner;
mod source_document;
mod sweep;
pub(crate) mod verify;

use crate::Repo;

pub use crate::repository::drift::Drift;
#[doc(hidden)]
pub use compare::{AnchorDiff, AnchorDiffs};
pub use dedupe::{Duplicates, Pair};
pub use draft::{Added, Draft, Seed};
pub use edit::EditableText;
pub use queue::{Concern, Queue, Waiting};
pub use review::{Ending, Promotion, Transition};
#[doc(hidden)]
pub use sweep::{CommandRun, RunResult, Sweep, Swept};
pub use verify::{Outcome, Verification, Verify};

/// Drafts, proves, reviews and ends scar files. [`Repo::scars`] gives one.
#[derive(Clone, Copy)]
pub struct Scars<'r> {
    repo: &'r Repo,
}

impl Repo {
    /// Drafts, proves, reviews and ends scar files.
    pub fn scars(&self) -> Scars<'_> {
        Scars { repo: self }
    }
}
