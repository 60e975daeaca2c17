//! The fixes of a failure that another branch or a later release has, and this checkout lacks.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::answers::Answer;
use super::fit::Confidence;
use super::focus::Target;
use crate::analysis::code::before_or_after::{Tally, Version};
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::code::footprint::has;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::references;
use crate::protocol::fold::Ancestry;
use crate::protocol::format::message;
use crate::protocol::oid::Oid;
use crate::repository::copies::Copies;
use crate::repository::git::Commit;
use crate::repository::index::schema::{ANNOUNCED_AT, REVERTED_BY};
use crate::repository::memory::Memory;
use crate::{Result, Shown};

/// Of the fixes at the line that failed, the later ones are seldom about this failure.
const MOST_AT_THE_LINE: usize = 2;

/// Where a fix is that this checkout lacks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Elsewhere {
    /// A branch that has it, unless only tags do.
    pub branch: Option<Shown>,
    /// The command that takes it.
    pub command: String,
}

fn head(memory: &Memory) -> Option<u32> {
    memory.index.number(memory.tips.head?)
}

fn descends_from_head(memory: &Memory, commit: Oid) -> bool {
    memory.index.number(commit).zip(head(memory)).is_some_and(|(own, head)| memory.index.reaches(own, head))
}

/// The answers without those of other branches that this one has a copy of. Of the copies on several other
/// branches, the one that was made for this branch stands for all, or else the first.
pub fn without_copies(memory: &Memory, answers: Vec<Answer>) -> Vec<Answer> {
    if answers.iter().all(|answer| memory.is_reachable(answer.commit)) {
        return answers;
    }
    let commits = answers.iter().filter_map(|answer| memory.objects.commit(answer.commit));
    let (mut own, mut others): (Vec<_>, Vec<_>) = commits.partition(|commit| memory.is_reachable(commit.id));
    own.sort_by_key(|commit| Reverse(commit.time));
    let copies = Copies::among(&memory.objects, &own);
    others.sort_by_key(|commit| (!descends_from_head(memory, commit.id), commit.time, commit.id));
    let mut seen = HashSet::new();
    let is_first = |commit: &&Commit| {
        seen.insert((references::title(message::subject(&commit.message)), commit.author_time))
    };
    let lacked: HashSet<_> =
        others.iter().filter(|commit| !copies.include(commit)).filter(is_first).map(|it| it.id).collect();
    answers.into_iter().filter(|it| memory.is_reachable(it.commit) || lacked.contains(&it.commit)).collect()
}

/// Whether the files here are as before a change or as after it. `None` if none of them is here.
fn version_here(memory: &Memory, past: &PastChange) -> Option<Version> {
    let (mut tally, mut is_here) = (Tally::default(), false);
    for footprint in past.files.iter().map(|file| &file.footprint) {
        let lines = memory.text(&footprint.path).map(|source| FileLines::new(&footprint.path, &source));
        is_here |= lines.is_some();
        tally.add(footprint, lines.as_ref());
    }
    is_here.then(|| tally.version())
}

/// Why this checkout does not need a commit of another branch, if it does not.
fn why_not_needed(memory: &Memory, commit: &Commit, past: &PastChange) -> Option<&'static str> {
    let is_searched = |id| memory.index.number(id).is_some_and(|number| memory.is_searched(number));
    let (culprits, version) = (memory.objects.culprits(commit), version_here(memory, past));
    let has_culprit = culprits.iter().any(|culprit| memory.is_reachable(culprit.id));
    let head_time = memory.tips.head.and_then(|head| memory.objects.commit(head)).map_or(0, |head| head.time);
    let reverts = memory.index.cache.list(&REVERTED_BY, commit.id);
    match version {
        _ if reverts.iter().any(|claim| is_searched(claim.revert)) => Some("it was reverted"),
        Some(Version::After) => Some("this checkout has its lines"),
        Some(Version::Before) => None,
        _ if has_culprit => None,
        None => Some("this checkout has none of its files"),
        _ if !culprits.is_empty() => Some("this checkout lacks the commit that it blames"),
        _ if commit.time < head_time => Some("it is older than this checkout, whose code is another"),
        _ => None,
    }
}

/// Where a commit of another branch is, if this checkout needs it.
pub fn find(memory: &Memory, past: &PastChange) -> Result<Option<Elsewhere>> {
    let commit = memory.objects.require(past.site.commit)?;
    let read = past.files.is_empty().then(|| memory.with_footprints(&commit));
    if let Some(reason) = why_not_needed(memory, &commit, read.as_ref().unwrap_or(past)) {
        log::debug!("{} of another branch is left out, as {reason}", commit.id.short());
        return Ok(None);
    }
    let has_it =
        |tip: &Oid| memory.index.number(*tip).is_some_and(|tip| memory.index.reaches(tip, past.site.number));
    let branches = memory.repo.git.all_branches()?.into_iter().filter(|(_, tip)| has_it(tip));
    let is_main =
        |name: &str| ["main", "master", "trunk", "develop"].contains(&crate::protocol::path::file_name(name));
    let branch = branches.map(|(name, _)| name).min_by_key(|name| (!is_main(name), name.len()));
    let main_line = if commit.parents.len() > 1 { " -m 1" } else { "" };
    Ok(Some(Elsewhere {
        branch: branch.as_deref().map(Shown::screened),
        command: format!("git cherry-pick -x{main_line} {}", commit.id.short()),
    }))
}

/// The fixes on other branches that change the line of an innermost frame, or the lines just around it. A panic has
/// few words, so `by_words` only backs them up.
pub fn at_the_failing_line(memory: &Memory, target: &Target, by_words: &[Answer]) -> Result<Vec<Answer>> {
    let of_words: HashMap<_, _> = by_words.iter().map(|it| (it.commit, it.fit.confidence)).collect();
    let mut found = Vec::new();
    for own in target.frames.innermost(|file| memory.roles.of(file).is_source) {
        let mut fixes = memory.index.cache.list(&ANNOUNCED_AT, &own.file);
        fixes.retain(|it| memory.is_searched(it.site.number) && !memory.reachable.contains(it.site.number));
        let Some((number, false)) = own.line_here(memory).filter(|_| !fixes.is_empty()) else { continue };
        let file = FileLines::new(&own.file, &memory.text(&own.file).unwrap_or_default());
        let Some(line) = file.lines.get(number - 1).copied().flatten().filter(|line| line.distinctive) else {
            continue;
        };
        for past in memory.read_precedents(&fixes)? {
            let Some(change) = past.files.iter().map(|it| &it.footprint).find(|it| it.path == own.file)
            else {
                continue;
            };
            let replaces = has(&change.removed, &line);
            let is_there = (replaces || has(&change.near, &line)) && change.is_at(&file.lines, number - 1);
            let is_backed = past.announcement.is_some_and(|said| said.is_grave)
                || of_words.get(&past.site.commit).is_some_and(|it| *it > Confidence::Low);
            let confidence = if replaces && is_backed { Confidence::High } else { Confidence::Medium };
            if is_there && (replaces || is_backed) && version_here(memory, &past) == Some(Version::Before) {
                let answer =
                    Answer::at_a_line(past.site.commit, &format!("{}:{number}", own.file), confidence);
                found.push((Reverse(confidence), past.site.time, past.site.commit, answer));
            }
        }
    }
    found.sort_by_key(|(confidence, time, commit, _)| (*confidence, *time, *commit));
    let mut answers = without_copies(memory, found.into_iter().map(|(.., answer)| answer).collect());
    answers.truncate(MOST_AT_THE_LINE);
    Ok(answers)
}
