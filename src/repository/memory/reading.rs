//! Asking the memory a question, and keeping what was learned on the way.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::{Memory, Viewpoint};
use crate::analysis::code::roles::Roles;
use crate::protocol::oid::Oid;
use crate::repository::Repo;
use crate::repository::index::cache::Cache;
use crate::{Error, Result};

/// A viewpoint whose memory is kept for the rest of a call.
#[derive(PartialEq, Eq, Hash)]
enum Kept {
    Present,
    Staged,
    Past(Oid),
}

/// The memories of one call. Each is loaded when it is first needed, and all share one index.
pub struct Memories<'r> {
    repo: &'r Repo,
    cache: RefCell<Rc<Cache>>,
    kept: RefCell<HashMap<Kept, Rc<Memory<'r>>>>,
    /// What each file is for, where the present settings and attributes are not the ones to say.
    roles: RefCell<Option<Rc<Roles<'r>>>>,
    /// Nothing is saved of an index that was stopped half way, or of a push that may be refused.
    may_save: Cell<bool>,
}

impl<'r> Memories<'r> {
    fn new(repo: &'r Repo, cache: Cache) -> Rc<Self> {
        Rc::new(Self {
            repo,
            cache: RefCell::new(cache.into()),
            kept: RefCell::default(),
            roles: RefCell::default(),
            may_save: Cell::new(true),
        })
    }

    /// Gives these roles to each memory that is loaded from now on.
    pub fn set_roles(&self, roles: Roles<'r>) {
        self.roles.replace(Some(Rc::new(roles)));
    }

    pub fn at(&self, viewpoint: Viewpoint) -> Result<Rc<Memory<'r>>> {
        let key = match viewpoint {
            Viewpoint::Commit(tip) if Some(tip) == self.repo.git.head()? => {
                return self.at(Viewpoint::Present);
            }
            // These are the sides of merges, of which a range may have thousands.
            Viewpoint::Commit(_) => return self.load(viewpoint),
            Viewpoint::Everywhere => return self.load(viewpoint),
            Viewpoint::Present => Kept::Present,
            Viewpoint::Staged(_) => Kept::Staged,
            Viewpoint::Past(commit) => Kept::Past(commit),
        };
        if let Some(memory) = self.kept.borrow().get(&key) {
            return Ok(Rc::clone(memory));
        }
        let memory = self.load(viewpoint)?;
        self.kept.borrow_mut().insert(key, Rc::clone(&memory));
        Ok(memory)
    }

    fn load(&self, viewpoint: Viewpoint) -> Result<Rc<Memory<'r>>> {
        let mut memory = Memory::load(self.repo, Rc::clone(&self.cache.borrow()), viewpoint);
        if let Some(roles) = &*self.roles.borrow() {
            memory.roles = Rc::clone(roles);
        }
        self.cache.replace(Rc::clone(&memory.index.cache));
        let is_incoming = memory.tips.head.is_some_and(|head| memory.objects.is_incoming(head));
        if is_incoming || memory.index.is_cancelled {
            self.may_save.set(false);
        }
        if memory.index.is_cancelled { Err(Error::Cancelled) } else { Ok(Rc::new(memory)) }
    }
}

impl Repo {
    pub(crate) fn cache(&self) -> Cache {
        if self.use_index { Cache::open(self.git.state("index")) } else { Cache::default() }
    }

    /// Answers a question about the records. If the index turns out to be damaged, `ask` is called
    /// a second time, so it must have no side effects. Nor may it start another read, which could replace the
    /// index while this one has it open.
    pub(crate) fn read<T>(&self, ask: impl Fn(&Memory) -> Result<T>) -> Result<T> {
        self.read_at(Viewpoint::Present, ask)
    }

    /// Like [`Self::read`], from another viewpoint.
    pub(crate) fn read_at<T>(&self, viewpoint: Viewpoint, ask: impl Fn(&Memory) -> Result<T>) -> Result<T> {
        self.read_many(|memories| ask(&*memories.at(viewpoint)?))
    }

    /// Like [`Self::read`], from as many viewpoints as it takes.
    pub(crate) fn read_many<'r, T>(&'r self, ask: impl Fn(&Rc<Memories<'r>>) -> Result<T>) -> Result<T> {
        let mut memories = Memories::new(self, self.cache());
        let mut answer = ask(&memories);
        let cache = Rc::clone(&memories.cache.borrow());
        if cache.is_damaged() {
            memories = Memories::new(self, cache.emptied());
            answer = ask(&memories);
        }
        // An index that cannot be written costs the next call time, and this one nothing.
        if memories.may_save.get()
            && let Err(error) = memories.cache.borrow().save()
        {
            log::warn!("the index was not saved, so calls stay slow: {}", error.chain());
        }
        answer
    }
}
