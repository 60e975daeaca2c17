//! `git scars scan`

use std::path::PathBuf;

use git_scars::gate::Scan;
use git_scars::{Confidence, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::format::FormatArgs;
use crate::front::render::{findings, precedents};

#[derive(clap::Args)]
pub struct Args {
    /// Look for the twins of this one fix, instead of every record and past fix
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// List the fixes and reverts on this branch or commit that HEAD needs and lacks
    #[arg(long, value_name = "REF", conflicts_with_all = ["revision", "min_confidence"])]
    from: Option<String>,
    /// With --from, also print the trivial ones
    #[arg(long, requires = "from")]
    trivial: bool,
    /// With --from, exit 1 when one is missing that is not trivial
    #[arg(long, requires = "from")]
    fail_on_precedent: bool,
    /// Report only on these files, directories or globs
    #[arg(value_name = "PATH", last = true, conflicts_with = "from")]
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

fn list_missing(context: &Context, args: &Args, from: &str) -> Result<Exit> {
    let repo = context.repo()?;
    let report = repo.gates().missing_from(from)?;
    let wanted: Vec<_> = report.missing.iter().filter(|fix| args.trivial || !fix.is_trivial).collect();
    let findings: Vec<_> = wanted.iter().map(|fix| fix.finding()).collect();
    args.format.print(context, &repo, (&report, &report.sources), &findings, |page| {
        precedents::missing(page, &report, &wanted, args.limit);
    })?;
    let fails = args.fail_on_precedent && report.missing.iter().any(|fix| !fix.is_trivial);
    Ok(context.conclude(&report.sources, Exit::finding_if(fails)))
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    if let Some(from) = &args.from {
        return list_missing(context, &args, from);
    }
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
