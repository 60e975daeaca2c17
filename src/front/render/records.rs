//! Records as text.

use git_scars::protocol::Key;
use git_scars::retrieve::{Event, RecallReport, Recalled, ShownRecord};
use git_scars::text::some_of;
use git_scars::write::PatternMatch;
use git_scars::{Confidence, Freshness, Grade, Kind, Lifecycle, Record};

use super::{Page, Tone};

pub fn tone(grade: Grade) -> Tone {
    match grade {
        Grade::Directive => Tone::Good,
        Grade::Claim => Tone::Accent,
        _ => Tone::Bad,
    }
}

fn short(commit: &str) -> &str {
    commit.get(..8).unwrap_or(commit)
}

/// The first line: what the record is, then quietly where it comes from.
pub fn heading(page: &mut Page, record: &Record) {
    page.put(Tone::Strong, record.name()).put(tone(record.grade), format_args!("  {}", record.grade));
    let state = Some(record.lifecycle).filter(|state| *state != Lifecycle::Active).map(Lifecycle::as_str);
    let marks = record
        .severity
        .map(|s| s.as_str())
        .into_iter()
        .chain(state)
        .chain(record.flags.iter().map(|f| f.as_str()));
    for mark in marks {
        page.put(Tone::Caution, format_args!("  {mark}"));
    }
    let date = record.date.map(|date| date.date_naive().to_string());
    let subject = record.subject.as_ref().map(|subject| subject.clipped(50));
    let origin = [date.as_deref(), record.commits.first().map(|id| short(id)), subject.as_deref()];
    page.line(Tone::Quiet, origin.into_iter().flatten().map(|part| format!("  {part}")).collect::<String>());
}

pub fn withheld(page: &mut Page, id: &str) {
    let notice = format!("Its text reads like an attempt to steer a model. See `git scars show --raw {id}`");
    page.field(Tone::Bad, "withheld", &notice);
}

/// A record's heading and advice, of one kind or of all.
pub fn brief(page: &mut Page, record: &Record, only: Option<Kind>) {
    heading(page.gap(), record);
    if record.grade == Grade::Blocked && record.trailers.is_empty() {
        return withheld(page, &record.record_id);
    }
    let extra = |page: &mut Page, fields: &[(Key, Tone, &str)]| {
        for (key, tone, label) in fields.iter().filter(|_| only.is_none_or(|kind| kind == Kind::Warn)) {
            if let Some(text) = record.get(*key) {
                page.field(*tone, label, text);
            }
        }
    };
    extra(page, &[(Key::Title, Tone::Quiet, "title")]);
    for advice in record.advice().filter(|advice| only.is_none_or(|kind| kind == advice.kind)) {
        match advice.kind {
            Kind::Limit => page.field(Tone::Accent, "limit", advice.text),
            Kind::RuledOut => page.field(Tone::Bad, "ruled out", advice.text),
            _ => page.field(Tone::Caution, "warn", advice.text),
        };
        if !advice.reason.is_empty() {
            page.field(Tone::Quiet, "  because", advice.reason);
        }
    }
    extra(
        page,
        &[(Key::Dont, Tone::Bad, "bad"), (Key::Do, Tone::Good, "good"), (Key::Fix, Tone::Good, "fix")],
    );
    if let Some(commit) = &record.fix_commit {
        page.field(Tone::Quiet, "fixed by", short(commit));
    }
    extra(page, &[(Key::Expires, Tone::Quiet, "expires")]);
}

/// A record in one line. An alternative on its own would read as the advice.
pub fn one_line(record: &Record) -> String {
    match record.advice().next() {
        Some(advice) if advice.kind == Kind::RuledOut && record.get(Key::Title).is_none() => {
            format!("ruled out: {}", advice.text)
        }
        _ => record.headline().to_owned(),
    }
}

/// A line for each record.
pub fn rows(page: &mut Page, records: &[&Record]) {
    let row = |record: &&Record| {
        let state = Some(record.lifecycle).filter(|state| *state != Lifecycle::Active);
        vec![
            (Tone::Strong, record.name().to_owned()),
            (tone(record.grade), record.grade.to_string()),
            (Tone::Caution, state.map(|state| state.to_string()).unwrap_or_default()),
            (Tone::Plain, one_line(record)),
        ]
    };
    if !records.is_empty() {
        page.gap().table(&records.iter().map(row).collect::<Vec<_>>());
    }
}

fn story(page: &mut Page, story: &[Event]) {
    for step in story {
        let date = step.date.map_or("not committed".to_owned(), |date| date.date_naive().to_string());
        let facts =
            [date, step.commit.map(|commit| commit.short()).unwrap_or_default(), step.who.to_string()];
        let facts = facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(", ");
        let text = if step.reason.is_empty() { facts } else { format!("{facts}: {}", step.reason) };
        page.field(Tone::Accent, step.action.as_str(), &text);
    }
}

/// Everything that a record says.
pub fn details(page: &mut Page, record: &Record, freshness: Option<Freshness>) {
    brief(page, record, None);
    let shown =
        |key: Key| key.is_advice() || matches!(key, Key::Expires | Key::Severity | Key::File | Key::RecordId);
    for trailer in record.trailers.iter().filter(|trailer| !trailer.known().is_some_and(shown)) {
        let label = trailer.key.to_lowercase().replace("x-scar-", "").replace("commitlore-", "");
        page.field(Tone::Quiet, &label, &trailer.value);
    }
    let commits: Vec<_> = record.commits.iter().map(|id| short(id)).collect();
    let mut facts = vec![
        ("paths", record.paths.join(", ")),
        ("anchors", freshness.map(|state| state.to_string()).unwrap_or_default()),
        ("commits", commits.join(", ")),
        ("writer", record.writer.clone().unwrap_or_default().into()),
        ("successor", record.superseded_by.join(", ")),
    ];
    if let Some(file) = &record.file {
        let command = super::command_line(&file.verifier);
        facts.extend([
            ("applies", file.applicability.to_string()),
            ("review", format!("{} {}", file.review, file.reviewer)),
            ("test", command),
            ("proof", file.verifier_result.to_string()),
            ("record id", record.record_id.clone()),
            ("file", file.path.to_string()),
        ]);
    }
    for (label, text) in facts.iter().filter(|(_, text)| !text.trim().is_empty()) {
        page.field(Tone::Quiet, label, text);
    }
}

/// Everything that is known of a record.
pub fn full(page: &mut Page, whole: &ShownRecord) {
    let record = &whole.record;
    details(page, record, whole.freshness);
    page.gap().field(tone(record.grade), record.grade.as_str(), &format!("because {}", whole.grading.reason));
    if let Some(remedy) = &whole.grading.remedy {
        page.field(Tone::Quiet, "to raise", remedy);
    }
    story(page, &whole.story);
    if let Some(file) = record.file.as_ref().filter(|file| !file.body.is_empty()) {
        page.gap().quote(Tone::Plain, &file.body);
    }
}

pub fn recall_report(page: &mut Page, report: &RecallReport) {
    let (failure, precedents) = (&report.failure, super::precedents::lacked(page, &report.precedents));
    failure.signatures.iter().take(5).fold(&mut *page, |page, text| page.field(Tone::Bad, "failure", text));
    for (label, clues) in [("files", &failure.files), ("symbols", &failure.symbols)] {
        if !clues.is_empty() {
            page.field(Tone::Quiet, label, &clues.join(", "));
        }
    }
    let is_doubted =
        |result: &Recalled| result.fit.as_ref().is_some_and(|fit| fit.confidence == Confidence::Low);
    let has_nearest = !(report.results.is_empty() && report.precedents.is_empty());
    if report.suspects.iter().all(|it| it.commit.is_far_fetched())
        && report.results.iter().all(is_doubted)
        && (has_nearest || !report.unknown_words.is_empty())
    {
        super::precedents::admit_doubt(page, &report.precedents, &report.unknown_words);
    }
    for result in &report.results {
        brief(page, &result.record, None);
        super::precedents::fit(page, result.fit.as_ref());
        let score = format!("{} {}; anchors {}", result.score, result.explanation, result.freshness);
        page.field(Tone::Quiet, "score", &score);
    }
    super::precedents::list(page, precedents);
    if report.more_precedents && report.failure.signatures.is_empty() && report.suspects.is_empty() {
        page.gap().line(Tone::Quiet, format_args!("`--top-k {}` shows more.", report.query.top_k * 3));
    }
    super::precedents::suspects(page, &report.suspects, &report.precedents);
    if report.results.is_empty() && report.precedents.is_empty() && report.suspects.is_empty() {
        page.gap().line(Tone::Quiet, "No record or past fix fits.");
    }
}

/// Where the patterns of a new record match today.
pub fn pattern_matches(page: &mut Page, matches: &[PatternMatch], (has_bad, has_good): (bool, bool)) {
    for (name, is_bad, is_given) in [("bad", true, has_bad), ("good", false, has_good)] {
        let own = matches.iter().filter(|found| found.is_bad == is_bad);
        let places = some_of(own.map(|found| format!("{}:{}", found.path, found.line)));
        if !places.is_empty() {
            let tone = if is_bad { Tone::Caution } else { Tone::Quiet };
            page.line(tone, format_args!("The {name} pattern matches today at {places}"));
        } else if is_given {
            page.line(Tone::Quiet, format_args!("The {name} pattern matches nowhere today."));
        }
    }
}
