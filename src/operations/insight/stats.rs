//! The memory in numbers: what it holds, how it is rated, and how much of the code it covers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use crate::analysis::code::role;
use crate::analysis::precedent::announcement::Announcement;
use crate::insight::Insight;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Key, RecordId};
use crate::protocol::trust::screen::withhold;
use crate::repository::drift::Inspector;
use crate::repository::feedback::{Feedback, Rating};
use crate::repository::sources::Sources;
use crate::{PrecedentKind, Result};

/// A file with this many fixes and no record is worth naming.
const OFTEN: usize = 2;

/// How many there are of each kind.
pub type Tally = BTreeMap<&'static str, usize>;

/// The records in numbers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many there are, in any state.
    pub total: usize,
    /// By `states`, `grades`, `stores`, `freshness`, `anchors` and `feedback`.
    #[serde(flatten)]
    pub tallies: BTreeMap<&'static str, Tally>,
}

/// A part of a whole.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Share {
    /// How many have a record.
    pub covered: usize,
    /// How many there are.
    pub total: usize,
}

impl Share {
    fn count(&mut self, covered: bool) {
        (self.covered, self.total) = (self.covered + usize::from(covered), self.total + 1);
    }
}

/// How much of the history and of the code has records.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// Of the commits.
    pub commits: Share,
    /// Of the files at HEAD.
    pub files: Share,
    /// How many active records say what was checked, or have proof.
    pub verified: usize,
    /// How many say what was not checked.
    pub unverified: usize,
    /// Of the files in each directory.
    pub directories: BTreeMap<String, Share>,
    /// The files that would gain most from a record.
    pub often_fixed: Vec<Hotspot>,
}

/// A file that keeps being fixed, and has no record.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hotspot {
    /// The file.
    pub path: String,
    /// How often it was fixed.
    pub fixes: usize,
}

impl Insight<'_> {
    /// Notes how useful a record was. This stays in the clone.
    pub fn rate(&self, name: &str, rating: Rating, notes: &str) -> Result<Feedback> {
        let record_id = self.repo.read(|memory| Ok(RecordId(memory.find(name)?.id.clone())))?;
        let feedback =
            Feedback { record_id, rating, notes: notes.to_owned(), created_at: self.repo.timestamp() };
        self.repo.add_feedback(&feedback).map(|()| feedback)
    }

    /// Counts the records by state, grade, store, freshness, anchors and rating.
    pub fn stats(&self) -> Result<Stats> {
        self.repo.read(|memory| {
            let mut tallies = BTreeMap::from(
                ["states", "grades", "stores", "freshness", "anchors", "feedback"]
                    .map(|name| (name, Tally::new())),
            );
            let mut add =
                |group, name, n: usize| *tallies.entry(group).or_default().entry(name).or_default() += n;
            let (mut entries, inspector) = (memory.all(), Inspector { memory, now: &self.repo.present() });
            entries.retain(|entry| !entry.is_tombstone());
            for entry in &entries {
                add("states", entry.lifecycle.as_str(), 1);
                entry.publish().stores.iter().for_each(|store| add("stores", store.as_str(), 1));
            }
            for entry in entries.iter().filter(|entry| entry.in_force()) {
                add("grades", entry.grade.as_str(), 1);
                inspector.freshness(entry).into_iter().for_each(|state| add("freshness", state.as_str(), 1));
                let anchors = [
                    (Key::File, "files"),
                    (Key::Symbol, "symbols"),
                    (Key::Error, "errors"),
                    (Key::Command, "commands"),
                    (Key::Dependency, "dependencies"),
                ];
                anchors
                    .into_iter()
                    .for_each(|(key, name)| entry.block.all(key).for_each(|_| add("anchors", name, 1)));
            }
            self.repo.feedback()?.iter().for_each(|feedback| add("feedback", feedback.rating.as_str(), 1));
            Ok(Stats { total: entries.len(), tallies, sources: memory.sources() })
        })
    }

    /// How much of a file, directory or glob, or of the whole repository, has records.
    pub fn coverage(&self, place: Option<&std::path::Path>) -> Result<Coverage> {
        let place = place.map_or(Ok(Pattern::new(String::new())), |place| self.repo.pattern(place))?;
        let files = self.repo.committed().map(|head| head.files(&place)).transpose()?.unwrap_or_default();
        let files: BTreeSet<_> = files.into_iter().filter(|file| !role::is_derived(file)).collect();
        let commits = self.repo.git.newest(self.repo.git.head()?.as_slice(), &[], usize::MAX)?;
        self.repo.read(|memory| {
            let (mut entries, objects) =
                (memory.at(std::slice::from_ref(&place)), memory.objects.with_cache());
            entries.retain(|entry| entry.in_force());
            let (exact, wide): (Vec<_>, Vec<_>) =
                entries.iter().flat_map(|entry| &entry.scope).partition(|own| files.contains(own.as_str()));
            let (exact, wide): (BTreeSet<_>, BTreeMap<_, _>) = (
                exact.iter().map(|own| own.as_str()).collect(),
                wide.iter().map(|own| (own.as_str(), own)).collect(),
            );
            let wide: Vec<_> =
                wide.into_values().filter(|own| own.is_glob() || memory.exists(own.as_str())).collect();
            let is_covered = |file: &str| exact.contains(file) || wide.iter().any(|own| own.covers(file));
            let has = |key| entries.iter().filter(|entry| entry.block.has(key)).count();
            let proven = entries.iter().filter(|e| {
                !e.block.has(Key::Verified)
                    && e.in_file().and_then(|d| d.scar()).is_some_and(|s| s.claims_proof())
            });
            let mut report = Coverage {
                sources: memory.sources(),
                commits: Share::default(),
                files: Share::default(),
                verified: has(Key::Verified) + proven.count(),
                unverified: has(Key::Unverified),
                directories: BTreeMap::new(),
                often_fixed: Vec::new(),
            };
            for file in &files {
                let depth = |folder: &&str| path::parent(folder) == place.base() && *folder != place.base();
                let folder = path::ancestors(file)
                    .skip(1)
                    .find(depth)
                    .unwrap_or(if place.base().is_empty() { "." } else { place.base() });
                report.files.count(is_covered(file));
                report.directories.entry(withhold(folder).to_owned()).or_default().count(is_covered(file));
            }
            let mut fixes: HashMap<String, usize> = HashMap::new();
            for commit in
                commits.iter().filter_map(|id| objects.commit(*id)).filter(|commit| commit.parents.len() < 2)
            {
                let is_fix =
                    Announcement::of(&commit.message).is_some_and(|said| said.kind == PrecedentKind::Fix);
                let changes = if is_fix || !place.as_str().is_empty() {
                    objects.changes(&commit).unwrap_or_default()
                } else {
                    Vec::new()
                };
                if place.as_str().is_empty() || changes.iter().any(|change| place.covers(&change.path)) {
                    report.commits.count(!memory.declared_on(commit.id).is_empty());
                }
                let names = changes
                    .iter()
                    .filter(|_| is_fix)
                    .flat_map(|change| memory.follow(&change.path, memory.index.number(commit.id)));
                names.for_each(|name| *fixes.entry(name).or_default() += 1);
            }
            fixes.retain(|file, n| {
                *n >= OFTEN
                    && files.contains(file)
                    && role::is_code(file)
                    && !role::is_test(file)
                    && !is_covered(file)
            });
            report.often_fixed = fixes.into_iter().map(|(path, fixes)| Hotspot { path, fixes }).collect();
            report.often_fixed.sort_by(|a, b| (b.fixes, &a.path).cmp(&(a.fixes, &b.path)));
            report.often_fixed.truncate(10);
            Ok(report)
        })
    }
}
