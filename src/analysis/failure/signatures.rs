//! The lines of a log that say what went wrong.

use std::sync::LazyLock;

use regex::{Match, Regex};

use super::compile;
use super::lines::Line;

/// What says so wherever it stands in a line.
static ANYWHERE: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"panicked at '(.*)', [^ ]+$|(Segmentation fault|SIGSEGV|has overflowed its stack)",
        r"|ERROR: ([A-Za-z]+Sanitizer: [A-Za-z -]+[a-zV])|==[0-9]+== (Invalid (?:read|write|free).*)",
        r"|(?:^| )((?:panic: )?runtime error: .+)|: (Assertion .+ failed)|(terminate called .+)| what\(\): +(.+)",
        r#"|(?:Exception in thread "[^"]*"|Caused by:|Unhandled [eE]xception[.:]|\[cause\]:) (.+)"#,
        r"|(?:Fatal error|Parse error|Warning): +(?:Uncaught )?(.+) in .+\.php(?::| on line )[0-9]+",
        r"|:[0-9]+:in [`'][^']+': (.+ \([A-Z][A-Za-z0-9:]+\))$|(?:^|\.(?:ba)?sh|/)[^ :]*: line [0-9]+: (.+)",
        r"|[0-9]\)?(?::| -) ((?:fatal )?error(?: [A-Z]+[0-9]+)?: .+)",
    ))
});
/// What says so only at the start of a line.
static AT_THE_START: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?:^|[ \t])(?:E +(assert .+)|(?:E +|Uncaught |# |---> )?((?:panic|fatal error|error(?:\[E[0-9]+\])?): .+",
        r"|--- FAIL: [^ ]+|WARNING: DATA RACE|(?:[A-Za-z_][A-Za-z_0-9.:$\\]*)?(?:Error|Exception)(?: \[[A-Z_]+\])?(?:: .*|:| \(.+\):)?$))",
    ))
});
/// An exception of any name. Only its place beside a trace tells that it is one.
static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?:^|[ \t])(?:E +)?((?:[A-Za-z_][A-Za-z_0-9]*(?:\.|::|\$))*[A-Z][A-Za-z0-9]*[a-z][A-Z0-9][A-Za-z0-9]*(?:: .*|:)?",
        r"|(?:[A-Za-z_][A-Za-z_0-9]*(?:\.|::))+[A-Za-z][A-Za-z0-9]+: .*|[A-Z][a-z]+: .*)$",
    ))
});
/// How tools that are not known by their signatures say that something went wrong.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?-u:\b(?:FAIL(?:ED|URE)?|ERROR|FATAL)\b)|(?i-u:\b(?:error|fatal)(?: [a-z]+[0-9]+)?: |\b[1-9][0-9]* (?:failed|failing|errors?)\b",
        r"|exit(?:ed with)? code:? [1-9]|\*\*\* [ -~]*error|^not ok )",
    ))
});

/// What test runners print above the reports of the tests that failed.
static FAILURES: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"= (?:FAILURES|ERRORS) =|(?:FAIL|ERROR): test[^ ]* \(|(?:^| )not ok [0-9]|failing tests:$|(?:^| )[Ff]ailures:$",
        r"|⎯ Failed Tests|[0-9] failing$| 1\) (?:Error|Failure):$|● [^C]|<<< (?:ERROR|FAILURE)!| > .+ FAILED$|  Failed [^ ]+ \[",
    ))
});

/// Where a pattern matches, and the first of its groups that took part.
fn captured<'t>(pattern: &Regex, text: &'t str) -> Option<(usize, Match<'t>)> {
    let found = pattern.captures(text)?;
    Some((found.get(0)?.start(), found.iter().skip(1).flatten().next()?))
}

/// What a pattern captures, if nothing but a prefix stands before it.
fn at_the_start<'t>(pattern: &Regex, line: &Line<'t>) -> Option<&'t str> {
    let (start, found) = captured(pattern, line.text)?;
    (start <= line.text.len() - line.least().len()).then_some(found.as_str())
}

/// What says in a line that something went wrong, though it has a frame too.
pub fn beside_a_frame<'t>(line: &Line<'t>) -> Option<&'t str> {
    captured(&ANYWHERE, line.text).map(|(_, found)| found.as_str())
}

/// What says in a line that something went wrong.
pub fn of<'t>(line: &Line<'t>) -> Option<&'t str> {
    beside_a_frame(line).or_else(|| at_the_start(&AT_THE_START, line))
}

/// The exception in a line that stands before the frames of its trace. A logger may have put anything before it.
pub fn above_a_trace<'t>(line: &Line<'t>) -> Option<&'t str> {
    let named = captured(&AT_THE_START, line.text).map(|(_, found)| found.as_str());
    beside_a_frame(line).or(named).or_else(|| below_a_trace(line))
}

/// The exception in a line that stands after the frames of its trace.
pub fn below_a_trace<'t>(line: &Line<'t>) -> Option<&'t str> {
    of(line).or_else(|| at_the_start(&EXCEPTION, line))
}

/// Whether Rust's message of a panic follows on the next line.
pub fn announces_panic(line: &Line) -> bool {
    line.text.contains(" panicked at ") && line.text.ends_with(':')
}

pub fn is_complaint(line: &Line) -> bool {
    COMPLAINT.is_match(line.text)
}

pub fn heads_failures(line: &Line) -> bool {
    FAILURES.is_match(line.text)
}
