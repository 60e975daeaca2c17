//! Asking the memory a question, and keeping what was learned on the way.

use super::{Memory, Viewpoint};
use crate::repository::Repo;
use crate::repository::index::cache::Cache;
use crate::{Error, Result};

impl Repo {
    pub(crate) fn cache(&self) -> Cache {
        if self.use_index { Cache::open(self.git.state("index")) } else { Cache::default() }
    }

    /// Answers a question about the records. If the index turns out to be damaged, `ask` is called
    /// a second time, so it must have no side effects.
    pub(crate) fn read<T>(&self, ask: impl Fn(&Memory) -> Result<T>) -> Result<T> {
        self.read_at(Viewpoint::Present, ask)
    }

    /// Like [`Self::read`], from another viewpoint.
    pub(crate) fn read_at<T>(&self, viewpoint: Viewpoint, ask: impl Fn(&Memory) -> Result<T>) -> Result<T> {
        let mut memory = Memory::load(self, self.cache(), viewpoint);
        if memory.index.is_cancelled {
            return Err(Error::Cancelled);
        }
        let mut answer = ask(&memory);
        if memory.index.cache.is_damaged() {
            memory = Memory::load(self, memory.index.cache.emptied(), viewpoint);
            answer = ask(&memory);
        }
        // Nothing of a push that may be refused is kept.
        if !memory.tips.head.is_some_and(|head| memory.objects.is_incoming(head)) {
            // An index that cannot be written costs the next call time, and this one nothing.
            let _ = memory.index.cache.save();
        }
        answer
    }
}
