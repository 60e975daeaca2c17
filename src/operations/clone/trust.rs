//! Editing the trust policy in the repository's git configuration.

use crate::clone::Trust;
use crate::protocol::trust::{Policy, Writer, is_author, team};
use crate::repository::git::Role;
use crate::repository::policy;
use crate::{Error, Result};

const CHANGE_TRUST: &str = "change whom this clone trusts";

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

/// Whether git could print this for a key: SSH's hash in base64, or hex digits that may be in groups.
fn is_fingerprint(text: &str) -> bool {
    const SSH_LENGTH: usize = 43;
    const LEAST_HEX_DIGITS: usize = 16;
    match text.strip_prefix("SHA256:") {
        Some(hash) => hash.len() == SSH_LENGTH,
        None => text.len() >= LEAST_HEX_DIGITS && text.chars().all(|c| c.is_ascii_hexdigit() || c == ' '),
    }
}

impl Trust<'_> {
    /// The policy that this `Repo` grades by.
    pub fn policy(&self) -> &Policy {
        &self.repo.policy
    }

    /// Trusts someone in this clone's configuration, and returns the policy that it then has. That
    /// applies to a `Repo` that is opened afterwards. Adding a signer makes signatures required.
    pub fn add(&self, party: &Party) -> Result<Policy> {
        self.repo.require_person(CHANGE_TRUST)?;
        let ([key, _], value) = party.parts();
        if matches!(party, Party::Author(_)) && !is_author(value) {
            let hint = "give one address, or \"Name <address>\"; for a key, add `--signer`";
            return Err(Error::invalid(format!("`{value}` is not an author"), hint));
        }
        if matches!(party, Party::Signer(_)) && !is_fingerprint(value) {
            let hint = "`ssh-keygen -lf KEY` and `gpg --fingerprint` print one";
            return Err(Error::invalid(format!("`{value}` is not a key's fingerprint"), hint));
        }
        if !self.repo.git.config_values(key).iter().any(|known| known.eq_ignore_ascii_case(value)) {
            self.repo.git.add_config(key, value)?;
        }
        if matches!(party, Party::Signer(_)) {
            self.repo.git.set_config(policy::REQUIRE_SIGNED[0], "true")?;
        }
        Ok(policy::read(&self.repo.git))
    }

    /// Git's user's address, unless it is trusted already or there is none.
    pub fn untrusted_user(&self) -> Option<String> {
        let me = self.repo.git.byline(Role::Author).ok()?.writer;
        (is_author(&me.email) && !self.repo.policy.lists_author(&me)).then_some(me.email)
    }

    /// A remote whose default branch has a list, if this clone has adopted none.
    pub fn unadopted_list(&self) -> Option<String> {
        let git = &self.repo.git;
        let has_list = |remote: &String| matches!(policy::list_of(git, remote), Ok(Some(_)));
        git.remotes().into_iter().filter(|_| git.config(policy::TEAM_REMOTE).is_none()).find(has_list)
    }

    /// Also trusts those in `.gitscars/trusted` on a remote's default branch, as each fetch brings it.
    /// No other version of that file is ever read, so a pull request cannot add its own author.
    pub fn adopt(&self, remote: &str) -> Result<Policy> {
        self.repo.require_person(CHANGE_TRUST)?;
        let git = &self.repo.git;
        if !git.remotes().iter().any(|known| known == remote) {
            return Err(Error::invalid(format!("there is no remote `{remote}`"), "`git remote` lists them"));
        }
        if git.reference(&policy::default_branch_of(remote))?.is_none() {
            git.learn_default_branch(remote)?;
        }
        let Some(list) = policy::list_of(git, remote)? else {
            let message = format!("the default branch of {remote} has no {}", team::FILE);
            return Err(Error::invalid(
                message,
                "merge that file there, with an address on each line, and run `git fetch`",
            ));
        };
        if let Some(line) = list.unusable.first() {
            let message =
                format!("{}:{line} on {remote} is neither an address nor an allowed signer", team::FILE);
            return Err(Error::invalid(message, "write ADDRESS, \"Name <ADDRESS>\" or ADDRESS KEY-TYPE KEY"));
        }
        git.set_config(policy::TEAM_REMOTE, remote)?;
        Ok(policy::read(git))
    }

    /// The opposite of [`Self::adopt`].
    pub fn abandon_list(&self) -> Result<Policy> {
        self.repo.require_person(CHANGE_TRUST)?;
        if let Some(remote) = self.repo.git.config(policy::TEAM_REMOTE) {
            self.repo.git.remove_config(policy::TEAM_REMOTE, &remote)?;
        }
        Ok(policy::read(&self.repo.git))
    }

    /// The opposite of [`Self::add`]. An address alone removes every name that has it.
    pub fn remove(&self, party: &Party) -> Result<Policy> {
        self.repo.require_person(CHANGE_TRUST)?;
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
        if listed().is_empty() && self.repo.policy.lists_author(&Writer::parse(value)) {
            let hint =
                format!("take them out of {} there, or run `git scars trust adopt --undo`", team::FILE);
            return Err(Error::invalid(
                format!("`{value}` is trusted by the team's list on the default branch"),
                hint,
            ));
        }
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
