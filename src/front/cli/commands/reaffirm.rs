//! `git scars reaffirm`

use git_scars::Result;
use git_scars::scars::Transition;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::ChangeArgs;
use crate::front::cli::replies;
use crate::front::cli::reviewer::ReviewerArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The scars or records. With --staged or --diff, all that have drifted in that change
    #[arg(value_name = "ID", required_unless_present_any = ["staged", "diff"])]
    ids: Vec<String>,
    #[command(flatten)]
    changes: ChangeArgs,
    #[command(flatten)]
    reviewer: ReviewerArgs,
}

fn describe(step: &Transition) -> String {
    if step.proposed { step.to_string() } else { format!("Reaffirmed {} in {}", step.id, step.written) }
}

pub fn run(context: &Context, mut args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let review = args.reviewer.review(&repo)?;
    let changes = args.changes.changes();
    let reaffirm = |id: &String| repo.scars().reaffirm(id, &review.reviewer, &review.rationale);
    if let ([id], None) = (&args.ids[..], &changes) {
        let transition = reaffirm(id)?;
        return context.announce(&transition, describe(&transition));
    }
    if changes.is_some() {
        args.ids.extend(repo.scars().drifted(changes.as_ref())?);
    }

    let (mut done, mut refused) = (Vec::new(), Vec::new());
    for id in &args.ids {
        match reaffirm(id) {
            Ok(transition) => done.push(transition),
            Err(error) => {
                context.fail(&error);
                refused.push(replies::Refused { id, error: error.chain() });
            }
        }
    }
    context.report(&replies::Reaffirmed { reaffirmed: &done, refused: &refused }, |page| {
        done.iter().for_each(|step| _ = page.say(describe(step)));
        if args.ids.is_empty() {
            page.say("No record has drifted in that change.");
        }
    })?;
    Ok(if refused.is_empty() { Exit::Clean } else { Exit::Incomplete })
}
