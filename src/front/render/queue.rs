//! What waits for review, as text.

use git_scars::Shown;
use git_scars::scars::{Concern, Waiting};
use git_scars::text::count;

use super::{Page, Tone, records};

/// So much of a diff leaves room on a screen for the record above it.
const DIFF_LINES: usize = 16;

fn concerns(item: &Waiting) -> String {
    item.concerns.iter().map(|concern| concern.label()).collect::<Vec<_>>().join(", ")
}

fn tone(item: &Waiting) -> Tone {
    if item.concerns.contains(&Concern::Harmed) { Tone::Bad } else { Tone::Caution }
}

pub fn diff(page: &mut Page, diff: &str, most: usize) {
    let lines: Vec<_> =
        diff.lines().filter(|line| !line.starts_with("--- ") && !line.starts_with("diff --git")).collect();
    for line in lines.iter().take(most) {
        match line.strip_prefix("+++ ") {
            Some(file) => page.quote(Tone::Strong, file.strip_prefix("b/").unwrap_or(file)),
            None if line.starts_with('+') => page.quote(Tone::Good, line),
            None if line.starts_with('-') => page.quote(Tone::Bad, line),
            None => page.quote(Tone::Quiet, line),
        };
    }
    if lines.len() > most {
        page.quote(Tone::Quiet, &format!("… and {}", count(lines.len() - most, "more line")));
    }
}

fn with_evidence(page: &mut Page, item: &Waiting) {
    records::brief(page, &item.record, None);
    if let Some(writer) = &item.record.writer {
        page.field(Tone::Quiet, "writer", writer);
    }
    item.evidence.iter().for_each(|sentence| _ = page.field(tone(item), "note", sentence));
}

/// One record, for a person who is about to decide.
pub fn card(page: &mut Page, item: &Waiting, (number, total): (usize, usize), change: &str) {
    page.end().put(Tone::Quiet, format_args!("── {number} of {total} ── ")).line(tone(item), concerns(item));
    with_evidence(page, item);
    diff(page.gap(), change, DIFF_LINES);
    page.gap();
}

pub fn has_verifier(item: &Waiting) -> bool {
    item.record.file.as_ref().is_some_and(|file| !file.verifier.is_empty())
}

pub fn keys(page: &mut Page, item: &Waiting) {
    let keys = [
        ("a", "approve", true),
        // To decline a draft is to retire it.
        ("n", "decline", item.can_be_declined() && !item.concerns.contains(&Concern::Draft)),
        ("v", "verify", has_verifier(item)),
        ("e", "edit", true),
        ("r", "retire", true),
        ("s", "skip", true),
        ("d", "diff", true),
        ("q", "quit", true),
    ];
    for (key, word, _) in keys.into_iter().filter(|(.., is_offered)| *is_offered) {
        let rest = word.strip_prefix(key).map_or_else(|| format!(" {word}"), str::to_owned);
        page.put(Tone::Accent, format_args!("[{key}]")).put(Tone::Plain, format_args!("{rest}  "));
    }
}

/// A line for each record.
pub fn rows(page: &mut Page, waiting: &[Waiting]) {
    let row = |item: &Waiting| {
        vec![
            (Tone::Strong, item.record.name().to_owned()),
            (tone(item), concerns(item)),
            (Tone::Plain, records::one_line(&item.record)),
        ]
    };
    page.table(&waiting.iter().map(row).collect::<Vec<_>>());
}

/// A row for each record or, with their diffs, all that there is to see.
pub fn list(page: &mut Page, waiting: &[Waiting], diffs: &[Shown]) {
    if diffs.is_empty() {
        rows(page, waiting);
    }
    for (item, change) in waiting.iter().zip(diffs) {
        with_evidence(page, item);
        diff(page.gap(), change, usize::MAX);
    }
    match waiting.len() {
        0 => page.line(Tone::Quiet, "Nothing waits for review."),
        _ if !diffs.is_empty() => page.gap().line(Tone::Quiet, "Add --approve, --decline, --edit or --retire to decide."),
        n => page.gap().line(
            Tone::Quiet,
            format_args!(
                "{n} waiting. `git scars review ID` shows one, and takes --approve, --decline, --edit or --retire."
            ),
        ),
    };
}
