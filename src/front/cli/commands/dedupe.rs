//! `git scars dedupe`

use git_scars::text::count;
use git_scars::{Result, Shown};

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    /// The share of their words that two records must have in common
    #[arg(long, value_name = "SHARE", default_value_t = 0.85)]
    min: f64,
    /// Accepted for scripts; this command never changes anything
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let report = context.repo()?.scars().duplicates(args.min)?;
    context.report(&report, |page| {
        for pair in &report.pairs {
            page.line(
                Tone::Quiet,
                format_args!("# {:.2}  {}", pair.similarity, Shown::passed(&pair.title).clipped(80)),
            );
            if !pair.loses.is_empty() {
                page.line(
                    Tone::Caution,
                    format_args!(
                        "# This would give up {}",
                        Shown::passed(&pair.loses.join(", ")).clipped(70)
                    ),
                );
            }
            page.say(&pair.command);
        }
        page.gap().line(Tone::Quiet, format_args!("# {}", count(report.pairs.len(), "duplicate")));
    })?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}
