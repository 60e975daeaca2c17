//! Findings for a CI system: SARIF 2.1.0, and the workflow commands of GitHub Actions.

use std::collections::BTreeSet;
use std::fmt::Write;

use git_scars::gate::{Enforcement, Finding, Findings, Level};
use git_scars::text::{clip, neutralise};
use git_scars::{Grade, GuardReport, Match};
use serde_json::{Value, json};

use super::records::objection;

pub struct Annotation {
    pub rule: String,
    pub level: Level,
    /// A file in the repository, if there is one to point at.
    pub path: Option<String>,
    pub line: usize,
    pub message: String,
}

fn labelled(id: &str, grade: Grade, text: &str) -> String {
    format!("{id} [{grade}]: {}", if grade == Grade::Blocked { "its text is withheld" } else { text })
}

pub fn of_findings(report: &Findings) -> Vec<Annotation> {
    let annotate = |finding: &Finding| Annotation {
        rule: finding.rule.to_owned(),
        level: finding.level,
        path: Some(finding.path.clone()),
        line: finding.line,
        message: finding
            .id
            .as_ref()
            .zip(finding.grade)
            .map_or(finding.message.clone(), |(id, grade)| labelled(id, grade, &finding.message)),
    };
    report.findings.iter().map(annotate).collect()
}

pub fn of_enforcement(report: &Enforcement, require_approval: bool) -> Vec<Annotation> {
    let blocking = report.blocking.iter().map(|blocking| {
        let record = &blocking.record;
        let message = labelled(&blocking.id, record.grade, record.lesson());
        Annotation {
            rule: "blocking_scar".into(),
            level: Level::Error,
            path: blocking.file.clone(),
            line: blocking.line,
            message,
        }
    });
    let approval = report.approval.required.then(|| Annotation {
        rule: "approval_required".into(),
        level: if require_approval { Level::Error } else { Level::Warning },
        path: None,
        line: 1,
        message: report.approval.describe(),
    });
    blocking.chain(approval).collect()
}

pub fn of_guard(report: &GuardReport) -> Vec<Annotation> {
    let annotate = |found: &Match| Annotation {
        rule: format!("guard_{}", found.kind),
        level: if found.grade == Grade::Directive { Level::Error } else { Level::Warning },
        path: found.path.clone(),
        line: found.line.unwrap_or(1),
        message: labelled(
            &found.record_id,
            found.grade,
            &format!("{}: {}. {}", objection(found.kind), found.against, found.reason),
        ),
    };
    report
        .matches
        .iter()
        .map(annotate)
        .chain(report.precedents.iter().map(super::precedents::annotation))
        .collect()
}

fn uri(path: &str) -> String {
    path.bytes().fold(String::new(), |mut uri, byte| {
        let _ = if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            uri.write_char(byte.into())
        } else {
            write!(uri, "%{byte:02X}")
        };
        uri
    })
}

/// One bad location fails a whole upload, so what has no file becomes a notification.
pub fn sarif(annotations: &[Annotation], gaps: &[String]) -> Value {
    // SARIF reads brackets as links and braces as placeholders.
    let message = |text: &str| json!({ "text": neutralise(&clip(text, 1000)).replace("](", "] (").replace('{', "{{").replace('}', "}}") });
    let rule = |id: &String| {
        let text = json!({ "text": format!("git scars: {}", id.replace('_', " ")) });
        let help = json!({ "text": "`git scars show ID` prints the record that the message names." });
        json!({ "id": id, "shortDescription": text, "fullDescription": text, "help": help })
    };
    let result = |annotation: &Annotation| {
        let place = json!({ "artifactLocation": { "uri": uri(annotation.path.as_ref()?) }, "region": { "startLine": annotation.line.max(1) } });
        Some(json!({
            "ruleId": annotation.rule, "level": annotation.level, "message": message(&annotation.message),
            "locations": [{ "physicalLocation": place }],
        }))
    };
    let unplaced = annotations
        .iter()
        .filter(|annotation| annotation.path.is_none())
        .map(|annotation| &annotation.message);
    let notifications: Vec<_> =
        unplaced.chain(gaps).map(|text| json!({ "level": "warning", "message": message(text) })).collect();
    let rules: Vec<_> = annotations
        .iter()
        .map(|annotation| &annotation.rule)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(rule)
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "git-scars", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
            "results": annotations.iter().filter_map(result).take(25_000).collect::<Vec<_>>(),
        }],
    })
}

pub fn github(annotations: &[Annotation]) -> String {
    let data = |text: &str| neutralise(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = |Annotation { rule, level, path, line, message }: &Annotation| {
        let place =
            path.as_ref().map(|path| format!("file={},line={line},", property(path))).unwrap_or_default();
        format!("::{level} {place}title={}::{}\n", property(rule), data(message))
    };
    annotations.iter().map(line).collect()
}
