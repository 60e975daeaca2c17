//! What a commit message announces. Indexing asks this of every commit, so it is only a look at words.

use serde::{Deserialize, Serialize};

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

// Each list is of words between spaces. One that ends in `*` stands for all that start like it.

/// What goes badly wrong. Anywhere in a message, it shows a fix.
const GRAVE: &str = "crash* segfault* segv sigsegv panic panics panicking deadlock* livelock* hang hangs \
    leak leaks leaked leaking overflow* underflow* corrupt* regress* vulnerab* use-after-free double-free \
    out-of-bounds unsound* xss traversal infinite race races racy";
/// In a subject, these announce a fix outright.
const MENDING: &str = "fix fixes fixed fixing bugfix* hotfix* bug bugs";
/// In a subject, these suggest one. Many projects never say "fix" there.
const HINTS: &str = "avoid prevent repair correct correctly properly incorrect* wrong* broken unbreak \
    mistaken* erroneous* spurious* accidental* bogus workaround plug off-by-one";
/// In a body, these tell of one.
const TALES: &str = "bug bugs buggy incorrectly erroneously mistakenly wrongly";
/// A subject with one of these is about how the code reads, builds or is tested.
const COSMETIC: &str = "typo* spelling misspel* grammar wording lint lints linter linting clippy rustfmt \
    gofmt prettier eslint reformat* indentation readme changelog fixup wip deps comments codespell";
/// Kinds of conventional commit that are no fix, unless they close an issue.
const OTHER_KINDS: &str = "doc docs style test tests ci build chore release feat refactor perf";
/// The verbs of a subject that adds behaviour. "Panic when…" is one.
const ADDING: &str = "add adds implement introduce support include expose stabilize panic";
const REMOVING: &str = "remove removes drop drops delete deletes";
/// Code that was never meant to stay.
const STOPGAPS: &str = "workaround* hack hacks compat temporary deprecated obsolete";
const CLOSING: &str = "fix fixes fixed resolve resolves resolved";
/// Trailers that name whoever found a bug, or its report.
const REPORTS: &str = "fixes bug reported-by noticed-by found-by detected-by";
/// Words that, shortly before a commit's id, blame that commit.
const BLAME: &str = "fixes regress* broke* introduced since caused follow-up";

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
}

fn is_in(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| match entry.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => word == entry,
    })
}

/// A list in a form that is quick to ask.
struct WordList {
    by_first_letter: [Vec<&'static str>; 26],
}

impl WordList {
    fn new(list: &'static str) -> Self {
        let starting =
            |n: usize| list.split_ascii_whitespace().filter(move |word| word.as_bytes()[0] == b'a' + n as u8);
        Self { by_first_letter: std::array::from_fn(|n| starting(n).collect()) }
    }

    fn has(&self, word: &str) -> bool {
        let letter =
            word.bytes().next().and_then(|first| self.by_first_letter.get(first.wrapping_sub(b'a') as usize));
        // Most words are told from an entry by their second letter, which is quicker than comparing them.
        let may_fit = |entry: &&&str| entry.as_bytes().get(1) == word.as_bytes().get(1);
        let fits =
            |entry: &&str| entry.strip_suffix('*').map_or(word == *entry, |start| word.starts_with(start));
        letter.is_some_and(|entries| entries.iter().filter(may_fit).any(fits))
    }

    fn is_in(&self, text: &str) -> bool {
        words(text).any(|word| self.has(word))
    }
}

macro_rules! word_lists {
    ($($name:ident = $list:ident;)+) => {
        $(static $name: std::sync::LazyLock<WordList> = std::sync::LazyLock::new(|| WordList::new($list));)+
    };
}

word_lists! {
    GRAVE_WORDS = GRAVE;
    MENDING_WORDS = MENDING;
    HINT_WORDS = HINTS;
    TALE_WORDS = TALES;
    COSMETIC_WORDS = COSMETIC;
    REMOVING_WORDS = REMOVING;
    STOPGAP_WORDS = STOPGAPS;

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
        let mut words =
            words(clause).skip_while(|word| ["partial", "partially", "temporarily"].contains(word));
        matches!(
            (words.next(), words.next()),
            (Some("revert" | "reverts" | "reverted" | "backout"), _) | (Some("back"), Some("out"))
        )
    };
    opens_with_it(prefix) || rest.split([',', ';', '(', ']']).any(opens_with_it)
}

/// Whether a lower-case subject brings back what was reverted.
fn says_reapply(subject: &str) -> bool {
    let first = words(split_subject(subject).1).next().unwrap_or_default();
    is_in(first, "reapply re-apply reland re-land") || subject.contains("revert \"revert")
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
    text.split_ascii_whitespace().any(|word| {
        let verb = std::mem::replace(&mut previous, word);
        word.contains(['#', '/']) && is_issue(word) && is_in(verb.trim_matches(['(', ':']), CLOSING)
    })
}

fn has_report_trailer(body: &str) -> bool {
    let is_report = |(key, _): (&str, &str)| !key.contains(' ') && is_in(key, REPORTS);
    body.lines().filter_map(|line| line.split_once(':')).any(is_report)
}

/// Whether a word could be a commit's id, and is unlikely to be anything else.
pub fn is_commit_id(word: &str) -> bool {
    (7..=64).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_hexdigit()) && !is_number(word)
}

fn names_culprit(text: &str) -> bool {
    const WITHIN: usize = 4;
    let all: Vec<_> = words(text).collect();
    let is_blamed = |at: usize| all[at.saturating_sub(WITHIN)..at].iter().any(|word| is_in(word, BLAME));
    (0..all.len()).any(|at| {
        (is_commit_id(all[at]) || all[at].starts_with('#'))
            && at > 0
            && all[at - 1] != "fixes"
            && is_blamed(at)
    }) || text.lines().any(|line| {
        line.strip_prefix("fixes: ").and_then(|rest| words(rest).next()).is_some_and(is_commit_id)
    })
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
    const OUTCOMES: &str =
        "fail fails failed failing failure break breaks breaking because otherwise causes caused";
    let is_trouble = |word: &&str| {
        [&GRAVE_WORDS, &HINT_WORDS, &TALE_WORDS].iter().any(|list| list.has(word)) || is_in(word, OUTCOMES)
    };
    words(&text.to_ascii_lowercase()).filter(is_trouble).count()
}

/// Whether a subject says that something is added. Such a commit may close an issue and mend nothing.
pub fn adds_feature(subject: &str) -> bool {
    let subject = subject.to_ascii_lowercase();
    let (prefix, summary) = split_subject(&subject);
    let verb = words(summary).next().unwrap_or_default();
    prefix.starts_with("feat") || (is_in(verb, ADDING) && !MENDING_WORDS.is_in(&subject))
}

/// Whether a subject itself tells of a crash, a leak, a race or the like.
pub fn is_grave(subject: &str) -> bool {
    GRAVE_WORDS.is_in(split_subject(&subject.to_ascii_lowercase()).1) && !adds_feature(subject)
}

/// Whether a message says that it takes a change back, brings one back, or removes a stopgap. Its
/// author knows the past.
pub fn goes_back(text: &str) -> bool {
    let subject = message::subject(text).to_ascii_lowercase();
    let removes_stopgap = REMOVING_WORDS.is_in(&subject) && STOPGAP_WORDS.is_in(&subject);
    says_revert(&subject)
        || says_reapply(&subject)
        || removes_stopgap
        || message::reverted_commits(text).next().is_some()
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
    };

    /// `None` for a message that announces neither a fix nor a revert.
    pub fn of(text: &str) -> Option<Self> {
        let lower = text.trim_start().to_ascii_lowercase();
        let (subject, body) = lower.split_once('\n').unwrap_or((&lower, ""));
        if says_reapply(subject) {
            return None;
        }
        let is_revert = says_revert(subject) || message::reverted_commits(text).next().is_some();
        let (prefix, summary) = split_subject(subject);
        let closes = closes_issue(&lower);
        let said = Self {
            kind: if is_revert { PrecedentKind::Revert } else { PrecedentKind::Fix },
            is_explicit: is_revert || closes || (MENDING_WORDS.is_in(subject) && !only_ponders(subject)),
            cites_issue: closes || has_report_trailer(body),
            cites_advisory: lower.contains("cve-2") || lower.contains("ghsa-") || lower.contains("rustsec-"),
            names_culprit: false,
            is_grave: GRAVE_WORDS.is_in(summary) || GRAVE_WORDS.is_in(body),
        };
        let is_other_kind = words(prefix).next().is_some_and(|kind| is_in(kind, OTHER_KINDS));
        let is_suggested = said.cites_issue
            || said.cites_advisory
            || said.is_grave
            || HINT_WORDS.is_in(summary)
            || TALE_WORDS.is_in(body)
            || ["fix this", "fix that", "fix it", "this fixes"].iter().any(|phrase| body.contains(phrase));
        let is_fix = (said.is_explicit || (is_suggested && !is_other_kind))
            && (closes || !COSMETIC_WORDS.is_in(subject));
        (is_revert || is_fix).then(|| Self { names_culprit: names_culprit(&lower), ..said })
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
    is_one_of(area, &AREAS) || is_one_of(rest, &TOPICS)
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
        ] {
            assert_eq!(Announcement::of(message).map(|said| said.kind), expected, "{message}");
        }
    }
}
