//! YAML as scar files and settings use it.
//!
//! serde-saphyr reads a document and writes a new one. yaml-edit keeps a document's layout, so it
//! finds the line of a key here, and edits in place in [`scar_edit`](super::scar_edit).

use std::fmt;

use serde::de::DeserializeOwned;
use serde::ser::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::DoubleQuoted;
use yaml_edit::{Mapping, YamlFile};

use crate::protocol::limits;
use crate::protocol::text::escape_yaml;

/// Far more than a scar has, and few enough that aliases cannot blow a small file up.
const MOST_NODES: usize = 50_000;
const MOST_ALIASES: usize = 100;

/// Why a text could not be read, and where.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct SyntaxError {
    pub line: u64,
    pub column: u64,
    pub message: String,
}

/// Why a file with the line endings of classic Mac OS is not read: git takes it for one line.
pub(super) const BARE_RETURNS: &str = "its lines end in a bare CR: save it with LF or CRLF";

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
    let budget = serde_saphyr::budget! { max_depth: limits::YAML_DEPTH, max_nodes: MOST_NODES, max_aliases: MOST_ALIASES };
    // Readers differ on `<<`, so a file with it could be a draft for one and active for another.
    let options = serde_saphyr::options! { budget: budget, with_snippet: false, merge_keys: serde_saphyr::MergeKeyPolicy::Error };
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
    let options = serde_saphyr::ser_options! { compact_list_indent: false };
    let yaml =
        serde_saphyr::to_string_with_options(&Quoted(value), options).expect("JSON data has a YAML form");
    yaml.split_inclusive('\n').map(escape_line).collect()
}

/// Escapes the bidirectional and invisible characters, which serde-saphyr leaves as they are. An
/// escape needs double quotes, and serde-saphyr cannot be told to put them around a key.
fn escape_line(line: &str) -> String {
    match unquoted_key(line) {
        Some(key) if !is_simple(key) => {
            let quoted = Value::from(key).to_string();
            escape_yaml(&line.replacen(key, &quoted, 1)).into_owned()
        }
        _ => escape_yaml(line).into_owned(),
    }
}

/// The key in a line of a mapping that serde-saphyr wrote, unless it is in quotes.
fn unquoted_key(line: &str) -> Option<&str> {
    let entry = line.trim_ascii();
    let key = match entry.strip_prefix("? ") {
        Some(long_key) => long_key,
        None => entry.split_once(": ")?.0,
    };
    let is_list_item = key.starts_with("- ");
    (!key.is_empty() && !is_list_item && !key.starts_with('"')).then_some(key)
}

/// Whether a key needs neither quotes nor escapes. A simple reader may take a `#` for a comment.
fn is_simple(key: &str) -> bool {
    key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "_./-".contains(c))
}

/// Serialises a value without its empty fields, and with its strings in double quotes.
struct Quoted<'a>(&'a Value);

impl Serialize for Quoted<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::String(text) => DoubleQuoted(text).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Quoted)),
            Value::Object(fields) => {
                let written = fields.iter().filter(|(_, value)| !is_empty(value));
                serializer.collect_map(written.map(|(key, value)| (key, Quoted(value))))
            }
            other => other.serialize(serializer),
        }
    }
}

/// The line, counted from 1, on which a key is first set in a mapping or in one nested in it.
pub fn line_of(text: &str, key: &str) -> Option<usize> {
    let file: YamlFile = text.parse().ok()?;
    let offset = offset_of(&file.document()?.as_mapping()?, key)?;
    Some(yaml_edit::byte_offset_to_line_column(text, offset).line)
}

fn offset_of(mapping: &Mapping, key: &str) -> Option<usize> {
    mapping.entries().find_map(|entry| {
        if entry.key_matches(key) {
            return Some(entry.key_node()?.byte_range().start as usize);
        }
        offset_of(entry.value_node()?.as_mapping()?, key)
    })
}
