//! `git scars sync`

use git_scars::clone::FileAction;
use git_scars::{Error, History, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;
use crate::front::install::instructions;
use crate::front::render::setup;

#[derive(clap::Args)]
pub struct Args {
    /// The files to write. The default is whichever of AGENTS.md, CLAUDE.md, .cursorrules and .windsurfrules exist
    #[arg(long, value_name = "LIST")]
    targets: Vec<String>,
    /// Write nothing, and exit 1 if a file is out of date
    #[arg(long)]
    check: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let digest = repo.search().digest()?;
    if digest.sources.history != History::Ready {
        return Err(Error::invalid("a table made now would lack records", digest.sources.gaps().join("; ")));
    }
    let edits = instructions::sync(&repo, &digest.markdown, &context.split_paths(&args.targets), args.check)?;
    let report = replies::Synced { sources: &digest.sources, files: &edits };
    context.report(&report, |page| setup::edits(page, &edits, args.check))?;
    let exit = match edits.iter().map(|edit| edit.action).filter(|action| *action != FileAction::Keep).max() {
        Some(FileAction::Refuse) => Exit::Incomplete,
        outdated => Exit::finding_if(args.check && outdated.is_some()),
    };
    Ok(context.conclude(&digest.sources, exit))
}
