//! Precedents in the index.
//!
//! Indexing only files each commit that announces a fix or a revert under its source files. Reading
//! its change takes far longer. That is done for the files that a call asks about, or for all of them
//! by `git scars index`, and is then kept.

use super::Index;
use super::schema::{BlobSwap, LESSON, NOMINEES, NOMINEES_AT, Nominee, REPAIRS, SAME_BLOBS};
use crate::analysis::code::role;
use crate::analysis::precedent::announcement::{self, Announcement};
use crate::analysis::precedent::{self, Lesson};
use crate::analysis::twin::repair::{self, Repair};
use crate::protocol::fold::Ancestry;
use crate::protocol::oid::Oid;
use crate::protocol::text;
use crate::repository::git::{Change, Commit, Objects};
use crate::repository::parallel::{self, BATCH};
use crate::repository::progress::{Observer, Stage};

/// How many commit numbers share one list of nominees, so that a new commit rewrites only a short one.
const CHUNK: u32 = 1024;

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

/// The repairs come from the same blobs, so they are worked out while those are at hand.
fn read_lesson(objects: &Objects, id: Oid, announcement: Announcement) -> Option<(Lesson, Vec<Repair>)> {
    let changes = objects.changes(&objects.commit(id)?).ok()?;
    let (sources, others): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| role::is_source(&change.path));
    let written: Vec<_> =
        others.iter().filter(|change| change.new.is_some()).map(|change| change.path.as_str()).collect();
    let texts = objects.texts_of(&sources)?;
    Some((Lesson::new(announcement, &texts, &written), repair::of(&texts)))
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
        let own = BlobSwap {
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
        let is_finished = parallel::run(
            &unread,
            || objects.with_blob_cache(),
            read,
            |position, read| {
                if let Some((lesson, repairs)) = read {
                    self.cache.put(&LESSON, nominees[position].commit, &lesson);
                    self.cache.put(&REPAIRS, nominees[position].commit, &repairs);
                    lessons[position] = Some(lesson);
                }
                done += 1;
                !is_long || observer.allows_now_and_then(Stage::ReadingFixes, done, unread.len())
            },
        );
        is_finished.then(|| {
            nominees.iter().zip(lessons).filter_map(|(nominee, lesson)| Some((*nominee, lesson?))).collect()
        })
    }
}
