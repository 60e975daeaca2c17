//! The commits that may have caused a failure. They are places to start reading, and no verdict.
//!
//! The names in a failure and the commits with like messages lead to a few [files](files). The commits
//! that wrote the [lines](lines) involved there are ranked together with those like messages.

mod files;
mod lines;

use std::collections::BTreeMap;

use serde::Serialize;

use self::files::Clues;
use self::lines::Involvement;
use super::focus::Target;
use super::precedent::name_releases;
use super::words::{Question, Tally, recency};
use crate::protocol::fold::Site;
use crate::protocol::oid::Oid;
use crate::protocol::text::some_of;
use crate::repository::index::schema::Field;
use crate::repository::memory::Memory;
use crate::{Grade, Precedent, Result, Shown};

/// So many commits are considered for their messages.
const BY_WORDS: usize = 200;

/// How far a search goes.
#[derive(Clone, Copy)]
pub struct Effort {
    files: usize,
    commits_per_file: usize,
    suspects: usize,
    names_releases: bool,
}

impl Effort {
    pub const ASKED: Self = Self { files: 6, commits_per_file: 300, suspects: 5, names_releases: true };
    /// A hook has little time, and should say little.
    pub const IN_A_HOOK: Self = Self { files: 2, commits_per_file: 40, suspects: 2, names_releases: false };
}

/// A commit that may have caused a failure.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Suspect {
    /// The commit. Its place is that of the code which brings it up.
    #[serde(flatten)]
    pub commit: Precedent,
    /// What it has to do with the failure, in a sentence.
    pub evidence: Shown,
}

struct Candidate {
    site: Site,
    /// The best share of the leading file's score among the files that it changed.
    file: f32,

    code: Involvement,
    first_path: String,
}

/// Sums up the kinds of evidence, each from 0 to about 1. `best` are the highest scores for a message and for code.
/// The weights are fitted to the causes of `cargo bench --bench answers`.
fn score(candidate: &Candidate, question: &Question, best: (f32, f32), newest: i64) -> f32 {
    let Candidate { site, code, file, .. } = candidate;
    let weighed = [
        (3.0, question.score_of_message(site.number) / best.0),
        (1.5, code.terms / best.1),
        (1.5, recency(site.time, newest, 1.0)),
        (1.0, code.functions.min(2.0)),
        (1.0, code.names.min(2.0)),
        (1.0, *file),
        (1.0, (1.0 + code.lines as f32).ln() / 5.0),
        (0.3, code.beside.min(1.0)),
    ];
    weighed.iter().map(|(weight, evidence)| weight * evidence).sum()
}

fn sentence(candidate: &Candidate, question: &Question) -> Option<String> {
    let code = &candidate.code;
    let verb = if code.functions + code.names > 0.0 { "wrote code of" } else { "changed" };
    let wrote = (!code.symbols.is_empty()).then(|| format!("it {verb} {}", some_of(code.symbols.iter())));
    let words = question.words_in_message(candidate.site.number);
    let mentions = (words.len() > 1 || (wrote.is_some() && !words.is_empty())).then(|| {
        format!("its message or paths have {}", words.iter().take(4).copied().collect::<Vec<_>>().join(", "))
    });
    let alike = (wrote.is_none() && mentions.is_none() && code.terms > 0.0)
        .then(|| "it wrote lines with the same words".to_owned());
    let parts: Vec<_> = [wrote, mentions, alike].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join(", and "))
}

pub fn find(memory: &Memory, target: &Target, effort: Effort) -> Result<Vec<Suspect>> {
    if target.error.is_empty() || !memory.repo.uses_precedents() {
        return Ok(Vec::new());
    }
    let question = Question::new(memory, &target.question)?;
    // Only the code of fixes is searched, which would put them before the commits that they mend.
    let by_message = |tally: &Tally, field| {
        (field != Field::Merge).then_some(tally.score_of_message).filter(|it| *it > 0.0)
    };
    let hits = question.best(memory, BY_WORDS, by_message);
    let clues = Clues::of(memory, target)?;
    let files = clues.rank_files(memory, &hits);
    let file_score = |paths: &[String]| {
        paths
            .iter()
            .filter_map(|path| files.iter().find(|(file, _)| file == path))
            .map(|it| it.1)
            .fold(0.0, f32::max)
    };

    let mut candidates: BTreeMap<Oid, Candidate> = BTreeMap::new();
    let mut add = |site: Site, paths: &[String], code: Involvement, file: f32| {
        let Some(first_path) = paths.iter().find(|path| memory.roles.of(path).is_source).cloned() else {
            return;
        };
        let new = || Candidate { site, file: file_score(paths), code: Involvement::default(), first_path };
        let candidate = candidates.entry(site.commit).or_insert_with(new);
        candidate.file = candidate.file.max(file);
        candidate.code.add(code);
    };
    for (file, score) in files.iter().take(effort.files) {
        log::debug!("the failure points at {file} with {score:.2}");
        for (commit, code) in lines::involvement(memory, file, &clues, &question, effort.commits_per_file) {
            add(commit.site, &commit.paths, code, *score);
        }
    }
    hits.iter().for_each(|hit| add(hit.commit.site, &hit.commit.paths, Involvement::default(), 0.0));

    let most = |of: &dyn Fn(&Candidate) -> f32| candidates.values().map(of).fold(f32::MIN_POSITIVE, f32::max);
    let best = (most(&|it| question.score_of_message(it.site.number)), most(&|it| it.code.terms));
    let newest = candidates.values().map(|candidate| candidate.site.time).max().unwrap_or_default();

    let mut ranked: Vec<_> =
        candidates.values().map(|candidate| (score(candidate, &question, best, newest), candidate)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut suspects = Vec::new();
    for (score, candidate) in ranked {
        let (commit, message) =
            (candidate.site.commit.short(), question.score_of_message(candidate.site.number));
        let Candidate { file, code, .. } = candidate;
        log::debug!(
            "{commit} scores {score:.2}: its message {message:.2}, its files {file:.2}, its code {:.2}",
            code.terms
        );
        let Some(evidence) = sentence(candidate, &question) else {
            log::debug!("{commit} is left out, as there is no evidence to show for it");
            continue;
        };
        let past = memory.past_change(candidate.site.commit)?;
        let (path, line) = candidate
            .code
            .place
            .clone()
            .map_or((candidate.first_path.clone(), None), |(path, line)| (path, Some(line)));
        let Some(commit) = Precedent::of(memory, &past, &path, line).filter(|_| memory.stands(&past)) else {
            continue;
        };
        // Which words a blocked message has would give away some of its text.
        let evidence =
            if commit.grade == Grade::Blocked { Shown::default() } else { Shown::screened(&evidence) };
        suspects.push(Suspect { commit, evidence });
        if suspects.len() == effort.suspects {
            break;
        }
    }
    if effort.names_releases {
        name_releases(memory, suspects.iter_mut().map(|it| &mut it.commit))?;
    }
    Ok(suspects)
}
