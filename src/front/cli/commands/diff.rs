//! `git scars diff`

use git_scars::Result;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    /// The scar or record
    id: String,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let report = context.repo()?.scars().diff(&args.id)?;
    context.report(&report, |page| {
        let mut shown = std::collections::HashSet::new();
        for anchor in &report.anchors {
            page.line(Tone::Strong, anchor.drift.describe());
            if anchor.drift.is_stale() && anchor.diff.is_none() {
                page.line(Tone::Quiet, "No commit has the code as it was last accepted.");
            }
            for line in anchor.diff.iter().filter(|diff| shown.insert(*diff)).flat_map(|diff| diff.lines()) {
                let tones = [('+', Tone::Good), ('-', Tone::Bad), ('@', Tone::Accent)];
                page.line(
                    tones
                        .into_iter()
                        .find(|(sign, _)| line.starts_with(*sign))
                        .map_or(Tone::Plain, |(_, tone)| tone),
                    line,
                );
            }
        }
        if report.anchors.is_empty() {
            page.line(Tone::Quiet, format_args!("{} is not anchored to any code.", report.id));
        }
    })?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}
