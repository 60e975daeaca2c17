//! What `git log --name-only` would tell: the files of each commit, and the commits of each file.

use super::Index;
use super::schema::{CHANGED_BY, COMMITS, IndexedCommit, SOURCE_EDIT, TESTS_NAMED};
use crate::analysis::code::file_edit::FileEdit;
use crate::analysis::code::file_names;
use crate::analysis::precedent::announcement::Announcement;
use crate::protocol::fold::Site;
use crate::protocol::oid::Oid;
use crate::repository::git::{Change, Objects};
use crate::repository::parallel;

/// How many commits share one list. Most questions read a few commits from all over the history.
pub(super) const CHUNK: u32 = 8;
/// A commit that changes more files than this is about none of them.
const MASS_CHANGE: usize = 100;

fn read_edit(objects: &Objects, commit: Oid, path: &str) -> Option<FileEdit> {
    let commit = objects.commit(commit)?;
    let parent = commit.parents.first().and_then(|id| objects.commit(*id));
    let old = parent.and_then(|parent| objects.lookup(parent.tree, path));
    let changes = if old.is_some() {
        vec![Change {
            path: path.to_owned(),
            old,
            new: objects.lookup(commit.tree, path),
            is_submodule: false,
        }]
    } else {
        // A file that goes may be where this one comes from.
        let all = objects.changes(&commit).ok()?.into_iter();
        all.filter(|change| change.path == path || change.new.is_none()).collect()
    };
    objects.texts_of(&changes)?.iter().find(|change| change.path == path).map(FileEdit::of)
}

impl Index {
    pub(super) fn log(
        &self,
        site: Site,
        announcement: Option<Announcement>,
        changes: &[Change],
        is_merge: bool,
    ) {
        for change in
            changes.iter().filter(|change| change.old.is_none() && self.roles.of(&change.path).is_test)
        {
            self.cache.push(&TESTS_NAMED, file_names::topic(&change.path), &change.path);
        }
        let changes = if changes.len() <= MASS_CHANGE { changes } else { &[] };
        for change in changes.iter().filter(|_| !is_merge) {
            self.cache.push(&CHANGED_BY, &change.path, &site.number);
        }
        let paths = changes.iter().map(|change| change.path.clone()).collect();
        self.cache.push(
            &COMMITS,
            (site.number / CHUNK).to_le_bytes(),
            &IndexedCommit { site, announcement, only_merges: is_merge && announcement.is_none(), paths },
        );
    }

    pub fn commit(&self, number: u32) -> Option<IndexedCommit> {
        self.cache
            .list(&COMMITS, (number / CHUNK).to_le_bytes())
            .into_iter()
            .find(|commit| commit.site.number == number)
    }

    /// What each commit did to a file, in their order. `None` where that is not in this clone.
    pub fn file_edits(&self, objects: &Objects, edits: &[(Oid, &str)]) -> Vec<Option<FileEdit>> {
        let key = |(commit, path): (Oid, &str)| [commit.as_ref(), path.as_bytes()].concat();
        let mut all: Vec<_> = edits.iter().map(|edit| self.cache.get(&SOURCE_EDIT, key(*edit))).collect();
        let mut unread: Vec<_> = (0..edits.len()).filter(|position| all[*position].is_none()).collect();
        // Neighbours in the history share most of their trees.
        unread.sort_by_cached_key(|position| std::cmp::Reverse(self.number(edits[*position].0)));
        let read =
            |objects: &Objects, position: usize| read_edit(objects, edits[position].0, edits[position].1);
        parallel::run(&unread, objects.for_many_versions(), read, |position, edit| {
            if let Some(edit) = &edit {
                self.cache.put(&SOURCE_EDIT, key(edits[position]), edit);
            }
            all[position] = edit;
            true
        });
        all
    }
}
