//! `git scars list-scars`

use git_scars::text::count;
use git_scars::{Grade, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::render::{Tone, records};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    let lines = context.repo().map_or_else(|_| context.journal()?.scars(), |repo| repo.appended_scars())?;
    context.report(&lines, |page| {
        for scar in &lines.entries {
            page.gap().put(Tone::Strong, format!("{}  {}", scar.line.id, scar.record_id).trim_start());
            page.put(records::tone(scar.grade), format_args!("  {}", scar.grade))
                .line(Tone::Quiet, format_args!("  {}  {}", scar.lifecycle, scar.line.created_at));
            if scar.grade != Grade::Blocked {
                page.field(Tone::Bad, "broke", &scar.line.what_broke).field(
                    Tone::Caution,
                    "rule",
                    &scar.line.never_again,
                );
            }
        }
        page.gap().line(Tone::Quiet, count(lines.entries.len(), "scar"));
    })?;
    Ok(context.conclude_lines(&lines.unreadable))
}
