//! Adding to the memory: one record, a bundle of scars, or what the history already teaches.
//!
//! ```no_run
//! use git_scars::Repo;
//! use git_scars::protocol::NewRecord;
//! use git_scars::write::Destination;
//!
//! let repo = Repo::open(".")?;
//! let recorded = repo.records().write(&NewRecord::warn("round half to even"), Destination::Note("HEAD"))?;
//! println!("{} is in a note", recorded.id);
//! # Ok::<(), git_scars::Error>(())
//! ```

pub(crate) mod bundle;
mod decline;
pub(crate) mod drafting;
pub(crate) mod fix;
pub(crate) mod harvest;
pub(crate) mod import;
mod new_patterns;
pub(crate) mod record;

use crate::Repo;

pub use bundle::{Export, Imported};
pub use harvest::{Candidate, Harvest, Harvested};
pub use import::{Import, LeftOut};
pub use new_patterns::{PatternMatch, files_of_language};
pub use record::{Destination, Dropped, Placed, Recorded};

/// Writes records into commits and notes, and brings scars in from elsewhere. [`Repo::records`] gives one.
#[derive(Clone, Copy)]
pub struct Records<'r> {
    repo: &'r Repo,
}

impl Repo {
    /// Writes records into commits and notes, and brings scars in from elsewhere.
    pub fn records(&self) -> Records<'_> {
        Records { repo: self }
    }
}
