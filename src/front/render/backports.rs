//! The fixes that a branch lacks, as a list to work through.

use git_scars::gate::{Applies, MissingFix, MissingReport, Priority};
use git_scars::text::{count, some_of};
use git_scars::{CommitId, Grade};

use super::{Page, Tone, precedents};

const LONGEST_SUBJECT: usize = 72;
/// A fix's line names so many of the commits that it needs. Its details have all.
const MOST_IDS: usize = 3;

/// How much of the list is shown.
pub struct View {
    pub trivial: bool,
    pub details: bool,
    pub limit: usize,
}

fn heading(priority: Priority) -> &'static str {
    match priority {
        Priority::Security => "Security",
        Priority::Serious => "Serious",
        Priority::Minor => "Perhaps minor",
        Priority::Trivial => "Trivial",
        _ => "Other fixes",
    }
}

fn ids(commits: &[CommitId], most: usize) -> String {
    let first = Vec::from_iter(commits.iter().take(most).map(|commit| commit.short())).join(", ");
    if commits.len() > most { format!("{first} and {} more", commits.len() - most) } else { first }
}

/// What is said after its subject.
fn notes(missing: &MissingFix) -> Vec<String> {
    let (needs, mut notes) = (ids(&missing.needs, MOST_IDS), Vec::new());
    notes.extend(Some(missing.marks.join(", ")).filter(|marks| !marks.is_empty()));
    let copy = missing.copies.iter().map(|id| id.short()).find(|id| missing.command.contains(id));
    notes.extend(copy.map(|id| format!("as its copy {id}")));
    if missing.applies == Applies::Conflicts && !missing.conflicts_in_code {
        notes.push(format!("conflicts only in {}", some_of(missing.conflicts.iter())));
    }
    notes.extend((!needs.is_empty()).then(|| match missing.applies {
        Applies::Clean => format!("after {needs}"),
        Applies::HeldBack if missing.lacked_names.is_empty() => format!("waits for {needs}"),
        _ => format!("needs {needs}"),
    }));
    let name = missing.lacked_names.first().filter(|_| missing.applies == Applies::HeldBack);
    notes.extend(name.map(|name| format!("uses {name}")));
    let sequels = Vec::from_iter(missing.sequels.iter().copied().filter(|id| !missing.needs.contains(id)));
    notes.extend((!sequels.is_empty()).then(|| format!("later fixed by {}", ids(&sequels, MOST_IDS))));
    notes.extend(missing.records.iter().map(|record| format!("record {}", record.handle())));
    notes.extend(missing.declined_by.iter().map(|record| {
        format!(
            "{} declines it, but no trusted person has approved that in `git scars review`",
            record.handle()
        )
    }));
    notes
}

fn line(page: &mut Page, missing: &MissingFix) {
    let (tone, state) = match missing.applies {
        Applies::Clean => (Tone::Good, "applies cleanly"),
        Applies::Conflicts => (Tone::Bad, "conflicts"),
        Applies::HeldBack => (Tone::Caution, "held back"),
        _ => (Tone::Quiet, "not tried"),
    };
    page.put(Tone::Accent, format_args!("  {}  ", missing.fix.commit.short()))
        .put(tone, format_args!("{state:15}  "));
    match missing.fix.grade {
        Grade::Blocked => page.put(Tone::Bad, "Its message is withheld."),
        _ => page.put(Tone::Plain, missing.fix.subject.clipped(LONGEST_SUBJECT)),
    };
    let notes = notes(missing);
    page.line(
        Tone::Quiet,
        if notes.is_empty() { String::new() } else { format!("  [{}]", notes.join("; ")) },
    );
}

fn details(page: &mut Page, missing: &MissingFix, label: &str) {
    precedents::entry(page, format!("{label}  {}", missing.marks.join(", ")).trim_end(), &missing.fix);
    page.field(Tone::Quiet, "needed", &missing.evidence);
    for (label, commits) in [("sequels", &missing.sequels), ("also as", &missing.copies)] {
        if !commits.is_empty() {
            page.field(Tone::Quiet, label, &ids(commits, usize::MAX));
        }
    }
    for record in &missing.records {
        let file = record.file.as_ref().map(|file| format!("  {}", file.path)).unwrap_or_default();
        page.field(Tone::Quiet, "record", &format!("{}{file}", record.name()));
    }
    if let Some(record) = &missing.declined_by {
        page.field(
            Tone::Caution,
            "declined",
            &format!("{} {}: {}", record.handle(), record.grade, missing.declined_because),
        );
    }
}

fn summary(report: &MissingReport, view: &View) -> String {
    let trivial = report.missing.iter().filter(|fix| fix.is_trivial).count();
    let mut parts = vec![format!("{} missing", count(report.missing.len() - trivial, "fix"))];
    let hint = if view.trivial { "" } else { " that `--trivial` shows" };
    parts.extend((trivial > 0).then(|| format!("{trivial} trivial{hint}")));
    parts.extend((!report.declined.is_empty()).then(|| format!("{} declined", report.declined.len())));
    format!("{} compared: {}.", count(report.commits, "commit"), parts.join(", "))
}

pub fn list(page: &mut Page, report: &MissingReport, view: &View) {
    let wanted = Vec::from_iter(report.missing.iter().filter(|fix| view.trivial || !fix.is_trivial));
    let shown = &wanted[..wanted.len().min(view.limit)];
    for group in shown.chunk_by(|one, next| one.priority == next.priority) {
        page.gap().line(Tone::Strong, heading(group[0].priority));
        for missing in group {
            if view.details {
                details(page, missing, "missing");
                page.field(Tone::Quiet, "pick", &missing.outlook()).field(
                    Tone::Accent,
                    "take",
                    &missing.command,
                );
            } else {
                line(page, missing);
            }
        }
    }
    report.declined.iter().filter(|_| view.details).for_each(|declined| details(page, declined, "declined"));
    page.gap().line(Tone::Quiet, summary(report, view));
    if !report.security_left_out.is_empty() {
        let fixes = count(report.security_left_out.len(), "security fix");
        let which = ids(&report.security_left_out, if view.details { usize::MAX } else { 3 });
        let doubt = "No such code was found here, but it may have moved or be in a dependency";
        page.line(Tone::Caution, format_args!("Check {fixes} by hand: {which}. {doubt}."));
    }
    if shown.len() < wanted.len() {
        page.line(Tone::Quiet, "Without `--limit`, it shows all, and the command that takes them.");
    } else if !report.picks.is_empty() {
        match wanted.iter().any(|fix| fix.applies == Applies::Clean) {
            true => page.gap().say(format_args!(
                "Of those, {} can be taken without a conflict, by this command:",
                count(report.picks.len(), "fix")
            )),
            false => page.gap().say("Only git 2.39 or later can try them out. This takes all, in order:"),
        };
        page.line(Tone::Accent, format_args!("  {}", report.command));
    }
    if !shown.is_empty() && !view.details {
        page.gap().line(Tone::Quiet, "`--details` tells why each is needed, and how to take just that one.");
        page.line(
            Tone::Quiet,
            "`git scars record --decline COMMIT --because REASON` takes one off this branch's list.",
        );
    }
}
