//! The change undoes a past one: a record's commit, a fix or a revert.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::edit::{Against, Edits};
use super::lesson;
use crate::analysis::code::footprint::{distinctive, has};
use crate::analysis::code::roles::Roles;
use crate::analysis::past::{PastChange, PastFile};
use crate::analysis::undoing::{Change, ChangedFile, Kind, Undoing};
use crate::gate::{Finding, Level, Rule};
use crate::protocol::fold::{Ancestry, Entry};
use crate::protocol::text::count;
use crate::repository::memory::Memory;
use crate::{Confidence, Precedent, Result};

fn confidence(found: &Undoing) -> Confidence {
    if found.is_certain { Confidence::High } else { Confidence::Medium }
}

pub(super) fn of_records(edits: &Edits) -> Result<Vec<Finding>> {
    let (Against { memory, roles, .. }, mut findings) = (edits.against, Vec::new());
    for entry in edits.near.values() {
        findings.extend(of_record(memory, roles, entry, edits.change, &edits.paths_under(entry))?);
    }
    Ok(findings)
}

/// Where the change undoes one of a record's commits. `own` are the changed files that the record applies to.
pub fn of_record(
    memory: &Memory,
    roles: &Roles,
    entry: &Entry,
    change: &Change,
    own: &HashSet<&str>,
) -> Result<Option<Finding>> {
    if own.is_empty() {
        return Ok(None);
    }
    memory.report_unknown_footprint(entry);
    let files: Vec<_> = change.files.iter().filter(|file| own.contains(file.change.path.as_str())).collect();
    // Code moves, so without an edit of the file itself, one that loses its lines will do.
    let edit_of = |old: &PastFile| {
        let loses_its_lines = |file: &&&ChangedFile| {
            distinctive(&file.footprint.removed).any(|line| has(&old.footprint.added, line))
        };
        let same_file = files.iter().find(|file| old.names.contains(&file.change.old_path));
        same_file.or_else(|| files.iter().find(loses_its_lines)).copied()
    };
    for past in
        memory.changes_of(entry).iter().filter(|past| past.files.iter().any(|old| edit_of(old).is_some()))
    {
        let repairs = memory.repairs(&[past.site.commit])?.concat();
        match change.undoes(past, &repairs, roles, edit_of) {
            Ok(found) => return Ok(Some(for_record(entry, past, &found))),
            Err(reason) => {
                log::debug!("{} of {} is not undone: {reason}", past.site.commit.short(), entry.id)
            }
        }
    }
    Ok(None)
}

pub fn for_record(entry: &Entry, past: &PastChange, found: &Undoing) -> Finding {
    let against = match entry.latest().subject.as_str() {
        "" => entry.block.advice().next().unwrap_or_default(),
        subject => subject,
    };
    let finding = Finding {
        undone: Some(past.site.commit),
        ..Finding::of_record(Rule::Reversal, entry, Some(found.path), found.line)
    };
    finding.showing(found.evidence, found.removed).saying(against, lesson(entry)).with(confidence(found))
}

/// The precedents in the changed files, and in those that they were split off from.
fn precedents_of(memory: &Memory, files: &[&str]) -> Result<Vec<PastChange>> {
    let mut all = memory.precedents_in(files)?;
    let mut known: HashSet<_> = all.iter().map(|past| past.site.commit).collect();
    for file in files {
        for mut inherited in memory.inherited_precedents(file)? {
            // Their lines are in another file now, so only their shape is compared.
            inherited.files.iter_mut().for_each(|old| old.names.clear());
            if known.insert(inherited.site.commit) {
                all.push(inherited);
            }
        }
    }
    Ok(all)
}

pub fn finding(memory: &Memory, past: &PastChange, found: &Undoing) -> Option<Finding> {
    let rule = match found.kind {
        Kind::Retry => Rule::Retry,
        Kind::Undo => Rule::Undo,
        Kind::Drop => Rule::Drop,
        Kind::Loss => Rule::Lost,
    };
    let precedent = Precedent::of(memory, past, found.path, Some(found.line))?;
    let finding =
        Finding::new(rule, Level::Warning, Some(&precedent.path), found.line).with(confidence(found));
    let finding = finding.saying(&precedent.subject, &precedent.reason);
    Some(finding.of_precedent(precedent).showing(found.evidence, found.removed))
}

/// The objections of past fixes and reverts, the weightiest first.
pub(super) fn of_precedents(edits: &Edits) -> Result<Vec<Finding>> {
    let (Against { memory, roles, base, .. }, change) = (edits.against, edits.change);
    if !memory.repo.uses_precedents() {
        log::debug!("scars.precedents is false");
        return Ok(Vec::new());
    }
    let sources = change.files.iter().filter(|file| memory.roles.of(&file.change.old_path).is_source);
    let mut files: Vec<_> = sources.clone().map(|file| file.change.old_path.as_str()).collect();
    files.dedup();
    let by_path: HashMap<_, _> = sources.map(|file| (&file.change.old_path, file)).collect();
    let base = base.and_then(|base| memory.index.number(base));
    let mut all = precedents_of(memory, &files)?;
    // A change is not measured against the fixes that came with it.
    all.retain(|past| base.is_none_or(|base| memory.index.reaches(base, past.site.number)));
    log::debug!(
        "its sources have {}; `git scars show COMMIT` says why another is none",
        count(all.len(), "precedent")
    );
    all.sort_by_key(|past| Reverse((past.weight(), past.site.time, past.site.commit)));
    let mut findings = Vec::new();
    for past in &all {
        // One at a time, as a busy file's take megabytes.
        let repairs = &memory.repairs(&[past.site.commit])?.concat();
        let edit_of = |old: &PastFile| old.names.iter().find_map(|name| by_path.get(name).copied());
        let name =
            format_args!("the {} {} (weight {})", past.kind(), past.site.commit.short(), past.weight());
        match change.undoes(past, repairs, roles, edit_of) {
            Ok(_) if !memory.stands(past) => log::debug!("{name} was itself reverted"),
            Ok(found) => findings.extend(finding(memory, past, &found)),
            Err(reason) => log::debug!("{name} is not undone: {reason}"),
        }
    }
    Ok(findings)
}
