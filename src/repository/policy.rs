//! The trust policy in git's configuration, where no commit can change it.

use super::git::Git;
use crate::protocol::trust::Policy;

pub const AUTHOR: [&str; 2] = ["scars.trustedAuthor", "commitlore.trustedAuthor"];
pub const SIGNER: [&str; 2] = ["scars.trustedSigner", "commitlore.trustedSigner"];
pub const REQUIRE_SIGNED: [&str; 2] = ["scars.requireSigned", "commitlore.requireSignedDirective"];

pub fn read(git: &Git) -> Policy {
    let values = |keys: [&str; 2]| keys.into_iter().flat_map(|key| git.config_values(key)).collect();
    // A value that is neither true nor false asks for signatures: a typo must not widen trust.
    let require_signed = REQUIRE_SIGNED.into_iter().any(|key| git.config_flag(key).unwrap_or(true));
    Policy { trusted_authors: values(AUTHOR), require_signed, trusted_signers: values(SIGNER) }
}
