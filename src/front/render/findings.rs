//! Findings as text, and the reports that are made of them.

use git_scars::clone::LateAdvice;
use git_scars::gate::{Enforcement, Finding, Findings, Level, PushReport, Rule, ScanReport};
use git_scars::text::count;
use git_scars::{Confidence, Grade};

use super::{Page, Tone, precedents, records};

/// What a finding says that the code does, before the name of its source.
pub fn verb(rule: Rule) -> &'static str {
    match rule {
        Rule::Reversal => "undoes",
        Rule::Revival => "ruled out",
        Rule::Retry => "tries again what was reverted in",
        Rule::Undo => "undoes the fix",
        Rule::Drop => "drops the lines of the fix",
        Rule::Lost => "loses the fix",
        Rule::AtStake => "is in conflict over the fix",
        Rule::Sequel => "lacks the sequel",
        Rule::UnfixedTwin => "may lack the fix",
        Rule::MissingFix => "lacks the fix",
        _ => rule.kind(),
    }
}

/// A finding in a sentence or two, for a box beside the code.
pub fn message(found: &Finding) -> String {
    let Finding { against, reason, rule, .. } = found;
    let (verb, grade) = (verb(*rule), found.grade().unwrap_or(Grade::Claim));
    let commit = found.commit().map(|commit| commit.short()).unwrap_or_default();
    let text = match (&found.fixed, &found.precedent, found.name()) {
        (Some(fixed), ..) => {
            format!(
                "This looks as {}:{} did before the fix {commit} [{grade}]: {against}",
                fixed.path, fixed.line
            )
        }
        (_, Some(_), _) => format!("This {verb} {commit} [{grade}]: {against}. {reason}"),
        (_, _, Some(name)) if found.is_blocked() => format!("{name} [{grade}]: its text is withheld"),
        (_, _, Some(name)) if rule.is_objection() && found.record.is_some() => {
            format!("{name} [{grade}]: {verb}: {against}. {reason}")
        }
        (_, _, Some(name)) if found.record.is_some() => format!("{name} [{grade}]: {reason}"),
        _ => reason.to_string(),
    };
    format!("{} {}", text.trim_end(), found.advice).trim_end().to_owned()
}

/// The same, for where the code is not in sight.
pub fn with_place(found: &Finding) -> String {
    format!("{}: {}", found.place(), message(found))
}

/// Which command a finding makes fail, and why.
pub fn closed_gate(found: &Finding) -> String {
    let name = found.name().unwrap_or_default();
    match found.rule {
        Rule::BlockingScar => format!("`git scars enforce` stops at the serious scar {name}"),
        Rule::ApprovalRequired => {
            format!("{}, so `git scars enforce --require-approval` stops", found.reason)
        }
        _ if !found.is_stale() => format!("`git scars enforce` stops: {}", message(found)),
        _ => format!("`git scars check` stops at {name}: {}", found.reason),
    }
}

fn fields(page: &mut Page, fields: &[(&str, &str)]) {
    for (label, text) in fields.iter().filter(|(_, text)| !text.is_empty()) {
        page.field(Tone::Quiet, label, text);
    }
}

pub fn finding(page: &mut Page, found: &Finding) {
    let evidence = (if found.removed { "removes" } else { "found" }, found.evidence.as_str());
    let commit = found.commit().map(|commit| commit.short()).unwrap_or_default();
    if let Some(fixed) = &found.fixed {
        page.gap()
            .put(Tone::Strong, found.place())
            .put(Tone::Caution, format_args!("  {} {commit}", verb(found.rule)));
        page.line(Tone::Quiet, format_args!("  {}  {}", found.confidence, found.name().unwrap_or_default()));
        page.field(Tone::Bad, "here", &found.evidence);
        page.field(Tone::Good, "fixed", &format!("{}:{}  {}", fixed.path, fixed.line, fixed.evidence));
        if found.is_blocked() {
            precedents::withheld(page);
        }
        fields(page, &[("fix", &found.against), ("because", &found.reason)]);
    } else if let Some(precedent) = &found.precedent {
        page.gap()
            .put(Tone::Strong, found.place())
            .put(Tone::Caution, format_args!("  {} ", verb(found.rule)));
        page.put(Tone::Plain, commit).line(Tone::Quiet, format_args!("  {}", precedent.date.date_naive()));
        fields(page, &[evidence]);
        precedents::story(page, precedent);
    } else if let Some(record) = found.record.as_ref().filter(|_| found.rule.is_objection()) {
        page.gap().put(Tone::Strong, found.place()).put(Tone::Bad, format_args!("  {}  ", found.rule.kind()));
        page.put(Tone::Plain, record.name())
            .put(records::tone(record.grade), format_args!("  {}", record.grade));
        let gap = if commit.is_empty() { "" } else { "  " };
        page.line(Tone::Quiet, format_args!("{gap}{commit}  {} confidence", found.confidence));
        if found.is_blocked() {
            records::withheld(page, &record.record_id);
        }
        fields(page, &[evidence, (verb(found.rule), &found.against), ("because", &found.reason)]);
    } else {
        let tone = if found.level == Level::Error { Tone::Bad } else { Tone::Caution };
        page.put(Tone::Strong, format_args!("{}: ", found.place())).put(tone, found.level);
        page.line(Tone::Quiet, format_args!(" {}  {}", found.rule, found.name().unwrap_or_default()));
        page.quote(Tone::Plain, &found.reason);
    }
    fields(page, &[("note", &found.advice)]);
}

pub fn list<'f>(page: &mut Page, findings: impl IntoIterator<Item = &'f Finding>) {
    // A fix that was picked onto another branch has two commits, and one story.
    let mut told = std::collections::HashSet::new();
    for found in findings {
        if found.precedent.is_none() || told.insert((&found.against, &found.path, found.line)) {
            finding(page, found);
        }
    }
}

/// The same for a page that has more to say. Of the past fixes and reverts, only the first few are listed.
pub fn shortened<'f>(page: &mut Page, findings: impl IntoIterator<Item = &'f Finding>) {
    const MOST_PRECEDENTS: usize = 10;
    let (precedents, others): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| it.precedent.is_some());
    list(page, others.into_iter().chain(precedents.iter().copied().take(MOST_PRECEDENTS)));
    if precedents.len() > MOST_PRECEDENTS {
        let more = count(precedents.len() - MOST_PRECEDENTS, "more objection");
        page.gap()
            .line(Tone::Quiet, format_args!("`git scars guard` shows {more} of past fixes and reverts."));
    }
}

pub fn late(page: &mut Page, late_advice: &[LateAdvice]) {
    for advice in late_advice {
        page.gap().put(Tone::Strong, format_args!("Late advice on {}", advice.commit.short()));
        page.line(Tone::Quiet, format_args!("  {}", advice.subject));
        for remark in &advice.remarks {
            page.field(Tone::Caution, "advice", remark);
        }
        page.gap();
    }
}

/// Objections that fail nothing, a line each.
pub fn weak(page: &mut Page, findings: &[Finding]) {
    if !findings.is_empty() {
        page.gap().line(Tone::Quiet, "Only advice, with less evidence:");
    }
    for found in findings {
        let what = match found.rule {
            _ if found.is_blocked() => "may go against".to_owned(),
            Rule::Pattern if found.confidence == Confidence::Low => {
                format!("has `{}`, outside the anchors of", found.against)
            }
            Rule::Pattern => format!("is about `{}`, the pattern of", found.against),
            Rule::Reversal => format!("may undo \"{}\", of", found.against),
            Rule::Revival => format!("may be \"{}\", ruled out by", found.against),
            rule => format!("may be a {} of", rule.kind()),
        };
        page.put(Tone::Plain, format_args!("  {}  ", found.place()));
        page.line(Tone::Quiet, format_args!("{what} {}", found.name().unwrap_or_default()));
    }
}

pub fn check(page: &mut Page, report: &Findings) {
    list(page, &report.findings);
    let errors = report.findings.iter().filter(|finding| finding.level == Level::Error).count();
    let warnings = count(report.findings.len() - errors, "warning");
    page.gap().line(
        Tone::Quiet,
        format_args!("{} checked: {}, {warnings}", count(report.checked, "scar"), count(errors, "error")),
    );
}

pub fn enforcement(page: &mut Page, report: &Enforcement) {
    for found in &report.blocking {
        let Some(record) = found.record.as_ref().filter(|_| found.rule == Rule::BlockingScar) else {
            finding(page, found);
            continue;
        };
        records::brief(page, record, None);
        if let Some(file) = record.file.as_ref().filter(|file| !file.verifier.is_empty()) {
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

pub fn push(page: &mut Page, report: &PushReport) {
    for verdict in &report.refs {
        for fault in &verdict.faults {
            page.put(Tone::Strong, format_args!("{}: ", verdict.name)).line(Tone::Bad, fault);
        }
        if !verdict.findings.is_empty() {
            shortened(page.gap().line(Tone::Strong, format_args!("{}:", verdict.name)), &verdict.findings);
        }
        for gap in &verdict.gaps {
            page.put(Tone::Caution, "not seen: ").say(gap);
        }
    }
    if report.refused {
        page.gap().line(Tone::Bad, "git scars refuses this push.");
        if let Some(advice) = report.refs.iter().find_map(|verdict| verdict.advice.as_ref()) {
            page.say(advice);
        }
    }
}

pub fn scan(page: &mut Page, report: &ScanReport, limit: Option<usize>) {
    const MOST_FINDINGS: usize = 20;
    let counts = |found: &Finding| found.confidence >= report.min_confidence;
    let (sure, unsure): (Vec<_>, Vec<_>) =
        report.patterns.iter().take(limit.unwrap_or(MOST_FINDINGS)).cloned().partition(counts);
    list(page, &sure);
    let likely = report.twins.iter().take_while(|twin| counts(twin)).count();
    // Among the twins of many fixes, those with less evidence are nearly all chance.
    let most_twins =
        limit.unwrap_or(if report.fixes > 1 { likely.min(MOST_FINDINGS) } else { MOST_FINDINGS });
    for (position, twin) in report.twins.iter().take(most_twins).enumerate() {
        if position == likely {
            page.gap().line(Tone::Quiet, "With less evidence:");
        }
        finding(page, twin);
    }
    weak(page, &unsure);
    let (fixes, others) = (count(report.fixes, "fix"), report.twins.len() - likely);
    let mut summary =
        format!("{fixes} looked for: {}, and {others} with less evidence.", count(likely, "likely twin"));
    let longest_list = report.twins.len().max(report.patterns.len());
    if report.twins.len() > most_twins || report.patterns.len() > sure.len() + unsure.len() {
        summary += &format!(" `--limit {longest_list}` shows all.");
    }
    page.gap().line(Tone::Quiet, summary);
}
