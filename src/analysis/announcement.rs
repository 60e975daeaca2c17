//! What a commit message announces.

use super::words;
use crate::protocol::format::message;
use crate::protocol::record::split_trailer;

/// Stems in a subject that announce a fix, and stems that show it to be a cosmetic one.
const FIXES: [&str; 13] = [
    "bugfix", "hotfix", "bug", "regress", "crash", "panic", "leak", "race", "deadlock", "overflow",
    "corrupt", "prevent", "repair",
];

const COSMETIC: [&str; 14] = [
    "typo",
    "spell",
    "grammar",
    "lint",
    "linter",
    "clippi",
    "rustfmt",
    "gofmt",
    "prettier",
    "reformat",
    "readm",
    "changelog",
    "fixup",
    "wip",
];

fn has_fixes_trailer(text: &str) -> bool {
    text.lines().skip(1).filter_map(split_trailer).any(|(key, _)| key.eq_ignore_ascii_case("fixes"))
}

/// `#12`, `ABC-12`, a link to an issue, or a `Fixes:` trailer.
pub fn cites_issue(text: &str) -> bool {
    let numbered = |word: &str, mark: &str| {
        word.rsplit_once(mark).is_some_and(|(_, n)| !n.is_empty() && n.bytes().all(|b| b.is_ascii_digit()))
    };
    let ticket = |word: &str| {
        word.split_once('-').is_some_and(|(key, _)| {
            key.len() > 1
                && key.bytes().all(|b| b.is_ascii_uppercase())
                && !["UTF", "SHA", "ISO"].contains(&key)
        })
    };
    let mut words = text
        .split(|c: char| c.is_whitespace() || "()[],:".contains(c))
        .map(|word| word.trim_end_matches('.'));
    has_fixes_trailer(text)
        || words.any(|word| {
            numbered(word, "#") || numbered(word, "/issues/") || (ticket(word) && numbered(word, "-"))
        })
}

/// Whether a commit message announces the fix of a bug, for a caller that does not look at the change.
pub fn is_fix(text: &str) -> bool {
    let subject = message::subject(text).to_lowercase();
    may_be_fix(text) && !["formatting", "whitespace"].iter().any(|word| subject.contains(word))
}

/// "Fix formatting" may be about the code's layout or about its output, and only the change tells.
pub fn may_be_fix(text: &str) -> bool {
    let subject = message::subject(text);
    let stems = words::keywords(subject);
    let other_kind = ["docs", "style", "chore", "test", "ci", "feat"]
        .iter()
        .any(|kind| subject.split([':', '(', '!']).next() == Some(kind));
    // In the middle of a sentence, "fix" is usually about something else.
    let lower = subject.to_lowercase();
    let mut clauses = lower.split([':', ',', ';', ']']).flat_map(|clause| clause.split(" and "));
    let announces =
        clauses.any(|clause| words::split(clause).first().is_some_and(|word| words::stem(word) == "fix"));
    let cosmetic = COSMETIC.iter().any(|stem| stems.contains(*stem));
    (announces || FIXES.iter().any(|stem| stems.contains(*stem)) || has_fixes_trailer(text))
        && !other_kind
        && !cosmetic
}
