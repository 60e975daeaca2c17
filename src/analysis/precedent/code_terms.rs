//! The terms of the code that a fix changed. A task often names a function that the fix's message does not.

use std::collections::BTreeSet;

use crate::analysis::code::diff::{self, FileChange};
use crate::analysis::words::terms::{self, Term};

/// A change of more lines is about no name in particular.
const MOST_LINES: usize = 400;
/// The search for the head of a function gives up after this many lines.
const LONGEST_FUNCTION: usize = 500;

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The lines that open the blocks around a position, by their indentation: a function's head is among them.
fn heads<'a>(lines: &[&'a str], position: usize) -> Vec<&'a str> {
    let is_code = |line: &&&str| line.trim_start().starts_with(char::is_alphabetic);
    let mut depth = lines[position..].iter().find(is_code).map_or(0, |line| indentation(line));
    let mut heads = Vec::new();
    for line in lines[..position].iter().rev().take(LONGEST_FUNCTION).filter(is_code) {
        if depth == 0 {
            break;
        }
        // A label in C stands at the margin, inside its function.
        if indentation(line) < depth && (line.contains([' ', '(']) || !line.ends_with(':')) {
            depth = indentation(line);
            heads.push(*line);
        }
    }
    heads
}

/// The terms of the changed lines, and of the heads of the blocks that they are in. They are sorted.
pub fn of(changes: &[FileChange]) -> Vec<Term> {
    let mut changed = Vec::new();
    for change in changes {
        let (old, new) = (diff::lines(&change.old), diff::lines(&change.new));
        for hunk in diff::hunks(&old, &new).into_iter().take(MOST_LINES) {
            changed.extend(heads(&old, hunk.old.start));
            changed.extend(old[hunk.old].iter().chain(&new[hunk.new]));
        }
    }
    let mut terms = BTreeSet::new();
    changed.into_iter().take(MOST_LINES).for_each(|line| terms::read(line, |term| _ = terms.insert(term)));
    terms.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_under_the_heads_of_its_blocks() {
        let cases: [(&str, &[&str]); 3] = [
            (
                "class Pool:\n  def fill(self):\n    a()\n  def drain(self):\n    here()",
                &["  def drain(self):", "class Pool:"],
            ),
            ("int drain(void)\n{\n\ta();\nout:\n\there();", &["int drain(void)"]),
            ("fn drain() {\n    a();\n}\nhere!();", &[]),
        ];
        for (source, expected) in cases {
            let lines = diff::lines(source);
            assert_eq!(heads(&lines, lines.len() - 1), expected);
        }
    }
}
