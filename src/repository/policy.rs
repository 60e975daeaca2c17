//! The trust policy. It is in git's configuration, where no commit can change it, and in a team's list
//! on a remote's default branch, where only a merged one can.

use super::git::Git;
use super::sources::Unreadable;
use crate::Result;
use crate::analysis::words::shell::command_line;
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

/// The list that this clone has adopted, which is empty if there is none.
fn adopted_list(git: &Git) -> Result<TeamList, Unreadable> {
    let Some(remote) = git.config(TEAM_REMOTE) else { return Ok(TeamList::default()) };
    let cause = match list_of(git, &remote) {
        Ok(Some(list)) => return Ok(list),
        Ok(None) => format!("it cannot be found on the default branch of {remote}"),
        Err(error) => error.chain(),
    };
    let cure = format!(
        "run `{}`, or `git scars trust adopt --undo`",
        command_line(["git", "scars", "trust", "adopt", &remote])
    );
    Err(Unreadable::new(team::FILE, &format!("{cause}, so nobody on it is trusted; {cure}")))
}

/// The keys on the adopted list, as a file for `gpg.ssh.allowedSignersFile`.
pub fn allowed_signers(git: &Git) -> String {
    adopted_list(git).unwrap_or_default().allowed_signers
}

pub fn read(git: &Git) -> Policy {
    read_with_gap(git).0
}

/// The policy, and what it lacks of the adopted list. A directive may then pass for a claim, and open a gate.
pub fn read_with_gap(git: &Git) -> (Policy, Option<Unreadable>) {
    let values = |keys: [&'static str; 2]| keys.into_iter().flat_map(|key| git.config_values(key));
    let (team, gap) = match adopted_list(git) {
        Ok(team) => {
            let cause = "it is neither an address nor an allowed signer; correct it on the default branch";
            let unusable =
                |line: &usize| Unreadable { line: Some(*line as u64), ..Unreadable::new(team::FILE, cause) };
            let gap = team.unusable.first().map(unusable);
            (team, gap)
        }
        Err(gap) => (TeamList::default(), Some(gap)),
    };
    let mut listed = std::collections::HashSet::new();
    let policy = Policy {
        trusted_authors: values(AUTHOR)
            .chain(team.authors)
            .filter(|author| listed.insert(author.clone()))
            .collect(),
        // A value that is neither true nor false asks for signatures: a typo must not widen trust.
        require_signed: REQUIRE_SIGNED.into_iter().any(|key| git.config_flag(key).unwrap_or(true)),
        trusted_signers: values(SIGNER).collect(),
        signing_authors: team.signing_authors,
    };
    (policy, gap)
}
