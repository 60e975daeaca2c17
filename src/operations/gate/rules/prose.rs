//! A proposal that is not a diff: words, perhaps with code among them.

use std::collections::BTreeSet;

use super::edit::Against;
use super::lesson;
use crate::Confidence;
use crate::analysis::code::pattern::{Haystack, PatternPair};
use crate::analysis::code::tokens::{self, Token};
use crate::analysis::words;
use crate::analysis::words::alternative::Alternative;
use crate::analysis::words::proposal::Proposal;
use crate::gate::{Finding, Rule};
use crate::operations::select::score::collision;
use crate::protocol::fold::Entry;
use crate::protocol::record::{Key, split_ruled_out};
use crate::repository::index::cues::Cue;
use crate::repository::memory::Memory;

/// How many occurrences of a bad pattern are looked at. Finding the line of each reads the text again.
const MOST_OCCURRENCES: usize = 20;

pub(super) fn in_words(text: &str, Against { memory, wanted, .. }: Against) -> Vec<Finding> {
    let proposal = Proposal::parse(text);
    let code = tokens::lex(text);
    let mut matches = jsonl_collisions(memory, text, wanted);
    for entry in memory.cued(&cues(&proposal, &code)).iter().filter(|entry| wanted(entry)) {
        let own: Vec<_> = bad_pattern(entry, text).into_iter().chain(revivals(entry, &proposal)).collect();
        if own.is_empty() {
            log::debug!(
                "{} shares words with the proposal, but no sentence asks for what it is against",
                entry.id
            );
        }
        matches.extend(own);
    }
    matches
}

/// What the index is asked for: each term of the words, and each distinct token of the code.
fn cues<'a>(proposal: &'a Proposal, code: &[Token<'a>]) -> Vec<Cue<'a>> {
    let distinct: BTreeSet<_> = code.iter().map(|token| token.text).collect();
    let terms = proposal.keys().into_iter().map(Cue::Term);
    terms.chain(distinct.into_iter().map(Cue::Token)).collect()
}

/// Prose is in no file, and removes nothing.
fn finding(rule: Rule, entry: &Entry, line: usize, evidence: &str) -> Finding {
    let confidence = if rule == Rule::Pattern { Confidence::High } else { Confidence::Medium };
    Finding::of_record(rule, entry, None, line)
        .showing(&crate::protocol::text::one_line(evidence), false)
        .with(confidence)
}

/// A JSONL scar has neither pattern nor alternative, only the words of what broke.
fn jsonl_collisions(memory: &Memory, text: &str, wanted: &dyn Fn(&Entry) -> bool) -> Vec<Finding> {
    let task = words::keywords(text);
    let ids: BTreeSet<_> =
        memory.summaries().filter(|(_, file)| file.appended.is_some()).map(|(_, file)| &file.id).collect();
    let mut matches = Vec::new();
    for entry in ids.into_iter().filter_map(|id| memory.entry(id)) {
        if wanted(&entry) && collision(&entry, &task).is_some() {
            let what_broke = entry.block.get(Key::Title).unwrap_or_default();
            matches.push(finding(Rule::Revival, &entry, 1, text).saying(what_broke, lesson(&entry)));
        }
    }
    matches
}

/// The first line that has a record's bad pattern, and does not open by refusing it.
fn bad_pattern(entry: &Entry, text: &str) -> Option<Finding> {
    let patterns = PatternPair::of(&entry.block);
    let bad = patterns.bad?.text;
    for found in patterns.bad_in(&Haystack::of_words(text)).iter().take(MOST_OCCURRENCES) {
        let line = found.line();
        let evidence = text.lines().nth(line - 1).unwrap_or_default();
        if !Proposal::refuses(evidence) {
            return Some(finding(Rule::Pattern, entry, line, evidence).saying(bad, lesson(entry)));
        }
    }
    None
}

/// A match for each alternative that a record rules out and that is proposed again.
fn revivals(entry: &Entry, proposal: &Proposal) -> Vec<Finding> {
    let mut matches = Vec::new();
    for (against, reason) in entry.block.all(Key::RuledOut).map(split_ruled_out) {
        let options = Alternative::options(against);
        if let Some(sentence) = options.iter().find_map(|option| proposal.revives(option)) {
            matches.push(finding(Rule::Revival, entry, sentence.line, sentence.text).saying(against, reason));
        }
    }
    matches
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::operations::gate::case::Subject;
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::GUARD;

    #[test]
    fn a_sentence_has_to_ask_for_it() {
        for (proposal, expected) in [
            ("Let's keep the balances in Redis", "revival"),
            ("Remove Redis from the payments", ""),
            ("Call skip_checks(order) for small sums", "pattern"),
            ("Never call skip_checks(order)", ""),
            ("Round the total", ""),
        ] {
            let scar = scar("bad_pattern: skip_checks(\n");
            let history =
                History::new().commit(&record("Ruled-out: Redis | nobody runs it"), &[(SCAR, &scar)]);
            assert_eq!(history.judge(&[], &Subject::proposal(proposal), GUARD), expected, "{proposal}");
        }
    }
}
