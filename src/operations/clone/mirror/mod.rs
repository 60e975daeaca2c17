//! Exchanging notes with a remote.
//!
//! A remote's notes are fetched into `refs/scars/REMOTE/`, never onto a live ref, and merged from
//! there. What is pushed is not the local ref but new commits on the remote's tip, because the
//! local history also holds notes on commits that the remote must not learn of.

pub(crate) mod audience;
mod publish;
mod scrub;
mod whole;

use std::collections::BTreeMap;
use std::time::Instant;

use serde::Serialize;

use audience::Share;

use crate::clone::Mirror;
use crate::protocol::oid::Oid;
use crate::protocol::record::RecordId;
use crate::repository::Repo;
use crate::repository::git::{Byline, Link, NOTES_REFS, Role, without_login};
use crate::repository::rewrites::Tracer;
use crate::repository::waits::REMOTE_WAIT;
use crate::{Error, Result};

/// What was exchanged with a remote.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Exchange {
    /// Its name.
    pub remote: String,
    /// How many commits gained records here.
    pub fetched: usize,
    /// How many commits gained records there.
    pub pushed: usize,
    /// The records that its notes had on commits which are here under another id.
    pub carried: std::collections::BTreeSet<RecordId>,
}

/// How the local notes stand to a remote's.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MirrorStatus {
    /// Its name.
    pub remote: String,
    /// Whether plain `git fetch` brings the notes.
    pub configured: bool,
    /// Whether the address that it has now was ever asked for its notes.
    pub fetched: bool,
    /// Whether that address is enrolled, so that a push gives it all the notes on its commits.
    pub enrolled: bool,
    /// Commits that the remote has, whose notes it lacks.
    pub unpushed: usize,
    /// Commits that the remote does not have, whose notes stay here.
    pub held_back: usize,
}

impl Repo {
    /// A link to a remote for work without a user at the terminal. It has a deadline.
    pub(crate) fn unattended<'a>(&self, remote: &'a str) -> Link<'a> {
        Link { remote, deadline: Some(self.remote_deadline()) }
    }

    /// When a hook that starts to wait for a remote now gives up.
    pub(crate) fn remote_deadline(&self) -> Instant {
        Instant::now() + REMOTE_WAIT.read(&self.git)
    }

    /// Makes plain `git fetch` bring the remote's notes. Returns whether that was new.
    pub(crate) fn configure_transport(&self, remote: &str) -> Result<bool> {
        let missing = self.git.missing_refspecs(remote);
        for refspec in &missing {
            self.git.add_config(&format!("remote.{remote}.fetch"), refspec)?;
        }
        Ok(!missing.is_empty())
    }

    /// A warning for each refspec of the user's with which a fetch would overwrite the local notes.
    pub(crate) fn overwriting_refspecs(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for remote in self.git.remotes() {
            let forced =
                self.git.refspecs_onto_notes(&remote).into_iter().filter(|refspec| refspec.starts_with('+'));
            warnings.extend(forced.map(|refspec| {
                format!("with `{refspec}` in remote.{remote}.fetch, a fetch drops the records that you have not pushed")
            }));
        }
        warnings
    }

    /// Returns how many commits gained records.
    pub(crate) fn fetch_notes(&self, link: Link) -> Result<usize> {
        // The copy is about to be replaced, and the remote's name may lead to another server by now.
        let earlier = self.merge_notes(link.remote)?;
        self.git.fetch_notes(link)?;
        Ok(earlier.max(self.merge_notes(link.remote)?))
    }

    pub(crate) fn merge_all_notes(&self) -> Result<()> {
        self.git.remotes().iter().try_for_each(|remote| self.merge_notes(remote).map(drop))
    }

    /// Unites what was fetched with the local notes. Returns how many commits gained records.
    pub(crate) fn merge_notes(&self, remote: &str) -> Result<usize> {
        let (objects, mut gained) = (self.git.objects(), 0);
        let changes = |old: Option<Oid>, new: Option<Oid>| {
            let compared =
                objects.notes_tree(old).and_then(|old| objects.note_changes(old, objects.notes_tree(new)?));
            compared.map_err(|id| objects.failure(id))
        };
        for name in NOTES_REFS {
            let [before, Some(theirs)] = self.git.refs(&[name, &self.git.tracking_ref(remote, name)])?[..]
            else {
                continue;
            };
            self.git.advance(name, |ours| {
                let Some(ours) = ours else { return Ok(Some(theirs)) };
                let shared = if ours == theirs { Some(ours) } else { self.git.merge_base(ours, theirs)? };
                if shared == Some(ours) {
                    return Ok(Some(theirs));
                }
                if shared == Some(theirs) {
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
            let annotated = Vec::from_iter(changes(before, self.git.reference(name)?)?.into_keys());
            gained += annotated.len();
            // Someone may have written on a commit that has been replaced here in the meantime.
            if !annotated.is_empty() && !self.git.abandoned(&annotated)?.is_empty() {
                Tracer::new(&self.git).reopen_leads()?;
            }
        }
        Ok(gained)
    }
}

impl Mirror<'_> {
    /// Brings a remote's notes and unites them with the local ones. Commits that were picked then get
    /// the notes of their originals.
    pub fn fetch(&self, remote: &str) -> Result<Exchange> {
        let (repo, remote) = (self.repo, self.choose_remote(Some(remote))?);
        let fetched = repo.fetch_notes(Link::to(&remote))?;
        // Carrying needs a name to write under, which a clone that only reads may lack.
        let can_carry = fetched > 0 && repo.git.byline(Role::Committer).is_ok();
        let carried =
            if can_carry { repo.adopt(repo.latest_commits()?)?.carried } else { Default::default() };
        Ok(Exchange { remote, fetched, pushed: 0, carried })
    }

    /// Fetches, and then publishes all the notes on the commits that a remote has, whoever wrote them and
    /// whether or not it is enrolled. A URL may stand for the remote, and is then not fetched from.
    pub fn sync(&self, remote: &str) -> Result<Exchange> {
        let repo = self.repo;
        let is_url = repo.git.fetch_url(remote).is_none() && remote.contains([':', '/']);
        let fetched = if is_url {
            Exchange { remote: without_login(remote), ..Exchange::default() }
        } else {
            self.fetch(remote)?
        };
        let publish = |url: &String| {
            let server = repo.git.server(remote, url, None);
            if !repo.is_enrolled(&server.address) {
                repo.require_person("send all notes to an address that is not enrolled")?;
            }
            Ok(repo.publish(&server, &repo.git.refs_of(&server)?, &Share::All)?.commits.len())
        };
        // One push URL that fails does not keep the others from their notes.
        let results: Vec<Result<_>> = repo.git.push_urls(remote)?.iter().map(publish).collect();
        let pushed = results.into_iter().try_fold(0, |most, pushed| Ok::<_, Error>(pushed?.max(most)))?;
        Ok(Exchange { pushed, ..fetched })
    }

    /// The names of the remotes.
    pub fn remotes(&self) -> Vec<String> {
        self.repo.git.remotes()
    }

    /// The remote that was asked for, or else the current branch's, `origin` or the only one.
    pub fn choose_remote(&self, asked: Option<&str>) -> Result<String> {
        let (remotes, branch) = (self.repo.git.remotes(), self.repo.git.branch()?);
        let upstream = || {
            let branch = branch.as_deref()?.strip_prefix("refs/heads/")?;
            self.repo.git.config(&format!("branch.{branch}.remote")).filter(|name| remotes.contains(name))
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

    /// What is known without asking the remote.
    pub fn status(&self, remote: &str) -> Result<MirrorStatus> {
        let (repo, git) = (self.repo, &self.repo.git);
        let lacking = repo.all_lacking(&repo.copy_of_notes(remote)?)?;
        let unpushed = git.reached(lacking.keys().copied(), &git.tracking_tips(remote)?)?.len();
        Ok(MirrorStatus {
            remote: remote.to_owned(),
            configured: git.missing_refspecs(remote).is_empty(),
            fetched: git.was_asked(remote)? && git.is_copy_from_its_address(remote)? != Some(false),
            enrolled: git.fetch_address(remote).is_some_and(|address| repo.is_enrolled(&address)),
            unpushed,
            held_back: lacking.len() - unpushed,
        })
    }
}
