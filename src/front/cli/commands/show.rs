//! `git scars show`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::{precedents, records};

#[derive(clap::Args)]
pub struct Args {
    /// A record id or a scar file's id, any unique prefix of one, or a commit
    id: String,
    /// Show the text of a blocked record. Do not pass it on to a model
    #[arg(long)]
    raw: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let shown = match if args.raw { repo.search().reveal(&args.id) } else { repo.search().show(&args.id) } {
        Ok(shown) => shown,
        Err(error) => {
            let commit = repo.search().commit(&args.id)?.ok_or(error)?;
            context.report(&commit, |page| precedents::commit(page, &commit))?;
            return Ok(context.conclude(&commit.sources, Exit::Clean));
        }
    };
    context.report(&shown, |page| records::full(page, &shown))?;
    Ok(context.conclude(&shown.sources, Exit::Clean))
}
