//! Precedents in the index.
//!
//! Indexing only files each commit that announces a fix or a revert under its source files. Reading
//! its change takes far longer. That is done for the files that a call asks about, or for all of them
//! by `git scars index`, and is then kept.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use super::Index;
use super::schema::{LESSON, NOMINEES, NOMINEES_AT, Nominee, SAME_BLOBS, Twin};
use crate::analysis::code::role;
use crate::analysis::precedent::announcement::{self, Announcement};
use crate::analysis::precedent::{self, Lesson};
use crate::protocol::fold::Ancestry;
use crate::protocol::oid::Oid;
use crate::protocol::text;
use crate::repository::git::{Change, Commit, Objects};
use crate::repository::progress::{Observer, Stage};

/// How many commit numbers share one list of nominees, so that a new commit rewrites only a short one.
const CHUNK: u32 = 1024;
/// Neighbouring commits share blobs, so each thread takes this many in a row.
const BATCH: usize = 128;
/// Fewer commits than this are read before another thread could have started.
const FEW: usize = 8;

/// What a commit's message says, as far as precedents go.
#[derive(Clone, Copy, Default)]
pub(super) struct Said {
    announcement: Option<Announcement>,
    goes_back: bool,
}

impl Said {
    pub fn by(commit: &Commit) -> Self {
        if commit.parents.len() != 1 {
            return Self::default();
        }
        Self {
            announcement: Announcement::of(&commit.message),
            goes_back: announcement::goes_back(&commit.message),
        }
    }
}

/// The same for a change and for its exact inverse, and which of the two this is.
fn blob_key(changes: &[Change]) -> (u64, bool) {
    let side = |blob: Option<Oid>| blob.map_or(0, text::hash);
    let key = changes.iter().fold(0_u64, |sum, change| sum.wrapping_add(side(change.old) ^ side(change.new)));
    (key, changes.first().is_some_and(|change| change.old < change.new))
}

fn read_lesson(objects: &Objects, id: Oid, announcement: Announcement) -> Option<Lesson> {
    let changes = objects.changes(&objects.commit(id)?).ok()?;
    let (sources, others): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| role::is_source(&change.path));
    let written: Vec<_> =
        others.iter().filter(|change| change.new.is_some()).map(|change| change.path.as_str()).collect();
    Some(Lesson::new(announcement, &objects.texts_of(&sources)?, &written))
}

impl Index {
    /// Files a commit with one parent, if it may be a precedent.
    pub(super) fn nominate(&self, commit: Oid, number: u32, said: Said, changes: &[Change]) {
        if !changes.iter().any(|change| role::is_source(&change.path)) {
            return;
        }
        if let Some(announcement) = said.announcement {
            self.file_nominee(commit, number, announcement, changes);
        }
        // Commits are indexed in no particular order, so either of two inverses may come first.
        let (key, direction) = blob_key(changes);
        let own = Twin {
            commit,
            number,
            direction,
            goes_back: said.goes_back,
            is_announced: said.announcement.is_some(),
        };
        for other in self
            .cache
            .list(&SAME_BLOBS, key.to_le_bytes())
            .iter()
            .filter(|other| other.direction != direction)
        {
            let (earlier, later) = if other.number < number { (other, &own) } else { (&own, other) };
            if !(earlier.goes_back || later.goes_back || later.is_announced)
                && self.reaches(later.number, earlier.number)
            {
                self.file_nominee(later.commit, later.number, Announcement::SILENT_REVERT, changes);
            }
        }
        self.cache.push(&SAME_BLOBS, key.to_le_bytes(), &own);
    }

    fn file_nominee(&self, commit: Oid, number: u32, announcement: Announcement, changes: &[Change]) {
        let sources =
            precedent::sources(announcement.kind, changes.iter().map(|change| change.path.as_str()));
        let nominee = Nominee { commit, number, announcement };
        for path in &sources {
            self.cache.push(&NOMINEES_AT, path, &nominee);
        }
        if !sources.is_empty() {
            self.cache.push(&NOMINEES, (number / CHUNK).to_le_bytes(), &nominee);
        }
    }

    /// The nominees on all branches that have been indexed, newest first.
    pub fn all_nominees(&self) -> Vec<Nominee> {
        let chunks = 0..=self.meta.next_number / CHUNK;
        let mut all: Vec<_> =
            chunks.flat_map(|chunk| self.cache.list(&NOMINEES, chunk.to_le_bytes())).collect();
        all.sort_by_key(|nominee| std::cmp::Reverse(nominee.number));
        all.dedup_by_key(|nominee| nominee.number);
        all
    }

    /// The lesson of each nominee whose change is in this clone, in their order. `None` if the observer
    /// stopped the work.
    pub fn lessons(
        &self,
        objects: &Objects,
        nominees: &[Nominee],
        observer: &Observer,
    ) -> Option<Vec<(Nominee, Lesson)>> {
        let mut lessons: Vec<_> =
            nominees.iter().map(|nominee| self.cache.get(&LESSON, nominee.commit)).collect();
        let unread: Vec<_> = (0..nominees.len()).filter(|position| lessons[*position].is_none()).collect();
        let (is_long, mut done) = (unread.len() > BATCH, 0);
        let read = |objects: &Objects, position: usize| {
            let Nominee { commit, announcement, .. } = nominees[position];
            read_lesson(objects, commit, announcement)
        };
        let is_finished = in_parallel(objects, &unread, read, |position, lesson| {
            if let Some(lesson) = &lesson {
                self.cache.put(&LESSON, nominees[position].commit, lesson);
            }
            lessons[position] = lesson;
            done += 1;
            !is_long
                || (done % BATCH != 0 && done < unread.len())
                || observer.allows(Stage::ReadingFixes, done, Some(unread.len()))
        });
        is_finished.then(|| {
            nominees.iter().zip(lessons).filter_map(|(nominee, lesson)| Some((*nominee, lesson?))).collect()
        })
    }
}

/// Runs `work` for each job on every core, and hands the results to `keep` on this thread, until that
/// says stop. Returns whether it never did.
fn in_parallel<T: Send>(
    objects: &Objects,
    jobs: &[usize],
    work: impl Fn(&Objects, usize) -> T + Sync,
    mut keep: impl FnMut(usize, T) -> bool,
) -> bool {
    if jobs.len() < FEW {
        return jobs.iter().all(|job| keep(*job, work(objects, *job)));
    }
    let threads = super::commits::threads();
    let batches: Vec<_> = jobs.chunks(BATCH.min(jobs.len().div_ceil(threads))).collect();
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let (reply, results) = mpsc::channel();
        for _ in 0..threads {
            let (objects, reply, work, batches, next) =
                (objects.with_blob_cache(), reply.clone(), &work, &batches, &next);
            scope.spawn(move || {
                while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let done: Vec<_> = batch.iter().map(|job| (*job, work(&objects, *job))).collect();
                    if reply.send(done).is_err() {
                        break;
                    }
                }
            });
        }
        drop(reply);
        results.into_iter().flatten().all(|(job, result)| keep(job, result))
    })
}
