//! `git scars doctor`

use git_scars::Result;
use git_scars::clone::Health;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    /// Repair what can be: the hooks, the notes transport, the index and stranded records
    #[arg(long)]
    fix: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let diagnosis = if args.fix { repo.setup().repair()? } else { repo.setup().diagnose()? };
    context.report(&diagnosis, |page| {
        for probe in &diagnosis.checks {
            let tone = match probe.status {
                Health::Ok | Health::Fixed => Tone::Good,
                Health::Warning => Tone::Caution,
                _ => Tone::Bad,
            };
            page.put(tone, format_args!("{:8}", probe.status))
                .say(format_args!(" {:11} {}", probe.name, probe.detail));
            probe.fix.as_ref().map(|fix| page.line(Tone::Quiet, format_args!("{:20} fix: {fix}", "")));
        }
    })?;
    Ok(Exit::finding_if(diagnosis.checks.iter().any(|probe| probe.status == Health::Problem)))
}
