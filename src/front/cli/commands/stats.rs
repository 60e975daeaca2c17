//! `git scars stats`

use git_scars::Result;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    let stats = context.repo()?.insight().stats()?;
    context.report(&stats, |page| {
        page.line(Tone::Strong, count(stats.total, "record"));
        for (group, tally) in stats.tallies.iter().rev().filter(|(_, tally)| !tally.is_empty()) {
            page.field(
                Tone::Quiet,
                group,
                &tally.iter().map(|(name, n)| format!("{n} {name}")).collect::<Vec<_>>().join(", "),
            );
        }
        if stats.total > 0 {
            page.gap().line(
                Tone::Quiet,
                "A record can be in several stores. Grades, freshness and anchors are of active records.",
            );
        }
    })?;
    Ok(context.conclude(&stats.sources, Exit::Clean))
}
