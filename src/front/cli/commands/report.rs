//! `git scars report`

use std::path::{Path, PathBuf};

use git_scars::{Changes, Repo, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::focus::ChangeArgs;
use crate::front::cli::format::FormatArgs;
use crate::front::cli::replies;
use crate::front::cli::streams::print;
use crate::front::report::forge::Forge;
use crate::front::report::{html, pull_request};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    changes: ChangeArgs,
    /// Write one web page about the whole repository, instead of Markdown about a change
    #[arg(long, conflicts_with_all = ["diff", "staged", "format"])]
    html: bool,
    /// Write the page or the Markdown to this file. On a terminal, the page goes to scars.html
    #[arg(long, short, value_name = "FILE", conflicts_with = "format")]
    out: Option<PathBuf>,
    /// The repository's web address, for links. Without it, the remote's is taken
    #[arg(long, value_name = "URL")]
    url: Option<Forge>,
    #[command(flatten)]
    format: FormatArgs,
}

const PAGE_FILE: &str = "scars.html";

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    let forge = args.url.or_else(|| repo.web_address()?.parse().ok());
    if args.html {
        return page(context, &repo, args.out, forge.as_ref());
    }
    let report = repo.search().change(&args.changes.changes().unwrap_or_else(Changes::uncommitted))?;
    if args.out.is_some() || args.format.is_text(context) {
        deliver(context, args.out.as_deref(), &pull_request::render(&report, forge.as_ref()))?;
    } else {
        args.format.print(
            context,
            &repo,
            (&report, &report.sources),
            &report.findings_and_gates(),
            |_| {},
        )?;
    }
    if report.files == 0 && context.is_attended() {
        context
            .warn("there is no change to report on; try `--diff origin/main`, or `--html` for the web page");
    }
    Ok(context.conclude(&report.sources, Exit::Clean))
}

fn page(context: &Context, repo: &Repo, out: Option<PathBuf>, forge: Option<&Forge>) -> Result<Exit> {
    let overview = repo.insight().overview()?;
    if context.json && out.is_none() {
        context.report(&overview, |_| {})?;
    } else {
        let name = repo
            .work_dir()
            .and_then(Path::file_name)
            .map_or("Repository".into(), |name| name.to_string_lossy());
        let out = out.or_else(|| console::Term::stdout().is_term().then(|| PAGE_FILE.into()));
        deliver(context, out.as_deref(), &html::render(&overview, &name, forge))?;
    }
    Ok(context.conclude(&overview.sources, Exit::Clean))
}

fn deliver(context: &Context, file: Option<&Path>, text: &str) -> Result<()> {
    let Some(file) = file else { return print(text) };
    git_scars::text::write_file(&context.directory().join(file), text)?;
    let report = replies::Wrote::to(file);
    context.announce(&report, format_args!("Wrote {}", file.display())).map(drop)
}
