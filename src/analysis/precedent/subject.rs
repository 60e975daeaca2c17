//! What kind of work the subject of a commit names.

use super::lexicon::{BUILT_IN, Class};
use super::references::{self, is_number};
use crate::analysis::words::is_stop;

/// Kinds of conventional commit that are about the build, the style or the docs.
const CHORES: [&str; 6] = ["chore", "ci", "build", "style", "doc", "docs"];
/// Further kinds that are no fix.
const OTHER_KINDS: [&str; 8] = ["test", "tests", "release", "feat", "feature", "enh", "refactor", "perf"];
/// A prefix such as `Merged PR 9:` has no more words than this.
const LONGEST_PREFIX: usize = 4;

/// The words of a text. An identifier such as `panic_handler` stays one word.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '#'))
        .filter(|word| !word.is_empty())
}

/// A subject's area, such as `fix(css)` or `net`, and the rest of it.
pub fn split_area(subject: &str) -> (&str, &str) {
    let is_area = |area: &str| !area.split('(').next().unwrap_or_default().contains([' ', '"']);
    subject
        .split_once(':')
        .filter(|(area, rest)| is_area(area) && rest.starts_with(' '))
        .map_or(("", subject), |(area, rest)| (area, rest.trim()))
}

/// A subject without a leading ticket such as `ABC-12:`, if it has one.
pub(super) fn after_ticket(subject: &str) -> Option<&str> {
    let (first, rest) = subject.split_once(' ')?;
    let (project, number) = first.trim_matches(['[', ']', '(', ')', ':', '.', ',']).split_once('-')?;
    let is_key = project.len() > 1
        && project.starts_with(|c: char| c.is_ascii_alphabetic())
        && project.bytes().all(|b| b.is_ascii_alphanumeric());
    (is_key && is_number(number)).then(|| rest.trim_start())
}

/// A subject without the first of its prefixes: a tag in brackets, a ticket, an area, a sign, or a few words
/// that end in a number.
fn after_prefix(subject: &str) -> Option<&str> {
    let tagged = || Some(subject.strip_prefix('[')?.split_once(']')?.1);
    let in_area = || Some(split_area(subject)).filter(|(area, _)| !area.is_empty()).map(|(_, rest)| rest);
    let after_sign = || {
        subject.split_once(' ').filter(|(first, _)| {
            !first.contains(char::is_alphabetic)
                || first.rsplit_once('#').is_some_and(|(_, number)| is_number(number.trim_end_matches(':')))
        })
    };
    let is_numbered = |(prefix, _): &(&str, &str)| {
        prefix.ends_with(|c: char| c.is_ascii_digit())
            && !prefix.contains('"')
            && prefix.split(' ').count() <= LONGEST_PREFIX
    };
    let after_number = || [": ", " - "].iter().find_map(|stop| subject.split_once(stop).filter(is_numbered));
    let rest = tagged().or_else(|| after_ticket(subject)).or_else(in_area);
    rest.or_else(|| Some(after_sign().or_else(after_number)?.1)).map(str::trim_start)
}

/// A subject, and what is left of it after each of its prefixes.
fn remainders(subject: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(subject), |rest| after_prefix(rest).filter(|rest| !rest.is_empty()))
}

/// A subject without any prefix.
pub(super) fn summary(subject: &str) -> &str {
    remainders(subject).last().unwrap_or(subject)
}

/// Whether a lower-case subject has one of these kinds of conventional commit, behind any prefix.
fn has_kind(subject: &str, kinds: &[&str]) -> bool {
    remainders(subject).filter_map(|rest| words(split_area(rest).0).next()).any(|kind| kinds.contains(&kind))
}

/// Whether a lower-case subject has a prefix such as `fix:`.
pub(super) fn is_marked_as_fix(subject: &str) -> bool {
    let prefixes = &subject[..subject.len() - summary(subject).len()];
    BUILT_IN.classes(prefixes).has(Class::Fix) && !references::closes_issue(prefixes)
}

/// Whether a lower-case subject is marked as docs, a feature, a refactoring or the like.
pub(super) fn is_other_kind(subject: &str) -> bool {
    has_kind(subject, &CHORES) || has_kind(subject, &OTHER_KINDS)
}

/// Whether a lower-case subject says that it takes something back.
pub(super) fn says_revert(subject: &str) -> bool {
    let opens_with_it = |clause: &str| {
        let adverbs = ["partial ", "partially ", "temporarily "];
        let clause =
            adverbs.iter().fold(clause.trim_start(), |clause, adverb| clause.trim_start_matches(adverb));
        BUILT_IN.opening(clause).has(Class::Revert)
    };
    // Git quotes what it reverts, and that is plain behind a prefix of any form.
    let quotes_subject = subject.split_once('"').is_some_and(|(before, _)| {
        before.strip_suffix("revert ").is_some_and(|prefix| !prefix.trim_end().ends_with(char::is_alphabetic))
    });
    quotes_subject
        || remainders(subject).any(opens_with_it)
        || summary(subject)
            .split([',', ';', '(', ']'])
            .chain(subject.split_once(": ").map(|(_, rest)| rest))
            .any(opens_with_it)
}

/// Whether a lower-case subject brings back what was reverted.
pub(super) fn says_reapply(subject: &str) -> bool {
    BUILT_IN.opening(summary(subject)).has(Class::Reapply) || subject.contains("revert \"revert")
}

/// Whether a subject has a word for fixing, be it only of a typo.
pub fn says_fix(subject: &str) -> bool {
    BUILT_IN.classes(&references::without_closings(&subject.to_lowercase())).has(Class::Fix)
}

/// Whether a subject says that something is added. Such a commit may close an issue and mend nothing.
pub fn adds_feature(subject: &str) -> bool {
    let subject = subject.to_lowercase();
    let adds = subject.starts_with('✨')
        || BUILT_IN.opening(summary(&subject)).has(Class::Adding)
        || subject.contains(" configurable");
    has_kind(&subject, &["feat", "feature"]) || (adds && !says_fix(&subject))
}

/// Whether a subject opens with a precaution, as many a fix does that never says so.
pub fn takes_care(subject: &str) -> bool {
    const VERBS: [&str; 9] =
        ["ensure", "make sure", "escape", "sanitize", "sanitise", "validate", "reject", "guard", "limit"];
    let lower = subject.to_lowercase();
    let opens_with =
        |verb: &&str| summary(&lower).strip_prefix(verb).is_some_and(|rest| rest.starts_with(' '));
    VERBS.iter().any(opens_with) && !is_other_kind(&lower)
}

/// Whether a lower-case subject only names a version. Its body may list all that this mends.
pub fn only_names_version(subject: &str) -> bool {
    const WORDS: [&str; 17] = [
        "version",
        "release",
        "released",
        "bump",
        "prepare",
        "start",
        "now",
        "working",
        "next",
        "development",
        "stable",
        "set",
        "update",
        "on",
        "to",
        "for",
        "the",
    ];
    let is_numeric =
        |word: &str| word.trim_start_matches(['v', '#']).starts_with(|c: char| c.is_ascii_digit());
    let is_version = |text: &str| {
        let words = Vec::from_iter(text.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()));
        words.iter().any(|word| is_numeric(word) && word.contains('.'))
            && words.iter().all(|word| is_numeric(word) || WORDS.contains(word))
    };
    // A version at the start, as in `4.2.1 release`, looks like a prefix.
    (is_version(subject) || is_version(summary(subject))) && !says_fix(subject)
}

/// Whether a subject itself tells of a crash, a leak, a race or the like.
pub fn is_grave(subject: &str) -> bool {
    let lower = subject.to_lowercase();
    // "Panic when…" tells what the code is to do.
    let is_order = summary(&lower).starts_with("panic ") && !says_fix(subject);
    BUILT_IN.classes(summary(&lower)).has(Class::Grave) && !adds_feature(subject) && !is_order
}

/// Whether a lower-case subject says no more than that warnings, lints, the style or the like are fixed, and where.
fn names_only_upkeep(subject: &str) -> bool {
    /// The place is a name or two, and anything longer tells of a circumstance.
    const LONGEST_PLACE: usize = 2;
    let summary = summary(subject).split(" (#").next().unwrap_or_default();
    let is_place = |(_, place): &(&str, &str)| place.split(' ').count() <= LONGEST_PLACE;
    let placed = [" in ", " from "].iter().find_map(|word| summary.split_once(word).filter(is_place));
    let matter = placed.map_or(summary, |(matter, _)| matter);
    let says_nothing = |word: &str| {
        let classes = BUILT_IN.classes(word);
        is_stop(word) || [Class::Upkeep, Class::Filler, Class::Fix].iter().any(|class| classes.has(*class))
    };
    BUILT_IN.classes(matter).has(Class::Upkeep) && words(matter).all(says_nothing)
}

/// Whether a lower-case subject is about how the code reads or builds, and tells of nothing that went wrong.
pub(super) fn is_cosmetic(subject: &str) -> bool {
    let has_effect = || {
        let classes = BUILT_IN.classes(summary(subject));
        let tells_more = [" that ", " which ", " when "].iter().any(|word| subject.contains(word));
        classes.has(Class::Grave) || classes.has(Class::Effect) || tells_more
    };
    (BUILT_IN.classes(subject).has(Class::Cosmetic) && !has_effect()) || names_only_upkeep(subject)
}

/// Whether a subject is about the build, the style or the docs. Such a fix is worth keeping where it
/// was made, and says little about other code.
pub fn is_chore(subject: &str) -> bool {
    let subject = subject.to_lowercase();
    // A file such as `.clang-format` has the settings of a tool.
    let is_marked = has_kind(&subject, &CHORES) || split_area(&subject).0.starts_with('.');
    (is_marked && !says_revert(&subject)) || is_cosmetic(&subject)
}

/// Whether a subject only says that code is simplified, renamed or removed.
pub fn only_tidies(subject: &str) -> bool {
    let subject = subject.to_lowercase();
    let summary = subject.rsplit(": ").next().unwrap_or_default();
    BUILT_IN.opening(summary).has(Class::Tidying) && !says_fix(&subject) && BUILT_IN.trouble_in(&subject) == 0
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_of_upkeep_makes_a_chore_only_if_nothing_else_is_said() {
        for (subject, is_chore) in [
            ("Fix some warnings", true),
            ("net: fix a warning in pool.c", true),
            ("Fix a compiler warning about the width of the counter", true),
            ("Spelling and grammar fixes", true),
            ("fix(deps): update the parser", true),
            ("Minor style fix (#12)", true),
            ("Fix warnings being dropped when the log is rotated", false),
            ("Fix line numbers in warnings about references", false),
            ("Fix the changelog command for empty ranges", false),
            ("Fix a typo that disabled verification", false),
            ("Fix grammar ambiguity for nested ternaries", false),
            ("chore: revert \"Use a pool\"", false),
            ("Fix the indentation of nested lists", false),
            ("Fix a typo that made every upload fail", false),
        ] {
            assert_eq!(super::is_chore(subject), is_chore, "{subject}");
        }
    }
}
