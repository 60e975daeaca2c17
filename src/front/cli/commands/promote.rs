//! `git scars promote`

use git_scars::Result;
use git_scars::scars::Promotion;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// The draft
    id: String,
    /// Who reviewed it
    #[arg(long)]
    reviewer: String,
    /// Why it deserves to be active
    #[arg(long)]
    rationale: Option<String>,
    /// Why it may do without a fail-to-pass proof
    #[arg(long, value_name = "REASON")]
    exception: Option<String>,
    /// The state to promote it to
    #[arg(long, value_parser = ["active"], default_value = "active")]
    status: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let mut promotion = Promotion::by(args.reviewer);
    promotion.rationale = args.rationale.unwrap_or_default();
    promotion.exception = args.exception.unwrap_or_default();
    let transition = context.repo()?.scars().promote(&args.id, &promotion)?;
    context.announce(&transition, &transition)
}
