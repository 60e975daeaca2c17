//! YAML as scar files and settings use it.

use std::fmt::{self, Write};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::protocol::limits;
use crate::protocol::text::escape_json;

/// Why a text could not be read, and where.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct SyntaxError {
    pub line: u64,
    pub column: u64,
    pub message: String,
}

impl SyntaxError {
    pub fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: line as u64, column: 1, message: message.into() }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

/// Reads one document within the limits on depth and aliases.
pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, SyntaxError> {
    let budget = serde_saphyr::budget! { max_depth: limits::YAML_DEPTH, max_nodes: 50_000, max_aliases: 100 };
    let options = serde_saphyr::options! { budget: budget, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
        let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let message = message.strip_suffix(&format!(" at line {line}, column {column}")).unwrap_or(&message);
        SyntaxError { line, column, message: message.to_owned() }
    })
}

/// Whether a value says nothing, and is left out when writing.
pub fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_empty),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Writes a mapping in block style with every string quoted, the layout that GitScars writes.
pub fn write(value: &Value) -> String {
    let mut out = String::new();
    match value {
        Value::Object(fields) => {
            for (key, value) in fields.iter().filter(|(_, value)| !is_empty(value)) {
                let plain = !key.eq_ignore_ascii_case("null")
                    && key.starts_with(|c: char| c.is_ascii_alphabetic())
                    && key.chars().all(|c| c.is_ascii_alphanumeric() || "_./-".contains(c));
                out += &if plain { key.clone() } else { write(&key.as_str().into()) };
                let _ = match value {
                    Value::Object(_) | Value::Array(_) => write!(out, ":\n  {}", nested(value)),
                    _ => writeln!(out, ": {}", write(value)),
                };
            }
        }
        Value::Array(items) => items.iter().for_each(|item| out += &format!("- {}", nested(item))),
        scalar => out += &escape_json(&scalar.to_string()),
    }
    out
}

fn nested(value: &Value) -> String {
    format!("{}\n", write(value).trim_end_matches('\n').replace('\n', "\n  "))
}
