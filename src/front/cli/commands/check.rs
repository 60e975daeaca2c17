//! `git scars check`

use git_scars::Result;
use git_scars::gate::Verdict;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::ChangeArgs;
use crate::front::cli::format::FormatArgs;
use crate::front::render::{annotations, findings};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    changes: ChangeArgs,
    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let report = repo.gates().check(args.changes.changes().as_ref())?;
    args.format.print(
        context,
        &repo,
        (&report, &report.sources),
        annotations::of_findings(&report),
        |page| findings::findings(page, &report),
    )?;
    let exit = match report.verdict() {
        Verdict::Sound => Exit::Clean,
        Verdict::Stale => Exit::GateClosed,
        _ => Exit::Finding,
    };
    Ok(context.conclude(&report.sources, exit))
}
