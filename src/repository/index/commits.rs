//! Adding commits to the index.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::schema::{
    FACTS, FILE_EDITS, Facts, MAYBE_RENAMED, NOTES, RENAMED_FROM, RENAMED_TO, REVERTED_BY, TROUBLED,
    UNEXAMINED,
};
use super::{Index, Progress, Tips, cues, screened};
use crate::protocol::format::{message, scar};
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::protocol::record::Site;
use crate::protocol::trust::screen;
use crate::repository::git::{Change, Commit, Objects, Renames};

/// How many commits a thread examines at a time.
const BATCH: usize = 2048;

/// A commit that is new to the index.
struct Job {
    commit: Commit,
    number: u32,
    /// The tree to compare it with: none for a root, and an error where the parent is not here.
    base: Result<Option<Oid>, ()>,
}

/// What can be learned from a commit without the index, and so on any thread.
#[derive(Default)]
struct Findings {
    changes: Vec<Change>,
    renames: Renames,
    missing_tree: Option<Oid>,
    facts: Option<(Facts, Vec<BTreeMap<String, u8>>)>,
    reverts: Vec<Oid>,
}

impl Index {
    pub(super) fn add_commits(&mut self, objects: &Objects, tips: &Tips, progress: Option<&Progress>) {
        let Some(head) = tips.head.filter(|head| self.number(*head).is_none()) else { return };
        let jobs = self.walk(&objects.with_cache(), head, tips, progress);
        if jobs.len() <= BATCH / 8 {
            let objects = objects.with_cache();
            return jobs.iter().for_each(|job| self.store(&objects, job, examine(&objects, job), tips));
        }
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(8);
        let batches: Vec<_> = jobs.chunks(BATCH.min(jobs.len().div_ceil(threads))).collect();
        std::thread::scope(|scope| {
            let worker = |first: usize| {
                let (send, receive) = std::sync::mpsc::sync_channel(1);
                let (objects, mut own) = (objects.with_cache(), batches.iter().skip(first).step_by(threads));
                let examine =
                    move |batch: &[Job]| batch.iter().map(|job| examine(&objects, job)).collect::<Vec<_>>();
                scope.spawn(move || own.try_for_each(|batch| send.send(examine(batch)).map_err(drop)));
                receive
            };
            let workers: Vec<_> = (0..threads).map(worker).collect();
            let mut done = 0;
            for (batch, worker) in batches.iter().zip(workers.iter().cycle()) {
                for (job, findings) in batch.iter().zip(worker.recv().unwrap_or_default()) {
                    self.store(objects, job, findings, tips);
                }
                done += batch.len();
                progress.inspect(|report| report(done, Some(jobs.len())));
            }
        });
    }

    /// Numbers the commits that are not indexed yet, parents first, and returns them in that order.
    fn walk(&mut self, objects: &Objects, head: Oid, tips: &Tips, progress: Option<&Progress>) -> Vec<Job> {
        let (mut jobs, mut seen) = (Vec::<Job>::new(), HashSet::from([head]));
        let mut placed: HashMap<Oid, (u32, Oid)> = HashMap::new();
        let mut stack: Vec<(Commit, usize)> =
            objects.commit(head).into_iter().map(|commit| (commit, 0)).collect();
        while let Some((commit, visited)) = stack.last_mut() {
            let boundary = tips.shallow.contains(&commit.id);
            if let Some(&parent) = commit.parents.get(*visited).filter(|_| !boundary) {
                *visited += 1;
                if self.number(parent).is_none() && seen.insert(parent) {
                    match objects.commit(parent) {
                        Some(parent) => stack.push((parent, 0)),
                        None => drop(self.meta.missing.insert(parent)),
                    }
                    progress
                        .filter(|_| seen.len().is_multiple_of(BATCH))
                        .inspect(|report| report(seen.len(), None));
                }
                continue;
            }
            let Some((commit, _)) = stack.pop() else { break };
            let number = self.meta.next_number;
            let known = commit.parents.iter().filter(|_| !boundary);
            let parents: Vec<_> =
                known.filter_map(|id| placed.get(id).map(|(n, _)| *n).or_else(|| self.number(*id))).collect();
            if parents.len() < commit.parents.len() {
                self.meta.cut_off.insert(number);
            }
            let tree_of =
                |id: &Oid| placed.get(id).map(|(_, tree)| *tree).or_else(|| Some(objects.commit(*id)?.tree));
            let base =
                commit.parents.first().map(|id| tree_of(id).filter(|_| !boundary).ok_or(())).transpose();
            self.place(commit.id, number, &parents);
            self.meta.next_number += 1;
            placed.insert(commit.id, (number, commit.tree));
            jobs.push(Job { commit, number, base });
        }
        jobs
    }

    fn store(&mut self, objects: &Objects, job: &Job, findings: Findings, tips: &Tips) {
        let Findings { changes, renames, missing_tree, facts, reverts } = findings;
        let (commit, number) = (&job.commit, job.number);
        self.meta.cut_off.extend(missing_tree.map(|_| number));
        self.meta.missing.extend(renames.missing.iter().chain(&missing_tree));
        for (old, new) in renames.files.iter().cloned().chain(renames.directories(objects, commit.tree)) {
            self.list_path(&new);
            self.cache.push(&RENAMED_FROM, &new, &(number, old.clone()));
            self.cache.push(&RENAMED_TO, old, &(number, new));
        }
        for path in &renames.undecided {
            self.list_path(path);
            self.cache.push(&MAYBE_RENAMED, path, &number);
        }
        for change in changes.iter().filter(|change| path::is_within(&change.path, scar::DIRECTORY)) {
            // A merge that takes a file as it was on the other side did not write it.
            let mut others = commit.parents.iter().skip(1).filter_map(|id| objects.commit(*id));
            let merged = others.any(|other| objects.lookup(other.tree, &change.path) == change.new);
            if let Some(blob) = change.new.filter(|_| !merged) {
                self.cache.push(&FILE_EDITS, &change.path, &(site(job), commit.author.clone(), blob));
            }
        }
        // Code can only have moved out of a file that was there before.
        let existing = changes.iter().filter(|change| change.old.is_some()).count();
        for change in changes.iter().filter(|change| change.new.is_some() && commit.parents.len() == 1) {
            if existing > usize::from(change.old.is_some()) {
                self.cache.push(&UNEXAMINED, &change.path, &commit.id);
            }
        }
        reverts.iter().for_each(|target| self.cache.push(&REVERTED_BY, target, &commit.id));
        if let Some((facts, cues)) = facts {
            self.cache.put(&FACTS, commit.id, &facts);
            for (record, cues) in facts.records.iter().zip(cues) {
                self.post(commit.id, record, facts.changed.as_deref(), cues);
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

    /// The facts of an indexed commit, worked out now if its message has no record.
    pub(super) fn facts(&self, objects: &Objects, tips: &Tips, id: Oid) -> Option<Facts> {
        self.cache.get_or(&FACTS, id, || {
            let (number, commit) = (self.number(id)?, objects.commit(id)?);
            let changes = objects
                .changes(&commit)
                .ok()
                .filter(|_| commit.parents.is_empty() || !tips.shallow.contains(&id));
            let renames = Renames::find(objects, changes.as_deref().unwrap_or_default());
            let job = Job { commit, number, base: Err(()) };
            Some(facts(&job, changes.as_deref(), &renames, &message::Reading::default()))
        })
    }
}

fn site(job: &Job) -> Site {
    Site { commit: job.commit.id, time: job.commit.time, number: job.number }
}

fn examine(objects: &Objects, job: &Job) -> Findings {
    let diff = job.base.map(|base| objects.diff(base, Some(job.commit.tree))).ok();
    let missing_tree = diff.as_ref().and_then(|diff| diff.as_ref().err().copied());
    let changes = diff.and_then(Result::ok);
    let renames = Renames::find(objects, changes.as_deref().unwrap_or_default());
    let reading = message::read(&job.commit.message);
    let facts = (!reading.records.is_empty() || !reading.left_out.is_empty()).then(|| {
        let facts = facts(job, changes.as_deref(), &renames, &reading);
        let cues = facts.records.iter().map(|record| cues::of_text(&record.block)).collect();
        (facts, cues)
    });
    let reverts = message::reverted_commits(&job.commit.message).collect();
    Findings { changes: changes.unwrap_or_default(), renames, missing_tree, facts, reverts }
}

fn facts(job: &Job, changes: Option<&[Change]>, renames: &Renames, reading: &message::Reading) -> Facts {
    let changed = changes.map(|changes| renames.paths(changes));
    let subject = crate::protocol::text::clip(message::subject(&job.commit.message), 200).into_owned();
    let sentences = changed.iter().flatten().filter(|path| path.contains(' ')).map(String::as_str);
    let around: Vec<_> =
        [&subject, &job.commit.author.name, &job.commit.author.email].map(String::as_str).into();
    Facts {
        site: site(job),
        author: job.commit.author.clone(),
        hostile: screen::is_hostile(&around.into_iter().chain(sentences).collect::<Vec<_>>().join("\n")),
        subject,
        changed,
        records: screened(reading),
        left_out: reading.left_out.clone(),
    }
}
