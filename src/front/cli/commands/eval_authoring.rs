//! `git scars eval-authoring`

use std::path::PathBuf;

use git_scars::Result;
use git_scars::insight::AuthoringStudy;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// JSONL with `seconds` on each line. The default is the log that `add -i` keeps
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let study = match &args.log {
        Some(log) => AuthoringStudy::of(&context.read(Some(log))?)?,
        None => context.repo()?.insight().authoring()?,
    };
    let line = study.median_seconds.map_or("The log is empty, so there is no median".to_owned(), |median| {
        let side = if study.within_target == Some(true) { "within" } else { "over" };
        format!(
            "The median of {} is {median} s, {side} the target of {} s",
            count(study.sessions, "scar"),
            study.target_seconds
        )
    });
    context.announce(&study, line)
}
