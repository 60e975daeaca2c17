//! Reading and comparing trees.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::objs::Kind;

use super::{Commit, Objects};
use crate::protocol::oid::Oid;
use crate::protocol::path;

/// Git itself refuses trees that are nested deeper.
const MAX_DEPTH: usize = 2048;

const SUBMODULE_MODE: &[u8] = b"160000";

/// How many trees a handle keeps the names of.
const KEPT_DIRECTORIES: usize = 64;

/// A path whose content differs between two trees.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: String,
    pub old: Option<Oid>,
    pub new: Option<Oid>,
    /// Whether the ids are commits of another repository.
    pub is_submodule: bool,
}

/// Trees that have been compared once. Along a line of history each is needed twice: for the commit
/// that made it, and for the one that replaced it.
#[derive(Default)]
pub struct RecentTrees(HashMap<Oid, Arc<Vec<u8>>>);

/// The trees that names were looked up in. One gets a table when it is asked a second time, so that
/// a single lookup stays a scan and a lookup for each of its files is not quadratic.
pub(super) type Directories = HashMap<Oid, Option<HashMap<String, Oid>>>;

/// One entry of a tree. Indexing compares millions of these, so they are slices of the raw object.
#[derive(Clone, Copy)]
pub(super) struct TreeEntry<'a> {
    raw: &'a [u8],
    pub mode: &'a [u8],
    pub name: &'a [u8],
    id: &'a [u8],
}

impl<'a> TreeEntry<'a> {
    fn first(tree: &'a [u8], id_length: usize) -> Option<Self> {
        let space = tree.iter().position(|b| *b == b' ')?;
        let end = space + tree[space..].find_byte(0)?;
        let raw = tree.get(..end + 1 + id_length)?;
        Some(Self { raw, mode: &tree[..space], name: &tree[space + 1..end], id: &raw[end + 1..] })
    }

    pub fn is_tree(&self) -> bool {
        self.mode == b"40000" || self.mode == b"040000"
    }

    pub fn id(&self) -> Option<Oid> {
        Oid::from_bytes(self.id)
    }

    /// Git's order, in which a directory sorts as if its name ended in a slash.
    fn order(&self, other: &Self) -> Ordering {
        let key = |entry: &Self| entry.name.iter().chain(entry.is_tree().then_some(&b'/'));
        key(self).cmp(key(other))
    }
}

/// The number of leading bytes that two slices share, rounded down to a multiple of 32.
fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    a.as_chunks::<32>().0.iter().zip(b.as_chunks::<32>().0).take_while(|(a, b)| a == b).count() * 32
}

impl Objects {
    pub(super) fn tree(&self, id: Option<Oid>) -> Option<Arc<Vec<u8>>> {
        id.filter(|id| !id.for_gix().is_empty_tree())
            .map_or_else(|| Some(Arc::default()), |id| self.read(id, Kind::Tree))
    }

    pub(super) fn entries<'a>(&self, tree: &'a [u8]) -> impl Iterator<Item = TreeEntry<'a>> {
        let (mut rest, id_length) = (tree, self.hash.len_in_bytes());
        std::iter::from_fn(move || {
            TreeEntry::first(rest, id_length).inspect(|entry| rest = &rest[entry.raw.len()..])
        })
    }

    /// The object at a path below a tree.
    pub fn lookup(&self, tree: Oid, path: &str) -> Option<Oid> {
        path.split('/').filter(|name| !name.is_empty()).try_fold(tree, |tree, name| self.child(tree, name))
    }

    /// The same, if it is a directory.
    pub fn folder(&self, tree: Oid, path: &str) -> Option<Oid> {
        let around = self.tree(Some(self.lookup(tree, path::parent(path))?))?;
        let name = path::file_name(path).as_bytes();
        self.entries(&around).find(|entry| entry.name == name).filter(TreeEntry::is_tree)?.id()
    }

    fn child(&self, tree: Oid, name: &str) -> Option<Oid> {
        let id_of = |entry: TreeEntry| {
            if entry.mode == SUBMODULE_MODE {
                self.misses().submodules.extend(entry.id());
            }
            entry.id()
        };
        let mut directories = self.directories.borrow_mut();
        if let Some(table) = directories.get_mut(&tree) {
            if table.is_none() {
                let named = |entry: TreeEntry| Some((path::from_bytes(entry.name), id_of(entry)?));
                *table = Some(self.entries(&self.tree(Some(tree))?).filter_map(named).collect());
            }
            return table.as_ref()?.get(name).copied();
        }
        if directories.len() == KEPT_DIRECTORIES {
            directories.clear();
        }
        directories.insert(tree, None);
        let is_named = |entry: &TreeEntry| match entry.name.is_utf8() {
            true => entry.name == name.as_bytes(),
            false => path::from_bytes(entry.name) == name,
        };
        id_of(self.entries(&self.tree(Some(tree))?).find(is_named)?)
    }

    /// A path as a tree spells it, as far as the tree has it in any letter case.
    pub fn respell(&self, tree: Oid, path: &str) -> String {
        let (mut folder, mut names) = (self.tree(Some(tree)), Vec::new());
        for given in path.split('/') {
            let (bytes, wanted) = (folder.take().unwrap_or_default(), given.to_lowercase());
            let alike =
                self.entries(&bytes).filter(|entry| path::from_bytes(entry.name).to_lowercase() == wanted);
            let found = alike.min_by_key(|entry| entry.name != given.as_bytes());
            names.push(found.map_or(given.to_owned(), |entry| path::from_bytes(entry.name)));
            folder = found.filter(TreeEntry::is_tree).and_then(|entry| self.tree(entry.id()));
        }
        names.join("/")
    }

    /// The files that differ, in git's order; no tree stands for the empty one. The error is the
    /// id of a tree that cannot be read.
    pub fn diff(&self, old: Option<Oid>, new: Option<Oid>) -> Result<Vec<Change>, Oid> {
        self.diff_after(&mut RecentTrees::default(), old, new)
    }

    /// Every file below a tree.
    pub fn files(&self, tree: Oid) -> crate::Result<Vec<Change>> {
        self.diff(None, Some(tree)).map_err(|id| self.failure(id))
    }

    /// Like [`Self::changes`], for a caller that cannot do without them.
    pub fn require_changes(&self, commit: &Commit) -> crate::Result<Vec<Change>> {
        self.changes(commit).map_err(|id| self.failure(id))
    }

    /// Like [`Self::diff`], as one of a series.
    pub fn diff_after(
        &self,
        recent: &mut RecentTrees,
        old: Option<Oid>,
        new: Option<Oid>,
    ) -> Result<Vec<Change>, Oid> {
        let mut changes = Vec::new();
        self.diff_below("", (old, new), recent, &mut changes, 0)?;
        Ok(changes)
    }

    /// What a commit changed against its first parent.
    pub fn changes(&self, commit: &Commit) -> Result<Vec<Change>, Oid> {
        let parent = commit.parents.first().map(|id| self.commit(*id).ok_or(*id)).transpose()?;
        self.diff(parent.map(|parent| parent.tree), Some(commit.tree))
    }

    fn diff_below(
        &self,
        directory: &str,
        (old, new): (Option<Oid>, Option<Oid>),
        recent: &mut RecentTrees,
        changes: &mut Vec<Change>,
        depth: usize,
    ) -> Result<(), Oid> {
        let Some(either) = old.or(new).filter(|_| old != new) else { return Ok(()) };
        let load = |id: Option<Oid>| self.tree(id).filter(|_| depth < MAX_DEPTH).ok_or(id.unwrap_or(either));
        let mut take = |id: Option<Oid>| match id.and_then(|id| recent.0.remove(&id)) {
            Some(tree) => Ok((None, tree)),
            None => load(id).map(|tree| (id, tree)),
        };
        let (sides, id_length) = ([take(old)?, take(new)?], self.hash.len_in_bytes());
        let (mut before, mut after) = (&sides[0].1[..], &sides[1].1[..]);
        while before != after {
            let mut same = shared_prefix(before, after);
            while let Some(entry) = TreeEntry::first(&before[..same], id_length) {
                let length = entry.raw.len();
                (before, after, same) = (&before[length..], &after[length..], same - length);
            }
            let (a, b) = match (TreeEntry::first(before, id_length), TreeEntry::first(after, id_length)) {
                (Some(a), Some(b)) if a.order(&b).is_lt() => (Some(a), None),
                (Some(a), Some(b)) if a.order(&b).is_gt() => (None, Some(b)),
                pair => pair,
            };
            let Some(entry) = a.or(b) else { return Err(either) };
            let length = |entry: Option<TreeEntry>| entry.map_or(0, |entry| entry.raw.len());
            (before, after) = (&before[length(a)..], &after[length(b)..]);
            if a.map(|a| a.raw) == b.map(|b| b.raw) {
                continue;
            }
            let path = path::join(directory, &path::from_bytes(entry.name));
            let (old, new) = (a.and_then(|a| a.id()), b.and_then(|b| b.id()));
            if entry.is_tree() {
                self.diff_below(&path, (old, new), recent, changes, depth + 1)?;
            } else {
                changes.push(Change { path, old, new, is_submodule: entry.mode == SUBMODULE_MODE });
            }
        }
        recent.0.extend(sides.into_iter().filter_map(|(first_use, tree)| Some((first_use?, tree))));
        Ok(())
    }
}
