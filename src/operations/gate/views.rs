//! The documented JSON of findings. Each report has its own view of them, whose fields never change.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Finding;
use crate::Grade;

fn list<S: Serializer>(findings: &[Finding], view: fn(&Finding) -> Value, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(findings.iter().map(view))
}

/// As `check` and `lint` give them.
impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let view = json!({
            "rule": self.rule, "level": self.level, "id": self.name(), "grade": self.grade(), "path": self.path,
            "line": self.line, "message": self.reason, "stale": self.is_stale(), "harm": self.rule.is_harm(),
        });
        view.serialize(to)
    }
}

/// The objections of records.
pub fn matches<S: Serializer>(findings: &[Finding], to: S) -> Result<S::Ok, S::Error> {
    let view = |it: &Finding| {
        json!({
            "record_id": it.record_id(), "grade": it.grade(), "commits": it.record.as_ref().map(|record| &record.commits),
            "kind": it.rule.kind(), "confidence": it.confidence, "path": it.path, "line": it.line,
            "evidence": it.evidence, "removed": it.removed, "against": it.against, "reason": it.reason, "advice": it.advice,
        })
    };
    list(findings, view, to)
}

/// The objections of past fixes and reverts.
pub fn precedents<S: Serializer>(findings: &[Finding], to: S) -> Result<S::Ok, S::Error> {
    let view = |it: &Finding| {
        json!({
            "commit": it.commit(), "kind": it.rule.kind(), "path": it.path, "line": it.line,
            "evidence": it.evidence, "removed": it.removed, "precedent": it.precedent, "advice": it.advice,
        })
    };
    list(findings, view, to)
}

pub fn twins<S: Serializer>(findings: &[Finding], to: S) -> Result<S::Ok, S::Error> {
    let view = |it: &Finding| {
        let fixed = it.fixed.as_ref();
        json!({
            "path": it.path, "line": it.line, "evidence": it.evidence, "score": fixed.map(|fixed| fixed.score),
            "confidence": it.confidence, "commit": it.precedent.as_ref().map(|fix| fix.commit),
            "record_id": it.record.as_ref().map(|record| &record.record_id), "grade": it.grade().unwrap_or(Grade::Claim),
            "subject": it.against, "reason": it.reason, "fixed_path": fixed.map(|fixed| &fixed.path),
            "fixed_line": fixed.map(|fixed| fixed.line), "fixed_evidence": fixed.map(|fixed| &fixed.evidence),
        })
    };
    list(findings, view, to)
}

/// A whole record, with the place where it closes the gate.
pub fn blocking<S: Serializer>(findings: &[Finding], to: S) -> Result<S::Ok, S::Error> {
    let view = |it: &Finding| {
        let mut view = json!(it.record);
        for (field, value) in [("id", json!(it.name())), ("file", json!(it.path)), ("line", json!(it.line))] {
            view[field] = value;
        }
        view
    };
    list(findings, view, to)
}
