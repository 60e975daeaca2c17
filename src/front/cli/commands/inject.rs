//! `git scars inject`

use git_scars::text::count;
use git_scars::{Format, Inject, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::FocusArgs;
use crate::front::cli::streams::print;
use crate::front::host::{Duty, Host};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    focus: FocusArgs,
    /// The most tokens that the text may cost
    #[arg(long, value_name = "TOKENS", default_value_t = Inject::DEFAULT_BUDGET)]
    budget: usize,
    /// Answer the PreToolUse payload of Claude Code on standard input
    #[arg(long)]
    hook_input: bool,
    /// xml or markdown
    #[arg(long, default_value = "xml")]
    format: Format,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    if args.hook_input {
        return context.answer_host(Host::Claude, Duty::Records, None);
    }
    let mut inject = Inject::about(args.focus.focus(context));
    inject.budget = args.budget;
    inject.format = args.format;
    match context.repo().and_then(|repo| repo.inject(&inject)) {
        Ok(injection) if context.json => context.report(&injection, |_| {})?,
        Ok(injection) => {
            print(&injection.text)?;
            if injection.text.is_empty() && injection.omitted > 0 {
                context.warn(format_args!("the budget holds none of {}", count(injection.omitted, "record")));
            }
        }
        Err(error) if context.json => return Err(error),
        Err(error) => context.report(&(), |page| {
            page.say(format_args!("git scars could not read any records: {}", error.chain()));
        })?,
    }
    Ok(Exit::Clean)
}
