//! Lines of code that name something only to refuse it, to remove it or to test for its absence.

use std::collections::HashSet;

use crate::analysis::words;

/// Whatever stands on a line with one of these, or in a block that such a line opens, is unwanted.
const BANS: [&str; 17] = [
    "forbid",
    "forbids",
    "forbidden",
    "ban",
    "bans",
    "banned",
    "deny",
    "denylist",
    "disallow",
    "disallowed",
    "blocklist",
    "blacklist",
    "prohibited",
    "restricted",
    "unsupported",
    "refuses",
    "rejects",
];
const REMOVALS: [&str; 7] = ["remove", "removed", "uninstall", "purge", "rm", "unset", "del"];
const NEGATIONS: [&str; 9] =
    ["not", "no", "never", "without", "absent", "absence", "refute", "raises", "throws"];
const ASSERTIONS: [&str; 6] = ["assert", "expect", "should", "refute", "test", "it"];
/// How the body of a condition starts that turns something away.
const FAILURES: [&str; 8] =
    ["raise ", "throw ", "panic", "bail!", "return Err(", "exit ", "sys.exit(", "t.Fatal"];

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

enum Stance {
    Neutral,
    /// The line disowns what is on it.
    Disowns,
    /// It also disowns what is indented below it.
    DisownsBlock,
}

fn stance(line: &str, next: &str) -> Stance {
    let words: Vec<_> = words::split(line).into_iter().map(str::to_ascii_lowercase).collect();
    let has_any = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let code = line.trim_start();
    let is_condition = code.starts_with("if ") || code.starts_with("if(");
    let fails =
        FAILURES.iter().any(|failure| next.trim_start().starts_with(failure) || code.contains(failure));
    let is_negated = has_any(&NEGATIONS) || code.contains("(!");
    let expects_failure = code.starts_with("with ") && has_any(&["raises"]);
    let tests_absence = is_negated && has_any(&ASSERTIONS) && !is_condition;
    if has_any(&BANS) || expects_failure || tests_absence {
        Stance::DisownsBlock
    } else if (is_condition && fails) || has_any(&REMOVALS) || code.starts_with("! grep") {
        Stance::Disowns
    } else {
        Stance::Neutral
    }
}

/// The numbers of such lines, from 1. Code that really takes something up has other lines too, such
/// as its import, so this may err on the side of too many.
pub fn lines(code: &str) -> HashSet<usize> {
    let all: Vec<_> = code.lines().collect();
    let (mut found, mut block) = (HashSet::new(), None);
    for (position, line) in all.iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        block = block.filter(|depth| indentation(line) > *depth);
        if block.is_none() {
            match stance(line, all.get(position + 1).copied().unwrap_or_default()) {
                Stance::Neutral => continue,
                Stance::Disowns => {}
                Stance::DisownsBlock => block = Some(indentation(line)),
            }
        }
        found.insert(position + 1);
    }
    found
}
