//! Adding ourselves to other tools' files, and taking ourselves out again.

pub mod git_hooks;
