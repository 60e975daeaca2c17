//! Findings for a CI system: SARIF 2.1.0, the workflow commands of GitHub Actions, and GitLab's Code
//! Quality report.

use std::collections::{BTreeSet, HashMap};

use git_scars::gate::{Enforcement, Finding, Findings, Level};
use git_scars::text::{clip, neutralise};
use git_scars::{Grade, GuardReport, Match};
use serde_json::{Value, json};

use super::records::objection;

/// GitHub's code scanning refuses an upload with more results in a run.
const MOST_RESULTS: usize = 25_000;
/// A message is shown in a small box beside the code.
const LONGEST_MESSAGE: usize = 1000;

pub struct Annotation {
    pub rule: String,
    pub level: Level,
    /// A file in the repository, if there is one to point at.
    pub path: Option<String>,
    pub line: usize,
    pub message: String,
    /// Another file and line that the message is about.
    pub related: Option<(String, usize)>,
}

fn labelled(id: &str, grade: Grade, text: &str) -> String {
    format!("{id} [{grade}]: {}", if grade == Grade::Blocked { "its text is withheld" } else { text })
}

pub fn of_finding(finding: &Finding) -> Annotation {
    Annotation {
        rule: finding.rule.to_owned(),
        level: finding.level,
        path: Some(finding.path.clone()),
        line: finding.line,
        message: match (&finding.id, finding.grade) {
            (Some(id), Some(grade)) => labelled(id, grade, &finding.message),
            _ => finding.message.clone(),
        },
        related: None,
    }
}

pub fn of_findings(report: &Findings) -> Vec<Annotation> {
    report.findings.iter().map(of_finding).collect()
}

pub fn of_enforcement(report: &Enforcement, require_approval: bool) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    for blocking in &report.blocking {
        annotations.push(Annotation {
            rule: "blocking_scar".into(),
            level: Level::Error,
            path: blocking.file.clone(),
            line: blocking.line,
            message: labelled(&blocking.id, blocking.record.grade, blocking.record.lesson()),
            related: None,
        });
    }
    if report.approval.required {
        annotations.push(Annotation {
            rule: "approval_required".into(),
            level: if require_approval { Level::Error } else { Level::Warning },
            path: None,
            line: 1,
            message: report.approval.describe(),
            related: None,
        });
    }
    annotations
}

pub fn of_match(found: &Match) -> Annotation {
    Annotation {
        rule: format!("guard_{}", found.kind),
        level: if found.grade == Grade::Directive { Level::Error } else { Level::Warning },
        path: found.path.clone(),
        line: found.line.unwrap_or(1),
        message: labelled(
            &found.record_id,
            found.grade,
            &format!("{}: {}. {}", objection(found.kind), found.against, found.reason),
        ),
        related: None,
    }
}

pub fn of_guard(report: &GuardReport) -> Vec<Annotation> {
    report
        .matches
        .iter()
        .map(of_match)
        .chain(report.precedents.iter().map(super::precedents::annotation))
        .collect()
}

/// A path with percent escapes.
pub fn uri(path: &str) -> String {
    let mut uri = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            uri.push(byte.into());
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
}

fn sarif_message(text: &str) -> Value {
    let text = clip(text, LONGEST_MESSAGE);
    // SARIF reads brackets as links and braces as placeholders.
    let literal = neutralise(&text).replace("](", "] (").replace('{', "{{").replace('}', "}}");
    json!({ "text": literal })
}

fn sarif_rule(id: &str) -> Value {
    let text = json!({ "text": format!("git scars: {}", id.replace('_', " ")) });
    let help = json!({ "text": "`git scars show ID` prints the record that the message names." });
    json!({ "id": id, "shortDescription": text, "fullDescription": text, "help": help })
}

fn sarif_location(path: &str, line: usize) -> Value {
    let place = json!({ "artifactLocation": { "uri": uri(path) }, "region": { "startLine": line.max(1) } });
    json!({ "physicalLocation": place })
}

fn sarif_result(annotation: &Annotation, path: &str) -> Value {
    let mut result = json!({
        "ruleId": annotation.rule,
        "level": annotation.level,
        "message": sarif_message(&annotation.message),
        "locations": [sarif_location(path, annotation.line)],
    });
    if let Some((path, line)) = &annotation.related {
        result["relatedLocations"] = json!([sarif_location(path, *line)]);
    }
    result
}

fn sarif_notification(text: &str) -> Value {
    json!({ "level": "warning", "message": sarif_message(text) })
}

/// One bad location fails a whole upload, so what has no file becomes a notification.
pub fn sarif(annotations: &[Annotation], gaps: &[String]) -> Value {
    let mut results = Vec::new();
    let mut notifications = Vec::new();
    for annotation in annotations {
        match &annotation.path {
            Some(path) if results.len() < MOST_RESULTS => results.push(sarif_result(annotation, path)),
            Some(_) => {}
            None => notifications.push(sarif_notification(&annotation.message)),
        }
    }
    notifications.extend(gaps.iter().map(|gap| sarif_notification(gap)));
    let rule_ids: BTreeSet<_> = annotations.iter().map(|annotation| annotation.rule.as_str()).collect();
    let rules: Vec<_> = rule_ids.into_iter().map(sarif_rule).collect();
    let driver = json!({ "name": "git-scars", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": driver },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": notifications }],
            "results": results,
        }],
    })
}

/// GitLab tells a new finding from an old one by its fingerprint, so that leaves out the line.
pub fn gitlab(annotations: &[Annotation]) -> Value {
    let mut repeats = HashMap::new();
    let mut findings = Vec::new();
    for Annotation { rule, level, path, line, message, .. } in annotations {
        let path = path.as_deref().unwrap_or(git_scars::clone::Setup::SETTINGS_FILE);
        let repeat = repeats.entry((rule, path, message)).and_modify(|times| *times += 1).or_insert(0);
        let fingerprint =
            xxhash_rust::xxh3::xxh3_128(format!("{rule}\0{path}\0{message}\0{repeat}").as_bytes());
        findings.push(json!({
            "description": neutralise(&clip(message, LONGEST_MESSAGE)),
            "check_name": rule,
            "fingerprint": format!("{fingerprint:032x}"),
            "severity": if *level == Level::Error { "major" } else { "minor" },
            "location": { "path": path, "lines": { "begin": line.max(&1) } },
        }));
    }
    findings.into()
}

pub fn github(annotations: &[Annotation]) -> String {
    annotations.iter().map(workflow_command).collect()
}

fn workflow_command(Annotation { rule, level, path, line, message, .. }: &Annotation) -> String {
    let place = match path {
        Some(path) => format!("file={},line={line},", escape_property(path)),
        None => String::new(),
    };
    format!("::{level} {place}title={}::{}\n", escape_property(rule), escape_message(message))
}

fn escape_message(text: &str) -> String {
    neutralise(text).replace('%', "%25").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
