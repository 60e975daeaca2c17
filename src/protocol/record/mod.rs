//! One record as it is written down: its keys, its block of trailers and its identity.

mod block;
pub mod carry;
mod id;
mod key;
mod rider;
pub mod validate;
mod vocabulary;

pub use block::{Block, Trailer, split_ruled_out, split_trailer};
pub use id::{Aliases, RecordId, alias_of, is_same_id, normalise_id};
pub use key::{Key, is_record_key};
pub use rider::{Part, Rider};
pub use vocabulary::{Flag, Grade, Kind, Lifecycle, PatternSyntax, Provenance, Severity, Store, parse_date};
