//! `git scars scan`

use std::path::PathBuf;

use git_scars::gate::{Backports, Scan};
use git_scars::{Confidence, Error, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::format::FormatArgs;
use crate::front::render::Tone;
use crate::front::render::backports::{self, View};
use crate::front::render::findings;

#[derive(clap::Args)]
pub struct Args {
    /// Look for the twins of this one fix, instead of every record and past fix. With --from, these are paths
    #[arg(value_name = "REV")]
    revisions: Vec<String>,
    /// List the fixes and reverts on this branch or commit that HEAD needs and lacks
    #[arg(long, value_name = "REF", conflicts_with = "min_confidence")]
    from: Option<String>,
    /// With --from, tell why each is needed, and how to take just that one
    #[arg(long, requires = "from")]
    details: bool,
    /// With --from, also take those that change no behaviour
    #[arg(long, requires = "from")]
    trivial: bool,
    /// With --from, exit 1 when one is missing that is not trivial
    #[arg(long, requires = "from")]
    fail_on_precedent: bool,
    /// Report only on these files, directories or globs
    #[arg(value_name = "PATH", last = true)]
    paths: Vec<PathBuf>,
    /// Without --from, the least confidence that makes it exit 1: low, medium or high
    #[arg(long, value_name = "LEVEL")]
    min_confidence: Option<Confidence>,
    /// How many findings to print as text. The default is the 20 most likely, and with --from all
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    format: FormatArgs,
}

fn list_missing(context: &Context, args: &Args, from: &str) -> Result<Exit> {
    let repo = context.repo()?;
    let mut question = Backports::from(from);
    question.paths = args.revisions.iter().map(PathBuf::from).chain(args.paths.iter().cloned()).collect();
    question.trivial = args.trivial;
    let report = repo.gates().missing_from(question)?;
    let wanted = report.missing.iter().filter(|fix| args.trivial || !fix.is_trivial);
    let findings: Vec<_> = wanted.map(|fix| fix.finding()).collect();
    let view = View { trivial: args.trivial, details: args.details, limit: args.limit.unwrap_or(usize::MAX) };
    args.format.print(context, &repo, (&report, &report.sources), &findings, |page| {
        backports::list(page, &report, &view);
    })?;
    let fails = args.fail_on_precedent && report.missing.iter().any(|fix| !fix.is_trivial);
    // A mistyped path must not open a release's gate.
    let is_misled = !fails && args.fail_on_precedent && !report.sources.unmatched.is_empty();
    Ok(context.conclude(&report.sources, if is_misled { Exit::Incomplete } else { Exit::finding_if(fails) }))
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    if let Some(from) = &args.from {
        return list_missing(context, &args, from);
    }
    let mut scan = Scan::default();
    if args.revisions.len() > 1 {
        return Err(Error::invalid("`scan` takes one revision", "put paths after `--`"));
    }
    scan.revision = args.revisions.into_iter().next();
    scan.paths = args.paths;
    scan.min_confidence = args.min_confidence;
    let repo = context.repo()?;
    let report = repo.gates().scan(&scan)?;
    args.format.print(context, &repo, (&report, &report.sources), report.findings(), |page| {
        findings::scan(page, &report, args.limit);
        if scan.revision.is_some() && report.twins.is_empty() {
            page.line(Tone::Quiet, "For the fixes that another branch has and this one lacks, use --from.");
        }
    })?;
    Ok(context.conclude(&report.sources, Exit::finding_if(report.findings().next().is_some())))
}
