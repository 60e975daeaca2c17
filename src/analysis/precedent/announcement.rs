//! What a commit message announces. Indexing asks this of every commit, so it is only a look at words.

use serde::{Deserialize, Serialize};

use super::lexicon::{BUILT_IN, Class, Lexicon};
use super::references::{self, is_commit_id, is_number};
use super::subject::{self, after_ticket, says_reapply, says_revert, words};
use super::template;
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

/// Trailers that name whoever found a bug, or its report. The words of natural languages are in `words.txt`.
const REPORTS: [&str; 5] = ["bug", "reported-by", "noticed-by", "found-by", "detected-by"];
/// Trailers that say outright that a bug is mended, or a part of one.
const MENDED: [&str; 3] = ["closes-bug", "fixes-bug", "partial-bug"];

const OTHER_WORK: &str = "its subject announces other work, such as a feature, docs or a refactoring";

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
    let is_credit =
        |rest: &str| rest.split_once(": ").is_some_and(|(key, _)| key.ends_with("-by") && !key.contains(' '));
    rest.filter(|rest| is_stock && !rest.is_empty() && !is_credit(rest)).unwrap_or(text)
}

fn has_trailer(body: &str, keys: &[&str]) -> bool {
    body.lines().filter_map(|line| line.split_once(':')).any(|(key, _)| keys.contains(&key))
}

/// Whether a lower-case message blames a commit, or a pull request. `fixes #12` only closes an issue.
fn names_culprit(text: &str) -> bool {
    let all: Vec<_> = if text.contains('#') { words(text).collect() } else { Vec::new() };
    // In `fixes #12, #13` and `bug #12`, the numbers are those of reports.
    let blames = |at: usize| {
        let near = all[..at].iter().rev().take(references::WITHIN).rev().copied();
        references::is_blame(&Vec::from_iter(
            near.filter(|word| !word.starts_with("bug") && *word != "fixes"),
        ))
    };
    (1..all.len()).any(|at| all[at].starts_with('#') && blames(at))
        || references::blamed(text).iter().any(|id| is_commit_id(id))
}

/// Whether a lower-case text has the id of a security advisory.
pub fn cites_advisory(text: &str) -> bool {
    ["cve-2", "ghsa-", "rustsec-"].iter().any(|mark| text.contains(mark))
}

/// Whether a message is the one with which GitHub merges the private fork of an advisory.
pub fn is_from_private_fork(text: &str) -> bool {
    text.starts_with("Merge commit from fork") || text.starts_with("Merge pull request from GHSA-")
}

/// Whether a message has a trailer that ties it to a bug without saying that this is mended.
pub fn relates_to_bug(text: &str) -> bool {
    has_trailer(&text.to_lowercase(), &["related-bug"])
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
        let is_from_private_fork = is_from_private_fork(text);
        let text = without_forge_subject(text.trim_start());
        let lower = template::strip(text).to_lowercase();
        let (subject, body) = lower.split_once('\n').unwrap_or((&lower, ""));
        if says_reapply(subject) {
            return Err("its subject brings back what was reverted");
        }
        let is_revert = says_revert(subject) || names_reverted_commit(text);
        let summary = subject::summary(subject);
        let (in_summary, in_body) = (lexicon.classes(summary), lexicon.classes(body));
        let closes = references::closes_issue(&lower);
        let is_reported = has_trailer(body, &REPORTS);
        let calls_itself_fix = is_from_private_fork
            || has_trailer(body, &MENDED)
            || (lexicon.classes(&references::without_closings(subject)).has(Class::Fix)
                && !only_ponders(subject));
        let said = Self {
            kind: if is_revert { PrecedentKind::Revert } else { PrecedentKind::Fix },
            is_explicit: is_revert || calls_itself_fix || closes,
            cites_issue: closes || is_reported || has_trailer(body, &MENDED) || has_trailer(body, &["fixes"]),
            cites_advisory: is_from_private_fork || cites_advisory(&lower),
            is_grave: in_summary.has(Class::Grave) || in_body.has(Class::Grave),
            ..Self::SILENT_REVERT
        };
        let certain = || Ok(Self { names_culprit: names_culprit(&lower), ..said });
        if is_revert {
            return certain();
        }
        if subject::only_names_version(subject) && !said.cites_advisory {
            return Err(OTHER_WORK);
        }
        // A typo that somebody reported was one in the code.
        if subject::is_cosmetic(subject) && !(closes && subject.contains("typo ")) {
            return Err("its subject is about a typo, a warning, the style or the like");
        }
        // In "Fix #21: add an option", the word only closes the issue.
        let adds_interface = in_summary.has(Class::Interface) && subject::adds_feature(summary);
        if adds_interface
            && !(has_trailer(body, &MENDED) || said.cites_advisory || names_culprit(&lower))
            && !subject::is_marked_as_fix(subject)
        {
            return Err(OTHER_WORK);
        }
        if calls_itself_fix {
            return certain();
        }
        // What a newer dependency mends is told in its own words.
        if subject::is_other_kind(subject) || (summary.starts_with("bump ") && summary.contains(" from ")) {
            return Err(OTHER_WORK);
        }
        let is_suggested = said.cites_issue
            || said.cites_advisory
            || said.is_grave
            || in_summary.has(Class::Hint)
            || in_body.has(Class::Tale);
        if !is_suggested {
            said.if_small(lexicon, subject)
        } else if !subject::adds_feature(subject)
            || is_reported
            || said.cites_advisory
            || names_culprit(&lower)
        {
            certain()
        } else {
            said.if_addition_mends(lexicon, summary, body)
        }
    }

    /// A message that has no word for a fix may still be that of one, if its change is small.
    fn if_small(self, lexicon: &Lexicon, subject: &str) -> Result<Self, &'static str> {
        let summary = subject::summary(subject);
        let is_other_work = |text: &&str| {
            let opening = lexicon.opening(text);
            opening.has(Class::OtherWork) || opening.has(Class::Adding)
        };
        let needs_test = !lexicon.classes(summary).has(Class::Symptom);
        if [subject, summary].iter().any(is_other_work) {
            Err(OTHER_WORK)
        } else if needs_test && after_ticket(subject).is_none() {
            Err("its message has no word for a fix, closes no issue and describes no bug")
        } else {
            Ok(Self { is_tentative: true, needs_test, ..self })
        }
    }

    /// Features close issues too, so what is added is a fix only if the message tells what went wrong without it.
    fn if_addition_mends(self, lexicon: &Lexicon, summary: &str, body: &str) -> Result<Self, &'static str> {
        let added = lexicon.classes(summary);
        let in_body = lexicon.classes(body);
        // "Add a crash reporter" names trouble, and mends none.
        let is_against_trouble = added.has(Class::Grave)
            && [" for ", " against ", " to "].iter().any(|word| summary.contains(word));
        if [Class::Safeguard, Class::Hint, Class::Symptom].iter().any(|class| added.has(*class))
            || is_against_trouble
        {
            Ok(self)
        } else if [Class::Grave, Class::Tale, Class::Effect].iter().any(|class| in_body.has(*class)) {
            Ok(Self { is_tentative: true, is_explicit: false, ..self })
        } else if ["prevent ", "ensure that "].iter().any(|purpose| body.contains(purpose)) {
            Ok(Self { is_tentative: true, is_explicit: false, needs_test: true, ..self })
        } else {
            Err(OTHER_WORK)
        }
    }

    /// What in its message makes it a fix or a revert.
    pub fn ground(self) -> &'static str {
        match self {
            Self { kind: PrecedentKind::Revert, is_explicit: true, .. } => "its message says that it reverts",
            Self { kind: PrecedentKind::Revert, .. } => "it is the exact inverse of an earlier commit",
            Self { is_explicit: true, .. } => "its message calls it a fix, or closes an issue",
            Self { needs_test: true, .. } => "it names a ticket or an issue, is small and comes with a test",
            Self { is_tentative: true, .. } => "its message describes a bug, and it is small",
            _ => "its message tells of a bug, a report or an advisory",
        }
    }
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
            ("Look at the state on release\n\nCloses-Bug: #204\nChange-Id: I3c", Some(Fix)),
            ("Add a retry option\n\nCloses-Bug: #204", Some(Fix)),
            ("Look at the state on release\n\nRelated-Bug: #204", None),
            ("Add `verbose` ini option\n\nFix #138", None),
            ("[style] Enable rule X102 (fixes #138)", None),
            ("feat: list the owners, fix #138", None),
            ("docs: describe the pool\n\nFixes: #138", None),
            ("Add a missing check of the length\n\nFixes #138", Some(Fix)),
            ("Add a flush before the close\n\nThe last write fails without it.\n\nFixes #138", Some(Fix)),
            ("Fix the changelog parser for empty sections", Some(Fix)),
            ("Spelling and grammar fixes\n\nFixes #138", None),
            ("Merged PR 9: Revert \"Cache the token\"", Some(Revert)),
            ("Merged PR 9: Add a cache\n\nFixes #3", None),
            ("SHOP-14 Revert the token cache", Some(Revert)),
            ("[SHOP-14][1.2] net: revert the token cache", Some(Revert)),
            ("Bug 1234 - Back out the token cache", Some(Revert)),
            ("Payments team: Revert \"Cache the token\"", Some(Revert)),
            ("Merged PR 10: Reapply \"Cache the token\"", None),
            ("Add a dark mode\n\nFixes #12, #13", None),
            ("AB#123 Revert \"Use a pool\"", Some(Revert)),
            ("Add a crash reporter", None),
            ("Now working on version 1.4.1\n\nFixes #38", None),
            ("2023.06.30, Version 1.4.0 (Stable)\n\n* Fix a crash", None),
            ("Add the zone on restore\n\nThat is to prevent clock jumps.\n\nFixes #26", Some(Fix)),
            ("Fix #21: Add support for TOML", None),
            ("fix: add the option that the proxy needs", Some(Fix)),
            ("Fix typos in the manual\n\nReported-by: someone", None),
            ("dark theme: revert the sidebar", Some(Revert)),
            ("Bump mypy from 1.1 to 1.2\n\nIt mends a crash.", None),
            ("Backed out changeset 1a2b3c4d5e6f (bug 1234)", Some(Revert)),
            ("feat: cap it (#8)\n\n* Revert \"log it\"\n\nThis reverts commit 1a2b3c4d5e.", None),
        ] {
            assert_eq!(Announcement::of(message).map(|said| said.kind), expected, "{message}");
        }
    }
}
