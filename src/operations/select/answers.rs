//! The commits that answer a question in words, in their order, and how sure each is.
//!
//! The constants are fitted with `cargo bench --bench answers`.

use std::collections::{HashMap, HashSet};

use super::fit::{Confidence, Fit};
use super::focus::Target;
use super::literal;
use super::nearness::{Nearness, nearness};
use super::words::{Hit, Question, Tally, recency};
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::analysis::precedent::lexicon::{BUILT_IN, Class};
use crate::analysis::precedent::{WIDEST_TENTATIVE, search_terms, subject};
use crate::analysis::words::terms;
use crate::protocol::format::message;
use crate::protocol::format::revert::Graph;
use crate::protocol::oid::Oid;
use crate::repository::index::schema::{Field, IndexedCommit};
use crate::repository::memory::Memory;
use crate::{Result, Shown};

/// From this [fit](Question::fit) on, an answer is confident. Few questions about another project reach it.
const FITS: f32 = 0.48;
/// From this one on it is highly so, if the next answer has at most [`CLOSE_BEHIND`] of its score.
const FITS_WELL: f32 = 0.55;
const CLOSE_BEHIND: f32 = 0.8;
/// What it takes for a commit that is [far](Nearness::Far) from a failure.
const FITS_FROM_AFAR: f32 = 0.7;
/// With no more than [`FEW_WORDS`] in common, those have to be this share of the question.
const MOST_OF_IT: f32 = 0.5;
const FEW_WORDS: usize = 2;
/// An answer with less than this share of the best score is seldom the right one.
const BEHIND: f32 = 0.65;
/// The list ends below this share.
const FAR_BEHIND: f32 = 0.35;

/// The list of commits that are read for a phrase is this many times shorter than that for words.
const SHORTER_FOR_PHRASES: usize = 5;

/// What a score is multiplied by. A memory is for old lessons, so being recent counts little.
const IF_RECENT: f32 = 1.3;
const HALF_LIFE_IN_YEARS: f32 = 1.0;
const IF_PLAINLY_ANNOUNCED: f32 = 1.3;
/// More than this would win questions about reverts at the cost of those about fixes.
const IF_REVERT: f32 = 1.4;
/// For another change of the sources. Its code is not searched, so its words have to count for more.
const IF_OTHER_CHANGE: f32 = 1.2;
/// The commits that it brings in say it better.
const IF_MERGE: f32 = 0.9;
const IF_IN_PLACE: f32 = 1.5;
/// For a commit that removes or stops something, where the question is why that is gone.
const IF_ENDING: f32 = 1.5;

/// A commit that may answer a question.
#[derive(Clone)]
pub struct Answer {
    pub commit: Oid,
    pub fit: Fit,
    /// Whether it has all that was asked for. `why` then gives it whatever became of it.
    pub is_full: bool,
    /// Whether it shares enough to be brought up where nobody asked.
    pub is_worth_telling: bool,
    score: f32,
    fits_well: bool,
}

impl Answer {
    /// One that was found by its place, and not by words. It rivals any of those.
    pub fn at_a_line(commit: Oid, place: &str, confidence: Confidence) -> Self {
        let fit = Fit { confidence, matched: vec![Shown::screened(place)] };
        Self { commit, fit, is_full: false, is_worth_telling: true, score: f32::MAX, fits_well: false }
    }

    /// Whether another answer scores about as well.
    pub fn is_rivalled_by(&self, other: &Self) -> bool {
        other.score > self.score * CLOSE_BEHIND
    }

    /// How it fits as the first of a list, ahead of this other answer.
    pub fn fit_ahead_of(&self, next: Option<&Self>) -> Fit {
        let leads = self.fits_well && !next.is_some_and(|next| self.is_rivalled_by(next));
        Fit { confidence: if leads { Confidence::High } else { self.fit.confidence }, ..self.fit.clone() }
    }
}

/// What counts for a commit besides its words.
struct Standing<'t, 'r> {
    memory: &'t Memory<'r>,
    target: &'t Target,
    newest: i64,
    endings: HashSet<u32>,
}

impl Standing<'_, '_> {
    fn of(&self, Hit { commit, .. }: &Hit) -> f32 {
        let kind = match commit.announcement {
            Some(said) if said.kind == PrecedentKind::Revert => IF_REVERT,
            Some(said) if said.is_explicit || said.names_culprit => IF_PLAINLY_ANNOUNCED,
            None if commit.only_merges => IF_MERGE,
            None if commit.paths.iter().any(|path| self.memory.roles.of(path).is_source) => IF_OTHER_CHANGE,
            _ => 1.0,
        };
        let is_named = |path: &String| self.target.places.iter().any(|place| place.covers(path));
        let mut today = commit.paths.iter().flat_map(|path| self.memory.names_here(path, commit.site.number));
        let is_in_place = commit.paths.iter().any(is_named)
            || (!self.target.frames.all.is_empty() && today.any(|it| is_named(&it)));
        let age = 1.0 + (IF_RECENT - 1.0) * recency(commit.site.time, self.newest, HALF_LIFE_IN_YEARS);
        let bonuses = [(is_in_place, IF_IN_PLACE), (self.endings.contains(&commit.site.number), IF_ENDING)];
        kind * age * bonuses.iter().filter(|(holds, _)| *holds).map(|(_, bonus)| bonus).product::<f32>()
    }
}

fn answer(question: &Question, hit: &Hit, (score, best): (f32, f32), nearness: Nearness) -> Option<Answer> {
    let (commit, fit) = (hit.commit.site.commit, question.fit(&hit.tally));
    let is_full = question.is_answered_in_full(&hit.tally) && nearness != Nearness::Unrelated;
    let telling: Vec<_> = question.shared(&hit.tally).filter(|it| !it.is_stock).collect();
    log::debug!(
        "{} scores {score:.2}, of that {:.2} for its words, which fit {fit:.2}",
        commit.short(),
        hit.tally.score
    );
    if !is_full && (telling.is_empty() || score < best * FAR_BEHIND) {
        return None;
    }
    // One everyday word in common is chance.
    let is_telling = telling.len() > 1 || telling.iter().any(|it| it.is_name);
    let is_enough = telling.len() > FEW_WORDS || question.coverage(&hit.tally) >= MOST_OF_IT;
    let least_fit = match nearness {
        Nearness::Unrelated => f32::INFINITY,
        Nearness::Far => FITS_FROM_AFAR,
        Nearness::InPlace | Nearness::Near => FITS,
    };
    let fits = is_telling && is_enough && fit >= least_fit && score >= best * BEHIND;
    let confidence = if fits || is_full { Confidence::Medium } else { Confidence::Low };
    let worth_showing = question.shared(&hit.tally).filter(|it| !it.is_stock || is_full);
    let matched = question.wording.words_of(worth_showing).into_iter().map(Shown::screened).collect();
    Some(Answer {
        commit,
        fit: Fit { confidence, matched },
        is_full,
        is_worth_telling: fits,
        score,
        fits_well: fits && nearness == Nearness::Near && fit >= FITS_WELL,
    })
}

/// The answer, and after the merge of a pull request that was asked for, the commits that it brought in.
fn with_merged(memory: &Memory, answer: Answer) -> Vec<Answer> {
    let parents = answer.is_full.then(|| memory.objects.commit(answer.commit)).flatten().map(|it| it.parents);
    let merged = match parents.as_deref() {
        Some([main_line, branch]) => memory.objects.between(*main_line, *branch),
        _ => Vec::new(),
    };
    let fit = Fit { confidence: Confidence::Medium, ..answer.fit.clone() };
    let parts = merged.into_iter().map(|commit| Answer { commit, fit: fit.clone(), score: 0.0, ..answer });
    [answer.clone()].into_iter().chain(parts).collect()
}

/// Puts the commits that the question names first, and then those that have it letter for letter.
fn with_literal(
    memory: &Memory,
    question: &Question,
    mut ranked: Vec<Answer>,
    most: usize,
) -> Result<Vec<Answer>> {
    let text = question.wording.text();
    let literal = |commit, words: &str, confidence| Answer {
        commit,
        fit: Fit { confidence, matched: vec![Shown::screened(words)] },
        is_full: true,
        is_worth_telling: true,
        score: 0.0,
        fits_well: false,
    };
    let (named, mut with_phrase) =
        (literal::named(memory, text)?, literal::with_phrase(memory, question, most / SHORTER_FOR_PHRASES)?);
    // Beside these, one word in common is a scrap of the question.
    if !with_phrase.is_empty() || named.iter().any(|(_, name)| *name == text) {
        let is_scrap = |answer: &Answer| matches!(&answer.fit.matched[..], [word] if word.len() < text.len());
        ranked.retain(|answer| !is_scrap(answer));
    }
    let mut all: Vec<_> =
        named.into_iter().map(|(commit, name)| literal(commit, name, Confidence::High)).collect();
    // Those that the terms have found too keep their order and their confidence.
    let ranks: HashMap<_, _> =
        ranked.iter().enumerate().map(|(rank, answer)| (answer.commit, rank)).collect();
    with_phrase.sort_by_key(|(commit, is_in_subject)| {
        (!is_in_subject, ranks.get(commit).copied().unwrap_or(usize::MAX))
    });
    for (commit, _) in with_phrase {
        let known =
            ranks.get(&commit).map(|rank| &ranked[*rank]).filter(|it| it.fit.confidence > Confidence::Low);
        let whole = literal(commit, text, Confidence::Medium);
        all.push(known.map_or(whole.clone(), |known| Answer { fit: whole.fit, ..known.clone() }));
    }
    all.extend(ranked);
    if terms::issue_number(text).is_some() {
        return Ok(all.into_iter().flat_map(|answer| with_merged(memory, answer)).collect());
    }
    Ok(all)
}

/// Which commits may answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Among {
    /// Fixes and reverts.
    Precedents,
    /// Also the small changes that came with a test, as many a fix of a reported bug does not call itself one.
    PossibleFixes,
    AllCommits,
}

/// Whether a commit that announces no fix is small enough to be one, and says nothing against that.
pub fn may_be_a_fix(memory: &Memory, commit: &IndexedCommit) -> bool {
    let sources = commit.paths.iter().filter(|path| memory.roles.of(path).is_source).count();
    let is_other_work =
        |text: &str| subject::adds_feature(text) || subject::is_chore(text) || subject::only_tidies(text);
    (1..=WIDEST_TENTATIVE).contains(&sources)
        && memory
            .objects
            .commit(commit.site.commit)
            .is_some_and(|it| !is_other_work(message::subject(&it.message)))
}

/// The answers among the `most` commits with the best words, the confident ones first.
pub fn ranked(
    memory: &Memory,
    question: &Question,
    target: &Target,
    most: usize,
    among: Among,
) -> Result<Vec<Answer>> {
    let wanted = |tally: &Tally| match (tally.field, among) {
        (Field::Code | Field::Announced, _)
        | (Field::Change, Among::PossibleFixes)
        | (_, Among::AllCommits) => Some(tally.score),
        _ => None,
    };
    let mut hits = question.best(memory, most, wanted);
    if among == Among::PossibleFixes {
        let is_tested = |hit: &Hit| hit.commit.paths.iter().any(|path| memory.roles.of(path).is_test);
        hits.retain(|hit| {
            hit.commit.announcement.is_some() || (is_tested(hit) && may_be_a_fix(memory, &hit.commit))
        });
    }
    let any_commit = among == Among::AllCommits;
    let asks_for_ending =
        any_commit && BUILT_IN.classes(&target.question.text().to_lowercase()).has(Class::Ending);
    let endings = if asks_for_ending { memory.occurrences(search_terms::ending()) } else { Vec::new() };
    // The fixes of other branches are the likelier, the sooner they followed this checkout.
    let head_time = || Some(memory.objects.commit(memory.tips.head?)?.time);
    let standing = Standing {
        memory,
        target,
        newest: head_time()
            .filter(|_| among == Among::PossibleFixes)
            .or(hits.iter().map(|hit| hit.commit.site.time).max())
            .unwrap_or_default(),
        endings: endings.into_iter().map(|it| it.number).collect(),
    };
    let mut scored: Vec<_> = hits.iter().map(|hit| (hit.tally.score * standing.of(hit), hit)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = scored.first().map_or(0.0, |(score, _)| *score);
    log::debug!("a confident answer fits {FITS} and scores {:.2}, or has every word", best * BEHIND);
    let mut answers: Vec<_> = scored
        .into_iter()
        .filter_map(|(score, hit)| {
            answer(question, hit, (score, best), nearness(memory, target, question, hit))
        })
        .collect();
    answers.sort_by_key(|answer| answer.fit.confidence == Confidence::Low);
    if any_commit { with_literal(memory, question, answers, most) } else { Ok(answers) }
}
