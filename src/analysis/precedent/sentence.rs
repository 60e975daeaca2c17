//! Whether a sentence of a commit's message tells why, says what was done, or is beside the point.

use super::lexicon::{Class, PROSE};
use super::references::is_commit_id;
use super::subject::summary;
use crate::analysis::words::{is_stop, keywords};

/// A reason says at least so many things that the subject does not.
const LEAST_NEWS: usize = 2;
/// A sentence that points elsewhere needs so many words of its own to say anything.
const LEAST_OWN_WORDS: usize = 3;
/// These mark a statement where they come before its first object.
const AUXILIARIES: [&str; 18] = [
    "is", "are", "was", "were", "has", "have", "had", "can", "cannot", "could", "does", "did", "may",
    "might", "must", "should", "will", "would",
];
const BEFORE_OBJECT: [&str; 14] =
    ["the", "a", "an", "all", "some", "it", "them", "this", "that", "which", "to", "if", "when", "and"];
/// How an author speaks of the change itself.
const SPEAKERS: [&str; 10] =
    ["this", "these", "the", "patch", "commit", "change", "changes", "pr", "i", "we"];
/// How a sentence starts that tells what the code does from now on.
const OUTCOMES: [&str; 7] =
    ["with this", "after this", "this will", "this should", "this way", "does not", "doesn't"];

const VAGUE: [&str; 7] = ["bug", "issue", "problem", "fix", "this fix", "should", "must"];

/// A sentence in lower case, without a bracket or the mark of a list's item before it.
fn plain(sentence: &str) -> String {
    sentence.trim_start_matches(|c: char| c.is_ascii_digit() || "-*.() ".contains(c)).to_lowercase()
}

fn words(sentence: &str) -> Vec<&str> {
    let words = sentence.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).collect()
}

fn is_reference(word: &str) -> bool {
    let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
    word.contains("://")
        || is_commit_id(bare)
        || (bare.ends_with(|c: char| c.is_ascii_digit()) && word.contains('#'))
}

/// Whether it says no more than which commit or issue this is about.
pub fn only_points(sentence: &str) -> bool {
    let is_own = |word: &&str| {
        let bare = word.trim_matches(|c: char| !c.is_alphabetic());
        let classes = PROSE.classes(bare);
        !(is_reference(word)
            || bare.is_empty()
            || is_stop(bare)
            || classes.has(Class::Pointer)
            || classes.has(Class::Fix))
    };
    // What stands in brackets after a commit is its subject.
    let outside_brackets: String = sentence.split(['(', ')']).step_by(2).collect();
    sentence.split_whitespace().any(is_reference)
        && outside_brackets.split_whitespace().filter(is_own).count() < LEAST_OWN_WORDS
}

/// Whether it is about who helped, how the change was tested, where it goes, or where to read on.
pub fn is_aside(sentence: &str) -> bool {
    // "Thanks to the cache" thanks nobody.
    let sentence = plain(sentence).replace("thanks to the ", "with the ");
    PROSE.opening(&sentence).has(Class::Aside)
        || PROSE.classes(&sentence).has(Class::Process)
        || only_points(&sentence)
}

/// Whether it turns to something further that the commit does.
pub fn is_digression(sentence: &str) -> bool {
    PROSE.opening(&plain(sentence)).has(Class::Digression)
}

/// Whether it is an order, as in "Add a check", or tells of the change, as in "This patch adds a check".
fn says_what_was_done(sentence: &str) -> bool {
    // A squash quotes subjects, with their prefixes.
    let sentence = summary(sentence.trim_start_matches("breaking change: "));
    let all = words(sentence);
    let speaker = all.iter().take_while(|word| SPEAKERS.contains(word)).count();
    let (speaks_of_code, rest) = (all[..speaker] == ["the"] || all[..speaker] == ["we"], &all[speaker..]);
    let Some(verb) = rest.first() else { return false };
    let mut before_object = rest.iter().take_while(|word| !BEFORE_OBJECT.contains(word));
    let is_statement = before_object.any(|word| AUXILIARIES.contains(word) || word.ends_with("n't"));
    let has_object = speaker == 0
        && !is_stop(verb)
        && !verb.ends_with("ing")
        && !verb.ends_with("ly")
        && (verb.ends_with("ed") || rest.get(1).is_some_and(|next| ["the", "a", "an"].contains(next)));
    let classes =
        PROSE.opening(sentence.split_once(verb).map_or("", |(before, _)| &sentence[before.len()..]));
    let is_verb = [Class::Doing, Class::Adding, Class::OtherWork, Class::Tidying, Class::Fix, Class::Revert]
        .iter()
        .any(|class| classes.has(*class));
    let names_the_change = all[..speaker].iter().any(|word| ["patch", "commit", "pr"].contains(word));
    let is_about_author = all.iter().any(|word| ["i", "i'm", "i've", "i'd", "i'll"].contains(word));
    names_the_change
        || is_about_author
        || all.contains(&"now")
        || OUTCOMES.iter().any(|words| sentence.starts_with(words))
        || [" will be ", " has been moved", " have been moved"].iter().any(|words| sentence.contains(words))
        || (!speaks_of_code && !is_statement && (is_verb || has_object))
}

/// How surely a sentence tells why, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Telling {
    /// It says the subject again, or what was done.
    Not,
    /// It says how things are, which may be the reason or only its background.
    Statement,
    /// It says how things were, or what they lack or need.
    Circumstance,
    /// It tells of trouble, of a cause, or of what the change is good for.
    Why,
}

pub fn telling(sentence: &str, subject: &str, is_in_list: bool) -> Telling {
    let is_unspaced = sentence.contains(|c| c >= '\u{3000}');
    let news =
        if is_unspaced { usize::MAX } else { keywords(sentence).difference(&keywords(subject)).count() };
    if news < LEAST_NEWS {
        return Telling::Not;
    }
    let sentence = plain(sentence);
    let classes = PROSE.classes(&sentence);
    let has = |list: &[Class]| list.iter().any(|class| classes.has(*class));
    // To speak of "the bug" or "this issue" is not yet to say what it was.
    let is_specific = |(class, at): (Class, usize)| {
        matches!(class, Class::Symptom | Class::Tale)
            && !VAGUE.iter().any(|word| sentence[at..].starts_with(word))
    };
    let tells_of_trouble =
        has(&[Class::Grave, Class::Effect, Class::Hint]) || PROSE.find(&sentence).any(is_specific);
    // A list is mostly one of things that were done.
    if is_in_list || says_what_was_done(&sentence) {
        let has_clause =
            words(&sentence).iter().any(|word| ["when", "where", "that", "which"].contains(word));
        let tells = has(&[Class::Cause])
            || (has_clause && !is_in_list && has(&[Class::Grave, Class::Effect, Class::Tale]));
        if tells { Telling::Why } else { Telling::Not }
    } else if tells_of_trouble || has(&[Class::Cause, Class::Outcome]) || sentence.contains("n't") {
        Telling::Why
    } else if words(&sentence).first().is_some_and(|first| ["this", "these"].contains(first)) {
        Telling::Not
    } else if has(&[Class::Circumstance]) {
        Telling::Circumstance
    } else {
        Telling::Statement
    }
}
