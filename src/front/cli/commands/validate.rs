//! `git scars validate`

use std::path::PathBuf;

use git_scars::Result;
use git_scars::gate::Validation;
use git_scars::text::command_line;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::{Tone, records};

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Args {
    /// Check this file instead of standard input
    #[arg(long, value_name = "FILE")]
    message_file: Option<PathBuf>,
    /// Check one commit
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// Check every commit in a range, such as main..HEAD
    #[arg(long)]
    range: Option<String>,
    /// Check that a rewrite lost nothing: name the records that BEFORE has and AFTER has not
    #[arg(long, num_args = 2, value_names = ["BEFORE", "AFTER"])]
    conserved: Vec<String>,
}

fn conserved(context: &Context, before: &str, after: &str) -> Result<Exit> {
    let report = context.repo()?.rewrites().conserved(before, after)?;
    context.report(&report, |page| {
        report.lost.iter().for_each(|record| records::brief(page, record, None));
        page.gap().say(format_args!(
            "{} lost, {} conserved",
            count(report.lost.len(), "record"),
            report.conserved
        ));
        if !report.lost.is_empty() {
            page.line(
                Tone::Quiet,
                format_args!(
                    "`{}` brings them back",
                    command_line(["git", "scars", "carry", &format!("{after}..{before}"), "--onto", after])
                ),
            );
        }
    })?;
    Ok(context.conclude(&report.sources, Exit::finding_if(!report.lost.is_empty())))
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    if let [before, after] = &args.conserved[..] {
        return conserved(context, before, after);
    }
    let report = match (context.repo(), args.commit, args.range) {
        (Ok(repo), Some(commit), _) => repo.gates().validate_commit(&commit)?,
        (Ok(repo), _, Some(range)) => repo.gates().validate_range(&range)?,
        (Ok(repo), ..) => repo.gates().validate_message(&context.read(args.message_file.as_deref())?)?,
        (Err(_), None, None) => Validation::alone(&context.read(args.message_file.as_deref())?)?,
        (Err(error), ..) => return Err(error),
    };
    context.report(&report, |page| {
        for violation in &report.violations {
            let place = violation.commit.map(|id| format!("{}  ", id.short())).unwrap_or_default();
            page.put(Tone::Quiet, place)
                .put(Tone::Bad, violation.rule)
                .say(format_args!(": {}", violation.describe()));
        }
        for skipped in &report.skipped {
            page.put(Tone::Caution, "not checked")
                .say(format_args!(": {}, as {}", skipped.rule, skipped.reason));
        }
        let (checked, found) = (count(report.records, "record"), count(report.violations.len(), "violation"));
        page.line(Tone::Quiet, format_args!("{checked}, {found}"));
    })?;
    let unsure = report.violations.is_empty() && report.is_partial();
    Ok(if unsure { Exit::Incomplete } else { Exit::finding_if(!report.violations.is_empty()) })
}
