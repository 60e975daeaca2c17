//! Scars that are in force at once, a narrative and decision traces, in tetra-scar's JSONL files.
//!
//! ```no_run
//! let journal = git_scars::journal::Journal::at("memory");
//! journal.add_scar("Deployed untested", "Run the tests before deploying")?;
//! assert_eq!(journal.reflex_check("Deploy without running the tests")?.collisions.len(), 1);
//! # Ok::<(), git_scars::Error>(())
//! ```

pub(crate) mod files;
pub(crate) mod reflex;
pub(crate) mod training;

pub use crate::protocol::format::jsonl::ScarLine;
pub use files::{Choice, GradedLine, Journal, Lines, Narration, Trace};
pub use reflex::{Axis, Collision, Reflex};
#[doc(hidden)]
pub use training::{Examples, Layout};
