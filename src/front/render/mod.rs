//! Reports as text for people, and as JSON for programs.

pub mod annotations;
pub mod findings;
pub mod markdown;
mod page;
pub mod precedents;
pub mod queue;
pub mod records;
pub mod setup;

use git_scars::text::escape_json;
use serde::Serialize;

pub use page::{Page, Tone};

/// The version of every JSON report. Fields may be added under it, and never changed.
const SCHEMA_VERSION: &str = "1";

/// A report with its `schema_version`, unless it has one of its own.
pub fn versioned(report: &impl Serialize) -> serde_json::Value {
    let mut fields = serde_json::Map::from_iter([("schema_version".to_owned(), SCHEMA_VERSION.into())]);
    if let Ok(serde_json::Value::Object(own)) = serde_json::to_value(report) {
        fields.extend(own);
    }
    fields.into()
}

/// A command as it would be typed.
pub fn command_line(argv: &[String]) -> String {
    shlex::try_join(argv.iter().map(String::as_str)).unwrap_or_default()
}

pub fn json(value: &serde_json::Value) -> String {
    format!("{}\n", escape_json(&format!("{value:#}")))
}
