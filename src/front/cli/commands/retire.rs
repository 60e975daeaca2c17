//! `git scars retire`

use git_scars::Result;
use git_scars::scars::Ending;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// The record or scar file that no longer applies
    id: String,
    /// Why
    #[arg(long, visible_alias = "because", default_value = "", hide_default_value = true)]
    rationale: String,
    /// Take its retirement back
    #[arg(long, conflicts_with = "rationale")]
    undo: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let transition = if args.undo {
        repo.scars().restore(&args.id)?
    } else {
        repo.scars().end(&args.id, Ending::Retire, &args.rationale)?
    };
    context.announce(&transition, &transition)
}
