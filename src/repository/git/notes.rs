//! Reading notes trees at any fan-out, and finding who wrote each record in them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Commit, Objects};
use crate::protocol::fold::NoteOrigin;
use crate::protocol::format::notes;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::Block;
use crate::protocol::trust::Writer;

/// For each annotated commit, the blobs of its note before and after.
pub type NoteChanges = BTreeMap<Oid, (Option<Oid>, Option<Oid>)>;

impl Objects {
    /// The tree of a notes commit, if there is one. The error is the id that cannot be read.
    pub fn notes_tree(&self, tip: Option<Oid>) -> Result<Option<Oid>, Oid> {
        tip.map(|tip| self.commit(tip).map(|commit| commit.tree).ok_or(tip)).transpose()
    }

    /// The blob of the note on `target`.
    pub fn note(&self, tree: Oid, target: Oid) -> Option<Oid> {
        self.locate_note(tree, target).map(|(_, blob)| blob)
    }

    /// How many directories deep the note is, and its blob.
    pub(super) fn locate_note(&self, tree: Oid, target: Oid) -> Option<(usize, Oid)> {
        let (name, mut tree) = (target.to_string(), tree);
        for start in (0..name.len()).step_by(2) {
            let (data, rest) = (self.tree(Some(tree))?, &name.as_bytes()[start..]);
            if let Some(note) = self.entries(&data).find(|entry| entry.name == rest) {
                return Some((start / 2, note.id()?));
            }
            tree = self.entries(&data).find(|entry| entry.name == &rest[..2])?.id()?;
        }
        None
    }

    pub fn note_blocks(&self, blob: Option<Oid>) -> Vec<Block> {
        blob.and_then(|blob| self.text(blob, limits::INPUT))
            .map_or_else(Vec::new, |text| notes::blocks(&text))
    }

    /// The notes that differ between two trees. A change of fan-out alone is no difference.
    pub fn note_changes(&self, old: Option<Oid>, new: Option<Oid>) -> Result<NoteChanges, Oid> {
        let mut changes = NoteChanges::new();
        for change in self.diff(old, new)? {
            if let Some(target) = Oid::from_hex(&change.path.replace('/', "")) {
                let (old, new) = changes.entry(target).or_default();
                (*old, *new) = (old.or(change.old), new.or(change.new));
            }
        }
        changes.retain(|_, (old, new)| old != new);
        Ok(changes)
    }

    /// The blocks that a notes commit has and none of its parents, by the commit that they are on.
    pub fn added_blocks(&self, commit: &Commit) -> Result<BTreeMap<Oid, Vec<Block>>, Oid> {
        let parents =
            commit.parents.iter().map(|id| self.notes_tree(Some(*id))).collect::<Result<Vec<_>, _>>()?;
        let mut added = BTreeMap::new();
        for (target, (_, new)) in self.note_changes(parents.first().copied().flatten(), Some(commit.tree))? {
            let before = parents.iter().flatten().flat_map(|tree| self.note_blocks(self.note(*tree, target)));
            let (before, mut blocks) = (HashSet::<_>::from_iter(before), self.note_blocks(new));
            blocks.retain(|block| !before.contains(block));
            added.extend((!blocks.is_empty()).then_some((target, blocks)));
        }
        Ok(added)
    }

    /// The commits whose notes may differ between two tips, in text or in who wrote it: those
    /// touched on either line of first parents since the two lines met.
    pub fn touched_notes(&self, old: Option<Oid>, new: Option<Oid>) -> Result<BTreeSet<Oid>, Oid> {
        let (mut lines, mut seen) = ([vec![old], vec![new]], HashSet::from([old, new]));
        let mut meeting = None;
        while meeting.is_none()
            && old.is_some()
            && new.is_some()
            && lines.iter().any(|l| l.last() != Some(&None))
        {
            for line in &mut lines {
                let Some(&Some(last)) = line.last().filter(|_| meeting.is_none()) else { continue };
                let parent = self.commit(last).and_then(|commit| commit.parents.first().copied());
                meeting = parent.filter(|_| !seen.insert(parent));
                line.push(parent);
            }
        }
        let mut touched = BTreeSet::new();
        for line in &lines {
            let steps = match line.iter().position(|tip| meeting.is_some() && *tip == meeting) {
                Some(end) => line[..=end].to_vec(),
                None => vec![line[0], None],
            };
            for step in steps.windows(2) {
                touched.extend(
                    self.note_changes(self.notes_tree(step[1])?, self.notes_tree(step[0])?)?.into_keys(),
                );
            }
        }
        Ok(touched)
    }

    /// Finds the origin of each wanted block of each commit's note. A block belongs to the first
    /// parent that has it on the same commit, and otherwise to the notes commit at hand.
    pub fn blame_notes(
        &self,
        tip: Oid,
        wanted: BTreeMap<Oid, Vec<Block>>,
    ) -> BTreeMap<Oid, Vec<(Block, NoteOrigin)>> {
        let mut found: BTreeMap<Oid, Vec<_>> = BTreeMap::new();
        let mut work: Vec<_> =
            self.commit(tip).filter(|_| !wanted.is_empty()).map(|tip| (tip, wanted)).into_iter().collect();
        while let Some((commit, mut open)) = work.pop() {
            for parent in commit.parents.iter().filter_map(|id| self.commit(*id)) {
                let Ok(changes) = self.note_changes(Some(parent.tree), Some(commit.tree)) else { continue };
                let mut inherited = std::mem::take(&mut open);
                for (target, (old, _)) in changes {
                    let Some(blocks) = inherited.remove(&target) else { continue };
                    let before: HashSet<_> = self.note_blocks(old).into_iter().collect();
                    let (older, newer): (Vec<_>, Vec<_>) =
                        blocks.into_iter().partition(|b| before.contains(b));
                    inherited.extend((!older.is_empty()).then_some((target, older)));
                    open.extend((!newer.is_empty()).then_some((target, newer)));
                }
                work.extend((!inherited.is_empty()).then_some((parent, inherited)));
            }
            // Where the history of the notes is cut off, nobody is known to have written them.
            let whole = commit.parents.iter().all(|id| self.size(*id).is_some());
            let writer = if whole { commit.author } else { Writer::default() };
            let origin = NoteOrigin { commit: commit.id, writer, time: commit.author_time };
            for (target, blocks) in open {
                found
                    .entry(target)
                    .or_default()
                    .extend(blocks.into_iter().map(|block| (block, origin.clone())));
            }
        }
        found
    }
}
