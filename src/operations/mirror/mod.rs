//! Exchanging notes with a remote.
//!
//! A remote's notes are fetched into `refs/scars/REMOTE/`, never onto a live ref, and merged from
//! there. What is pushed is not the local ref but new commits on the remote's tip, because the
//! local history also holds notes on commits that the remote must not learn of.

mod publish;

use std::collections::BTreeMap;
use std::time::Instant;

use serde::Serialize;

use crate::protocol::oid::Oid;
use crate::repository::git::{Byline, NOTES_REFS, tracking_ref};
use crate::repository::memory::FETCH_MARKER;
use crate::repository::waits::REMOTE_WAIT;
use crate::repository::{Repo, files};
use crate::{Error, Result};

/// A remote, and how long to wait for it. With a deadline, nothing may prompt.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub remote: &'a str,
    pub deadline: Option<Instant>,
}

#[derive(Default, Serialize)]
pub struct Exchange {
    pub remote: String,
    /// How many commits gained records here.
    pub fetched: usize,
    /// How many commits gained records there.
    pub pushed: usize,
}

#[derive(Serialize)]
pub struct MirrorStatus {
    pub remote: String,
    /// Whether plain `git fetch` brings the notes.
    pub configured: bool,
    /// Whether any remote was ever asked.
    pub fetched: bool,
    /// Commits that the remote has, whose notes it lacks.
    pub unpushed: usize,
    /// Commits that the remote does not have, whose notes stay here.
    pub held_back: usize,
}

/// A glob matches nothing without complaint, where a missing exact ref would fail every fetch.
fn refspecs(remote: &str) -> [String; 2] {
    NOTES_REFS.map(|name| format!("+{name}*:{}*", tracking_ref(remote, name)))
}

impl Repo {
    /// The remote that was asked for, or else the current branch's, `origin` or the only one.
    pub(crate) fn choose_remote(&self, asked: Option<&str>) -> Result<String> {
        let remotes = self.git.remotes();
        let upstream = || {
            let branch = self.git.command(["symbolic-ref", "-q", "--short", "HEAD"]).text().ok()?;
            self.git.config(&format!("branch.{branch}.remote")).filter(|name| remotes.contains(name))
        };
        let usual = || remotes.iter().find(|name| *name == "origin" || remotes.len() == 1).cloned();
        let chosen = asked.map(str::to_owned).or_else(upstream).or_else(usual);
        chosen.filter(|name| remotes.contains(name)).ok_or_else(|| match asked {
            _ if remotes.is_empty() => {
                Error::invalid("this repository has no remote", "add one with `git remote add`")
            }
            Some(name) => Error::invalid(
                format!("`{name}` is not a remote"),
                format!("name one of {}", remotes.join(", ")),
            ),
            None => {
                Error::invalid("there are several remotes", format!("name one of {}", remotes.join(", ")))
            }
        })
    }

    /// A link for work that nobody is waiting to be asked about.
    pub(crate) fn unattended<'a>(&self, remote: &'a str) -> Link<'a> {
        Link { remote, deadline: Some(Instant::now() + REMOTE_WAIT.read(&self.git)) }
    }

    fn missing_refspecs(&self, remote: &str) -> Vec<String> {
        let configured = self.git.config_values(&format!("remote.{remote}.fetch"));
        // A remote without any, as in a bare clone, would change what `git fetch` does if it got ours.
        refspecs(remote)
            .into_iter()
            .filter(|spec| !configured.is_empty() && !configured.contains(spec))
            .collect()
    }

    /// Makes plain `git fetch` bring the remote's notes. Returns whether that was new.
    pub(crate) fn configure_transport(&self, remote: &str) -> Result<bool> {
        let missing = self.missing_refspecs(remote);
        for spec in &missing {
            self.git
                .command(["config", "--local", "--add", &format!("remote.{remote}.fetch"), spec])
                .text()?;
        }
        Ok(!missing.is_empty())
    }

    /// Returns how many commits gained records.
    pub(crate) fn fetch_notes(&self, link: Link) -> Result<usize> {
        let quiet = [
            "-c",
            "gc.auto=0",
            "-c",
            "maintenance.auto=false",
            "fetch",
            "-q",
            "--no-tags",
            "--no-write-fetch-head",
        ];
        let fetch =
            |more: &[&str]| self.git.command(quiet.iter().chain(&["--no-recurse-submodules"]).chain(more));
        let [ours, theirs] = refspecs(link.remote);
        fetch(&["--no-filter", "--prune", "--no-prune-tags", "--refmap=", "--", link.remote, &ours, &theirs])
            .remote(link.deadline)?;
        // In a partial clone, plain `git fetch` brought the notes without their contents.
        if self.git.config_flag(&format!("remote.{}.promisor", link.remote)) == Some(true) {
            let glob = format!("--glob=refs/scars/{}/*", link.remote);
            for _trees_then_blobs in 0..2 {
                let listed = self.git.command(["rev-list", "--objects", "--missing=print", &glob]).text()?;
                let missing: String = listed
                    .lines()
                    .filter_map(|line| Some(format!("{}\n", line.strip_prefix('?')?)))
                    .collect();
                if !missing.is_empty() {
                    fetch(&["--filter=blob:none", "--stdin", "--", link.remote])
                        .input(missing)
                        .remote(link.deadline)?;
                }
            }
        }
        if !self.git.state(FETCH_MARKER).exists() {
            files::write(&self.git.state(FETCH_MARKER), "")?;
        }
        self.merge_notes(link.remote)
    }

    /// Unites what was fetched with the local notes. Returns how many commits gained records.
    pub(crate) fn merge_notes(&self, remote: &str) -> Result<usize> {
        let (objects, mut gained) = (self.git.objects(), 0);
        let changes = |old: Option<Oid>, new: Option<Oid>| {
            let compared =
                objects.notes_tree(old).and_then(|old| objects.note_changes(old, objects.notes_tree(new)?));
            compared.map_err(|id| Error::git("compare notes", format!("object {id} is not in this clone")))
        };
        for name in NOTES_REFS {
            let [before, Some(theirs)] = self.git.refs(&[name, &tracking_ref(remote, name)])?[..] else {
                continue;
            };
            self.git.advance(name, |ours| {
                let Some(ours) = ours.filter(|ours| !self.git.is_ancestor(*ours, theirs)) else {
                    return Ok(Some(theirs));
                };
                if self.git.is_ancestor(theirs, ours) {
                    return Ok(None);
                }
                let added =
                    changes(Some(ours), Some(theirs))?.into_iter().filter(|(_, (_, new))| new.is_some());
                let added: BTreeMap<_, _> =
                    added.map(|(id, (_, new))| Ok((id, objects.note_text(new)?))).collect::<Result<_>>()?;
                // A merge introduces no record, so it needs no writer.
                let by = Byline { time: self.now().timestamp(), writer: Default::default(), sign: false };
                self.git.commit_notes(&[ours, theirs], &added, &by).map(Some)
            })?;
            gained += changes(before, self.git.reference(name)?)?.len();
        }
        Ok(gained)
    }

    /// What is known without asking the remote.
    pub(crate) fn mirror_status(&self, remote: &str) -> Result<MirrorStatus> {
        let mut status = MirrorStatus {
            remote: remote.to_owned(),
            configured: self.missing_refspecs(remote).is_empty(),
            fetched: self.git.state(FETCH_MARKER).exists(),
            unpushed: 0,
            held_back: 0,
        };
        for name in NOTES_REFS {
            let outgoing = self.outgoing(remote, name, &[])?;
            status.unpushed += outgoing.blocks.len();
            status.held_back += outgoing.held_back;
        }
        Ok(status)
    }
}
