//! The comments that a fix wrote. Where its message gives no reason, one of them may.

use serde::{Deserialize, Serialize};

use super::announcement::PrecedentKind;
use super::lexicon::BUILT_IN;
use super::story::shortened;
use crate::analysis::code::diff::{self, FileChange, Hunk};
use crate::analysis::code::source_lines::{self, SourceLine};
use crate::analysis::words::is_sentence;
use crate::protocol::text;

/// A shorter comment is a label, and explains nothing.
const LEAST_WORDS: usize = 6;
/// A comment is about the code below it, up to an empty line, the next comment, or so many lines.
const LONGEST_REACH: usize = 12;
/// Documentation says what the code does, and not what went wrong.
const DOCUMENTATION: [&str; 5] = ["///", "//!", "/**", "\"\"\"", "'''"];
/// These address a tool or a later editor, or justify an unsafe block.
const OTHER_MATTERS: [&str; 7] = ["safety:", "todo", "fixme", "eslint", "@ts-", "noqa", "pylint"];

#[derive(Clone, Serialize, Deserialize)]
pub struct AddedComment {
    pub text: String,
    /// The hashes of its own lines.
    own: Vec<u64>,
    /// The hashes of those, of the lines that it is about, and of those that they replaced.
    lines: Vec<u64>,
}

fn hash(line: &str) -> u64 {
    text::hash(String::from_iter(line.split_whitespace()))
}

impl AddedComment {
    pub fn is_about(&self, line: &str) -> bool {
        line.contains(char::is_alphanumeric) && self.lines.contains(&hash(line))
    }

    /// Whether it stands at a position of a file, and is about the line there. Another line may read the same.
    pub fn is_at(&self, file: &[&str], position: usize) -> bool {
        let mut near = file.iter().take(position + 2).skip(position.saturating_sub(LONGEST_REACH));
        file.get(position).is_some_and(|line| self.is_about(line))
            && near.any(|line| self.own.contains(&hash(line)))
    }
}

/// The words of the comments among some lines.
fn words_of(lines: &[SourceLine]) -> String {
    let comments = lines.iter().filter(|line| line.is_comment());
    let texts =
        comments.map(|line| line.text.trim().trim_start_matches(['/', '*', '#', '!']).trim_end_matches("*/"));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

fn explains(first_line: &str, words: &str) -> bool {
    let is_code = words.ends_with([';', '{', '}']) || words.contains("; ") && words.contains(" = ");
    words.split(' ').count() >= LEAST_WORDS
        && is_sentence(words)
        && !is_code
        && !DOCUMENTATION.iter().any(|mark| first_line.trim_start().starts_with(mark))
        && !OTHER_MATTERS.iter().any(|mark| words.to_lowercase().starts_with(mark))
}

/// The comments that one file gained whole, above code that changed.
fn in_file(old: &[SourceLine], new: &[SourceLine]) -> Vec<AddedComment> {
    let (hunks, mut found, mut end) = (diff::hunks(old, new), Vec::new(), 0);
    for run in new.chunk_by(|a, b| a.is_comment() == b.is_comment()) {
        let start = end;
        end += run.len();
        let later = &hunks[hunks.partition_point(|hunk| hunk.new.end <= start)..];
        let is_new = later.first().is_some_and(|hunk| hunk.new.start <= start && end <= hunk.new.end);
        if !run[0].is_comment() || !is_new || !explains(run[0].text, &words_of(run)) {
            continue;
        }
        // It may stand just inside the condition that it explains.
        let first = start.saturating_sub(1).max(later[0].new.start);
        let last = end + new[end..].iter().take(LONGEST_REACH).take_while(|line| line.has_code()).count();
        let within_reach = later.iter().take_while(|hunk| hunk.new.start <= last);
        let replaced =
            within_reach.flat_map(|Hunk { old: lines, .. }| old[lines.clone()].iter().take(LONGEST_REACH));
        let lines = new[first..last].iter().chain(replaced).map(|line| hash(line.text)).collect();
        found.push(AddedComment {
            text: words_of(run),
            own: run.iter().map(|line| hash(line.text)).collect(),
            lines,
        });
    }
    found
}

/// The comments that these changes wrote, and did not just move. The best reason comes first.
pub fn added(changes: &[FileChange], kind: PrecedentKind) -> Vec<AddedComment> {
    let (mut earlier, mut added) = (String::new(), Vec::new());
    for change in changes {
        let old = source_lines::without_tests(&change.old_path, &change.old);
        earlier += &words_of(&old);
        // A new file's comments are its documentation, or its licence.
        if !change.old.is_empty() {
            added.extend(in_file(&old, &source_lines::without_tests(&change.path, &change.new)));
        }
    }
    let tells_of_trouble = |comment: &AddedComment| BUILT_IN.trouble_in(&comment.text) > 0;
    // A revert brings old comments back, which do not say why it was needed.
    added.retain(|it| !earlier.contains(&it.text) && (kind != PrecedentKind::Revert || tells_of_trouble(it)));
    added.sort_by_cached_key(|it| std::cmp::Reverse((tells_of_trouble(it), it.text.len())));
    added.into_iter().map(|it| AddedComment { text: shortened(&it.text), ..it }).collect()
}
