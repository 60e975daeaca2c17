//! Precedents in the index.
//!
//! Indexing only files each commit that announces a fix or a revert under its source files. Reading
//! its change takes far longer. That is done for the files that a call asks about, or for all of them
//! by `git scars index`, and is then kept.

use super::Index;
use super::schema::{
    ANNOUNCED, ANNOUNCED_AT, Announced, BlobSwap, CODE_TERMS, PRECEDENT, REPAIRS, SAME_BLOBS,
};
use crate::analysis::code::roles::Roles;
use crate::analysis::conventions::Conventions;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::{self, Announcement, PrecedentKind};
use crate::analysis::precedent::{self, code_terms};
use crate::analysis::shape::repair::{self, Repair};
use crate::analysis::words::terms::Term;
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
    pub announcement: Option<Announcement>,
    goes_back: bool,
}

impl Said {
    pub fn by(commit: &Commit, conventions: &Conventions) -> Self {
        let Commit { message, parents, .. } = commit;
        match parents.len() {
            1 => Self {
                announcement: conventions.announcement(message),
                goes_back: announcement::goes_back(message),
            },
            // Of a merge, only the title of a pull request counts.
            2 if announcement::without_forge_subject(message).len() < message.len() => {
                let is_fix = |said: &Announcement| said.kind == PrecedentKind::Fix && said.is_explicit;
                Self { announcement: conventions.announcement(message).filter(is_fix), goes_back: false }
            }
            _ => Self::default(),
        }
    }
}

/// The same for a change and for its exact inverse, and which of the two this is.
fn blob_key(changes: &[Change]) -> (u64, bool) {
    let side = |blob: Option<Oid>| blob.map_or(0, text::hash);
    let key = changes.iter().fold(0_u64, |sum, change| sum.wrapping_add(side(change.old) ^ side(change.new)));
    (key, changes.first().is_some_and(|change| change.old < change.new))
}

/// The repairs and the terms come from the same blobs, so they are worked out while those are at hand.
fn read_precedent(
    objects: &Objects,
    roles: &Roles,
    Announced { site, announcement }: Announced,
) -> Option<(PastChange, Vec<Repair>, Vec<Term>)> {
    let changes = objects.changes(&objects.commit(site.commit)?).ok()?;
    let (sources, others): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| roles.of(&change.path).is_source);
    let tests = others.iter().filter(|change| change.new.is_some() && roles.of(&change.path).is_test);
    let written: Vec<_> = tests.map(|change| change.path.as_str()).collect();
    let texts = objects.texts_of(&sources)?;
    Some((
        precedent::read(site, announcement, &texts, &written, roles),
        repair::of(&texts, roles),
        code_terms::of(&texts),
    ))
}

impl Index {
    /// Whether a merge brings in a few commits, none of which says by itself that it is a fix.
    pub(super) fn is_only_announced_by(&self, objects: &Objects, merge: &Commit) -> bool {
        const MOST_COMMITS: usize = 8;
        let Some(main_line) = self.number(merge.parents[0]) else { return false };
        let is_new =
            |commit: &Commit| self.number(commit.id).is_some_and(|number| !self.reaches(main_line, number));
        let branch: Vec<_> =
            objects.first_parents(merge.parents[1]).take_while(is_new).take(MOST_COMMITS + 1).collect();
        branch.len() <= MOST_COMMITS
            && branch.iter().all(|commit| self.conventions.announcement(&commit.message).is_none())
    }

    /// Files a commit if it may be a precedent, and then returns what it announces.
    pub(super) fn file_if_announced(
        &self,
        site: Site,
        said: Said,
        changes: &[Change],
    ) -> Option<Announcement> {
        if !changes.iter().any(|change| self.roles.of(&change.path).is_source) {
            return None;
        }
        let filed = said
            .announcement
            .filter(|&announcement| self.file_announced(Announced { site, announcement }, changes));
        // Commits are indexed in no particular order, so either of two inverses may come first.
        let (key, direction) = blob_key(changes);
        let own = BlobSwap { site, direction, goes_back: said.goes_back, is_announced: filed.is_some() };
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
        filed
    }

    /// Returns whether its files bear the announcement out.
    fn file_announced(&self, announced: Announced, changes: &[Change]) -> bool {
        let paths: Vec<_> =
            changes.iter().map(|change| (change.path.as_str(), change.old.is_none())).collect();
        let sources = precedent::sources(announced.announcement, &paths, &self.roles);
        for path in &sources {
            self.cache.push(&ANNOUNCED_AT, path, &announced);
        }
        if !sources.is_empty() {
            self.cache.push(&ANNOUNCED, (announced.site.number / CHUNK).to_le_bytes(), &announced);
        }
        !sources.is_empty()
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
        let conventions = &self.conventions;
        let read = |objects: &Objects, position: usize| {
            read_precedent(objects, &Roles::without_attributes(conventions), commits[position])
        };
        let is_finished = parallel::run(&unread, objects.for_many_versions(), read, |position, read| {
            if let Some((past, repairs, terms)) = read {
                self.cache.put(&CODE_TERMS, past.site.commit, &terms);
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
