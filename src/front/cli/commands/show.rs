//! `git scars show`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::records;

#[derive(clap::Args)]
pub struct Args {
    /// A record id or a scar file's id, or any unique prefix of one
    id: String,
    /// Show the text of a blocked record. Do not pass it on to a model
    #[arg(long)]
    raw: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let shown = if args.raw { repo.search().reveal(&args.id)? } else { repo.search().show(&args.id)? };
    context.report(&shown, |page| records::full(page, &shown))?;
    Ok(context.conclude(&shown.sources, Exit::Clean))
}
