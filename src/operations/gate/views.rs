//! The documented JSON of findings. Each report has its own view of them, whose fields never change.

use serde::{Serialize, Serializer};

use super::{Finding, Level, Rule};
use crate::{CommitId, Confidence, Grade, Precedent};

/// Writes findings in one of the views below.
pub fn list<'f, View: From<&'f Finding> + Serialize, S: Serializer>(
    findings: &'f [Finding],
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_seq(findings.iter().map(View::from))
}

/// A finding as `check` and `lint` give it.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Checked<'f> {
    rule: Rule,
    level: Level,
    /// The name of its record.
    id: Option<&'f str>,
    grade: Option<Grade>,
    path: Option<&'f str>,
    line: usize,
    message: &'f str,
    advice: &'f str,
    /// Whether it is a stale anchor that closes the gate.
    stale: bool,
    /// Whether it is evidence that a scar's bug is back.
    harm: bool,
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { rule, level, path, line, reason, .. } = self;
        let (id, grade, stale, harm) = (self.name(), self.grade(), self.is_stale(), rule.is_harm());
        Checked {
            rule: *rule,
            level: *level,
            id,
            grade,
            path: path.as_deref(),
            line: *line,
            message: reason,
            advice: &self.advice,
            stale,
            harm,
        }
        .serialize(to)
    }
}

/// The objection of a record.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Match<'f> {
    record_id: &'f str,
    grade: Option<Grade>,
    commits: Option<&'f [String]>,
    /// `pattern`, `reversal` or `revival`.
    kind: &'f str,
    confidence: Confidence,
    path: Option<&'f str>,
    line: usize,
    /// The line that shows it.
    evidence: &'f str,
    /// Whether the change removes that line.
    removed: bool,
    against: &'f str,
    reason: &'f str,
    advice: &'f str,
}

impl<'f> From<&'f Finding> for Match<'f> {
    fn from(it: &'f Finding) -> Self {
        Self {
            record_id: it.record_id(),
            grade: it.grade(),
            commits: it.record.as_ref().map(|record| &record.commits[..]),
            kind: it.rule.kind(),
            confidence: it.confidence,
            path: it.path.as_deref(),
            line: it.line,
            evidence: &it.evidence,
            removed: it.removed,
            against: &it.against,
            reason: &it.reason,
            advice: &it.advice,
        }
    }
}

/// The objection of a past fix or revert.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Objection<'f> {
    commit: Option<CommitId>,
    /// `retry`, `undo`, `drop`, `lost`, `at_stake` or `sequel`.
    kind: &'f str,
    path: Option<&'f str>,
    line: usize,
    /// The line that shows it.
    evidence: &'f str,
    /// Whether the change removes that line.
    removed: bool,
    precedent: Option<&'f Precedent>,
    advice: &'f str,
}

impl<'f> From<&'f Finding> for Objection<'f> {
    fn from(it: &'f Finding) -> Self {
        Self {
            commit: it.commit(),
            kind: it.rule.kind(),
            path: it.path.as_deref(),
            line: it.line,
            evidence: &it.evidence,
            removed: it.removed,
            precedent: it.precedent.as_ref(),
            advice: &it.advice,
        }
    }
}

/// Code that still looks as some fixed code did before its fix.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Twin<'f> {
    path: Option<&'f str>,
    line: usize,
    evidence: &'f str,
    /// From 0 to 100.
    score: Option<u32>,
    confidence: Confidence,
    commit: Option<CommitId>,
    record_id: Option<&'f str>,
    grade: Grade,
    subject: &'f str,
    reason: &'f str,
    fixed_path: Option<&'f str>,
    fixed_line: Option<usize>,
    fixed_evidence: Option<&'f str>,
}

impl<'f> From<&'f Finding> for Twin<'f> {
    fn from(it: &'f Finding) -> Self {
        let fixed = it.fixed.as_ref();
        Self {
            path: it.path.as_deref(),
            line: it.line,
            evidence: &it.evidence,
            score: fixed.map(|fixed| fixed.score),
            confidence: it.confidence,
            commit: it.precedent.as_ref().map(|fix| fix.commit),
            record_id: it.record.as_ref().map(|record| record.record_id.as_str()),
            grade: it.grade().unwrap_or(Grade::Claim),
            subject: &it.against,
            reason: &it.reason,
            fixed_path: fixed.map(|fixed| fixed.path.as_str()),
            fixed_line: fixed.map(|fixed| fixed.line),
            fixed_evidence: fixed.map(|fixed| fixed.evidence.as_str()),
        }
    }
}

/// A whole record, with the place where it closes the gate.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Blocking<'f> {
    rule: Rule,
    id: Option<&'f str>,
    file: Option<&'f str>,
    line: usize,
    message: &'f str,
    /// Without its own `file`.
    #[serde(flatten)]
    #[cfg_attr(test, schemars(with = "crate::Record"))]
    record: serde_json::Map<String, serde_json::Value>,
}

impl<'f> From<&'f Finding> for Blocking<'f> {
    fn from(it: &'f Finding) -> Self {
        let mut record = serde_json::json!(it.record).as_object().cloned().unwrap_or_default();
        record.shift_remove("file");
        Self {
            record,
            rule: it.rule,
            id: it.name(),
            file: it.path.as_deref(),
            line: it.line,
            message: &it.reason,
        }
    }
}
