//! The largest inputs that are accepted.

use crate::{Error, Result};

/// A size limit, with the words for refusing what exceeds it.
#[derive(Clone, Copy)]
pub struct Limit {
    pub bytes: usize,
    what: &'static str,
}

const MIB: usize = 1 << 20;

pub const VALUE: Limit = Limit { bytes: 64 << 10, what: "64 KiB for a value" };
pub const SCAR_FILE: Limit = Limit { bytes: MIB, what: "1 MiB for a scar file" };
pub const SOURCE: Limit = Limit { bytes: 5 * MIB, what: "5 MiB for a source file" };
pub const INPUT: Limit = Limit { bytes: 64 * MIB, what: "64 MiB for a diff, log or bundle" };
pub const TRAILERS: usize = 1000;
pub const YAML_DEPTH: usize = 32;

/// Starts the clock for one parse, and tells whether there is time left. It allows about ten times what real
/// code needs. Text that is not in its file's language can take a parser far longer, in few steps.
#[cfg(feature = "repository")]
pub fn time_to_parse(bytes: usize) -> impl Fn() -> bool {
    let (start, seconds) = (std::time::Instant::now(), 2.0 + 2.0 * bytes as f64 / MIB as f64);
    move || start.elapsed().as_secs_f64() < seconds
}

impl Limit {
    /// Refuses `name` if `size` is past the limit.
    pub fn check(self, name: &str, size: usize) -> Result<()> {
        if size > self.bytes {
            return Err(Error::invalid(format!("{name} {}", self.excess()), "shorten it, or split it up"));
        }
        Ok(())
    }

    pub fn excess(self) -> String {
        format!("is larger than the limit of {}", self.what)
    }
}
