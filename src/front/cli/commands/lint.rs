//! `git scars lint`

use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::front::render::findings;
use crate::operations::lint::Verdict;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    let report = context.repo()?.lint()?;
    context.report(&report, |page| findings::findings(page, &report))?;
    Ok(context.conclude(&report.sources, Exit::finding_if(!matches!(report.verdict(), Verdict::Sound))))
}
