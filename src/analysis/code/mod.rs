//! Source code: its tokens, its structure, its changes and its failures.

pub mod attributes;
pub mod before_or_after;
pub mod blocks;
pub mod changed_symbols;
pub mod comments;
pub mod conflict;
pub mod diff;
pub mod drifted;
pub mod file_edit;
pub mod file_lines;
pub mod file_names;
pub mod footprint;
pub mod inline_tests;
pub mod layout;
pub mod lockfile;
pub mod patch;
pub mod pattern;
pub mod products;
pub mod refusals;
pub mod roles;
pub mod source_lines;
pub mod test_cases;
pub mod tokens;
pub mod unified;
pub mod versions;
pub mod vocabulary;
