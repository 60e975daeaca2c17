//! What can be asked of a repository, and done to it, grouped by what the user is doing. Each
//! operation returns a typed report and prints nothing.

pub mod clone;
pub mod gate;
pub mod insight;
pub mod journal;
pub mod retrieve;
pub mod scars;
pub mod select;
pub mod write;
