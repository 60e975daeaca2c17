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
    /// A Code Quality report for GitLab
    Gitlab,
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
        if matches!(self.format, Output::Sarif | Output::Github | Output::Gitlab) {
            point_at_real_files(repo, &mut annotations);
        }
        match self.format {
            Output::Text => context.report(report, draw),
            Output::Json => print(&render::json(&render::versioned(report))),
            Output::Sarif => print(&render::json(&annotations::sarif(&annotations, &sources.gaps()))),
            Output::Gitlab => print(&render::json(&annotations::gitlab(&annotations))),
            Output::Github => print(&annotations::github(&annotations)),
        }
    }
}

/// What has no file of its own is shown on our settings, where the repository has them.
fn point_at_real_files(repo: &Repo, annotations: &mut [Annotation]) {
    for annotation in annotations {
        let has_file = annotation.path.as_ref().is_some_and(|path| repo.has_file(path));
        if !has_file {
            annotation.path = repo.has_file(Setup::SETTINGS_FILE).then(|| Setup::SETTINGS_FILE.to_owned());
            annotation.line = 1;
        }
    }
}
