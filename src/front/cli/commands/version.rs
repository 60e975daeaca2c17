//! `git scars version`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    let version = env!("CARGO_PKG_VERSION");
    context.report(&replies::Version { version }, |page| {
        page.say(format_args!("git-scars {version}"));
    })?;
    Ok(Exit::Clean)
}
