//! The front ends as a crate of their own. That this compiles shows that the public API is whole.

#[path = "../src/front/mod.rs"]
mod front;

pub use front::cli::main;
