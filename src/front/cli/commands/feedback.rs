//! `git scars feedback`

use git_scars::Result;
use git_scars::insight::Rating;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// The record or scar
    id: String,
    /// helpful, irrelevant or incorrect
    #[arg(long)]
    rating: Rating,
    /// Anything to add
    #[arg(long, value_name = "TEXT")]
    notes: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let feedback = context.repo()?.insight().rate(&args.id, args.rating, &args.notes.unwrap_or_default())?;
    context.announce(
        &feedback,
        format_args!("Rated {} {}, in this clone only", feedback.record_id, feedback.rating),
    )
}
