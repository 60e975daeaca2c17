//! Choosing what fits the budget.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{self, Item};
use super::{Format, Injection};
use crate::analysis::words::cost::tokens;
use crate::operations::select::score::Scored;
use crate::protocol::fold::Record;
use crate::protocol::record::{Grade, Kind};
use crate::protocol::text::{clip, count};
use crate::repository::sources::Sources;

/// How many items may fail to fit before the search for a smaller one ends.
const PATIENCE: usize = 12;
/// No record costs less, which bounds how many are worth looking at.
const CHEAPEST_RECORD: usize = 12;

struct Contender {
    record: Record,
    items: Vec<Item>,
    /// All of a lower tier is offered before any of a higher one.
    tier: (bool, bool, std::cmp::Reverse<(bool, u32)>),
    /// Whether it wrote the lines that are being edited.
    wrote: bool,
}

pub fn pack(found: &[Scored], sources: Sources, budget: usize, format: Format) -> Injection {
    let (blocked, open): (Vec<_>, Vec<_>) =
        found.iter().partition(|found| found.entry.grade == Grade::Blocked);
    let candidates = candidates(&open, budget);
    let grades: Vec<_> = candidates.iter().map(|candidate| candidate.record.grade).collect();
    let (opening, closing) = format.frame(&grades);
    let left_out = |records: usize, items: usize| match (records, items) {
        (0, 0) => String::new(),
        (0, _) => format.note(&format!("{} left out; see git scars query.", count(items, "line"))),
        _ => format.note(&format!("{} left out; see git scars query.", count(records, "record"))),
    };

    // Our own remarks may take half of the budget, and never crowd out the records.
    let mut remarks = String::new();
    for remark in [gap(&sources), notice(&blocked)].into_iter().flatten().map(|remark| format.note(&remark)) {
        if tokens(&remarks) + tokens(&remark) <= budget / if open.is_empty() { 1 } else { 2 } {
            remarks += &remark;
        }
    }
    let fixed = tokens(&opening) + tokens(closing) + tokens(&remarks) + tokens(&left_out(open.len(), 0));
    let chosen = choose(&candidates, budget.saturating_sub(fixed), format);

    let (mut body, mut included, mut lines_left_out) = (String::new(), Vec::new(), 0);
    for (n, lines) in &chosen {
        let Contender { record, items, .. } = &candidates[*n];
        let (start, end) = format.record(record);
        body.extend([start.as_str()].into_iter().chain(lines.values().map(String::as_str)).chain([end]));
        included.push(record.record_id.clone());
        lines_left_out += items.len() - lines.len();
    }
    let omitted = open.len() - included.len();
    remarks += &left_out(omitted, lines_left_out);
    let texts = if body.is_empty() {
        [remarks.trim_start().to_owned(), left_out(omitted, 0).trim_start().to_owned()]
    } else {
        [format!("{opening}{body}{remarks}{closing}"), String::new()]
    };
    let text = texts.into_iter().find(|text| !body.is_empty() || tokens(text) <= budget).unwrap_or_default();
    let withheld = blocked.iter().map(|found| found.entry.id.clone()).collect();
    Injection { sources, tokens: tokens(&text), text, included, withheld, omitted, precedents: Vec::new() }
}

fn gap(sources: &Sources) -> Option<String> {
    let gaps = sources.gaps();
    let more = if gaps.len() > 1 { format!(" ({} more)", gaps.len() - 1) } else { String::new() };
    Some(format!("Incomplete: {}{more}", clip(gaps.first()?, 200)))
}

fn notice(blocked: &[&Scored]) -> Option<String> {
    let name = |found: &&Scored| match found.entry.commits().first() {
        Some(site) => format!("{} in commit {}", found.entry.id, site.commit.short()),
        None => found.entry.id.clone(),
    };
    let names: Vec<_> = blocked.iter().take(2).map(name).collect();
    let more = if blocked.len() > 2 { format!(" and {} more", blocked.len() - 2) } else { String::new() };
    (!names.is_empty()).then(|| format!("Text withheld as blocked: {}{more}.", names.join(", ")))
}

/// The records that stand a chance: the best overall, and the best of each kind however far down.
fn candidates(open: &[&Scored], budget: usize) -> Vec<Contender> {
    let mut room = Kind::ALL.map(|_| budget / CHEAPEST_RECORD / 2 + 1);
    let mut has_room = |found: &Scored| {
        let has = |kind: Kind| found.entry.block.has(kind.key());
        let offers = |kind: Kind| has(kind) || (kind == Kind::Warn && !Kind::ALL.into_iter().any(has));
        let open = room.iter_mut().zip(Kind::ALL).filter(|(room, kind)| **room > 0 && offers(*kind));
        open.map(|(room, _)| *room -= 1).count() > 0
    };
    let candidate = |found: &&Scored| {
        let record = found.entry.publish();
        let tier = (
            found.entry.is_reverted(),
            record.grade != Grade::Directive,
            std::cmp::Reverse((found.overlap.wrote, found.score())),
        );
        Contender { items: layout::items(&record), record, tier, wrote: found.overlap.wrote }
    };
    open.iter().filter(|found| has_room(found) || found.overlap.wrote).map(candidate).collect()
}

/// The order in which items are offered. Within a tier the kinds take turns, so that warnings
/// cannot starve the others, and a record's third item of a kind waits for other records' first.
fn offers(candidates: &[Contender]) -> Vec<(usize, usize)> {
    let mut queue = Vec::new();
    for (n, candidate) in candidates.iter().enumerate() {
        let mut seen = BTreeMap::<_, usize>::new();
        for (i, item) in candidate.items.iter().enumerate() {
            let place = *seen.entry(item.label).and_modify(|place| *place += 1).or_default();
            queue.push((candidate.tier, item.kind, place / 2, n, i));
        }
    }
    queue.sort_unstable();
    let mut turns = Vec::new();
    for same_kind in queue.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        // A lesson and its patterns go together, as one turn.
        let together =
            same_kind.chunk_by(|a, b| a.3 == b.3 && candidates[b.3].items[b.4].label != b.1.as_str());
        for (turn, items) in together.enumerate() {
            turns.extend(items.iter().map(|&(tier, kind, _, n, i)| (tier, turn, n, kind, i)));
        }
    }
    turns.sort_unstable();
    // Each record behind the edited lines gets a word in before any has a second.
    let mut heard = BTreeSet::new();
    let mut order: Vec<_> = turns
        .into_iter()
        .map(|(tier, _, n, _, i)| (tier, !(candidates[n].wrote && heard.insert(n)), n, i))
        .collect();
    order.sort_by_key(|(tier, later, ..)| (tier.0, tier.1, *later));
    order.into_iter().map(|(_, _, n, i)| (n, i)).collect()
}

/// For each chosen candidate, its chosen lines by position.
fn choose(
    candidates: &[Contender],
    budget: usize,
    format: Format,
) -> BTreeMap<usize, BTreeMap<usize, String>> {
    let (mut chosen, mut left, mut misses) = (BTreeMap::<_, BTreeMap<_, _>>::new(), budget, 0);
    let writers = candidates.iter().filter(|candidate| candidate.wrote).count().max(1);
    for (n, i) in offers(candidates) {
        let Contender { record, items, .. } = &candidates[n];
        let (start, end) = format.record(record);
        let overhead = if chosen.contains_key(&n) { 0 } else { tokens(&start) + tokens(end) };
        // No item takes more than a third or crowds out a record behind the edited lines, and
        // the first is shortened rather than lost.
        let share = (budget / 3)
            .max(90)
            .min((budget / writers).saturating_sub(overhead).max(30))
            .min(if chosen.is_empty() { left.saturating_sub(overhead) } else { budget });
        match shortened(&items[i], share, format).filter(|(_, cost)| cost + overhead <= left) {
            Some((line, cost)) => {
                left -= cost + overhead;
                chosen.entry(n).or_default().insert(i, line);
            }
            None if misses == PATIENCE => break,
            None => misses += 1,
        }
    }
    chosen
}

/// The item's line and its cost, cut down to `share` tokens if enough is left of it to be of use.
fn shortened(item: &Item, share: usize, format: Format) -> Option<(String, usize)> {
    let mut length = item.text.chars().count().min(share * 8);
    loop {
        let line = format.item(&Item { text: clip(&item.text, length).into_owned(), ..*item });
        let cost = tokens(&line);
        if cost <= share {
            return Some((line, cost));
        }
        length =
            Some((length * share / cost).min(length.saturating_sub(4))).filter(|length| *length >= 12)?;
    }
}
