//! How long it takes to write a scar.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{interval, strictly};
use crate::insight::Insight;
use crate::protocol::limits;
use crate::repository::{files, ledger};
use crate::{Error, Result};

const AUTHORING_LOG: &str = "authoring.jsonl";
/// A scar that takes more than five minutes tends not to be written.
const TARGET_SECONDS: f64 = 300.0;

#[derive(Serialize, Deserialize)]
struct Session {
    #[serde(default)]
    id: String,
    #[serde(alias = "duration_seconds")]
    seconds: f64,
}

/// How long it takes to write a scar.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AuthoringStudy {
    /// How many were timed.
    pub sessions: usize,
    /// The median.
    pub median_seconds: Option<f64>,
    /// What it should not exceed.
    pub target_seconds: f64,
    /// Whether it does not.
    pub within_target: Option<bool>,
}

/// The middle value, or the mean of the two in the middle.
fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let lower_middle = values.len().checked_sub(1)? / 2;
    let upper_middle = values.len() / 2;
    interval::mean(&values[lower_middle..=upper_middle])
}

impl AuthoringStudy {
    /// Reads a JSONL text with `seconds` on each line.
    pub fn of(text: &str) -> Result<AuthoringStudy> {
        let sessions = strictly::<Session>(text)?;
        if let Some((line, _)) = sessions.iter().find(|(_, session)| session.seconds < 0.0) {
            return Err(Error::invalid(
                format!("line {line}: `seconds` is negative"),
                "correct or remove the line",
            ));
        }
        let median_seconds = median(sessions.iter().map(|(_, session)| session.seconds).collect());
        let within_target = median_seconds.map(|median| median <= TARGET_SECONDS);
        Ok(AuthoringStudy {
            sessions: sessions.len(),
            median_seconds,
            target_seconds: TARGET_SECONDS,
            within_target,
        })
    }
}

impl Insight<'_> {
    /// Notes, in this clone only, how long it took to write a scar.
    pub fn log_authoring(&self, id: &str, time: Duration) -> Result<()> {
        let session = Session { id: id.to_owned(), seconds: time.as_secs_f64().round() };
        ledger::append(&self.repo.git.state(AUTHORING_LOG), &session)
    }

    /// The study of the times that were noted so far.
    pub fn authoring(&self) -> Result<AuthoringStudy> {
        let log = files::read_if_exists(&self.repo.git.state(AUTHORING_LOG), limits::INPUT)?;
        AuthoringStudy::of(&log.unwrap_or_default())
    }
}
