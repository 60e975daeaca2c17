//! A proposal that changes files.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::edit::{Edit, Edits};
use super::revival::{self, Dependencies};
use super::{Match, patterns, reversal};
use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::footprint;
use crate::analysis::code::vocabulary::{Bar, Glance, Vocabulary};
use crate::analysis::words::alternative::Alternative;
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::protocol::record::{Key, split_ruled_out};
use crate::repository::index::cues::Cue;
use crate::repository::memory::Memory;

/// Up to this many alternatives in question, a few words in common are evidence.
const FEW: usize = 8;
/// But only for a record with up to this many files. A broader one is about none in particular.
const NARROW: usize = 12;
const AMONG_FEW: Bar = Bar { coverage: 0.5, new_terms: 2, window: 12 };
const AMONG_MANY: Bar = Bar { coverage: 0.85, new_terms: 3, window: 3 };

/// `base` is the commit that the changes start from, if that is not HEAD.
pub(super) fn check(
    memory: &Memory,
    changes: &[FileChange],
    base: Option<Oid>,
    wanted: &dyn Fn(&Entry) -> bool,
) -> Result<Vec<Match>> {
    if !memory.has_records() {
        return Ok(Vec::new());
    }
    let mut near: BTreeMap<String, Rc<Entry>> = BTreeMap::new();
    let mut edits = Vec::new();
    for (change, mark) in changes.iter().zip(footprint::of(changes)) {
        let names: BTreeSet<_> = [&change.path, &change.old_path].into();
        let mut entries = memory.at(&names.into_iter().cloned().map(Pattern::literal).collect::<Vec<_>>());
        // Code that had moved here may be gone at HEAD, by this very change.
        entries.extend(base.iter().flat_map(|_| memory.arrived_in_text(&change.old_path, &change.old)));
        entries.retain(|entry| wanted(entry));
        let records = entries.iter().map(|entry| entry.id.clone()).collect();
        near.extend(entries.into_iter().map(|entry| (entry.id.clone(), entry)));
        edits.push(Edit::new(change, mark, records));
    }
    let dependencies = Dependencies::new(memory, base, changes);
    let mut glance = Glance::default();
    for edit in edits.iter().filter(|edit| edit.has_code()) {
        glance.add(edit.change, &edit.mark, || dependencies.products());
    }
    if is_worth_parsing(memory, &glance, near.values()) {
        for edit in edits.iter_mut().filter(|edit| edit.has_code()) {
            edit.vocabulary = Some(Vocabulary::of(edit.change, &edit.mark, dependencies.products()));
        }
    }
    let keys: BTreeSet<_> =
        edits.iter().flat_map(|edit| &edit.vocabulary).flat_map(Vocabulary::new_keys).collect();
    let cues: Vec<_> =
        keys.into_iter().map(Cue::Term).chain(glance.tokens.iter().copied().map(Cue::Token)).collect();
    let mut candidates = near.clone();
    candidates.extend(
        memory.cued(&cues).into_iter().filter(|entry| wanted(entry)).map(|entry| (entry.id.clone(), entry)),
    );

    let edits = Edits::new(&edits);
    let in_question: usize = candidates
        .values()
        .filter(|entry| !edits.concerning(entry).is_empty())
        .map(|e| e.block.all(Key::RuledOut).count())
        .sum();
    let mut matches = Vec::new();
    for entry in candidates.values() {
        let mut hits = patterns::find(memory, entry, &edits);
        if near.contains_key(&entry.id) {
            memory.report_unknown_footprint(entry);
            hits.extend(reversal::find(memory, entry, &edits)?);
        }
        let bar = if in_question <= FEW && entry.scope.len() <= NARROW { AMONG_FEW } else { AMONG_MANY };
        for ruled_out in entry.block.all(Key::RuledOut).map(split_ruled_out) {
            hits.extend(revival::find(&dependencies, entry, ruled_out, &edits, bar));
        }
        matches.extend(hits.iter().map(|hit| hit.graded(entry)));
    }
    Ok(matches)
}

/// Where some changes to a record's own files undo its fix, if they do.
pub(crate) fn reversal_of(memory: &Memory, entry: &Entry, changes: &[FileChange]) -> Result<Option<Match>> {
    if changes.is_empty() {
        return Ok(None);
    }
    let edit = |(change, mark)| Edit::new(change, mark, [entry.id.clone()].into());
    let edits: Vec<_> = changes.iter().zip(footprint::of(changes)).map(edit).collect();
    Ok(reversal::find(memory, entry, &Edits::new(&edits))?.map(|hit| hit.graded(entry)))
}

/// Most changes share too little with any alternative, and parsing is most of the work.
fn is_worth_parsing<'a>(
    memory: &Memory,
    glance: &Glance,
    mut near: impl Iterator<Item = &'a Rc<Entry>>,
) -> bool {
    let may_object = |entry: &Rc<Entry>| {
        let mut options =
            entry.block.all(Key::RuledOut).flat_map(|value| Alternative::options(split_ruled_out(value).0));
        options.any(|option| glance.may_spell(&option))
    };
    let cues: Vec<_> = glance.keys.iter().map(|key| Cue::Term(key)).collect();
    near.any(may_object) || !memory.hits(&cues).is_empty()
}
