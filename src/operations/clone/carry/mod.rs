//! Moving records to the commits that replace theirs. The rules are in the protocol's `carry`, and
//! the repository's `rewrites` finds out which commits those are.

mod deletions;
mod mend;
pub(super) mod overwritten;
mod riders;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::mirror::audience::BlocksByCommit;
use crate::analysis::words::is_rewording;
use crate::clone::Rewrites;
use crate::protocol::fold::Record;
use crate::protocol::format::{message, notes};
use crate::protocol::oid::Oid;
use crate::protocol::record::carry::{self, Held, Holder, Replacement};
use crate::protocol::record::{Block, Key};
use crate::protocol::trust::Writer;
use crate::repository::Repo;
use crate::repository::git::{Byline, MIRROR_MESSAGE, NOTES_REFS, Objects, Renames, Role, signature};
use crate::repository::memory::Viewpoint;
use crate::repository::rewrites::{CommitRecords, Rewrite, Tracer};
use crate::repository::sources::{Sources, Stranded};
use crate::repository::withdrawn::Withdrawn;
use crate::{Error, RecordId, Result};

/// What came of moving records to new commits.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Carried {
    /// The records that would have vanished.
    pub carried: BTreeSet<RecordId>,
    /// The records that were left behind, as the user has deleted or corrected them in the message.
    pub replaced: BTreeSet<RecordId>,
    /// Records whose change seems to have landed, but not exactly, or not just once. They stay
    /// where they are.
    pub unsure: BTreeSet<Stranded>,
    /// For each of those left behind, the commit that has it and the one that does not.
    #[serde(skip)]
    pub(crate) ways_back: BTreeMap<RecordId, (Oid, Oid)>,
}

/// Whether a rewrite kept every record.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Conservation {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many records both sides have.
    pub conserved: usize,
    /// Those that only the earlier side has.
    pub lost: Vec<Record>,
}

/// How it is known that some commits replace others.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Evidence {
    /// The user has asked for it by name, which brings back even what they had dropped.
    Asked,
    /// Git has just said so.
    Told,
    /// A history filter has said so, and the new message was made by editing the old one.
    Edited,
    /// It was worked out afterwards, and the user may have decided otherwise in between.
    Inferred,
}

impl Carried {
    pub(crate) fn include(&mut self, other: Self) {
        self.carried.extend(other.carried);
        self.replaced.extend(other.replaced);
        self.ways_back.extend(other.ways_back);
        self.unsure.extend(other.unsure);
        self.unsure.retain(|stranded| !self.carried.contains(&stranded.record_id));
    }
}

/// One person carrying the records of some commits.
struct Carrier<'a> {
    repo: &'a Repo,
    objects: Objects,
    me: &'a Writer,
    commit_records: &'a CommitRecords,
    rewrites: &'a [Rewrite],
    evidence: Evidence,
    withdrawn: Withdrawn,
}

impl Carrier<'_> {
    /// Paths only matter where several commits become one.
    fn holder(&self, id: Oid, with_paths: bool) -> Result<Holder> {
        let mut holder = Holder { commit: id.to_string(), ..Holder::default() };
        for block in self.commit_records.blocks(id) {
            let own = self.repo.wrote(self.me, &block.writer, block.signed)?;
            let mut held = Held { own, ..block.held.clone() };
            // Where `commit-msg` did not run, only a rider tells that an agent wrote it.
            if block.writer.is_agent() && !held.block.has(Key::Agent) {
                held.block = held.block.with(Key::Agent, [&block.writer.name]);
            }
            holder.held.push(held);
        }
        // An agent does not take a person's record out.
        holder.amends_message = self.repo.agent.is_none()
            && self.objects.commit(id).is_some_and(|commit| message::amends_message(&commit.message));
        if with_paths {
            let changes = self.objects.require_changes(&self.objects.require(id)?)?;
            let renames = Renames::find(&self.objects, &changes);
            holder.paths = renames.paths(&changes);
            holder.renames = renames.files;
        }
        Ok(holder)
    }

    /// Leaves out what the user has since dropped, deleted, or replaced with another version.
    fn without_outdated(
        &self,
        mut source: Holder,
        (old, new): (Oid, Oid),
        target: &Holder,
    ) -> Result<Holder> {
        if self.evidence == Evidence::Asked {
            return Ok(source);
        }
        let is_inferred = self.evidence == Evidence::Inferred;
        let (message, mut kept) =
            (Vec::from_iter(source.held.iter().filter(|held| held.in_message)), Vec::new());
        for held in &source.held {
            let id = held.block.id();
            let is_by_person = |there: &&Held| !there.block.has(Key::Agent) || held.block.has(Key::Agent);
            let has_other_version =
                target.held.iter().filter(is_by_person).any(|there| there.block.id() == id)
                    && !target.held.iter().any(|there| there.says(&held.block));
            let was_in_message = message.iter().any(|original| original.says(&held.block));
            let is_outdated = self.withdrawn.has_record(&id)
                || self.withdrawn.is_kept_off(&id, new)
                || (is_inferred && was_in_message && has_other_version)
                || (is_inferred && self.withdrawn.rules_out(&self.repo.git, &id, old, new)?);
            kept.extend((!is_outdated).then(|| held.clone()));
        }
        source.held = kept;
        Ok(source)
    }

    /// The blocks for the new commit's note. The ids of the records that lose some wording are added to `outdated`.
    fn blocks_for(
        &self,
        Rewrite { old, new }: &Rewrite,
        report: &mut Carried,
        outdated: &mut BTreeSet<String>,
    ) -> Result<Vec<Block>> {
        let with_paths = old.len() > 1 && old.iter().any(|id| !self.commit_records.blocks(*id).is_empty());
        let mut target = self.holder(*new, with_paths)?;
        let mut sources = Vec::new();
        for id in old {
            sources.push(self.without_outdated(self.holder(*id, with_paths)?, (*id, *new), &target)?);
        }
        let is_edited = self.evidence == Evidence::Edited;
        let plan = Replacement { old: &sources, new: &target, is_edited, is_rewording }.plan();
        report.carried.extend(plan.rescued.into_iter().map(RecordId));
        for id in plan.replaced {
            let home = old.iter().find(|commit| self.commit_records.ids(**commit).any(|own| own == id));
            report.ways_back.extend(home.map(|home| (RecordId(id.clone()), (*home, *new))));
            report.replaced.insert(RecordId(id));
        }

        let noted =
            |block: &Block| Held { block: block.clone(), in_message: false, recovered: false, own: true };
        target.held.extend(plan.notes.iter().map(noted));
        let before = old.iter().flat_map(|id| self.commit_records.blocks(*id)).map(|it| &it.held.block);
        outdated
            .extend(before.filter(|block| !target.held.iter().any(|there| there.says(block))).map(Block::id));
        // What came from an old commit is in the plan already, under its true provenance.
        let is_new = |block: &Block| {
            let is_same = |held: &Held| held.says(block) && block.includes(&held.block);
            !sources.iter().flat_map(|source| &source.held).any(is_same)
                && !target.held.iter().any(|there| !there.in_message && there.says(block))
        };
        Ok(plan.notes.into_iter().chain(carry::mirror(&target).into_iter().filter(is_new)).collect())
    }
}

/// Takes out the blocks that say no more than the message of their commit.
fn take_mirrors(additions: &mut BlocksByCommit, commit_records: &CommitRecords) -> BlocksByCommit {
    let mut mirrors = BlocksByCommit::new();
    for (commit, blocks) in additions {
        let is_mirror = |block: &mut Block| {
            commit_records.blocks(*commit).iter().any(|own| own.held.in_message && own.held.says(block))
        };
        mirrors.insert(*commit, blocks.extract_if(.., is_mirror).collect());
    }
    mirrors
}

impl Repo {
    /// Whether `me` wrote something. Where signatures are required, the name alone does not show it.
    pub(crate) fn wrote(&self, me: &Writer, writer: &Writer, signed: Oid) -> Result<bool> {
        if !me.names(writer) || !self.policy.needs_signature(writer) {
            return Ok(me.names(writer));
        }
        let keys = signature::fingerprints(
            &self.git,
            signed,
            &crate::repository::policy::allowed_signers(&self.git),
        )?;
        Ok(self.policy.trusts(writer, || keys))
    }

    /// Gives each new commit a note with the records of its old ones, and of its own message. Doing
    /// it twice changes nothing.
    pub(crate) fn carry(&self, rewrites: &[Rewrite], evidence: Evidence) -> Result<Carried> {
        let commits =
            || rewrites.iter().flat_map(|rewrite| rewrite.old.iter().chain([&rewrite.new])).copied();
        let mut report = Carried::default();
        if rewrites.is_empty() {
            return Ok(report);
        }
        self.pass_on_deletions(rewrites)?;
        let mut commit_records = CommitRecords::read(&self.git, commits())?;
        if !commits().any(|id| commit_records.matters(id)) {
            return Ok(report);
        }
        let (me, objects) = (self.git.byline(Role::Committer)?, self.git.objects());
        for Rewrite { old, new } in rewrites {
            for gone in old.iter().filter(|id| objects.size(**id).is_none()) {
                commit_records.recover_message(&objects, *gone, *new);
            }
        }
        let withdrawn = Withdrawn::read(&self.git)?;
        let carrier = Carrier {
            repo: self,
            objects,
            me: &me.writer,
            commit_records: &commit_records,
            rewrites,
            evidence,
            withdrawn,
        };
        let (mut additions, mut outdated) = (BlocksByCommit::new(), BTreeSet::new());
        for rewrite in rewrites {
            let blocks = additions.entry(rewrite.new).or_default();
            blocks.extend(carrier.blocks_for(rewrite, &mut report, &mut outdated)?);
            let riders = carrier.riders_for(rewrite)?;
            overwritten::keep_versions_squashed_over(self, rewrite, &riders)?;
            blocks.extend(riders.iter().map(|rider| rider.block()));
        }
        // A mirror needs no signature, since the commit has one.
        let moves_records = rewrites.iter().any(|rewrite| rewrite.old.iter().any(|old| *old != rewrite.new));
        let first_hand = additions.values().flatten().any(|block| !block.is_inherited());
        let sign = self.signs_unasked() && moves_records && first_hand;
        let by = Byline { sign, ..me.clone() };
        let mirrors = take_mirrors(&mut additions, &commit_records);
        self.commit_blocks(&mirrors, MIRROR_MESSAGE, &by)?;
        self.write_notes(&additions, &by)?;
        Withdrawn::change(&self.git, |withdrawn| {
            report.ways_back.iter().for_each(|(id, (_, new))| withdrawn.keep_off(id, *new));
            for (commit, blocks) in mirrors.iter().chain(&additions).filter(|_| evidence == Evidence::Asked) {
                blocks.iter().for_each(|block| withdrawn.bring_back(&block.id(), *commit));
            }
        })?;
        let is_edited = |block: &Block| carrier.withdrawn.left_of(block, &[]).as_ref() != Some(block);
        if mirrors.values().chain(additions.values()).flatten().any(is_edited) {
            self.scrub_notes()?;
        }
        self.leave_with_dead_commits(&outdated)?;
        Ok(report)
    }

    /// Whether a hook signs the notes that it writes. It may only ask for a key that git would use anyway.
    pub(crate) fn signs_unasked(&self) -> bool {
        self.policy.heeds_signatures() && self.git.is_enabled("commit.gpgSign")
    }

    pub(crate) fn write_notes(&self, blocks: &BlocksByCommit, by: &Byline) -> Result<()> {
        self.commit_blocks(blocks, "Update records\n", by)
    }

    fn commit_blocks(&self, blocks: &BlocksByCommit, message: &str, by: &Byline) -> Result<()> {
        let wanted = blocks.iter().filter(|(_, blocks)| !blocks.is_empty());
        let texts: BTreeMap<_, _> = wanted.map(|(id, blocks)| (*id, notes::write(blocks))).collect();
        if texts.is_empty() {
            return Ok(());
        }
        self.git.advance(NOTES_REFS[0], |tip| {
            self.git.rewrite_notes(tip.as_slice(), &texts, notes::union, message, by).map(Some)
        })
    }
}

impl Rewrites<'_> {
    /// Finds the rewrites that this clone has traces of, and the commits that repeat the change of one
    /// that is gone, and carries their records. The git hooks do this as it happens.
    pub fn mend(&self) -> Result<Carried> {
        Tracer::new(&self.repo.git).reopen_leads()?;
        let mut report = self.repo.mend()?;
        report.include(self.repo.adopt(self.repo.latest_commits()?)?);
        Ok(report)
    }

    /// Carries the records of a range, such as a pull request, onto the commit it was squashed into.
    pub fn carry(&self, range: &str, onto: &str) -> Result<Carried> {
        let new = self.repo.latest_version_of(self.repo.git.resolve(onto)?)?;
        let is_range = range.contains("..") || range.contains("^!");
        let range = if is_range { range.to_owned() } else { format!("{range}^!") };
        if self.repo.git.rev_list(&[&range])?.is_empty() {
            return Err(Error::invalid(
                format!("`{range}` has no commits"),
                "give the old commits as BASE..TIP",
            ));
        }
        // After a true merge they are all still there.
        let old = self.repo.git.rev_list(&[range, format!("^{new}")])?;
        self.repo.carry(&Tracer::new(&self.repo.git).pair_up(old, new), Evidence::Asked)
    }

    /// The records that `before` has and `after` has not.
    pub fn conserved(&self, before: &str, after: &str) -> Result<Conservation> {
        let (before, after) = (self.repo.git.resolve(before)?, self.repo.git.resolve(after)?);
        let (had, earlier) =
            self.repo.read_at(Viewpoint::Commit(before), |memory| Ok((memory.all(), memory.sources())))?;
        self.repo.read_at(Viewpoint::Commit(after), |memory| {
            let lost = had.iter().filter(|entry| memory.entry(&entry.id).is_none());
            let lost: Vec<_> = lost.map(|entry| entry.publish()).collect();
            let mut sources = memory.sources();
            sources.include(earlier.clone());
            Ok(Conservation { sources, conserved: had.len() - lost.len(), lost })
        })
    }
}
