//! `git scars guard`

use std::path::PathBuf;

use crate::Guard;
use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::front::render::{Tone, records};

#[derive(clap::Args)]
pub struct Args {
    /// Only records that apply to these files, directories or globs
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What you mean to do, in words or code; @FILE reads a file and @- standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    proposal: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let proposal = match args.proposal.strip_prefix('@') {
        Some(file) => context.read(Some(file.as_ref()))?,
        None => args.proposal,
    };
    let report = context.repo()?.guard(&Guard { paths: args.paths, ..Guard::proposal(proposal) })?;
    context.report(&report, |page| {
        records::matches(page, &report.matches);
        if report.matches.is_empty() {
            page.line(Tone::Quiet, "No record objects. That is no proof that the change is safe.");
        }
    })?;
    Ok(context.conclude(&report.sources, Exit::finding_if(!report.matches.is_empty())))
}
