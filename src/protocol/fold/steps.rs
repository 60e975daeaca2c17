//! The fold: every declaration of one id becomes one record, with a lifecycle and a grade.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::{Ancestry, Declaration, Entry, Revert};
use crate::Provenance;
use crate::protocol::record::{Block, Flag, Grade, Key, Lifecycle, parse_date};

/// Folds the record `id` as of the UTC day `today`. `related` holds the declarations of that id
/// and those that supersede it; others are ignored.
pub fn fold(id: &str, related: Vec<Declaration>, today: NaiveDate, history: &impl Ancestry) -> Option<Entry> {
    let (mut own, others): (Vec<_>, Vec<_>) = related.into_iter().partition(|d| d.id == id);
    own.sort_by_key(clock_order);
    if !own.iter().all(is_draft) {
        own.retain(|d| !is_draft(d));
    }
    let attested = own.iter().any(Declaration::is_attested);
    let reviewed = own.iter().any(is_reviewed);
    let counts = |d: &Declaration| d.has_standing() || (!attested && (!reviewed || is_reviewed(d)));
    let (mut kept, outsiders): (Vec<_>, Vec<_>) = own.into_iter().partition(counts);
    kept.first()?;

    let mut flags = BTreeSet::new();
    let undone = |d: &Declaration| d.revert == Revert::Yes || (d.revert == Revert::Alleged && !attested);
    if kept.iter().all(undone) && outsiders.iter().all(|d| undone(d) || !is_copy(d, &kept)) {
        flags.insert(Flag::Reverted);
    } else if kept.iter().any(|d| d.revert == Revert::Alleged && attested) {
        flags.insert(Flag::Contested);
    }
    for outsider in outsiders {
        if !is_copy(&outsider, &kept) && !kept.iter().any(|d| descends(d, &outsider, history)) {
            flags.insert(Flag::Contested);
        }
    }
    // A reverted update no longer counts, as long as something else does.
    if !kept.iter().all(undone) {
        kept.retain(|d| !undone(d));
    }

    let block = merge(&kept, history);
    let mut lifecycle =
        kept.iter().rev().find_map(|d| d.scar()).map_or(Lifecycle::Active, |scar| scar.state());
    let mut superseded_by: BTreeSet<_> = kept.iter().filter_map(|d| d.scar()?.successor()).collect();
    let attempts = others.iter().filter(|d| ends(d, id) && !is_answered(d, &kept, history));
    let (endings, refused): (Vec<_>, Vec<_>) =
        attempts.partition(|d| d.has_standing() || !(attested || reviewed));
    flags.extend(refused.first().map(|_| Flag::Contested));
    if let Some(last) = latest(endings.iter().copied(), history) {
        lifecycle = if last.block.has(Key::Retired) { Lifecycle::Retired } else { Lifecycle::Superseded };
    }
    let successors = endings.iter().filter(|d| !d.block.has(Key::Retired));
    superseded_by.extend(successors.map(|d| d.block.get(Key::Successor).unwrap_or(&d.id).to_owned()));
    if let Some(expires) = block.get(Key::Expires) {
        match parse_date(expires).filter(|_| !expiry_is_disputed(&kept, history)) {
            Some(day) if day < today && lifecycle == Lifecycle::Active => lifecycle = Lifecycle::Expired,
            Some(_) => {}
            None => flags.extend([Flag::Review]),
        }
    }
    flags.extend(kept.iter().all(|d| d.recovered).then_some(Flag::Recovered));
    flags.extend(kept.iter().filter_map(|d| d.scar()?.evidence_flag()));

    let demoted = [Flag::Reverted, Flag::Unconfirmed, Flag::Invalid].iter().any(|flag| flags.contains(flag));
    let vouched = kept.iter().any(Declaration::is_attested) && block.provenance() == Provenance::Authored;
    let grade = if kept.iter().any(|d| d.hostile) {
        Grade::Blocked
    } else if vouched && lifecycle == Lifecycle::Active && !demoted {
        Grade::Directive
    } else {
        Grade::Claim
    };
    let (id, scope) = (id.to_owned(), Vec::new());
    Some(Entry { id, block, grade, lifecycle, flags, superseded_by, declarations: kept, scope })
}

/// The order where ancestry does not decide: commits by time, then the files.
fn clock_order(d: &Declaration) -> impl Ord + use<> {
    (d.commit().is_none(), d.commit().map(|site| (site.time, site.commit)), d.store, d.written)
}

fn is_draft(d: &Declaration) -> bool {
    d.scar().is_some_and(|scar| scar.state() == Lifecycle::Draft)
}

fn is_reviewed(d: &Declaration) -> bool {
    d.scar().is_some_and(|scar| scar.is_approved())
}

/// Whether `d` says nothing that the counted declarations do not.
fn is_copy(d: &Declaration, kept: &[Declaration]) -> bool {
    d.scar().is_none_or(|scar| scar.state() == Lifecycle::Active)
        && kept.iter().any(|k| k.block.includes(&d.block))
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
    d.block.all(Key::Supersedes).any(|target| target == id) && d.revert != Revert::Yes && !is_draft(d)
}

/// Whether the record has since superseded `other` in turn, which takes it back.
fn is_answered(other: &Declaration, kept: &[Declaration], history: &impl Ancestry) -> bool {
    let mut replies = kept.iter().filter(|d| ends(d, &other.id));
    replies.any(|reply| latest([other, reply].into_iter(), history).is_some_and(|d| std::ptr::eq(d, reply)))
}

/// The latest by ancestry and then by time. Among equals, the last one given.
fn latest<'a>(
    all: impl Iterator<Item = &'a Declaration>,
    history: &impl Ancestry,
) -> Option<&'a Declaration> {
    let (files, commits): (Vec<_>, Vec<_>) = all.partition(|d| d.commit().is_none());
    let heads = history.heads(commits, |d| d.site.map_or(0, |site| site.number));
    heads.into_iter().chain(files).max_by_key(|d| clock_order(d))
}

/// Repeatable keys unite; each of the others takes its latest value.
fn merge(kept: &[Declaration], history: &impl Ancestry) -> Block {
    if let [only] = kept {
        return only.block.clone();
    }
    // A copy under a weaker provenance changes nothing.
    let strength =
        |d: &Declaration| u8::from(d.is_attested()) + u8::from(d.block.provenance() != Provenance::Inherited);
    let strongest = kept.iter().map(strength).max().unwrap_or(0);
    let weaker_copy = |d: &Declaration| {
        strength(d) < strongest
            && kept.iter().any(|k| strength(k) > strength(d) && k.block.includes(&d.block))
    };
    let voices: Vec<_> = kept.iter().filter(|d| !weaker_copy(d)).collect();
    let trailers = || voices.iter().flat_map(|d| d.block.trailers());
    let singles: BTreeSet<_> = trailers().filter_map(|t| t.known()).filter(|key| !key.repeats()).collect();
    let winners = singles.into_iter().filter_map(|key| {
        let winner = latest(voices.iter().copied().filter(|d| d.block.has(key)), history)?;
        winner.block.trailers().iter().find(|t| t.key == key.as_str())
    });
    Block::from_canonical(trailers().chain(winners))
}

/// Whether another commit made in the same second as the deciding one gives another `Expires`.
fn expiry_is_disputed(kept: &[Declaration], history: &impl Ancestry) -> bool {
    let stated = || kept.iter().filter(|d| d.block.has(Key::Expires));
    let Some(winner) = latest(stated(), history) else { return false };
    stated().any(|d| {
        d.block.get(Key::Expires) != winner.block.get(Key::Expires)
            && d.commit().zip(winner.commit()).is_some_and(|(a, b)| a.time == b.time && a.commit != b.commit)
    })
}
