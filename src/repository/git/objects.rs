//! Reading commits and blobs.

use std::cell::RefCell;

use gix::objs::{Find, FindHeader, Kind};

use super::trees::Directories;
use crate::protocol::limits::Limit;
use crate::protocol::oid::Oid;
use crate::protocol::text;
use crate::protocol::trust::Writer;

/// A handle on the object database. Each thread takes its own clone.
///
/// An object that is missing or damaged is `None`: callers go on without it, and say so.
#[derive(Clone)]
pub struct Objects {
    pub(super) database: gix::OdbHandle,
    pub(super) hash: gix::hash::Kind,
    /// Room to unpack in, which takes more than the object and would otherwise be allocated each time.
    scratch: RefCell<Vec<u8>>,
    pub(super) directories: RefCell<Directories>,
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
}

impl Objects {
    pub(super) fn new(repo: &gix::Repository) -> Self {
        Self {
            database: repo.objects.clone(),
            hash: repo.object_hash(),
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

    pub(super) fn read(&self, id: Oid, kind: Kind) -> Option<Vec<u8>> {
        let mut scratch = self.scratch.borrow_mut();
        let found = self.database.try_find(&id.0, &mut scratch).ok()??;
        (found.kind == kind).then(|| found.data.to_vec())
    }

    /// Where an object is in its pack.
    pub fn pack_offset(&self, id: Oid) -> Option<u64> {
        let (_, location) =
            gix::odb::pack::Find::try_find(&*self.database, &id.0, &mut Vec::new()).ok()??;
        Some(location?.pack_offset)
    }

    pub fn size(&self, id: Oid) -> Option<usize> {
        Some(self.database.try_header(&id.0).ok()??.size as usize)
    }

    /// A blob, unless it is past the limit.
    pub fn blob(&self, id: Oid, limit: Limit) -> Option<Vec<u8>> {
        if id.0.is_empty_blob() {
            return Some(Vec::new());
        }
        self.size(id).filter(|size| *size <= limit.bytes).and_then(|_| self.read(id, Kind::Blob))
    }

    pub fn text(&self, id: Oid, limit: Limit) -> Option<String> {
        self.blob(id, limit).map(|bytes| text::decode(&bytes).into_owned())
    }

    /// A commit that the caller cannot do without.
    pub fn require(&self, id: Oid) -> crate::Result<Commit> {
        self.commit(id)
            .ok_or_else(|| crate::Error::git(format!("read commit {id}"), "it is missing or damaged"))
    }

    pub fn commit(&self, id: Oid) -> Option<Commit> {
        let data = self.read(id, Kind::Commit)?;
        let commit = gix::objs::CommitRef::from_bytes(&data, self.hash).ok()?;
        let encoding = commit.encoding.and_then(|label| encoding_rs::Encoding::for_label(label));
        let decode =
            |bytes| encoding.unwrap_or(encoding_rs::UTF_8).decode_with_bom_removal(bytes).0.into_owned();
        let author = commit.author().unwrap_or_default().trim();
        Some(Commit {
            id,
            tree: Oid(commit.tree()),
            parents: commit.parents().map(Oid).collect(),
            author: Writer { name: decode(author.name), email: decode(author.email) },
            author_time: author.seconds(),
            time: commit.committer().map_or(0, |committer| committer.seconds()),
            message: decode(commit.message),
        })
    }
}
