//! What a commit message announces. Indexing asks this of every commit, so it is only a look at words.

use serde::{Deserialize, Serialize};

use super::lexicon::{BUILT_IN, Class, Lexicon};
use super::references::{self, is_commit_id};
use crate::protocol::format::message;
use crate::protocol::text::named_enum;

named_enum! {
    /// What makes a commit a precedent.
    pub enum PrecedentKind {
        /// It mended a bug.
        Fix = "fix",
        /// It took an earlier change back.
        Revert = "revert",
        /// It announces neither, and so is no precedent. Such a commit may still have written a line, or a bug.
        Change = "change",
    }
}

// The words of natural languages are in `words.txt`. These lists are of the conventions of git and its
// forges. A word that ends in `*` stands for all that start like it.

/// Kinds of conventional commit that are no fix, unless they close an issue.
const OTHER_KINDS: &str = "doc docs style test tests ci build chore release feat refactor perf";
/// The verbs of a subject that adds behaviour. "Panic when…" is one.
const ADDING: &str = "add adds implement introduce support include expose stabilize panic";
const CLOSING: &str = "fix fixes fixed resolve resolves resolved";
/// Trailers that name whoever found a bug, or its report.
const REPORTS: &str = "fixes bug reported-by noticed-by found-by detected-by";

/// What a message says of a fix or a revert.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Announcement {
    pub kind: PrecedentKind,
    /// Whether it says so in as many words.
    pub is_explicit: bool,
    pub cites_issue: bool,
    pub cites_advisory: bool,
    /// Whether it names the commit that broke things.
    pub names_culprit: bool,
    /// Whether it tells of a crash, a leak, a race or the like.
    pub is_grave: bool,
    /// Whether only a small change makes it a fix: its subject describes a bug, or names a ticket and no other work.
    pub is_tentative: bool,
    /// Whether it also needs a test for that, as it says nothing of a bug.
    pub needs_test: bool,
}

fn is_in(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| match entry.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => word == entry,
    })
}

/// The words of a text in lower case. An identifier such as `panic_handler` stays one word.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_' | '#'))
        .filter(|word| !word.is_empty())
}

/// A subject's prefix, such as `fix(css)` or `net`, and the rest of it.
pub fn split_subject(subject: &str) -> (&str, &str) {
    let is_prefix = |prefix: &str| !prefix.split('(').next().unwrap_or_default().contains([' ', '"']);
    subject
        .split_once(':')
        .filter(|(prefix, rest)| is_prefix(prefix) && rest.starts_with(' '))
        .map_or(("", subject), |(prefix, rest)| (prefix, rest.trim()))
}

/// Whether a lower-case subject says that it takes something back.
fn says_revert(subject: &str) -> bool {
    let (prefix, rest) = split_subject(subject);
    let opens_with_it = |clause: &str| {
        let adverbs = ["partial ", "partially ", "temporarily "];
        let clause =
            adverbs.iter().fold(clause.trim_start(), |clause, adverb| clause.trim_start_matches(adverb));
        BUILT_IN.opening(clause).has(Class::Revert)
    };
    opens_with_it(prefix) || rest.split([',', ';', '(', ']']).any(opens_with_it)
}

/// Whether a lower-case subject brings back what was reverted.
fn says_reapply(subject: &str) -> bool {
    BUILT_IN.opening(split_subject(subject).1).has(Class::Reapply) || subject.contains("revert \"revert")
}

/// Whether a message names a commit that it reverts. A squash may list a revert of one of its own steps.
fn names_reverted_commit(text: &str) -> bool {
    let lists_a_revert = || text.lines().any(|line| line.starts_with("* Revert"));
    message::reverted_commits(text).next().is_some() && !lists_a_revert()
}

/// The subjects that a forge writes, above the title of what it merges.
const FORGE_SUBJECTS: [&str; 4] =
    ["Merge pull request ", "Merge commit from fork", "Merge branch '", "Merged in "];

/// A message without a forge's stock subject, so that it starts with the title of the pull request.
pub fn without_forge_subject(text: &str) -> &str {
    let is_stock = FORGE_SUBJECTS.iter().any(|start| text.starts_with(start));
    let rest = text.split_once("\n\n").map(|(_, rest)| rest.trim_start_matches(['\n', '*', ' ']));
    rest.filter(|rest| is_stock && !rest.is_empty()).unwrap_or(text)
}

/// A subject without a leading ticket such as `ABC-12:`, if it has one.
fn after_ticket(subject: &str) -> Option<&str> {
    let (first, rest) = subject.split_once(' ')?;
    let (project, number) = first.trim_matches(['[', ']', ':', '.']).split_once('-')?;
    (project.len() > 1 && project.bytes().all(|b| b.is_ascii_alphabetic()) && is_number(number))
        .then(|| rest.trim_start())
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|b| b.is_ascii_digit())
}

/// `fixes #12`, `fix owner/name#12` or `resolves https://…/issues/12`.
fn closes_issue(text: &str) -> bool {
    let is_issue = |word: &str| {
        let word = word.trim_end_matches(|c: char| !c.is_ascii_digit());
        ["#", "/issues/"]
            .iter()
            .any(|mark| word.rsplit_once(mark).is_some_and(|(_, number)| is_number(number)))
    };
    let mut previous = "";
    let may_close = text.contains('#') || text.contains("/issues/");
    may_close
        && text.split_ascii_whitespace().any(|word| {
            let verb = std::mem::replace(&mut previous, word);
            word.contains(['#', '/']) && is_issue(word) && is_in(verb.trim_matches(['(', ':']), CLOSING)
        })
}

fn has_report_trailer(body: &str) -> bool {
    let is_report = |(key, _): (&str, &str)| !key.contains(' ') && is_in(key, REPORTS);
    body.lines().filter_map(|line| line.split_once(':')).any(is_report)
}

/// Whether a lower-case message blames a commit, or a pull request. `fixes #12` only closes an issue.
fn names_culprit(text: &str) -> bool {
    let all: Vec<_> = if text.contains('#') { words(text).collect() } else { Vec::new() };
    let is_pull_request = |at: &usize| all[*at].starts_with('#') && !is_in(all[at - 1], "fixes bug");
    (1..all.len()).filter(is_pull_request).any(|at| references::is_blame(&all[..at]))
        || references::blamed(text).iter().any(|id| is_commit_id(id))
}

/// Whether a subject has a word for fixing, be it only of a typo.
pub fn says_fix(subject: &str) -> bool {
    BUILT_IN.classes(&subject.to_lowercase()).has(Class::Fix)
}

/// `#12`, `ABC-12` or a link to an issue, anywhere in a message.
pub fn mentions_ticket(text: &str) -> bool {
    let is_ticket = |word: &str| match word.rsplit_once(['#', '-']) {
        Some((key, number)) if is_number(number) => {
            let is_project = key.len() > 1 && key.bytes().all(|b| b.is_ascii_uppercase());
            word.contains('#') || (is_project && !["UTF", "SHA", "ISO"].contains(&key))
        }
        _ => false,
    };
    text.contains("/issues/") || words(text).any(is_ticket)
}

/// How many words of a text tell of something going wrong.
pub fn trouble_in(text: &str) -> usize {
    let tells_of_trouble = [Class::Grave, Class::Hint, Class::Tale, Class::Symptom, Class::Outcome];
    // A negation or a wish alone is too common to count.
    let is_weak = |rest: &str| {
        ["not", "should", "must", "issue", "do", "is ", "are "].iter().any(|word| rest.starts_with(word))
    };
    let text = text.to_lowercase();
    BUILT_IN
        .find(&text)
        .filter(|(class, start)| tells_of_trouble.contains(class) && !is_weak(&text[*start..]))
        .count()
}

/// Whether a subject says that something is added. Such a commit may close an issue and mend nothing.
pub fn adds_feature(subject: &str) -> bool {
    let subject = subject.to_ascii_lowercase();
    let (prefix, summary) = split_subject(&subject);
    let verb = words(summary).next().unwrap_or_default();
    prefix.starts_with("feat") || (is_in(verb, ADDING) && !BUILT_IN.classes(&subject).has(Class::Fix))
}

/// Whether a subject itself tells of a crash, a leak, a race or the like.
pub fn is_grave(subject: &str) -> bool {
    BUILT_IN.classes(split_subject(&subject.to_lowercase()).1).has(Class::Grave) && !adds_feature(subject)
}

/// Whether a message says that it takes a change back, brings one back, or removes a stopgap. Its
/// author knows the past.
pub fn goes_back(text: &str) -> bool {
    let subject = message::subject(text).to_ascii_lowercase();
    let classes = BUILT_IN.classes(&subject);
    let removes_stopgap = classes.has(Class::Removal) && classes.has(Class::Stopgap);
    says_revert(&subject) || says_reapply(&subject) || removes_stopgap || names_reverted_commit(text)
}

/// Whether a subject talks about fixing, as in "say how to fix it", and fixes nothing itself.
fn only_ponders(subject: &str) -> bool {
    ["how", "what", "when", "whether"].iter().any(|question| subject.contains(&format!(" {question} to fix")))
}

impl Announcement {
    /// A revert that says nothing of the kind, and is known by its change.
    pub const SILENT_REVERT: Self = Self {
        kind: PrecedentKind::Revert,
        is_explicit: false,
        cites_issue: false,
        cites_advisory: false,
        names_culprit: false,
        is_grave: false,
        is_tentative: false,
        needs_test: false,
    };

    /// `None` for a message that announces neither a fix nor a revert.
    pub fn of(text: &str) -> Option<Self> {
        Self::in_words_of(&BUILT_IN, text).ok()
    }

    /// The same with a project's own words, or why the message announces neither.
    pub fn in_words_of(lexicon: &Lexicon, text: &str) -> Result<Self, &'static str> {
        let is_from_private_fork =
            text.starts_with("Merge commit from fork") || text.starts_with("Merge pull request from GHSA-");
        let text = without_forge_subject(text.trim_start());
        let lower = text.to_lowercase();
        let (subject, body) = lower.split_once('\n').unwrap_or((&lower, ""));
        if says_reapply(subject) {
            return Err("its subject brings back what was reverted");
        }
        let is_revert = says_revert(subject) || names_reverted_commit(text);
        let (prefix, summary) =
            after_ticket(subject).map_or_else(|| split_subject(subject), |rest| ("", rest));
        let (in_subject, in_summary, in_body) =
            (lexicon.classes(subject), lexicon.classes(summary), lexicon.classes(body));
        let closes = closes_issue(&lower);
        let said = Self {
            kind: if is_revert { PrecedentKind::Revert } else { PrecedentKind::Fix },
            is_explicit: is_revert
                || closes
                || is_from_private_fork
                || (in_subject.has(Class::Fix) && !only_ponders(subject)),
            cites_issue: closes || has_report_trailer(body),
            cites_advisory: is_from_private_fork
                || ["cve-2", "ghsa-", "rustsec-"].iter().any(|mark| lower.contains(mark)),
            is_grave: in_summary.has(Class::Grave) || in_body.has(Class::Grave),
            ..Self::SILENT_REVERT
        };
        let is_cosmetic = in_subject.has(Class::Cosmetic) && !closes && !in_summary.has(Class::Grave);
        let is_other_kind = words(prefix).next().is_some_and(|kind| is_in(kind, OTHER_KINDS));
        let is_suggested = said.cites_issue
            || said.cites_advisory
            || said.is_grave
            || in_summary.has(Class::Hint)
            || in_body.has(Class::Tale);
        if is_revert || (!is_cosmetic && (said.is_explicit || (is_suggested && !is_other_kind))) {
            return Ok(Self { names_culprit: names_culprit(&lower), ..said });
        }
        let is_other_work = [subject, summary].iter().any(|text| lexicon.opening(text).has(Class::OtherWork));
        let needs_test = !in_summary.has(Class::Symptom);
        if is_cosmetic {
            Err("its subject is about a typo, a warning, the style or the like")
        } else if is_other_kind || is_other_work {
            Err("its subject announces other work, such as a feature, docs or a refactoring")
        } else if needs_test && after_ticket(subject).is_none() {
            Err("its message has no word for a fix, closes no issue and describes no bug")
        } else {
            Ok(Self { is_tentative: true, needs_test, ..said })
        }
    }

    /// What in its message makes it a fix or a revert.
    pub fn ground(self) -> &'static str {
        match self {
            Self { kind: PrecedentKind::Revert, is_explicit: true, .. } => "its message says that it reverts",
            Self { kind: PrecedentKind::Revert, .. } => "it is the exact inverse of an earlier commit",
            Self { is_explicit: true, .. } => "its message calls it a fix, or closes an issue",
            Self { needs_test: true, .. } => "it names a ticket, is small and comes with a test",
            Self { is_tentative: true, .. } => "its subject describes a bug, and it is small",
            _ => "its message tells of a bug, a report or an advisory",
        }
    }
}

/// Whether a subject is about the build, the style or the docs. Such a fix is worth keeping where it
/// was made, and says little about other code.
pub fn is_chore(subject: &str) -> bool {
    const AREAS: [&str; 6] = ["chore", "ci", "build", "style", "doc", "docs"];
    const TOPICS: [&str; 5] = ["style", "docs", "warning", "warnings", "clippy"];
    let (area, rest) = subject.split_once(':').unwrap_or(("", subject));
    let is_one_of =
        |text: &str, list: &[&str]| text.split(' ').any(|word| list.contains(&word.to_lowercase().as_str()));
    // A file such as `.clang-format` has the settings of a tool.
    is_one_of(area, &AREAS) || area.starts_with('.') || is_one_of(rest, &TOPICS)
}

/// Whether a subject only says that code is simplified, renamed or removed.
pub fn only_tidies(subject: &str) -> bool {
    let subject = subject.to_lowercase();
    let summary = subject.rsplit(": ").next().unwrap_or_default();
    BUILT_IN.opening(summary).has(Class::Tidying) && !says_fix(&subject) && trouble_in(&subject) == 0
}

#[cfg(test)]
mod tests {
    use super::Announcement;
    use super::PrecedentKind::{Fix, Revert};

    #[test]
    fn projects_announce_in_their_own_ways() {
        for (message, expected) in [
            ("fix(css): keep the layer order", Some(Fix)),
            ("ftp: close the data socket\n\nReported-by: someone\nCloses #12", Some(Fix)),
            ("ftp: add a timeout\n\nCloses #12", None),
            ("cache: keep the lock while evicting\n\nTwo threads could race here.", Some(Fix)),
            ("Handle empty carts (fixes #7)", Some(Fix)),
            ("feat: avoid a second request", None),
            ("Fix a typo in the error", None),
            ("Add a prefix to fixtures", None),
            ("Explain how to fix a lock file", None),
            ("Rename panic_handler", None),
            ("Revert \"Cache the token\"", Some(Revert)),
            ("revert(server): drain the input", Some(Revert)),
            ("rt: revert #77 to fix a hang", Some(Revert)),
            ("Add a button to revert changes", None),
            ("Reapply \"Cache the token\"\n\nThis reverts commit 1234abcd.", None),
            ("fix: crash when a post has no comments", Some(Fix)),
            ("🐛 Keep totals at zero or above", Some(Fix)),
            ("v3.8.2 修复分页组件请求两次问题", Some(Fix)),
            ("Исправлена ошибка округления", Some(Fix)),
            ("新增批量删除接口", None),
            ("SHOP-12: Checkout throws IllegalStateException", Some(Fix)),
            ("SHOP-13: Add a button that must be blue", None),
            ("Merge pull request #5 from a/b\n\nFix a negative total", Some(Fix)),
            ("Merge commit from fork\n\n* escape the marker", Some(Fix)),
            ("Backed out changeset 1a2b3c4d5e6f (bug 1234)", Some(Revert)),
            ("feat: cap it (#8)\n\n* Revert \"log it\"\n\nThis reverts commit 1a2b3c4d5e.", None),
        ] {
            assert_eq!(Announcement::of(message).map(|said| said.kind), expected, "{message}");
        }
    }
}
