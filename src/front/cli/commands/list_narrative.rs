//! `git scars list-narrative`

use git_scars::Result;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    let lines = context.journal()?.narrative()?;
    context.report(&lines, |page| {
        for line in &lines.entries {
            page.gap().put(Tone::Strong, &line.id).line(Tone::Quiet, format_args!("  {}", line.created_at));
            page.field(Tone::Good, "what", &line.what).field(Tone::Quiet, "for", &line.who_benefited);
        }
        page.gap().line(Tone::Quiet, count(lines.entries.len(), "narration"));
    })?;
    Ok(context.conclude_lines(&lines.unreadable))
}
