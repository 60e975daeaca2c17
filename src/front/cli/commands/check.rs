//! `git scars check`

use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::ChangeArgs;
use crate::front::render::findings;
use crate::operations::lint::Verdict;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    changes: ChangeArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let report = context.repo()?.check(args.changes.changes().as_ref())?;
    context.report(&report, |page| findings::findings(page, &report))?;
    let exit = match report.verdict() {
        Verdict::Sound => Exit::Clean,
        Verdict::Invalid => Exit::Finding,
        Verdict::Stale => Exit::GateClosed,
    };
    Ok(context.conclude(&report.sources, exit))
}
