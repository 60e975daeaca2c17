//! The workflow of each CI system.

use sha2::{Digest, Sha256};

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

/// Whether a file is the workflow of an earlier release, untouched.
pub fn is_earlier_workflow(text: &str) -> bool {
    const RELEASE_1: &str = "3c2998b15beccfc5c621d1a9b5757bd6a2b0632b0ad74b9519819ed910dba6d2";
    let digest = Sha256::digest(text.replace("\r\n", "\n"));
    digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == RELEASE_1
}
