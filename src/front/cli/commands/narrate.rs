//! `git scars narrate`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;

#[derive(clap::Args)]
pub struct Args {
    /// What went well
    #[arg(long, value_name = "TEXT")]
    what: String,
    /// Whom it helped
    #[arg(long, value_name = "TEXT")]
    who: String,
    /// Replace the entry with this id
    #[arg(long)]
    id: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let id = context.journal()?.narrate(&args.what, &args.who, args.id.as_deref())?;
    context.announce(&replies::Appended { id: &id }, format_args!("Wrote {id}"))
}
