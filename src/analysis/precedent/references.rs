//! What a commit's message says of other commits and of issues: which it blames or closes.

/// Words that, shortly before a commit's id, blame that commit.
const BLAME: [&str; 9] =
    ["fixes", "regress", "broke", "introduced", "since", "caused", "follow-up", "followup", "bug"];
pub const WITHIN: usize = 4;
/// Words that, just before an issue, say that it is mended. Projects write "closes" of any work.
const CLOSING: [&str; 6] = ["fix", "fixes", "fixed", "resolve", "resolves", "resolved"];

pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter(|word| !word.is_empty())
}

pub fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|b| b.is_ascii_digit())
}

/// Whether two lower-case words are like `fixes #12`, `fix owner/name#12` or `resolves https://…/issues/12`.
fn is_closing(verb: &str, issue: &str) -> bool {
    let issue = issue.trim_end_matches(|c: char| !c.is_ascii_digit());
    let has_number = |mark: &&str| issue.rsplit_once(mark).is_some_and(|(_, number)| is_number(number));
    CLOSING.contains(&verb.trim_matches(['(', ':'])) && ["#", "/issues/"].iter().any(has_number)
}

/// Whether a lower-case message says that it mends an issue.
pub fn closes_issue(text: &str) -> bool {
    let words = text.split_ascii_whitespace();
    (text.contains('#') || text.contains("/issues/"))
        && words.clone().zip(words.skip(1)).any(|(verb, issue)| is_closing(verb, issue))
}

/// A lower-case subject without the words that close an issue, unless it starts with them.
pub fn without_closings(subject: &str) -> String {
    let words: Vec<_> = subject.split(' ').collect();
    let closes = |at: usize| at > 0 && words.get(at + 1).is_some_and(|issue| is_closing(words[at], issue));
    (0..words.len()).filter(|at| !closes(*at)).map(|at| words[at]).collect::<Vec<_>>().join(" ")
}

/// An id that is all digits counts only where a commit must be meant.
pub fn may_be_id(word: &str) -> bool {
    (7..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a word could be a commit's id, and is unlikely to be anything else.
pub fn is_commit_id(word: &str) -> bool {
    may_be_id(word) && !word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the last of these lower-case words blame what comes next.
pub fn is_blame(before: &[&str]) -> bool {
    let near = &before[before.len().saturating_sub(WITHIN)..];
    near.iter().any(|word| BLAME.iter().any(|blame| word.starts_with(blame))) && !near.contains(&"picked")
}

/// The ids, whole or abbreviated, of the commits that a message holds to blame for a bug.
pub fn blamed(text: &str) -> Vec<String> {
    let (text, mut found) = (text.to_ascii_lowercase(), Vec::new());
    let has_hex_digits = |paragraph: &&str| {
        paragraph.as_bytes().split(|byte| !byte.is_ascii_hexdigit()).any(|run| run.len() >= 7)
    };
    for paragraph in text.split("\n\n").filter(has_hex_digits) {
        let all: Vec<_> = paragraph
            .split_whitespace()
            .map(|word| word.rsplit("/commit/").next().unwrap_or(word))
            .flat_map(words)
            .collect();
        let is_blamed = |at: usize| is_blame(&all[..at]);
        found.extend(
            (0..all.len()).filter(|at| may_be_id(all[*at]) && is_blamed(*at)).map(|at| all[at].to_owned()),
        );
    }
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blame_is_told_from_a_mention() {
        for text in [
            "Fixes: abc1234 (\"x\")",
            "It broke in\ncommit ABC1234.",
            "A regression from https://github.com/a/b/commit/abc1234",
        ] {
            assert_eq!(blamed(text), ["abc1234"], "{text}");
        }
        for text in ["As abc1234 does", "Fixes #12\n(cherry picked from commit abc1234)"] {
            assert!(blamed(text).is_empty(), "{text}");
        }
    }
}
