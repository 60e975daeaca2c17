//! One commit of any kind: the one that wrote some lines, or the one that the user names.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use serde::Serialize;

use super::Search;
use crate::operations::select::precedent::name_releases;
use crate::operations::select::writers;
use crate::protocol::oid::Oid;
use crate::protocol::trust::screen;
use crate::repository::git::{Blame, Commit};
use crate::repository::memory::{Memory, Viewpoint};
use crate::{Grade, Precedent, Result, Shown, Sources};

const MOST_ORIGINS: usize = 3;
const MOST_LATER: usize = 3;

/// A commit, and what was later said about it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Origin {
    /// The commit.
    #[serde(flatten)]
    pub commit: Precedent,
    /// The first later commits whose message names it.
    pub later: Vec<Precedent>,
}

/// The answer of [`Search::commit`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ShownCommit {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The commit.
    pub precedent: Origin,
    /// Why it is a fix or a revert, with its weight, or why it is neither.
    pub verdict: String,
    /// Its whole message, unless that is withheld.
    pub message: Shown,
    /// The files that it changed.
    pub files: Vec<Shown>,
}

fn origin(memory: &Memory, commit: Oid, file: &str, line: Option<usize>) -> Result<Option<Origin>> {
    let mut later = Vec::new();
    for site in memory.naming(commit)?.into_iter().take(MOST_LATER) {
        later.extend(Precedent::of(memory, &memory.past_change(site.commit)?, file, None));
    }
    let mut own = Precedent::of(memory, &memory.past_change(commit)?, file, line);
    name_releases(memory, own.iter_mut().chain(&mut later))?;
    Ok(own.map(|commit| Origin { commit, later }))
}

/// The commits that wrote most of some lines, through moves and reformatting.
pub(super) fn origins(memory: &Memory, file: &str, lines: &RangeInclusive<usize>) -> Result<Vec<Origin>> {
    let git = &memory.repo.git;
    if !memory.is_committed(file) || lines.is_empty() {
        return Ok(Vec::new());
    }
    // One line can be followed with more care than git takes.
    let how = if lines.start() == lines.end() { Blame::Plain } else { Blame::ThroughMoves };
    let blamed = git.blame(file, lines, how(writers::present(memory)));
    let mut by_commit: BTreeMap<Oid, Vec<_>> = BTreeMap::new();
    for (number, line) in lines.clone().zip(memory.or_gap(blamed).unwrap_or_default()) {
        if let Some(commit) = line.commit {
            by_commit.entry(commit).or_default().push((number, line));
        }
    }
    let mut shares: Vec<_> = by_commit.into_values().collect();
    shares.sort_by_key(|lines| (std::cmp::Reverse(lines.len()), lines[0].0));
    let mut origins: Vec<Origin> = Vec::new();
    for own in shares.into_iter().take(MOST_ORIGINS) {
        let Some((number, line)) = own.into_iter().max_by_key(|(_, line)| line.text.trim().len()) else {
            continue;
        };
        let is_new = |commit: &Oid| origins.iter().all(|known| known.commit.commit != *commit);
        if let Some(commit) = writers::first_writer(memory, line)?.filter(is_new) {
            origins.extend(origin(memory, commit, file, Some(number))?);
        }
    }
    Ok(origins)
}

/// Why a commit is a precedent and what it weighs, or why it is none.
fn verdict(memory: &Memory, commit: &Commit, is_here: bool) -> Result<String> {
    let past = match memory.as_precedent(commit)? {
        Ok(past) => past,
        Err(reason) => return Ok(reason),
    };
    let ground = past.announcement.map(|said| said.ground()).unwrap_or_default();
    let points: Vec<_> = past.evidence().map(|(sign, points)| format!(", {points} for {sign}")).collect();
    let is_capped = 1 + past.evidence().map(|(_, points)| points).sum::<u32>() > past.weight();
    let cap = if is_capped { ", which is the most for such a commit" } else { "" };
    let caveat = if !is_here {
        " It is not in this branch, so it objects to nothing here."
    } else if !memory.stands(&past) {
        " It was reverted, so it objects to nothing."
    } else if !memory.repo.uses_precedents() {
        " It objects to nothing, as scars.precedents is false."
    } else {
        ""
    };
    let (kind, weight, points) = (past.kind(), past.weight(), points.concat());
    Ok(format!("It is a {kind}: {ground}. It weighs {weight}{cap}: 1 to start with{points}.{caveat}"))
}

impl Search<'_> {
    /// A past commit by the start of its id, as other answers give it, or by any other name. `None` if git knows none.
    pub fn commit(&self, id: &str) -> Result<Option<ShownCommit>> {
        let Ok(id) = self.repo.git.resolve(id) else { return Ok(None) };
        self.repo.read_many(|memories| {
            // A commit of another branch is read in its own history.
            let here = memories.at(Viewpoint::Present)?;
            let memory = &*if here.is_reachable(id) {
                Rc::clone(&here)
            } else {
                memories.at(Viewpoint::Commit(id))?
            };
            let commit = memory.objects.require(id)?;
            let changes = memory.objects.require_changes(&commit)?;
            let files: Vec<_> = changes.iter().map(|change| Shown::screened(&change.path)).collect();
            let first =
                changes.iter().find(|change| memory.roles.of(&change.path).is_source).or(changes.first());
            let Some(precedent) = origin(memory, id, first.map_or("", |change| &change.path), None)? else {
                return Ok(None);
            };
            let is_withheld = precedent.commit.grade == Grade::Blocked || screen::is_hostile(&commit.message);
            let message = Shown::graded(commit.message.trim(), is_withheld).without_wrapped_secrets();
            Ok(Some(ShownCommit {
                sources: memory.sources(),
                precedent,
                verdict: verdict(memory, &commit, here.is_reachable(id))?,
                message,
                files,
            }))
        })
    }
}
