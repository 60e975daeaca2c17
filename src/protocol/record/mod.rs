//! From declarations to records: keys, blocks, the fold, and the graded result.

mod block;
pub mod carry;
mod declaration;
pub mod fold;
mod graded;
mod key;
mod rider;
pub mod validate;

pub use block::{Block, Trailer, normalise_id, split_ruled_out};
pub use declaration::{Alone, Ancestry, Declaration, Revert, Site, Store};
pub use fold::Entry;
pub use graded::{FileInfo, Flag, Grade, Kind, Lifecycle, Record, Severity};
pub use key::{Key, is_record_key};

pub use rider::{Part, Rider};
