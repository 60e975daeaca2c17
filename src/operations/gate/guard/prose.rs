//! A proposal that is not a diff: words, perhaps with code among them.

use std::collections::BTreeSet;

use super::{Hit, Match, MatchKind, lesson};
use crate::analysis::code::tokens;
use crate::analysis::words;
use crate::analysis::words::alternative::Alternative;
use crate::analysis::words::proposal::Proposal;
use crate::operations::select::score::collision;
use crate::protocol::fold::Entry;
use crate::protocol::record::{Key, split_ruled_out};
use crate::repository::index::cues::Cue;
use crate::repository::memory::Memory;

pub(super) fn check(memory: &Memory, text: &str, wanted: &dyn Fn(&Entry) -> bool) -> Vec<Match> {
    let (proposal, code) = (Proposal::parse(text), tokens::lex(text));
    let distinct: BTreeSet<_> = code.iter().map(|token| token.text).collect();
    let cues: Vec<_> =
        proposal.keys().into_iter().map(Cue::Term).chain(distinct.into_iter().map(Cue::Token)).collect();
    let mut matches = Vec::new();
    // A JSONL scar has neither pattern nor alternative, only the words of what broke.
    let task = words::keywords(text);
    let appended: BTreeSet<_> =
        memory.summaries().filter(|(_, file)| file.appended.is_some()).map(|(_, file)| &file.id).collect();
    for entry in appended.into_iter().filter_map(|id| memory.entry(id)).filter(|entry| wanted(entry)) {
        if collision(&entry, &task).is_some() {
            let (against, reason) = (entry.block.get(Key::Title).unwrap_or_default(), lesson(&entry));
            matches.push(
                Hit {
                    kind: MatchKind::Revival,
                    path: None,
                    line: 1,
                    evidence: text,
                    removed: false,
                    against,
                    reason,
                }
                .graded(&entry),
            );
        }
    }
    for entry in memory.cued(&cues).iter().filter(|entry| wanted(entry)) {
        if let Some(bad) = entry.block.get(Key::Dont)
            && let Some(found) =
                tokens::find_bad(&code, bad, entry.block.get(Key::Do)).iter().take(20).find(|found| {
                    !Proposal::refuses(text.lines().nth(code[found.start].line - 1).unwrap_or_default())
                })
        {
            let line = code[found.start].line;
            let evidence = text.lines().nth(line - 1).unwrap_or_default();
            let hit = Hit {
                kind: MatchKind::Pattern,
                path: None,
                line,
                evidence,
                removed: false,
                against: bad,
                reason: lesson(entry),
            };
            matches.push(hit.graded(entry));
        }
        for (against, reason) in entry.block.all(Key::RuledOut).map(split_ruled_out) {
            if let Some(sentence) =
                Alternative::options(against).iter().find_map(|option| proposal.revives(option))
            {
                let (line, evidence) = (sentence.line, sentence.text);
                matches.push(
                    Hit {
                        kind: MatchKind::Revival,
                        path: None,
                        line,
                        evidence,
                        removed: false,
                        against,
                        reason,
                    }
                    .graded(entry),
                );
            }
        }
    }
    matches
}
