//! The names in a failure, and the files that it is likeliest to be in.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::analysis::words::terms;
use crate::operations::select::focus::Target;
use crate::operations::select::words::{Hit, Tally};
use crate::protocol::digest::symbols::short_name;
use crate::repository::memory::Memory;

const MOST_NAMES: usize = 24;
/// A name in more files than this is plumbing.
const EVERYWHERE: usize = 40;
/// The commits with the most like messages point at their files.
const VOTING_COMMITS: usize = 30;
/// Each frame counts for this much of the one before it.
const PER_FRAME: f32 = 0.85;
/// What a file of the trace, a name and a like message give to a file's score.
const OF_TRACE: f32 = 0.6;
const OF_NAME: f32 = 1.0;
const OF_MESSAGES: f32 = 1.5;

/// A function or another identifier that a failure has.
pub struct Name {
    pub text: String,
    /// From 0 to 1. It is less for a frame further from the failure, and for a name that many files use.
    pub weight: f32,
    /// How often each source file has it.
    files: BTreeMap<String, usize>,
}

pub struct Clues<'t> {
    pub names: Vec<Name>,
    pub target: &'t Target,
}

/// The functions of the trace, from the failure outwards, and then the other identifiers.
fn names_in(target: &Target) -> Vec<(&str, f32)> {
    let frames: Vec<_> = target.symbols.iter().map(|name| short_name(name)).collect();
    let frames = frames.into_iter().zip(std::iter::successors(Some(1.0), |weight| Some(weight * PER_FRAME)));
    let is_called = |word: &str| {
        target.question.text().contains(&format!("{word}()"))
            || target.question.text().contains(&format!("`{word}`"))
    };
    let identifiers =
        terms::words(target.question.text()).filter(|word| terms::is_identifier(word) || is_called(word));
    let mut seen = BTreeSet::new();
    let names = frames
        .chain(identifiers.map(|word| (word, 1.0)))
        .filter(|(name, _)| name.len() > 2 && seen.insert(*name));
    names.take(MOST_NAMES).collect()
}

impl<'t> Clues<'t> {
    pub fn of(memory: &Memory, target: &'t Target) -> Result<Self> {
        let named = names_in(target);
        let mut names: Vec<_> = named
            .iter()
            .map(|(text, weight)| Name { text: (*text).to_owned(), weight: *weight, files: BTreeMap::new() })
            .collect();
        if !names.is_empty() {
            let texts: Vec<_> = named.iter().map(|(text, _)| (*text).to_owned()).collect();
            let lines = memory.repo.git.lines_with(memory.present.side, &texts)?;
            for (file, line) in lines.iter().filter(|(file, _)| memory.roles.of(file).is_source) {
                for word in terms::words(line) {
                    if let Some(name) = names.iter_mut().find(|name| name.text == word) {
                        *name.files.entry(file.clone()).or_default() += 1;
                    }
                }
            }
        }
        names.retain(|name| (1..=EVERYWHERE).contains(&name.files.len()));
        names.iter_mut().for_each(|name| name.weight /= (name.files.len() as f32 / 2.0).max(1.0).sqrt());
        Ok(Self { names, target })
    }

    /// The source files that have to do with the failure, the likeliest first, each with its share of the best score.
    pub fn rank_files(&self, memory: &Memory, hits: &[Hit]) -> Vec<(String, f32)> {
        let mut scores: BTreeMap<String, f32> = BTreeMap::new();
        for name in &self.names {
            let most = name.files.values().max().copied().unwrap_or(1) as f32;
            for (file, times) in &name.files {
                // A header only declares what other files do.
                let share = (*times as f32 / most).sqrt() * if file.ends_with(".h") { 0.4 } else { 1.0 };
                *scores.entry(file.clone()).or_default() += OF_NAME * name.weight * share;
            }
        }
        for place in &self.target.places {
            *scores.entry(place.as_str().to_owned()).or_default() += OF_TRACE;
        }
        let mut votes: BTreeMap<String, f32> = BTreeMap::new();
        for Hit { commit, tally: Tally { score_of_message: score, .. } } in hits.iter().take(VOTING_COMMITS) {
            let sources: Vec<_> =
                commit.paths.iter().filter(|path| memory.roles.of(path).is_source).collect();
            for file in sources.iter().flat_map(|path| memory.follow(path, Some(commit.site.number))) {
                *votes.entry(file).or_default() += score * score / (sources.len() as f32).sqrt();
            }
        }
        let most_votes = votes.values().copied().fold(f32::MIN_POSITIVE, f32::max);
        votes
            .into_iter()
            .for_each(|(file, votes)| *scores.entry(file).or_default() += OF_MESSAGES * votes / most_votes);

        let mut files: Vec<_> = scores
            .into_iter()
            .filter(|(file, _)| memory.roles.of(file).is_source && memory.exists(file))
            .collect();
        files.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = files.first().map_or(1.0, |(_, score)| *score);
        files.into_iter().map(|(file, score)| (file, score / best)).collect()
    }
}
