//! Any commit of the history: by a file that it changed, or by a term of its message.

use std::cmp::Reverse;

use super::Memory;
use crate::analysis::past::PastChange;
use crate::analysis::words::terms::{self, Term};
use crate::protocol::fold::{Ancestry, Site};
use crate::protocol::oid::Oid;
use crate::repository::index::schema::{CHANGED_BY, IndexedCommit};
use crate::repository::index::words::Occurrence;
use crate::{Error, Result};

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

    pub fn read_words(&self) -> Result<()> {
        if self.index.read_words(&self.objects, &self.repo.observer) { Ok(()) } else { Err(Error::Cancelled) }
    }

    /// The commits of this history that have a term. [`Self::read_words`] comes first.
    pub fn occurrences(&self, term: Term) -> Vec<Occurrence> {
        let mut all = self.index.occurrences(term);
        all.retain(|occurrence| self.reachable.contains(occurrence.number));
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

    /// The later commits whose message names this one, oldest first.
    pub fn naming(&self, commit: Oid) -> Result<Vec<Site>> {
        let Some(own) = self.index.number(commit) else { return Ok(Vec::new()) };
        self.read_words()?;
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
        let mut sites: Vec<_> =
            later.filter_map(|it| self.index.commit(it.number)).map(|it| it.site).filter(names_it).collect();
        sites.sort_by_key(|site| (site.time, site.commit));
        Ok(sites)
    }
}
