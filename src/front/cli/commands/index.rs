//! `git scars index`

use git_scars::Result;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::findings;

#[derive(clap::Args)]
pub struct Args {
    /// Throw the index away first
    #[arg(long)]
    rebuild: bool,
    /// In a partial clone, first fetch what answers need of the past, in one batch
    #[arg(long, conflicts_with = "rebuild")]
    fetch: bool,
    /// For the hooks: index unless another process does, and then finish the advice that came too late
    #[arg(long, hide = true, conflicts_with = "rebuild")]
    unless_busy: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    if args.unless_busy {
        let indexed = repo.setup().index_unless_busy();
        return repo.hooks().finish_advice(findings::with_place).and(indexed).map(|_| Exit::Clean);
    }
    let report = if args.rebuild {
        repo.setup().rebuild_index()?
    } else if args.fetch {
        repo.setup().fetch_and_index()?
    } else {
        repo.setup().index()?
    };
    context.report(&report, |page| {
        let (commits, found) = (count(report.commits, "commit"), count(report.records, "record"));
        page.say(format_args!(
            "Indexed {commits} with {found}, and {}",
            count(report.scar_files, "scar file")
        ));
        if report.precedents > 0 {
            page.say(format_args!(
                "Read {} from its fixes and reverts",
                count(report.precedents, "precedent")
            ));
        }
    })?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}
