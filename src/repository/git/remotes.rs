//! Where each remote's notes are kept here, how fresh that copy is, and moving them over the wire.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use super::{Git, NOTES_REFS};
use crate::Result;
use crate::protocol::oid::Oid;
use crate::protocol::{limits, text};
use crate::repository::files;

const TRACKING: &str = "refs/scars/";
/// Release 1 kept this one file for all remotes, to show that one of them was asked.
const ANY_REMOTE_ASKED: &str = "fetched";

/// A remote, and how long to wait for it. With a deadline, nothing may prompt.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub remote: &'a str,
    pub deadline: Option<Instant>,
}

/// What the latest `git fetch` brought from a remote whose notes it left there.
pub struct BareFetch {
    pub remote: String,
    pub tips: Vec<Oid>,
}

/// A line of `FETCH_HEAD`.
struct Fetched {
    id: Oid,
    /// Such as `branch 'main'`.
    what: String,
    url: String,
}

/// A URL as `FETCH_HEAD` gives it: without credentials, and without `.git` at its end.
fn shown_url(url: &str) -> String {
    let url = url.trim_end_matches('/');
    let url = url.strip_suffix(".git").unwrap_or(url).trim_end_matches('/');
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let rest = rest.split_once('@').filter(|(user, _)| !user.contains('/')).map_or(rest, |(_, rest)| rest);
    format!("{scheme}://{rest}")
}

fn modified(file: &std::path::Path) -> Option<SystemTime> {
    file.metadata().and_then(|meta| meta.modified()).ok()
}

/// Whether the arguments of a fetch or pull, as the reflog has them, choose what to fetch.
fn names_a_branch(reflog_message: &str) -> bool {
    let arguments = reflog_message.rsplit_once(": ").map_or(reflog_message, |(command, _)| command);
    let operands = arguments.split(' ').skip(1).filter(|word| !word.starts_with('-'));
    operands.count() > 1
}

impl Git {
    fn fetch_refspecs(&self, remote: &str) -> Vec<String> {
        self.config_values(&format!("remote.{remote}.fetch"))
    }

    /// The folder below `refs/scars/` that a remote's refspec names. Git leaves it as it is when the
    /// remote is renamed.
    fn configured_namespace(&self, remote: &str) -> Option<String> {
        let start = format!("+{}*:{TRACKING}", NOTES_REFS[0]);
        let namespace = |spec: &String| Some(spec.strip_prefix(&start)?.strip_suffix("/scars*")?.to_owned());
        self.fetch_refspecs(remote).iter().find_map(namespace)
    }

    fn namespace(&self, remote: &str) -> String {
        self.configured_namespace(remote).unwrap_or_else(|| {
            let taken: Vec<_> =
                self.remotes().iter().filter_map(|other| self.configured_namespace(other)).collect();
            let mut name = remote.to_owned();
            while taken.contains(&name) {
                name.push('+');
            }
            name
        })
    }

    /// Where a remote's copy of a notes ref is kept.
    pub fn tracking_ref(&self, remote: &str, notes_ref: &str) -> String {
        format!("{TRACKING}{}/{}", self.namespace(remote), notes_ref.trim_start_matches("refs/notes/"))
    }

    /// Each notes ref by name. Fetched notes count at once, before anything merges them.
    pub fn notes_tips(&self) -> Result<BTreeMap<String, Oid>> {
        let mut names = Vec::from(NOTES_REFS.map(str::to_owned));
        for remote in self.remotes() {
            names.extend(NOTES_REFS.map(|name| self.tracking_ref(&remote, name)));
        }
        let tips = self.refs(&names)?;
        Ok(names.into_iter().zip(tips).filter_map(|(name, tip)| Some((name, tip?))).collect())
    }

    /// A glob matches nothing without complaint, where a missing exact ref would fail every fetch.
    fn notes_refspecs(&self, remote: &str) -> [String; 2] {
        NOTES_REFS.map(|name| format!("+{name}*:{}*", self.tracking_ref(remote, name)))
    }

    /// The refspecs that plain `git fetch` lacks to bring the remote's notes.
    pub fn missing_refspecs(&self, remote: &str) -> Vec<String> {
        let configured = self.fetch_refspecs(remote);
        // A remote without any, as in a bare clone, would change what `git fetch` does if it got ours.
        if configured.is_empty() {
            return Vec::new();
        }
        self.notes_refspecs(remote).into_iter().filter(|spec| !configured.contains(spec)).collect()
    }

    /// The user's refspecs that fetch a remote's notes straight onto the local ones.
    pub fn refspecs_onto_notes(&self, remote: &str) -> Vec<String> {
        let reaches_notes = |spec: &String| match spec.split_once(':') {
            Some((_, target)) => match target.strip_suffix('*') {
                Some(prefix) => NOTES_REFS.iter().any(|name| name.starts_with(prefix)),
                None => NOTES_REFS.contains(&target),
            },
            None => false,
        };
        self.fetch_refspecs(remote).into_iter().filter(reaches_notes).collect()
    }

    /// The file whose time says when we last asked a remote for its notes.
    fn asked_marker(&self, remote: &str) -> PathBuf {
        self.state("asked").join(&text::sha256(self.namespace(remote))[..16])
    }

    fn last_fetch(&self) -> Result<Vec<Fetched>> {
        let line = |line: &str| {
            let (id, rest) = line.split_once('\t')?;
            let (_, description) = rest.split_once('\t')?;
            let (what, url) = description.rsplit_once("' of ").unwrap_or(("", description));
            Some(Fetched { id: Oid::from_hex(id)?, what: what.to_owned(), url: shown_url(url) })
        };
        let text = files::read_if_exists(&self.git_dir.join("FETCH_HEAD"), limits::INPUT)?;
        Ok(text.unwrap_or_default().lines().filter_map(line).collect())
    }

    fn last_fetch_from(&self, remote: &str) -> Result<Vec<Fetched>> {
        let url = self.config(&format!("remote.{remote}.url")).map(|url| shown_url(&url));
        let mut lines = self.last_fetch()?;
        lines.retain(|line| Some(&line.url) == url.as_ref());
        Ok(lines)
    }

    fn has_tracking_notes(&self, remote: &str) -> Result<bool> {
        Ok(self.refs(&NOTES_REFS.map(|name| self.tracking_ref(remote, name)))?.iter().any(Option::is_some))
    }

    /// Whether anything shows that a remote's notes were ever looked for.
    pub fn was_asked(&self, remote: &str) -> Result<bool> {
        let set_up_by_release_1 = || {
            self.state(ANY_REMOTE_ASKED).exists()
                && (self.configured_namespace(remote).is_some() || self.remotes().len() == 1)
        };
        Ok(self.asked_marker(remote).exists()
            || set_up_by_release_1()
            || self.has_tracking_notes(remote)?
            || !self.refspecs_onto_notes(remote).is_empty()
            || self.last_fetch_from(remote)?.iter().any(Fetched::is_notes))
    }

    /// The remotes from which the latest fetch brought commits and did not look for notes, unless we
    /// have looked since. `git fetch origin main` does that, and so does any fetch of a new remote.
    pub fn bare_fetches(&self) -> Result<Vec<BareFetch>> {
        let Some(fetched_at) = modified(&self.git_dir.join("FETCH_HEAD")) else { return Ok(Vec::new()) };
        let mut bare = Vec::new();
        for remote in self.remotes() {
            if modified(&self.asked_marker(&remote)).is_some_and(|asked_at| asked_at >= fetched_at) {
                continue;
            }
            let lines = self.last_fetch_from(&remote)?;
            if !lines.is_empty() && !self.looked_for_notes(&remote, &lines)? {
                bare.push(BareFetch { tips: lines.iter().map(|line| line.id).collect(), remote });
            }
        }
        Ok(bare)
    }

    fn looked_for_notes(&self, remote: &str, lines: &[Fetched]) -> Result<bool> {
        if lines.iter().any(Fetched::is_notes) {
            return Ok(true);
        }
        let has_refspec =
            self.configured_namespace(remote).is_some() || !self.refspecs_onto_notes(remote).is_empty();
        if !has_refspec || self.has_tracking_notes(remote)? {
            return Ok(false);
        }
        // The remote had no notes, so only the command tells whether it was asked for them.
        let Some(branch) = lines.iter().find_map(|line| line.what.strip_prefix("branch '")) else {
            return Ok(false);
        };
        let latest = self.reflog(&format!("refs/remotes/{remote}/{branch}"), 1)?;
        Ok(!latest
            .iter()
            .any(|entry| !entry.message.starts_with("update by") && names_a_branch(&entry.message)))
    }

    /// Brings a remote's notes into its tracking refs, with their contents.
    pub fn fetch_notes(&self, link: Link) -> Result<()> {
        let fetch = |more: &[&str]| {
            let no_upkeep = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"];
            let fetch = ["fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
            self.command(no_upkeep.iter().chain(&fetch).chain(more))
        };
        let [ours, theirs] = self.notes_refspecs(link.remote);
        fetch(&["--no-filter", "--prune", "--no-prune-tags", "--refmap=", "--", link.remote, &ours, &theirs])
            .remote(link.deadline)?;
        // In a partial clone, plain `git fetch` brought the notes without their contents.
        if self.is_partial_remote(link.remote) {
            let glob = format!("--glob={TRACKING}{}/*", self.namespace(link.remote));
            for _trees_then_blobs in 0..2 {
                let listed = self.command(["rev-list", "--objects", "--missing=print", &glob]).text()?;
                let missing: Vec<_> = listed.lines().filter_map(|line| line.strip_prefix('?')).collect();
                if !missing.is_empty() {
                    let by_id = fetch(&["--filter=blob:none", "--stdin", "--", link.remote]);
                    by_id.input(missing.join("\n") + "\n").remote(link.deadline)?;
                }
            }
        }
        files::write(&self.asked_marker(link.remote), "")
    }

    pub fn is_partial_remote(&self, remote: &str) -> bool {
        self.is_enabled(&format!("remote.{remote}.promisor"))
    }

    /// Moves a remote's notes ref to `tip`. The push is not forced, so it fails if the ref has moved.
    pub fn push_notes(&self, link: Link, notes_ref: &str, tip: Oid) -> Result<()> {
        let no_mirror = format!("remote.{}.mirror=false", link.remote);
        let plain = ["--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
        let refspec = format!("{tip}:{notes_ref}");
        let args =
            ["-c", &no_mirror, "push", "-q"].into_iter().chain(plain).chain(["--", link.remote, &refspec]);
        self.command(args).remote(link.deadline)
    }
}

impl Fetched {
    fn is_notes(&self) -> bool {
        NOTES_REFS.iter().any(|name| self.what.ends_with(name))
    }
}
