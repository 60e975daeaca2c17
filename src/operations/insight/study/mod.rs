//! Analysing studies that someone else has run: of agents, and of the time it takes to write a scar.

mod agents;
mod authoring;
mod interval;

use serde::de::DeserializeOwned;

use crate::protocol::format::jsonl;
use crate::protocol::format::yaml::SyntaxError;
use crate::{Error, Result};

pub use agents::{AgentStudy, ArmComparison, StudyVerdict};
pub use authoring::AuthoringStudy;
pub use interval::Interval;

/// The items of a JSONL text, each with its line number.
/// A statistic over part of the data would mislead, so one bad line refuses all.
fn strictly<T: DeserializeOwned>(text: &str) -> Result<Vec<(usize, T)>> {
    let refuse = |fault: SyntaxError| {
        Error::invalid(format!("line {}: {}", fault.line, fault.message), "docs/studies.md has the format")
    };
    jsonl::read(text).collect::<Result<_, _>>().map_err(refuse)
}
