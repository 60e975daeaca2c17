//! What a scan finds, as text and as annotations.

use git_scars::Grade;
use git_scars::gate::{Level, ScanReport, Twin};
use git_scars::text::count;
use git_scars::write::PatternMatch;

use super::annotations::{self, Annotation};
use super::{Page, Tone, records};

/// A list of places on one line names no more than this many.
const MOST_PLACES: usize = 3;

fn fix_name(twin: &Twin) -> String {
    twin.commit.map_or("this fix".to_owned(), |commit| format!("the fix {}", commit.short()))
}

fn twin(page: &mut Page, twin: &Twin) {
    page.gap().put(Tone::Strong, format_args!("{}:{}", twin.path, twin.line));
    page.put(Tone::Caution, format_args!("  lacks {}", fix_name(twin)));
    page.line(
        Tone::Quiet,
        format_args!("  {}  {}", twin.confidence, twin.record_id.as_deref().unwrap_or_default()),
    );
    page.field(Tone::Bad, "here", &twin.evidence);
    let fixed = format!("{}:{}  {}", twin.fixed_path, twin.fixed_line, twin.fixed_evidence);
    page.field(Tone::Good, "fixed", &fixed);
    if twin.grade == Grade::Blocked {
        page.field(Tone::Bad, "withheld", "Its message reads like an attempt to steer a model.");
    }
    for (label, text) in [("fix", &twin.subject), ("because", &twin.reason)] {
        if !text.is_empty() {
            page.field(Tone::Quiet, label, text);
        }
    }
}

pub fn report(page: &mut Page, report: &ScanReport, limit: usize) {
    let (sure, weak): (Vec<_>, Vec<_>) = report
        .patterns
        .iter()
        .take(limit)
        .cloned()
        .partition(|found| found.confidence >= report.min_confidence);
    records::matches(page, &sure);
    let counting = report.twins.iter().take_while(|twin| twin.confidence >= report.min_confidence).count();
    for (position, found) in report.twins.iter().take(limit).enumerate() {
        if position == counting {
            page.gap().line(Tone::Quiet, "With less evidence:");
        }
        twin(page, found);
    }
    records::weak_matches(page, &weak);
    let fixes = format!("{} fix{}", report.fixes, if report.fixes == 1 { "" } else { "es" });
    let found = count(counting, "likely twin");
    let mut summary =
        format!("{fixes} looked for: {found}, and {} with less evidence.", report.twins.len() - counting);
    let longest_list = report.twins.len().max(report.patterns.len());
    if longest_list > limit {
        summary += &format!(" `--limit {longest_list}` shows all.");
    }
    page.gap().line(Tone::Quiet, summary);
}

/// Only what has enough confidence is worth a mark in a review.
pub fn annotations(report: &ScanReport) -> Vec<Annotation> {
    let annotate = |twin: &Twin| Annotation {
        rule: "unfixed_twin".into(),
        level: Level::Warning,
        path: Some(twin.path.clone()),
        line: twin.line,
        message: format!(
            "This looks as {}:{} did before {} [{}]: {}",
            twin.fixed_path,
            twin.fixed_line,
            fix_name(twin),
            twin.grade,
            twin.subject
        ),
        related: Some((twin.fixed_path.clone(), twin.fixed_line)),
    };
    let patterns = report.patterns.iter().filter(|found| found.confidence >= report.min_confidence);
    let twins = report.twins.iter().filter(|twin| twin.confidence >= report.min_confidence);
    patterns.map(annotations::of_match).chain(twins.map(annotate)).collect()
}

/// "a.rs:1, b.rs:2 and 3 more".
pub fn places<'a>(all: impl Iterator<Item = (&'a str, usize)>) -> String {
    let all: Vec<_> = all.map(|(path, line)| format!("{path}:{line}")).collect();
    match all.len().saturating_sub(MOST_PLACES) {
        0 => all.join(", "),
        more => format!("{} and {more} more", all[..MOST_PLACES].join(", ")),
    }
}

/// Where the patterns of a new record match today.
pub fn pattern_matches(page: &mut Page, matches: &[PatternMatch], (has_bad, has_good): (bool, bool)) {
    for (name, is_bad, is_given) in [("bad", true, has_bad), ("good", false, has_good)] {
        let own = matches.iter().filter(|found| found.is_bad == is_bad);
        match places(own.map(|found| (found.path.as_str(), found.line))).as_str() {
            "" if is_given => {
                page.line(Tone::Quiet, format_args!("The {name} pattern matches nowhere today."))
            }
            "" => page,
            list if is_bad => {
                page.line(Tone::Caution, format_args!("The bad pattern matches today at {list}"))
            }
            list => page.line(Tone::Quiet, format_args!("The good pattern matches today at {list}")),
        };
    }
}
