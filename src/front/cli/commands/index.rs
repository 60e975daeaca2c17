//! `git scars index`

use crate::Result;
use crate::front::cli::context::{Context, Exit};
use crate::protocol::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// Throw the index away first
    #[arg(long)]
    rebuild: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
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
