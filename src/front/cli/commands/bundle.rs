//! `git scars bundle`

use std::path::PathBuf;

use git_scars::text::count;
use git_scars::{Result, Severity};

use crate::front::cli::context::{Context, Exit};
use crate::front::render::json;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the active records of all stores as one JSON file
    Export {
        /// The file to write, instead of standard output
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Only records of at least this severity
        #[arg(long)]
        severity: Option<Severity>,
    },
    /// Add a bundle's scars as unreviewed drafts: all of them, or none
    Import {
        /// The bundle, or - for standard input
        file: PathBuf,
        /// Put this before each id
        #[arg(long, allow_hyphen_values = true)]
        prefix: Option<String>,
    },
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let repo = context.repo()?;
    match args.action {
        Action::Export { out, severity } => {
            let export = repo.records().export_bundle(severity)?;
            context.export(out.as_deref(), &json(&export.bundle), (export.count, "scar"), export.withheld)?;
            Ok(context.conclude(&export.sources, Exit::Clean))
        }
        Action::Import { file, prefix } => {
            let imported =
                repo.records().import_bundle(&context.read(Some(&file))?, &prefix.unwrap_or_default())?;
            imported.warnings.iter().for_each(|warning| context.warn(warning));
            context.announce(
                &imported,
                format_args!("Imported {}; `git scars list` shows them", count(imported.ids.len(), "draft")),
            )
        }
    }
}
