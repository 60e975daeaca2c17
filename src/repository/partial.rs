//! The objects that answers needed, and that a partial clone does not have.

use std::collections::BTreeSet;

use super::git::Link;
use super::{Repo, files};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::{Error, Result};

/// In the clone's state: their ids, one on each line.
const WANTED: &str = "wanted";

impl Repo {
    /// The remote that has what this clone lacks.
    pub(crate) fn promisor(&self) -> Option<String> {
        let of_older_git = || self.git.config("extensions.partialClone");
        self.git.remotes().into_iter().find(|remote| self.git.is_partial_remote(remote)).or_else(of_older_git)
    }

    fn wanted(&self) -> Result<BTreeSet<Oid>> {
        let text = files::read_if_exists(&self.git.state(WANTED), limits::INPUT)?.unwrap_or_default();
        Ok(text.lines().filter_map(Oid::from_hex).collect())
    }

    /// Notes objects down for [`Self::fetch_wanted`].
    pub(crate) fn want(&self, ids: &BTreeSet<Oid>) -> Result<()> {
        let wanted = self.wanted()?;
        if ids.is_subset(&wanted) {
            return Ok(());
        }
        files::write(
            &self.git.state(WANTED),
            wanted.union(ids).map(|id| format!("{id}\n")).collect::<String>(),
        )
    }

    /// Fetches what is wanted, in one request. Returns how many objects that was.
    pub(crate) fn fetch_wanted(&self) -> Result<usize> {
        let (mut wanted, objects) = (self.wanted()?, self.git.objects());
        wanted.retain(|id| objects.size(*id).is_none());
        if !wanted.is_empty() {
            let damaged =
                || Error::invalid("objects are missing, and this is no partial clone", "run `git fsck`");
            self.git.fetch_objects(Link::to(&self.promisor().ok_or_else(damaged)?), &wanted)?;
        }
        files::remove_if_exists(&self.git.state(WANTED))?;
        Ok(wanted.len())
    }
}
