//! What can be asked of a repository, and done to it. Each operation returns a typed report and
//! prints nothing.

pub mod author;
pub mod capture;
pub mod carry;
pub mod catalogue;
pub mod conform;
pub mod doctor;
pub mod drift;
pub mod enforce;
pub mod focus;
pub mod git_hooks;
pub mod guard;
pub mod inject;
pub mod lint;
pub mod mirror;
pub mod parse;
pub mod query;
pub mod recall;
pub mod reindex;
pub mod review;
pub mod scar_store;
pub mod score;
pub mod setup;
pub mod trust;
pub mod validate;
pub mod verify;
