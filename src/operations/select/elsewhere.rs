//! The fixes of a failure that another branch or a later release has, and this checkout lacks.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::answers::{Answer, may_be_a_fix};
use super::fit::Confidence;
use super::focus::Target;
use crate::analysis::code::before_or_after::{Tally, Version};
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::code::footprint::{Footprint, has};
use crate::analysis::past::PastChange;
use crate::analysis::precedent::subject;
use crate::protocol::fold::Ancestry;
use crate::protocol::format::message;
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::repository::copies::Copies;
use crate::repository::git::Commit;
use crate::repository::index::schema::{ANNOUNCED_AT, CHANGED_BY, REVERTED_BY};
use crate::repository::memory::Memory;
use crate::{Result, Shown};

/// Of the fixes at the line that failed, the later ones are seldom about this failure.
const MOST_AT_THE_LINE: usize = 2;
/// So many frames of a trace are looked at.
const INNER_FRAMES: usize = 3;
/// Of the changes to a file that announce no fix, the next so many are looked at, if they have no more lines than this.
const NEXT_CHANGES: usize = 10;
const SMALL_CHANGE: usize = 10;
/// A fix of more lines in the file is about none of them in particular.
const LONGEST_AT_THE_LINE: usize = 60;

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
/// branches, one stands for all: one that was made for this branch, and was released first.
pub fn without_copies(memory: &Memory, answers: Vec<Answer>) -> Result<Vec<Answer>> {
    if answers.iter().all(|answer| memory.is_reachable(answer.commit)) {
        return Ok(answers);
    }
    let commits = answers.iter().filter_map(|answer| memory.objects.commit(answer.commit));
    let (mut own, mut others): (Vec<_>, Vec<_>) = commits.partition(|commit| memory.is_reachable(commit.id));
    own.sort_by_key(|commit| Reverse(commit.time));
    let (mut copies, releases) = (Copies::among(&memory.objects, &own), memory.releases()?);
    others.sort_by_cached_key(|commit| {
        let released = memory.first_release(&releases, commit.id).map_or(i64::MAX, |release| release.time);
        (!descends_from_head(memory, commit.id), released, commit.time, commit.id)
    });
    let mut lacked = HashSet::new();
    for commit in &others {
        if !copies.include(commit) {
            lacked.insert(commit.id);
            copies.add(&memory.objects, commit);
        }
    }
    Ok(answers
        .into_iter()
        .filter(|it| memory.is_reachable(it.commit) || lacked.contains(&it.commit))
        .collect())
}

/// Whether the files here are as before a change or as after it. `None` if none of them is here.
fn version_here(memory: &Memory, past: &PastChange) -> Option<Version> {
    let (mut tally, mut is_here) = (Tally::default(), false);
    for footprint in past.files.iter().map(|file| &file.footprint) {
        let mut names = memory.names_here(&footprint.path, past.site.number).into_iter();
        let lines = names.find_map(|name| Some(FileLines::new(&name, &memory.text(&name)?)));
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
        _ if !past.files.iter().any(|file| file.footprint.changes_code) => Some("it changes no code"),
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
    let is_main = |name: &str| ["main", "master", "trunk", "develop"].contains(&path::file_name(name));
    let branch = branches.map(|(name, _)| name).min_by_key(|name| (!is_main(name), name.len()));
    let main_line = if commit.parents.len() > 1 { " -m 1" } else { "" };
    Ok(Some(Elsewhere {
        branch: branch.as_deref().map(Shown::screened),
        command: format!("git cherry-pick -x{main_line} {}", commit.id.short()),
    }))
}

/// The commits in a file on other branches that call themselves fixes, and the next few small changes there.
fn fixes_in(memory: &Memory, file: &str) -> Result<Vec<PastChange>> {
    let is_elsewhere = |number: &u32| memory.is_searched(*number) && !memory.reachable.contains(*number);
    let mut fixes = memory.index.cache.list(&ANNOUNCED_AT, file);
    fixes.retain(|it| !it.announcement.is_tentative && is_elsewhere(&it.site.number));
    let numbers = memory.index.cache.list(&CHANGED_BY, file).into_iter().filter(is_elsewhere);
    let mut others: Vec<_> = numbers.filter_map(|number| memory.index.commit(number)).collect();
    others.retain(|it| {
        it.announcement.is_none_or(|said| said.is_tentative) && descends_from_head(memory, it.site.commit)
    });
    others.sort_by_key(|it| (it.site.time, it.site.commit));
    let next = others.iter().take(NEXT_CHANGES).filter(|it| may_be_a_fix(memory, it));
    let read = next.filter_map(|it| Some(memory.with_footprints(&memory.objects.commit(it.site.commit)?)));
    Ok(memory
        .read_precedents(&fixes)?
        .into_iter()
        .chain(read.filter(|past| past.size() <= SMALL_CHANGE))
        .collect())
}

/// What a commit of another branch does at the line of a frame.
struct AtTheLine {
    is_innermost: bool,
    /// Whether it changes that very line, or only adds lines beside it, as a check does.
    replaces: bool,
    only_adds: bool,
    tells_of_crash: bool,
    shares_words: bool,
}

impl AtTheLine {
    fn confidence(&self) -> Option<Confidence> {
        let Self { is_innermost, replaces, only_adds, tells_of_crash, shares_words } = *self;
        let signs = [is_innermost, replaces || only_adds, tells_of_crash, shares_words];
        if is_innermost && replaces && tells_of_crash {
            return Some(Confidence::High);
        }
        let needed = if is_innermost { 2 } else { 3 };
        (signs.iter().filter(|holds| **holds).count() >= needed).then_some(Confidence::Medium)
    }
}

/// The fixes on other branches that change the line of one of the inner frames, or the lines just around it.
pub fn at_the_failing_line(memory: &Memory, target: &Target, by_words: &[Answer]) -> Result<Vec<Answer>> {
    let of_words: HashSet<_> = by_words.iter().map(|it| it.commit).collect();
    let frames =
        target.frames.all.iter().filter(|it| it.frame.line.is_some() && memory.roles.of(&it.file).is_source);
    let (mut found, mut fixes) = (Vec::new(), HashMap::new());
    for (depth, own) in frames.take(INNER_FRAMES).enumerate() {
        if !fixes.contains_key(&own.file) {
            fixes.insert(&own.file, fixes_in(memory, &own.file)?);
        }
        let Some((number, false)) = own.line_here(memory).filter(|_| !fixes[&own.file].is_empty()) else {
            continue;
        };
        let file = FileLines::new(&own.file, &memory.text(&own.file).unwrap_or_default());
        let Some(line) = file.lines.get(number - 1).copied().flatten().filter(|line| line.distinctive) else {
            continue;
        };
        for past in &fixes[&own.file] {
            let (commit, mut changes) = (past.site.commit, past.files.iter().map(|it| &it.footprint));
            let is_there = |it: &&Footprint| {
                it.path == own.file
                    && it.size() <= LONGEST_AT_THE_LINE
                    && (has(&it.removed, &line) || has(&it.near, &line))
                    && it.is_at(&file.lines, number - 1)
            };
            let Some(change) = changes.find(is_there) else { continue };
            let tells_of_crash =
                subject::is_grave(message::subject(&memory.objects.require(commit)?.message));
            let (replaces, only_adds) = (has(&change.removed, &line), change.removed.is_empty());
            let at = AtTheLine {
                is_innermost: depth == 0,
                replaces,
                only_adds,
                tells_of_crash,
                shares_words: of_words.contains(&commit),
            };
            if let Some(confidence) =
                at.confidence().filter(|_| version_here(memory, past) == Some(Version::Before))
            {
                let answer = Answer::at_a_line(commit, &format!("{}:{number}", own.file), confidence);
                found.push(((Reverse(confidence), past.site.time, commit), answer));
            }
        }
    }
    found.sort_by_key(|(order, _)| *order);
    let mut answers = without_copies(memory, found.into_iter().map(|(_, answer)| answer).collect())?;
    answers.truncate(MOST_AT_THE_LINE);
    Ok(answers)
}

/// Both kinds of answers in one order. Those at the line come first, unless they are not sure, and the first by
/// words is sure or is lacked too.
pub fn merged(memory: &Memory, mut by_words: Vec<Answer>, at_the_line: Vec<Answer>) -> Vec<Answer> {
    let stays_first = |first: &Answer| match first.fit_ahead_of(by_words.get(1)).confidence {
        Confidence::High => true,
        Confidence::Medium => !memory.is_reachable(first.commit),
        Confidence::Low => false,
    };
    let is_sure = at_the_line.iter().any(|it| it.fit.confidence == Confidence::High);
    let start = usize::from(!is_sure && by_words.first().is_some_and(stays_first));
    by_words.splice(start..start, at_the_line);
    by_words
}
