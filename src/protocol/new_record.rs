//! A record that is yet to be written.

use super::record::{Block, Key, Trailer, validate};
use super::text::one_line;
use crate::{Error, Result};

/// What a new record says. It is checked when it is written.
///
/// ```
/// use git_scars::protocol::{Key, NewRecord};
///
/// let record = NewRecord::warn("round half to even")
///     .ruling_out("floats for money", "the totals drifted")?
///     .with(Key::File, "src/billing");
/// assert_eq!(record.trailers().len(), 3);
/// # Ok::<(), git_scars::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NewRecord {
    trailers: Vec<Trailer>,
}

impl NewRecord {
    /// A record with one warning.
    pub fn warn(text: &str) -> Self {
        Self::default().with(Key::Warn, text)
    }

    /// Adds a trailer. Line breaks in its value become spaces.
    #[must_use]
    pub fn with(mut self, key: Key, value: &str) -> Self {
        // Spaces can matter in the name of a file.
        let is_name = key == Key::File && !value.contains(['\n', '\r']);
        self.trailers
            .push(Trailer::new(key.as_str(), if is_name { value.to_owned() } else { one_line(value) }));
        self
    }

    /// Adds an alternative that was rejected, and why.
    pub fn ruling_out(self, alternative: &str, reason: &str) -> Result<Self> {
        if alternative.contains('|') {
            let hint =
                "the first `|` starts the reason and has no escape; say it in words, such as \"piped to\"";
            return Err(Error::invalid(format!("the alternative `{alternative}` contains `|`"), hint));
        }
        if reason.trim().is_empty() {
            return Err(Error::invalid(format!("`{alternative}` is ruled out without a reason"), "say why"));
        }
        Ok(self.with(Key::RuledOut, &format!("{} | {}", alternative.trim(), reason.trim())))
    }

    /// What has been added so far.
    pub fn trailers(&self) -> &[Trailer] {
        &self.trailers
    }

    pub(crate) fn require_content(&self) -> Result<()> {
        match Block::new(&self.trailers).content().next() {
            Some(_) => Ok(()),
            None => Err(Error::invalid(
                "the record is empty",
                "give --warn, --limit, or --ruled-out with --because",
            )),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.require_content()?;
        for Trailer { key, value } in &self.trailers {
            super::limits::VALUE.check(&format!("`{key}`"), value.len())?;
        }
        match validate::check(&self.trailers).first() {
            Some(violation) => Err(Error::invalid(violation.describe(), "nothing was written")),
            None => Ok(()),
        }
    }
}
