//! Past fixes and reverts as text.

use git_scars::insight::Survey;
use git_scars::text::count;
use git_scars::{Grade, Precedent};

use super::{Page, Tone};

pub fn withheld(page: &mut Page) {
    page.field(Tone::Bad, "withheld", "Its message reads like an attempt to steer a model.");
}

pub fn story(page: &mut Page, precedent: &Precedent) {
    if precedent.grade == Grade::Blocked {
        return withheld(page);
    }
    page.field(Tone::Caution, precedent.kind.as_str(), &precedent.subject);
    if !precedent.reason.is_empty() {
        page.field(Tone::Quiet, "because", &precedent.reason);
    }
    if let Some(test) = &precedent.test {
        page.field(Tone::Quiet, "test", test);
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
    let fixes = count(survey.fixes, "fix");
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
