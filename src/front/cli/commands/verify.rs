//! `git scars verify`

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use git_scars::scars::{Outcome, Verify};
use git_scars::{Error, Repo, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    /// The scar
    id: String,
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
    let seen = interrupted.clone();
    let until_interrupted = move |_| {
        if seen.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let repo = context.open(Repo::options().progress(until_interrupted))?;

    let mut request = Verify::default();
    request.timeout = Duration::from_secs(args.timeout);
    request.consent = args.yes;
    if let Some(argv) = repo.scars().unapproved_verifier(&args.id)?.filter(|_| args.interactive && !args.yes)
    {
        let answer = context.ask(&format!("Run {argv:?} with your rights, on this machine? [y/N]"))?;
        request.consent = ["y", "yes"].contains(&answer.to_lowercase().as_str());
    }
    // From here on an interrupt must not end us, or the verifier and its worktree would stay.
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register(signal, interrupted.clone())
            .map_err(|error| Error::git("catch signals", error))?;
    }
    let report = match repo.scars().verify(&args.id, &request) {
        // A verification that was stopped has failed.
        Err(error) if error.kind() == git_scars::ErrorKind::Cancelled => {
            let detail = "it was stopped on request";
            let report =
                serde_json::json!({ "id": args.id, "result": Outcome::Inconclusive, "detail": detail });
            return context.announce(&report, format_args!("inconclusive: {detail}")).map(|_| Exit::Finding);
        }
        report => report?,
    };
    let proven = report.result == Outcome::FailToPass;
    context.report(&report, |page| {
        page.quote(Tone::Quiet, &report.output)
            .gap()
            .put(if proven { Tone::Good } else { Tone::Bad }, report.result);
        page.say(format_args!(": {} (base {})", report.detail, report.base.short()));
    })?;
    Ok(Exit::finding_if(!proven))
}
