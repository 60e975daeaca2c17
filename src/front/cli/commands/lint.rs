//! `git scars lint`

use git_scars::Result;
use git_scars::gate::Verdict;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::format::FormatArgs;
use crate::front::render::findings;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let report = repo.gates().lint()?;
    args.format.print(context, &repo, (&report, &report.sources), &report.findings, |page| {
        findings::check(page, &report)
    })?;
    Ok(context.conclude(&report.sources, Exit::finding_if(!matches!(report.verdict(), Verdict::Sound))))
}
