//! Asking what is known.
//!
//! [`Repo::query`] and [`Repo::inject`] answer the daily questions. [`Search`] has the others, and
//! [`Agent`] follows a coding agent through a conversation. [`Editor`] answers about unsaved text.
//!
//! ```no_run
//! use git_scars::{Focus, Repo};
//!
//! let repo = Repo::open(".")?;
//! for behind in repo.search().why(&Focus::on(["src/auth.rs:120-135"]))?.records {
//!     println!("[{}] {}", behind.record.grade, behind.record.lesson());
//! }
//! # Ok::<(), git_scars::Error>(())
//! ```

pub(crate) mod advise;
pub(crate) mod catalogue;
pub(crate) mod change;
pub(crate) mod commit;
pub(crate) mod digest;
pub(crate) mod editor;
pub(crate) mod inject;
mod pasted;
pub(crate) mod plan;
pub(crate) mod query;
pub(crate) mod recall;
pub(crate) mod story;
pub(crate) mod why;

use crate::Repo;

pub use crate::operations::select::elsewhere::Elsewhere;
pub use crate::operations::select::failure::Failure;
pub use crate::operations::select::filter::RecordFilter;
pub use crate::operations::select::suspects::Suspect;
pub use advise::{Briefing, Moment, ProposedEdit, Turn};
pub use catalogue::{Listed, Listing, ShownRecord};
pub use change::ChangeReport;
pub use commit::{Origin, ShownCommit};
#[doc(hidden)]
pub use digest::Digest;
pub use editor::{Buffer, Completion, Editor, LineHistory, Mistake, ScarredSymbol};
pub use plan::{Lessons, TaskPlan};
pub use recall::{Asked, Recall, RecallReport, Recalled};
pub use story::{Action, Event, Grading};
pub use why::{Behind, ChainLink, Explanation};

/// Looks records up by name, by code and by what went wrong. [`Repo::search`] gives one.
#[derive(Clone, Copy)]
pub struct Search<'r> {
    repo: &'r Repo,
}

/// Tells a coding agent what it should know, once in each conversation. [`Repo::agent`] gives one.
#[derive(Clone, Copy)]
pub struct Agent<'r> {
    repo: &'r Repo,
}

impl Repo {
    /// Looks records up by name, by code and by what went wrong.
    pub fn search(&self) -> Search<'_> {
        Search { repo: self }
    }

    /// Tells a coding agent what it should know, once in each conversation.
    pub fn agent(&self) -> Agent<'_> {
        Agent { repo: self }
    }
}
