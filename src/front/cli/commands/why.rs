//! `git scars why`

use git_scars::Result;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::{Tone, command_line, precedents, records};

#[derive(clap::Args)]
pub struct Args {
    /// A file, as PATH:LINE, PATH:LINE-LINE or with --symbol; or a question in words
    #[arg(required = true, value_name = "PLACE_OR_WORDS")]
    words: Vec<String>,
    /// A function, type or other symbol in the file
    #[arg(long, value_name = "NAME")]
    symbol: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let mut focus = repo.search().understand(&args.words);
    focus.symbols.extend(args.symbol);
    let report = repo.search().why(&focus)?;
    context.report(&report, |page| {
        for behind in &report.records {
            records::brief(page, &behind.record, None);
            for link in &behind.chain {
                let (record, start) =
                    (&link.record, if link.from == behind.record.record_id { "it" } else { &link.from });
                let text = format!(
                    "{start} {} {} ({}): {}",
                    link.relation,
                    record.name(),
                    record.lifecycle,
                    record.headline()
                );
                page.field(Tone::Quiet, "chain", &text);
            }
        }
        precedents::list(page, &report.precedents);
        precedents::origins(page, &report.origins);
        if report.records.is_empty() && report.precedents.is_empty() && report.origins.is_empty() {
            page.say(if focus.paths.is_empty() {
                "No record, fix or revert has these words."
            } else {
                "No commit has this code yet."
            });
        }
        if report.more_precedents {
            let mut question =
                if focus.paths.is_empty() { vec!["--task".into(), focus.task.clone()] } else { args.words };
            question.extend(focus.symbols.iter().map(|name| format!("--symbols={name}")));
            let question = command_line(&question);
            page.gap().line(Tone::Quiet, format_args!("`git scars query {question} --limit 20` shows more."));
        }
        if report.others > 0 {
            page.gap().line(
                Tone::Quiet,
                format_args!(
                    "`git scars query` shows {} about the file.",
                    count(report.others, "other record")
                ),
            );
        }
    })?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}
