//! `git scars carry`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// The old commits, as BASE..TIP, or one commit
    range: String,
    /// The commit that took their place
    #[arg(long, value_name = "REV")]
    onto: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let report = context.repo()?.rewrites().carry(&args.range, &args.onto)?;
    let text = match Vec::from_iter(report.carried.iter().cloned()).join(", ") {
        ids if ids.is_empty() => format!("{} already has every record of {}", args.onto, args.range),
        ids => format!("Carried {ids}; `git scars notes push` publishes that"),
    };
    context.announce(&report, text)
}
