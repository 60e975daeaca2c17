//! Heuristics about code and words. They are no part of the protocol, and may improve at any time.
//! Nothing here does I/O.

pub mod code;
pub mod conventions;
pub mod documents;
pub mod failure;
pub mod past;
pub mod precedent;
pub mod shape;
pub mod undoing;
pub mod words;
