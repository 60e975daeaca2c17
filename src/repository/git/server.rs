//! Asking one server what it has, and giving it notes.

use std::collections::BTreeMap;
use std::time::Instant;

use super::{Address, Git, NOTES_REFS};
use crate::Result;
use crate::protocol::oid::Oid;

/// One place that a push goes to.
#[derive(Clone)]
pub struct Server {
    pub address: Address,
    /// The remote that is fetched from there, if there is one.
    pub remote: Option<String>,
    /// What git is given to reach it. A remote's name brings its settings along, such as a proxy.
    pub route: String,
    /// With a deadline, nothing may prompt.
    pub deadline: Option<Instant>,
}

/// The tip of each of [`NOTES_REFS`].
pub type NotesTips = Vec<Option<Oid>>;

impl Git {
    /// The server at a URL. `given` is the name or the URL that the user gave for it.
    pub fn server(&self, given: &str, url: &str, deadline: Option<Instant>) -> Server {
        let address = self.address(url);
        let mut remotes = [given.to_owned()].into_iter().chain(self.remotes());
        let remote = remotes.find(|name| self.fetch_address(name).as_ref() == Some(&address));
        let urls = ["url", "pushurl"].map(|key| self.config_values(&format!("remote.{given}.{key}")));
        let is_only_url = urls.concat().len() == 1 && self.fetch_url(given).as_deref() == Some(url);
        Server { address, remote, route: if is_only_url { given } else { url }.to_owned(), deadline }
    }

    /// The URLs that a push to a remote, or to a URL, goes to.
    pub fn push_urls(&self, given: &str) -> Result<Vec<String>> {
        if self.fetch_url(given).is_none() {
            return Ok(vec![self.rewritten(given)]);
        }
        let urls = self.command(["remote", "get-url", "--push", "--all", "--", given]).text()?;
        Ok(urls.lines().map(str::to_owned).collect())
    }

    /// The branches and tags that a server has now, by their full names.
    pub fn refs_of(&self, server: &Server) -> Result<BTreeMap<String, Oid>> {
        let command = self.command(["ls-remote", "--heads", "--tags", "--", &server.route]);
        let entry = |line: &str| {
            let (id, name) = line.split_once('\t')?;
            Some((name.to_owned(), Oid::from_hex(id)?))
        };
        Ok(command.remote_text(server.deadline)?.lines().filter_map(entry).collect())
    }

    /// Brings the commits of some of a server's branches, and moves no ref.
    pub fn fetch_commits(&self, server: &Server, branches: &[String]) -> Result<()> {
        let fetch = self.fetch(["--refmap=", "--stdin", "--", &server.route]);
        fetch.input(branches.join("\n")).remote(server.deadline)
    }

    /// Brings the notes of a server that no remote is fetched from. They are not kept, so they do not count.
    pub fn borrow_notes(&self, server: &Server) -> Result<NotesTips> {
        let folder = format!("refs/scars/{}-{}", server.address.key(), std::process::id());
        let copies = NOTES_REFS.map(|name| name.replace("refs/notes", &folder));
        let refspecs = [0, 1].map(|n| format!("+{}*:{}*", NOTES_REFS[n], copies[n]));
        let fetch = self.fetch(["--no-filter", "--refmap=", "--", &server.route, &refspecs[0], &refspecs[1]]);
        let tips = fetch.remote(server.deadline).and_then(|()| self.refs(&copies));
        let deletions = self.command(["for-each-ref", "--format=delete %(refname)", &folder]).bytes()?;
        self.command(["update-ref", "--stdin"]).input(deletions).bytes()?;
        tips
    }

    /// Moves a server's notes ref from `base` on to `tip`. If it is anywhere else, git sends nothing: the
    /// history below `base` may be another server's.
    pub fn push_notes(&self, server: &Server, notes_ref: &str, base: Option<Oid>, tip: Oid) -> Result<()> {
        let lease =
            format!("--force-with-lease={notes_ref}:{}", base.map(|id| id.to_string()).unwrap_or_default());
        let plain = ["--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
        let (refspec, no_mirror) =
            (format!("{tip}:{notes_ref}"), format!("remote.{}.mirror=false", server.route));
        let settings = ["-c", &no_mirror].into_iter().filter(|_| self.fetch_url(&server.route).is_some());
        let push = ["push", "-q", &lease].into_iter().chain(plain).chain(["--", &server.route, &refspec]);
        self.command(settings.chain(push)).remote(server.deadline)
    }
}
