//! A proposal that changes files.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::edit::{Edit, Edits};
use super::{Hit, Match, MatchKind, lesson, reversal};
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::vocabulary::{Bar, Glance, Vocabulary};
use crate::analysis::code::{footprint, role, tokens};
use crate::analysis::words::alternative::{Alternative, Term};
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
) -> Vec<Match> {
    if !memory.has_records() {
        return Vec::new();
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
        edits.push(Edit { change, mark, records, vocabulary: None });
    }
    if is_worth_parsing(memory, &edits, near.values()) {
        for edit in edits.iter_mut().filter(|edit| edit.has_code()) {
            edit.vocabulary = Some(Vocabulary::of(edit.change, &edit.mark));
        }
    }
    let code = || edits.iter().filter_map(|edit| edit.vocabulary.as_ref());
    let keys: BTreeSet<_> = code().flat_map(Vocabulary::new_keys).collect();
    let added: BTreeSet<_> = code()
        .flat_map(|v| tokens::lex(&v.code).into_iter().filter(|t| v.added.contains(&t.line)))
        .map(|t| t.text)
        .collect();
    let cues: Vec<_> = keys.into_iter().map(Cue::Term).chain(added.into_iter().map(Cue::Token)).collect();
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
    let is_foreign = |term: &Term| !memory.is_in_use(base, &term.text);
    let mut matches = Vec::new();
    for entry in candidates.values() {
        // A pattern is about the files that its record applies to, or about all if it names none.
        let files =
            if entry.scope.is_empty() { edits.all.iter().collect() } else { edits.under(&entry.id).to_vec() };
        let mut hits: Vec<_> =
            files.into_iter().flat_map(|edit| patterns(memory, entry, edit, edits.all)).collect();
        if near.contains_key(&entry.id) {
            memory.report_unknown_footprint(entry);
            hits.extend(reversal::find(memory, entry, &edits));
        }
        let bar = if in_question <= FEW && entry.scope.len() <= NARROW { AMONG_FEW } else { AMONG_MANY };
        for ruled_out in entry.block.all(Key::RuledOut).map(split_ruled_out) {
            hits.extend(revival(&is_foreign, entry, ruled_out, &edits, bar));
        }
        matches.extend(hits.iter().map(|hit| hit.graded(entry)));
    }
    matches
}

/// Most changes share too little with any pattern or alternative, and parsing is most of the work.
fn is_worth_parsing<'a>(
    memory: &Memory,
    edits: &[Edit],
    mut near: impl Iterator<Item = &'a Rc<Entry>>,
) -> bool {
    let mut glance = Glance::default();
    edits.iter().filter(|edit| edit.has_code()).for_each(|edit| glance.add(edit.change, &edit.mark));
    let may_object = |entry: &Rc<Entry>| {
        let mut options =
            entry.block.all(Key::RuledOut).flat_map(|value| Alternative::options(split_ruled_out(value).0));
        entry.block.has(Key::Dont)
            || entry.block.has(Key::Do)
            || options.any(|option| glance.may_spell(&option))
    };
    let cues =
        glance.keys.iter().map(|key| Cue::Term(key)).chain(glance.tokens.iter().copied().map(Cue::Token));
    near.any(may_object) || !memory.hits(&cues.collect::<Vec<_>>()).is_empty()
}

/// Whether a file comes from outside a record's scope, so that all of it is new there.
fn moves_into_scope(memory: &Memory, entry: &Entry, change: &FileChange) -> bool {
    let was_inside = || memory.applies(entry, &Pattern::literal(change.old_path.clone()));
    change.old_path != change.path && !entry.scope.is_empty() && !was_inside()
}

fn patterns<'a>(memory: &Memory, entry: &'a Entry, edit: &'a Edit, all: &[Edit]) -> Vec<Hit<'a>> {
    let (bad, good) = (entry.block.get(Key::Dont), entry.block.get(Key::Do));
    let named = entry.names(&edit.change.path);
    if bad.or(good).is_none() || !(named || role::is_code(&edit.change.path)) {
        return Vec::new();
    }
    let sides = |edit: &'_ Edit| {
        edit.vocabulary.as_ref().map_or((edit.change.old.clone(), edit.change.new.clone()), |v| {
            (v.old_code.clone(), v.code.clone())
        })
    };
    let (old, new) = sides(edit);
    let old = if moves_into_scope(memory, entry, edit.change) { String::new() } else { old };
    let (old, new) = (tokens::lex(&old), tokens::lex(&new));
    let added: BTreeSet<_> =
        edit.change.hunks().into_iter().flat_map(|hunk| hunk.new).map(|n| n + 1).collect();
    let mut hits = Vec::new();
    if let Some(bad) = bad {
        let (before, after) = (tokens::find_bad(&old, bad, good), tokens::find_bad(&new, bad, good));
        let line = |found: &std::ops::Range<usize>| {
            new[found.clone()].iter().map(|token| token.line).find(|line| added.contains(line))
        };
        let first = after.iter().find_map(line).or(after.first().map(|found| new[found.start].line));
        hits.extend(
            first
                .filter(|_| after.len() > before.len())
                .map(|line| edit.hit(MatchKind::Pattern, line, (bad, lesson(entry)))),
        );
    }
    if let Some((good, first)) =
        good.and_then(|good| Some((good, tokens::find_good(&old, good).into_iter().next()?)))
    {
        let count = |code: &str| tokens::find_good(&tokens::lex(code), good).len();
        let (before, after) = all
            .iter()
            .filter(|e| role::is_code(&e.change.path) || named)
            .map(sides)
            .fold((0, 0), |sum, (old, new)| (sum.0 + count(&old), sum.1 + count(&new)));
        if after < before && hits.is_empty() {
            hits.push(edit.removal(MatchKind::Pattern, first, (good, lesson(entry))));
        }
    }
    hits
}

/// A product counts anywhere in the repository. Code spans and ordinary words only count in code
/// that the record is about, or that is new and comes with a change to such code.
fn revival<'a>(
    is_foreign: &dyn Fn(&Term) -> bool,
    entry: &Entry,
    ruled_out: (&'a str, &'a str),
    edits: &Edits<'a>,
    bar: Bar,
) -> Option<Hit<'a>> {
    let options = Alternative::options(ruled_out.0);
    let (touched, concerned) = (!edits.under(&entry.id).is_empty(), edits.concerning(entry));
    edits.all.iter().find_map(|edit| {
        let vocabulary = edit.vocabulary.as_ref()?;
        let close = concerned.contains(edit.change.path.as_str()) || (touched && edit.change.old.is_empty());
        let line = options.iter().filter(|option| !option.is_removal()).find_map(|option| {
            let spelt = || {
                close.then(|| vocabulary.quotes(option).or_else(|| vocabulary.spells(option, bar))).flatten()
            };
            vocabulary.adopts(option, is_foreign).or_else(spelt)
        })?;
        Some(edit.hit(MatchKind::Revival, line, ruled_out))
    })
}
