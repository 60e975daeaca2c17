//! `git scars why`

use git_scars::text::count;
use git_scars::{History, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::render::{Tone, command_line, precedents, records};

#[derive(clap::Args)]
pub struct Args {
    /// A file, as PATH:LINE, PATH:LINE-LINE or with --symbol; or words, a name, a version, a commit or a pull request
    #[arg(required = true, value_name = "PLACE_OR_WORDS")]
    words: Vec<String>,
    /// A function, type or other symbol in the file
    #[arg(long, value_name = "NAME")]
    symbol: Option<String>,
    /// Show at most N records and commits
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let mut focus = repo.search().understand(&args.words);
    focus.symbols.extend(args.symbol);
    let report = repo.search().why_within(&focus, args.limit)?;
    context.report(&report, |page| {
        let is_answered = !(report.records.is_empty() && report.origins.is_empty())
            || report.more_precedents
            || args.limit == Some(0);
        if focus.paths.is_empty() && !is_answered {
            precedents::admit_doubt(page, &report.precedents, &report.unknown_words);
        }
        for behind in &report.records {
            records::brief(page, &behind.record, None);
            precedents::fit(page, behind.fit.as_ref());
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
        if !focus.paths.is_empty() && !is_answered && report.precedents.is_empty() {
            let is_all_here =
                report.sources.history == History::Ready && report.sources.unreadable.is_empty();
            page.say(if is_all_here {
                "No commit has this code yet."
            } else {
                "Who wrote this cannot be told from this clone."
            });
        }
        if report.more_precedents {
            let more = 4 * args.limit.unwrap_or(0).max(5);
            let symbols = focus.symbols.iter().map(|name| format!("--symbol={name}"));
            let question = command_line(args.words.iter().cloned().chain(symbols));
            page.gap()
                .line(Tone::Quiet, format_args!("`git scars why {question} --limit {more}` shows more."));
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
