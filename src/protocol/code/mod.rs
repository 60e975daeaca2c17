//! Source code: its tokens, its structure and its changes.

pub mod tokens;
