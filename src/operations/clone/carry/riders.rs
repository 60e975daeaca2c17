//! What a rewrite would erase besides records: who wrote each part of a commit, and what it reverts.

use std::collections::BTreeSet;

use super::Carrier;
use crate::Result;
use crate::protocol::format::revert::RevertClaim;
use crate::protocol::format::scar::{self, Review, ScarFile};
use crate::protocol::oid::Oid;
use crate::protocol::record::{Part, Rider};
use crate::protocol::trust::Writer;
use crate::protocol::{limits, path};
use crate::repository::git::Commit;
use crate::repository::rewrites::{CommitRecords, Rewrite};

impl Carrier<'_> {
    /// The riders that the new commit needs and does not have yet.
    pub(super) fn riders_for(&self, rewrite: &Rewrite) -> Result<BTreeSet<Rider>> {
        let old = rewrite.old.iter().filter(|id| **id != rewrite.new && self.commit_records.matters(**id));
        let old: Vec<_> = old.filter_map(|id| self.objects.commit(*id)).collect();
        let mut riders = BTreeSet::new();
        if old.is_empty() {
            return Ok(riders);
        }
        let new = self.objects.require(rewrite.new)?;
        let mut parts = self.record_writers(&old, &new);
        parts.extend(self.file_writers(&old, &new)?);
        parts.extend(self.files_held_back(&old, &new));
        parts.extend(self.revert_writers(&old, &new));
        parts.retain(|(_, writer)| !new.author.names(writer));
        riders.extend(parts.into_iter().map(|(part, writer)| Rider::WrittenBy { part, writer }));
        for revert in old.iter().filter(|commit| !self.is_reverted_too(commit)) {
            let (ids, writer) =
                (self.reverted_records(revert, &new)?, self.writer_of(revert, &Part::Reverts));
            if writer.is_agent() && !ids.is_empty() {
                riders.insert(Rider::WrittenBy { part: Part::Reverts, writer });
            }
            riders.extend(ids.into_iter().map(Rider::Reverts));
        }
        riders.extend(self.still_left(&old, &new));
        riders.retain(|rider| self.commit_records.riders(new.id).iter().all(|(known, _)| known != rider));
        Ok(riders)
    }

    /// The riders that keep another commit's record off an old one, and so off the new one.
    fn still_left(&self, old: &[Commit], new: &Commit) -> Vec<Rider> {
        let ids = old.iter().chain([new]).flat_map(|commit| self.commit_records.ids(commit.id));
        let of_own_records: Vec<_> = ids.map(|id| Rider::left(&id)).collect();
        let riders = old.iter().flat_map(|commit| self.commit_records.riders(commit.id));
        let holds = |(rider, by): &&(Rider, Writer)| {
            matches!(rider, Rider::Left(_)) && !of_own_records.contains(rider) && self.takes_word_of(by)
        };
        riders.filter(holds).map(|(rider, _)| rider.clone()).collect()
    }

    /// Who wrote a part of a commit: its author, unless a rider names someone else.
    fn writer_of(&self, commit: &Commit, part: &Part) -> Writer {
        let credited =
            self.commit_records.riders(commit.id).iter().find_map(|(rider, _)| rider.writer_of(part));
        credited.unwrap_or(&commit.author).clone()
    }

    /// The writers of the records that the new message has taken over word for word.
    fn record_writers(&self, old: &[Commit], new: &Commit) -> Vec<(Part, Writer)> {
        let mut writers = Vec::new();
        let in_message = self.commit_records.blocks(new.id).iter().filter(|block| block.held.in_message);
        for block in in_message.map(|attributed| &attributed.held.block).filter(|block| !block.is_inherited())
        {
            let earlier = old.iter().flat_map(|commit| self.commit_records.blocks(commit.id));
            let mut originals =
                earlier.filter(|was| was.held.block.includes(block) && !was.held.block.is_inherited());
            if !originals.clone().any(|was| new.author.names(&was.writer)) {
                writers.extend(originals.next().map(|was| (Part::Record(block.id()), was.writer.clone())));
            }
        }
        writers
    }

    fn review_in(&self, commit: &Commit, file: &str) -> Option<Review> {
        let text = self.objects.text(self.objects.lookup(commit.tree, file)?, limits::SCAR_FILE)?;
        Some(ScarFile::parse(&text).ok()?.review)
    }

    /// The last writer of each scar file that the new commit changes, unless it has a fresh review.
    fn file_writers(&self, old: &[Commit], new: &Commit) -> Result<Vec<(Part, Writer)>> {
        let mut writers = Vec::new();
        if !self.commit_records.speaks(new.id) {
            return Ok(writers);
        }
        let scar_files = |commit: &Commit| -> Result<Vec<String>> {
            let written = self.objects.require_changes(commit)?.into_iter();
            Ok(written
                .map(|change| change.path)
                .filter(|file| path::is_within(file, scar::DIRECTORY))
                .collect())
        };
        let mut open = scar_files(new)?;
        for commit in old.iter().rev().filter(|commit| commit.parents.len() < 2) {
            let written = scar_files(commit)?;
            for file in open.extract_if(.., |file| written.contains(file)) {
                if self.review_in(commit, &file) == self.review_in(new, &file) {
                    let part = Part::File(file);
                    writers.push((part.clone(), self.writer_of(commit, &part)));
                }
            }
        }
        Ok(writers)
    }

    /// The scar files that an agent has kept an old commit from changing, and that are still so.
    fn files_held_back(&self, old: &[Commit], new: &Commit) -> Vec<(Part, Writer)> {
        let mut writers = Vec::new();
        for commit in old {
            for (rider, _) in self.commit_records.riders(commit.id) {
                if let Rider::WrittenBy { part: part @ Part::File(file), writer } = rider
                    && writer.is_agent()
                    && self.objects.lookup(commit.tree, file) == self.objects.lookup(new.tree, file)
                {
                    writers.push((part.clone(), writer.clone()));
                }
            }
        }
        writers
    }

    /// The writers of the lines in the new message that say what it reverts.
    fn revert_writers(&self, old: &[Commit], new: &Commit) -> Vec<(Part, Writer)> {
        let claimed = self.objects.reverted_by(new);
        let says_so =
            |commit: &&Commit| self.objects.reverted_by(commit).iter().any(|id| claimed.contains(id));
        old.iter()
            .filter(says_so)
            .map(|commit| (Part::Reverts, self.writer_of(commit, &Part::Reverts)))
            .collect()
    }

    fn all_old(&self) -> impl Iterator<Item = Oid> {
        self.rewrites.iter().flat_map(|rewrite| &rewrite.old).copied()
    }

    /// Whether another of the rewritten commits takes this one back for good.
    fn is_reverted_too(&self, commit: &Commit) -> bool {
        let others = self
            .all_old()
            .filter(|id| self.commit_records.speaks(*id))
            .filter_map(|id| self.objects.commit(id));
        let mut reverts = others.filter(|other| self.objects.reverted_by(other).contains(&commit.id));
        reverts.any(|revert| !self.is_reverted_too(&revert))
    }

    /// Whether the carrier may repeat what someone says under the carrier's own name.
    fn takes_word_of(&self, writer: &Writer) -> bool {
        self.me.names(writer) || self.repo.policy.trusts(writer, Vec::new)
    }

    /// The records that an old commit reverts, where the new commit's message no longer shows that.
    fn reverted_records(&self, revert: &Commit, new: &Commit) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for (rider, by) in self.commit_records.riders(revert.id) {
            let Rider::Reverts(id) = rider else { continue };
            let mut homes =
                self.all_old().filter(|commit| self.commit_records.ids(*commit).any(|own| own == *id));
            if self.takes_word_of(by) || homes.any(|commit| self.objects.is_exact_revert(revert, commit)) {
                ids.push(id.clone());
            }
        }
        let writer = self.writer_of(revert, &Part::Reverts);
        let still_named = self.objects.reverted_by(new);
        for RevertClaim { target, named, .. } in self.objects.revert_claims(revert) {
            let held: Vec<_> = CommitRecords::read(&self.repo.git, [target])?.ids(target).collect();
            if held.is_empty()
                || (still_named.contains(&target) && self.repo.git.is_ancestor(target, new.id)?)
            {
                continue;
            }
            if self.takes_word_of(&writer) || self.objects.is_exact_revert(revert, named) {
                ids.extend(held);
            }
        }
        Ok(ids)
    }
}
