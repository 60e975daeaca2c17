//! `git scars reflex-check`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::replies;
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    /// What you are about to do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let reflex = context.reflex_check(&args.task)?;
    let report = replies::ReflexChecked { reflex: &reflex, blocked: !reflex.collisions.is_empty() };
    context.report(&report, |page| {
        for record in reflex.collisions.iter().map(|collision| &collision.record) {
            page.put(Tone::Bad, "BLOCKED").say(format_args!(
                " by {} [{}]: {}",
                record.name(),
                record.grade,
                record.lesson()
            ));
        }
        if reflex.collisions.is_empty() {
            page.line(Tone::Good, "CLEAR");
        }
    })?;
    Ok(context.conclude(&reflex.sources, Exit::finding_if(!reflex.collisions.is_empty())))
}
