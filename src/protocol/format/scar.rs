//! Scar files: YAML front matter and a Markdown body, in GitScars's format.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::blank;
use super::yaml::{self, BARE_RETURNS, SyntaxError};
use crate::protocol::record::{Block, Flag, Key, Lifecycle, Severity, Trailer, normalise_id, split_trailer};
use crate::protocol::text::sha256;
use crate::protocol::trust::screen;

/// Where scar files live, relative to the repository root.
pub const DIRECTORY: &str = ".gitscars/scars";
/// The `verifier.result` of a scar whose command fails before the fix and passes after it.
pub const FAIL_TO_PASS: &str = "fail_to_pass";
/// The `verifier.result` of a scar that a reviewer accepted without proof.
pub const EXCEPTION: &str = "exception";

/// One scar file. An empty field is one that the file does not have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScarFile {
    #[serde(deserialize_with = "blank::text")]
    pub schema_version: String,
    #[serde(deserialize_with = "blank::text")]
    pub id: String,
    #[serde(deserialize_with = "blank::text")]
    pub record_id: String,
    #[serde(deserialize_with = "blank::text")]
    pub slug: String,
    #[serde(deserialize_with = "blank::text")]
    pub title: String,
    #[serde(deserialize_with = "blank::text")]
    pub lesson: String,
    #[serde(deserialize_with = "blank::text")]
    pub severity: String,
    #[serde(deserialize_with = "blank::text")]
    pub fix_hint: String,
    #[serde(deserialize_with = "blank::text")]
    pub bad_pattern: String,
    #[serde(deserialize_with = "blank::text")]
    pub good_pattern: String,
    #[serde(deserialize_with = "blank::text")]
    pub applicability: String,
    #[serde(deserialize_with = "blank::section")]
    pub anchors: Anchors,
    /// What a record can say and a scar file has no field for, as `Key: value` lines.
    #[serde(deserialize_with = "blank::texts")]
    pub trailers: Vec<String>,
    #[serde(deserialize_with = "blank::text")]
    pub base_commit: String,
    #[serde(deserialize_with = "blank::text")]
    pub fix_commit: String,
    #[serde(deserialize_with = "blank::section")]
    pub verifier: Verifier,
    /// `recorded_at`, then a digest for each anchored `path` or `path#symbol`.
    #[serde(deserialize_with = "blank::section")]
    pub baseline: BTreeMap<String, String>,
    #[serde(deserialize_with = "blank::section")]
    pub review: Review,
    #[serde(deserialize_with = "blank::section")]
    pub lifecycle: State,
    /// The Markdown below the front matter.
    #[serde(deserialize_with = "blank::text")]
    pub body: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchors {
    #[serde(deserialize_with = "blank::texts")]
    pub files: Vec<String>,
    #[serde(deserialize_with = "blank::texts")]
    pub symbols: Vec<String>,
    #[serde(deserialize_with = "blank::texts")]
    pub commands: Vec<String>,
    #[serde(deserialize_with = "blank::texts")]
    pub error_signatures: Vec<String>,
    #[serde(deserialize_with = "blank::items")]
    pub dependencies: Vec<Dependency>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Dependency {
    #[serde(deserialize_with = "blank::text")]
    pub name: String,
    #[serde(deserialize_with = "blank::text")]
    pub version: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Verifier {
    #[serde(deserialize_with = "blank::text")]
    pub result: String,
    #[serde(deserialize_with = "blank::section")]
    pub argv: Vec<String>,
    #[serde(deserialize_with = "blank::text")]
    pub command_hash: String,
    #[serde(deserialize_with = "blank::text")]
    pub verified_at: String,
    /// The end of what the command printed at the base, redacted.
    #[serde(deserialize_with = "blank::text")]
    pub output: String,
    /// Why a reviewer accepted the scar without proof.
    #[serde(deserialize_with = "blank::text")]
    pub exception: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    #[serde(deserialize_with = "blank::text")]
    pub status: String,
    #[serde(deserialize_with = "blank::text")]
    pub reviewer: String,
    #[serde(deserialize_with = "blank::text")]
    pub date: String,
    #[serde(deserialize_with = "blank::text")]
    pub rationale: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    #[serde(deserialize_with = "blank::text")]
    pub state: String,
    #[serde(deserialize_with = "blank::text")]
    pub superseded_by: String,
    #[serde(deserialize_with = "blank::text")]
    pub contradicted_by: String,
    #[serde(deserialize_with = "blank::text")]
    pub rationale: String,
}

impl Dependency {
    /// Reads `name` or `name@version`. A leading `@` belongs to the name.
    pub fn parse(text: &str) -> Self {
        let (name, version) =
            text.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((text, ""));
        Self { name: name.to_owned(), version: version.to_owned() }
    }
}

impl std::fmt::Display for Dependency {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.version.is_empty() {
            f.write_str(&self.name)
        } else {
            write!(f, "{}@{}", self.name, self.version)
        }
    }
}

/// The `command_hash` of a command: SHA-256 over each argument as `LENGTH:ARGUMENT,`.
pub fn command_hash(argv: &[String]) -> String {
    let framed: String = argv.iter().map(|arg| format!("{}:{arg},", arg.len())).collect();
    format!("sha256:{}", sha256(framed))
}

/// Where the parts of a scar file are, in bytes.
pub struct FrontMatter {
    /// The YAML between the fences.
    pub yaml: Range<usize>,
    pub body_start: usize,
}

impl FrontMatter {
    /// The opening fence is YAML too, and reading from the top keeps line numbers true.
    fn with_opening_fence<'a>(&self, text: &'a str) -> &'a str {
        &text[..self.yaml.end]
    }
}

pub fn front_matter(text: &str) -> Result<FrontMatter, SyntaxError> {
    let mut yaml_start = None;
    let mut line_start = 0;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let line_end = line_start + line.len();
        let is_fence = line.trim_end() == "---";
        match yaml_start {
            Some(start) if is_fence => {
                return Ok(FrontMatter { yaml: start..line_start, body_start: line_end });
            }
            None if is_fence => yaml_start = Some(line_end),
            None if line.trim_end().contains('\r') => return Err(SyntaxError::at(number, BARE_RETURNS)),
            None if !line.trim_end().is_empty() => {
                return Err(SyntaxError::at(number, "a scar file starts with a `---` line"));
            }
            _ => {}
        }
        line_start = line_end;
    }
    let last_line = text.lines().count().max(1);
    Err(SyntaxError::at(last_line, "the front matter must stand between two `---` lines"))
}

/// The keys under `anchors` that mean nothing, and so are most likely misspelt.
pub fn unknown_anchors(text: &str) -> Vec<String> {
    #[derive(Deserialize)]
    struct AnchorKeys {
        anchors: BTreeMap<String, serde::de::IgnoredAny>,
    }
    let Ok(front) = front_matter(text) else { return Vec::new() };
    let Ok(written) = yaml::read::<AnchorKeys>(front.with_opening_fence(text)) else { return Vec::new() };
    let known = serde_json::json!(Anchors::default());
    written.anchors.into_keys().filter(|key| known.get(key).is_none()).collect()
}

/// The line of the front matter on which a key is set, or the first.
pub fn line_of(text: &str, key: &str) -> usize {
    let Ok(front) = front_matter(text) else { return 1 };
    yaml::line_of(front.with_opening_fence(text), key).unwrap_or(1)
}

impl ScarFile {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let front = front_matter(text)?;
        let mut scar: Self = yaml::read(front.with_opening_fence(text))?;
        scar.body = text[front.body_start..].replace("\r\n", "\n").trim().to_owned();
        match scar.schema_fault() {
            Some((key, message)) => Err(SyntaxError::at(line_of(text, key), message)),
            None => Ok(scar),
        }
    }

    /// The first key whose value makes the file unusable, and why.
    pub fn schema_fault(&self) -> Option<(&'static str, String)> {
        let state = &self.lifecycle.state;
        // A record expires by its date, so no file says that it has.
        let is_writable = |state: Lifecycle| state != Lifecycle::Expired;
        let (key, message) = if !["", "1"].contains(&self.schema_version.as_str()) {
            ("schema_version", "this `schema_version` is not supported; the current one is \"1\"")
        } else if self.id.trim().is_empty() {
            ("id", "`id` is missing; give the scar one that no other scar has")
        } else if self.title.trim().is_empty() && self.lesson.trim().is_empty() {
            ("lesson", "`title` and `lesson` are both missing; say what must not happen again")
        } else if !self.severity.is_empty() && Severity::named(&self.severity).is_none() {
            ("severity", "`severity` must be low, medium, high or critical")
        } else if !state.is_empty() && !Lifecycle::named(state).is_some_and(is_writable) {
            ("state", "`state` must be draft, active, contradicted, superseded or retired")
        } else if self.trailers.iter().any(|line| split_trailer(line).is_none()) {
            ("trailers", "each item of `trailers` must be a quoted \"Key: value\"")
        } else {
            return None;
        };
        Some((key, message.to_owned()))
    }

    /// The front matter as data, without the body.
    pub fn fields(&self) -> serde_json::Value {
        serde_json::json!(Self { body: String::new(), ..self.clone() })
    }

    /// The text of a new file.
    pub fn render(&self) -> String {
        let body = if self.body.is_empty() { String::new() } else { format!("\n{}\n", self.body) };
        format!("---\n{}---\n{body}", yaml::write(&self.fields()))
    }

    pub fn state(&self) -> Lifecycle {
        Lifecycle::named(&self.lifecycle.state).unwrap_or(Lifecycle::Draft)
    }

    pub fn is_approved(&self) -> bool {
        self.review.status.eq_ignore_ascii_case("approved") && self.state() != Lifecycle::Draft
    }

    pub fn claims_proof(&self) -> bool {
        self.verifier.result.eq_ignore_ascii_case(FAIL_TO_PASS)
    }

    pub fn record_id(&self) -> String {
        let id = if self.record_id.trim().is_empty() { &self.id } else { &self.record_id };
        normalise_id(id.trim())
    }

    pub fn successor(&self) -> Option<String> {
        let id = &self.lifecycle.superseded_by;
        (!id.is_empty()).then(|| normalise_id(id))
    }

    /// What is wrong with the proof that the file claims, if anything.
    pub fn evidence_flag(&self) -> Option<Flag> {
        let Verifier { argv, command_hash: written, .. } = &self.verifier;
        // A hash that does not name its algorithm is another tool's, and cannot be checked.
        let is_foreign_hash = !written.is_empty() && !written.contains(':');
        if !self.claims_proof() {
            None
        } else if argv.is_empty() {
            Some(Flag::Invalid)
        } else if is_foreign_hash {
            Some(Flag::Unconfirmed)
        } else if written.eq_ignore_ascii_case(&command_hash(argv)) {
            None
        } else {
            Some(Flag::Invalid)
        }
    }

    /// The record that the file declares.
    pub fn block(&self) -> Block {
        let mut all = vec![Trailer::new(Key::Warn.as_str(), self.lesson.trim())];
        // These come before the fields, so that a field wins where a key may not repeat.
        for (key, value) in self.trailers.iter().filter_map(|line| split_trailer(line)) {
            all.push(Trailer::new(key, value.trim()));
        }
        let mut add = |key: Key, value: &str| all.push(Trailer::new(key.as_str(), value.trim()));
        add(Key::RecordId, &self.record_id());
        add(Key::Provenance, if self.is_approved() { "authored" } else { "drafted" });
        add(Key::Title, &self.title);
        add(Key::Severity, &self.severity);
        add(Key::Dont, &self.bad_pattern);
        add(Key::Do, &self.good_pattern);
        add(Key::Fix, &self.fix_hint);
        let Anchors { files, symbols, commands, error_signatures, dependencies } = &self.anchors;
        let lists = [
            (Key::File, files),
            (Key::Symbol, symbols),
            (Key::Command, commands),
            (Key::Error, error_signatures),
        ];
        for (key, values) in lists {
            for value in values {
                add(key, value);
            }
        }
        for dependency in dependencies.iter().filter(|dependency| !dependency.name.is_empty()) {
            add(Key::Dependency, &dependency.to_string());
        }
        Block::new(&all)
    }

    /// Whether any text that a reader can be given tries to take over the reader.
    pub fn is_hostile(&self) -> bool {
        let Self { id, slug, applicability, review, verifier, lifecycle, body, .. } = self;
        let command = verifier.argv.join(" ");
        let outside_the_block = [
            id,
            slug,
            applicability,
            body,
            &review.status,
            &review.reviewer,
            &review.rationale,
            &command,
            &verifier.result,
            &verifier.exception,
            &lifecycle.rationale,
        ];
        self.block().is_hostile() || outside_the_block.iter().any(|text| screen::is_hostile(text))
    }
}
