//! `git scars verify`

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use git_scars::scars::{Outcome, RunResult, Sweep, Swept};
use git_scars::text::count;
use git_scars::{Error, ErrorKind, Progress, Repo, Result, Stage};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::ChangeArgs;
use crate::front::cli::replies;
use crate::front::render::{Page, Tone, command_line};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").args(["id", "all", "staged", "diff"]).required(true))]
pub struct Args {
    /// The scar to prove
    id: Option<String>,
    /// Instead, run the command of every active scar once on the current tree, and prove every draft
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    changes: ChangeArgs,
    /// With --all, --staged or --diff: reaffirm each proven scar that has drifted and still passes
    #[arg(long, conflicts_with = "id")]
    reaffirm: bool,
    /// Ask before running a command that this clone has not run before
    #[arg(long, short)]
    interactive: bool,
    /// Run it without asking
    #[arg(long, short)]
    yes: bool,
    /// How long each run may take
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    timeout: u64,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let interrupted = Arc::new(AtomicBool::new(false));
    let (seen, teller) = (interrupted.clone(), context.clone());
    let until_interrupted = move |Progress { stage, done, total, .. }| {
        if let Some(total) = total.filter(|_| stage == Stage::Verifying) {
            teller.tell(|page| _ = page.line(Tone::Quiet, format_args!("Test {} of {total}", done + 1)));
        }
        if seen.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let repo = context.open(Repo::options().progress(until_interrupted))?;

    let mut sweep = Sweep::default();
    sweep.changes = args.changes.changes();
    sweep.reaffirm_as = args.reaffirm.then(|| repo.user()).transpose()?;
    sweep.verify.timeout = Duration::from_secs(args.timeout);
    sweep.verify.consent = args.yes;
    if args.interactive && !args.yes {
        let unapproved = match &args.id {
            Some(id) => Vec::from_iter(repo.scars().unapproved_verifier(id)?),
            None => repo.scars().unapproved_verifiers(&sweep)?,
        };
        sweep.verify.consent = true;
        for argv in unapproved {
            sweep.verify.consent &= context.may_run(&argv)?;
        }
    }
    // From here on an interrupt must not end us, or the verifier and its worktree would stay.
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register(signal, interrupted.clone())
            .map_err(|error| Error::git("catch signals", error))?;
    }

    let outcome = match &args.id {
        Some(id) => prove(context, &repo, id, &sweep),
        None => run_all(context, &repo, &sweep),
    };
    match outcome {
        // A verification that was stopped has failed.
        Err(error) if error.kind() == ErrorKind::Cancelled => {
            let detail = "it was stopped on request";
            let report = replies::Stopped { id: args.id.as_deref(), result: Outcome::Inconclusive, detail };
            context.announce(&report, format_args!("inconclusive: {detail}")).map(|_| Exit::Finding)
        }
        outcome => outcome,
    }
}

fn prove(context: &Context, repo: &Repo, id: &str, sweep: &Sweep) -> Result<Exit> {
    let report = repo.scars().verify(id, &sweep.verify)?;
    let proven = report.result == Outcome::FailToPass;
    context.report(&report, |page| {
        page.quote(Tone::Quiet, &report.output)
            .gap()
            .put(if proven { Tone::Good } else { Tone::Bad }, report.result);
        page.say(format_args!(": {} (base {})", report.detail, report.base.short()));
    })?;
    Ok(Exit::finding_if(!proven))
}

fn run_all(context: &Context, repo: &Repo, sweep: &Sweep) -> Result<Exit> {
    let swept = repo.scars().verify_all(sweep)?;
    context.report(&swept, |page| summary(page, &swept))?;
    swept.not_reaffirmed.iter().for_each(|why| context.warn(why));
    Ok(Exit::finding_if(swept.runs.iter().any(|run| run.result != RunResult::Passed)))
}

fn summary(page: &mut Page, swept: &Swept) {
    for run in &swept.runs {
        let tone = if run.result == RunResult::Passed { Tone::Good } else { Tone::Bad };
        page.put(tone, run.result).put(Tone::Plain, format_args!("  {}  ", command_line(&run.argv)));
        page.line(Tone::Quiet, run.scars.join(", "));
        if run.result != RunResult::Passed {
            page.quote(Tone::Quiet, &run.output);
        }
    }
    for draft in &swept.drafts {
        let tone = if draft.result == Outcome::FailToPass { Tone::Good } else { Tone::Bad };
        page.put(tone, draft.result).say(format_args!("  {}: {}", draft.id, draft.detail));
    }
    swept
        .drafts_left
        .iter()
        .for_each(|why| _ = page.put(Tone::Caution, "not tried").say(format_args!("  {why}")));
    let drafts = swept.drafts.len() + swept.drafts_left.len();
    if drafts > 0 {
        let proved = swept.drafts.iter().filter(|draft| draft.result == Outcome::FailToPass).count();
        page.gap().say(format_args!("{proved} of {} proved.", count(drafts, "draft")));
        if swept.runs.is_empty() {
            return;
        }
    }
    let passed = swept.runs.iter().filter(|run| run.result == RunResult::Passed).count();
    let scars = swept.runs.iter().map(|run| run.scars.len()).sum();
    page.gap().say(format_args!(
        "{passed} of {} passed, for {}.",
        count(swept.runs.len(), "command"),
        count(scars, "scar")
    ));
    if !swept.reaffirmed.is_empty() {
        page.say(format_args!("Reaffirmed {}.", swept.reaffirmed.join(", ")));
    }
}
