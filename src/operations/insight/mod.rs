//! Looking at the whole: how much is recorded, and how it is rated.
//!
//! ```no_run
//! let coverage = git_scars::Repo::open(".")?.insight().coverage(None)?;
//! println!("{} of {} files have a record", coverage.files.covered, coverage.files.total);
//! # Ok::<(), git_scars::Error>(())
//! ```

mod coverage;
mod overview;
pub(crate) mod stats;
pub(crate) mod study;
mod survey;

use crate::Repo;

#[doc(hidden)]
pub use crate::repository::deliveries::Deliveries;
pub use crate::repository::feedback::{Feedback, Rating};
pub use coverage::{Coverage, Hotspot, Share};
pub use overview::{Overview, OverviewPlace, OverviewPrecedent, OverviewRecord};
pub use stats::{Stats, Tally};
#[doc(hidden)]
pub use study::{AgentStudy, ArmComparison, AuthoringStudy, Interval, StudyVerdict};
#[doc(hidden)]
pub use survey::Survey;

/// Counts and rates the records. [`Repo::insight`] gives one.
#[derive(Clone, Copy)]
pub struct Insight<'r> {
    repo: &'r Repo,
}

impl Repo {
    /// Counts and rates the records.
    pub fn insight(&self) -> Insight<'_> {
        Insight { repo: self }
    }
}
