//! Making up ids.

use crate::{Error, Result};

/// Random lower-case hex digits, at most 16.
pub fn random_hex(digits: usize) -> Result<String> {
    let random = getrandom::u64().map_err(|error| Error::git("make an id", error.to_string()))?;
    Ok(format!("{random:016x}")[..digits].to_owned())
}

pub fn new_id() -> Result<String> {
    Ok(format!("r-{}", random_hex(10)?))
}
