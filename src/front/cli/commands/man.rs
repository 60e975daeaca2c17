//! `git scars man`

use std::path::PathBuf;

use git_scars::{Error, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::help;
use crate::front::cli::replies;
use crate::front::cli::streams::print;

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
        let written = std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(help::command(None), &folder));
        written.map_err(Error::io(&folder))?;
        let line = format!(
            "Wrote the manual to {}; where `man` finds it, `git scars --help` works",
            folder.display()
        );
        return context.announce(&replies::Wrote::to(&folder), line);
    }
    let mut page = Vec::new();
    if args.markdown {
        page.extend(help::reference().into_bytes());
    } else {
        clap_mangen::Man::new(help::command(None))
            .render(&mut page)
            .map_err(Error::io("the manual".as_ref()))?;
    }
    print(&String::from_utf8_lossy(&page))?;
    Ok(Exit::Clean)
}
