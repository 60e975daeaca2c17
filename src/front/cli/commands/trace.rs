//! `git scars trace`

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::lists::split_list;
use crate::{Choice, Trace};
use crate::{Error, Result};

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

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let choice = |text: &String, chosen| {
        let (option, reason) = crate::protocol::record::split_ruled_out(text);
        Choice { option: option.to_owned(), chosen, reason: reason.to_owned() }
    };
    let unusable = |cause: String| {
        Error::invalid(
            format!("there is no trace: {cause}"),
            "give --situation, or a JSON object on standard input",
        )
    };
    let trace = match args.situation {
        Some(situation) => Trace {
            situation,
            options: args
                .chosen
                .iter()
                .map(|text| choice(text, true))
                .chain(args.rejected.iter().map(|text| choice(text, false)))
                .collect(),
            outcome: args.outcome.unwrap_or_default(),
            learned: args.learned.unwrap_or_default(),
            tags: split_list(&args.tags),
            ..Trace::default()
        },
        None if context.is_attended() => return Err(unusable("no situation".into())),
        None => serde_json::from_str(&context.read(None)?).map_err(|error| unusable(error.to_string()))?,
    };
    let id = context.journal()?.trace(trace)?;
    context.announce(&serde_json::json!({ "id": id }), format_args!("Added {id}"))
}
