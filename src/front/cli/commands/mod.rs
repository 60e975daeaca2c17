//! One file for each command.

pub mod carry;
pub mod conform;
pub mod demo;
pub mod doctor;
pub mod guard;
pub mod hook;
pub mod index;
pub mod init;
pub mod inject;
pub mod list;
pub mod notes;
pub mod parse;
pub mod query;
pub mod record;
pub mod retire;
pub mod show;
pub mod stale;
pub mod supersede;
pub mod trust;
pub mod validate;
pub mod version;
