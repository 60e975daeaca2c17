//! `git scars query`

use git_scars::text::count;
use git_scars::{Confidence, Fit, Grade, Kind, Query, QueryReport, Record, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::filter::FilterArgs;
use crate::front::cli::focus::FocusArgs;
use crate::front::render::{Page, Tone, precedents, records};

/// On a terminal, so many records are shown in full, and then so many in a line each.
const IN_FULL: usize = 3;
const IN_A_LINE: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    focus: FocusArgs,
    /// Only this kind of advice: warn, ruled-out or limit
    #[arg(long)]
    kind: Option<Kind>,
    /// Only records and precedents that match this regular expression, in any letter case
    #[arg(long, value_name = "REGEX")]
    grep: Option<String>,
    /// Include drafts, records that have ended, and precedents whose code is gone
    #[arg(long)]
    all_history: bool,
    /// Show at most N records and precedents
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Show every record in full, as is done when the output is no terminal
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let mut query = Query::about(args.focus.focus(context));
    query.kind = args.kind;
    query.grep = args.grep;
    query.all_history = args.all_history;
    query.limit = args.limit;
    query.filter = args.filter.filter();
    let report = context.repo()?.query(&query)?;
    context.report(&report, |page| {
        let is_doubted =
            |record| fit_of(&report, record).is_some_and(|fit| fit.confidence == Confidence::Low);
        if !query.focus.task.trim().is_empty()
            && !report.more_precedents
            && report.records.iter().all(is_doubted)
        {
            precedents::admit_doubt(page, &report.precedents, &report.unknown_words);
        }
        if page.is_terminal() && !args.full {
            draw_briefly(page, &report, query.kind);
        } else {
            draw_fully(page, &report, query.kind);
        }
        if query.focus.is_empty() && report.records.is_empty() && report.precedents.is_empty() {
            page.line(
                Tone::Quiet,
                "Without a path, this lists only records. For past fixes, name a file or a folder.",
            );
        }
    })?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}

fn fit_of<'r>(report: &'r QueryReport, record: &Record) -> Option<&'r Fit> {
    report.fits.get(&record.record_id)
}

fn draw_record(page: &mut Page, report: &QueryReport, record: &Record, kind: Option<Kind>) {
    records::brief(page, record, kind);
    precedents::fit(page, fit_of(report, record));
}

fn speaks(record: &&Record) -> bool {
    record.grade == Grade::Blocked || record.has_advice()
}

fn draw_briefly(page: &mut Page, report: &QueryReport, kind: Option<Kind>) {
    let mut ordered: Vec<_> = report.records.iter().collect();
    ordered.sort_by_cached_key(|record| (!speaks(record), !report.behind_lines.contains(&record.record_id)));
    let (first, rest) = ordered.split_at(ordered.len().min(IN_FULL));
    first.iter().for_each(|record| draw_record(page, report, record, kind));
    records::rows(page, &rest[..rest.len().min(IN_A_LINE)]);
    if rest.len() > IN_A_LINE {
        page.line(Tone::Quiet, format_args!("… and {} more", rest.len() - IN_A_LINE));
    }
    precedents::list(page, &report.precedents);
    draw_summary(page, report);
    if !rest.is_empty() {
        page.line(Tone::Quiet, "`git scars show ID` shows one in full, and --full all of them.");
    }
}

fn draw_fully(page: &mut Page, report: &QueryReport, kind: Option<Kind>) {
    let (spoken, silent): (Vec<_>, Vec<_>) = report.records.iter().partition(speaks);
    spoken.iter().for_each(|record| draw_record(page, report, record, kind));
    if !silent.is_empty() {
        page.gap().line(Tone::Quiet, "Without a warning, a limit or a ruled-out alternative:");
        silent.iter().for_each(|record| records::heading(page, record));
    }
    precedents::list(page, &report.precedents);
    draw_summary(page, report);
}

fn draw_summary(page: &mut Page, report: &QueryReport) {
    let mut summary = match (report.records.len(), report.total) {
        (_, 0) if !report.precedents.is_empty() => String::new(),
        (_, 0) if report.sources.is_complete() => "Nothing fits.".to_owned(),
        (_, 0) => "Nothing fits in what could be read.".to_owned(),
        (shown, total) if shown < total => format!("{shown} of {}.", count(total, "record")),
        (_, total) => format!("{}.", count(total, "record")),
    };
    let fitting = report.precedents.iter().filter(|it| !it.is_far_fetched()).count();
    if fitting > 0 {
        let shown = count(fitting, "precedent");
        summary += &format!(" {shown}. A precedent is a past fix or revert; `git scars show ID` opens one.");
    }
    if report.more_precedents {
        summary += &format!(" `--limit {}` shows more.", 4 * (report.total + report.precedents.len()).max(5));
    }
    if report.records.iter().any(|record| record.grade == Grade::Claim) {
        summary += " A claim is information, not an instruction.";
    }
    if !summary.is_empty() {
        page.gap().line(Tone::Quiet, summary.trim_start());
    }
}
