//! Keeping a clone in order: its set-up, its git hooks, its notes and whom it trusts.
//!
//! ```no_run
//! let repo = git_scars::Repo::open(".")?;
//! repo.setup().init()?;
//! // A forge has squashed the branch `topic` into one commit on `main`.
//! repo.rewrites().carry("main@{1}..topic", "main")?;
//! repo.mirror().sync("origin")?;
//! # Ok::<(), git_scars::Error>(())
//! ```

pub(crate) mod carry;
pub(crate) mod doctor;
pub(crate) mod file_edit;
pub(crate) mod git_hooks;
mod leaked;
pub(crate) mod mirror;
pub(crate) mod reindex;
pub(crate) mod setup;
pub(crate) mod trust;

use crate::Repo;

pub use carry::{Carried, Conservation};
pub use doctor::{Diagnosis, Health, Probe};
#[doc(hidden)]
pub use file_edit::{EditMode, FileAction, FileEdit};
pub use git_hooks::{Hook, HookCall, HookOutcome, HookState, HookStatus, Hooks, HooksStatus, LateAdvice};
pub use mirror::{Exchange, MirrorStatus};
pub use reindex::Indexed;
#[doc(hidden)]
pub use setup::Step;
pub use trust::Party;

/// Prepares the clone, and finds what is wrong with it. [`Repo::setup`] gives one.
#[derive(Clone, Copy)]
pub struct Setup<'r> {
    repo: &'r Repo,
}

/// Keeps records with commits that were rewritten where no hook ran. [`Repo::rewrites`] gives one.
#[derive(Clone, Copy)]
pub struct Rewrites<'r> {
    repo: &'r Repo,
}

/// Exchanges notes with remotes. [`Repo::mirror`] gives one.
#[derive(Clone, Copy)]
pub struct Mirror<'r> {
    repo: &'r Repo,
}

/// Reads and edits the trust policy. [`Repo::trust`] gives one.
#[derive(Clone, Copy)]
pub struct Trust<'r> {
    repo: &'r Repo,
}

impl Repo {
    /// Prepares the clone, and finds what is wrong with it.
    pub fn setup(&self) -> Setup<'_> {
        Setup { repo: self }
    }

    /// Keeps records with commits that were rewritten where no hook ran.
    pub fn rewrites(&self) -> Rewrites<'_> {
        Rewrites { repo: self }
    }

    /// Exchanges notes with remotes.
    pub fn mirror(&self) -> Mirror<'_> {
        Mirror { repo: self }
    }

    /// Reads and edits the trust policy.
    pub fn trust(&self) -> Trust<'_> {
        Trust { repo: self }
    }
}
