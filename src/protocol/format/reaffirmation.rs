//! A reaffirmation: someone's word that a scar still holds for its code as it is now. Each is a file of
//! its own, so that two branches never write to the same place.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::yaml::{self, SyntaxError};
use crate::protocol::text::sha256;

/// Where they live, in a folder for each record id.
pub const DIRECTORY: &str = ".gitscars/reaffirmed";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reaffirmation {
    /// The scar's own id, for people.
    pub scar: String,
    pub reviewer: String,
    pub date: String,
    pub rationale: String,
    /// What was accepted for each `path` and `path#symbol`.
    pub anchors: BTreeMap<String, AcceptedCode>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AcceptedCode {
    /// As in a baseline.
    pub digest: String,
    /// The digest of its gist, if it has one.
    pub gist: String,
    /// In hex, by how much its tally differs from what had been accepted before.
    pub step: String,
}

impl AcceptedCode {
    pub fn step(&self) -> u64 {
        u64::from_str_radix(&self.step, 16).unwrap_or(0)
    }
}

pub fn folder_of(record_id: &str) -> String {
    format!("{DIRECTORY}/{record_id}")
}

impl Reaffirmation {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        yaml::read(text)
    }

    pub fn render(&self) -> String {
        yaml::write(&serde_json::json!(self))
    }

    /// Its file. Only an identical reaffirmation has the same one.
    pub fn path(&self, record_id: &str) -> String {
        let day = self.date.get(..10).unwrap_or_default();
        format!("{}/{day}-{}.yaml", folder_of(record_id), &sha256(self.render())[..12])
    }
}
