//! `git scars scar-add`

use git_scars::journal::Reflex;

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;

#[derive(clap::Args)]
pub struct Args {
    /// What went wrong
    #[arg(long, value_name = "TEXT")]
    what_broke: String,
    /// The rule that follows from it
    #[arg(long, value_name = "TEXT")]
    never_again: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let id = context.journal()?.add_scar(&args.what_broke, &args.never_again)?;
    if ![&args.what_broke, &args.never_again].iter().any(|text| Reflex::can_collide(text)) {
        context.warn("`reflex-check` needs two keywords in one of the texts, so it will never block on this");
    }
    context.announce(&replies::Appended { id: &id }, format_args!("Added {id}"))
}
