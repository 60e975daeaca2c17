//! The `--format` option of the commands that CI runs.

use git_scars::clone::Setup;
use git_scars::{Repo, Result, Sources};
use serde::Serialize;

use super::context::Context;
use super::terminal::print;
use crate::front::render::annotations::{self, Annotation};
use crate::front::render::{self, Page};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Output {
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
    format: Output,
}

impl FormatArgs {
    pub fn is_text(&self, context: &Context) -> bool {
        self.format == Output::Text && !context.json
    }

    pub fn print(
        &self,
        context: &Context,
        repo: &Repo,
        (report, sources): (&impl Serialize, &Sources),
        mut annotations: Vec<Annotation>,
        draw: impl FnOnce(&mut Page),
    ) -> Result<()> {
        if matches!(self.format, Output::Sarif | Output::Github) {
            // What has no file of its own is shown on our settings, where the repository has them.
            let exists = |path: &String| repo.has_file(path);
            for annotation in
                annotations.iter_mut().filter(|annotation| !annotation.path.as_ref().is_some_and(exists))
            {
                (annotation.path, annotation.line) = (Some(Setup::SETTINGS_FILE.into()).filter(exists), 1);
            }
        }
        match self.format {
            Output::Text => context.report(report, draw),
            Output::Json => print(&render::json(&render::versioned(report))),
            Output::Sarif => print(&render::json(&annotations::sarif(&annotations, &sources.gaps()))),
            Output::Github => print(&annotations::github(&annotations)),
        }
    }
}
