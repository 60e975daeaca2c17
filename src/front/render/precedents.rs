//! Past fixes and reverts as text.

use git_scars::gate::GuardingTest;
use git_scars::insight::Survey;
use git_scars::retrieve::{Origin, ShownCommit, Suspect};
use git_scars::text::count;
use git_scars::{Confidence, Fit, Grade, Precedent, PrecedentKind, Shown};

use super::{Page, Tone};

/// Of an answer that gets one line.
const LONGEST_SUBJECT: usize = 60;

pub fn withheld(page: &mut Page) {
    page.field(Tone::Bad, "withheld", "Its message reads like an attempt to steer a model.");
}

pub fn story(page: &mut Page, precedent: &Precedent) {
    if precedent.grade == Grade::Blocked {
        return withheld(page);
    }
    page.field(Tone::Caution, precedent.kind.as_str(), &precedent.subject);
    if let Some(commit) = precedent.reverts {
        page.field(
            Tone::Quiet,
            "took back",
            format!("{} {}", commit.short(), precedent.took_back).trim_end(),
        );
    }
    if !precedent.reason.is_empty() {
        page.field(Tone::Quiet, "because", &precedent.reason);
    }
    if !precedent.comment.is_empty() {
        page.field(Tone::Quiet, "comment", &precedent.comment);
    }
    if let Some(test) = &precedent.test {
        page.field(Tone::Quiet, "test", test);
    }
}

/// The words by which an answer was found, and how sure it is.
pub fn fit(page: &mut Page, fit: Option<&Fit>) {
    if let Some(Fit { confidence, matched, .. }) = fit.filter(|fit| !fit.matched.is_empty()) {
        page.field(Tone::Quiet, "matched", &format!("{} ({confidence} confidence)", listed(matched)));
    }
}

fn listed(words: &[Shown]) -> String {
    const MOST: usize = 10;
    let first: Vec<_> = words.iter().take(MOST).map(Shown::as_str).collect();
    format!("{}{}", first.join(", "), if words.len() > MOST { ", …" } else { "" })
}

fn release(page: &mut Page, precedent: &Precedent) {
    if let Some(tag) = &precedent.release {
        page.field(Tone::Quiet, "release", tag);
    }
}

pub fn entry(page: &mut Page, label: &str, precedent: &Precedent) {
    let line = precedent.line.map(|line| format!(":{line}")).unwrap_or_default();
    page.gap().put(Tone::Strong, precedent.commit.short()).put(Tone::Accent, format_args!("  {label}"));
    if precedent.is_reverted {
        page.put(Tone::Caution, ", since reverted");
    }
    page.line(Tone::Quiet, format!("  {}  {}{line}", precedent.date.date_naive(), precedent.path).trim_end());
    story(page, precedent);
    release(page, precedent);
    fit(page, precedent.fit.as_ref());
    if let Some(elsewhere) = &precedent.elsewhere {
        let branch = elsewhere.branch.as_ref().map_or("a tag".to_owned(), ToString::to_string);
        let unreleased = if precedent.release.is_none() { ", and no release yet" } else { "" };
        page.field(Tone::Caution, "not here", &format!("{branch} has it{unreleased}"));
        page.field(Tone::Accent, "take", &elsewhere.command);
    }
}

/// Says first of all that this checkout lacks the fix which fits best, if it does. Returns the other precedents.
pub fn lacked<'p>(page: &mut Page, precedents: &'p [Precedent]) -> &'p [Precedent] {
    let is_lacked = |(first, _): &(&Precedent, _)| first.elsewhere.is_some() && !first.is_far_fetched();
    let Some((fix, others)) = precedents.split_first().filter(is_lacked) else { return precedents };
    let is_sure = fix.fit.as_ref().is_some_and(|fit| fit.confidence == Confidence::High);
    let place = fix.release.as_ref().map_or("on another branch".to_owned(), |tag| format!("in {tag}"));
    let verdict = if is_sure { "is probably" } else { "may be" };
    page.line(
        Tone::Strong,
        format_args!("This {verdict} fixed {place}, by a commit that this checkout lacks."),
    );
    entry(page, "missing", fix);
    page.gap();
    others
}

/// Says so if no commit answers a question in words.
pub fn admit_doubt(page: &mut Page, precedents: &[Precedent], unknown_words: &[Shown]) {
    if precedents.iter().all(Precedent::is_far_fetched) {
        page.gap().put(Tone::Strong, "Nothing fits well.");
        if !unknown_words.is_empty() {
            page.put(Tone::Plain, format_args!(" No commit mentions: {}", listed(unknown_words)));
        }
        page.say("");
    }
}

/// Those that do not fit well get a line each.
pub fn list(page: &mut Page, precedents: &[Precedent]) {
    let (nearest, fitting): (Vec<_>, Vec<_>) = precedents.iter().partition(|it| it.is_far_fetched());
    for precedent in &fitting {
        let label = match precedent.kind {
            _ if precedent.elsewhere.is_some() => "missing",
            PrecedentKind::Change => "commit",
            _ => "precedent",
        };
        entry(page, label, precedent);
    }
    if !nearest.is_empty() {
        page.gap().line(Tone::Quiet, "The nearest that do not fit well:");
    }
    for Precedent { commit, kind, subject, grade, fit, elsewhere, .. } in nearest {
        let matched = fit.iter().map(|fit| listed(&fit.matched)).collect::<String>();
        let place = if elsewhere.is_some() { "; not in this checkout" } else { "" };
        page.put(Tone::Plain, format_args!("  {}  {:6}  ", commit.short(), kind.as_str()));
        if *grade == Grade::Blocked {
            page.line(Tone::Bad, "withheld");
        } else {
            page.put(Tone::Plain, subject.clipped(LONGEST_SUBJECT))
                .line(Tone::Quiet, format_args!("  (has {matched}{place})"));
        }
    }
}

fn later(page: &mut Page, origin: &Origin) {
    for later in &origin.later {
        page.field(Tone::Caution, "later", &format!("{} {}", later.commit.short(), later.subject));
    }
}

pub fn origins(page: &mut Page, origins: &[Origin]) {
    for origin in origins {
        entry(page, "wrote it", &origin.commit);
        page.field(Tone::Quiet, "author", &origin.commit.author);
        later(page, origin);
    }
}

pub fn commit(page: &mut Page, shown: &ShownCommit) {
    let commit = &shown.precedent.commit;
    page.put(Tone::Strong, commit.commit.short()).put(Tone::Accent, format_args!("  {}", commit.kind));
    page.line(Tone::Quiet, format_args!("  {}  {}", commit.date.date_naive(), commit.author));
    page.field(Tone::Quiet, "files", &git_scars::text::some_of(shown.files.iter()));
    commit.test.iter().for_each(|test| _ = page.field(Tone::Quiet, "test", test));
    release(page, commit);
    page.field(Tone::Quiet, "verdict", &shown.verdict);
    later(page, &shown.precedent);
    if shown.message.is_empty() {
        withheld(page);
    }
    page.gap().quote(Tone::Plain, &shown.message);
    page.gap().line(Tone::Quiet, format_args!("`git show {}` has its diff.", commit.commit.short()));
}

/// Those of low confidence get a line each.
pub fn suspects(page: &mut Page, suspects: &[Suspect], listed: &[Precedent]) {
    let (guesses, likely): (Vec<_>, Vec<_>) = suspects.iter().partition(|it| it.commit.is_far_fetched());
    if !likely.is_empty() {
        page.gap().line(Tone::Strong, "Where to start reading. None of these is known to be the cause:");
    }
    for Suspect { commit, evidence, .. } in &likely {
        let line = commit.line.map(|line| format!(":{line}")).unwrap_or_default();
        page.gap().put(Tone::Strong, commit.commit.short()).put(Tone::Accent, "  suspect");
        page.line(Tone::Quiet, format_args!("  {}  {}{line}", commit.date.date_naive(), commit.path));
        if commit.grade == Grade::Blocked {
            withheld(page);
        } else if listed.iter().any(|fix| fix.commit == commit.commit && !fix.is_far_fetched()) {
            let doubt = "It is listed above, and this checkout has it. It is a suspect only if the failure still happens here";
            page.field(Tone::Quiet, "evidence", evidence).field(Tone::Quiet, "note", doubt);
        } else {
            let confidence = commit.fit.as_ref().map_or(Confidence::Low, |fit| fit.confidence);
            page.field(Tone::Caution, commit.kind.as_str(), &commit.subject);
            page.field(Tone::Quiet, "evidence", &format!("{evidence} ({confidence} confidence)"));
            release(page, commit);
        }
    }
    if !guesses.is_empty() {
        let opening = if likely.is_empty() {
            "No commit stands out as the cause. Guesses:"
        } else {
            "Less likely causes:"
        };
        page.gap().line(Tone::Quiet, opening);
    }
    for Suspect { commit, evidence, .. } in guesses {
        page.put(Tone::Plain, format_args!("  {}  {}  ", commit.commit.short(), commit.date.date_naive()));
        if commit.grade == Grade::Blocked {
            page.line(Tone::Bad, "withheld");
        } else {
            page.put(Tone::Plain, commit.subject.clipped(LONGEST_SUBJECT))
                .line(Tone::Quiet, format_args!("  ({evidence})"));
        }
    }
}

/// The first of the `wanted` fixes that a branch lacks, and how many there are.
pub fn tests(page: &mut Page, tests: &[GuardingTest]) {
    if !tests.is_empty() {
        page.gap().line(Tone::Strong, "Tests that guard this change:");
    }
    for test in tests {
        page.put(Tone::Plain, format_args!("  {}", test.path))
            .line(Tone::Quiet, format_args!("  {}", test.reason));
        if !test.command.is_empty() {
            page.line(Tone::Accent, format_args!("    {}", test.command_line()));
        }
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
    page.say("Ask about them in words with `git scars why`, or pipe a failure into `git scars triage`.");
    if !survey.often_fixed.is_empty() {
        page.gap().say("The files that break most often:");
    }
    for spot in &survey.often_fixed {
        page.say(format_args!("  {:4} fixes  {}", spot.fixes, spot.path));
    }
    let Some(example) = &survey.example else { return };
    let file = super::command_line([&example.path]);
    page.gap().say(format_args!("To see such a warning, propose to undo \"{}\":", example.subject));
    let command = format!(
        "git show -R --format= {} -- :/{file} | git scars guard --proposal \"@-\"",
        example.commit.short()
    );
    page.line(Tone::Accent, format_args!("  {command}"));
}
