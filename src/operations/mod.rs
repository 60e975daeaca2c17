//! What can be asked of a repository, and done to it. Each operation returns a typed report and
//! prints nothing.

pub mod catalogue;
pub mod conform;
pub mod focus;
pub mod guard;
pub mod inject;
pub mod parse;
pub mod query;
pub mod reindex;
pub mod score;
pub mod trust;
pub mod validate;
