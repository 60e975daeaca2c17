//! `git scars promote`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::reviewer::ReviewerArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The draft
    id: String,
    #[command(flatten)]
    reviewer: ReviewerArgs,
    /// Why it may do without a fail-to-pass proof
    #[arg(long, value_name = "REASON")]
    exception: Option<String>,
    /// The state to promote it to
    #[arg(long, value_parser = ["active"], default_value = "active")]
    status: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let mut promotion = args.reviewer.review(&repo)?;
    promotion.exception = args.exception.unwrap_or_default();
    let transition = repo.scars().promote(&args.id, &promotion)?;
    context.warn_of(&transition);
    context.announce(&transition, &transition)
}
