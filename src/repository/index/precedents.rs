//! Precedents in the index.
//!
//! Indexing only files each commit that announces a fix or a revert under its source files. Reading
//! its change takes far longer. That is done for the files that a call asks about, or for all of them
//! by `git scars index`, and is then kept.

use std::collections::BTreeSet;

use super::Index;
use super::schema::{
    ANNOUNCED, ANNOUNCED_AT, Announced, BlobSwap, CODE_TERMS, INVERSE_OF, PRECEDENT, REPAIRS, SAME_BLOBS,
};
use crate::analysis::code::roles::Roles;
use crate::analysis::conventions::Conventions;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::{self, Announcement, PrecedentKind};
use crate::analysis::precedent::search_terms::{self, Counts};
use crate::analysis::precedent::{self, Unfit};
use crate::analysis::shape::repair::{self, Repair};
use crate::analysis::words::terms;
use crate::protocol::fold::{Ancestry, Site};
use crate::protocol::format::message;
use crate::protocol::format::revert::Graph;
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

/// Each commit once. A fix that is too wide may have been filed again, as the inverse of an earlier commit.
pub fn newest_first(mut commits: Vec<Announced>) -> Vec<Announced> {
    commits.sort_by_key(|announced| announced.site.number);
    commits.reverse();
    commits.dedup_by_key(|announced| announced.site.number);
    commits
}

/// The commits that one took back: those that it names, or else those that it is the exact inverse of.
pub fn taken_back(objects: &Objects, commit: &Commit, is_revert: bool, inverse_of: &[Oid]) -> Vec<Oid> {
    let says_so = is_revert || message::reverted_commits(&commit.message).next().is_some();
    let mut targets = if says_so { objects.reverted_by(commit) } else { Vec::new() };
    if targets.is_empty() {
        targets.extend(BTreeSet::from_iter(inverse_of));
    }
    if is_revert && targets.is_empty() {
        // A project's own words name the commit in any form.
        let ids = terms::words(&commit.message).filter(|word| terms::may_be_commit(word));
        targets.extend(ids.take(1).filter_map(|id| objects.expand(id)));
    }
    targets
}

fn sources_of<'c>(said: Announcement, changes: &'c [Change], roles: &Roles) -> Result<Vec<&'c str>, Unfit> {
    let paths: Vec<_> = changes.iter().map(|change| (change.path.as_str(), change.old.is_none())).collect();
    precedent::sources(said, &paths, roles)
}

/// The repairs and the terms come from the same blobs, so they are worked out while those are at hand.
fn read_precedent(
    objects: &Objects,
    roles: &Roles,
    Announced { site, announcement }: Announced,
) -> Option<(PastChange, Vec<Repair>, Counts)> {
    let changes = objects.changes(&objects.commit(site.commit)?).ok()?;
    let (sources, others): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| roles.of(&change.path).is_source);
    let tests = others.iter().filter(|change| change.new.is_some() && roles.of(&change.path).is_test);
    let written: Vec<_> = tests.map(|change| change.path.as_str()).collect();
    let texts = objects.texts_of(&sources)?;
    Some((
        precedent::read(site, announcement, &texts, &written, roles),
        repair::of(&texts, roles),
        search_terms::of_code(&texts),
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
            if earlier.goes_back || !self.reaches(later.site.number, earlier.site.number) {
                continue;
            }
            self.cache.push(&INVERSE_OF, later.site.commit, &earlier.site.commit);
            if !(later.goes_back || later.is_announced) {
                self.file_announced(
                    Announced { site: later.site, announcement: Announcement::SILENT_REVERT },
                    changes,
                );
            }
        }
        self.cache.push(&SAME_BLOBS, key.to_le_bytes(), &own);
        filed
    }

    /// Returns whether its files bear the announcement out, as far as their paths tell.
    fn file_announced(&self, announced: Announced, changes: &[Change]) -> bool {
        let Ok(sources) = sources_of(announced.announcement, changes, &self.roles) else { return false };
        for path in &sources {
            self.cache.push(&ANNOUNCED_AT, path, &announced);
        }
        self.cache.push(&ANNOUNCED, (announced.site.number / CHUNK).to_le_bytes(), &announced);
        precedent::check_width(announced.announcement, sources.len()).is_ok()
    }

    /// What a commit is filed as, if it may be a precedent.
    pub fn announced(&self, number: u32) -> Option<Announced> {
        self.cache
            .list(&ANNOUNCED, (number / CHUNK).to_le_bytes())
            .into_iter()
            .rfind(|it| it.site.number == number)
    }

    /// Why a commit is not filed.
    pub fn why_unannounced(&self, commit: &Commit, changes: &[Change]) -> String {
        let reason = |said| sources_of(said, changes, &self.roles).err().map(|unfit| unfit.to_string());
        match (commit.parents.len(), self.conventions.announced_by(&commit.message)) {
            (0, _) => "it is the first commit".to_owned(),
            (1, Err(reason)) => reason.to_owned(),
            (_, said) => said.ok().and_then(reason).unwrap_or_else(|| {
                "a merge counts only if its pull request's title says fix, and none of its few commits does".to_owned()
            }),
        }
    }

    /// The announced fixes and reverts on all branches that have been indexed, newest first.
    pub fn all_announced(&self) -> Vec<Announced> {
        self.announced_from(0)
    }

    /// Those of them whose number is no smaller than this.
    pub(super) fn announced_from(&self, first: u32) -> Vec<Announced> {
        let chunks = first / CHUNK..=self.meta.next_number / CHUNK;
        let all = chunks.flat_map(|chunk| self.cache.list(&ANNOUNCED, chunk.to_le_bytes()));
        newest_first(all.filter(|it| it.site.number >= first).collect())
    }

    /// For each of these commits, the precedent that it is by these roles, or why it is none. One whose change is
    /// not in this clone is left out. `None` if the observer stopped the work.
    pub fn precedents(
        &self,
        objects: &Objects,
        commits: &[Announced],
        roles: &Roles,
        observer: &Observer,
    ) -> Option<Vec<(Oid, Result<PastChange, Unfit>)>> {
        // A commit that is too wide by its paths is never read. Those of a mass change are not kept.
        let too_wide = |it: &Announced| {
            let paths = self.commit(it.site.number)?.paths;
            let sources = paths.iter().filter(|path| roles.of(path).is_source).count();
            precedent::check_width(it.announcement, sources).err().filter(|_| !paths.is_empty())
        };
        let known = |it: &Announced| {
            self.cache.get(&PRECEDENT, it.site.commit).map(Ok).or_else(|| too_wide(it).map(Err))
        };
        let mut all: Vec<_> = commits.iter().map(known).collect();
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
                all[position] = Some(Ok(past));
            }
            done += 1;
            !is_long || observer.allows_now_and_then(Stage::ReadingFixes, done, unread.len())
        });
        let confirmed = |(it, read): (&Announced, Option<Result<_, _>>)| {
            Some((it.site.commit, read?.and_then(|past| precedent::confirm(past, roles))))
        };
        is_finished.then(|| commits.iter().zip(all).filter_map(confirmed).collect())
    }
}
