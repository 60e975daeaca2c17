//! `git scars scar-add`

use crate::Result;
use crate::front::cli::context::{Context, Exit};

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
    context.announce(&serde_json::json!({ "id": id }), format_args!("Added {id}"))
}
