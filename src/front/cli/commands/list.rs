//! `git scars list`

use git_scars::Result;
use git_scars::retrieve::Listed;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::filter::FilterArgs;
use crate::front::render::{Tone, records};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let (mut listing, filter) = (context.repo()?.search().list()?, args.filter.filter());
    listing.records.retain(|listed| filter.admits(&listed.record));
    let row = |Listed { record, freshness, .. }: &Listed| {
        vec![
            (Tone::Strong, record.name().to_owned()),
            (records::tone(record.grade), record.grade.to_string()),
            (Tone::Plain, record.lifecycle.to_string()),
            (Tone::Quiet, record.file.as_ref().map(|file| file.review.to_string()).unwrap_or_default()),
            (Tone::Quiet, freshness.map(|state| state.to_string()).unwrap_or_default()),
            (Tone::Plain, records::one_line(record)),
        ]
    };
    context.report(&listing, |page| {
        page.table(&listing.records.iter().map(row).collect::<Vec<_>>());
        page.gap().line(Tone::Quiet, count(listing.records.len(), "record"));
    })?;
    Ok(context.conclude(&listing.sources, Exit::Clean))
}
