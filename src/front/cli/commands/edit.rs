//! `git scars edit`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;

#[derive(clap::Args)]
pub struct Args {
    /// The record or scar file
    id: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    match context.edit_record(&context.repo()?, &args.id)? {
        Some(edit) if edit.proposed => context.announce(&edit, &edit),
        Some(edit) => context.announce(&edit, format_args!("Edited {} in {}", edit.id, edit.written)),
        None => context.announce(&replies::Unedited { id: &args.id, written: () }, "Nothing was changed"),
    }
}
