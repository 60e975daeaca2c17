//! How much of the history and of the code has records, and where one is missed most.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use serde::Serialize;

use crate::{Result, Shown};

use crate::analysis::precedent::announcement::PrecedentKind;
use crate::insight::Insight;
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Key;
use crate::repository::memory::Memory;
use crate::repository::sources::Sources;

/// A file with this many fixes and no record is worth naming.
const OFTEN: usize = 2;
/// The hotspots are a list of things to do, which has to stay short.
const MOST_HOTSPOTS: usize = 10;

/// A part of a whole.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Share {
    /// How many have a record.
    pub covered: usize,
    /// How many there are.
    pub total: usize,
}

impl Share {
    fn count(&mut self, covered: bool) {
        self.total += 1;
        if covered {
            self.covered += 1;
        }
    }
}

/// How much of the history and of the code has records.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Hotspot {
    /// The file.
    pub path: String,
    /// How often it was fixed.
    pub fixes: usize,
}

/// The places that some records apply to, arranged for asking about many files.
struct CoveredPlaces<'a> {
    files: BTreeSet<&'a str>,
    /// Directories and globs, which have to be tried one by one.
    patterns: Vec<&'a Pattern>,
}

impl<'a> CoveredPlaces<'a> {
    fn of(memory: &Memory, entries: &'a [Rc<Entry>], known_files: &BTreeSet<String>) -> Self {
        let mut files = BTreeSet::new();
        let mut patterns = BTreeMap::new();
        for place in entries.iter().flat_map(|entry| &entry.scope) {
            if known_files.contains(place.as_str()) {
                files.insert(place.as_str());
            } else {
                patterns.insert(place.as_str(), place);
            }
        }
        let can_match = |place: &&Pattern| place.is_glob() || memory.exists(place.as_str());
        Self { files, patterns: patterns.into_values().filter(can_match).collect() }
    }

    fn covers(&self, file: &str) -> bool {
        self.files.contains(file) || self.patterns.iter().any(|pattern| pattern.covers(file))
    }
}

/// What the commits of a history say about one place. Merges are left out.
#[derive(Default)]
struct CommitSurvey {
    /// Of the commits that changed the place.
    commits: Share,
    /// How often each file was fixed, by its name today.
    fixes: HashMap<String, usize>,
}

impl CommitSurvey {
    fn of(memory: &Memory, commits: &[Oid], place: &Pattern) -> Self {
        let objects = memory.objects.with_cache();
        let is_everywhere = place.as_str().is_empty();
        let mut survey = Self::default();
        for commit in commits.iter().filter_map(|id| objects.commit(*id)) {
            if commit.parents.len() > 1 {
                continue;
            }
            let is_fix = memory
                .index
                .conventions
                .announcement(&commit.message)
                .is_some_and(|said| said.kind == PrecedentKind::Fix && !said.is_tentative);
            // Comparing trees is what takes the time.
            let needs_changes = is_fix || !is_everywhere;
            let changes =
                if needs_changes { objects.changes(&commit).unwrap_or_default() } else { Vec::new() };
            if is_everywhere || changes.iter().any(|change| place.covers(&change.path)) {
                survey.commits.count(!memory.declared_on(commit.id).is_empty());
            }
            if is_fix {
                let number = memory.index.number(commit.id);
                for name in changes.iter().flat_map(|change| memory.follow(&change.path, number)) {
                    if memory.roles.of(&name).is_working_code() {
                        *survey.fixes.entry(name).or_default() += 1;
                    }
                }
            }
        }
        survey
    }

    /// The most often fixed of the files that `lacks_record` accepts.
    fn hotspots(&self, lacks_record: impl Fn(&str) -> bool) -> Vec<Hotspot> {
        let mut hotspots = Vec::new();
        for (path, &fixes) in &self.fixes {
            if fixes >= OFTEN && lacks_record(path) {
                hotspots.push(Hotspot { path: path.clone(), fixes });
            }
        }
        hotspots.sort_by_cached_key(|hotspot| (Reverse(hotspot.fixes), hotspot.path.clone()));
        hotspots.truncate(MOST_HOTSPOTS);
        hotspots
    }
}

/// The directory that a file is counted under: the one directly below `base`, or else `base` itself.
fn directory_below<'a>(base: &'a str, file: &'a str) -> &'a str {
    let mut directories = path::ancestors(file).skip(1);
    let below = directories.find(|directory| path::parent(directory) == base && *directory != base);
    below.unwrap_or(if base.is_empty() { "." } else { base })
}

fn is_verified(entry: &Entry) -> bool {
    let scar = entry.in_file().and_then(|d| d.scar());
    entry.block.has(Key::Verified) || scar.is_some_and(|scar| scar.claims_proof())
}

impl Insight<'_> {
    /// How much of a file, directory or glob, or of the whole repository, has records.
    pub fn coverage(&self, place: Option<&std::path::Path>) -> Result<Coverage> {
        let place = match place {
            Some(place) => self.repo.pattern(place)?,
            None => Pattern::new(String::new()),
        };
        let committed = match self.repo.committed() {
            Some(head) => head.files(&place)?,
            None => Vec::new(),
        };
        let commits = self.repo.git.newest(self.repo.git.head()?.as_slice(), &[], usize::MAX)?;
        self.repo.read(|memory| {
            let files: BTreeSet<_> =
                committed.iter().filter(|file| !memory.roles.of(file).is_derived).cloned().collect();
            let mut entries = memory.at(std::slice::from_ref(&place));
            entries.retain(|entry| entry.in_force());
            let covered = CoveredPlaces::of(memory, &entries, &files);
            let sources = memory.sources();

            let mut of_all_files = Share::default();
            let mut directories = BTreeMap::<String, Share>::new();
            for file in &files {
                let is_covered = covered.covers(file);
                let directory = Shown::screened(directory_below(place.base(), file));
                of_all_files.count(is_covered);
                directories.entry(directory.into()).or_default().count(is_covered);
            }
            let survey = CommitSurvey::of(memory, &commits, &place);
            Ok(Coverage {
                sources,
                commits: survey.commits,
                files: of_all_files,
                verified: entries.iter().filter(|entry| is_verified(entry)).count(),
                unverified: entries.iter().filter(|entry| entry.block.has(Key::Unverified)).count(),
                directories,
                often_fixed: survey.hotspots(|file| files.contains(file) && !covered.covers(file)),
            })
        })
    }
}
