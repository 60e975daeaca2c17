//! `git scars list`

use git_scars::Result;
use git_scars::retrieve::Listed;
use git_scars::text::count;

use crate::front::cli::context::{Context, Exit};
use crate::front::render::{Tone, records};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _: Args) -> Result<Exit> {
    let listing = context.repo()?.search().list()?;
    let row = |Listed { record, freshness, .. }: &Listed| {
        vec![
            (Tone::Strong, record.name().to_owned()),
            (records::tone(record.grade), record.grade.to_string()),
            (Tone::Plain, record.lifecycle.to_string()),
            (Tone::Quiet, record.file.as_ref().map(|file| file.review.clone()).unwrap_or_default()),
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
