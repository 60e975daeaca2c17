//! What commits hold, reachable or not: the blocks in their messages and notes, and their riders.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::Result;
use crate::protocol::format::message::{self, Found};
use crate::protocol::format::{notes, revert, scar};
use crate::protocol::oid::Oid;
use crate::protocol::record::carry::Held;
use crate::protocol::record::{Block, Key, Part, Rider};
use crate::protocol::trust::Writer;
use crate::repository::git::{Commit, Git, MIRROR_MESSAGE, NOTES_REFS, Objects};

/// A block on a commit, with its writer and the commit whose signature would attest that.
#[derive(Clone)]
pub struct Attributed {
    pub held: Held,
    pub writer: Writer,
    pub signed: Oid,
}

impl Attributed {
    pub fn is_by_agent(&self) -> bool {
        self.writer.is_agent() || self.held.block.has(Key::Agent)
    }
}

#[derive(Default)]
pub struct CommitRecords {
    blocks: BTreeMap<Oid, Vec<Attributed>>,
    /// Each with the writer of the rider itself.
    riders: BTreeMap<Oid, Vec<(Rider, Writer)>>,
    /// The commits that change a scar file or say that they revert something.
    speaking: BTreeSet<Oid>,
}

fn held(found: &Found, in_message: bool) -> Held {
    Held { block: found.block(), in_message, recovered: found.recovered, own: false }
}

fn changes_scar_files(objects: &Objects, commit: &Commit) -> bool {
    let Some(folder) = objects.lookup(commit.tree, scar::DIRECTORY) else { return false };
    let parent = commit.parents.first().and_then(|id| objects.commit(*id));
    parent.and_then(|parent| objects.lookup(parent.tree, scar::DIRECTORY)) != Some(folder)
}

/// The commits that have a local note.
pub fn noted_commits(git: &Git) -> Result<Vec<Oid>> {
    let (objects, mut noted) = (git.objects(), BTreeSet::new());
    for tip in git.refs(&NOTES_REFS)?.into_iter().flatten() {
        noted.extend(
            objects
                .note_changes(None, Some(objects.require(tip)?.tree))
                .map_err(|id| objects.failure(id))?
                .into_keys(),
        );
    }
    Ok(Vec::from_iter(noted))
}

impl CommitRecords {
    pub fn read(git: &Git, commits: impl IntoIterator<Item = Oid>) -> Result<Self> {
        let commits: BTreeSet<_> = commits.into_iter().collect();
        let (objects, mut commit_records) = (git.objects().with_cache(), Self::default());
        for commit in commits.iter().filter_map(|id| objects.commit(*id)) {
            commit_records.add_message(&objects, &commit);
        }
        for tip in git.notes_tips()?.into_values().collect::<BTreeSet<_>>() {
            commit_records.add_notes(&objects, tip, &commits)?;
        }
        commit_records.give_credit();
        Ok(commit_records)
    }

    fn add_message(&mut self, objects: &Objects, commit: &Commit) {
        for found in message::read(&commit.message).records {
            let attributed =
                Attributed { held: held(&found, true), writer: commit.author.clone(), signed: commit.id };
            self.blocks.entry(commit.id).or_default().push(attributed);
        }
        if revert::names_a_target(&commit.message) || changes_scar_files(objects, commit) {
            self.speaking.insert(commit.id);
        }
    }

    /// A history filter deletes the commits that it replaces. What the message of such a commit had is
    /// still known from its mirror.
    pub fn recover_message(&mut self, objects: &Objects, gone: Oid, replacement: Oid) {
        let in_message = self.blocks(replacement).iter().filter(|block| block.held.in_message);
        let mut ids: BTreeSet<_> = in_message.map(|block| block.held.block.id()).collect();
        let mut message = Vec::new();
        for block in self.blocks(gone) {
            // A mirror that came from a remote is known only by being the first block with its id.
            let is_first_with_id = ids.remove(&block.held.block.id());
            let is_marked = objects.commit(block.signed).is_some_and(|note| note.message == MIRROR_MESSAGE);
            if is_first_with_id || is_marked {
                message.push(Attributed {
                    held: Held { in_message: true, ..block.held.clone() },
                    ..block.clone()
                });
            }
        }
        if let Some(blocks) = self.blocks.get_mut(&gone) {
            blocks.splice(..0, message);
        }
    }

    fn add_notes(&mut self, objects: &Objects, tip: Oid, commits: &BTreeSet<Oid>) -> Result<()> {
        let tree = objects.require(tip)?.tree;
        let mut texts = BTreeMap::new();
        for commit in commits {
            if let Some(blob) = objects.note(tree, *commit) {
                texts.insert(*commit, objects.note_text(Some(blob))?);
            }
        }
        let wanted = texts.iter().map(|(commit, text)| (*commit, notes::blocks(text))).collect();
        for (commit, origins) in objects.blame_notes(tip, wanted) {
            let origins: HashMap<_, _> = origins.into_iter().collect();
            for held in notes::read(&texts[&commit]).records.iter().map(|found| held(found, false)) {
                if let Some(origin) = origins.get(&held.block) {
                    let attributed =
                        Attributed { held, writer: origin.writer.clone(), signed: origin.commit };
                    self.blocks.entry(commit).or_default().push(attributed);
                }
            }
            for rider in notes::riders(&texts[&commit]) {
                if let Some(origin) = origins.get(&rider.block()) {
                    self.riders.entry(commit).or_default().push((rider, origin.writer.clone()));
                }
            }
        }
        Ok(())
    }

    /// Gives the records that a commit only passed on back to their true writers.
    fn give_credit(&mut self) {
        for (commit, riders) in &self.riders {
            let Some(blocks) = self.blocks.get_mut(commit) else { continue };
            let message: Vec<_> =
                blocks.iter().filter(|it| it.held.in_message).map(|it| it.held.clone()).collect();
            for attributed in blocks {
                let part = Part::Record(attributed.held.block.id());
                let by_the_same = riders.iter().filter(|(_, by)| by.names(&attributed.writer));
                let is_in_message = message
                    .iter()
                    .any(|own| own.says(&attributed.held.block) && attributed.held.says(&own.block));
                let mut writers = by_the_same.filter_map(|(rider, _)| rider.writer_of(&part));
                if let Some(writer) = writers.find(|writer| is_in_message || !writer.is_agent()) {
                    attributed.writer = writer.clone();
                }
            }
        }
    }

    /// Those in its message, then those in its notes.
    pub fn blocks(&self, commit: Oid) -> &[Attributed] {
        self.blocks.get(&commit).map_or(&[], Vec::as_slice)
    }

    pub fn ids(&self, commit: Oid) -> impl Iterator<Item = String> {
        self.blocks(commit).iter().map(|attributed| attributed.held.block.id())
    }

    /// The ids on all the commits that were read.
    pub fn all_ids(&self) -> BTreeSet<String> {
        self.blocks.keys().flat_map(|commit| self.ids(*commit)).collect()
    }

    /// The riders on a commit, each with its own writer.
    pub fn riders(&self, commit: Oid) -> &[(Rider, Writer)] {
        self.riders.get(&commit).map_or(&[], Vec::as_slice)
    }

    /// Whether a commit says something other than by a record that a rewrite could distort.
    pub fn speaks(&self, commit: Oid) -> bool {
        self.speaking.contains(&commit) || self.riders.contains_key(&commit)
    }

    /// Whether it makes any difference to the records where a commit's change goes.
    pub fn matters(&self, commit: Oid) -> bool {
        self.blocks.contains_key(&commit) || self.speaks(commit)
    }
}

/// Whether the notes at any of these tips have such a block on a commit.
fn has_block(git: &Git, tips: Vec<Oid>, commit: Oid, is_wanted: impl Fn(&Block) -> bool) -> Result<bool> {
    let objects = git.objects();
    for tip in tips {
        if objects.note_blocks(objects.note(objects.require(tip)?.tree, commit)).iter().any(&is_wanted) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a remote's notes have this record on this commit.
pub fn is_published(git: &Git, commit: Oid, id: &str) -> Result<bool> {
    has_block(git, git.published_notes_tips()?, commit, |block| block.id() == id)
}

/// Whether they have any.
pub fn has_published_record(git: &Git, commit: Oid) -> Result<bool> {
    has_block(git, git.published_notes_tips()?, commit, Block::is_record)
}

/// Whether someone has said, in any clone, that a record is not to go from `old` to `new`. That is for its writer
/// to say, and for the author of either commit.
pub fn is_left_behind(git: &Git, id: &str, old: Oid, new: Option<Oid>) -> Result<bool> {
    let left = Rider::left(id);
    for commit in new.into_iter().chain([old]) {
        if !has_block(git, Vec::from_iter(git.notes_tips()?.into_values()), commit, |block| {
            *block == left.block()
        })? {
            continue;
        }
        let records = CommitRecords::read(git, [old, commit])?;
        let of_record = records.blocks(old).iter().filter(|it| it.held.block.id() == id);
        let mut entitled: Vec<_> = of_record.map(|it| it.writer.clone()).collect();
        entitled.extend(git.objects().commit(commit).map(|commit| commit.author));
        let says_so =
            |(rider, by): &(Rider, Writer)| *rider == left && entitled.iter().any(|it| by.names(it));
        if records.riders(commit).iter().any(says_so) {
            return Ok(true);
        }
    }
    Ok(false)
}
