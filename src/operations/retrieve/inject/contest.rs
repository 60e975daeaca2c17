//! Which lines of advice get a place in the budget.
//!
//! Each line is offered once, in order of importance, and is taken if it fits in what is left.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Format;
use super::layout::{self, Item};
use crate::Shown;
use crate::analysis::words::cost::tokens;
use crate::operations::select::score::Scored;
use crate::protocol::fold::{Entry, Record};
use crate::protocol::record::{Grade, Kind};

/// How many items may fail to fit before the search for a smaller one ends.
const PATIENCE: usize = 12;
/// No record costs less, which bounds how many are worth looking at.
const CHEAPEST_RECORD: usize = 12;
/// A record's third item of a kind waits for the first two of other records.
const ITEMS_PER_ROUND: usize = 2;
/// No item takes more than a third of the budget, so that one long lesson cannot be all that is said.
const FEWEST_ITEMS: usize = 3;
/// An item of this many tokens is an ordinary one, and is not cut for taking more than a third.
const ORDINARY_ITEM: usize = 90;
/// However many records wrote the edited lines, each item may have the tokens of one sentence.
const ONE_SENTENCE: usize = 30;
/// Text has fewer characters to a token than this, so cutting to it first loses nothing.
const MOST_CHARS_PER_TOKEN: usize = 8;
/// Each attempt at shortening cuts at least this many characters, so that few are needed.
const LEAST_CUT: usize = 4;
/// Fewer characters than this tell the reader nothing.
const SHORTEST_USEFUL: usize = 12;

/// A record whose items compete for the budget.
pub struct Candidate {
    pub record: Record,
    pub items: Vec<Item>,
    tier: Tier,
    /// Whether it wrote the lines that are being edited.
    wrote: bool,
}

/// The items of a lower tier are offered before those of a higher one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tier {
    authority: Authority,
    wrote: Reverse<bool>,
    score: Reverse<u32>,
}

/// Puts reverted records last, and claims after directives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Authority {
    is_reverted: bool,
    is_claim: bool,
}

impl Candidate {
    fn of(found: &Scored) -> Self {
        let record = found.entry.publish();
        let wrote = found.authorship.is_latest;
        let authority =
            Authority { is_reverted: found.entry.is_reverted(), is_claim: record.grade != Grade::Directive };
        let tier = Tier { authority, wrote: Reverse(wrote), score: Reverse(found.score()) };
        Self { items: layout::items(&record), record, tier, wrote }
    }
}

/// The records that stand a chance: the best overall, and the best of each kind however far down.
pub fn candidates(open: &[&Scored], budget: usize) -> Vec<Candidate> {
    // Each kind may bring enough records to fill half of the budget.
    let places_per_kind = budget / CHEAPEST_RECORD / 2 + 1;
    let mut places_left = Kind::ALL.map(|kind| (kind, places_per_kind));
    let mut candidates = Vec::new();
    for found in open {
        let mut has_place = false;
        for (kind, left) in &mut places_left {
            if *left > 0 && has_items_of(&found.entry, *kind) {
                *left -= 1;
                has_place = true;
            }
        }
        if has_place || found.authorship.is_latest {
            candidates.push(Candidate::of(found));
        }
    }
    candidates
}

/// A record with advice of no kind still has a title or a pattern, which is shown as a warning.
fn has_items_of(entry: &Entry, kind: Kind) -> bool {
    let has = |kind: Kind| entry.block.has(kind.key());
    has(kind) || (kind == Kind::Warn && !Kind::ALL.into_iter().any(has))
}

/// One item of one candidate, each given by its position.
#[derive(Clone, Copy)]
struct Offer {
    candidate: usize,
    item: usize,
    tier: Tier,
    kind: Kind,
    /// Whether it is a pattern or the like, which goes with the lesson before it.
    is_detail: bool,
}

/// The order in which items are offered.
fn offers(candidates: &[Candidate]) -> Vec<Offer> {
    // Each record that wrote the edited lines is offered one item before any is offered a second.
    let mut heard = BTreeSet::new();
    let mut keyed = Vec::new();
    for offer in in_turns(&queued_by_kind(candidates)) {
        let goes_first = candidates[offer.candidate].wrote && heard.insert(offer.candidate);
        keyed.push((Reverse(goes_first), offer));
    }
    keyed.sort_by_key(|(goes_first, offer)| (offer.tier.authority, *goes_first));
    keyed.into_iter().map(|(_, offer)| offer).collect()
}

/// Every item, by tier and kind. Within those, the records take rounds.
fn queued_by_kind(candidates: &[Candidate]) -> Vec<Offer> {
    let mut queue = Vec::new();
    for (candidate, Candidate { items, tier, .. }) in candidates.iter().enumerate() {
        let mut seen_of_label = BTreeMap::<_, usize>::new();
        for (item, &Item { kind, label, .. }) in items.iter().enumerate() {
            let seen = seen_of_label.entry(label).or_default();
            let round = *seen / ITEMS_PER_ROUND;
            *seen += 1;
            queue.push((
                round,
                Offer { candidate, item, tier: *tier, kind, is_detail: label != kind.as_str() },
            ));
        }
    }
    queue
        .sort_unstable_by_key(|(round, offer)| (offer.tier, offer.kind, *round, offer.candidate, offer.item));
    queue.into_iter().map(|(_, offer)| offer).collect()
}

/// Lets the kinds of a tier take turns, so that warnings cannot starve the others. A lesson and its
/// patterns go together, as one turn.
fn in_turns(queue: &[Offer]) -> Vec<Offer> {
    let mut turns = Vec::new();
    for same_kind in queue.chunk_by(|a, b| a.tier == b.tier && a.kind == b.kind) {
        let lessons =
            same_kind.chunk_by(|previous, next| next.is_detail && next.candidate == previous.candidate);
        for (turn, lesson) in lessons.enumerate() {
            turns.extend(lesson.iter().map(|offer| (turn, *offer)));
        }
    }
    turns.sort_unstable_by_key(|(turn, offer)| (offer.tier, *turn, offer.candidate, offer.kind, offer.item));
    turns.into_iter().map(|(_, offer)| offer).collect()
}

/// The lines that were chosen of one candidate, by the position of their items.
type ChosenLines = BTreeMap<usize, String>;

/// The chosen lines of each candidate that has any, by its position.
pub fn choose(candidates: &[Candidate], budget: usize, format: Format) -> BTreeMap<usize, ChosenLines> {
    let mut chosen = BTreeMap::<usize, ChosenLines>::new();
    let mut left = budget;
    let mut misses = 0;
    let writers = candidates.iter().filter(|candidate| candidate.wrote).count().max(1);
    for offer in offers(candidates) {
        let Candidate { record, items, .. } = &candidates[offer.candidate];
        // A record's first line also pays for the markup around the record.
        let overhead = if chosen.contains_key(&offer.candidate) { 0 } else { markup_cost(record, format) };

        let fair_share = (budget / FEWEST_ITEMS).max(ORDINARY_ITEM);
        let leaving_room_for_writers = (budget / writers).saturating_sub(overhead).max(ONE_SENTENCE);
        // The first line is shortened rather than lost.
        let ceiling = if chosen.is_empty() { left.saturating_sub(overhead) } else { budget };
        let share = fair_share.min(leaving_room_for_writers).min(ceiling);

        match shortened(&items[offer.item], share, format) {
            Some(line) if line.cost + overhead <= left => {
                left -= line.cost + overhead;
                chosen.entry(offer.candidate).or_default().insert(offer.item, line.text);
            }
            _ if misses == PATIENCE => break,
            _ => misses += 1,
        }
    }
    chosen
}

fn markup_cost(record: &Record, format: Format) -> usize {
    let (start, end) = format.record(record);
    tokens(&start) + tokens(end)
}

struct PricedLine {
    text: String,
    /// In tokens.
    cost: usize,
}

/// The item's line, cut down to `share` tokens if enough is left of it to be of use.
fn shortened(item: &Item, share: usize, format: Format) -> Option<PricedLine> {
    let mut length = item.text.chars().count().min(share * MOST_CHARS_PER_TOKEN);
    loop {
        let text = format.item(&Item { text: Shown::passed(&item.text).clipped(length).into(), ..*item });
        let cost = tokens(&text);
        if cost <= share {
            return Some(PricedLine { text, cost });
        }
        let in_proportion = length * share / cost;
        length = in_proportion.min(length.saturating_sub(LEAST_CUT));
        if length < SHORTEST_USEFUL {
            return None;
        }
    }
}
