//! The index: a cache of facts by object id, brought up to date by every call.
//!
//! It never knows what HEAD is. A branch switch adds the commits that are new to it and changes
//! nothing else; reachability, expiry and grade are decided per call.
//!
//! When two processes save at once, one's work is lost and nothing else. An embedded database would check no
//! reads, and would make hooks wait for each other. Git's commit-graph has no messages, and its filters cannot
//! list what a commit changed. An index has the digest of the source that made it (`src/build.rs`), so no change
//! to a word list or to the lexer can leave an old one in use.
//!
//! Windows may refuse to replace a file that is open or mapped. So `recent` is read whole, a save closes `base`
//! first, and the servers open the repository anew for each request. A save that fails is left to the next call.
//!
//! Costly facts are worked out by `index`, or else by the first call that needs them: the footprints of past
//! fixes, and the terms of all commits. Only `triage` needs the commits of other branches, so it adds them.

pub mod cache;
mod commits;
pub mod cues;
mod footprints;
mod graph;
pub mod listing;
mod log;
mod loose_anchors;
mod notes;
mod precedents;
mod ranges;
mod releases;
mod repairs;
pub mod scar_files;
pub mod schema;
mod table;
mod walk;
pub mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use self::cache::Cache;
use self::cues::{Cue, Cues};
use self::schema::{ALIASED, CHILDREN, CUES, IDS, LISTED, MENTIONS, META, Meta, OF_OTHER_TIPS, WATCHED};
use super::git::{Git, Objects};
use super::progress::Observer;
use crate::analysis::code::roles::Roles;
use crate::analysis::conventions::Conventions;
use crate::protocol::fold::Screened;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Key, alias_of};
use crate::protocol::{path, text};

pub use precedents::{newest_first, taken_back};
pub use ranges::Ranges;

/// The state of the repository that the index has to cover.
#[derive(Default)]
pub struct Tips {
    pub head: Option<Oid>,
    /// What the branches and tags name, where a question is about those too.
    pub others: BTreeSet<Oid>,
    pub notes: BTreeMap<String, Oid>,
    pub shallow: BTreeSet<Oid>,
}

impl Tips {
    /// The same tips as a shallow clone of the latest commits would see them, without notes.
    pub fn recent(mut self, objects: &Objects) -> Self {
        const COMMITS: usize = 200;
        let (mut seen, mut open) = (BTreeSet::new(), std::collections::VecDeque::from_iter(self.head));
        while let Some(id) = open.pop_front() {
            if seen.len() >= COMMITS && !seen.contains(&id) {
                self.shallow.insert(id);
            } else if seen.insert(id) {
                open.extend(objects.commit(id).into_iter().flat_map(|commit| commit.parents));
            }
        }
        Self { notes: BTreeMap::new(), others: BTreeSet::new(), ..self }
    }
}

pub struct Index {
    /// The memories of one call share it.
    pub cache: Rc<Cache>,
    pub meta: Meta,
    pub conventions: Arc<Conventions>,
    /// What each file may be for. It knows no attributes, which differ from branch to branch.
    pub(super) roles: Roles<'static>,
    /// Whether the caller stopped the update. What is in the index then must not be used or saved.
    pub is_cancelled: bool,
    /// The commits that [`Tips::others`] lead to.
    pub of_other_tips: Ranges,
    runs: graph::Runs,
}

impl Index {
    /// Starts afresh if the stored facts rest on a history that has since gained objects.
    pub fn new(
        git: &Git,
        objects: &Objects,
        cache: Rc<Cache>,
        tips: &Tips,
        conventions: &Arc<Conventions>,
    ) -> Self {
        let shape = text::hash(format!("{:?}{:?}{}", tips.shallow, git.replacements(), conventions.digest));
        let stored = cache.get(&META, "").filter(|meta| meta.shape == shape);
        let complete = stored.as_ref().is_some_and(|meta| meta.missing.is_empty());
        let packs = if complete { 0 } else { packs(git) };
        let arrived = |meta: &Meta| {
            // Packs are how a partial clone gets objects. Elsewhere, few are ever missing.
            (meta.packs != packs || meta.missing.len() < 8)
                && meta.missing.iter().any(|id| objects.size(*id).is_some())
        };
        let (cache, meta) = match stored.filter(|meta| !arrived(meta)) {
            Some(meta) => (cache, meta),
            None => (Rc::new(cache.emptied()), Meta { shape, ..Meta::default() }),
        };
        let packs = if meta.missing.is_empty() && meta.next_number > 0 { meta.packs } else { packs };
        Self {
            cache,
            conventions: Arc::clone(conventions),
            roles: Roles::without_attributes(conventions),
            meta: Meta { packs, ..meta },
            is_cancelled: false,
            of_other_tips: Ranges::default(),
            runs: graph::Runs::default(),
        }
    }

    pub fn update(&mut self, objects: &Objects, tips: &Tips, observer: &Observer) {
        // What is missing now is no gap in the answer at hand, and starts the index afresh when it arrives.
        let objects = &objects.with_own_misses();
        if let Some(head) = tips.head {
            self.add_commits(objects, head, tips, observer);
        }
        self.of_other_tips = self.add_other_tips(objects, tips, observer);
        if self.is_cancelled {
            return;
        }
        self.add_notes(objects, tips);
        self.meta.missing.extend(objects.missed_blobs());
        if self.cache.get(&META, "").as_ref() != Some(&self.meta) {
            self.cache.put(&META, "", &self.meta);
        }
    }

    /// Adds the commits of the other tips, and returns all that those lead to.
    fn add_other_tips(&mut self, objects: &Objects, tips: &Tips, observer: &Observer) -> Ranges {
        if tips.others.is_empty() {
            return Ranges::default();
        }
        let digest = text::hash(Vec::from_iter(tips.others.iter().flat_map(|id| id.as_ref().to_vec())));
        if let Some((_, numbers)) = self.cache.get(&OF_OTHER_TIPS, "").filter(|(known, _)| *known == digest) {
            return numbers;
        }
        let mut commits: Vec<_> =
            tips.others.iter().filter_map(|id| objects.commit(objects.peeled(*id))).collect();
        commits.sort_by_key(|commit| std::cmp::Reverse(commit.time));
        let mut all = Ranges::default();
        for commit in commits {
            if self.is_cancelled {
                return all;
            }
            self.add_commits(objects, commit.id, tips, observer);
            if let Some(number) = self.number(commit.id).filter(|number| !all.contains(*number)) {
                all = Ranges::union([all.0, self.ancestors(number).0].concat());
            }
        }
        self.cache.put(&OF_OTHER_TIPS, "", &(digest, all.clone()));
        all
    }

    /// Files a record under its id, the ids it refers to, its places and its cues.
    fn post(&mut self, commit: Oid, record: &Screened, changed: Option<&[String]>, cues: Cues) {
        let Screened { id, block, .. } = record;
        self.meta.has_records = true;
        self.cache.push(&IDS, "", id);
        if alias_of(id).is_some() {
            self.cache.push(&ALIASED, "", id);
        }
        for other in block.all(Key::Supersedes).chain(block.all(Key::Follows)).chain([id.as_str()]) {
            self.cache.push(&MENTIONS, other, &commit);
        }
        let implicit = changed.into_iter().flatten().filter(|_| !block.has(Key::File));
        for place in cues::places(block).iter().chain(implicit) {
            self.list_path(place);
            self.cache.push(&CUES, Cue::Path(place).key(), &(id.clone(), 1));
        }
        for symbol in block.all(Key::Symbol) {
            self.cache.push(&WATCHED, "", &(symbol.to_owned(), id.clone()));
        }
        for (cue, needed) in cues {
            self.cache.push(&CUES, cue, &(id.clone(), needed));
        }
    }

    /// Makes a path findable from the directories above it.
    fn list_path(&self, path: &str) {
        for place in
            path::ancestors(path).take_while(|p| !p.is_empty() && self.cache.get(&LISTED, p).is_none())
        {
            self.cache.put(&LISTED, place, &());
            self.cache.push(&CHILDREN, path::parent(place), &path::file_name(place).to_owned());
        }
    }
}

/// A digest of the names of the packs.
pub fn packs(git: &Git) -> u64 {
    let entries = std::fs::read_dir(git.common_dir.join("objects/pack")).into_iter().flatten().flatten();
    entries.fold(0, |sum, entry| sum ^ text::hash(entry.file_name().as_encoded_bytes()))
}
