//! `git scars harvest`

use git_scars::Result;
use git_scars::text::count;
use git_scars::write::{Candidate, Harvest};

use crate::front::cli::context::{Context, Exit};
use crate::front::render::Tone;

#[derive(clap::Args)]
pub struct Args {
    /// How many of the latest commits to look at
    #[arg(long, value_name = "N", default_value_t = 1000)]
    max: usize,
    /// Only commits after this one
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// Leave out commits that change more files
    #[arg(long, value_name = "N", default_value_t = 5)]
    max_files: usize,
    /// The least evidence, from 1 to 10: 4 for a small fix, 3 more for a test and 3 more for citing an issue
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..=10))]
    min_confidence: u32,
    /// Also take fixes that came without a test
    #[arg(long)]
    allow_untested: bool,
    /// Draft only the best N
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Show the drafts, and write none
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let (mut request, dry_run) = (Harvest::default(), args.dry_run);
    request.max = args.max;
    request.since = args.since;
    request.max_files = args.max_files;
    request.min_confidence = args.min_confidence;
    request.allow_untested = args.allow_untested;
    request.limit = args.limit;
    request.dry_run = dry_run;
    let report = context.repo()?.records().harvest(&request)?;
    let row = |draft: &Candidate| {
        let (confidence, files) = (format!("{}/10", draft.confidence), draft.files.join(", "));
        vec![
            (Tone::Quiet, draft.commit.short()),
            (Tone::Accent, confidence),
            (Tone::Plain, draft.severity.to_string()),
            (Tone::Strong, draft.id.clone()),
            (Tone::Caution, if draft.has_lesson { "" } else { "no reason" }.to_owned()),
            (Tone::Plain, files),
        ]
    };
    context.report(&report, |page| {
        let (verb, drafts) =
            (if dry_run { "Would write" } else { "Wrote" }, count(report.drafts.len(), "draft"));
        if !report.drafts.is_empty() {
            let heads = ["commit", "evidence", "severity", "draft", "", "files"];
            let heads = heads.map(|head| (Tone::Quiet, head.to_owned())).to_vec();
            page.table(&Vec::from_iter([heads].into_iter().chain(report.drafts.iter().map(row)))).gap();
        }
        page.say(format_args!(
            "{verb} {drafts} from {}; {} known already, {} with too little evidence",
            count(report.scanned, "commit"),
            report.known,
            report.filtered
        ));
        if report.drafts.iter().any(|draft| !draft.has_lesson) {
            page.line(
                Tone::Quiet,
                "Where a commit does not say why, its draft only repeats its title. Those come last.",
            );
        }
        if !report.drafts.is_empty() && !dry_run {
            page.line(
                Tone::Quiet,
                "A draft has no effect yet. `git scars review` lets you edit, verify, approve or retire each.",
            );
        }
    })?;
    report.warnings.iter().for_each(|warning| context.warn(warning));
    Ok(context.conclude(&report.sources, Exit::Clean))
}
