//! Findings for a CI system: SARIF 2.1.0, the workflow commands of GitHub Actions, and GitLab's Code
//! Quality report.

use std::collections::{BTreeSet, HashMap};

use git_scars::Shown;
use git_scars::gate::{Finding, Level};
use serde_json::{Value, json};

use super::findings::message;

/// GitHub's code scanning refuses an upload with more results in a run.
const MOST_RESULTS: usize = 25_000;
/// A message is shown in a small box beside the code.
const LONGEST_MESSAGE: usize = 1000;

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
    let text = Shown::passed(text).clipped(LONGEST_MESSAGE);
    // SARIF reads brackets as links and braces as placeholders.
    let literal = text.replace("](", "] (").replace('{', "{{").replace('}', "}}");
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

fn sarif_result(finding: &Finding, path: &str) -> Value {
    let mut result = json!({
        "ruleId": finding.rule,
        "level": finding.level,
        "message": sarif_message(&message(finding)),
        "locations": [sarif_location(path, finding.line)],
    });
    if let Some(fixed) = &finding.fixed {
        result["relatedLocations"] = json!([sarif_location(&fixed.path, fixed.line)]);
    }
    result
}

fn sarif_notification(text: &str) -> Value {
    json!({ "level": "warning", "message": sarif_message(text) })
}

/// One bad location fails a whole upload, so what has no file becomes a notification.
pub fn sarif(findings: &[Finding], gaps: &[String]) -> Value {
    let mut results = Vec::new();
    let mut notifications = Vec::new();
    for finding in findings {
        match &finding.path {
            Some(path) if results.len() < MOST_RESULTS => results.push(sarif_result(finding, path)),
            Some(_) => {}
            None => notifications.push(sarif_notification(&message(finding))),
        }
    }
    let placed = findings.iter().filter(|finding| finding.path.is_some()).count();
    if placed > MOST_RESULTS {
        notifications.push(sarif_notification(&format!(
            "Only the first {MOST_RESULTS} of {placed} results are listed."
        )));
    }
    notifications.extend(gaps.iter().map(|gap| sarif_notification(gap)));
    let rule_ids: BTreeSet<_> = findings.iter().map(|finding| finding.rule.as_str()).collect();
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
pub fn gitlab(findings: &[Finding]) -> Value {
    let mut repeats = HashMap::new();
    let mut issues = Vec::new();
    for finding @ Finding { rule, level, path, line, .. } in findings {
        let message = message(finding);
        let path = path.as_deref().unwrap_or(git_scars::clone::Setup::SETTINGS_FILE);
        let repeat =
            repeats.entry((rule, path, message.clone())).and_modify(|times| *times += 1).or_insert(0);
        let fingerprint =
            xxhash_rust::xxh3::xxh3_128(format!("{rule}\0{path}\0{message}\0{repeat}").as_bytes());
        issues.push(json!({
            "description": Shown::passed(&message).clipped(LONGEST_MESSAGE),
            "check_name": rule,
            "fingerprint": format!("{fingerprint:032x}"),
            "severity": if *level == Level::Error { "major" } else { "minor" },
            "location": { "path": path, "lines": { "begin": line.max(&1) } },
        }));
    }
    issues.into()
}

pub fn github(findings: &[Finding]) -> String {
    findings.iter().map(workflow_command).collect()
}

fn workflow_command(finding @ Finding { rule, level, path, line, .. }: &Finding) -> String {
    let place = match path {
        Some(path) => format!("file={},line={line},", escape_property(path)),
        None => String::new(),
    };
    format!(
        "::{level} {place}title={}::{}\n",
        escape_property(rule.as_str()),
        escape_message(&self::message(finding))
    )
}

fn escape_message(text: &str) -> String {
    Shown::passed(text).replace('%', "%25").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
