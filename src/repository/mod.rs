//! The repository: git's objects and refs, the files beside them, and the index over both.

pub mod comparison;
pub mod files;
pub mod git;
pub mod index;
pub mod ledger;
pub mod memory;
pub mod pending;
pub mod policy;
pub mod process;
mod repo;
pub mod rewrites;
pub mod sequencer;
pub mod settings;
pub mod snapshot;
pub mod sources;
pub mod waits;

pub use repo::Repo;
