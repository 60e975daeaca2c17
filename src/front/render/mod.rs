//! Reports as text for people, and as JSON for programs.

pub mod annotations;
pub mod backports;
pub mod findings;
pub mod markdown;
mod page;
pub mod precedents;
pub mod queue;
pub mod records;
pub mod setup;

use git_scars::Shown;
use git_scars::text::{escape_json, has_secret};
use serde::Serialize;
use serde_json::Value;

pub use git_scars::text::command_line;
pub use page::{Page, Tone};

/// The version of every JSON report. Fields may be added under it, and never changed.
const SCHEMA_VERSION: &str = "1";

/// Makes each text in a report a [`Shown`], if it has a secret. JSON has its own way with control characters.
fn redact_all(value: &mut Value) {
    match value {
        Value::String(text) if has_secret(text) => *text = Shown::passed(text).into(),
        Value::Array(items) => items.iter_mut().for_each(redact_all),
        Value::Object(fields) => fields.values_mut().for_each(redact_all),
        _ => {}
    }
}

/// A report as JSON, without secrets.
pub fn shown_json(report: &impl Serialize) -> Value {
    let mut value = versioned(report);
    redact_all(&mut value);
    value
}

/// A report with its `schema_version`, unless it has one of its own.
pub fn versioned(report: &impl Serialize) -> Value {
    let mut fields = serde_json::Map::from_iter([("schema_version".to_owned(), SCHEMA_VERSION.into())]);
    if let Ok(Value::Object(own)) = serde_json::to_value(report) {
        fields.extend(own);
    }
    fields.into()
}

pub fn json(value: &Value) -> String {
    format!("{}\n", escape_json(&format!("{value:#}")))
}
