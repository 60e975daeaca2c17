//! `git scars eval-authoring`

use std::path::PathBuf;

use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::operations::study;
use crate::protocol::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// JSONL with `seconds` on each line. The default is the log that `add -i` keeps
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let log = match args.log {
        Some(log) => Some(log),
        None => Some(context.repo()?.authoring_log()).filter(|log| log.exists()),
    };
    let study = study::authoring(&log.map(|log| context.read(Some(&log))).transpose()?.unwrap_or_default())?;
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
