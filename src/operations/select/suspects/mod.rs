//! The commits that may have caused a failure. They are places to start reading, and no verdict.
//!
//! First come those that are [`blamed`] for the innermost frames. Then the frames, the names and the commits with
//! like words lead to a few [`files`], and the commits that changed their [`lines`] get a [`ranking`].

mod blamed;
mod files;
mod lead;
mod lines;
mod ranking;

use serde::Serialize;

use self::blamed::How;
use self::lead::Lead;
use self::ranking::Candidate;
use super::fit::Confidence;
use super::focus::Target;
use super::precedent::name_releases;
use super::words::Question;
use super::writers::SWEEPING;
use crate::protocol::oid::Oid;
use crate::repository::memory::Memory;
use crate::{Precedent, Result, Shown};

/// How far a search goes.
#[derive(Clone, Copy)]
pub struct Effort {
    files: usize,
    commits_per_file: usize,
    suspects: usize,
    /// Whether git blames the innermost frames, and releases are looked up.
    has_time: bool,
}

impl Effort {
    pub const ASKED: Self = Self { files: 4, commits_per_file: 300, suspects: 5, has_time: true };
    /// A hook has little time, and should say little.
    pub const IN_A_HOOK: Self = Self { files: 2, commits_per_file: 40, suspects: 2, has_time: false };
}

/// A commit that may have caused a failure.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Suspect {
    /// The commit, with its confidence. Its place is that of the code which brings it up.
    #[serde(flatten)]
    pub commit: Precedent,
    /// What it has to do with the failure, in a sentence.
    pub evidence: Shown,
}

/// Whether a commit changed what the program does, and was not taken back.
fn may_be_a_cause(memory: &Memory, commit: Oid) -> Result<bool> {
    let may_be = memory.stands(&memory.past_change(commit)?) && memory.changes_code(commit);
    if !may_be {
        log::debug!("{} is left out, as it was reverted or changed no code", commit.short());
    }
    Ok(may_be)
}

fn is_sweeping(memory: &Memory, commit: Oid) -> bool {
    let indexed = memory.index.number(commit).and_then(|number| memory.index.commit(number));
    indexed.is_none_or(|it| it.paths.is_empty() || it.paths.len() > SWEEPING)
}

/// The leads that blame gives, and apart from them a sweeping commit that last touched the line.
fn by_blame<'q>(
    memory: &Memory,
    target: &Target,
    question: &'q Question,
    ranked: &[Candidate],
) -> Result<(Vec<Lead<'q>>, Option<Lead<'q>>)> {
    let (mut leads, mut sweeping) = (Vec::<Lead>::new(), None);
    for blamed in blamed::of_innermost_frames(memory, target)? {
        let (commit, only_touched) = (blamed.commit, blamed.how == How::Moved);
        if leads.iter().any(|lead| lead.commit == commit)
            || (only_touched && !may_be_a_cause(memory, commit)?)
        {
            continue;
        }
        let mut lead = Lead::of_blame(question, blamed, ranked);
        if only_touched && is_sweeping(memory, commit) {
            lead.confidence = Confidence::Low;
            sweeping = Some(lead);
        } else {
            leads.push(lead);
        }
    }
    Ok((leads, sweeping))
}

pub fn find(memory: &Memory, target: &Target, effort: Effort) -> Result<Vec<Suspect>> {
    if target.error.is_empty() || !memory.repo.uses_precedents() {
        return Ok(Vec::new());
    }
    let question = Question::new(memory, &target.question)?;
    let ranked = ranking::ranked(memory, target, &question, effort)?;
    let (mut leads, sweeping) =
        if effort.has_time { by_blame(memory, target, &question, &ranked)? } else { Default::default() };
    // No commit is surer than the writer of the line that failed. Under another version's trace, the fix may lead.
    let surest = leads.first().map_or(Confidence::High, |lead| lead.confidence.max(Confidence::Medium));
    let blamed: Vec<_> = leads.iter().chain(&sweeping).map(|lead| lead.commit).collect();
    let (first_by_score, others) =
        (leads.len(), ranked.iter().filter(|it| !blamed.contains(&it.site.commit)));
    for mut lead in others.filter_map(|it| Lead::of_candidate(memory, &question, it)) {
        if leads.len() >= effort.suspects {
            break;
        }
        if may_be_a_cause(memory, lead.commit)? {
            lead.confidence = lead.confidence.min(surest);
            leads.push(lead);
        }
    }
    leads[first_by_score..].sort_by_key(|lead| lead.confidence == Confidence::Low);
    // A sweeping commit takes nobody's place.
    leads.extend(sweeping.filter(|_| leads.len() < effort.suspects));
    let suspects = leads.iter().map(|lead| lead.suspect(memory)).collect::<Result<Vec<_>>>()?;
    let mut suspects: Vec<_> = suspects.into_iter().flatten().collect();
    if effort.has_time {
        name_releases(memory, suspects.iter_mut().map(|it| &mut it.commit))?;
    }
    Ok(suspects)
}
