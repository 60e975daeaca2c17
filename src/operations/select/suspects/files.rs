//! The names in a failure, and the files that it is likeliest to be in.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::analysis::failure::Frame;
use crate::analysis::words::terms;
use crate::operations::select::focus::Target;
use crate::operations::select::words::{Hit, Question};
use crate::protocol::digest::symbols::short_name;
use crate::repository::memory::Memory;

const MOST_NAMES: usize = 24;
/// A name in more files than this is plumbing.
const EVERYWHERE: usize = 40;
/// Each frame counts for this much of the one before it.
const PER_FRAME: f32 = 0.85;
/// What a place that stands in no trace counts for, beside the innermost frame.
const MENTIONED: f32 = 0.5;
/// What a frame, the names, the like commits and the words of its own path give to a file's score.
const OF_FRAME: f32 = 1.0;
const OF_NAMES: f32 = 1.5;
const OF_COMMITS: f32 = 1.5;
const OF_PATH: f32 = 0.7;

/// A function or another identifier that a failure has.
struct Name {
    text: String,
    /// From 0 to 1. It is less for a frame further from the failure, and for a name that many files use.
    weight: f32,
    /// How often each source file has it.
    files: BTreeMap<String, usize>,
}

pub struct Clues<'t> {
    names: Vec<Name>,
    target: &'t Target,
}

fn nearness() -> impl Iterator<Item = f32> {
    std::iter::successors(Some(1.0), |weight| Some(weight * PER_FRAME))
}

/// The functions of the trace, from the failure outwards, and then the other identifiers.
fn names_in(target: &Target) -> Vec<Name> {
    let text = target.question.text();
    let frames = target.symbols.iter().map(|name| short_name(name)).zip(nearness());
    let is_code = |word: &&str| {
        terms::is_identifier(word) || text.contains(&format!("{word}(")) || text.contains(&format!("{word}`"))
    };
    let mut seen = BTreeSet::new();
    let all = frames.chain(terms::words(text).filter(is_code).map(|word| (word, 1.0)));
    let names = all.filter(|(name, _)| name.len() > 2 && seen.insert(*name)).take(MOST_NAMES);
    names.map(|(text, weight)| Name { text: text.to_owned(), weight, files: BTreeMap::new() }).collect()
}

/// Adds some scores to the files, so that the best of them gives `weight`, or less if it is below `least_best`.
fn add_scaled(scores: &mut BTreeMap<String, f32>, more: BTreeMap<String, f32>, weight: f32, least_best: f32) {
    let best = more.values().copied().fold(least_best, f32::max);
    more.into_iter().for_each(|(file, score)| *scores.entry(file).or_default() += weight * score / best);
}

impl<'t> Clues<'t> {
    pub fn of(memory: &Memory, target: &'t Target) -> Result<Self> {
        let mut names = names_in(target);
        let texts: Vec<_> = names.iter().map(|name| name.text.clone()).collect();
        let lines = memory.repo.git.lines_with(memory.present.side, &texts)?;
        for of_file in
            lines.chunk_by(|a, b| a.0 == b.0).filter(|lines| memory.roles.of(&lines[0].0).is_source)
        {
            for word in of_file.iter().flat_map(|(_, line)| terms::words(line)) {
                if let Some(name) = names.iter_mut().find(|name| name.text == word) {
                    *name.files.entry(of_file[0].0.clone()).or_default() += 1;
                }
            }
        }
        names.retain(|name| (1..=EVERYWHERE).contains(&name.files.len()));
        names.iter_mut().for_each(|name| name.weight /= (name.files.len() as f32 / 2.0).max(1.0).sqrt());
        Ok(Self { names, target })
    }

    pub fn weight_of(&self, name: &str) -> f32 {
        self.names.iter().find(|it| it.text == name).map_or(0.0, |it| it.weight)
    }

    /// The frames in a file, each with how near it is to the failure, from 0 to 1.
    pub fn frames_in(&self, file: &str) -> impl Iterator<Item = (&Frame, f32)> {
        let all = self.target.frames.all.iter().zip(nearness()).filter(move |(it, _)| it.file == file);
        all.map(|(it, nearness)| {
            (&it.frame, if it.trace.is_some() { nearness } else { nearness * MENTIONED })
        })
    }

    fn by_names(&self) -> BTreeMap<String, f32> {
        let mut scores = BTreeMap::new();
        for name in &self.names {
            let most = name.files.values().max().copied().unwrap_or(1) as f32;
            for (file, times) in &name.files {
                // A header only declares what other files do.
                let share = (*times as f32 / most).sqrt() * if file.ends_with(".h") { 0.4 } else { 1.0 };
                *scores.entry(file.clone()).or_default() += name.weight * share;
            }
        }
        scores
    }

    /// The source files that have to do with the failure, the likeliest first, each with its share of the best score.
    /// The commits with like words, `hits`, vote for theirs.
    pub fn rank_files(&self, memory: &Memory, question: &Question, hits: &[Hit]) -> Vec<(String, f32)> {
        let (mut scores, mut votes) = (BTreeMap::new(), BTreeMap::new());
        for Hit { commit, tally } in hits {
            let sources: Vec<_> =
                commit.paths.iter().filter(|path| memory.roles.of(path).is_source).collect();
            for file in sources.iter().flat_map(|path| memory.follow(path, Some(commit.site.number))) {
                *votes.entry(file).or_default() += tally.score * tally.score / (sources.len() as f32).sqrt();
            }
        }
        add_scaled(&mut scores, votes, OF_COMMITS, f32::MIN_POSITIVE);
        add_scaled(&mut scores, self.by_names(), OF_NAMES, OF_NAMES);
        for file in self.target.places.iter().map(|place| place.as_str()) {
            let nearest = self.frames_in(file).map(|(_, nearness)| nearness).reduce(f32::max);
            *scores.entry(file.to_owned()).or_default() += OF_FRAME * nearest.unwrap_or(1.0);
        }
        scores.retain(|file, _| memory.roles.of(file).is_source && memory.exists(file));
        let heaviest = question.terms.first().map_or(1.0, |term| term.weight);
        for (file, score) in &mut scores {
            let own = terms::of_text(file.rsplit_once('.').map_or(file, |(stem, _)| stem));
            let shared = question.terms.iter().filter(|it| own.contains(&it.asked.term));
            *score += OF_PATH * shared.map(|it| it.weight).sum::<f32>() / heaviest;
        }
        let mut files = Vec::from_iter(scores);
        files.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = files.first().map_or(1.0, |(_, score)| *score);
        files.into_iter().map(|(file, score)| (file, score / best)).collect()
    }
}
