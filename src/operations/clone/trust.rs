//! Editing the trust policy in the repository's git configuration.

use crate::clone::Trust;
use crate::protocol::trust::{Policy, Writer};
use crate::repository::policy;
use crate::{Error, Result};

/// Someone to trust.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Party {
    /// An address, or `Name <address>`.
    Author(String),
    /// The fingerprint of an SSH or GPG key.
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

impl Trust<'_> {
    /// The policy that this `Repo` grades by.
    pub fn policy(&self) -> &Policy {
        &self.repo.policy
    }

    /// Trusts someone in this clone's configuration, and returns the policy that it then has. That
    /// applies to a `Repo` that is opened afterwards. Adding a signer makes signatures required.
    pub fn add(&self, party: &Party) -> Result<Policy> {
        let ([key, _], value) = party.parts();
        if matches!(party, Party::Author(_)) && !is_author(value) {
            let hint = "give one address, or \"Name <address>\"; for a key, add `--signer`";
            return Err(Error::invalid(format!("`{value}` is not an author"), hint));
        }
        if !self.repo.git.config_values(key).iter().any(|known| known.eq_ignore_ascii_case(value)) {
            self.repo.git.add_config(key, value)?;
        }
        if matches!(party, Party::Signer(_)) {
            self.repo.git.set_config(policy::REQUIRE_SIGNED[0], "true")?;
        }
        Ok(policy::read(&self.repo.git))
    }

    /// The opposite of [`Self::add`]. An address alone removes every name that has it.
    pub fn remove(&self, party: &Party) -> Result<Policy> {
        let (keys, value) = party.parts();
        let is_meant =
            |known: &String| known.trim() == value || Writer::parse(value).names(&Writer::parse(known));
        let listed = || {
            let mut listed = Vec::new();
            for key in keys {
                listed.extend(
                    self.repo.git.config_values(key).into_iter().filter(is_meant).map(|known| (key, known)),
                );
            }
            listed
        };
        if listed().is_empty() {
            return Err(Error::invalid(
                format!("`{value}` is not trusted"),
                "`git scars trust list` shows who is",
            ));
        }
        for (key, known) in listed() {
            self.repo.git.remove_config(key, &known)?;
        }
        match listed().first() {
            None => Ok(policy::read(&self.repo.git)),
            Some((key, _)) => Err(Error::invalid(
                format!("`{value}` is trusted by configuration outside this repository"),
                format!("`git config --show-origin --get-all {key}` shows the file to edit"),
            )),
        }
    }
}
