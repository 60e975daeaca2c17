//! `git scars tetra-check`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    /// What you are about to do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let reflex = context.reflex_check(&args.task)?;
    let failures = reflex.judge(&args.task);
    let failed = failures.iter().map(|(axis, reason)| replies::FailedAxis { axis: *axis, reason });
    let report =
        replies::TaskChecked { reflex: &reflex, approved: failures.is_empty(), failures: failed.collect() };
    context.report(&report, |page| {
        for (axis, reason) in &failures {
            page.put(Tone::Bad, "REJECTED").say(format_args!(" on {axis}: {reason}"));
        }
        if failures.is_empty() {
            page.line(Tone::Good, "APPROVED");
        }
    })?;
    Ok(context.conclude(&reflex.sources, Exit::finding_if(!failures.is_empty())))
}
