//! What `--json` prints where the library has no report of its own for it.

use git_scars::clone::{FileEdit, HooksStatus, LateAdvice, Probe, Step};
use git_scars::insight::Survey;
use git_scars::journal::{Axis, Reflex};
use git_scars::retrieve::{ChangeReport, RecallReport};
use git_scars::scars::{Outcome, Transition, Waiting};
use git_scars::{Error, ErrorKind, History, RecordId, Sources};
use serde::Serialize;

/// There is no report.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Failed {
    /// What went wrong.
    error: String,
    /// What to do about it.
    hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<History>,
}

impl From<&Error> for Failed {
    fn from(error: &Error) -> Self {
        let history = (error.kind() == ErrorKind::NoRepository).then_some(History::Unavailable);
        Self { error: error.chain(), hint: error.hint().map(str::to_owned), history }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Initialised<'a> {
    pub steps: &'a [Step],
    pub git_hooks: Option<&'a HooksStatus>,
    pub files: &'a [FileEdit],
    pub precedents: Option<&'a Survey>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Removed<'a> {
    pub steps: &'a [Step],
    pub files: &'a [FileEdit],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Status<'a> {
    pub change: &'a ChangeReport,
    /// The records that will go onto the next commit.
    pub pending: &'a [RecordId],
    pub waiting: &'a [Waiting],
    /// What is wrong with the set-up.
    pub setup: &'a [Probe],
    /// What the hooks had no time to say. It is given once.
    pub late_advice: &'a [LateAdvice],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Healed<'a> {
    pub command: &'a [String],
    pub exit_code: Option<i32>,
    pub success: bool,
    pub triage: Option<&'a RecallReport>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReflexChecked<'a> {
    #[serde(flatten)]
    pub reflex: &'a Reflex,
    pub blocked: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TaskChecked<'a> {
    #[serde(flatten)]
    pub reflex: &'a Reflex,
    pub approved: bool,
    pub failures: Vec<FailedAxis<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FailedAxis<'a> {
    pub axis: Axis,
    pub reason: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Reaffirmed<'a> {
    pub reaffirmed: &'a [Transition],
    pub refused: &'a [Refused<'a>],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Refused<'a> {
    pub id: &'a str,
    pub error: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Reviewed<'a> {
    pub done: &'a [Transition],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReviewQueue<'a> {
    #[serde(flatten)]
    pub sources: &'a Sources,
    pub waiting: Vec<ToReview<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ToReview<'a> {
    #[serde(flatten)]
    pub item: &'a Waiting,
    /// The change that it is about, as a unified diff.
    pub diff: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Synced<'a> {
    #[serde(flatten)]
    pub sources: &'a Sources,
    pub files: &'a [FileEdit],
}

/// A verification that was stopped on request.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Stopped<'a> {
    pub id: Option<&'a str>,
    pub result: Outcome,
    pub detail: &'a str,
}

/// An edit that changed nothing.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Unedited<'a> {
    pub id: &'a str,
    pub written: (),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Appended<'a> {
    pub id: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Discarded {
    pub discarded: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NoRemote {
    pub remote: (),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Wrote {
    pub path: String,
}

impl Wrote {
    pub fn to(path: &std::path::Path) -> Self {
        Self { path: path.to_string_lossy().into_owned() }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Exported {
    pub count: usize,
    /// How many were left out, for blocked text or a secret.
    pub withheld: usize,
    #[serde(flatten)]
    pub file: Wrote,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Version {
    pub version: &'static str,
}

/// What `demo` prints before each command's own report.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DemoStep<'a> {
    pub remark: &'a str,
    pub arguments: &'a [&'a str],
}
