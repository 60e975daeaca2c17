//! `git scars lsp`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::lsp;

#[derive(clap::Args)]
pub struct Args {
    /// Talk over standard input and output, as it always does. Some editors pass this
    #[arg(long)]
    stdio: bool,
}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    lsp::serve(context.opener())?;
    Ok(Exit::Clean)
}
