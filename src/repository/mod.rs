//! The repository: git's objects and refs, the files beside them, and the index over both.

pub mod comparison;
pub mod copies;
pub mod declines;
pub mod deliveries;
pub mod drift;
pub mod feedback;
pub mod files;
pub mod git;
pub mod ids;
pub mod index;
pub mod ledger;
pub mod memory;
pub mod merges;
pub mod message_file;
mod options;
pub mod own_files;
pub mod parallel;
mod partial;
pub mod pending;
pub mod policy;
pub mod process;
pub mod progress;
pub mod proposals;
mod repo;
pub mod rewrites;
pub mod scar_store;
pub mod sequencer;
pub mod settings;
pub mod snapshot;
pub mod sources;
pub mod spelling;
pub mod waits;
pub mod withdrawn;

pub use options::OpenOptions;
pub use repo::Repo;
