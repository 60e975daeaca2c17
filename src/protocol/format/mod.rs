//! Readers and writers for each place that records are kept.

mod blank;
pub mod compose;
pub mod contextual;
pub mod jsonl;
pub mod message;
pub mod notes;
pub mod reaffirmation;
pub mod revert;
#[cfg(test)]
mod round_trip;
pub mod scar;
pub mod scar_edit;
pub mod trailers;
pub mod yaml;
