//! One JSON object on each line, and the files of tetra-scar that are kept that way.

use chrono::{DateTime, NaiveDateTime};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::scar::ScarFile;
use super::yaml::{BARE_RETURNS, SyntaxError};
use crate::protocol::record::{Block, Key, Lifecycle};

/// Where they live by default, relative to the repository root.
pub const DIRECTORY: &str = ".gitscars/memory";
pub const SCARS: &str = "scars.jsonl";
pub const NARRATIVE: &str = "narrative.jsonl";
pub const TRACES: &str = "decision_traces.jsonl";

/// Each line that is not blank, with its number. One that is torn spoils no other.
pub fn read<T: DeserializeOwned>(text: &str) -> impl Iterator<Item = Result<(usize, T), SyntaxError>> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    lines.map(|(number, line)| {
        serde_json::from_str(line.trim_start_matches('\u{feff}')).map(|item| (number, item)).map_err(
            |error| {
                let reason = if line.contains('\r') { BARE_RETURNS.to_owned() } else { error.to_string() };
                let message = reason.split(" at line ").next().unwrap_or_default().to_owned();
                SyntaxError { line: number as u64, column: error.column().max(1) as u64, message }
            },
        )
    })
}

/// A time in ISO 8601. One without a zone is UTC.
pub fn seconds(time: &str) -> Option<i64> {
    let zoned = time.parse::<DateTime<chrono::FixedOffset>>().map(|time| time.timestamp());
    zoned
        .or_else(|_| time.replace(' ', "T").parse::<NaiveDateTime>().map(|time| time.and_utc().timestamp()))
        .ok()
}

/// A line of `scars.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ScarLine {
    /// The id that the line gives itself, which need not be unique.
    #[serde(default)]
    pub id: String,
    /// What went wrong.
    pub what_broke: String,
    /// The rule that follows from it.
    pub never_again: String,
    /// When it was written.
    #[serde(default)]
    pub created_at: String,
}

impl ScarLine {
    /// Ids such as `scar_001` collide between branches, so identity comes from the text.
    pub(crate) fn block(&self) -> Block {
        let block = Block::default()
            .with(Key::Warn, [self.never_again.trim()])
            .with(Key::Title, [self.what_broke.trim()]);
        block.with(Key::RecordId, [block.id()])
    }

    /// The same scar in the form that the index keeps.
    pub(crate) fn as_file(&self) -> ScarFile {
        let mut scar = ScarFile { id: self.id.clone(), record_id: self.block().id(), ..ScarFile::default() };
        (scar.title, scar.lesson) = (self.what_broke.clone(), self.never_again.clone());
        scar.lifecycle.state = Lifecycle::Active.to_string();
        scar
    }
}
