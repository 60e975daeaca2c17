//! Bringing the index up to date on request.

use std::collections::HashSet;

use serde::Serialize;

use crate::Result;
use crate::repository::Repo;
use crate::repository::index::schema::IDS;
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::sources::Sources;

#[derive(Serialize)]
pub struct Indexed {
    #[serde(flatten)]
    pub sources: Sources,
    /// The commits reachable from HEAD.
    pub commits: usize,
    /// The records in the commits and notes that the index has seen, on any branch.
    pub records: usize,
    pub scar_files: usize,
}

impl Repo {
    /// Like [`Self::reindex`], or `None` if another process is doing this already.
    pub(crate) fn reindex_unless_busy(&self) -> Result<Option<Indexed>> {
        let turn = crate::repository::files::lock(&self.git.state("warming.lock"), std::time::Duration::ZERO);
        turn.map(|_turn| self.reindex(false)).transpose()
    }

    /// Unlike the update that every call makes, this fails if the index cannot be written.
    pub(crate) fn reindex(&self, rebuild: bool) -> Result<Indexed> {
        let cache = self.cache();
        let mut memory = Memory::load(
            self,
            if rebuild || !cache.is_sound() { cache.emptied() } else { cache },
            Viewpoint::Present,
        );
        if memory.index.cache.is_damaged() {
            memory = Memory::load(self, memory.index.cache.emptied(), Viewpoint::Present);
        }
        let report = Indexed {
            sources: memory.sources(),
            commits: memory.reachable.count(),
            records: memory.index.cache.list(&IDS, "").into_iter().collect::<HashSet<_>>().len(),
            scar_files: memory.summaries().count(),
        };
        memory.index.cache.save()?;
        Ok(report)
    }
}
