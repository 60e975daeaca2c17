//! `git scars parse`

use std::path::PathBuf;

use git_scars::text::count;
use git_scars::{Error, Result};

use crate::front::cli::context::{Context, Exit};
use crate::front::cli::streams::print;
use crate::front::render::{self, Tone, records};

#[derive(clap::Args)]
pub struct Args {
    /// Read the message from this file instead of standard input
    #[arg(long, value_name = "FILE")]
    message_file: Option<PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let parsed = git_scars::protocol::parse(&context.read(args.message_file.as_deref())?);
    if let Some(cause) = parsed.left_out.first() {
        return Err(Error::invalid(cause, "shorten the record, or split it up"));
    }
    // Its trailers are exactly those that git reads in the caller's own text.
    if context.json {
        return print(&render::json(&render::versioned(&parsed))).map(|()| Exit::Clean);
    }
    context.report(&parsed, |page| {
        parsed.records.iter().for_each(|record| records::details(page, record, None));
        let (found, seen) = (count(parsed.records.len(), "record"), count(parsed.trailers.len(), "trailer"));
        page.gap().line(Tone::Quiet, format_args!("{found}; git itself sees {seen}"));
    })?;
    Ok(Exit::Clean)
}
