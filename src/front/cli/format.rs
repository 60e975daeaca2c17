//! The `--format` option of the commands that CI runs.

use serde::Serialize;

use super::context::Context;
use super::terminal::print;
use crate::front::render::annotations::{self, Annotation};
use crate::front::render::{self, Page};
use crate::{Repo, Result, Sources};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(clap::Args)]
pub struct FormatArgs {
    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,
}

impl FormatArgs {
    pub fn is_text(&self, context: &Context) -> bool {
        self.format == Format::Text && !context.json
    }

    pub fn print(
        &self,
        context: &Context,
        repo: &Repo,
        (report, sources): (&impl Serialize, &Sources),
        mut annotations: Vec<Annotation>,
        draw: impl FnOnce(&mut Page),
    ) -> Result<()> {
        if matches!(self.format, Format::Sarif | Format::Github) {
            // What has no file of its own is shown on our settings, where the repository has them.
            let exists = |path: &String| repo.present().read(path).is_some();
            for annotation in
                annotations.iter_mut().filter(|annotation| !annotation.path.as_ref().is_some_and(exists))
            {
                (annotation.path, annotation.line) =
                    (Some(crate::repository::settings::FILE.into()).filter(exists), 1);
            }
        }
        match self.format {
            Format::Text => context.report(report, draw),
            Format::Json => print(&render::json(&render::versioned(report))),
            Format::Sarif => print(&render::json(&annotations::sarif(&annotations, &sources.gaps()))),
            Format::Github => print(&annotations::github(&annotations)),
        }
    }
}
