//! `git scars coverage`

use std::path::PathBuf;

use git_scars::Result;
use git_scars::insight::Share;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

const BAR: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Only this file, directory or glob
    path: Option<PathBuf>,
}

fn row(label: &str, share: Share) -> Vec<(Tone, String)> {
    let (filled, percent) =
        (share.covered * BAR / share.total.max(1), share.covered * 100 / share.total.max(1));
    let figures = format!("{percent:3}%  {} of {}", share.covered, share.total);
    vec![
        (Tone::Plain, label.to_owned()),
        (Tone::Accent, "█".repeat(filled) + &"░".repeat(BAR - filled)),
        (Tone::Quiet, figures),
    ]
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let report = context.repo()?.insight().coverage(args.path.as_deref())?;
    context.report(&report, |page| {
        let mut rows =
            vec![row("Commits with a record", report.commits), row("Files with a record", report.files)];
        rows.extend(
            report.directories.iter().map(|(directory, share)| row(&format!("  {directory}"), *share)),
        );
        page.table(&rows).gap().say(format_args!(
            "{} with something verified, {} with something unverified",
            count(report.verified, "record"),
            report.unverified
        ));
        if !report.often_fixed.is_empty() {
            page.gap().line(Tone::Caution, "Often fixed, and without a record:");
            report
                .often_fixed
                .iter()
                .fold(page, |page, spot| page.say(format_args!("  {:3} fixes  {}", spot.fixes, spot.path)));
        }
    })?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}
