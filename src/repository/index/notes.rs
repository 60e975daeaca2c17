//! Bringing the index up to date with the notes refs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::schema::{AGENTS_FILES, FOOTPRINT, NOTES, RECORD_REVERTED_BY, TROUBLED};
use super::{Index, Tips, cues};
use crate::analysis::code::footprint;
use crate::protocol::fold::Note;
use crate::protocol::format::notes;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Part, Rider};
use crate::repository::git::Objects;

/// For more notes than this, listing the whole tree is quicker than looking each one up.
const FEW_NOTES: usize = 64;

impl Index {
    pub(super) fn add_notes(&mut self, objects: &Objects, tips: &Tips) {
        self.meta.broken_notes.clear();
        if self.meta.notes_tips == tips.notes {
            return;
        }
        let objects = objects.with_cache();
        let names: BTreeSet<_> = self.meta.notes_tips.keys().chain(tips.notes.keys()).cloned().collect();
        for name in names {
            let (old, new) = (self.meta.notes_tips.get(&name).copied(), tips.notes.get(&name).copied());
            if old == new {
                continue;
            }
            if objects
                .touched_notes(old, new)
                .and_then(|targets| self.reread(&objects, tips, &name, targets))
                .is_ok()
            {
                self.meta.notes_tips.remove(&name);
                self.meta.notes_tips.extend(new.map(|tip| (name, tip)));
            } else if old.is_some() {
                // What is stored can no longer be compared with what is there.
                self.cache.mark_damaged();
            } else {
                self.meta.broken_notes.insert(name);
            }
        }
    }

    fn reread(
        &mut self,
        objects: &Objects,
        tips: &Tips,
        name: &str,
        targets: BTreeSet<Oid>,
    ) -> Result<(), Oid> {
        let tip = tips.notes.get(name).copied();
        let tree = objects.notes_tree(tip)?;
        let blobs: BTreeMap<_, _> = match targets.len() > FEW_NOTES {
            true => objects
                .note_changes(None, tree)?
                .into_iter()
                .map(|(target, (_, blob))| (target, blob))
                .collect(),
            false => targets.iter().map(|id| (*id, tree.and_then(|tree| objects.note(tree, *id)))).collect(),
        };
        let blob = |target: &Oid| blobs.get(target).copied().flatten();
        let read = |target: &Oid| Some((*target, objects.text(blob(target)?, limits::INPUT)?));
        let texts: HashMap<_, _> = targets.iter().filter_map(read).collect();
        let wanted = texts.iter().map(|(target, text)| (*target, notes::blocks(text)));
        let wanted = wanted.filter(|(_, blocks)| !blocks.is_empty()).collect();
        let mut origins = tip.map(|tip| objects.blame_notes(tip, wanted)).unwrap_or_default();
        for target in targets {
            let mut stored = self.cache.get(&NOTES, target).unwrap_or_default();
            stored.remove(name);
            if let Some(blob) = blob(&target) {
                let origins: HashMap<_, _> = origins.remove(&target).into_iter().flatten().collect();
                let note = if let Some(text) = texts.get(&target) {
                    Note::read(text, &origins)
                } else if objects.size(blob).is_none() {
                    self.meta.missing.insert(blob);
                    Note { lost: true, ..Note::default() }
                } else {
                    Note { left_out: vec![format!("its note {}", limits::INPUT.excess())], ..Note::default() }
                };
                self.post_note(objects, tips, target, &note);
                stored.insert(name.to_owned(), note);
            }
            self.cache.put(&NOTES, target, &stored);
        }
        Ok(())
    }

    /// Files the records of a note. Until its commit is indexed, this does nothing.
    pub(super) fn post_note(&mut self, objects: &Objects, tips: &Tips, target: Oid, note: &Note) {
        let Some(facts) = self.facts(objects, tips, target) else { return };
        for (record, _) in &note.records {
            // A mirror of the commit's own trailers is filed already.
            if facts.records.iter().all(|own| own.block != record.block) {
                self.post(target, record, facts.changed.as_deref(), cues::of_text(&record.block));
                self.file_loose_anchors(objects, target, &record.id, &record.block);
            }
        }
        if !note.records.is_empty() && facts.changed.is_some() && self.cache.get(&FOOTPRINT, target).is_none()
        {
            let texts = objects.commit(target).and_then(|commit| objects.file_changes(&commit));
            texts.into_iter().for_each(|texts| self.file_footprint(target, footprint::of(&texts)));
        }
        for (rider, _) in &note.riders {
            match rider {
                Rider::Reverts(id) => self.cache.push(&RECORD_REVERTED_BY, id, &target),
                Rider::WrittenBy { part: Part::File(path), writer } if writer.is_agent() => {
                    self.cache.push(&AGENTS_FILES, "", &(target, path.clone()));
                }
                Rider::WrittenBy { .. } | Rider::Left(_) => {}
            }
        }
        if note.lost || !note.left_out.is_empty() {
            self.cache.push(&TROUBLED, "", &target);
        }
    }
}
