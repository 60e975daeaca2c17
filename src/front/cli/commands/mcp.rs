//! `git scars mcp`

use std::path::PathBuf;

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    let mut context = context.clone();
    context.directory = context.directory.or(std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from));
    crate::front::mcp::serve(context.for_agent("mcp").opener())?;
    Ok(Exit::Clean)
}
