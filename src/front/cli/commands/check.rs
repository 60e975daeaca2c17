//! `git scars check`

use git_scars::Result;
use git_scars::gate::Verdict;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::ChangeArgs;
use crate::front::cli::format::FormatArgs;
use crate::front::render::findings;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    changes: ChangeArgs,
    /// What fails, beside a broken scar file: any drift, or only evidence that a bug is back
    #[arg(long, value_name = "WHAT", value_parser = ["drift", "harm"], default_value = "drift")]
    fail_on: String,
    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let mut report = repo.gates().check(args.changes.changes().as_ref())?;
    if args.fail_on == "harm" {
        report.fail_only_on_harm();
    }
    args.format.print(context, &repo, (&report, &report.sources), &report.findings, |page| {
        findings::check(page, &report)
    })?;
    let exit = match report.verdict() {
        Verdict::Sound => Exit::Clean,
        Verdict::Stale => Exit::GateClosed,
        _ => Exit::Finding,
    };
    Ok(context.conclude(&report.sources, exit))
}
