//! The lines that each record wrote.

use std::collections::HashSet;

use super::{Memory, own_paths};
use crate::analysis::code::changed_symbols;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::footprint::{self, Footprint};
use crate::analysis::past::{PastChange, PastFile};
use crate::protocol::fold::{Entry, Site};
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::repository::index::schema::{CHANGED_SYMBOLS, FOOTPRINT};
use crate::repository::sources::Unreadable;

impl Memory<'_> {
    fn commit_changes(&self, commit: Oid) -> Option<Vec<FileChange>> {
        self.objects
            .file_changes(&self.objects.commit(commit).filter(|_| !self.tips.shallow.contains(&commit))?)
    }

    pub(super) fn footprint(&self, commit: Oid) -> Option<Vec<Footprint>> {
        self.index.cache.get_or(&FOOTPRINT, commit, || Some(footprint::of(&self.commit_changes(commit)?)))
    }

    /// Says so if a record's lines cannot be known, as in a partial clone that lacks their files.
    pub fn report_unknown_footprint(&self, entry: &Entry) {
        for site in entry.commits() {
            if !self.tips.shallow.contains(&site.commit)
                && self.index.cache.get(&FOOTPRINT, site.commit).is_none()
                && self.commit_changes(site.commit).is_none()
            {
                self.report(Unreadable::not_fetched(
                    &format!("commit {}", site.commit),
                    "its change is not here",
                ));
            }
        }
    }

    /// The changes that a record is about: its commits, within its own paths, and a scar file's fix.
    pub fn changes_of(&self, entry: &Entry) -> Vec<PastChange> {
        let commits = entry.declarations.chunk_by(|a, b| a.commit() == b.commit());
        // A later declaration that only ends or confirms the record says nothing about its commit's lines.
        let speaking = commits.filter(|same| {
            same.iter().any(|d| d.block.advice().next().is_some()) || entry.block.advice().next().is_none()
        });
        let own = speaking.filter_map(|same| Some((same[0].commit()?, Some(own_paths(same)))));
        let fix = entry.fix_commit().and_then(|fix| {
            let commit = self.objects.commit(fix).filter(|c| self.is_reachable(c.id))?;
            Some((Site { commit: commit.id, time: commit.time, number: self.index.number(commit.id)? }, None))
        });
        let mut changes = Vec::new();
        for (site, paths) in own.chain(fix) {
            let paths: Option<HashSet<_>> = paths.map(|paths| paths.into_iter().collect());
            let is_own = |file: &Footprint| {
                paths
                    .as_ref()
                    .is_none_or(|paths| path::ancestors(&file.path).any(|place| paths.contains(place)))
            };
            let named = |footprint: Footprint| PastFile {
                names: self.follow(&footprint.path, Some(site.number)),
                footprint,
            };
            let files = self.footprint(site.commit).into_iter().flatten().filter(is_own).map(named);
            changes.push(PastChange::new(site, files.collect()));
        }
        changes
    }

    /// The files of all the changes that a record is about.
    pub fn files_of(&self, entry: &Entry) -> Vec<PastFile> {
        self.changes_of(entry).into_iter().flat_map(|past| past.files).collect()
    }

    /// The symbols that a commit changed in a file.
    pub fn changed_symbols(&self, commit: Oid, file: &str) -> Vec<String> {
        let compute = || {
            let change = self.commit_changes(commit)?.into_iter().find(|change| change.path == file)?;
            Some(changed_symbols::of(&change).into_iter().map(|(name, _)| name).collect())
        };
        let key = [commit.as_ref(), file.as_bytes()].concat();
        self.index.cache.get_or(&CHANGED_SYMBOLS, key, compute).unwrap_or_default()
    }
}
