//! Judging a whole push on a server, before its refs move.

mod faults;
mod harm;

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::{Finding, Gates, Level};
use crate::protocol::oid::Oid;
use crate::protocol::trust::Writer;
use crate::repository::git::NOTES_REFS;
use crate::{Error, Repo, Result, Shown};
use harm::Move;

/// A retirement is a note, and notes follow their push.
const AFTER_A_RETIREMENT: &str = "If you have retired that record, the server has not heard of it yet. \
    Run `git scars notes push`, and push again. If you retired it on a commit of this very push, \
    add the trailer `Supersedes: ID` to that commit.";
const ASK_FOR_A_RETIREMENT: &str = "Keep to that record, and keep its trailers in any message that you rewrite. \
    If it no longer applies, ask a trusted author to retire it.";
/// How many branches are searched for the original of a commit that is pushed in another's name.
const MOST_SOURCES: usize = 20;

/// The question for [`Gates::push`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Push {
    /// What git gives a `pre-receive` hook: a line of `OLD NEW REF` for each ref.
    pub updates: String,
    /// The address of whoever pushes, as the server has verified it. Unless that is a trusted author's,
    /// nothing new may be pushed in a trusted author's name.
    pub pusher: Option<String>,
}

impl Push {
    /// A push by someone unknown.
    pub fn of(updates: impl Into<String>) -> Self {
        Self { updates: updates.into(), pusher: None }
    }
}

/// What a push does to one ref.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RefVerdict {
    /// The ref's full name.
    pub name: Shown,
    /// What is wrong with its commits or notes, a sentence each. Any of these refuses the push.
    pub faults: Vec<String>,
    /// What objects to its change. An error refuses the push, and a warning is advice.
    pub findings: Vec<Finding>,
    /// What could not be seen.
    pub gaps: Vec<String>,
    /// How to go on, if a record stands in the way that no longer should.
    pub advice: Option<String>,
}

/// The answer of [`Gates::push`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PushReport {
    /// Whether the push should be refused.
    pub refused: bool,
    /// Each ref, in git's order.
    pub refs: Vec<RefVerdict>,
}

struct Update<'a> {
    name: &'a str,
    old: Option<Oid>,
    new: Option<Oid>,
}

fn update(line: &str) -> Option<Update<'_>> {
    let [old, new, name] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let [old, new] = [Oid::from_hex(old)?, Oid::from_hex(new)?].map(|id| (!id.is_null()).then_some(id));
    Some(Update { name, old, new })
}

struct Judge<'a> {
    repo: &'a Repo,
    pusher: Option<Writer>,
}

impl Judge<'_> {
    fn is_trusted(&self, who: &Writer) -> bool {
        self.repo.policy.lists_address(&who.email)
    }

    /// A tag may be of a blob or a tree.
    fn commit_behind(&self, id: Oid) -> Option<Oid> {
        let objects = self.repo.git.objects();
        objects.commit(objects.peeled(id)).map(|commit| commit.id)
    }

    /// A push is taken whole or not at all. So a new ref is judged as if those before it had been pushed already, and
    /// ten tags of one branch cost no more than that branch. The refs that exist come first, and then the oldest.
    fn judge_all(&self, updates: &[Update]) -> Result<Vec<RefVerdict>> {
        let tip_of = |update: &Update| self.commit_behind(update.new?);
        let mut turns = Vec::from_iter(updates.iter().enumerate());
        turns.sort_by_cached_key(|(_, update)| {
            let tip = tip_of(update).and_then(|tip| self.repo.git.objects().commit(tip));
            (update.old.is_none(), tip.map(|commit| commit.time), !update.name.starts_with("refs/heads/"))
        });
        let (mut judged, mut verdicts) = (Vec::new(), BTreeMap::new());
        for (position, update) in turns {
            let is_notes = NOTES_REFS.contains(&update.name);
            let known = if update.old.is_some() || is_notes { &[] } else { &judged[..] };
            verdicts.insert(position, self.judge(update, known)?);
            judged.extend(tip_of(update).filter(|_| !is_notes));
        }
        Ok(verdicts.into_values().collect())
    }

    fn judge(&self, update: &Update, judged: &[Oid]) -> Result<RefVerdict> {
        let (git, objects) = (&self.repo.git, self.repo.git.objects());
        let mut verdict = RefVerdict { name: Shown::screened(update.name), ..RefVerdict::default() };
        let is_notes = NOTES_REFS.contains(&update.name);
        if let Some(old) = update.old.filter(|_| is_notes)
            && !update.new.map_or(Ok(false), |new| git.is_ancestor(old, new))?
        {
            verdict
                .faults
                .push("it would drop other people's notes; `git scars notes sync` merges them".into());
        }
        let Some(new) = update.new else { return Ok(verdict) };
        let Some(tip) = self.commit_behind(new) else { return Ok(verdict) };
        let ids = git.unknown_to_refs(tip, judged)?;
        let commits = ids.iter().map(|id| objects.require(*id)).collect::<Result<Vec<_>>>()?;
        if is_notes {
            verdict.faults.extend(
                self.faults(None, &commits, |memories, commit| self.faults_of_notes(memories, commit))?,
            );
            return Ok(verdict);
        }
        let is_new: HashSet<_> = ids.iter().collect();
        let left_at = || objects.first_parents(tip).map(|commit| commit.id).find(|id| !is_new.contains(id));
        let old = update.old.and_then(|old| self.commit_behind(old));
        let base = match old {
            Some(old) if git.merge_base(old, tip)?.is_some() => Some(old),
            _ => left_at(),
        };
        let sources: Vec<_> =
            old.into_iter().chain(git.head()?).chain(git.latest_branch_tips(MOST_SOURCES)?).collect();
        verdict.faults.extend(
            self.faults(base, &commits, |memories, commit| {
                self.faults_of_commit(memories, commit, &sources)
            })?,
        );
        verdict.faults.extend(self.invalid_records(base, &ids)?);
        let is_default = git.branch()?.as_deref() == Some(update.name);
        let faults_of_commits = verdict.faults.len();
        self.judge_harm(
            &Move { name: update.name, old, base, tip, commits: &commits, is_default },
            &mut verdict,
        )?;
        let is_of_record = |found: &Finding| found.level == Level::Error && found.record.is_some();
        let is_harm = verdict.faults.len() > faults_of_commits || verdict.findings.iter().any(is_of_record);
        let may_retire = self.pusher.as_ref().is_none_or(|pusher| self.is_trusted(pusher));
        verdict.advice =
            is_harm.then(|| if may_retire { AFTER_A_RETIREMENT } else { ASK_FOR_A_RETIREMENT }.to_owned());
        Ok(verdict)
    }
}

impl Gates<'_> {
    /// Judges a push from a `pre-receive` hook, where [`Repo::open`] sees the objects that git still keeps
    /// apart. It refuses a secret, an invalid or forged record, a loss of notes or of a directive, harm to a scar, and a
    /// change that a directive objects to.
    pub fn push(&self, push: &Push) -> Result<PushReport> {
        let judge = Judge { repo: self.repo, pusher: push.pusher.as_deref().map(Writer::parse) };
        let mut updates = Vec::new();
        for line in push.updates.lines().filter(|line| !line.trim().is_empty()) {
            let unusable = || {
                Error::invalid(
                    format!("`{}` is no update of a ref", Shown::screened(line)),
                    "give lines of OLD NEW REF, as git does",
                )
            };
            updates.push(update(line).ok_or_else(unusable)?);
        }
        let refs = judge.judge_all(&updates)?;
        let refuses = |it: &RefVerdict| {
            !it.faults.is_empty() || it.findings.iter().any(|found| found.level == Level::Error)
        };
        Ok(PushReport { refused: refs.iter().any(refuses), refs })
    }
}
