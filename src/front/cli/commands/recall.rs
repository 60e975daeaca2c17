//! `git scars recall`

use git_scars::retrieve::Recall;
use git_scars::{Error, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::FocusArgs;
use crate::front::render::records;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    focus: FocusArgs,
    /// Read the output of a failed program from standard input
    #[arg(long)]
    stdin: bool,
    /// The least score; 0 means that of .gitscars/config.yaml
    #[arg(long, value_name = "SCORE", default_value_t = 0)]
    threshold: u32,
    /// The most records and precedents; 0 means that of .gitscars/config.yaml
    #[arg(long, value_name = "N", default_value_t = 0)]
    top_k: usize,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let (no_files, mut focus) = (args.focus.lists_no_file(), args.focus.focus(context));
    if args.stdin {
        focus.error = format!("{}\n{}", focus.error, context.read(None)?);
    } else if focus.is_empty() && !no_files {
        return Err(Error::invalid(
            "there is nothing to go by",
            "give files, --symbols, --error, --command, --task or --diff",
        ));
    }
    let mut recall = Recall::about(focus);
    recall.threshold = Some(args.threshold).filter(|score| *score > 0);
    recall.top_k = Some(args.top_k).filter(|most| *most > 0);
    let report = context.repo()?.search().recall(&recall)?;
    context.report(&report, |page| records::recall_report(page, &report))?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}
