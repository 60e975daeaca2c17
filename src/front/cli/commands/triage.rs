//! `git scars triage`

use git_scars::{Error, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::FocusArgs;
use crate::front::render::records;

#[derive(clap::Args)]
#[command(mut_arg("error", |arg| arg.help("The report or the output, instead of standard input")))]
#[command(mut_arg("paths", |arg| arg.help("Files that the failure is known to be about")))]
pub struct Args {
    #[command(flatten)]
    focus: FocusArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let names_path = args.focus.has_plain_path();
    let mut focus = args.focus.focus(context);
    if focus.error.is_empty() && !context.is_attended() {
        focus.error = context.read(None)?;
    }
    if focus.error.trim().is_empty() {
        // A path is then most likely that of the report.
        if context.is_attended() || names_path {
            let hint = "give it as in `git scars triage < report.txt`, pipe a program's output in, or use --error TEXT";
            return Err(Error::invalid("there is no failure to read", hint));
        }
        context.warn("the input is empty; did the program write to standard error?");
    }
    let report = context.repo()?.search().triage(&focus)?;
    context.report(&report, |page| records::recall_report(page, &report))?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}
