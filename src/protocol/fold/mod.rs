//! From what commits, notes and files say to graded records.
//!
//! Every caller takes one road. Texts are read into [`Facts`]. A [`Chronicle`] knows those and how
//! the commits relate, and gives [`Declaration`]s. [`fold`] makes an [`Entry`] of the declarations
//! of one id, and the entry is published as a [`Record`].

mod chronicle;
mod declaration;
mod entry;
mod facts;
mod graded;
mod steps;
mod timeline;

pub use chronicle::{Chronicle, CommitHead, declare_line};
pub use declaration::{Alone, Ancestry, Declaration, Revert, Site};
pub use entry::Entry;
pub use facts::{Facts, Note, NoteOrigin, Screened};
pub use graded::{Advice, FileInfo, Record};
pub use steps::fold;
pub use timeline::{Authored, Timeline, TimelineCommit};
