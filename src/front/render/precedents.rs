//! Past fixes and reverts as text.

use git_scars::{Grade, Objection, ObjectionKind, Precedent};

use git_scars::gate::Level;
use git_scars::insight::Survey;
use git_scars::text::count;

use super::annotations::Annotation;
use super::{Page, Tone};

/// What an objection says that the change does.
pub fn verb(kind: ObjectionKind) -> &'static str {
    match kind {
        ObjectionKind::Retry => "tries again what was reverted in",
        ObjectionKind::Drop => "drops the lines of the fix",
        _ => "undoes the fix",
    }
}

fn story(page: &mut Page, precedent: &Precedent) {
    if precedent.grade == Grade::Blocked {
        page.field(Tone::Bad, "withheld", "Its message reads like an attempt to steer a model.");
        return;
    }
    page.field(Tone::Caution, precedent.kind.as_str(), &precedent.subject);
    if !precedent.reason.is_empty() {
        page.field(Tone::Quiet, "because", &precedent.reason);
    }
    if let Some(test) = &precedent.test {
        page.field(Tone::Quiet, "test", test);
    }
}

pub fn objections(page: &mut Page, objections: &[Objection]) {
    // A fix that was picked onto another branch has two commits, and one story.
    let mut told = std::collections::HashSet::new();
    for found in
        objections.iter().filter(|found| told.insert((&found.precedent.subject, &found.path, found.line)))
    {
        page.gap().put(Tone::Strong, format_args!("{}:{}", found.path, found.line));
        page.put(Tone::Caution, format_args!("  {} ", verb(found.kind)))
            .put(Tone::Plain, found.commit.short());
        page.line(Tone::Quiet, format_args!("  {}", found.precedent.date.date_naive()));
        if !found.evidence.is_empty() {
            page.field(Tone::Quiet, if found.removed { "removes" } else { "found" }, &found.evidence);
        }
        story(page, &found.precedent);
    }
}

pub fn annotation(found: &Objection) -> Annotation {
    let Precedent { subject, reason, grade, .. } = &found.precedent;
    let message =
        format!("This {} {} [{grade}]: {subject}. {reason}", verb(found.kind), found.commit.short());
    Annotation {
        rule: format!("precedent_{}", found.kind),
        level: Level::Warning,
        path: Some(found.path.clone()),
        line: found.line,
        message: message.trim_end().to_owned(),
        related: None,
    }
}

pub fn list(page: &mut Page, precedents: &[Precedent]) {
    for precedent in precedents {
        let line = precedent.line.map(|line| format!(":{line}")).unwrap_or_default();
        page.gap().put(Tone::Strong, precedent.commit.short()).put(Tone::Accent, "  precedent");
        page.line(Tone::Quiet, format_args!("  {}  {}{line}", precedent.date.date_naive(), precedent.path));
        story(page, precedent);
    }
}

/// What `init` has found in the history, and one command that shows it at work.
pub fn survey(page: &mut Page, survey: &Survey) {
    if survey.reverts + survey.fixes == 0 {
        return;
    }
    let fixes = format!("{} fix{}", survey.fixes, if survey.fixes == 1 { "" } else { "es" });
    let reverts = count(survey.reverts, "revert");
    page.gap().line(
        Tone::Strong,
        format_args!("This history has {reverts} and {fixes}, {} of them with a test.", survey.tested_fixes),
    );
    page.say("From now on, a commit that undoes one of them gets a warning.");
    if !survey.often_fixed.is_empty() {
        page.gap().say("The files that break most often:");
    }
    for spot in &survey.often_fixed {
        page.say(format_args!("  {:4} fixes  {}", spot.fixes, spot.path));
    }
    let Some(example) = &survey.example else { return };
    let Ok(file) = shlex::try_quote(&example.path) else { return };
    page.gap().say(format_args!("To see one, propose to undo \"{}\":", example.subject));
    let command = format!(
        "git show -R --format= {} -- :/{file} | git scars guard --proposal @-",
        example.commit.short()
    );
    page.line(Tone::Accent, format_args!("  {command}"));
}
