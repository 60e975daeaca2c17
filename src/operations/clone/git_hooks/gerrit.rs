//! Gerrit needs a `Change-Id` in each message. Its hook adds one, but git-review installs that only where
//! there is no `commit-msg` hook. Ours is there, so it does that work too.

use crate::Result;
use crate::protocol::format::message;
use crate::protocol::text::sha256;
use crate::repository::Repo;
use crate::repository::git::Git;
use crate::repository::ids::new_id;

const SETTINGS: &str = ".gitreview";

/// The value of a key in `.gitreview`.
fn setting<'a>(settings: &'a str, key: &str) -> Option<&'a str> {
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value.trim())
}

pub(crate) fn is_gerrit_project(git: &Git) -> bool {
    git.root.as_ref().is_some_and(|root| root.join(SETTINGS).is_file())
}

/// Whether a remote leads to the project's Gerrit. Without one, the file may be left from earlier days.
fn reviews_on_gerrit(repo: &Repo) -> Result<bool> {
    let settings = if is_gerrit_project(&repo.git) { repo.present().text(SETTINGS)? } else { None };
    Ok(settings.is_some_and(|settings| has_remote_of(&repo.git, &settings)))
}

fn has_remote_of(git: &Git, settings: &str) -> bool {
    let host = setting(settings, "host").filter(|host| !host.is_empty());
    let is_gerrit = |remote: &String| {
        remote == "gerrit"
            || git
                .fetch_url(remote)
                .zip(host)
                .is_some_and(|(url, host)| url.to_lowercase().contains(&host.to_lowercase()))
    };
    git.config("gerrit.createChangeId").as_deref() != Some("false") && git.remotes().iter().any(is_gerrit)
}

/// The message with a `Change-Id`, if it needs one.
pub(super) fn with_change_id(repo: &Repo, text: String) -> Result<String> {
    let is_folded_later = message::subject(&text)
        .split_once("! ")
        .is_some_and(|(word, _)| ["fixup", "squash", "amend"].contains(&word));
    if is_folded_later || text.lines().any(|line| line.starts_with("Change-Id:")) || !reviews_on_gerrit(repo)?
    {
        return Ok(text);
    }
    let id = sha256(format!("{}{}{text}", new_id()?, repo.timestamp()));
    repo.git.with_trailer(&text, &format!("Change-Id: I{}", &id[..40]))
}
