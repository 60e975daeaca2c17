//! The commits that may have caused a failure, by their scores. The weights are fitted to causes that are known:
//! those of `cargo bench --bench answers`, and those of users' reports.

use std::collections::BTreeMap;

use super::Effort;
use super::files::Clues;
use super::lines::{self, Involvement};
use crate::Result;
use crate::operations::select::focus::Target;
use crate::operations::select::words::{Question, Tally};
use crate::operations::select::writers::SWEEPING;
use crate::protocol::fold::Site;
use crate::protocol::oid::Oid;
use crate::repository::index::schema::{Field, IndexedCommit};
use crate::repository::memory::Memory;

/// So many commits are considered for their words alone, and the best so many of them point at their files.
const BY_WORDS: usize = 100;
const VOTERS: usize = 30;
const YEAR: f32 = 365.25 * 86_400.0;

pub struct Candidate {
    pub site: Site,
    pub code: Involvement,
    pub sources: Vec<String>,
    /// How likely it is beside the others, from 0 to 1.
    pub share: f32,
}

/// The highest scores among the candidates, against which each is measured.
struct Best {
    message: f32,
    changed: f32,
    written: f32,
    function: f32,
    time: i64,
}

/// The logarithm of the odds that a candidate is the cause, but for a constant.
fn score(candidate: &Candidate, question: &Question, best: &Best) -> f32 {
    let Candidate { site, code, sources, .. } = candidate;
    let weighed = [
        (2.9, question.score_of_message(site.number) / best.message),
        (3.1, code.changed / best.changed),
        (1.3, code.written / best.written),
        (2.5, code.function / best.function),
        (0.7, code.named.min(2.0)),
        (0.6, code.framed.min(2.0)),
        (-0.35, (0.05 + (best.time - site.time) as f32 / YEAR).ln()),
        (-0.5, (sources.len() as f32 / SWEEPING as f32).max(1.0).ln()),
    ];
    log::debug!("{} has the evidence {:.3?}", site.commit, weighed.map(|(_, evidence)| evidence));
    weighed.iter().map(|(weight, evidence)| weight * evidence).sum()
}

fn candidates(
    memory: &Memory,
    target: &Target,
    question: &Question,
    effort: Effort,
) -> Result<Vec<Candidate>> {
    let best = |most, score: fn(&Tally) -> f32| {
        let is_wanted =
            |tally: &Tally| tally.field != Field::Merge && memory.reachable.contains(tally.number);
        question
            .best(memory, most, |tally| Some(score(tally)).filter(|score| *score > 0.0 && is_wanted(tally)))
    };
    let clues = Clues::of(memory, target)?;
    let mut files = clues.rank_files(memory, question, &best(VOTERS, |tally| tally.score));

    let mut all: BTreeMap<Oid, Candidate> = BTreeMap::new();
    let mut add = |IndexedCommit { site, mut paths, .. }, code| {
        paths.retain(|path| memory.roles.of(path).is_source);
        if !paths.is_empty() {
            let new = Candidate { site, code: Involvement::default(), sources: paths, share: 0.0 };
            all.entry(site.commit).or_insert(new).code.add(code);
        }
    };
    files.truncate(effort.files);
    for (commit, code) in lines::involvement(memory, &files, &clues, question, effort.commits_per_file) {
        add(commit, code);
    }
    // The index has only the code of fixes, which would put them before the commits that they mend.
    best(BY_WORDS, |tally| tally.score_of_message)
        .into_iter()
        .for_each(|hit| add(hit.commit, Involvement::default()));
    Ok(all.into_values().collect())
}

/// The likeliest first.
pub fn ranked(
    memory: &Memory,
    target: &Target,
    question: &Question,
    effort: Effort,
) -> Result<Vec<Candidate>> {
    let mut all = candidates(memory, target, question, effort)?;
    let most = |of: &dyn Fn(&Candidate) -> f32| all.iter().map(of).fold(f32::MIN_POSITIVE, f32::max);
    let best = Best {
        message: most(&|it| question.score_of_message(it.site.number)),
        changed: most(&|it| it.code.changed),
        written: most(&|it| it.code.written),
        function: most(&|it| it.code.function),
        time: all.iter().map(|it| it.site.time).max().unwrap_or_default(),
    };
    all.iter_mut().for_each(|it| it.share = score(it, question, &best).exp());
    let sum: f32 = all.iter().map(|it| it.share).sum();
    all.iter_mut().for_each(|it| it.share /= sum);
    all.sort_by(|a, b| b.share.total_cmp(&a.share));
    Ok(all)
}
