//! The front ends. They alone touch the terminal, the environment and other tools' files, and
//! they see records only after grading.

mod background;
pub mod cli;
pub mod host;
mod install;
#[cfg(feature = "mcp")]
mod mcp;
mod render;
