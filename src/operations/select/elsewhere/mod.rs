//! The fixes of a failure that another branch or a later release has, and this checkout lacks.

mod at_the_line;

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;

pub use self::at_the_line::answers;
use super::answers::Answer;
use crate::analysis::code::before_or_after::{Tally, Version};
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::past::PastChange;
use crate::protocol::fold::Ancestry;
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::repository::copies::{Copies, pick_command};
use crate::repository::git::Commit;
use crate::repository::index::schema::REVERTED_BY;
use crate::repository::memory::Memory;
use crate::{Result, Shown};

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
fn without_copies(memory: &Memory, answers: Vec<Answer>) -> Result<Vec<Answer>> {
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
            copies.add(commit);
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
    Ok(Some(Elsewhere { branch: branch.as_deref().map(Shown::screened), command: pick_command([&commit]) }))
}
