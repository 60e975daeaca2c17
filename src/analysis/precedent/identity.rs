//! What in a message names the change, and stays when that is copied to another branch.

use super::announcement::without_forge_subject;
use super::references::{is_commit_id, is_number, words};
use crate::protocol::format::message;

/// What people and their tools write just before the original of a copy.
const COPY_OF: [&str; 15] = [
    "picked from",
    "upstream commit",
    "backport of",
    "backported from",
    "backport from",
    "back-port of",
    "forward port of",
    "forward-port of",
    "cherry-pick of",
    "cherry pick of",
    "backports",
    "backport",
    "cherry-pick",
    "cherry pick",
    "x-original-commit:",
];
/// The words that may stand between that and the original, or between two originals.
const FILLERS: [&str; 14] = [
    "commit", "commits", "pr", "prs", "pull", "request", "the", "and", "as", "merged", "into", "main",
    "master", "",
];

/// The names of one change.
#[derive(Debug, Default, PartialEq)]
pub struct Identity {
    /// The ids, whole or abbreviated, of the commits that it says it is a copy of.
    pub picked_from: Vec<String>,
    /// The pull requests that it says it is a copy of.
    pub copied_requests: Vec<u32>,
    /// The number that ends its subject. That is its pull request, or in some projects an issue.
    pub number: Option<u32>,
    /// Gerrit's `Change-Id`.
    pub change_id: Option<String>,
    pub title: String,
    /// The titles of the steps that a squash lists.
    pub steps: Vec<String>,
}

/// The number in a lower-case `#7`, `gh-7`, `!7` or address of a pull request.
fn request_number(word: &str) -> Option<u32> {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric() && !"#!".contains(c));
    let in_address = || word.rsplit_once("/pull/").map(|(_, number)| number);
    let digits = ["#", "gh-", "!"].iter().find_map(|mark| word.strip_prefix(mark)).or_else(in_address)?;
    is_number(digits).then(|| digits.parse().ok()).flatten()
}

/// A subject's tags such as `[3.3]`, the rest, and the notes in parentheses that end it and have a number.
fn take_apart(subject: &str) -> (Vec<&str>, &str, Vec<&str>) {
    let (mut tags, mut rest, mut notes) = (Vec::new(), subject.trim(), Vec::new());
    while let Some((tag, after)) = rest
        .strip_prefix('[')
        .and_then(|tagged| tagged.split_once(']'))
        .filter(|(_, after)| !after.is_empty())
    {
        tags.push(tag);
        rest = after.trim_start();
    }
    let has_number = |(_, note): &(&str, &str)| note.contains('#') || note.to_lowercase().starts_with("gh-");
    while let Some((before, note)) =
        rest.strip_suffix(')').and_then(|it| it.rsplit_once('(')).filter(has_number)
    {
        notes.insert(0, note);
        rest = before.trim_end();
    }
    (tags, rest, notes)
}

/// A subject without what a backport adds to it: a tag such as `[3.3]`, and numbers of pull requests.
pub fn title(subject: &str) -> String {
    take_apart(subject).1.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Identity {
    pub fn of(text: &str) -> Self {
        let (lower, proper) = (text.to_lowercase(), without_forge_subject(text));
        let steps =
            proper.lines().skip(1).filter_map(|line| line.strip_prefix("* ").or(line.strip_prefix("    ")));
        let change_id = text.lines().rev().find_map(|line| line.strip_prefix("Change-Id:"));
        let mut identity = Self {
            change_id: change_id.map(|id| id.trim().to_owned()).filter(|id| !id.is_empty()),
            title: title(message::subject(proper)),
            steps: steps.map(title).collect(),
            ..Self::default()
        };
        identity.read_subject(message::subject(&lower));
        // A revert quotes the subject of a backport, and is no copy of that one's original.
        let skipped = usize::from(message::subject(&lower).contains("revert \""));
        for paragraph in lower.split("\n\n").skip(skipped) {
            identity.read_paragraph(paragraph);
        }
        identity
    }

    /// `Fix it (#7) (#9)` is the pull request 9 and a copy of 7, and so is `[PR #7/1a2b3c4d backport] Fix it (#9)`.
    fn read_subject(&mut self, subject: &str) {
        let (tags, _, notes) = take_apart(subject);
        self.copied_requests
            .extend(notes.iter().filter(|note| !note.contains(' ')).filter_map(|it| request_number(it)));
        let merged = subject.strip_prefix("merge pull request ").and_then(|rest| rest.split(' ').next());
        self.number = self.copied_requests.pop().or(merged.and_then(request_number));
        for tag in tags.iter().filter(|tag| tag.contains("backport")) {
            tag.split([' ', '/']).for_each(|word| _ = self.read_original(word));
        }
    }

    fn read_paragraph(&mut self, paragraph: &str) {
        for line in paragraph.lines().filter(|line| line.trim_end_matches('.').ends_with(" upstream")) {
            self.picked_from
                .extend(line.strip_prefix("commit ").and_then(|it| words(it).next()).map(str::to_owned));
        }
        for (start, phrase) in COPY_OF.iter().flat_map(|phrase| paragraph.match_indices(phrase)) {
            // "Fix the backport of #7" and "needs a backport of #7" only talk about one.
            let before =
                paragraph[..start].rsplit(['\n', '(', '[', ']', '*', ':']).next().unwrap_or_default();
            let leads_up =
                |word| ["this", "is", "a", "manual", "automated", "automatic", "cherry"].contains(&word);
            if !(words(before).all(leads_up) || phrase == "picked from") {
                continue;
            }
            for word in paragraph[start + phrase.len()..].split_whitespace() {
                let is_filler = FILLERS.contains(&word.trim_matches(|c: char| !c.is_alphanumeric()));
                if !is_filler && (!self.read_original(word) || word.ends_with(['.', ')'])) {
                    break;
                }
            }
        }
        self.picked_from.dedup();
        self.copied_requests.dedup();
    }

    /// Returns whether the word names a commit or a pull request.
    fn read_original(&mut self, word: &str) -> bool {
        let id =
            word.rsplit("/commit/").next().and_then(|end| words(end).next()).filter(|id| is_commit_id(id));
        self.picked_from.extend(id.map(str::to_owned));
        self.copied_requests.extend(request_number(word));
        id.is_some() || request_number(word).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backport_keeps_its_title() {
        assert_eq!(title("[1.2] net: Fix a leak. (#12) (backport #34)"), title("net: fix a leak"));
        assert_eq!(title("[3.12] Fix a leak (GH-12) (#34)"), title("Fix a leak"));
    }

    #[test]
    fn a_copy_names_its_original_in_many_ways() {
        for (message, commits, requests) in [
            ("Fix\n\n(cherry picked from commit abc1234)", &["abc1234"][..], &[][..]),
            ("Fix\n\n[ Upstream commit abc1234 ]", &["abc1234"], &[]),
            ("Fix\n\ncommit abc1234 upstream.", &["abc1234"], &[]),
            ("Fix\n\nBackport of abc1234 from main.", &["abc1234"], &[]),
            ("Fix (#9)\n\nBackport of #7 and #8. See #5.", &[], &[7, 8]),
            ("Fix (#7) (#9)", &[], &[7]),
            ("Fix (backport #7) (#9)", &[], &[7]),
            ("Backport PR #7 on branch 1.2 (Fix)", &[], &[7]),
            ("[PR #7/abc1234 backport][1.2] Fix (#9)", &["abc1234"], &[7]),
            ("Fix\n\n**This is a backport of PR #7 as merged into master\n(abc1234).**", &["abc1234"], &[7]),
            ("Fix\n\nBackport of https://example.com/a/b/pull/7", &[], &[7]),
            ("Fix the backport of #7", &[], &[]),
            ("Fix\n\nThis still needs a backport of #7.", &[], &[]),
            ("Revert \"[PR #7/abc1234 backport] Fix (#9)\"", &[], &[]),
            ("Fix (fixes #7) (#9)", &[], &[]),
        ] {
            let identity = Identity::of(message);
            assert_eq!(identity.picked_from, commits, "{message}");
            assert_eq!(identity.copied_requests, requests, "{message}");
        }
    }
}
