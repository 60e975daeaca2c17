//! Reading commits and blobs.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gix::objs::{Find, FindHeader, Kind};

use super::Git;
use super::packs::Packs;
use super::trees::Directories;
use crate::protocol::format::revert::{self, RevertClaim};
use crate::protocol::limits::Limit;
use crate::protocol::oid::Oid;
use crate::protocol::text;
use crate::protocol::trust::Writer;
use crate::{Error, Result};

type ParentsAndMessage = (Vec<Oid>, String);

/// A handle on the object database. Each thread takes its own clone.
///
/// An object that is not in this clone is `None`. So is a damaged one for a caller that goes on without it, and then
/// [`Self::damage`] gives the cause, which every answer reports. The `require` and `try` methods fail with it.
#[derive(Clone)]
pub struct Objects {
    pub(super) database: gix::OdbHandle,
    /// The folders that the environment adds, as git does for a push that it has not accepted yet.
    incoming: Vec<gix::odb::Handle>,
    pub(super) hash: gix::hash::Kind,
    /// A quicker way to trees and blobs, for a handle that reads many.
    packs: Option<Arc<Packs>>,
    /// With those: the commits among which a reverted one was looked for. The next search covers much the same.
    searched: Option<Arc<Mutex<HashMap<Oid, ParentsAndMessage>>>>,
    /// Room to unpack in, which takes more than the object and would otherwise be allocated each time.
    scratch: RefCell<Vec<u8>>,
    pub(super) directories: RefCell<Directories>,
    misses: Arc<Mutex<Misses>>,
    damaged: Arc<Mutex<BTreeSet<Oid>>>,
    /// The pairs of `git replace` that gix does not know of.
    replacements: Arc<HashMap<Oid, Oid>>,
}

/// What a partial clone was asked for and lacks. Each answer names it, whichever step did without it.
#[derive(Default)]
pub(super) struct Misses {
    blobs: BTreeSet<Oid>,
    /// The commits of other repositories, which a path leads to as it does to a blob.
    pub submodules: BTreeSet<Oid>,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
    pub parents: Vec<Oid>,
    pub author: Writer,
    pub author_time: i64,
    /// The committer's time, in seconds.
    pub time: i64,
    pub message: String,
    /// The `change-id` header, which jj and others keep through every rewrite of a change.
    pub change_id: Option<String>,
    pub is_signed: bool,
}

impl From<gix::ObjectId> for Oid {
    fn from(id: gix::ObjectId) -> Self {
        Self::from_bytes(id.as_bytes()).expect("git has only two kinds of hash")
    }
}

impl Oid {
    pub(super) fn for_gix(self) -> gix::ObjectId {
        gix::ObjectId::from_bytes_or_panic(self.as_ref())
    }
}

fn unreadable(id: Oid, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::git(format!("read object {id}"), cause)
}

impl Find for Objects {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        buffer: &'a mut Vec<u8>,
    ) -> gix::Result<Option<gix::objs::Data<'a>>> {
        match self.incoming.iter().find(|folder| gix::objs::Exists::exists(*folder, id)) {
            Some(folder) => folder.try_find(id, buffer),
            None => self.database.try_find(id, buffer),
        }
    }
}

impl Objects {
    /// Whether an object is part of a push that may still be refused.
    pub fn is_incoming(&self, id: Oid) -> bool {
        !self.incoming.is_empty() && !gix::objs::Exists::exists(&self.database, &id.for_gix())
    }

    pub(super) fn new(git: &Git) -> Self {
        let repo = git.repo.to_thread_local();
        Self {
            misses: git.misses.clone(),
            damaged: git.damaged.clone(),
            replacements: git.reftable_replacements.clone(),
            database: repo.objects.clone(),
            incoming: git.incoming.iter().map(|store| store.to_handle_arc().into()).collect(),
            hash: repo.object_hash(),
            packs: None,
            searched: None,
            scratch: RefCell::default(),
            directories: RefCell::default(),
        }
    }

    /// A handle that keeps recent objects in memory, for walking through history.
    pub fn with_cache(&self) -> Self {
        let mut objects = self.clone();
        objects
            .database
            .set_pack_cache(|| Box::new(gix::odb::pack::cache::lru::MemoryCappedHashmap::new(6 << 20)));
        objects
    }

    /// A handle for reading many versions of trees and files. Its clones share what they have unpacked.
    pub fn for_many_versions(&self) -> Self {
        let store = self.database.store();
        // Only gix knows what `git replace` has put in an object's place.
        let packs = store.replacements().next().is_none().then(|| Arc::new(Packs::new(store.clone())));
        Self { packs, searched: Some(Arc::default()), ..self.with_cache() }
    }

    /// `None` if it is not here, or of another kind.
    fn try_read(&self, id: Oid, kind: Kind) -> Result<Option<Arc<Vec<u8>>>> {
        let (id, mut scratch) = (self.replacements.get(&id).unwrap_or(&id), self.scratch.borrow_mut());
        let packs = self.packs.as_ref().filter(|_| kind != Kind::Commit);
        if let Some((found, bytes)) = packs.and_then(|packs| packs.read(&id.for_gix())) {
            return Ok((found == kind).then_some(bytes));
        }
        let found = self.try_find(&id.for_gix(), &mut scratch).map_err(|cause| unreadable(*id, cause))?;
        Ok(found.filter(|found| found.kind == kind).map(|found| Arc::new(found.data.to_vec())))
    }

    /// What was read, for a caller that goes on without a damaged object. The damage is noted.
    fn unless_damaged<T>(&self, id: Oid, read: Result<Option<T>>) -> Option<T> {
        read.inspect_err(|_| _ = self.damaged.lock().unwrap_or_else(PoisonError::into_inner).insert(id))
            .ok()?
    }

    pub(super) fn read(&self, id: Oid, kind: Kind) -> Option<Arc<Vec<u8>>> {
        self.unless_damaged(id, self.try_read(id, kind))
    }

    /// What is wrong with the objects that could not be read, and with these others, unless they have been mended since.
    pub fn damage(&self, others: impl Iterator<Item = Oid>) -> Vec<Error> {
        let mut ids = self.damaged.lock().unwrap_or_else(PoisonError::into_inner).clone();
        ids.extend(others);
        ids.into_iter().filter_map(|id| self.try_commit(id).err()).collect()
    }

    /// The error for an object that had to be read, and was not.
    pub fn failure(&self, id: Oid) -> Error {
        self.try_commit(id).err().unwrap_or_else(|| unreadable(id, "it is not in this clone"))
    }

    /// Where an object is in its pack.
    pub fn pack_offset(&self, id: Oid) -> Option<u64> {
        let (_, location) =
            gix::odb::pack::Find::try_find(&*self.database, &id.for_gix(), &mut Vec::new()).ok()??;
        Some(location?.pack_offset)
    }

    pub fn size(&self, id: Oid) -> Option<usize> {
        let mut incoming = self.incoming.iter().filter_map(|folder| folder.try_header(&id.for_gix()).ok()?);
        Some(self.database.try_header(&id.for_gix()).ok()?.or_else(|| incoming.next())?.size as usize)
    }

    /// A blob, unless it is past the limit or not here.
    pub fn try_blob(&self, id: Oid, limit: Limit) -> Result<Option<Vec<u8>>> {
        if id.for_gix().is_empty_blob() {
            return Ok(Some(Vec::new()));
        }
        if self.size(id).is_some_and(|size| size > limit.bytes) {
            return Ok(None);
        }
        let blob = self.try_read(id, Kind::Blob)?;
        if blob.is_none() && self.size(id).is_none() {
            self.misses().blobs.insert(id);
        }
        Ok(blob.map(Arc::unwrap_or_clone))
    }

    pub fn blob(&self, id: Oid, limit: Limit) -> Option<Vec<u8>> {
        self.unless_damaged(id, self.try_blob(id, limit))
    }

    pub fn text(&self, id: Oid, limit: Limit) -> Option<String> {
        self.blob(id, limit).map(|bytes| text::decode(&bytes).into_owned())
    }

    /// A commit and its first parents, as far as they are in this clone.
    pub fn first_parents(&self, tip: Oid) -> impl Iterator<Item = Commit> {
        std::iter::successors(self.commit(tip), |commit| self.commit(*commit.parents.first()?))
    }

    /// A handle that keeps its own list of the blobs that it did not find.
    pub fn with_own_misses(&self) -> Self {
        Self { misses: Arc::default(), ..self.clone() }
    }

    /// The blobs that were asked for, and are still not in this clone.
    pub fn missed_blobs(&self) -> BTreeSet<Oid> {
        let misses = self.misses();
        misses.blobs.difference(&misses.submodules).copied().filter(|id| self.size(*id).is_none()).collect()
    }

    pub(super) fn misses(&self) -> MutexGuard<'_, Misses> {
        self.misses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What a commit says that it takes back.
    pub fn revert_claims(&self, commit: &Commit) -> Vec<RevertClaim> {
        revert::claims(self, commit.id, &commit.parents, &commit.message)
    }

    /// The commits that it says it takes back, those that its message names first.
    pub fn reverted_by(&self, commit: &Commit) -> Vec<Oid> {
        self.revert_claims(commit).iter().map(|claim| claim.target).collect()
    }

    /// What an annotated tag leads to in the end. Any other object is itself.
    pub fn peeled(&self, id: Oid) -> Oid {
        let target = |id: &Oid| {
            let tag = self.read(*id, Kind::Tag)?;
            Some(Oid::from(gix::objs::TagRefIter::from_bytes(&tag, self.hash).target_id().ok()?))
        };
        std::iter::successors(Some(id), target).last().unwrap_or(id)
    }

    /// A commit that the caller cannot do without.
    pub fn require(&self, id: Oid) -> Result<Commit> {
        self.try_commit(id)?.ok_or_else(|| Error::git(format!("read commit {id}"), "it is not in this clone"))
    }

    pub fn commit(&self, id: Oid) -> Option<Commit> {
        self.unless_damaged(id, self.try_commit(id))
    }

    fn try_commit(&self, id: Oid) -> Result<Option<Commit>> {
        let Some(data) = self.try_read(id, Kind::Commit)? else { return Ok(None) };
        let commit =
            gix::objs::CommitRef::from_bytes(&data, self.hash).map_err(|cause| unreadable(id, cause))?;
        let encoding = commit.encoding.and_then(|label| encoding_rs::Encoding::for_label(label));
        let decode =
            |bytes| encoding.unwrap_or(encoding_rs::UTF_8).decode_with_bom_removal(bytes).0.into_owned();
        let author = commit.author().unwrap_or_default().trim();
        Ok(Some(Commit {
            id,
            tree: Oid::from(commit.tree()),
            parents: commit.parents().map(Oid::from).collect(),
            author: Writer { name: decode(author.name), email: decode(author.email) },
            author_time: author.seconds(),
            time: commit.committer().map_or(0, |committer| committer.seconds()),
            message: decode(commit.message),
            change_id: commit.extra_headers().find("change-id").map(ToString::to_string),
            is_signed: commit.extra_headers.iter().any(|(name, _)| name.starts_with(b"gpgsig")),
        }))
    }
}

impl revert::Graph for Objects {
    fn expand(&self, digits: &str) -> Option<Oid> {
        if digits.len() == self.hash.len_in_hex() {
            return Oid::from_hex(digits);
        }
        let prefix = gix::hash::Prefix::from_hex(digits).ok()?;
        let mut incoming =
            self.incoming.iter().filter_map(|folder| folder.lookup_prefix(prefix, None).ok()?);
        self.database.lookup_prefix(prefix, None).ok()?.or_else(|| incoming.next())?.ok().map(Oid::from)
    }

    fn parents_and_message(&self, commit: Oid) -> Option<ParentsAndMessage> {
        let read = || self.commit(commit).map(|commit| (commit.parents, commit.message));
        let Some(searched) = &self.searched else { return read() };
        let searched = || searched.lock().unwrap_or_else(PoisonError::into_inner);
        let known = searched().get(&commit).cloned();
        known.or_else(|| read().inspect(|found| _ = searched().insert(commit, found.clone())))
    }

    /// It ends where the history of this clone does.
    fn between(&self, hidden: Oid, tip: Oid) -> Vec<Oid> {
        let walk = gix::traverse::commit::Simple::new([tip.for_gix()], self).hide([hidden.for_gix()]);
        walk.into_iter().flatten().map_while(Result::ok).map(|commit| Oid::from(commit.id)).collect()
    }

    fn undoes(&self, revert: Oid, target: Oid) -> bool {
        self.commit(revert).is_some_and(|revert| self.is_exact_revert(&revert, target))
    }
}
