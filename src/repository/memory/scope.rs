//! Where a record applies: its anchors, or else the paths its commit changed, followed through
//! renames.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::Memory;
use crate::protocol::fold::{Ancestry, Declaration, Entry};
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Block, Key};
use crate::repository::index::schema::RENAMED_FROM;
use crate::repository::index::schema::RENAMED_TO;

/// A commit's number, and the name that it gave a file.
type Rename = (u32, String);
/// A rename, and a commit of the history in which the file had its old name.
type FiledRename = (Rename, u32);

/// What has been worked out about renames so far.
#[derive(Default)]
pub struct KnownRenames {
    /// The reachable renames away from each path.
    away: RefCell<HashMap<String, Rc<[FiledRename]>>>,
    /// Where the file that a rename made is today.
    ends: RefCell<HashMap<Rename, Vec<String>>>,
}

impl Memory<'_> {
    /// An anchor as its owner meant it. A name is real if it is there, or was renamed.
    pub fn anchor(&self, text: &str) -> Option<Pattern> {
        let is_real = |name: &str| self.exists(name) || !self.renames_of(name).is_empty();
        Some(Pattern::as_meant(path::anchor(text)?, is_real))
    }

    /// The file anchors of a block that are inside the repository.
    pub fn anchors(&self, block: &Block) -> Vec<Pattern> {
        block.all(Key::File).filter_map(|text| self.anchor(text)).collect()
    }

    pub(super) fn fill_scope(&self, entry: &mut Entry) {
        let today = |(place, since): (Pattern, _)| {
            self.follow(place.base(), since).into_iter().map(move |name| place.rebased(&name))
        };
        entry.scope = self.starts(entry).into_iter().flat_map(today).collect();
        entry.scope.sort_by(|a, b| a.as_str().cmp(b.as_str()));
        entry.scope.dedup_by(|a, b| a.as_str() == b.as_str());
    }

    /// Each place of a record, with the commit from which renames apply to it.
    fn starts(&self, entry: &Entry) -> Vec<(Pattern, Option<u32>)> {
        let mut starts = self.origins(entry);
        // A path that is written down stays as it is when its commit is rebased past a rename.
        if entry.block.has(Key::File) || entry.declarations.iter().any(|d| d.block.has(Key::CarriedPath)) {
            for (place, since) in &mut starts {
                let contains_rename = |n: u32| {
                    self.renames_of(place.base())
                        .iter()
                        .any(|((rename, _), _)| self.index.reaches(n, *rename))
                };
                since.take_if(|n| contains_rename(*n) && !self.exists(place.base()));
            }
        }
        starts
    }

    /// The places that the declarations name, each with the number of the commit that named it.
    fn origins(&self, entry: &Entry) -> Vec<(Pattern, Option<u32>)> {
        let number = |d: &Declaration| d.commit().map(|site| site.number);
        let all = entry.declarations.iter();
        if entry.block.has(Key::File) {
            let standing = |d: &Declaration| {
                let own = d
                    .block
                    .all(Key::File)
                    .filter(|file| entry.block.all(Key::File).any(|kept| kept == *file));
                own.filter_map(|file| self.anchor(file)).map(|place| (place, number(d))).collect::<Vec<_>>()
            };
            return all.flat_map(standing).collect();
        }
        let of_commit = |same: &[Declaration]| {
            let since = number(&same[0]);
            own_paths(same).into_iter().map(move |path| (Pattern::literal(path), since))
        };
        entry.declarations.chunk_by(|a, b| a.commit() == b.commit()).flat_map(of_commit).collect()
    }

    /// The names that a path of some commit has today. Without a commit, a path that exists is taken
    /// to be today's.
    pub fn follow(&self, path: &str, since: Option<u32>) -> Vec<String> {
        let next = self.next_renames(path, since);
        if next.is_empty() {
            return vec![path.to_owned()];
        }
        let end = |rename: Rename| {
            if let Some(known) = self.renames.ends.borrow().get(&rename) {
                return known.clone();
            }
            // Renames on two branches can lead back to each other.
            self.renames.ends.borrow_mut().insert(rename.clone(), vec![rename.1.clone()]);
            let names = self.follow(&rename.1, Some(rename.0));
            self.renames.ends.borrow_mut().insert(rename, names.clone());
            names
        };
        Vec::from_iter(next.into_iter().flat_map(end).collect::<BTreeSet<_>>())
    }

    /// The same for a commit of any branch. One that this history lacks may have the file under a later name.
    pub fn names_here(&self, path: &str, commit: u32) -> Vec<String> {
        /// Renames on two branches can lead back to each other.
        const MOST_RENAMES: usize = 8;
        if self.reachable.contains(commit) {
            return self.follow(path, Some(commit));
        }
        let earlier = |name: &String| {
            let renames = self.index.cache.list(&RENAMED_FROM, name).into_iter();
            let there = renames.filter(|(number, _)| {
                !self.reachable.contains(*number) && self.index.reaches(commit, *number)
            });
            there.max().map(|(_, old)| old)
        };
        let mut names = std::iter::successors(Some(path.to_owned()), earlier).take(MOST_RENAMES);
        names.find(|name| self.exists(name)).map_or_else(|| self.follow(path, None), |name| vec![name])
    }

    /// The earliest renames of a path since a commit. One that the commit already contains was of an
    /// earlier file with that name, and one in an unrelated history was of another project's.
    fn next_renames(&self, path: &str, since: Option<u32>) -> Vec<Rename> {
        let renames = self.renames_of(path);
        let is_later = |((n, _), origin): &&FiledRename| match since {
            Some(since) => !self.index.reaches(since, *n) && self.index.are_related(since, *origin),
            None => !self.exists(path),
        };
        let later: Vec<_> = renames.iter().filter(is_later).map(|(rename, _)| rename).collect();
        let is_first = |n: u32| !later.iter().any(|(other, _)| *other != n && self.index.reaches(n, *other));
        later.iter().filter(|(n, _)| is_first(*n)).map(|rename| (*rename).clone()).collect()
    }

    /// Whether one of a record's places was called this on its way to today's name.
    fn was_at(&self, entry: &Entry, asked: &Pattern) -> bool {
        let (mut open, mut seen) = (self.starts(entry), BTreeSet::new());
        while let Some((place, since)) = open.pop() {
            if place.overlaps(asked) {
                return true;
            }
            let next = self
                .next_renames(place.base(), since)
                .into_iter()
                .filter(|rename| seen.insert(rename.clone()));
            open.extend(next.map(|(number, name)| (place.rebased(&name), Some(number))));
        }
        false
    }

    fn renames_of(&self, path: &str) -> Rc<[FiledRename]> {
        let load = || {
            let all = self.index.cache.list(&RENAMED_TO, path).into_iter();
            all.filter(|((number, _), _)| self.reachable.contains(*number)).collect()
        };
        self.renames.away.borrow_mut().entry(path.to_owned()).or_insert_with(load).clone()
    }

    /// Whether a file or directory is in the working tree, or at HEAD where there is none.
    pub fn exists(&self, path: &str) -> bool {
        let is_committed = || self.head_tree().is_some_and(|tree| self.objects.lookup(tree, path).is_some());
        match &self.repo.git.root {
            Some(root) if !path.contains("\\x") => {
                root.join(path).symlink_metadata().is_ok() || (self.repo.git.is_sparse() && is_committed())
            }
            _ => is_committed(),
        }
    }

    /// Whether a glob that starts above a folder matches one of its files at HEAD.
    fn matches_in_folder(&self, glob: &Pattern, folder: &Pattern) -> bool {
        let name = folder.as_str();
        if !glob.is_glob() || folder.is_glob() || !path::is_within(name, glob.base()) {
            return false;
        }
        let list = || {
            let files = self.objects.files(self.objects.folder(self.head_tree()?, name)?).ok()?;
            Some(files.iter().map(|file| path::join(name, &file.path)).collect())
        };
        let mut known = self.files_by_folder.borrow_mut();
        known
            .entry(name.to_owned())
            .or_insert_with(|| list().unwrap_or_default())
            .iter()
            .any(|file| glob.covers(file))
    }

    /// Whether a record applies to a place. A name that is gone still finds what it was renamed to.
    pub fn applies(&self, entry: &Entry, place: &Pattern) -> bool {
        entry.names(place.as_str())
            || entry.scope.iter().any(|own| own.overlaps(place) || self.matches_in_folder(own, place))
            || (!self.exists(place.base()) && self.was_at(entry, place))
    }
}

/// The paths of a record on one commit: those it was carried with, or else all that changed.
pub fn own_paths(same_commit: &[Declaration]) -> Vec<String> {
    let carried = same_commit.iter().flat_map(|d| d.block.all(Key::CarriedPath));
    let carried: Vec<_> = carried.filter_map(path::anchor).collect();
    match same_commit.first().and_then(|d| d.changed.as_ref()) {
        Some(changed) if carried.is_empty() => changed.to_vec(),
        _ => carried,
    }
}
