//! `git scars guard`

use std::path::PathBuf;

use git_scars::{Changes, Confidence, Error, Guard, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::ChangeArgs;
use crate::front::cli::format::FormatArgs;
use crate::front::host::{Duty, Host};
use crate::front::render::{Tone, findings, precedents};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").args(["proposal", "diff", "staged", "hook_input"]))]
pub struct Args {
    /// Only what concerns these files, directories or globs
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What you mean to do, in words, code or a unified diff; @FILE reads a file and @- standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    proposal: Option<String>,
    #[command(flatten)]
    changes: ChangeArgs,
    /// Answer the PreToolUse payload of Claude Code on standard input
    #[arg(long)]
    hook_input: bool,
    /// Also exit 1 when the change goes against a past fix or revert
    #[arg(long)]
    fail_on_precedent: bool,
    /// Give every objection as a warning, and exit 0 for it
    #[arg(long, conflicts_with = "fail_on_precedent")]
    advise: bool,
    /// The least confidence of a match that makes it exit 1: low, medium or high
    #[arg(long, value_name = "LEVEL")]
    min_confidence: Option<Confidence>,
    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    if args.hook_input {
        return context.answer_host(Host::Claude, Duty::Objections, None);
    }
    // With nothing named, the uncommitted work is meant.
    let uncommitted = args.proposal.is_none().then(Changes::uncommitted);
    let proposal = args.proposal.unwrap_or_default();
    let proposal = proposal
        .strip_prefix('@')
        .map(|file| context.read(Some(file.as_ref())))
        .transpose()?
        .unwrap_or(proposal);
    let mut guard = Guard::proposal(proposal);
    guard.paths = args.paths;
    let changes = args.changes.changes();
    let names_no_subject = changes.is_none() && uncommitted.is_some();
    guard.changes = changes.or(uncommitted);
    guard.min_confidence = args.min_confidence;
    if guard.changes.is_none() && guard.proposal.trim().is_empty() {
        context.warn("the proposal is empty");
    }
    let repo = context.repo()?;
    let mut report = repo.guard(&guard)?;
    // A plan that was taken for a path must not pass as harmless.
    if let Some(words) = report.sources.unmatched.first().filter(|_| names_no_subject) {
        return Err(Error::invalid(format!("`{words}` matches no file"), "give a plan with --proposal"));
    }
    if args.advise {
        report.matches.iter_mut().for_each(|found| found.level = git_scars::gate::Level::Warning);
    }
    args.format.print(context, &repo, (&report, &report.sources), report.objections(), |page| {
        findings::list(page, report.objections());
        findings::weak(page, &report.weak_matches);
        if report.matches.is_empty() && report.precedents.is_empty() && report.weak_matches.is_empty() {
            page.line(
                Tone::Quiet,
                "No past fix, revert or record objects. That is no proof that the change is safe.",
            );
        }
        precedents::tests(page, &report.tests);
    })?;
    let objects = !report.matches.is_empty() || (args.fail_on_precedent && !report.precedents.is_empty());
    Ok(context.conclude(&report.sources, Exit::finding_if(objects && !args.advise)))
}
