//! Records and guard matches as text.

use git_scars::protocol::Key;
use git_scars::retrieve::{Happening, Shown};
use git_scars::text::clip;
use git_scars::{Confidence, Freshness, Grade, Kind, Lifecycle, Match, MatchKind, Record};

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
    let subject = record.subject.as_deref().map(|subject| clip(subject, 50));
    let origin = [date.as_deref(), record.commits.first().map(|id| short(id)), subject.as_deref()];
    page.line(Tone::Quiet, origin.into_iter().flatten().map(|part| format!("  {part}")).collect::<String>());
}

fn withheld(page: &mut Page, id: &str) {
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
        &[(Key::Dont, Tone::Bad, "don't"), (Key::Do, Tone::Good, "do"), (Key::Fix, Tone::Good, "fix")],
    );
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

fn story(page: &mut Page, story: &[Happening]) {
    for step in story {
        let date = step.date.map_or("not committed".to_owned(), |date| date.date_naive().to_string());
        let facts = [date, step.commit.map(|commit| commit.short()).unwrap_or_default(), step.who.clone()];
        let facts = facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(", ");
        let text = if step.reason.is_empty() { facts } else { format!("{facts}: {}", step.reason) };
        page.field(Tone::Accent, step.deed.as_str(), &text);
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
        ("writer", record.writer.clone().unwrap_or_default()),
        ("successor", record.superseded_by.join(", ")),
    ];
    if let Some(file) = &record.file {
        let command = super::command_line(&file.verifier);
        facts.extend([
            ("applies", file.applicability.clone()),
            ("review", format!("{} {}", file.review, file.reviewer)),
            ("verifier", command),
            ("proof", file.verifier_result.clone()),
            ("record id", record.record_id.clone()),
            ("file", file.path.clone()),
        ]);
    }
    for (label, text) in facts.iter().filter(|(_, text)| !text.trim().is_empty()) {
        page.field(Tone::Quiet, label, text);
    }
}

/// Everything that is known of a record.
pub fn full(page: &mut Page, whole: &Shown) {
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

/// What a match says the proposal goes against.
pub fn objection(kind: MatchKind) -> &'static str {
    match kind {
        MatchKind::Reversal => "undoes",
        MatchKind::Revival => "ruled out",
        _ => kind.as_str(),
    }
}

/// Matches that fail nothing, a line each.
pub fn weak_matches(page: &mut Page, matches: &[Match]) {
    if !matches.is_empty() {
        page.gap().line(Tone::Quiet, "Only advice, with less evidence:");
    }
    for found in matches {
        let place = format!("{}:{}", found.path.as_deref().unwrap_or("proposal"), found.line.unwrap_or(1));
        let what = match found.kind {
            _ if found.grade == Grade::Blocked => "may go against".to_owned(),
            MatchKind::Pattern if found.confidence == Confidence::Low => {
                format!("has `{}`, outside the anchors of", found.against)
            }
            MatchKind::Pattern => format!("is about `{}`, the pattern of", found.against),
            MatchKind::Reversal => format!("may undo \"{}\", of", found.against),
            _ => format!("may be \"{}\", ruled out by", found.against),
        };
        page.put(Tone::Plain, format_args!("  {place}  "))
            .line(Tone::Quiet, format_args!("{what} {}", found.record_id));
    }
}

pub fn matches(page: &mut Page, matches: &[Match]) {
    for found in matches {
        let line = found.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = format!("{}{line}", found.path.as_deref().unwrap_or("proposal"));
        page.gap().put(Tone::Strong, place).put(Tone::Bad, format_args!("  {}  ", found.kind));
        page.put(Tone::Plain, &found.record_id).put(tone(found.grade), format_args!("  {}", found.grade));
        let commit = found.commits.first().map(|id| format!("  {}", short(id))).unwrap_or_default();
        page.line(Tone::Quiet, format_args!("{commit}  {} confidence", found.confidence));
        if found.grade == Grade::Blocked {
            withheld(page, &found.record_id);
        }
        let fields = [
            (if found.removed { "removes" } else { "found" }, &found.evidence),
            (objection(found.kind), &found.against),
            ("because", &found.reason),
        ];
        for (label, text) in fields.into_iter().filter(|(_, text)| !text.is_empty()) {
            page.field(Tone::Quiet, label, text);
        }
    }
}
