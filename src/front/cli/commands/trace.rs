//! `git scars trace`

use git_scars::journal::{Choice, Trace};

use git_scars::{Error, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::lists::split_list;
use crate::front::cli::replies;

#[derive(clap::Args)]
pub struct Args {
    /// What had to be decided. Without it, a whole trace is read as JSON from standard input
    #[arg(long, value_name = "TEXT")]
    situation: Option<String>,
    /// An option that was taken, as "OPTION | REASON"
    #[arg(long, value_name = "TEXT", requires = "situation")]
    chosen: Vec<String>,
    /// An option that was not, as "OPTION | REASON"
    #[arg(long, value_name = "TEXT", requires = "situation")]
    rejected: Vec<String>,
    /// What came of it
    #[arg(long, value_name = "TEXT", requires = "situation")]
    outcome: Option<String>,
    /// What to take from it
    #[arg(long, value_name = "TEXT", requires = "situation")]
    learned: Option<String>,
    /// Words to find it by
    #[arg(long, value_name = "LIST", requires = "situation")]
    tags: Vec<String>,
}

/// Reads `OPTION | REASON`.
fn choice(text: &str, chosen: bool) -> Choice {
    let (option, reason) = text.split_once('|').unwrap_or((text, ""));
    let mut choice = Choice::default();
    choice.option = option.trim().to_owned();
    choice.reason = reason.trim().to_owned();
    choice.chosen = chosen;
    choice
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let unusable = |cause: String| {
        Error::invalid(
            format!("there is no trace: {cause}"),
            "give --situation, or a JSON object on standard input",
        )
    };
    let trace = match args.situation {
        Some(situation) => {
            let mut trace = Trace::default();
            trace.situation = situation;
            trace.options.extend(args.chosen.iter().map(|text| choice(text, true)));
            trace.options.extend(args.rejected.iter().map(|text| choice(text, false)));
            trace.outcome = args.outcome.unwrap_or_default();
            trace.learned = args.learned.unwrap_or_default();
            trace.tags = split_list(&args.tags);
            trace
        }
        None if context.is_attended() => return Err(unusable("no situation".into())),
        None => serde_json::from_str(&context.read(None)?).map_err(|error| unusable(error.to_string()))?,
    };
    let id = context.journal()?.trace(trace)?;
    context.announce(&replies::Appended { id: &id }, format_args!("Added {id}"))
}
