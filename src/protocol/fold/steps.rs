//! The fold: every declaration of one id becomes one record, with a lifecycle and a grade.
//!
//! [`fold`] takes the numbered steps of `spec/fold.md` in order, with one function for each.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::{Ancestry, Declaration, Entry, Revert};
use crate::Provenance;
use crate::protocol::record::{Block, Flag, Grade, Key, Lifecycle, Trailer, parse_date};

/// Folds the record `id` as of the UTC day `today`. `related` holds the declarations of that id
/// and those that supersede it; others are ignored.
pub fn fold(id: &str, related: Vec<Declaration>, today: NaiveDate, history: &impl Ancestry) -> Option<Entry> {
    let (mut own, others): (Vec<_>, Vec<_>) = related.into_iter().partition(|d| d.id == id);
    own.sort_by_key(clock_order);

    drop_drafts(&mut own);
    let protection = Protection::of(&own);
    let (mut counted, outsiders) = split_by_standing(own, protection);
    if counted.is_empty() {
        return None;
    }
    let mut flags = BTreeSet::new();
    flag_outsiders(&counted, &outsiders, history, &mut flags);
    apply_reverts(&mut counted, &outsiders, history, &mut flags);
    let block = merge(&counted, history).redacted();
    let Fate { lifecycle, superseded_by } =
        settle_lifecycle(id, &counted, &others, protection, history, &mut flags);
    let lifecycle = apply_expiry(lifecycle, &block, &counted, today, history, &mut flags);
    flag_evidence(&counted, &mut flags);
    let grade = grade(&counted, &block, lifecycle, &flags);

    Some(Entry {
        id: id.to_owned(),
        block,
        grade,
        lifecycle,
        flags,
        superseded_by,
        declarations: counted,
        scope: Vec::new(),
    })
}

/// Step 1: draft files are dropped, unless there is nothing else.
fn drop_drafts(own: &mut Vec<Declaration>) {
    if !own.iter().all(is_draft) {
        own.retain(|d| !is_draft(d));
    }
}

/// What shields a record from other writers.
#[derive(Clone, Copy)]
struct Protection {
    /// One of its declarations is attested.
    is_attested: bool,
    /// One is a reviewed file.
    is_reviewed: bool,
    /// A person began it, attested it or wrote its file.
    is_persons: bool,
}

impl Protection {
    /// The declarations are in clock order.
    fn of(own: &[Declaration]) -> Self {
        let decisive = own.iter().take(1).chain(own.iter().filter(|d| d.is_attested() || d.scar().is_some()));
        Self {
            is_attested: own.iter().any(Declaration::is_attested),
            is_reviewed: own.iter().any(|d| is_reviewed(d) && d.agent().is_none()),
            is_persons: { decisive }.any(|d| d.agent().is_none()),
        }
    }

    fn yields_to(self, d: &Declaration) -> bool {
        if self.is_attested || self.is_reviewed {
            d.has_standing()
        } else {
            !self.is_persons || d.agent().is_none()
        }
    }
}

/// Step 2: the declarations that count, and the outsiders.
fn split_by_standing(own: Vec<Declaration>, protection: Protection) -> (Vec<Declaration>, Vec<Declaration>) {
    let attested: Vec<_> = own.iter().filter(|d| d.is_attested()).cloned().collect();
    let is_approved_draft = |d: &Declaration| {
        let is_draft = d.trusted && d.commit().is_some() && d.block.provenance() == Provenance::Drafted;
        is_draft
            && attested.iter().any(|approval| approval.site == d.site && approval.block.includes(&d.block))
    };
    let is_persons_review =
        |d: &Declaration| !protection.is_attested && is_reviewed(d) && d.agent().is_none();
    own.into_iter().partition(|d| protection.yields_to(d) || is_persons_review(d) || is_approved_draft(d))
}

/// Step 3: a declaration that does not count contests the record, unless it is a copy or one that
/// counts was written on top of it.
fn flag_outsiders(
    counted: &[Declaration],
    outsiders: &[Declaration],
    history: &impl Ancestry,
    flags: &mut BTreeSet<Flag>,
) {
    for outsider in outsiders.iter().filter(|outsider| !is_copy(outsider, counted)) {
        let is_overwritten = counted.iter().any(|d| descends(d, outsider, history));
        if !is_overwritten {
            flags.insert(Flag::Contested);
        }
    }
}

/// Step 4: the record is reverted if all that count are, and all copies too. If only some that
/// count are reverted, those no longer count. A revert that is only alleged contests the record, until
/// someone with standing has declared it again on top of that.
fn apply_reverts(
    counted: &mut Vec<Declaration>,
    outsiders: &[Declaration],
    history: &impl Ancestry,
    flags: &mut BTreeSet<Flag>,
) {
    let is_answered = |revert: &u32| {
        let upholding = counted.iter().filter(|d| d.revert == Revert::No && d.has_standing());
        upholding.filter_map(Declaration::commit).any(|site| history.reaches(site.number, *revert))
    };
    if counted.iter().any(|d| d.has_standing() && !d.alleged_in.iter().all(is_answered)) {
        flags.insert(Flag::Contested);
    }
    if counted.iter().all(Declaration::is_reverted) {
        let mut copies = outsiders.iter().filter(|outsider| is_copy(outsider, counted));
        if copies.all(Declaration::is_reverted) {
            flags.insert(Flag::Reverted);
        }
    } else {
        counted.retain(|d| !d.is_reverted());
    }
}

/// Step 5: keys that repeat unite, and each other key takes its latest value. What the latest edit
/// withdraws is left out.
fn merge(counted: &[Declaration], history: &impl Ancestry) -> Block {
    if let [only] = counted
        && !only.block.has(Key::Withdrawn)
    {
        return only.block.clone();
    }
    let merged = without_weaker_copies(counted);
    let edit = latest(merged.iter().copied().filter(|d| d.block.has(Key::Withdrawn)), history);
    let stands = |trailer: &&Trailer| {
        let is_withdrawn =
            |edit: &Declaration| edit.block.all(Key::Withdrawn).any(|mark| mark == trailer.mark());
        trailer.key != Key::Withdrawn.as_str() && !edit.is_some_and(is_withdrawn)
    };
    let trailers = merged.iter().flat_map(|d| d.block.trailers()).filter(stands);
    let single_keys: BTreeSet<_> =
        trailers.clone().filter_map(|t| t.known()).filter(|key| !key.repeats()).collect();
    let latest_values = single_keys.into_iter().filter_map(|key| {
        let states_it =
            |d: &&Declaration| d.block.trailers().iter().filter(stands).any(|t| t.key == key.as_str());
        let stating = merged.iter().copied().filter(states_it);
        latest(stating, history)?.block.trailers().iter().find(|t| t.key == key.as_str())
    });
    // A canonical block keeps the last value of a key that does not repeat.
    Block::from_canonical(trailers.chain(latest_values))
}

/// Leaves out each declaration that a stronger one includes.
fn without_weaker_copies(counted: &[Declaration]) -> Vec<&Declaration> {
    let strongest = counted.iter().map(Strength::of).max();
    let is_weaker_copy = |d: &Declaration| {
        let strength = Strength::of(d);
        let mut stronger = counted.iter().filter(|other| Strength::of(other) > strength);
        Some(strength) < strongest && stronger.any(|other| other.block.includes(&d.block))
    };
    counted.iter().filter(|d| !is_weaker_copy(d)).collect()
}

/// The strengths 0, 1 and 2 of the spec.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Inherited,
    Ordinary,
    Attested,
}

impl Strength {
    fn of(d: &Declaration) -> Self {
        if d.is_attested() {
            Self::Attested
        } else if d.block.provenance() == Provenance::Inherited {
            Self::Inherited
        } else {
            Self::Ordinary
        }
    }
}

/// What has become of a record, expiry aside.
struct Fate {
    lifecycle: Lifecycle,
    superseded_by: BTreeSet<String>,
}

/// Step 6: the lifecycle starts as the state of the last scar file. Then `others`, the declarations
/// of other ids, may end the record.
fn settle_lifecycle(
    id: &str,
    counted: &[Declaration],
    others: &[Declaration],
    protection: Protection,
    history: &impl Ancestry,
    flags: &mut BTreeSet<Flag>,
) -> Fate {
    let last_file = counted.iter().rev().find_map(Declaration::scar);
    let mut lifecycle = last_file.map_or(Lifecycle::Active, |scar| scar.state());
    let mut superseded_by: BTreeSet<_> = counted.iter().filter_map(|d| d.scar()?.successor()).collect();

    let (mut endings, mut attempts) = (Vec::new(), Vec::new());
    for other in others.iter().filter(|other| ends(other, id)) {
        if is_taken_back(other, counted, history) {
            continue;
        }
        if !protection.yields_to(other) {
            attempts.push(other);
            continue;
        }
        if !other.block.has(Key::Retired) {
            let successor = other.block.get(Key::Successor).unwrap_or(&other.id);
            superseded_by.insert(successor.to_owned());
        }
        endings.push(other);
    }
    if attempts.iter().any(|attempt| endings.iter().all(|ending| ending.id != attempt.id)) {
        flags.insert(Flag::Contested);
    }
    if let Some(deciding) = latest(endings, history) {
        lifecycle = if deciding.block.has(Key::Retired) { Lifecycle::Retired } else { Lifecycle::Superseded };
    }
    Fate { lifecycle, superseded_by }
}

/// Step 7: an active record expires after its last day. An `Expires` that is no date, or is
/// disputed, asks for a review instead.
fn apply_expiry(
    lifecycle: Lifecycle,
    block: &Block,
    counted: &[Declaration],
    today: NaiveDate,
    history: &impl Ancestry,
    flags: &mut BTreeSet<Flag>,
) -> Lifecycle {
    let Some(expires) = block.get(Key::Expires) else { return lifecycle };
    let Some(last_day) = parse_date(expires).filter(|_| !expiry_is_disputed(counted, history)) else {
        flags.insert(Flag::Review);
        return lifecycle;
    };
    if lifecycle == Lifecycle::Active && last_day < today { Lifecycle::Expired } else { lifecycle }
}

/// Step 8: the flags for how the record was found, and for the proof in its files.
fn flag_evidence(counted: &[Declaration], flags: &mut BTreeSet<Flag>) {
    if counted.iter().all(|d| d.recovered) {
        flags.insert(Flag::Recovered);
    }
    flags.extend(counted.iter().filter_map(|d| d.scar()?.evidence_flag()));
}

/// Step 9: the grade.
fn grade(counted: &[Declaration], block: &Block, lifecycle: Lifecycle, flags: &BTreeSet<Flag>) -> Grade {
    if counted.iter().any(|d| d.hostile) {
        return Grade::Blocked;
    }
    let is_vouched_for =
        counted.iter().any(Declaration::is_attested) && block.provenance() == Provenance::Authored;
    let is_demoted =
        [Flag::Reverted, Flag::Unconfirmed, Flag::Invalid].iter().any(|flag| flags.contains(flag));
    if is_vouched_for && lifecycle == Lifecycle::Active && !is_demoted {
        Grade::Directive
    } else {
        Grade::Claim
    }
}

/// The order where ancestry does not decide: commits by time, then the files.
fn clock_order(d: &Declaration) -> impl Ord + use<> {
    let is_file = d.commit().is_none();
    let time_then_id = d.commit().map(|site| (site.time, site.commit));
    (is_file, time_then_id, d.store, d.written)
}

fn is_draft(d: &Declaration) -> bool {
    d.scar().is_some_and(|scar| scar.state() == Lifecycle::Draft)
}

fn is_reviewed(d: &Declaration) -> bool {
    d.scar().is_some_and(|scar| scar.is_approved())
}

/// Whether `d` says nothing that the counted declarations do not.
fn is_copy(d: &Declaration, counted: &[Declaration]) -> bool {
    let changes_state = d.scar().is_some_and(|scar| scar.state() != Lifecycle::Active);
    !changes_state && counted.iter().any(|original| original.block.includes(&d.block))
}

/// Whether `newer` was written on top of `older`.
fn descends(newer: &Declaration, older: &Declaration, history: &impl Ancestry) -> bool {
    match (newer.site, older.commit()) {
        (Some(new), Some(old)) if new == old => newer.written > older.written,
        (Some(new), Some(old)) => history.reaches(new.number, old.number) && older.written <= newer.written,
        _ => false,
    }
}

/// Whether `d` is a live attempt to end the record `id`.
fn ends(d: &Declaration, id: &str) -> bool {
    d.block.all(Key::Supersedes).any(|target| target == id) && !d.is_reverted() && !is_draft(d)
}

/// Whether the record has since superseded `other` in turn, which takes it back.
fn is_taken_back(other: &Declaration, counted: &[Declaration], history: &impl Ancestry) -> bool {
    let is_later = |reply| latest([other, reply], history).is_some_and(|last| std::ptr::eq(last, reply));
    counted.iter().filter(|d| ends(d, &other.id)).any(is_later)
}

/// The latest by ancestry and then by time. Among equals, the last one given.
fn latest<'a>(
    all: impl IntoIterator<Item = &'a Declaration>,
    history: &impl Ancestry,
) -> Option<&'a Declaration> {
    let (files, commits): (Vec<_>, Vec<_>) = all.into_iter().partition(|d| d.commit().is_none());
    let heads = history.heads(commits, |d| d.site.map_or(0, |site| site.number));
    heads.into_iter().chain(files).max_by_key(|d| clock_order(d))
}

/// Whether another commit made in the same second as the deciding one gives another `Expires`.
fn expiry_is_disputed(counted: &[Declaration], history: &impl Ancestry) -> bool {
    let mut stating = counted.iter().filter(|d| d.block.has(Key::Expires));
    let Some(deciding) = latest(stating.clone(), history) else { return false };
    stating.any(|d| {
        d.block.get(Key::Expires) != deciding.block.get(Key::Expires) && is_simultaneous(d, deciding)
    })
}

/// Whether two declarations are on different commits of the same second.
fn is_simultaneous(one: &Declaration, other: &Declaration) -> bool {
    match (one.commit(), other.commit()) {
        (Some(one), Some(other)) => one.time == other.time && one.commit != other.commit,
        _ => false,
    }
}
