//! The workflow of each CI system.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum CiSystem {
    Github,
    Gitlab,
}

impl CiSystem {
    /// The file's path, and its text.
    pub fn workflow(self) -> (&'static str, &'static str) {
        match self {
            Self::Github => (".github/workflows/git-scars.yml", include_str!("templates/github.yml")),
            Self::Gitlab => (".gitlab/git-scars.yml", include_str!("templates/gitlab.yml")),
        }
    }

    /// What the user still has to do.
    pub fn reminder(self) -> &'static str {
        match self {
            Self::Github => {
                "Set the repository variable GIT_SCARS_PACKAGE to the URL of a wheel of git scars."
            }
            Self::Gitlab => {
                "Add `include: .gitlab/git-scars.yml` to .gitlab-ci.yml, and set the CI/CD variable \
                 GIT_SCARS_PACKAGE to the URL of a wheel of git scars."
            }
        }
    }
}
