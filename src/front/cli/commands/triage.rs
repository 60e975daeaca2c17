//! `git scars triage`

use git_scars::{Error, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::FocusArgs;
use crate::front::render::records;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    focus: FocusArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let mut focus = args.focus.focus(context);
    if focus.error.is_empty() {
        if context.is_attended() {
            return Err(Error::invalid(
                "there is no failure to read",
                "give it as in `git scars triage < report.txt`, pipe a program's output in, or use --error TEXT",
            ));
        }
        focus.error = context.read(None)?;
    }
    if focus.error.trim().is_empty() {
        context.warn("the log is empty; did the program write to standard error?");
    }
    let report = context.repo()?.search().triage(&focus)?;
    context.report(&report, |page| records::recall_report(page, &report))?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}
