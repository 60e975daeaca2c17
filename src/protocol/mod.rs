//! The rules of the protocol. Nothing here does I/O or reads the clock or the environment.

pub mod code;
pub mod format;
pub mod limits;
pub mod oid;
pub mod path;
pub mod record;
pub mod text;
pub mod trust;
pub mod words;
