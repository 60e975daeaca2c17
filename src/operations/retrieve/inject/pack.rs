//! Choosing what fits the budget.

use super::contest::{Candidate, candidates, choose};
use super::{Format, Injection};
use crate::Shown;
use crate::analysis::words::cost::tokens;
use crate::operations::select::score::Scored;
use crate::protocol::record::Grade;
use crate::protocol::text::count;
use crate::repository::sources::Sources;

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
        let Candidate { record, items, .. } = &candidates[*n];
        let (start, end) = format.record(record);
        log::debug!(
            "{} gets {} of its {} lines into {budget} tokens",
            record.record_id,
            lines.len(),
            items.len()
        );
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
    Some(format!("Incomplete: {}{more}", Shown::passed(gaps.first()?).clipped(200)))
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
