//! Whether a change undoes a recorded one: it removes most of what that added, and restores most
//! of what that removed.

use std::collections::HashSet;

use super::edit::{Edit, Edits};
use super::{Hit, MatchKind, lesson};
use crate::analysis::code::footprint::{self, Line, has, squeeze};
use crate::analysis::code::{remarks, role, tokens};
use crate::protocol::fold::Entry;
use crate::protocol::text::is_word_char;
use crate::repository::memory::{Imprint, Memory};

/// A removed line whose words come back to this degree was edited, and not taken out.
const REWORDED: f64 = 0.7;

/// Whether a file holds the fix itself, and not its tests, its docs or what was generated from it.
fn is_core(file: &str) -> bool {
    role::is_code(file) && !role::is_test(file)
}

/// Whether more than a share of the lines were found.
fn mostly(lines: &[(&Line, bool)], share: f64) -> bool {
    lines.iter().filter(|(_, found)| *found).count() as f64 > share * lines.len() as f64
}

pub(super) fn find<'a>(memory: &Memory, entry: &'a Entry, edits: &Edits<'a>) -> Option<Hit<'a>> {
    let traces = memory.traces(entry);
    let texts = (entry.latest().subject.as_str(), lesson(entry));
    let texts =
        (if texts.0.is_empty() { entry.block.advice().next().unwrap_or_default() } else { texts.0 }, texts.1);
    traces.chunk_by(|a, b| a.site == b.site).find_map(|commit| undone(&entry.id, commit, edits, texts))
}

fn undone<'a>(id: &str, commit: &[Imprint], edits: &Edits<'a>, texts: (&'a str, &'a str)) -> Option<Hit<'a>> {
    // A fix is usually undone while its tests and docs stay, and they change while the fix stays.
    let tiers: [fn(&str) -> bool; 3] = [is_core, |file| !role::is_derived(file), |_| true];
    let tier = tiers.into_iter().find(|tier| commit.iter().any(|trace| tier(&trace.mark.path)))?;
    let own: Vec<_> = commit.iter().filter(|trace| tier(&trace.mark.path)).collect();
    // The edit of the file itself or else, since code moves, of one that loses its lines.
    let edit_of = |trace: &Imprint| {
        let loses = |edit: &&Edit| {
            edit.mark.removed.iter().any(|line| line.distinctive && has(&trace.mark.added, line))
        };
        trace
            .names
            .iter()
            .find_map(|name| edits.of(name))
            .or_else(|| edits.under(id).iter().copied().find(loses))
    };
    let pairs: Vec<_> = own.iter().filter_map(|trace| Some((&trace.mark, edit_of(trace)?))).collect();
    let (_, first) = pairs.first()?;

    // Putting the files back as they were also undoes a change of order or of indentation.
    let exact = pairs
        .iter()
        .all(|(fix, edit)| fix.ends.0 != fix.ends.1 && edit.mark.ends == (fix.ends.1, fix.ends.0));
    let exact = exact && pairs.iter().all(|(_, edit)| edit.change.path == edit.change.old_path);
    let (mut added, mut removed) = (Vec::new(), Vec::new());
    for (fix, edit) in &pairs {
        added.extend(
            fix.added
                .iter()
                .filter(|line| line.distinctive)
                .map(|line| (line, has(&edit.mark.removed, line))),
        );
        removed.extend(
            fix.removed
                .iter()
                .filter(|line| line.distinctive)
                .map(|line| (line, has(&edit.mark.added, line))),
        );
    }
    let (total, taken) =
        (own.iter().flat_map(|trace| &trace.mark.added).filter(|line| line.distinctive).count(), added.len());
    let verdict = match (added.is_empty(), removed.is_empty()) {
        (true, true) => false,
        (false, false) => {
            mostly(&removed, 0.5) && (mostly(&added, 0.5) || (removed.len() > 1 && mostly(&added, 0.0)))
        }
        (true, false) => mostly(&removed, 0.7) && (removed.len() > 1 || pairs.len() == own.len()),
        // Without old lines to restore, only their absence tells a reversal from a rewrite.
        (false, true) => {
            mostly(&added, 0.7) && (taken * 2 >= total || taken >= 3) && !is_reworded(&pairs, edits.all)
        }
    };
    if !(verdict || (exact && pairs.len() == own.len())) {
        return None;
    }
    let position = |file: &str, source: &str, wanted: &dyn Fn(&Line) -> bool| {
        footprint::lines(file, source)
            .position(|line| line.is_some_and(|line| line.distinctive && wanted(&line)))
            .map(|n| n + 1)
    };
    let restored = pairs.iter().find_map(|(fix, edit)| {
        let line = position(&edit.change.path, &edit.change.new, &|line| {
            has(&fix.removed, line) && has(&edit.mark.added, line)
        })?;
        Some(edit.hit(MatchKind::Reversal, line, texts))
    });
    let taken_out = || {
        pairs.iter().find_map(|(fix, edit)| {
            let line = position(&edit.change.path, &edit.change.old, &|line| {
                has(&fix.added, line) && has(&edit.mark.removed, line)
            })?;
            Some(edit.removal(MatchKind::Reversal, line, texts))
        })
    };
    restored
        .or_else(taken_out)
        .or_else(|| Some(first.hit(MatchKind::Reversal, first_difference(first), texts)))
}

fn first_difference(edit: &Edit) -> usize {
    edit.change.hunks().first().map_or(1, |hunk| hunk.new.start + 1)
}

/// Whether most of the fix's lines that the change removes live on in another layout or wording.
fn is_reworded(pairs: &[(&footprint::Mark, &Edit)], edits: &[Edit]) -> bool {
    let mut fresh = String::new();
    for Edit { change, mark, .. } in edits {
        let lines = change.new.lines().zip(footprint::lines(&change.path, &change.new));
        let new = lines
            .filter(|(_, line)| line.is_none_or(|line| has(&mark.added, &line) || has(&mark.arrived, &line)));
        fresh.extend(
            new.filter(|(text, _)| !remarks::is_comment(&change.path, text))
                .flat_map(|(text, _)| [text, "\n"]),
        );
    }
    let words = |text: &'_ str| -> HashSet<String> {
        tokens::lex(text)
            .iter()
            .filter(|token| token.text.starts_with(is_word_char))
            .map(|token| token.text.to_owned())
            .collect()
    };
    let (known, squeezed) = (words(&fresh), squeeze(&fresh));
    let mut lost = Vec::new();
    for (fix, Edit { change, mark, .. }) in pairs {
        let lines = change.old.lines().zip(footprint::lines(&change.path, &change.old));
        lost.extend(
            lines
                .filter(|(_, line)| {
                    line.is_some_and(|l| l.distinctive && has(&fix.added, &l) && has(&mark.removed, &l))
                })
                .map(|(text, _)| text),
        );
    }
    let lives_on = |text: &&&str| {
        let own = words(text);
        own.intersection(&known).count() as f64 >= REWORDED * own.len() as f64
            || squeezed.contains(&squeeze(text))
    };
    lost.iter().take(200).filter(lives_on).count() * 2 >= lost.len().clamp(1, 200)
}
