//! `git scars stats`

use git_scars::Result;
use git_scars::insight::Deliveries;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::{Page, Tone};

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
        deliveries(page, &stats.agents);
    })?;
    Ok(context.conclude(&stats.sources, Exit::Clean))
}

fn deliveries(page: &mut Page, agents: &Deliveries) {
    let Some(day) = agents.since.as_ref().and_then(|time| time.split('T').next()) else { return };
    let delivered =
        [(agents.records, "record"), (agents.precedents, "precedent"), (agents.objections, "objection")];
    page.gap().line(Tone::Strong, format_args!("To coding agents in this clone, since {day}"));
    page.field(Tone::Quiet, "delivered", &delivered.map(|(n, noun)| count(n, noun)).join(", "));
    let stopped = format!("{}; {} made all the same", count(agents.stopped, "edit"), agents.overridden);
    page.field(Tone::Quiet, "stopped", &stopped);
    page.field(Tone::Quiet, "asked", &format!("{} for a record", count(agents.asked, "time")));
    let cost = format!("at most {} in {}", count(agents.tokens, "token"), count(agents.messages, "message"));
    page.field(Tone::Quiet, "cost", &cost);
}
