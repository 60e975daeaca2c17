//! Any commit of the history: by a file that it changed, or by a term.

use std::cmp::Reverse;

use super::Memory;
use crate::analysis::code::footprint;
use crate::analysis::past::{PastChange, PastFile};
use crate::analysis::words::terms::{self, Term};
use crate::protocol::fold::{Ancestry, Site};
use crate::protocol::oid::Oid;
use crate::repository::git::{Change, Commit};
use crate::repository::index::packs;
use crate::repository::index::schema::{Announced, CHANGED_BY, IndexedCommit, Release, Releases};
use crate::repository::index::words::Occurrence;
use crate::{Error, Result};

/// A package that has had no tag for so many seconds gets none of its own any more.
const ABANDONED: i64 = 2 * 365 * 86_400;

impl Memory<'_> {
    /// The latest commits that changed a file, newest first, each with the name that it had then.
    pub fn log_of(&self, file: &str, most: usize) -> Vec<(IndexedCommit, String)> {
        let mut log = Vec::new();
        for name in self.names_of_file(file) {
            let numbers = self
                .index
                .cache
                .list(&CHANGED_BY, &name)
                .into_iter()
                .filter(|number| self.became(&name, *number, file));
            log.extend(
                numbers.filter_map(|number| self.index.commit(number)).map(|commit| (commit, name.clone())),
            );
        }
        log.sort_by_key(|(commit, _)| {
            Reverse((commit.site.time, self.index.ancestors(commit.site.number).count(), commit.site.commit))
        });
        log.truncate(most);
        log
    }

    /// The same for a file as a commit found it, without that commit and all later ones.
    pub fn log_before(&self, file: &str, commit: u32, most: usize) -> Vec<(IndexedCommit, String)> {
        let today = self.follow(file, Some(commit)).into_iter().next().unwrap_or_else(|| file.to_owned());
        let is_older = |number| number != commit && self.index.reaches(commit, number);
        self.log_of(&today, usize::MAX)
            .into_iter()
            .filter(|(it, _)| is_older(it.site.number))
            .take(most)
            .collect()
    }

    /// Whether a commit changed more than comments and layout in a source. One that cannot be read may have.
    pub fn changes_code(&self, commit: Oid) -> bool {
        let Some(Ok(changes)) = self.objects.commit(commit).map(|it| self.objects.changes(&it)) else {
            return true;
        };
        let is_cosmetic = |change: &Change| {
            let texts = self.objects.texts_of(std::slice::from_ref(change));
            texts.is_some_and(|texts| footprint::of(&texts).iter().all(|file| !file.changes_code))
        };
        !changes.iter().filter(|change| self.roles.of(&change.path).is_source).all(is_cosmetic)
    }

    fn file_messages(&self) -> Result<()> {
        self.index.file_messages(&self.objects, &self.repo.observer).then_some(()).ok_or(Error::Cancelled)
    }

    /// Makes every commit findable by its terms. Returns the precedents of this history whose code cannot be read.
    pub fn file_terms(&self) -> Result<Vec<Announced>> {
        self.file_messages()?;
        let lacking = self.index.file_code(&self.objects, packs(&self.repo.git), &self.repo.observer);
        let mut lacking = lacking.ok_or(Error::Cancelled)?;
        lacking.retain(|it| self.reachable.contains(it.site.number));
        Ok(lacking)
    }

    /// Whether a commit is in this history or, for a memory that looks everywhere, on another branch.
    pub fn is_searched(&self, number: u32) -> bool {
        self.reachable.contains(number) || self.index.of_other_tips.contains(number)
    }

    /// The commits that are searched and have a term. [`Self::file_terms`] comes first.
    pub fn occurrences(&self, term: Term) -> Vec<Occurrence> {
        let mut all = self.index.occurrences(term);
        all.retain(|occurrence| self.is_searched(occurrence.number));
        all
    }

    /// A commit as a precedent, if it is one, and otherwise without its files.
    pub fn past_change(&self, commit: Oid) -> Result<PastChange> {
        let number = self.index.number(commit);
        if let Some(announced) = number.and_then(|number| self.index.announced(number))
            && let Some(precedent) = self.read_precedents(&[announced])?.pop()
        {
            return Ok(precedent);
        }
        let site =
            Site { commit, time: self.objects.require(commit)?.time, number: number.unwrap_or_default() };
        Ok(PastChange::new(site, Vec::new()))
    }

    /// Any commit with the footprints of its sources, or else of its other files.
    pub fn with_footprints(&self, commit: &Commit) -> PastChange {
        /// A commit of more files than this is not compared line by line.
        const WIDEST: usize = 60;
        let mut changes = self.objects.changes(commit).unwrap_or_default();
        if changes.iter().any(|change| self.roles.of(&change.path).is_source) {
            changes.retain(|change| self.roles.of(&change.path).is_source);
        }
        let texts =
            (changes.len() <= WIDEST).then(|| self.objects.texts_of(&changes)).flatten().unwrap_or_default();
        let site = Site {
            commit: commit.id,
            time: commit.time,
            number: self.index.number(commit.id).unwrap_or_default(),
        };
        PastChange::new(site, footprint::of(&texts).into_iter().map(PastFile::from).collect())
    }

    pub fn releases(&self) -> Result<Releases> {
        Ok(self.index.releases(&self.objects, &self.repo.git.tags()?))
    }

    /// The first release that has a commit. It is one of the package that the commit changed, or of the
    /// one that its files have moved to. Where they are gone, it may be any. For a commit that this history
    /// lacks, it is an upgrade if there is one.
    pub fn first_release<'t>(&self, releases: &'t Releases, commit: Oid) -> Option<&'t Release> {
        let number = self.index.number(commit);
        let mut then =
            number.and_then(|number| self.index.commit(number)).map(|it| it.paths).unwrap_or_default();
        if then.iter().any(|path| self.roles.of(path).is_source) {
            then.retain(|path| self.roles.of(path).is_source);
        }
        let first_of = |files: &[String]| {
            releases.first_with(
                &self.index,
                commit,
                Some(releases.package_of(files.iter().map(String::as_str))),
            )
        };
        // A project may have gone from a tag for each package to one for all.
        let of_all = || {
            let (last, time) = (
                releases.0.get(releases.package_of(then.iter().map(String::as_str)))?.last()?,
                self.objects.commit(commit)?.time,
            );
            (time - last.time > ABANDONED).then(|| releases.first_with(&self.index, commit, Some("")))?
        };
        let upgrade = || {
            let lacked =
                number.filter(|number| !self.reachable.contains(*number) && self.is_searched(*number))?;
            let package = releases.package_of(then.iter().map(String::as_str));
            releases.first_after(&self.index, (lacked, self.index.number(self.tips.head?)?), package)
        };
        upgrade().or_else(|| first_of(&then)).or_else(of_all).or_else(|| {
            let mut now: Vec<_> = then.iter().flat_map(|path| self.follow(path, number)).collect();
            now.retain(|path| self.exists(path));
            if now.is_empty() { releases.first_with(&self.index, commit, None) } else { first_of(&now) }
        })
    }

    /// The commit whose tag is this version, with a `v` or without.
    pub fn tagged_as(&self, version: &str) -> Result<Option<Oid>> {
        if version.contains(' ') || !version.contains(|c: char| c.is_ascii_digit()) {
            return Ok(None);
        }
        let is_it = |(tag, _): &(String, Oid)| {
            tag.trim_start_matches('v').trim_end_matches(".0")
                == version.trim_start_matches('v').trim_end_matches(".0")
        };
        Ok(self.repo.git.tags()?.into_iter().find(is_it).map(|(_, id)| self.objects.peeled(id)))
    }

    /// The later commits whose message names this one, oldest first.
    pub fn naming(&self, commit: Oid) -> Result<Vec<Site>> {
        let Some(own) = self.index.number(commit) else { return Ok(Vec::new()) };
        self.file_messages()?;
        let hex = commit.to_string();
        let names_it = |site: &Site| {
            let message = self
                .objects
                .commit(site.commit)
                .map(|later| later.message.to_ascii_lowercase())
                .unwrap_or_default();
            terms::words(&message).any(|word| word.len() >= 7 && hex.starts_with(word))
        };
        let later = self
            .occurrences(terms::of_commit(&hex))
            .into_iter()
            .filter(|it| it.number != own && !self.index.reaches(own, it.number));
        let mut sites: Vec<_> = later
            .filter_map(|it| self.index.commit(it.number))
            .filter(|it| !it.only_merges)
            .map(|it| it.site)
            .filter(names_it)
            .collect();
        sites.sort_by_key(|site| (site.time, site.commit));
        Ok(sites)
    }
}
