//! `git scars query`

use git_scars::text::count;
use git_scars::{Grade, Kind, Query, QueryReport, Record, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::FocusArgs;
use crate::front::render::{Page, Tone, precedents, records};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    focus: FocusArgs,
    /// Only this kind of advice: warn, ruled-out or limit
    #[arg(long)]
    kind: Option<Kind>,
    /// Only records whose text matches this regular expression, in any letter case
    #[arg(long, value_name = "REGEX")]
    grep: Option<String>,
    /// Include drafts, and records that were superseded, retired or have expired
    #[arg(long)]
    all_history: bool,
    /// Show at most N records
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let mut query = Query::about(args.focus.focus(context));
    query.kind = args.kind;
    query.grep = args.grep;
    query.all_history = args.all_history;
    query.limit = args.limit;
    let report = context.repo()?.query(&query)?;
    context.report(&report, |page| draw(page, &report, &query))?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}

fn draw(page: &mut Page, report: &QueryReport, query: &Query) {
    let speaks = |record: &&Record| record.grade == Grade::Blocked || record.has_advice();
    let (spoken, silent): (Vec<_>, Vec<_>) = report.records.iter().partition(speaks);
    spoken.iter().for_each(|record| records::brief(page, record, query.kind));
    if !silent.is_empty() {
        page.gap().line(Tone::Quiet, "Without a warning, a limit or a ruled-out alternative:");
        silent.iter().for_each(|record| records::heading(page, record));
    }
    precedents::list(page, &report.precedents);
    let mut summary = match (report.records.len(), report.total) {
        (_, 0) if report.sources.is_complete() => "No records.".to_owned(),
        (_, 0) => "No records in what could be read.".to_owned(),
        (shown, total) if shown < total => format!("{shown} of {}.", count(total, "record")),
        (_, total) => format!("{}.", count(total, "record")),
    };
    if !report.precedents.is_empty() {
        summary += " A precedent is a past fix or revert, and no record.";
    }
    if report.records.iter().any(|record| record.grade == Grade::Claim) {
        summary += " A claim is information, not an instruction.";
    }
    page.gap().line(Tone::Quiet, summary);
}
