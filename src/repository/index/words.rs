//! The commits by the terms of their messages and paths, and the precedents by those of their code too.
//!
//! A gate needs none of this, so it is read by `git scars index`, or at the first question in words.
//! Commits are filed in segments, so that a new one rewrites only short lists.

use std::collections::{HashMap, HashSet};

use super::Index;
use super::log::CHUNK;
use super::precedents::taken_back;
use super::schema::{
    Announced, CODE_FILED, CODE_TERMS, COMMITS, CodeFiled, Field, INVERSE_OF, IndexedCommit, MESSAGES_FILED,
    POSTINGS, Posting,
};
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::analysis::precedent::search_terms::{self, Mentions};
use crate::analysis::words::terms::Term;
use crate::protocol::fold::Site;
use crate::protocol::oid::Oid;
use crate::repository::git::{Commit, Objects};
use crate::repository::parallel;
use crate::repository::progress::{Observer, Stage};

const SEGMENT: u32 = 8192;
/// A thread reads this many commits at a time. It divides a segment.
const BATCH: u32 = 2048;
/// A revert of more commits than this is about none of them.
const MOST_REVERTED: usize = 5;
/// So few unreadable changes are tried at every question. More are tried when the packs have changed.
const FEW_LACKING: usize = 8;

/// A commit that has a term.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub number: u32,
    pub in_message: Mentions,
    pub in_code: Mentions,
    /// That of its message, if that has the term.
    pub field: Field,
}

/// Postings by their key in the index.
#[derive(Default)]
struct Postings(HashMap<u64, Vec<Posting>>);

fn key(segment: u32, term: Term) -> u64 {
    u64::from(segment) << 32 | u64::from(term)
}

impl Postings {
    fn add(&mut self, Site { number, .. }: Site, field: Field, terms: Vec<(Term, Mentions)>) {
        for (term, mentions) in terms {
            let posting = Posting { offset: (number % SEGMENT) as u16, mentions, field };
            self.0.entry(key(number / SEGMENT, term)).or_default().push(posting);
        }
    }
}

/// A commit whose message is to be read.
struct Unread {
    commit: IndexedCommit,
    /// The commits that it is the exact inverse of, which its message may not name.
    inverse_of: Vec<Oid>,
}

impl Unread {
    fn field(&self) -> Field {
        match self.commit {
            IndexedCommit { only_merges: true, .. } => Field::Merge,
            IndexedCommit { announcement: None, .. } if self.inverse_of.is_empty() => Field::Change,
            _ => Field::Announced,
        }
    }

    /// The messages of the commits that it took back.
    fn took_back(&self, objects: &Objects, commit: &Commit) -> Vec<String> {
        let is_revert = self.commit.announcement.is_some_and(|said| said.kind == PrecedentKind::Revert);
        let targets = taken_back(objects, commit, is_revert, &self.inverse_of);
        if targets.len() > MOST_REVERTED {
            return Vec::new();
        }
        targets.into_iter().filter_map(|id| Some(objects.commit(id)?.message)).collect()
    }
}

fn of_messages(objects: &Objects, commits: &[Unread]) -> Postings {
    let mut postings = Postings::default();
    for unread in commits {
        let IndexedCommit { site, paths, .. } = &unread.commit;
        let Some(commit) = objects.commit(site.commit) else { continue };
        let terms = search_terms::of_message(&commit.message, paths, &unread.took_back(objects, &commit));
        postings.add(*site, unread.field(), terms);
    }
    postings
}

impl Index {
    fn file_postings(&self, Postings(postings): &Postings) {
        postings.iter().for_each(|(key, list)| self.cache.extend(&POSTINGS, key.to_le_bytes(), list));
    }

    /// Files the messages that are new since the last time. Returns whether the observer let it finish.
    pub fn file_messages(&self, objects: &Objects, observer: &Observer) -> bool {
        let (first, end) = (self.cache.get(&MESSAGES_FILED, "").unwrap_or(0), self.meta.next_number);
        if first == end {
            return true;
        }
        let chunks =
            (first / CHUNK..=end / CHUNK).flat_map(|chunk| self.cache.list(&COMMITS, chunk.to_le_bytes()));
        let unread = |commit: IndexedCommit| Unread {
            inverse_of: self.cache.list(&INVERSE_OF, commit.site.commit),
            commit,
        };
        let commits: Vec<_> = chunks.filter(|commit| commit.site.number >= first).map(unread).collect();
        let batch_of = |unread: &Unread| unread.commit.site.number / BATCH;
        let batches: Vec<_> = commits.chunk_by(|a, b| batch_of(a) == batch_of(b)).collect();
        let (jobs, mut read) = (Vec::from_iter(0..batches.len()), Vec::new());
        let work = |objects: &Objects, job: usize| of_messages(objects, batches[job]);
        let is_finished = parallel::run(&jobs, objects.with_cache(), work, |_, postings| {
            read.push(postings);
            batches.len() == 1 || observer.allows(Stage::ReadingMessages, read.len(), Some(batches.len()))
        });
        if is_finished {
            read.into_iter().for_each(|postings| self.file_postings(&postings));
            self.cache.put(&MESSAGES_FILED, "", &end);
        }
        is_finished
    }

    /// Files the code of the precedents that are new since the last time, or that have arrived since.
    /// Returns those whose change is not in this clone, or `None` if the observer stopped the work.
    pub fn file_code(&self, objects: &Objects, packs: u64, observer: &Observer) -> Option<Vec<Announced>> {
        let CodeFiled { up_to, mut lacking, packs: known } =
            self.cache.get(&CODE_FILED, "").unwrap_or_default();
        let before = lacking.len();
        let mut unread = self.announced_from(up_to);
        if before < FEW_LACKING || packs != known {
            unread.append(&mut lacking);
        }
        let verdicts = self.precedents(&objects.with_own_misses(), &unread, &self.roles, observer)?;
        let (mut postings, read) =
            (Postings::default(), HashSet::<_>::from_iter(verdicts.iter().map(|it| it.0)));
        for past in verdicts.into_iter().filter_map(|(_, verdict)| verdict.ok()) {
            postings.add(
                past.site,
                Field::Code,
                self.cache.get(&CODE_TERMS, past.site.commit).unwrap_or_default(),
            );
        }
        self.file_postings(&postings);
        lacking.extend(unread.into_iter().filter(|it| !read.contains(&it.site.commit)));
        if up_to != self.meta.next_number || lacking.len() != before || (before > 0 && packs != known) {
            self.cache.put(
                &CODE_FILED,
                "",
                &CodeFiled { up_to: self.meta.next_number, lacking: lacking.clone(), packs },
            );
        }
        Some(lacking)
    }

    /// The commits that have a term, on any branch, each once.
    pub fn occurrences(&self, term: Term) -> Vec<Occurrence> {
        let mut all = Vec::new();
        for segment in 0..=self.meta.next_number / SEGMENT {
            let postings = self.cache.list(&POSTINGS, key(segment, term).to_le_bytes());
            all.extend(postings.into_iter().map(|Posting { offset, mentions, field }| {
                let (number, none) = (segment * SEGMENT + u32::from(offset), Mentions::default());
                let (in_message, in_code) =
                    if field == Field::Code { (none, mentions) } else { (mentions, none) };
                Occurrence { number, in_message, in_code, field }
            }));
        }
        all.sort_by_key(|it| (it.number, it.field == Field::Code));
        all.dedup_by(|next, kept| {
            let is_same = next.number == kept.number;
            kept.in_code = if is_same { next.in_code } else { kept.in_code };
            is_same
        });
        all
    }
}
