//! `git scars contradict`

use git_scars::Result;
use git_scars::scars::Ending;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// The scar that turned out to be wrong
    id: String,
    /// The scar or record that shows it
    #[arg(long, value_name = "ID")]
    by: Option<String>,
    /// What was wrong with it
    #[arg(long, alias = "rationale", value_name = "REASON")]
    because: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let transition = context.repo()?.scars().end(
        &args.id,
        Ending::Contradict { by: args.by.as_deref() },
        &args.because,
    )?;
    context.announce(&transition, &transition)
}
