//! `git scars reaffirm`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// The scar or record
    id: String,
    /// Who looked at the change
    #[arg(long)]
    reviewer: String,
    /// Why the lesson still holds
    #[arg(long)]
    rationale: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let transition = repo.scars().reaffirm(&args.id, &args.reviewer, &args.rationale.unwrap_or_default())?;
    let remaining = repo
        .gates()
        .check(None)?
        .findings
        .into_iter()
        .filter(|finding| finding.id.as_ref() == Some(&transition.id));
    remaining.for_each(|finding| {
        context.warn(format_args!("{}:{}: {}", finding.path, finding.line, finding.message))
    });
    context.announce(&transition, format_args!("Reaffirmed {} in {}", transition.id, transition.written))
}
