//! `git scars retire`

use git_scars::Result;
use git_scars::scars::Ending;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// The record or scar file that no longer applies
    id: String,
    /// Why
    #[arg(long, alias = "rationale", value_name = "REASON", default_value = "", hide_default_value = true)]
    because: String,
    /// Take its retirement back
    #[arg(long, conflicts_with = "because")]
    undo: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let transition = if args.undo {
        repo.scars().restore(&args.id)?
    } else {
        repo.scars().end(&args.id, Ending::Retire, &args.because)?
    };
    context.announce(&transition, &transition)
}
