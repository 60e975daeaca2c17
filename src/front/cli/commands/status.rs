//! `git scars status`, which is also what `git scars` alone does.

use git_scars::clone::{Health, Probe};
use git_scars::retrieve::ChangeReport;
use git_scars::scars::Waiting;
use git_scars::text::count;
use git_scars::{Changes, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;
use crate::front::render::{Page, Tone, findings, precedents, queue, records};

/// How many records of each list are shown.
const FEW: usize = 3;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let change = repo.search().change(&Changes::uncommitted())?;
    let pending = repo.records().pending()?;
    let waiting = repo.scars().queue()?.waiting;
    let mut troubles = repo.setup().diagnose()?.checks;
    // A stale scar is among what waits for review.
    let is_waiting = |probe: &Probe| {
        waiting.iter().any(|item| probe.detail.starts_with(&format!("{}: ", item.record.name())))
    };
    troubles.retain(|probe| probe.status != Health::Ok && !is_waiting(probe));

    let is_untouched = repo.setup().is_untouched()?;

    repo.hooks().finish_advice(findings::with_place)?;
    let late_advice = repo.hooks().take_late_advice()?;

    let report = replies::Status {
        late_advice: &late_advice,
        change: &change,
        pending: &pending,
        waiting: &waiting,
        setup: &troubles,
    };
    context.report(&report, |page| {
        findings::late(page, &late_advice);
        draw_change(page, &change);
        for id in &pending {
            page.gap().say(format_args!("{id} will go onto your next commit"));
        }
        draw_waiting(page.gap(), &waiting);
        draw_setup(page, &troubles, is_untouched);
        page.gap().line(Tone::Quiet, "`git scars -h` lists the commands.");
    })?;
    Ok(context.conclude(&change.sources, Exit::Clean))
}

fn draw_change(page: &mut Page, change: &ChangeReport) {
    page.put(Tone::Strong, "Your change: ");
    match change.files {
        0 => page.say("nothing is uncommitted"),
        files if change.is_empty() => {
            page.say(format_args!("{}, and nothing bears on it", count(files, "file")))
        }
        files => page.say(format_args!(
            "{}, {}",
            count(files, "file"),
            count(change.objections().count(), "objection")
        )),
    };
    findings::shortened(page, change.objections());
    for gate in &change.gates {
        page.field(Tone::Caution, "gate", &findings::closed_gate(gate));
    }
    for changed in change.record_changes.iter().take(FEW) {
        page.field(Tone::Accent, changed.kind.as_str(), changed.record.name());
    }
    if change.record_changes.len() > FEW {
        page.field(Tone::Quiet, "and", &count(change.record_changes.len() - FEW, "more record"));
    }
    let applying: Vec<_> = change.behind.iter().chain(&change.others).collect();
    records::rows(page, &applying[..applying.len().min(FEW)]);
    precedents::list(page, &change.precedents);
    if change.has_more_precedents {
        page.gap().line(Tone::Quiet, "`git scars query --diff HEAD` shows more past fixes of these lines.");
    }
    precedents::tests(page, &change.tests);
    if applying.len() > FEW {
        let more = count(applying.len() - FEW, "more record");
        page.gap().line(Tone::Quiet, format_args!("`git scars query --diff HEAD` shows {more}."));
    }
}

fn draw_waiting(page: &mut Page, waiting: &[Waiting]) {
    page.put(Tone::Strong, "Review: ");
    if waiting.is_empty() {
        page.say("nothing waits");
        return;
    }
    page.say(format_args!("{} waiting for `git scars review`", count(waiting.len(), "record")));
    queue::rows(page, &waiting[..waiting.len().min(FEW)]);
    page.gap();
}

fn draw_setup(page: &mut Page, troubles: &[Probe], is_untouched: bool) {
    const MENDED_BY_INIT: [&str; 3] = ["hooks", "mirror", "trust"];
    page.put(Tone::Strong, "Set-up: ");
    match troubles.len() {
        _ if is_untouched => page.say("none yet; run `git scars init`"),
        0 => page.say("in order"),
        troubles => page.say(format_args!("{} to look at", count(troubles, "thing"))),
    };
    for probe in troubles.iter().filter(|probe| !(is_untouched && MENDED_BY_INIT.contains(&probe.name))) {
        let tone = if probe.status == Health::Problem { Tone::Bad } else { Tone::Caution };
        let fix = probe.fix.as_ref().map(|fix| format!("; {fix}")).unwrap_or_default();
        page.field(tone, probe.name, &format!("{}{fix}", probe.detail.trim_end_matches('.')));
    }
}
