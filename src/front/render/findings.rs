//! The reports of the gates and of recall as text.

use git_scars::gate::{Enforcement, Finding, Findings, Level};
use git_scars::retrieve::Recollection;
use git_scars::text::count;

use super::{Page, Tone, records};

pub fn finding(page: &mut Page, finding: &Finding) {
    let tone = if finding.level == Level::Error { Tone::Bad } else { Tone::Caution };
    page.put(Tone::Strong, format_args!("{}:{}: ", finding.path, finding.line)).put(tone, finding.level);
    page.line(Tone::Quiet, format_args!(" {}  {}", finding.rule, finding.id.as_deref().unwrap_or_default()));
    page.quote(Tone::Plain, &finding.message);
}

pub fn findings(page: &mut Page, report: &Findings) {
    report.findings.iter().for_each(|item| finding(page, item));
    let errors = report.findings.iter().filter(|finding| finding.level == Level::Error).count();
    let warnings = count(report.findings.len() - errors, "warning");
    page.gap().line(
        Tone::Quiet,
        format_args!("{} checked: {}, {warnings}", count(report.checked, "scar"), count(errors, "error")),
    );
}

pub fn enforcement(page: &mut Page, report: &Enforcement) {
    for blocking in &report.blocking {
        records::brief(page, &blocking.record, None);
        if let Some(file) = blocking.record.file.as_ref().filter(|file| !file.verifier.is_empty()) {
            page.field(Tone::Quiet, "verify", &super::command_line(&file.verifier));
        }
    }
    if report.approval.required {
        page.gap().line(Tone::Caution, report.approval.describe());
    }
    match report.blocking.len() {
        0 => page.gap().line(Tone::Quiet, "No scar blocks this."),
        n => page.gap().line(Tone::Bad, format_args!("Blocked by {}.", count(n, "scar"))),
    };
}

pub fn recollection(page: &mut Page, report: &Recollection) {
    let failure = &report.failure;
    failure.signatures.iter().take(5).fold(&mut *page, |page, text| page.field(Tone::Bad, "failure", text));
    for (label, clues) in [("files", &failure.files), ("symbols", &failure.symbols)]
        .into_iter()
        .filter(|(_, clues)| !clues.is_empty())
    {
        page.field(Tone::Quiet, label, &clues.join(", "));
    }
    for result in &report.results {
        records::brief(page, &result.record, None);
        let score = format!("{} {}; anchors {}", result.score, result.explanation, result.freshness);
        page.field(Tone::Quiet, "score", &score);
    }
    if report.results.is_empty() {
        page.gap()
            .line(Tone::Quiet, format_args!("No record reaches a score of {}.", report.query.threshold));
    }
}
