//! What a push does to the code and the records of one ref: what is new to the server, and what the ref loses.

use std::collections::{BTreeSet, HashSet};

use super::{Judge, RefVerdict};
use crate::operations::gate::case::base::BaseRecords;
use crate::operations::gate::case::{self, Subject};
use crate::operations::gate::pass;
use crate::operations::gate::rules::table;
use crate::operations::gate::{Finding, Level};
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::trust::Writer;
use crate::repository::git::Commit;
use crate::repository::memory::Viewpoint;
use crate::repository::rewrites::{Candidates, REACH, Tracer};
use crate::{Changes, Grade, Result, Store};

/// The move of a branch or a tag.
pub(super) struct Move<'a> {
    pub name: &'a str,
    /// Where it is, unless it is new.
    pub old: Option<Oid>,
    /// What it is measured against: its old tip, or else the last commit of its line that the server has.
    pub base: Option<Oid>,
    pub tip: Oid,
    /// The commits that the server does not have.
    pub commits: &'a [Commit],
    /// Whether it is the branch that the server's HEAD names.
    pub is_default: bool,
}

/// The directives that a forced push takes away or weakens.
#[derive(Default)]
struct Losses {
    refused: BTreeSet<String>,
    /// Those that are the pusher's to give up.
    allowed: BTreeSet<String>,
}

fn since(base: Oid, tip: Oid) -> Changes {
    Changes::Since(format!("{base}..{tip}"))
}

fn is_same(one: &Finding, other: &Finding) -> bool {
    (one.rule, one.record_id(), &one.file, &one.evidence)
        == (other.rule, other.record_id(), &other.file, &other.evidence)
        && one.precedent.as_ref().map(|past| past.commit) == other.precedent.as_ref().map(|past| past.commit)
}

impl Move<'_> {
    /// The commits that the server has, and that the new ones stand on. Another branch answers for what those
    /// did. The default branch answers for all that comes into it.
    fn taken_in(&self) -> BTreeSet<Oid> {
        let new: HashSet<_> = self.commits.iter().map(|commit| commit.id).collect();
        let parents = self.commits.iter().flat_map(|commit| commit.parents.iter().copied());
        let known = parents.chain([self.tip]).filter(|id| !new.contains(id) && Some(*id) != self.base);
        known.filter(|_| !self.is_default).collect()
    }
}

impl Judge<'_> {
    fn objections(&self, tip: Oid, changes: &Changes) -> Result<(Vec<Finding>, Vec<String>)> {
        case::open(&self.repo.at_commit(tip), &Subject::change(changes.clone()), |case| {
            let judgement = pass::run(case, table::PUSH)?;
            let faults = judgement.faults();
            Ok(([judgement.matches, faults, judgement.precedents].concat(), case.sources()?.gaps()))
        })
    }

    fn base_records(&self, tip: Oid, changes: Changes) -> Result<BaseRecords> {
        case::open(&self.repo.at_commit(tip), &Subject::change(changes), |case| case.base_records().cloned())
    }

    pub(super) fn judge_harm(&self, change: &Move, verdict: &mut RefVerdict) -> Result<()> {
        let (git, tip) = (&self.repo.git, change.tip);
        if let Some(base) = change.base.filter(|base| *base != tip) {
            (verdict.findings, verdict.gaps) = self.objections(tip, &since(base, tip))?;
        }
        if let Some(old) = change.old
            && !git.is_ancestor(old, tip)?
        {
            self.judge_forced(change, old, verdict)?;
        }
        let Some(base) = change.base else { return Ok(()) };
        for known in change.taken_in() {
            if !verdict.findings.is_empty() && git.merge_base(base, known)?.is_some_and(|fork| fork != known)
            {
                let (theirs, _) = self.objections(known, &since(base, known))?;
                verdict.findings.retain(|found| !theirs.iter().any(|other| is_same(found, other)));
            }
        }
        Ok(())
    }

    /// A forced push also takes back whatever the old tip had and the new one never got.
    fn judge_forced(&self, change: &Move, old: Oid, verdict: &mut RefVerdict) -> Result<()> {
        let replacement = Changes::Replacing { old, new: change.tip };
        if change.base == Some(old) {
            let (mut findings, _) = self.objections(change.tip, &replacement)?;
            findings.retain(|found| {
                found.level == Level::Error && !verdict.findings.iter().any(|it| is_same(it, found))
            });
            verdict.findings.extend(findings);
        }
        let losses = self.losses(change, old)?;
        verdict.findings.retain(|found| !losses.allowed.contains(found.record_id()));
        for id in losses.refused {
            verdict.faults.push(format!(
                "it would lose or weaken {id}, which is a directive at its old tip {}",
                old.short()
            ));
        }
        Ok(())
    }

    /// The directives at `old` that the commits which the server has already have not ended.
    fn endangered(&self, change: &Move, old: Oid) -> Result<Vec<Entry>> {
        let git = &self.repo.git;
        let mut ids = self.base_records(change.tip, Changes::Replacing { old, new: change.tip })?.binding;
        for known in change.taken_in() {
            if !ids.is_empty() && git.merge_base(old, known)?.is_some() {
                for ended in self.base_records(known, since(old, known))?.weakened {
                    ids.remove(&ended.record.record_id);
                }
            }
        }
        self.repo.at_commit(old).read_at(Viewpoint::Past(old), |memory| {
            let entries = ids.iter().filter_map(|id| memory.entry(id));
            Ok(entries
                .filter(|entry| entry.grade == Grade::Directive)
                .map(|entry| Entry::clone(&entry))
                .collect())
        })
    }

    fn losses(&self, change: &Move, old: Oid) -> Result<Losses> {
        let (git, mut losses) = (&self.repo.git, Losses::default());
        let endangered = self.endangered(change, old)?;
        if endangered.is_empty() {
            return Ok(losses);
        }
        let homes = endangered.iter().flat_map(Entry::commits).map(|site| site.commit).collect();
        let search = Candidates {
            gone: git.newest(&[old], &[change.tip], REACH)?,
            arrived: git.newest(&[change.tip], &[old], REACH)?,
            is_rewrite: true,
            ..Candidates::default()
        };
        let rewritten: HashSet<_> =
            Tracer::new(git).trace(&search, &homes).rewrites.into_iter().flat_map(|it| it.old).collect();
        let who = match &self.pusher {
            Some(pusher) => pusher.clone(),
            None => git.objects().require(change.tip)?.author,
        };
        for entry in endangered {
            let is_lost = !self.may_give_up(&who, &entry, change, &rewritten)?;
            if is_lost { &mut losses.refused } else { &mut losses.allowed }.insert(entry.id);
        }
        Ok(losses)
    }

    /// Whether it does no harm that a ref is left without a record. `rewritten` are the old commits whose
    /// change is still there.
    fn may_give_up(
        &self,
        who: &Writer,
        entry: &Entry,
        change: &Move,
        rewritten: &HashSet<Oid>,
    ) -> Result<bool> {
        let is_own = entry.latest().writer.as_ref().is_some_and(|writer| writer.has_address_of(who));
        let is_in_default_branch = || match self.repo.git.head()? {
            Some(head) => self.repo.at_commit(head).read(|memory| Ok(memory.entry(&entry.id).is_some())),
            None => Ok(false),
        };
        let is_on_another_branch = || match entry.commits().last() {
            Some(site) => Ok::<_, crate::Error>(
                self.repo.git.branches_with(site.commit)?.iter().any(|name| name != change.name),
            ),
            None => Ok(false),
        };
        // A branch's own scar is work in progress, as all else on it is.
        if entry.in_file().is_some() {
            return Ok(!change.is_default && !is_in_default_branch()? && (is_own || is_on_another_branch()?));
        }
        let has_say = is_own || self.is_trusted(who);
        // The hooks carry such a record in a note, which follows the push.
        let is_carried = entry.commits().iter().any(|site| rewritten.contains(&site.commit))
            && (has_say || entry.declarations.iter().all(|declaration| declaration.store == Store::Note));
        Ok(is_carried
            || (!change.is_default && (has_say || is_in_default_branch()? || is_on_another_branch()?)))
    }
}
