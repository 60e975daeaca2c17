//! The front ends. They alone touch the terminal, the environment and other tools' files, and
//! they see records only after grading.

#![allow(clippy::field_reassign_with_default, reason = "outside the library, a request can only be built so")]

mod background;
pub mod cli;
pub mod host;
mod install;
#[cfg(feature = "lsp")]
mod lsp;
#[cfg(feature = "mcp")]
mod mcp;
mod render;
mod report;
