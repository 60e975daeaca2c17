//! `git scars import`

use std::path::PathBuf;

use git_scars::text::command_line;
use git_scars::text::count;
use git_scars::{Error, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    /// A file or folder of decision records (adr-tools or MADR), or of Daily-Nerd/Scar's scar files
    path: PathBuf,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let report = context.repo()?.records().import(&args.path)?;
    let has_fault = report.left_out.iter().any(|file| file.is_fault);
    if report.ids.is_empty() && report.known == 0 && !has_fault {
        let message = format!("there is no decision record or scar file at {}", args.path.display());
        return Err(Error::invalid(
            message,
            "a decision record is a Markdown file with a section called Decision",
        ));
    }
    context.report(&report, |page| {
        for file in &report.left_out {
            let tone = if file.is_fault { Tone::Bad } else { Tone::Quiet };
            page.line(tone, format_args!("Left out {}: {}", file.path, file.reason));
        }
        for path in &report.unclear {
            page.line(
                Tone::Caution,
                format_args!("Ruled nothing out for {path}: it cannot be told which option was chosen"),
            );
        }
        for id in &report.outdated {
            page.line(
                Tone::Caution,
                format_args!(
                    "The document of {id} has changed or ended; see `{}`",
                    command_line(["git", "scars", "review", id])
                ),
            );
        }
        let drafts = report.ids.len() - report.ended;
        page.gap().say(format_args!(
            "Wrote {} and {} that had ended; {} imported before",
            count(drafts, "draft"),
            count(report.ended, "scar"),
            report.known
        ));
        if drafts > 0 {
            page.line(Tone::Quiet, "A draft reaches no prompt. `git scars review` goes through them.");
        }
    })?;
    Ok(if has_fault { Exit::Incomplete } else { Exit::Clean })
}
