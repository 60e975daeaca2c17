//! The trust policy. It is in git's configuration, where no commit can change it, and in a team's list
//! on a remote's default branch, where only a merged one can.

use super::git::Git;
use crate::Result;
use crate::protocol::limits;
use crate::protocol::trust::Policy;
use crate::protocol::trust::team::{self, TeamList};

pub const AUTHOR: [&str; 2] = ["scars.trustedAuthor", "commitlore.trustedAuthor"];
pub const SIGNER: [&str; 2] = ["scars.trustedSigner", "commitlore.trustedSigner"];
pub const REQUIRE_SIGNED: [&str; 2] = ["scars.requireSigned", "commitlore.requireSignedDirective"];
/// The remote whose list this clone has adopted.
pub const TEAM_REMOTE: &str = "scars.trustedList";

pub fn default_branch_of(remote: &str) -> String {
    format!("refs/remotes/{remote}/HEAD")
}

/// The list on a remote's default branch, as of the last fetch. `None` if there is none.
pub fn list_of(git: &Git, remote: &str) -> Result<Option<TeamList>> {
    let Some(tip) = git.reference(&default_branch_of(remote))? else { return Ok(None) };
    let objects = git.objects();
    let text = objects
        .lookup(objects.require(tip)?.tree, team::FILE)
        .and_then(|blob| objects.text(blob, limits::SCAR_FILE));
    Ok(text.map(|text| TeamList::parse(&text)))
}

/// The list that this clone has adopted. One that cannot be read trusts nobody, and `doctor` says so.
pub fn adopted_list(git: &Git) -> TeamList {
    git.config(TEAM_REMOTE).and_then(|remote| list_of(git, &remote).ok()?).unwrap_or_default()
}

pub fn read(git: &Git) -> Policy {
    let values = |keys: [&'static str; 2]| keys.into_iter().flat_map(|key| git.config_values(key));
    let team = adopted_list(git);
    Policy {
        trusted_authors: values(AUTHOR).chain(team.authors).collect(),
        // A value that is neither true nor false asks for signatures: a typo must not widen trust.
        require_signed: REQUIRE_SIGNED.into_iter().any(|key| git.config_flag(key).unwrap_or(true)),
        trusted_signers: values(SIGNER).collect(),
        signing_authors: team.signing_authors,
    }
}
