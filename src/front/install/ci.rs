//! The workflow of each CI system.

/// The key under which a workflow says where to get the program.
const SOURCE_KEY: &str = "GIT_SCARS_FROM: ";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum CiSystem {
    Github,
    Gitlab,
}

/// A workflow that is to be written.
#[derive(Clone)]
pub struct Workflow {
    pub system: CiSystem,
    /// Without one, the file keeps the source that it has.
    pub source: Option<Source>,
}

/// Where a workflow gets the program.
#[derive(Clone)]
pub struct Source(String);

impl std::str::FromStr for Source {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        let host = url.strip_prefix("https://").and_then(|rest| rest.split('/').next()).unwrap_or_default();
        let is_plain = url.chars().all(|c| c.is_ascii_graphic() && !"\"'\\$`{}".contains(c));
        if host.is_empty() || host.contains('@') || !is_plain {
            return Err("expected an https URL without a login, as the workflow is committed");
        }
        Ok(Self(url.to_owned()))
    }
}

/// The value under the source's key, as it is written.
fn source_in(workflow: &str) -> Option<&str> {
    workflow.lines().find_map(|line| line.trim().strip_prefix(SOURCE_KEY))
}

impl Workflow {
    pub fn path(&self) -> &'static str {
        match self.system {
            CiSystem::Github => ".github/workflows/git-scars.yml",
            CiSystem::Gitlab => ".gitlab/git-scars.yml",
        }
    }

    fn with_source(&self, source: Option<&str>) -> String {
        let template = match self.system {
            CiSystem::Github => include_str!("templates/github.yml"),
            CiSystem::Gitlab => include_str!("templates/gitlab.yml"),
        };
        match source_in(template).zip(source) {
            Some((usual, source)) => {
                template.replacen(&format!("{SOURCE_KEY}{usual}"), &format!("{SOURCE_KEY}{source}"), 1)
            }
            None => template.to_owned(),
        }
    }

    /// What this file would be if the user had changed nothing in it but the source.
    pub fn as_written(&self, text: &str) -> String {
        self.with_source(source_in(text))
    }

    /// What the file should be, given what it is.
    pub fn text(&self, old: Option<&str>) -> String {
        let given = self.source.as_ref().map(|Source(url)| format!("\"{url}\""));
        self.with_source(given.as_deref().or(old.and_then(source_in)))
    }

    /// What the user still has to do.
    pub fn reminders(&self) -> impl Iterator<Item = &'static str> {
        let include = "Add `include: .gitlab/git-scars.yml` to .gitlab-ci.yml. The job joins the pipelines that you have.";
        let source = "The workflow needs the URL of a wheel of git scars, unless it has one: run this again with `--source URL`.";
        [matches!(self.system, CiSystem::Gitlab).then_some(include), self.source.is_none().then_some(source)]
            .into_iter()
            .flatten()
    }
}
