//! Bringing the index up to date on request.

use std::collections::HashSet;

use serde::Serialize;

use crate::clone::Setup;
use crate::operations::gate::case::Subject;
use crate::operations::gate::pass;
use crate::operations::gate::rules::table;
use crate::repository::index::schema::IDS;
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::sources::Sources;
use crate::{Error, Result};

/// What the index covers.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Indexed {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The commits reachable from HEAD.
    pub commits: usize,
    /// The records in the commits and notes that the index has seen, on any branch.
    pub records: usize,
    /// The scar files and JSONL scars.
    pub scar_files: usize,
    /// The fixes and reverts that are reachable from HEAD.
    pub precedents: usize,
}

impl Setup<'_> {
    /// Like [`Self::index`], or `None` if another process is doing this already.
    pub fn index_unless_busy(&self) -> Result<Option<Indexed>> {
        let turn =
            crate::repository::files::lock(&self.repo.git.state("warming.lock"), std::time::Duration::ZERO);
        turn.map(|_turn| self.reindex(false)).transpose()
    }

    /// Brings the index up to date. Unlike the update that every call makes, this fails if the index
    /// cannot be written.
    pub fn index(&self) -> Result<Indexed> {
        self.reindex(false)
    }

    /// Like [`Self::index`], and first fetches what a partial clone lacks of its fixes, reverts and records,
    /// and all else that an answer had to do without.
    pub fn fetch_and_index(&self) -> Result<Indexed> {
        // Trees tell which files changed, and those files may then turn out to be renamed ones.
        const ROUNDS: usize = 4;
        for _ in 0..ROUNDS {
            pass::judge(self.repo, &Subject::default(), table::CHECK)?;
            self.repo.read(|memory| {
                memory.all_precedents(|_| true)?;
                memory.all().iter().for_each(|entry| drop(memory.changes_of(entry)));
                self.repo.want(&memory.objects.missed_blobs())?;
                self.repo.want(&memory.index.meta.missing)
            })?;
            if self.repo.fetch_wanted()? == 0 {
                break;
            }
        }
        self.index()
    }

    /// Throws the index away, and builds it again.
    pub fn rebuild_index(&self) -> Result<Indexed> {
        self.reindex(true)
    }

    fn reindex(&self, rebuild: bool) -> Result<Indexed> {
        let cache = self.repo.cache();
        let mut memory = Memory::load(
            self.repo,
            if rebuild || !cache.is_sound() { cache.emptied() } else { cache },
            Viewpoint::Present,
        );
        if memory.index.cache.is_damaged() {
            memory = Memory::load(self.repo, memory.index.cache.emptied(), Viewpoint::Present);
        }
        if memory.index.is_cancelled {
            return Err(Error::Cancelled);
        }
        // Records are usable from here on, while the slower part is still being done.
        let cases = if self.repo.uses_precedents() {
            memory.index.cache.save()?;
            memory = Memory::load(self.repo, self.repo.cache(), Viewpoint::Present);
            if memory.index.is_cancelled {
                return Err(Error::Cancelled);
            }
            memory.file_terms()?;
            memory.releases()?;
            memory.all_precedents(|_| true)?
        } else {
            Vec::new()
        };
        let report = Indexed {
            precedents: cases.len(),
            sources: memory.sources(),
            commits: memory.reachable.count(),
            records: memory.index.cache.list(&IDS, "").into_iter().collect::<HashSet<_>>().len(),
            scar_files: memory.summaries().count(),
        };
        memory.index.cache.save()?;
        Ok(report)
    }
}
