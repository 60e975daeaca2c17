//! One file for each command.

pub mod conform;
pub mod demo;
pub mod guard;
pub mod index;
pub mod inject;
pub mod list;
pub mod parse;
pub mod query;
pub mod show;
pub mod stale;
pub mod trust;
pub mod validate;
pub mod version;
