//! `git scars export-training`

use std::path::PathBuf;

use git_scars::Result;
use git_scars::journal::Layout;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// instruction (instruction, input and output) or messages (a chat)
    #[arg(long, default_value = "instruction")]
    format: Layout,
    /// The file to write, instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let examples = context.repo()?.training_examples(args.format)?;
    let text: String = examples.lines.iter().map(|line| format!("{line}\n")).collect();
    context.export(args.out.as_deref(), &text, (examples.lines.len(), "example"), examples.withheld)?;
    Ok(context.conclude(&examples.sources, Exit::Clean))
}
