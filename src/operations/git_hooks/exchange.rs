//! The hooks that talk to a remote.

use crate::Result;
use crate::protocol::oid::Oid;
use crate::repository::Repo;
use crate::repository::memory::FETCH_MARKER;

impl Repo {
    /// Fetches the notes if a `git pull` with these arguments has not brought them, or only in part.
    pub(crate) fn complete_pull(&self, arguments: &str) -> Result<()> {
        let words: Vec<_> =
            arguments.split(' ').filter(|word| !word.starts_with('-') && !word.is_empty()).collect();
        let Ok(remote) = self.choose_remote(words.first().copied()) else { return Ok(()) };
        let partial = self.git.config_flag(&format!("remote.{remote}.promisor")) == Some(true);
        if words.len() > 1 || partial || !self.git.state(FETCH_MARKER).exists() {
            self.fetch_notes(self.unattended(&remote))?;
        }
        Ok(())
    }

    /// `pre-push`: `updates` are git's lines of a local ref and id, and a remote ref and id.
    pub(crate) fn before_push(&self, remote: &str, updates: &str) -> Result<usize> {
        let (objects, mut arriving) = (self.git.objects(), Vec::new());
        for line in updates.lines() {
            let [.., local, name, theirs] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            let real = |hex| Oid::from_hex(hex).filter(|id| !id.0.is_null());
            if name.starts_with("refs/notes/") {
                return Ok(0);
            }
            // A remote that has moved on to a commit we have never seen is about to refuse this push.
            arriving.extend(real(local).filter(|_| real(theirs).is_none_or(|id| objects.size(id).is_some())));
        }
        let by_url = |name: &String| {
            name == remote || self.git.config(&format!("remote.{name}.url")).as_deref() == Some(remote)
        };
        let Some(remote) = self.git.remotes().into_iter().find(by_url) else { return Ok(0) };
        let link = self.unattended(&remote);
        if !self.git.state(FETCH_MARKER).exists() {
            self.configure_transport(&remote)?;
            self.fetch_notes(link)?;
        }
        self.push_notes(link, &arriving)
    }
}
