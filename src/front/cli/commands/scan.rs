//! `git scars scan`

use std::path::PathBuf;

use git_scars::gate::Scan;
use git_scars::{Confidence, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::format::FormatArgs;
use crate::front::render::findings;

#[derive(clap::Args)]
pub struct Args {
    /// Look for the twins of this one fix, instead of every record and past fix
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// Report only on these files, directories or globs
    #[arg(value_name = "PATH", last = true)]
    paths: Vec<PathBuf>,
    /// The least confidence that makes it exit 1: low, medium or high
    #[arg(long, value_name = "LEVEL")]
    min_confidence: Option<Confidence>,
    /// How many findings to print as text
    #[arg(long, value_name = "N", default_value = "20")]
    limit: usize,
    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let mut scan = Scan::default();
    scan.revision = args.revision;
    scan.paths = args.paths;
    scan.min_confidence = args.min_confidence;
    let repo = context.repo()?;
    let report = repo.gates().scan(&scan)?;
    args.format.print(context, &repo, (&report, &report.sources), report.findings(), |page| {
        findings::scan(page, &report, args.limit);
    })?;
    Ok(context.conclude(&report.sources, Exit::finding_if(report.findings().next().is_some())))
}
