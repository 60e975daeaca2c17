//! SSH and GPG signatures, as git judges them.

use std::path::PathBuf;

use super::Git;
use crate::protocol::oid::Oid;
use crate::protocol::text;
use crate::{Error, Result};

/// The fingerprints of the key, and of its primary key, behind a signature that
/// `git verify-commit` accepts. There are none without such a signature.
/// SSH keys in `allowed_signers` are accepted beside those that git's configuration allows.
pub fn fingerprints(git: &Git, commit: Oid, allowed_signers: &str) -> Result<Vec<String>> {
    if !allowed_signers.is_empty() {
        let file = tempfile::NamedTempFile::new().map_err(Error::io(&std::env::temp_dir()))?.into_temp_path();
        std::fs::write(&file, allowed_signers).map_err(Error::io(&file))?;
        let keys = verified(git, commit, &["-c", &format!("gpg.ssh.allowedSignersFile={}", file.display())])?;
        if !keys.is_empty() {
            return Ok(keys);
        }
    }
    verified(git, commit, &[])
}

fn verified(git: &Git, commit: Oid, settings: &[&str]) -> Result<Vec<String>> {
    let args =
        ["log", "-1", "--no-show-signature", "--no-notes", "--format=%G?%n%GF%n%GP", &commit.to_string()];
    let report = git.command(settings.iter().chain(&args)).text()?;
    let mut lines = report.lines();
    let status = lines.next().unwrap_or_default();
    let keys: Vec<_> = lines.filter(|line| !line.is_empty()).map(str::to_owned).collect();
    // For GPG, `U` only means that the web of trust is silent. For SSH, the key is not allowed.
    let valid = status == "G" || (status == "U" && keys.iter().all(|key| !key.contains(':')));
    Ok(if valid { keys } else { Vec::new() })
}

/// A digest of the settings and key files that decide a verdict, so that a cached one ends with them.
pub fn keyring_state(git: &Git) -> u64 {
    let home = std::env::home_dir().unwrap_or_default();
    let gnupg = std::env::var_os("GNUPGHOME").map_or_else(|| home.join(".gnupg"), PathBuf::from);
    let keys = ["gpg.ssh.allowedSignersFile", "gpg.ssh.revocationFile", "gpg.program", "gpg.ssh.program"];
    let settings = keys.map(|key| git.config(key).unwrap_or_default());
    let root = git.top();
    let lists = settings[..2]
        .iter()
        .map(|file| file.strip_prefix("~/").map_or(root.join(file), |rest| home.join(rest)));
    let lists: Vec<_> = lists.map(|file| std::fs::read(file).ok()).collect();
    let rings = ["pubring.kbx", "pubring.gpg", "public-keys.d/pubring.db"]
        .map(|name| std::fs::metadata(gnupg.join(name)).ok().map(|meta| (meta.len(), meta.modified().ok())));
    text::hash(format!("{settings:?}{lists:?}{rings:?}"))
}
