//! Editing the trust policy in the repository's git configuration.

use crate::protocol::trust::{Policy, Writer};
use crate::repository::git::Git;
use crate::repository::{Repo, policy};
use crate::{Error, Result};

/// Someone to trust.
pub enum Party {
    Author(String),
    Signer(String),
}

impl Party {
    fn parts(&self) -> ([&'static str; 2], &str) {
        match self {
            Self::Author(author) => (policy::AUTHOR, author.trim()),
            Self::Signer(fingerprint) => (policy::SIGNER, fingerprint.trim()),
        }
    }
}

/// Whether a trusted author entry can match anybody.
pub fn is_author(text: &str) -> bool {
    let address = Writer::parse(text).email;
    address.contains('@') && !address.contains([' ', '<', '>', ',', '*'])
}

impl Repo {
    /// Returns the policy as it then is.
    pub(crate) fn trust(&self, party: &Party) -> Result<Policy> {
        let ([key, _], value) = party.parts();
        if matches!(party, Party::Author(_)) && !is_author(value) {
            let hint = "give one address, or \"Name <address>\"; for a key, add `--signer`";
            return Err(Error::invalid(format!("`{value}` is not an author"), hint));
        }
        if !self.git.config_values(key).iter().any(|known| known.eq_ignore_ascii_case(value)) {
            self.git.command(["config", "--local", "--add", "--", key, value]).text()?;
        }
        if matches!(party, Party::Signer(_)) {
            self.git.command(["config", "--local", policy::REQUIRE_SIGNED[0], "true"]).text()?;
        }
        Ok(policy::read(&Git::open(&self.git.cwd)?))
    }

    /// Returns the policy as it then is. An address alone removes every name that has it.
    pub(crate) fn distrust(&self, party: &Party) -> Result<Policy> {
        let (keys, value) = party.parts();
        let is_meant =
            |known: &String| known.trim() == value || Writer::parse(value).names(&Writer::parse(known));
        let listed = |git: &Git| -> Vec<_> {
            keys.iter()
                .flat_map(|key| git.config_values(key).into_iter().filter(is_meant).map(move |v| (*key, v)))
                .collect()
        };
        if listed(&self.git).is_empty() {
            return Err(Error::invalid(
                format!("`{value}` is not trusted"),
                "`git scars trust list` shows who is",
            ));
        }
        for (key, known) in listed(&self.git) {
            // This fails for an entry in another file, which is reported below.
            let _ = self
                .git
                .command(["config", "--local", "--fixed-value", "--unset-all", "--", key, &known])
                .text();
        }
        let git = Git::open(&self.git.cwd)?;
        match listed(&git).first() {
            None => Ok(policy::read(&git)),
            Some((key, _)) => Err(Error::invalid(
                format!("`{value}` is trusted by configuration outside this repository"),
                format!("`git config --show-origin --get-all {key}` shows the file to edit"),
            )),
        }
    }
}
