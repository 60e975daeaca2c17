//! The `--format` option of the commands that CI runs.

use git_scars::clone::Setup;
use git_scars::{Repo, Result, Shown, Sources};
use serde::Serialize;

use super::context::Context;
use super::streams::print;
use crate::front::render::annotations;
use crate::front::render::{self, Page};
use git_scars::gate::Finding;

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

    pub fn print<'f>(
        &self,
        context: &Context,
        repo: &Repo,
        (report, sources): (&impl Serialize, &Sources),
        findings: impl IntoIterator<Item = &'f Finding>,
        draw: impl FnOnce(&mut Page),
    ) -> Result<()> {
        let placed = || findings.into_iter().map(|finding| at_a_real_file(repo, finding)).collect::<Vec<_>>();
        match self.format {
            Output::Text => context.report(report, draw),
            Output::Json => print(&render::json(&render::shown_json(report))),
            Output::Sarif => print(&render::json(&annotations::sarif(&placed(), &sources.gaps()))),
            Output::Gitlab => print(&render::json(&annotations::gitlab(&placed()))),
            Output::Github => print(&annotations::github(&placed())),
        }
    }
}

/// What has no file of its own is shown on our settings, where the repository has them.
fn at_a_real_file(repo: &Repo, finding: &Finding) -> Finding {
    let mut finding = finding.clone();
    if !finding.path.as_ref().is_some_and(|path| repo.has_file(path)) {
        finding.path = repo.has_file(Setup::SETTINGS_FILE).then(|| Shown::passed(Setup::SETTINGS_FILE));
        finding.line = 1;
    }
    finding
}
