//! Which trouble a fix says that it mends. People act on these names, so a doubtful one is left out.

use std::sync::LazyLock;

use regex::Regex;

use super::announcement::{goes_back, without_forge_subject};
use super::{story, subject};
use crate::protocol::format::message;
use crate::protocol::text::named_enum;

named_enum! {
    pub enum Trouble {
        Security = "security",
        Crash = "crash",
        Hang = "hang",
        Corruption = "corruption",
        Overflow = "overflow",
        Leak = "leak",
        Race = "race",
        Regression = "regression",
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are tested")
}

/// The words for each, in lower case.
static NAMES: LazyLock<Vec<(Trouble, Regex)>> = LazyLock::new(|| {
    let names = [
        (
            Trouble::Security,
            r"vulnerabilit(y|ies)|xss|csrf|ssrf|redos|(path|directory) traversal|(sql|shell|command|header|crlf) injection|denial of service|timing attack|request smuggling|漏洞|脆弱性",
        ),
        (
            Trouble::Crash,
            r"crash(es|ed|ing)?|seg(mentation )?faults?|segfaulting|(sig)?segv|sigabrt|panic(s|ked|king)?|core dumps?|npe|nullpointerexception|(null|nil)[ -](pointer |ptr )?deref(erence)?s?|use[ -]after[ -]free|double[ -]free|stack overflow|absturz|崩溃|空指针|クラッシュ|크래시",
        ),
        (
            Trouble::Hang,
            r"hang(s|ing)?|deadlock(s|ing)?|livelock|(infinite|endless) (loop|wait|recursion)s?|死锁|デッドロック",
        ),
        (Trouble::Corruption, r"corruption|corrupt(s|ing)|data loss"),
        (
            Trouble::Overflow,
            r"(buffer|heap|u?int\d*|integer|long|signed|unsigned|arithmetic|\w+_(min|max|t)) (over|under)(flow|run)s?|(read|writ(e|ing))s? (past|beyond) (the )?end|out[ -]of[ -]bounds? (read|write|access)",
        ),
        (
            Trouble::Leak,
            r"(mem|memory|resource|fd|descriptor|handle|socket|connection|goroutine|thread|reference|refcount)[ -]?leaks?|(fix|plug|avoid|prevent)(es|ed)? (a |the )?leaks?|leak(s|ing)? (a |the )?(memory|fds?|file (handle|descriptor)s?|sockets?|connections?|goroutines?|threads?)|内存泄[漏露]",
        ),
        (Trouble::Race, r"races?|racy"),
        (Trouble::Regression, r"regressions?"),
    ];
    let whole = |words| regex(&format!(r"(?:^|[^a-z0-9_/.:-])({words})(?:$|[^a-z0-9_(-])"));
    names.into_iter().map(|(trouble, words)| (trouble, whole(words))).collect()
});

/// Before such a word, these make it the occasion of the bug, or deny it.
static ONLY_AN_OCCASION: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"\b(on|upon|after|during|from|about|in|of|by|like|as|than|without|no|not|never|simulated?) (a |an |the )?$",
    )
});
/// After it, these make it part of the name of a thing.
static PART_OF_A_NAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^ (report\w*|handl\w+|dump\w*|log\w*|messages?|tests?|recovery|hooks?|detect\w+|dialogs?|count\w*|screens?|pages?|buttons?|indents?|up|suites?|scanner|model|analysis|checks?)\b",
    )
});
/// In a body, a crash is the fix's own only behind one of these.
static TELLS_OF_IT: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"\b((caus(e|es|ed|ing)|(lead|leads|led|leading) to|result(s|ed|ing)? in|fix(es)?|trigger(s|ed|ing)?) (a |an |the |this |\w+ to )?|(we|it|this|which|and|would|will) )$",
    )
});
static DOUBTS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"\b(no|not|never|cannot|without|instead|rather|harmless|unlike|if we|should|tests?|theor\w+)\b|n't\b",
    )
});

/// Whether a lower-case text names it, with something before it that `leads_up` accepts.
fn names(words: &Regex, text: &str, leads_up: impl Fn(&str) -> bool) -> bool {
    let mut found = words.captures_iter(text).filter_map(|found| found.get(1));
    found.any(|word| leads_up(&text[..word.start()]) && !PART_OF_A_NAME.is_match(&text[word.end()..]))
}

/// The kinds of trouble that a message tells of, the gravest first.
pub fn of(text: &str) -> Vec<Trouble> {
    let text = without_forge_subject(text);
    let (subject, body) = (message::subject(text), story::paragraphs(text).join(". ").to_lowercase());
    if subject::adds_feature(subject) || subject::is_chore(subject) || subject.contains("false positive") {
        return Vec::new();
    }
    let lower = subject.to_lowercase();
    // What a revert quotes, and what a workaround was for, is not what went wrong now.
    let is_undoing = goes_back(subject) && !subject::says_reapply(&lower);
    let summary = match subject::summary(&lower) {
        summary if is_undoing => [" to fix ", " due to ", " because ", " caus"]
            .iter()
            .find_map(|word| summary.rsplit('"').next()?.split_once(word))
            .map_or("", |(_, cause)| cause),
        summary => summary,
    };
    // "Panic when…" tells what the code is to do.
    let is_order = summary.starts_with("panic ") && !subject::says_fix(subject);
    let is_its_matter = |before: &str| !ONLY_AN_OCCASION.is_match(before) || before.ends_with("not ");
    let in_body = |words| {
        let mut sure = body.split(". ").filter(|sentence| !DOUBTS.is_match(sentence));
        sure.any(|sentence| names(words, sentence, |before| TELLS_OF_IT.is_match(before)))
    };
    let told = NAMES.iter().filter(|(trouble, words)| {
        !is_order && (names(words, summary, is_its_matter) || (*trouble == Trouble::Crash && in_body(words)))
    });
    told.map(|(trouble, _)| *trouble).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn trouble_is_named_only_where_it_is_what_went_wrong() {
        for (message, expected) in [
            ("Fix a crash on a backspace", "crash"),
            ("Don't panic on an empty list", "crash"),
            ("Do not crash without a terminal", "crash"),
            ("Fix regression causing a segfault", "crash regression"),
            ("修复启动时崩溃", "crash"),
            ("Check the index\n\nA negative one caused a crash.", "crash"),
            ("Check the index\n\nThis does not cause a crash.", ""),
            ("Fix the margin\n\nFound while looking into a crash.", ""),
            ("Fix regression in the padding", "regression"),
            ("Fix the path of the crash reporter", ""),
            ("Fix exit handlers being run on panic", ""),
            ("Restore the tabs after a crash", ""),
            ("Panic when the size is zero", ""),
            ("crash: fix the title", ""),
            ("Fix text overflow in the sidebar", ""),
            ("Fix the hanging indent", ""),
            ("Fix a name that leaks its slash", ""),
            ("Fix a memory leak and a data race", "leak race"),
            ("Fix an infinite loop", "hang"),
            ("Avoid leaking a file handle", "leak"),
            ("Fix a LONG_MIN overflow", "overflow"),
            ("Revert \"Fix a crash on exit\"", ""),
            ("Revert \"Fix a leak\"\n\nIt caused a crash.", "crash"),
            ("Revert the pool to fix a hang", "hang"),
            ("Remove the workaround for data corruption", ""),
        ] {
            assert_eq!(
                Vec::from_iter(super::of(message).iter().map(|it| it.as_str())).join(" "),
                expected,
                "{message}"
            );
        }
    }
}
