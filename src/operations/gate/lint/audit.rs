//! Which records are audited, and by which of the [`Auditor`]'s rules.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Findings;
use super::auditor::{Auditor, NOISY};
use super::harm::may_hold_proof;
use crate::Confidence;
use crate::gate::{Finding, Level, Rule};
use crate::operations::gate::rules::{guards, pattern};
use crate::protocol::fold::Entry;
use crate::protocol::format::scar;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Key, Lifecycle};
use crate::protocol::trust::screen;
use crate::repository::drift::Inspector;
use crate::repository::index::cues::Cue;
use crate::repository::memory::Memory;
use crate::repository::sources::Sources;

/// What an audit is for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// `check`, of every record.
    CheckAll,
    /// `check`, of the records whose file or anchors are among the places that a change touches.
    /// The commit is the one that the change starts from.
    CheckTouched(&'a [Pattern], Option<Oid>),
    /// `lint`, which has more rules.
    Lint,
}

impl Purpose<'_> {
    fn concerns(self, file: &str) -> bool {
        match self {
            Self::CheckTouched(places, _) => places.iter().any(|place| place.as_str() == file),
            Self::CheckAll | Self::Lint => true,
        }
    }
}

/// Audits the scar files, and the commit records that are anchored to symbols.
pub fn audit(inspector: &Inspector, purpose: Purpose) -> Findings {
    let memory = inspector.memory;
    let mut findings: Vec<_> = unreadable_files(memory)
        .filter(|finding| finding.file.as_ref().is_some_and(|path| purpose.concerns(path)))
        .collect();
    let entries = auditable(memory);
    let (touched, since) = match purpose {
        Purpose::CheckTouched(places, since) => (Some(places), since),
        Purpose::CheckAll | Purpose::Lint => (None, None),
    };
    let in_touched_places = touched.map(|places| memory.at(places));
    let mut file_by_id = BTreeMap::new();
    let mut checked = 0;
    for entry in &entries {
        let mut auditor = Auditor::new(inspector, entry);
        auditor.since = since;
        let file = auditor.file();
        let same_id = file.and_then(|file| file_by_id.insert(&entry.id, file));
        let is_edited = [file, same_id].into_iter().flatten().any(|file| purpose.concerns(file));
        let is_anchored_there = |near: &Vec<Rc<Entry>>| near.iter().any(|other| other.id == entry.id);
        if is_edited || in_touched_places.as_ref().is_none_or(is_anchored_there) {
            checked += 1;
            apply_rules(&mut auditor, same_id, purpose);
        } else if let Some(scar) = entry.in_file().and_then(|d| d.scar())
            && touched.into_iter().flatten().any(|place| may_hold_proof(scar, place.as_str(), &memory.roles))
            && is_live(&auditor)
        {
            auditor.proof();
        }
        findings.extend(auditor.findings);
    }
    if let Purpose::Lint = purpose {
        findings.extend(often_irrelevant(inspector));
        findings.extend(patterns_in_commits(inspector));
        findings.extend(bad_patterns(inspector, &entries));
        // Drift is the business of `check`.
        for finding in findings.iter_mut().filter(|finding| finding.is_stale()) {
            finding.level = Level::Warning;
        }
    }
    Findings { sources: sources_without_findings(memory, purpose), checked, findings }
}

/// Each scar file on its own, and then the commit records that are anchored to symbols.
fn auditable(memory: &Memory) -> Vec<Rc<Entry>> {
    let mut of_commits = memory.cued(&[Cue::Anchored]);
    of_commits
        .retain(|entry| entry.in_file().is_none() && entry.block.has(Key::Symbol) && !entry.is_reverted());
    memory.file_entries().into_iter().chain(of_commits).collect()
}

/// A file that says it is active may have been ended by a commit.
fn is_live(Auditor { entry, inspector, .. }: &Auditor) -> bool {
    let folded = inspector.memory.entry(&entry.id);
    entry.lifecycle == Lifecycle::Active && folded.is_some_and(|folded| folded.lifecycle == Lifecycle::Active)
}

/// `same_id` is an earlier file with the same id.
fn apply_rules(auditor: &mut Auditor, same_id: Option<&str>, purpose: Purpose) {
    let (entry, is_live) = (auditor.entry, is_live(auditor));
    if let Some(same_id) = same_id {
        auditor.duplicate_id(same_id);
    }
    if let Some(scar) = entry.in_file().and_then(|d| d.scar()) {
        auditor.invariants(scar);
        if is_live {
            auditor.anchors(scar);
        }
        if let Purpose::Lint = purpose {
            auditor.hygiene(scar);
            if is_live || entry.lifecycle == Lifecycle::Draft {
                auditor.pattern_syntax();
            }
        }
    }
    if is_live {
        auditor.harm();
        auditor.drift();
    }
}

fn unreadable_files(memory: &Memory) -> impl Iterator<Item = Finding> {
    memory.files.iter().filter_map(|file| file.state.as_ref().err()).map(|fault| {
        let level = if fault.over_limit { Level::Warning } else { Level::Error };
        let path = if screen::is_hostile(&fault.path) { scar::DIRECTORY } else { &fault.path };
        let line = fault.line.unwrap_or(1) as usize;
        Finding { reason: fault.message.clone(), ..Finding::new(Rule::Schema, level, Some(path), line) }
    })
}

/// Where the bad patterns of drafts and of active records match, beyond what `check` reports.
fn bad_patterns(inspector: &Inspector, audited: &[Rc<Entry>]) -> Vec<Finding> {
    let memory = inspector.memory;
    let in_files = audited.iter().filter(|entry| entry.in_file().is_some());
    let in_files = in_files
        .filter(|entry| entry.lifecycle == Lifecycle::Draft || is_live(&Auditor::new(inspector, entry)));
    let others = memory.all();
    let others = others.iter().filter(|entry| entry.in_file().is_none() && guards(entry));
    let entries: BTreeMap<_, _> = in_files.chain(others).map(|entry| (entry.id.as_str(), &**entry)).collect();
    let places = pattern::in_tree(memory, &entries.values().copied().collect::<Vec<_>>());
    let mut auditors = BTreeMap::new();
    for place in memory.or_gap(places).unwrap_or_default() {
        let (entry, file) = (entries[place.record_id()], place.path.as_deref().unwrap_or_default());
        let is_checked =
            entry.in_file().is_some() && entry.lifecycle == Lifecycle::Active && !entry.scope.is_empty();
        let (rule, message) = match place.confidence {
            Confidence::Low => (Rule::BadPatternElsewhere, "is here too, outside the anchors"),
            _ if is_checked => continue,
            _ => (Rule::BadPatternMatches, "matches here"),
        };
        let auditor = auditors.entry(&entry.id).or_insert_with(|| Auditor::new(inspector, entry));
        if auditor.findings.len() < NOISY
            && auditor.findings.last().is_none_or(|last| last.path != place.path)
        {
            auditor.report(
                rule,
                Level::Warning,
                file,
                place.line,
                format!("the bad pattern `{}` {message}", place.against),
            );
        }
    }
    auditors.into_values().flat_map(|auditor| auditor.findings).collect()
}

fn patterns_in_commits(inspector: &Inspector) -> Vec<Finding> {
    let mut findings = Vec::new();
    for entry in inspector.memory.all().iter().filter(|entry| entry.in_file().is_none() && guards(entry)) {
        let mut auditor = Auditor::new(inspector, entry);
        auditor.pattern_syntax();
        findings.extend(auditor.findings);
    }
    findings
}

fn often_irrelevant(inspector: &Inspector) -> Vec<Finding> {
    let memory = inspector.memory;
    let mut findings = Vec::new();
    for (id, times) in memory.or_gap(memory.repo.often_irrelevant()).unwrap_or_default() {
        let Some(entry) = memory.entry(&id) else { continue };
        if matches!(entry.lifecycle, Lifecycle::Active | Lifecycle::Draft) {
            let mut auditor = Auditor::new(inspector, &entry);
            auditor.often_irrelevant(times);
            findings.extend(auditor.findings);
        }
    }
    findings
}

/// A broken scar file is a finding if the audit concerns it, and only otherwise a gap in the sources.
fn sources_without_findings(memory: &Memory, purpose: Purpose) -> Sources {
    let was_read = |file: &str| memory.files.iter().any(|listed| listed.path == file && listed.state.is_ok());
    let is_finding =
        |file: &str| path::is_within(file, scar::DIRECTORY) && (purpose.concerns(file) || was_read(file));
    let mut sources = memory.sources();
    sources.unreadable.retain(|fault| !is_finding(&fault.path));
    sources
}
