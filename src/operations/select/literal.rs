//! What `why` finds without ranking: the commits that a question names, and those that have it letter for letter.

use super::words::{Question, Tally};
use crate::analysis::words::terms;
use crate::protocol::format::message;
use crate::protocol::format::revert::Graph;
use crate::protocol::oid::Oid;
use crate::protocol::trust::screen;
use crate::repository::git::Commit;
use crate::repository::memory::Memory;
use crate::{Result, Shown};

/// A longer question is a sentence of its own, which no message repeats.
const LONGEST_PHRASE: usize = 4;
/// Git reads every message for a phrase of up to so many words, if the index cannot tell where it is.
const LONGEST_FOR_GIT: usize = 2;
/// So many messages are looked at for a phrase, if the best few do not have it.
const MOST_READ: usize = 1000;
/// With so many found among those, no more are looked at.
const ENOUGH: usize = 5;
/// A shorter phrase is found inside many other words, and counts only on its own.
const SHORTEST_INSIDE_A_WORD: usize = 6;
/// Git takes this many digits for a commit. They count as one only if nothing else is asked.
const SHORTEST_ID: usize = 4;

/// The commits whose ids a question has, or the one that it is a tag or another name of, each with that name.
pub fn named<'q>(memory: &Memory, question: &'q str) -> Result<Vec<(Oid, &'q str)>> {
    let is_short_id = |word: &str| {
        word == question
            && word.len() >= SHORTEST_ID
            && word.contains(char::is_numeric)
            && word.contains(char::is_alphabetic)
    };
    let ids = terms::words(question).filter(|word| terms::may_be_commit(word) || is_short_id(word));
    let mut found: Vec<_> = ids.filter_map(|id| Some((memory.objects.expand(id)?, id))).collect();
    found.extend(memory.tagged_as(question)?.map(|commit| (commit, question)));
    if question == "HEAD" || question.starts_with("HEAD~") || question.starts_with("HEAD^") {
        found.push((memory.repo.git.resolve(question)?, question));
    }
    found.retain(|(commit, _)| memory.objects.parents_and_message(*commit).is_some());
    Ok(found)
}

/// Whether a text has a lower-case phrase, and not as the start of a longer number or as a scrap of a word.
fn has_phrase(text: &str, phrase: &str) -> bool {
    let text = text.to_lowercase();
    let may_touch = |own: Option<char>, other: Option<char>| match own.zip(other) {
        Some((own, other)) if own.is_ascii_alphanumeric() && other.is_ascii_alphanumeric() => {
            phrase.len() >= SHORTEST_INSIDE_A_WORD && own.is_ascii_alphabetic()
        }
        _ => true,
    };
    text.match_indices(phrase).any(|(at, _)| {
        may_touch(phrase.chars().next(), text[..at].chars().next_back())
            && may_touch(phrase.chars().next_back(), text[at + phrase.len()..].chars().next())
    })
}

/// Those of some commits whose message has a phrase, each with whether its subject does. Merges come last.
fn having(memory: &Memory, candidates: &[Oid], phrase: &str) -> Vec<(Oid, bool)> {
    let mut found: Vec<_> = candidates.iter().filter_map(|id| memory.objects.commit(*id)).collect();
    found.retain(|commit| has_phrase(&commit.message, phrase));
    found.sort_by_key(|commit| commit.parents.len() > 1);
    let is_in_subject =
        |commit: &Commit| commit.parents.len() < 2 && has_phrase(message::subject(&commit.message), phrase);
    found.iter().map(|commit| (commit.id, is_in_subject(commit))).collect()
}

/// The commits whose message has a short question as it stands, each with whether its subject does.
pub fn with_phrase(memory: &Memory, question: &Question, most: usize) -> Result<Vec<(Oid, bool)>> {
    let phrase = question.wording.text().trim_end_matches('?').to_lowercase();
    let length = phrase.split_whitespace().count();
    if !(1..=LONGEST_PHRASE).contains(&length) || phrase.contains('\n') {
        return Ok(Vec::new());
    }
    let is_indexed = !question.terms.is_empty() && !question.has_unknown_terms();
    let has_all = |tally: &Tally| (is_indexed && question.is_all_in_message(tally)).then_some(tally.score);
    let best =
        |most| Vec::from_iter(question.best(memory, most, has_all).iter().map(|hit| hit.commit.site.commit));
    let mut candidates = best(most);
    let mut found = having(memory, &candidates, &phrase);
    if found.len() < ENOUGH && candidates.len() >= most {
        candidates = best(MOST_READ);
        found = having(memory, &candidates, &phrase);
    }
    let may_be_more = !is_indexed || candidates.len() >= MOST_READ;
    if let Some(head) =
        memory.tips.head.filter(|_| may_be_more && found.len() < ENOUGH && length <= LONGEST_FOR_GIT)
    {
        found = having(memory, &memory.repo.git.mentioning(&phrase, head, MOST_READ)?, &phrase);
    }
    // A search must not be a way to read a secret or a blocked message, one guess at a time.
    let may_be_told = |(id, _): &(Oid, bool)| {
        memory.objects.commit(*id).is_some_and(|commit| {
            has_phrase(&Shown::passed(&commit.message), &phrase)
                && !screen::is_hostile(&commit.message)
                && !memory.has_blocked_record(*id)
        })
    };
    found.sort_by_key(|(_, is_in_subject)| !is_in_subject);
    Ok(found.into_iter().filter(may_be_told).take(most).collect())
}
