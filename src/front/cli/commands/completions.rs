//! `git scars completions`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::help;
use crate::front::cli::streams::print;

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(_: &Context, args: Args) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut help::command(None), "git-scars", &mut script);
    print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Clean)
}
