//! Where a record applies: its anchors, or else the paths its commit changed, followed through
//! renames.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::Memory;
use crate::protocol::path::Pattern;
use crate::protocol::record::{Ancestry, Declaration, Entry, Key};
use crate::repository::index::cues::anchors;
use crate::repository::index::schema::RENAMED_TO;

/// A commit's number, and the name that it gave a file.
type Rename = (u32, String);

/// The reachable renames away from each path that has been asked about.
#[derive(Default)]
pub struct Renames(RefCell<HashMap<String, Rc<[Rename]>>>);

impl Memory<'_> {
    pub(super) fn fill_scope(&self, entry: &mut Entry) {
        let (mut scope, mut former) = (BTreeMap::new(), BTreeMap::new());
        let written =
            entry.block.has(Key::File) || entry.declarations.iter().any(|d| d.block.has(Key::CarriedPath));
        for (place, since) in self.origins(entry) {
            // A path that is written down stays as it is when its commit is rebased past a rename.
            let overtaken = |n: &u32| {
                self.renames_of(place.base()).iter().any(|(rename, _)| self.index.reaches(*n, *rename))
                    && !self.exists(place.base())
            };
            let since = since.filter(|n| !(written && overtaken(n)));
            for (name, current) in self.follow(place.base(), since) {
                let pattern = place.rebased(&name);
                if current { &mut scope } else { &mut former }.insert(pattern.as_str().to_owned(), pattern);
            }
        }
        (entry.scope, entry.former_scope) = (scope.into_values().collect(), former.into_values().collect());
    }

    /// The places that the declarations name, each with the number of the commit that named it.
    fn origins(&self, entry: &Entry) -> Vec<(Pattern, Option<u32>)> {
        let number = |d: &Declaration| d.commit().map(|site| site.number);
        let all = entry.declarations.iter();
        if entry.block.has(Key::File) {
            return all
                .flat_map(|d| anchors(&d.block, Key::File).map(move |place| (place, number(d))))
                .collect();
        }
        let of_commit = |same: &[Declaration]| {
            let since = number(&same[0]);
            own_paths(same).into_iter().map(move |path| (Pattern::literal(path), since))
        };
        entry.declarations.chunk_by(|a, b| a.commit() == b.commit()).flat_map(of_commit).collect()
    }

    /// Every name that `path` has had since a commit, and whether it is the current one. Without a
    /// commit, a path that exists is taken to be current.
    pub fn follow(&self, path: &str, since: Option<u32>) -> Vec<(String, bool)> {
        let (mut names, mut seen) = (Vec::new(), BTreeSet::new());
        let mut open = vec![(path.to_owned(), since)];
        while let Some((name, after)) = open.pop() {
            let renames = self.renames_of(&name);
            // A rename that the commit already contains was of an earlier file with this name.
            let contained = |rename: u32| since.iter().chain(&after).any(|n| self.index.reaches(*n, rename));
            let mut later: Vec<_> = renames.iter().filter(|(n, _)| !contained(*n)).collect();
            if after.is_none() && !later.is_empty() && self.exists(&name) {
                later.clear();
            }
            let is_first =
                |n: u32| !later.iter().any(|(other, _)| *other != n && self.index.reaches(n, *other));
            let next = later.iter().filter(|(n, to)| is_first(*n) && seen.insert((*n, to.clone())));
            open.extend(next.map(|(n, to)| (to.clone(), Some(*n))));
            names.push((name, later.is_empty()));
        }
        names
    }

    fn renames_of(&self, path: &str) -> Rc<[Rename]> {
        let load = || {
            let all = self.index.cache.list(&RENAMED_TO, path).into_iter();
            all.filter(|(number, _)| self.reachable.contains(*number)).collect()
        };
        self.renames.0.borrow_mut().entry(path.to_owned()).or_insert_with(load).clone()
    }

    /// Whether a file or directory is in the working tree, or at HEAD where there is none.
    pub fn exists(&self, path: &str) -> bool {
        match &self.repo.git.root {
            Some(root) if !path.contains("\\x") => root.join(path).symlink_metadata().is_ok(),
            _ => self.head_tree().is_some_and(|tree| self.objects.lookup(tree, path).is_some()),
        }
    }

    /// Whether a record applies to a place. A name that is gone still finds what it was renamed to.
    pub fn applies(&self, entry: &Entry, place: &Pattern) -> bool {
        let touches = |scope: &[Pattern]| scope.iter().any(|own| own.overlaps(place));
        touches(&entry.scope) || (touches(&entry.former_scope) && !self.exists(place.base()))
    }
}

/// The paths of a record on one commit: those it was carried with, or else all that changed.
pub fn own_paths(same_commit: &[Declaration]) -> Vec<String> {
    let carried = same_commit.iter().flat_map(|d| anchors(&d.block, Key::CarriedPath));
    let carried: Vec<_> = carried.map(|place| place.as_str().to_owned()).collect();
    match same_commit.first().and_then(|d| d.changed.as_ref()) {
        Some(changed) if carried.is_empty() => changed.to_vec(),
        _ => carried,
    }
}
