//! Adding commits to the index.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use super::cues::{self, Cues};
use super::precedents::Said;
use super::schema::{
    FACTS, FILE_EDITS, MAYBE_RENAMED, NOTES, RENAMED_FROM, RENAMED_TO, REVERTED_BY, TROUBLED,
};
use super::walk::Job;
use super::{Index, Tips};
use crate::Stage;
use crate::analysis::code::footprint::{self, Footprint};
use crate::analysis::code::roles::Roles;
use crate::analysis::conventions::Conventions;
use crate::protocol::fold::{Facts, Site};
use crate::protocol::format::revert::RevertClaim;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::format::{contextual, message, scar};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::repository::git::{Change, Commit, Objects, RecentTrees, Renames};
use crate::repository::parallel::POOL;
use crate::repository::progress::Observer;

/// A thread examines this many commits at a time, and more as the history turns out to be long.
const LEAST_BATCH: usize = 256;
const LARGEST_BATCH: usize = 512;

/// Commits without their messages, and what was found in each.
type Examined = Vec<(Commit, Learned)>;

/// What can be learned from a commit without the index, and so on any thread.
#[derive(Default)]
struct Learned {
    changes: Vec<Change>,
    renames: Renames,
    missing_tree: Option<Oid>,
    /// With the cues of each record.
    facts: Option<(Box<Facts>, Vec<Cues>)>,
    /// The footprint of a commit that has a record.
    footprints: Option<Vec<Footprint>>,
    reverts: Vec<RevertClaim>,
    said: Said,
    subtree: Vec<(String, String)>,
}

impl Index {
    pub(super) fn add_commits(&mut self, objects: &Objects, head: Oid, tips: &Tips, observer: &Observer) {
        if self.number(head).is_some() {
            return;
        }
        let is_over = Arc::new(AtomicBool::new(false));
        let (mut batch, mut answers, mut total) = (Vec::new(), Vec::new(), 0);
        let (own, conventions) = (objects.with_cache(), self.conventions.clone());
        let shared = objects.for_many_versions();

        self.walk(&own, head, tips, |job| {
            batch.push(job);
            total += 1;
            if batch.len() < (total / 4).clamp(LEAST_BATCH, LARGEST_BATCH) {
                return true;
            }
            answers.push(examine_elsewhere(
                shared.clone(),
                conventions.clone(),
                std::mem::take(&mut batch),
                is_over.clone(),
            ));
            observer.allows(Stage::Indexing, total, None)
        });
        let (is_long, mut done) = (!answers.is_empty(), 0);
        for examined in [examine_all(&shared, &conventions, batch)]
            .into_iter()
            .chain(answers.iter().flat_map(mpsc::Receiver::recv))
        {
            if self.is_cancelled {
                break;
            }
            done += examined.len();
            examined.into_iter().for_each(|(commit, learned)| self.store(&own, &commit, learned, tips));
            self.is_cancelled = is_long && !observer.allows(Stage::Indexing, done, Some(total));
        }
        is_over.store(true, Ordering::Relaxed);
    }

    fn store(&mut self, objects: &Objects, commit: &Commit, learned: Learned, tips: &Tips) {
        let Learned { changes, renames, missing_tree, facts, footprints, reverts, said, subtree } = learned;
        let Some(number) = self.number(commit.id) else { return };
        self.meta.cut_off.extend(missing_tree.map(|_| number));
        self.meta.missing.extend(renames.missing.iter().chain(&missing_tree));
        for rename in renames.files.iter().cloned().chain(renames.directories(objects, commit.tree)) {
            self.file_rename(rename, number, number);
        }
        self.file_subtree(objects, commit, number, subtree);
        for path in &renames.undecided {
            self.list_path(path);
            self.cache.push(&MAYBE_RENAMED, path, &number);
        }
        for change in changes.iter().filter(|change| path::is_within(&change.path, scar::DIRECTORY)) {
            // A merge that takes a file as it was on the other side did not write it.
            let mut others = commit.parents.iter().skip(1).filter_map(|id| objects.commit(*id));
            let merged = others.any(|other| objects.lookup(other.tree, &change.path) == change.new);
            if let Some(blob) = change.new.filter(|_| !merged) {
                self.cache.push(
                    &FILE_EDITS,
                    &change.path,
                    &(site(commit, number), commit.author.clone(), blob),
                );
                if let Some(scar) =
                    objects.text(blob, limits::SCAR_FILE).and_then(|text| ScarFile::parse(&text).ok())
                {
                    self.file_loose_anchors(objects, commit.id, &scar.record_id(), &scar.block());
                }
            }
        }
        let is_merge = commit.parents.len() > 1;
        if !is_merge || (said.announcement.is_some() && self.is_only_announced_by(objects, commit)) {
            let announcement = self.file_if_announced(site(commit, number), said, &changes);
            self.log(site(commit, number), announcement, &changes, is_merge);
        } else {
            self.log(site(commit, number), None, &[], is_merge);
        }
        if commit.parents.len() == 1 {
            self.note_births(commit.id, number, &changes);
        }
        if let Some(footprints) = footprints {
            self.file_footprint(commit.id, footprints);
        }
        reverts.iter().for_each(|claim| self.cache.push(&REVERTED_BY, claim.target, claim));
        if let Some((mut facts, cues)) = facts {
            facts.site.number = number;
            self.cache.put(&FACTS, commit.id, &*facts);
            for (record, cues) in facts.records.iter().zip(cues) {
                self.post(commit.id, record, facts.changed.as_deref(), cues);
                self.file_loose_anchors(objects, commit.id, &record.id, &record.block);
            }
            if !facts.left_out.is_empty() {
                self.cache.push(&TROUBLED, "", &commit.id);
            }
        }
        if !self.meta.notes_tips.is_empty() {
            let notes = self.cache.get(&NOTES, commit.id).unwrap_or_default();
            notes.values().for_each(|note| self.post_note(objects, tips, commit.id, note));
        }
    }

    pub(super) fn file_rename(&self, (old, new): (String, String), number: u32, origin: u32) {
        self.list_path(&new);
        self.cache.push(&RENAMED_FROM, &new, &(number, old.clone()));
        self.cache.push(&RENAMED_TO, old, &((number, new), origin));
    }

    /// Files the renames of a merge that brings in another history below a folder.
    fn file_subtree(
        &self,
        objects: &Objects,
        merge: &Commit,
        number: u32,
        renames: Vec<(String, String)>,
    ) -> Option<()> {
        let ours = objects.commit(*merge.parents.first().filter(|_| !renames.is_empty())?)?;
        let theirs = self.number(*merge.parents.get(1)?)?;
        let is_one_history = self.are_related(self.number(ours.id)?, theirs);
        // Within one history, a file of ours by the old name has not moved.
        let has_moved =
            |(old, _): &(String, String)| !is_one_history || objects.lookup(ours.tree, old).is_none();
        renames.into_iter().filter(has_moved).for_each(|rename| self.file_rename(rename, number, theirs));
        Some(())
    }

    /// The facts of an indexed commit, worked out now if its message has no record.
    pub(super) fn facts(&self, objects: &Objects, tips: &Tips, id: Oid) -> Option<Facts> {
        self.cache.get_or(&FACTS, id, || {
            let (number, commit) = (self.number(id)?, objects.commit(id)?);
            let changes = objects
                .changes(&commit)
                .ok()
                .filter(|_| commit.parents.is_empty() || !tips.shallow.contains(&id));
            let renames = Renames::find(objects, changes.as_deref().unwrap_or_default());
            Some(facts(&commit, number, changes.as_deref(), &renames, &message::Reading::default()))
        })
    }
}

fn site(commit: &Commit, number: u32) -> Site {
    Site { commit: commit.id, time: commit.time, number }
}

/// Examines commits on another thread, unless the work is over before one is free.
fn examine_elsewhere(
    objects: Objects,
    conventions: Arc<Conventions>,
    jobs: Vec<Job>,
    is_over: Arc<AtomicBool>,
) -> mpsc::Receiver<Examined> {
    let (reply, answer) = mpsc::channel();
    POOL.spawn_fifo(move || {
        if !is_over.load(Ordering::Relaxed) {
            let _ = reply.send(examine_all(&objects, &conventions, jobs));
        }
    });
    answer
}

/// Trees unpack several times faster in the order of their pack, where each is a delta of one just
/// before it. That is newest first after `git gc` or a clone, and oldest first after an import.
fn examine_all(objects: &Objects, conventions: &Arc<Conventions>, mut jobs: Vec<Job>) -> Examined {
    let offset = |job: Option<&Job>| objects.pack_offset(job?.commit.id);
    if jobs.len() >= LEAST_BATCH && offset(jobs.first()) > offset(jobs.last()) {
        jobs.reverse();
    }
    let mut recent = RecentTrees::default();
    let examined = |job: Job| {
        let learned = examine(objects, &Roles::without_attributes(conventions), &mut recent, &job);
        (Commit { message: String::new(), ..job.commit }, learned)
    };
    jobs.into_iter().map(examined).collect()
}

/// The files that a merge brings in below a folder, each with the name that it had in its own history.
fn subtree_renames(objects: &Objects, job: &Job, changes: &[Change]) -> Option<Vec<(String, String)>> {
    let first = changes.first().filter(|_| changes.iter().all(|change| change.old.is_none()))?;
    let theirs = objects.commit(*job.commit.parents.get(1)?)?.tree;
    let mut folders = path::ancestors(&first.path).skip(1).filter(|folder| !folder.is_empty());
    let folder =
        format!("{}/", folders.find(|folder| objects.lookup(job.commit.tree, folder) == Some(theirs))?);
    let renamed = changes
        .iter()
        .filter_map(|change| Some((change.path.strip_prefix(&folder)?.to_owned(), change.path.clone())));
    Some(renamed.collect())
}

fn examine(objects: &Objects, roles: &Roles, recent: &mut RecentTrees, job: &Job) -> Learned {
    let diff = job.base.map(|base| objects.diff_after(recent, base, Some(job.commit.tree))).ok();
    let missing_tree = diff.as_ref().and_then(|diff| diff.as_ref().err().copied());
    let changes = diff.and_then(Result::ok);
    let renames = Renames::find(objects, changes.as_deref().unwrap_or_default());
    let reading = message::read(&job.commit.message);
    let has_records = !reading.records.is_empty() || !contextual::blocks(&job.commit.message).is_empty();
    let texts = changes.as_ref().filter(|_| has_records).and_then(|changes| objects.texts_of(changes));
    let footprints = texts.map(|texts| footprint::of(&texts));
    let facts = (has_records || !reading.left_out.is_empty()).then(|| {
        // It has no number yet.
        let facts = facts(&job.commit, 0, changes.as_deref(), &renames, &reading);
        let cues = facts.records.iter().map(|record| cues::of_text(&record.block)).collect();
        (Box::new(facts), cues)
    });
    let reverts = objects.revert_claims(&job.commit);
    let may_be_precedent = changes.iter().flatten().any(|change| roles.of(&change.path).is_source);
    let said = if may_be_precedent { Said::by(&job.commit, &roles.conventions) } else { Said::default() };
    let subtree = subtree_renames(objects, job, changes.as_deref().unwrap_or_default()).unwrap_or_default();
    // This may wait in memory for long, and of a merge's many changes only these are used.
    let is_used = |change: &Change| {
        job.commit.parents.len() < 2
            || said.announcement.is_some()
            || path::is_within(&change.path, scar::DIRECTORY)
    };
    let mut changes: Vec<_> = changes.into_iter().flatten().filter(is_used).collect();
    changes.shrink_to_fit();
    Learned { changes, renames, missing_tree, facts, footprints, reverts, said, subtree }
}

fn facts(
    commit: &Commit,
    number: u32,
    changes: Option<&[Change]>,
    renames: &Renames,
    reading: &message::Reading,
) -> Facts {
    let changed = changes.map(|changes| renames.paths(changes));
    Facts::new(site(commit, number), &commit.author, &commit.message, changed, reading)
}
