//! `git scars verify`

use std::time::Duration;

use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;
use crate::operations::verify::Outcome;
use crate::repository::process::INTERRUPTED;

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
    // From here on an interrupt must not end us, or the verifier and its worktree would stay.
    let catch_signals = || {
        for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
            let _ = signal_hook::flag::register(signal, INTERRUPTED.clone());
        }
    };
    let consent = |argv: &[String]| {
        let question = format!("Run {argv:?} with your rights, on this machine? [y/N]");
        Ok(args.yes
            || (args.interactive && ["y", "yes"].contains(&context.ask(&question)?.to_lowercase().as_str())))
    };
    let report =
        context.repo()?.verify(&args.id, Duration::from_secs(args.timeout), consent, catch_signals)?;
    let proven = report.result == Outcome::FailToPass;
    context.report(&report, |page| {
        page.quote(Tone::Quiet, &report.output)
            .gap()
            .put(if proven { Tone::Good } else { Tone::Bad }, report.result);
        page.say(format_args!(": {} (base {})", report.detail, report.base.short()));
    })?;
    Ok(Exit::finding_if(!proven))
}
