//! Precedents in the index.
//!
//! Indexing only files each commit that announces a fix or a revert under its source files. Reading
//! its change takes far longer. That is done for the files that a call asks about, or for all of them
//! by `git scars index`, and is then kept.

use super::Index;
use super::schema::{ANNOUNCED, ANNOUNCED_AT, Announced, BlobSwap, PRECEDENT, REPAIRS, SAME_BLOBS};
use crate::analysis::code::role;
use crate::analysis::past::PastChange;
use crate::analysis::precedent;
use crate::analysis::precedent::announcement::{self, Announcement};
use crate::analysis::twin::repair::{self, Repair};
use crate::protocol::fold::{Ancestry, Site};
use crate::protocol::oid::Oid;
use crate::protocol::text;
use crate::repository::git::{Change, Commit, Objects};
use crate::repository::parallel::{self, BATCH};
use crate::repository::progress::{Observer, Stage};

/// How many commit numbers share one list, so that a new commit rewrites only a short one.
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
fn read_precedent(
    objects: &Objects,
    Announced { site, announcement }: Announced,
) -> Option<(PastChange, Vec<Repair>)> {
    let changes = objects.changes(&objects.commit(site.commit)?).ok()?;
    let (sources, others): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| role::is_source(&change.path));
    let written: Vec<_> =
        others.iter().filter(|change| change.new.is_some()).map(|change| change.path.as_str()).collect();
    let texts = objects.texts_of(&sources)?;
    Some((precedent::read(site, announcement, &texts, &written), repair::of(&texts)))
}

impl Index {
    /// Files a commit with one parent, if it may be a precedent.
    pub(super) fn file_if_announced(&self, site: Site, said: Said, changes: &[Change]) {
        if !changes.iter().any(|change| role::is_source(&change.path)) {
            return;
        }
        if let Some(announcement) = said.announcement {
            self.file_announced(Announced { site, announcement }, changes);
        }
        // Commits are indexed in no particular order, so either of two inverses may come first.
        let (key, direction) = blob_key(changes);
        let own = BlobSwap {
            site,
            direction,
            goes_back: said.goes_back,
            is_announced: said.announcement.is_some(),
        };
        let others = self.cache.list(&SAME_BLOBS, key.to_le_bytes());
        for other in others.iter().filter(|other| other.direction != direction) {
            let (earlier, later) =
                if other.site.number < site.number { (other, &own) } else { (&own, other) };
            if !(earlier.goes_back || later.goes_back || later.is_announced)
                && self.reaches(later.site.number, earlier.site.number)
            {
                self.file_announced(
                    Announced { site: later.site, announcement: Announcement::SILENT_REVERT },
                    changes,
                );
            }
        }
        self.cache.push(&SAME_BLOBS, key.to_le_bytes(), &own);
    }

    fn file_announced(&self, announced: Announced, changes: &[Change]) {
        let sources = precedent::sources(
            announced.announcement.kind,
            changes.iter().map(|change| change.path.as_str()),
        );
        for path in &sources {
            self.cache.push(&ANNOUNCED_AT, path, &announced);
        }
        if !sources.is_empty() {
            self.cache.push(&ANNOUNCED, (announced.site.number / CHUNK).to_le_bytes(), &announced);
        }
    }

    /// The announced fixes and reverts on all branches that have been indexed, newest first.
    pub fn all_announced(&self) -> Vec<Announced> {
        let chunks = 0..=self.meta.next_number / CHUNK;
        let mut all: Vec<_> =
            chunks.flat_map(|chunk| self.cache.list(&ANNOUNCED, chunk.to_le_bytes())).collect();
        all.sort_by_key(|announced| std::cmp::Reverse(announced.site.number));
        all.dedup_by_key(|announced| announced.site.number);
        all
    }

    /// Those of these commits that turn out to be precedents, and whose change is in this clone, in their
    /// order. `None` if the observer stopped the work.
    pub fn precedents(
        &self,
        objects: &Objects,
        commits: &[Announced],
        observer: &Observer,
    ) -> Option<Vec<PastChange>> {
        let mut all: Vec<_> = commits.iter().map(|it| self.cache.get(&PRECEDENT, it.site.commit)).collect();
        let unread: Vec<_> = (0..commits.len()).filter(|position| all[*position].is_none()).collect();
        let (is_long, mut done) = (unread.len() > BATCH, 0);
        let read = |objects: &Objects, position: usize| read_precedent(objects, commits[position]);
        let is_finished = parallel::run(&unread, objects.with_blob_cache(), read, |position, read| {
            if let Some((past, repairs)) = read {
                self.cache.put(&PRECEDENT, past.site.commit, &past);
                self.cache.put(&REPAIRS, past.site.commit, &repairs);
                all[position] = Some(past);
            }
            done += 1;
            !is_long || observer.allows_now_and_then(Stage::ReadingFixes, done, unread.len())
        });
        is_finished.then(|| all.into_iter().flatten().filter(|past| !past.files.is_empty()).collect())
    }
}
