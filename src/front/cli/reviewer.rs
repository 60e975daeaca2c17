//! The options that say who has looked at a record, and what they thought.

use git_scars::scars::Promotion;
use git_scars::{Repo, Result};

#[derive(clap::Args)]
pub struct ReviewerArgs {
    /// Who looked at it, if not git's user
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
    /// Why
    #[arg(long, alias = "rationale", value_name = "REASON")]
    because: Option<String>,
}

impl ReviewerArgs {
    pub fn review(self, repo: &Repo) -> Result<Promotion> {
        let mut review = Promotion::by(self.reviewer.map_or_else(|| repo.user(), Ok)?);
        review.rationale = self.because.unwrap_or_default();
        Ok(review)
    }
}
