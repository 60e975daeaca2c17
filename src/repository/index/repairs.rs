//! The repairs of fixes and of recorded commits, and the files that were split off from others.

use super::Index;
use super::schema::{BORN_IN, REPAIRS};
use crate::analysis::code::roles::Roles;
use crate::analysis::shape::repair::{self, Repair};
use crate::protocol::oid::Oid;
use crate::repository::git::{Change, Objects};
use crate::repository::parallel::{self, BATCH};
use crate::repository::progress::{Observer, Stage};

/// A commit that changes more source files than this reshapes the project, and splits no one file.
const WIDEST_SPLIT: usize = 30;

impl Index {
    /// Notes the source files that a commit adds while it changes others, from which they may come.
    pub(super) fn note_births(&self, commit: Oid, number: u32, changes: &[Change]) {
        let sources = || changes.iter().filter(|change| self.roles.of(&change.path).is_source);
        let is_new = |change: &&Change| change.old.is_none();
        if !changes.iter().any(|change| is_new(&change)) || sources().count() > WIDEST_SPLIT {
            return;
        }
        if sources().any(|change| !is_new(&change)) {
            sources()
                .filter(is_new)
                .for_each(|change| self.cache.push(&BORN_IN, &change.path, &(commit, number)));
        }
    }

    /// The repairs of each commit, in their order. One whose change is not in this clone has none.
    /// `None` if the observer stopped the work.
    pub fn repairs(
        &self,
        objects: &Objects,
        commits: &[Oid],
        observer: &Observer,
    ) -> Option<Vec<Vec<Repair>>> {
        let mut all: Vec<_> = commits.iter().map(|commit| self.cache.get(&REPAIRS, commit)).collect();
        let unread: Vec<_> = (0..commits.len()).filter(|position| all[*position].is_none()).collect();
        if unread.is_empty() {
            return Some(all.into_iter().flatten().collect());
        }
        let conventions = &self.conventions;
        let read = |objects: &Objects, position: usize| {
            let changes = objects.file_changes(&objects.commit(commits[position])?)?;
            Some(repair::of(&changes, &Roles::without_attributes(conventions)))
        };
        let mut done = 0;
        let is_finished = parallel::run(&unread, objects.for_many_versions(), read, |position, repairs| {
            if let Some(repairs) = &repairs {
                self.cache.put(&REPAIRS, commits[position], repairs);
            }
            all[position] = repairs;
            done += 1;
            unread.len() <= BATCH || observer.allows_now_and_then(Stage::ReadingFixes, done, unread.len())
        });
        is_finished.then(|| all.into_iter().map(Option::unwrap_or_default).collect())
    }
}
