//! `git scars conform`

use git_scars::{Result, conformance};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::streams::print;
use crate::front::render::json;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    print(&json(&conformance::answer(&context.read(None)?)?))?;
    Ok(Exit::Clean)
}
