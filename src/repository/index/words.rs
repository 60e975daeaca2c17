//! The commits by the terms of their messages and paths.
//!
//! A gate needs none of this, so it is read by `git scars index`, or at the first question in words.
//! Commits are filed in segments, so that a new one rewrites only short lists.

use std::collections::{BTreeSet, HashMap};

use super::Index;
use super::log::CHUNK;
use super::schema::{COMMITS, IndexedCommit, POSTINGS, Posting, WORDS_READ};
use crate::analysis::precedent::announcement::without_forge_subject;
use crate::analysis::words::terms::{self, Term};
use crate::protocol::record::split_trailer;
use crate::protocol::text::start_of;
use crate::repository::git::Objects;
use crate::repository::parallel;
use crate::repository::progress::{Observer, Stage};

const SEGMENT: u32 = 8192;
/// A thread reads this many commits at a time. It divides a segment.
const BATCH: u32 = 2048;
/// A subject says what a commit is about, so its words count this many times.
const SUBJECT: f32 = 3.0;
/// The constants of BM25: how soon repeating a term stops counting, how much length does, and a usual length.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.6;
const USUAL_LENGTH: f32 = 70.0;
/// What a message is about shows in its start.
const LONGEST_MESSAGE: usize = 8000;
const MOST_PATHS: usize = 20;

/// A commit that has a term.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub number: u32,
    /// From 0 to 1.
    pub strength: f32,
    pub is_announced: bool,
}

fn key(segment: u32, term: Term) -> [u8; 8] {
    (u64::from(segment) << 32 | u64::from(term)).to_le_bytes()
}

/// Trailers such as `Signed-off-by` name people, and records are found as records.
fn is_about_the_change(line: &&str) -> bool {
    !split_trailer(line)
        .is_some_and(|(key, _)| key.contains('-') || crate::protocol::record::is_record_key(key))
}

fn counts(message: &str, paths: &[String]) -> HashMap<Term, f32> {
    let (mut counts, message) = (HashMap::new(), start_of(without_forge_subject(message), LONGEST_MESSAGE));
    let mut lines = message.lines();
    terms::read(lines.next().unwrap_or_default(), |term| *counts.entry(term).or_default() += SUBJECT);
    for line in lines.filter(is_about_the_change) {
        terms::read(line, |term| *counts.entry(term).or_default() += 1.0);
    }
    let mut in_paths = BTreeSet::new();
    paths.iter().take(MOST_PATHS).for_each(|path| terms::read(path, |term| _ = in_paths.insert(term)));
    in_paths.into_iter().for_each(|term| *counts.entry(term).or_default() += 1.0);
    counts
}

fn postings(objects: &Objects, commits: &[IndexedCommit]) -> HashMap<Term, Vec<Posting>> {
    let mut postings = HashMap::<_, Vec<_>>::new();
    for indexed in commits {
        let Some(commit) = objects.commit(indexed.site.commit) else { continue };
        let counts = counts(&commit.message, &indexed.paths);
        let damping = SATURATION
            * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * counts.values().sum::<f32>() / USUAL_LENGTH);
        for (term, count) in counts {
            postings.entry(term).or_default().push(Posting {
                offset: (indexed.site.number % SEGMENT) as u16,
                strength: (255.0 * count / (count + damping)) as u8,
                is_announced: indexed.announcement.is_some(),
            });
        }
    }
    postings
}

impl Index {
    /// Files the commits that are new since the last time. Returns whether the observer let it finish.
    pub fn read_words(&self, objects: &Objects, observer: &Observer) -> bool {
        let (first, end) = (self.cache.get(&WORDS_READ, "").unwrap_or(0), self.meta.next_number);
        if first == end {
            return true;
        }
        let chunks =
            (first / CHUNK..=end / CHUNK).flat_map(|chunk| self.cache.list(&COMMITS, chunk.to_le_bytes()));
        let commits: Vec<_> = chunks.filter(|commit| commit.site.number >= first).collect();
        let batches: Vec<_> =
            commits.chunk_by(|a, b| a.site.number / BATCH == b.site.number / BATCH).collect();
        let (jobs, mut read) = (Vec::from_iter(0..batches.len()), Vec::new());
        let work = |objects: &Objects, job: usize| postings(objects, batches[job]);
        let is_finished = parallel::run(&jobs, objects.with_cache(), work, |job, postings| {
            read.push((batches[job][0].site.number / SEGMENT, postings));
            batches.len() == 1 || observer.allows(Stage::ReadingMessages, read.len(), Some(batches.len()))
        });
        if is_finished {
            for (segment, postings) in read {
                postings
                    .iter()
                    .for_each(|(term, list)| self.cache.extend(&POSTINGS, key(segment, *term), list));
            }
            self.cache.put(&WORDS_READ, "", &end);
        }
        is_finished
    }

    /// The commits that have a term, on any branch.
    pub fn occurrences(&self, term: Term) -> Vec<Occurrence> {
        let mut all = Vec::new();
        for segment in 0..=self.meta.next_number / SEGMENT {
            all.extend(self.cache.list(&POSTINGS, key(segment, term)).into_iter().map(|posting| {
                Occurrence {
                    number: segment * SEGMENT + u32::from(posting.offset),
                    strength: f32::from(posting.strength) / 255.0,
                    is_announced: posting.is_announced,
                }
            }));
        }
        all
    }
}
