//! Anchors that name a place which their history never had.
//!
//! A history filter that renames a folder changes every tree and no record, so no commit shows the rename.
//! Where not even the anchor's top folder is there, and one place alone ends as the anchor does, that place is
//! filed as its new name. Like any rename, this counts only while the old name does not exist.

use std::collections::BTreeSet;

use super::Index;
use super::schema::{CHANGED_BY, LOOSE_ANCHORS, RENAMED_TO};
use crate::protocol::fold::Ancestry;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Block, Key};
use crate::repository::git::{Commit, Objects};

/// The one file or folder that shares the most names with the end of `anchor`.
fn best_fit<'a>(anchor: &str, files: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let shared = |place: &str| place.rsplit('/').zip(anchor.rsplit('/')).take_while(|(a, b)| a == b).count();
    let places: BTreeSet<_> = files.flat_map(path::ancestors).filter(|place| shared(place) > 0).collect();
    let most = places.iter().map(|place| shared(place)).max()?;
    let mut best = places.into_iter().filter(|place| shared(place) == most);
    best.next().filter(|_| best.next().is_none())
}

impl Index {
    /// Whether a history up to this commit shows nothing of a place.
    fn is_unknown_to_history(&self, objects: &Objects, commit: &Commit, number: u32, place: &str) -> bool {
        let trees = commit.parents.iter().filter_map(|id| objects.commit(*id)).map(|parent| parent.tree);
        let renames = || self.cache.list(&RENAMED_TO, place).into_iter().map(|((number, _), _)| number);
        [commit.tree].into_iter().chain(trees).all(|tree| objects.lookup(tree, place).is_none())
            && !self
                .cache
                .list(&CHANGED_BY, place)
                .into_iter()
                .chain(renames())
                .any(|n| self.reaches(number, n))
    }

    fn new_name(objects: &Objects, commit: &Commit, place: &str) -> Option<String> {
        let files = objects.files(commit.tree).ok()?;
        let paths = || files.iter().map(|file| file.path.as_str());
        if path::parent(place).is_empty() {
            // A name at the top may be of a file to come, unless the whole project has moved into a folder.
            let mut moved =
                path::ancestors(paths().next()?).map(|folder| (folder, path::join(folder, place)));
            let (folder, name) = moved.find(|(_, name)| objects.lookup(commit.tree, name).is_some())?;
            return paths().all(|file| path::is_within(file, folder)).then_some(name);
        }
        // In a folder that is there, it is more likely to name a file to come.
        if objects.lookup(commit.tree, place.split('/').next()?).is_some() {
            return None;
        }
        let changes = objects.changes(commit).ok()?;
        let changed = changes.iter().filter(|change| change.new.is_some()).map(|change| change.path.as_str());
        best_fit(place, paths()).or_else(|| best_fit(place, changed)).map(str::to_owned)
    }

    /// Looks at the anchors of a record on a commit.
    pub(super) fn file_loose_anchors(&self, objects: &Objects, id: Oid, record_id: &str, block: &Block) {
        let anchors = block.all(Key::File).chain(block.all(Key::CarriedPath)).filter_map(path::anchor);
        let anchors: Vec<_> = anchors.map(Pattern::new).filter(|anchor| !anchor.base().is_empty()).collect();
        if anchors.is_empty() {
            return;
        }
        let Some((commit, number)) = objects.commit(id).zip(self.number(id)) else { return };
        for place in anchors
            .iter()
            .map(Pattern::base)
            .filter(|place| self.is_unknown_to_history(objects, &commit, number, place))
        {
            match Self::new_name(objects, &commit, place) {
                Some(name) => self.file_rename((place.to_owned(), name), number, number),
                None => self.cache.push(&LOOSE_ANCHORS, "", &(id, record_id.to_owned(), place.to_owned())),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_found_by_the_end_of_its_name() {
        let files = ["lib/net/pool.py", "lib/db/pool.py", "lib/meter.py"];
        let cases = [
            ("src/meter.py", Some("lib/meter.py")),
            ("src/net/pool.py", Some("lib/net/pool.py")),
            ("src/net", Some("lib/net")),
            ("src/pool.py", None),
            ("src/other.py", None),
        ];
        for (anchor, place) in cases {
            assert_eq!(best_fit(anchor, files.into_iter()), place, "{anchor}");
        }
    }
}
