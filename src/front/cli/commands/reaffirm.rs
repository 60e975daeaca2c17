//! `git scars reaffirm`

use crate::Result;
use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// The scar or record
    id: String,
    /// Who looked at the change
    #[arg(long)]
    reviewer: String,
    /// Why the lesson still holds
    #[arg(long)]
    rationale: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let transition =
        context.repo()?.reaffirm(&args.id, &args.reviewer, &args.rationale.unwrap_or_default())?;
    context.announce(&transition, format_args!("Reaffirmed {} in {}", transition.id, transition.written))
}
