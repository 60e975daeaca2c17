//! The memory in numbers: what it holds, how it is rated, and how much of the code it covers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::drift::Inspector;
use crate::Result;
use crate::protocol::code::role;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Key;
use crate::protocol::text::named_enum;
use crate::protocol::trust::screen::withhold;
use crate::repository::sources::Sources;
use crate::repository::{Repo, ledger};

const FEEDBACK: &str = "feedback.jsonl";
/// A file with this many fixes and no record is worth naming.
const OFTEN: usize = 2;

named_enum! {
    pub enum Rating {
        Helpful = "helpful",
        Irrelevant = "irrelevant",
        Incorrect = "incorrect",
    }
}

#[derive(Serialize, Deserialize)]
pub struct Feedback {
    pub record_id: String,
    pub rating: Rating,
    pub notes: String,
    pub created_at: String,
}

pub type Tally = BTreeMap<&'static str, usize>;

#[derive(Serialize)]
pub struct Stats {
    #[serde(flatten)]
    pub sources: Sources,
    pub total: usize,
    /// By `states`, `grades`, `stores`, `freshness`, `anchors` and `feedback`.
    #[serde(flatten)]
    pub tallies: BTreeMap<&'static str, Tally>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Share {
    pub covered: usize,
    pub total: usize,
}

impl Share {
    fn count(&mut self, covered: bool) {
        (self.covered, self.total) = (self.covered + usize::from(covered), self.total + 1);
    }
}

#[derive(Serialize)]
pub struct Coverage {
    #[serde(flatten)]
    pub sources: Sources,
    pub commits: Share,
    pub files: Share,
    /// How many active records say what was checked, or have proof.
    pub verified: usize,
    /// How many say what was not checked.
    pub unverified: usize,
    pub directories: BTreeMap<String, Share>,
    pub often_fixed: Vec<Hotspot>,
}

/// A file that keeps being fixed, and has no record.
#[derive(Serialize)]
pub struct Hotspot {
    pub path: String,
    pub fixes: usize,
}

impl Repo {
    /// Notes how useful a record was. This stays in the clone.
    pub(crate) fn rate(&self, name: &str, rating: Rating, notes: &str) -> Result<Feedback> {
        let record_id = self.read(|memory| Ok(memory.find(name)?.id.clone()))?;
        let feedback = Feedback { record_id, rating, notes: notes.to_owned(), created_at: self.timestamp() };
        ledger::append(&self.git.state(FEEDBACK), &feedback).map(|()| feedback)
    }

    fn feedback(&self) -> Result<Vec<Feedback>> {
        ledger::read(&self.git.state(FEEDBACK)).map(|(lines, _)| lines)
    }

    /// The records rated irrelevant three times or more, and more often than helpful.
    pub(crate) fn often_irrelevant(&self) -> Result<Vec<(String, usize)>> {
        let mut tally: BTreeMap<String, (usize, usize)> = BTreeMap::new();
        for Feedback { record_id, rating, .. } in self.feedback()? {
            let (irrelevant, helpful) = tally.entry(record_id).or_default();
            *irrelevant += usize::from(rating == Rating::Irrelevant);
            *helpful += usize::from(rating == Rating::Helpful);
        }
        tally.retain(|_, (irrelevant, helpful)| *irrelevant >= 3 && irrelevant > helpful);
        Ok(tally.into_iter().map(|(id, (irrelevant, _))| (id, irrelevant)).collect())
    }

    pub(crate) fn stats(&self) -> Result<Stats> {
        self.read(|memory| {
            let mut tallies = BTreeMap::from(
                ["states", "grades", "stores", "freshness", "anchors", "feedback"]
                    .map(|name| (name, Tally::new())),
            );
            let mut add =
                |group, name, n: usize| *tallies.entry(group).or_default().entry(name).or_default() += n;
            let (mut entries, inspector) = (memory.all(), Inspector { memory, now: &self.present() });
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
            self.feedback()?.iter().for_each(|feedback| add("feedback", feedback.rating.as_str(), 1));
            Ok(Stats { total: entries.len(), tallies, sources: memory.sources() })
        })
    }

    pub(crate) fn coverage(&self, place: Option<&std::path::Path>) -> Result<Coverage> {
        let place = place.map_or(Ok(Pattern::new(String::new())), |place| self.pattern(place))?;
        let files = self.committed().map(|head| head.files(&place)).transpose()?.unwrap_or_default();
        let files: BTreeSet<_> = files.into_iter().filter(|file| !role::is_derived(file)).collect();
        let commits = self.git.newest(self.git.head()?.as_slice(), &[], usize::MAX)?;
        self.read(|memory| {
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
                let is_fix = super::capture::harvest::is_fix(&commit.message);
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
