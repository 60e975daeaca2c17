//! `git scars index`

use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::protocol::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// Throw the index away first
    #[arg(long)]
    rebuild: bool,
    /// Do nothing if another process is indexing
    #[arg(long, hide = true, conflicts_with = "rebuild")]
    unless_busy: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    if args.unless_busy {
        return context.repo()?.reindex_unless_busy().map(|_| Exit::Clean);
    }
    let report = context.repo()?.reindex(args.rebuild)?;
    context.report(&report, |page| {
        let (commits, found) = (count(report.commits, "commit"), count(report.records, "record"));
        page.say(format_args!(
            "Indexed {commits} with {found}, and {}",
            count(report.scar_files, "scar file")
        ));
    })?;
    Ok(context.conclude(&report.sources, Exit::Clean))
}
