//! `git scars stale`

use git_scars::Result;
use git_scars::retrieve::Listed;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::{Tone, records};

#[derive(clap::Args)]
pub struct Args {
    /// Include records that expire within this many days
    #[arg(long, value_name = "DAYS", default_value_t = 30)]
    within: u64,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let listing = context.repo()?.search().stale(args.within)?;
    let row = |Listed { record, reasons, .. }: &Listed| {
        let guess = record.values("Certainty").find(|value| *value == "guess");
        vec![
            (Tone::Strong, record.name().to_owned()),
            (Tone::Accent, guess.unwrap_or_default().to_owned()),
            (Tone::Caution, reasons.join(", ")),
            (Tone::Plain, records::one_line(record)),
        ]
    };
    context.report(&listing, |page| {
        page.table(&listing.records.iter().map(row).collect::<Vec<_>>());
        page.gap().line(Tone::Quiet, format_args!("{} to look at", count(listing.records.len(), "record")));
    })?;
    Ok(context.conclude(&listing.sources, Exit::Clean))
}
