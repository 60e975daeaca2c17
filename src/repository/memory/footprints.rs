//! The lines that each record wrote, and where they have gone. Worked out on demand, and cached.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::{Memory, own_paths};
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::footprint::{self, Line, Mark};
use crate::analysis::code::{changed_symbols, role};
use crate::protocol::fold::{Ancestry, Entry, Site};
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::{limits, text};
use crate::repository::git::{Change, Objects};
use crate::repository::index::schema::{
    ARRIVALS, Arrival, CHANGED_SYMBOLS, CHILDREN, FOOTPRINT, RENAMED_FROM, UNEXAMINED,
};
use crate::repository::sources::Unreadable;

/// Fewer lines in common than this are no move.
const LEAST_MOVE: usize = 2;
/// A file has to grow, and another to shrink, by this many bytes before they are compared.
const LEAST_BYTES: i64 = 32;
/// How often code is followed from file to file.
const LONGEST_TRAIL: usize = 6;

/// What one commit of a record did to one file.
pub struct Imprint {
    pub site: Site,
    pub mark: Mark,
    /// The names that the file has today.
    pub names: Vec<String>,
}

impl Memory<'_> {
    fn commit_changes(&self, commit: Oid) -> Option<Vec<FileChange>> {
        self.objects
            .file_changes(&self.objects.commit(commit).filter(|_| !self.tips.shallow.contains(&commit))?)
    }

    /// Says so if a record's lines cannot be known, as in a partial clone that lacks their files.
    pub fn report_unknown_footprint(&self, entry: &Entry) {
        for site in entry.commits() {
            if !self.tips.shallow.contains(&site.commit)
                && self.index.cache.get(&FOOTPRINT, site.commit).is_none()
                && self.commit_changes(site.commit).is_none()
            {
                let cause =
                    format!("its change is not in this clone; `git show {}` fetches it", site.commit.short());
                self.report(Unreadable::new(&format!("commit {}", site.commit), &cause));
            }
        }
    }

    /// The footprint of a record: that of its commits, within its own paths. For a scar file, that
    /// of its fix.
    pub fn traces(&self, entry: &Entry) -> Vec<Imprint> {
        let commits = entry.declarations.chunk_by(|a, b| a.commit() == b.commit());
        // A later declaration that only ends or confirms the record says nothing about its commit's lines.
        let speaking = commits.filter(|same| {
            same.iter().any(|d| d.block.advice().next().is_some()) || entry.block.advice().next().is_none()
        });
        let own = speaking.filter_map(|same| Some((same[0].commit()?, Some(own_paths(same)))));
        let fix = entry.in_file().and_then(|d| {
            let commit = self
                .objects
                .commit(Oid::from_hex(&d.scar()?.fix_commit)?)
                .filter(|c| self.is_reachable(c.id))?;
            Some((Site { commit: commit.id, time: commit.time, number: self.index.number(commit.id)? }, None))
        });
        let mut traces = Vec::new();
        for (site, paths) in own.chain(fix) {
            let marks = self
                .index
                .cache
                .get_or(&FOOTPRINT, site.commit, || Some(footprint::of(&self.commit_changes(site.commit)?)));
            let paths: Option<HashSet<_>> = paths.map(|paths| paths.into_iter().collect());
            let is_own = |mark: &Mark| {
                paths
                    .as_ref()
                    .is_none_or(|paths| path::ancestors(&mark.path).any(|place| paths.contains(place)))
            };
            for mark in marks.into_iter().flatten().filter(is_own) {
                traces.push(Imprint { site, names: self.follow(&mark.path, Some(site.number)), mark });
            }
        }
        traces
    }

    /// The symbols that a record's commit changed in a file.
    pub fn changed_symbols(&self, trace: &Imprint) -> Vec<String> {
        let compute = || {
            let change = self
                .commit_changes(trace.site.commit)?
                .into_iter()
                .find(|change| change.path == trace.mark.path)?;
            Some(changed_symbols::of(&change).into_iter().map(|(name, _)| name).collect())
        };
        let key = [trace.site.commit.as_ref(), trace.mark.path.as_bytes()].concat();
        self.index.cache.get_or(&CHANGED_SYMBOLS, key, compute).unwrap_or_default()
    }

    /// The records whose lines were moved into a file from another.
    pub fn arrived_in(&self, file: &str, names: &BTreeSet<String>) -> Vec<Rc<Entry>> {
        let mut found = Vec::new();
        let is_file = self.index.cache.list(&CHILDREN, file).is_empty();
        let arrivals = names.iter().filter(|_| is_file).flat_map(|name| self.arrivals(name, file));
        let mut open: Vec<_> = arrivals.map(|arrival| (arrival, 1)).collect();
        while let Some((arrival, depth)) = open.pop() {
            for source in self.follow(&arrival.from, Some(arrival.number)) {
                let place = Pattern::literal(source);
                let names = self.names(&place);
                let went = |trace: &Imprint| {
                    let written: Vec<_> = trace.mark.added.iter().filter(|line| line.distinctive).collect();
                    let moved = written.iter().filter(|line| footprint::has(&arrival.lines, line)).count();
                    self.index.reaches(arrival.number, trace.site.number)
                        && moved >= LEAST_MOVE.min(written.len()).max(1)
                };
                found.extend(
                    self.filed_at(&place, &names)
                        .into_iter()
                        .filter(|entry| self.traces(entry).iter().any(went)),
                );
                for mut earlier in names
                    .iter()
                    .filter(|_| depth < LONGEST_TRAIL)
                    .flat_map(|name| self.arrivals(name, place.as_str()))
                {
                    earlier.lines.retain(|line| footprint::has(&arrival.lines, line));
                    if !earlier.lines.is_empty() && earlier.number < arrival.number {
                        open.push((earlier, depth + 1));
                    }
                }
            }
        }
        found
    }

    /// The reachable moves of code into the file that was called `name` and is now `file`.
    fn arrivals(&self, name: &str, file: &str) -> Vec<Arrival> {
        let cache = &self.index.cache;
        let waiting = cache.list(&UNEXAMINED, name);
        if !waiting.is_empty() {
            let objects = self.objects.with_cache();
            cache.clear(&UNEXAMINED, name);
            for commit in waiting {
                let changes = objects
                    .commit(commit)
                    .and_then(|commit| objects.changes(&commit).ok())
                    .unwrap_or_default();
                self.moves(&objects, commit, name, &changes)
                    .iter()
                    .for_each(|arrival| cache.push(&ARRIVALS, name, arrival));
            }
        }
        let leads_here = |number| self.follow(name, Some(number)).iter().any(|name| name == file);
        let mut arrivals = cache.list(&ARRIVALS, name);
        arrivals.retain(|arrival| self.reachable.contains(arrival.number) && leads_here(arrival.number));
        arrivals
    }

    /// The lines that a commit moved into `name`, by the file that they came from.
    fn moves(&self, objects: &Objects, commit: Oid, name: &str, changes: &[Change]) -> Vec<Arrival> {
        let size = |blob: Option<Oid>| blob.and_then(|id| objects.size(id)).unwrap_or(0) as i64;
        let growth = |change: &Change| size(change.new) - size(change.old);
        let lines = |change: &Change, sign: i32| -> BTreeSet<Line> {
            let read = |blob: Option<Oid>| {
                text::as_text(&blob.and_then(|id| objects.blob(id, limits::SOURCE)).unwrap_or_default())
            };
            let balance =
                footprint::balance(&FileChange::new(&change.path, read(change.old), read(change.new)));
            balance
                .into_iter()
                .filter(|(line, count)| line.distinctive && count.signum() == sign)
                .map(|(line, _)| line)
                .collect()
        };
        let target =
            changes.iter().find(|change| change.path == name).filter(|change| growth(change) >= LEAST_BYTES);
        let Some((target, number)) = target.zip(self.index.number(commit)) else { return Vec::new() };
        let gained = std::cell::OnceCell::new();
        let sources = changes
            .iter()
            .filter(|c| c.old.is_some() && !role::is_derived(&c.path) && growth(c) <= -LEAST_BYTES);
        let renames = self.index.cache.list(&RENAMED_FROM, name);
        let sources =
            sources.filter(|source| !renames.iter().any(|(n, old)| *n == number && *old == source.path));
        let arrival = |source: &Change| {
            let lines: Vec<_> =
                lines(source, -1).intersection(gained.get_or_init(|| lines(target, 1))).copied().collect();
            (lines.len() >= LEAST_MOVE).then(|| Arrival { number, from: source.path.clone(), lines })
        };
        sources.filter_map(arrival).collect()
    }
}
