//! `git scars conform`

use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::front::cli::terminal::print;
use crate::front::render::json;
use crate::operations::conform;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    print(&json(&conform::answer(&context.read(None)?)?))?;
    Ok(Exit::Clean)
}
