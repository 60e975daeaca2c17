//! `git scars man`

use std::path::PathBuf;

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::streams::print;
use crate::front::cli::{help, manual, replies};

#[derive(clap::Args)]
pub struct Args {
    /// Write a page for every command into this folder, instead of the main page to standard output
    #[arg(long, value_name = "DIR", conflicts_with = "markdown")]
    out: Option<PathBuf>,
    /// Print the reference of all commands as Markdown
    #[arg(long)]
    markdown: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    if let Some(folder) = args.out.map(|folder| context.directory().join(folder)) {
        manual::write(&folder)?;
        let line = format!(
            "Wrote the manual to {}; where `man` finds it, `git scars --help` works",
            folder.display()
        );
        return context.announce(&replies::Wrote::to(&folder), line);
    }
    print(&if args.markdown { help::reference() } else { manual::main_page()? })?;
    Ok(Exit::Clean)
}
