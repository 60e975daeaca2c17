//! `git scars supersede`

use git_scars::Result;
use git_scars::scars::Ending;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// The record or scar file that is obsolete
    id: String,
    /// Its successor, in either store
    #[arg(long, value_name = "ID")]
    by: String,
    /// Why
    #[arg(long, alias = "rationale", value_name = "REASON", default_value = "", hide_default_value = true)]
    because: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let transition =
        context.repo()?.scars().end(&args.id, Ending::Supersede { by: &args.by }, &args.because)?;
    context.announce(&transition, &transition)
}
