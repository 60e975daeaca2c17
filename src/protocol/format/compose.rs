//! Changing a commit message, and leaving every other byte of it alone.

use std::ops::Range;

use super::message::Found;
use super::trailers::{self, is_blank};
use crate::protocol::record::{Block, Key, split_trailer};

fn splice(message: &str, lines: Range<usize>, text: &str) -> String {
    let all: Vec<_> = message.split_inclusive('\n').collect();
    let head = all[..lines.start].concat();
    let end = if head.is_empty() || head.ends_with('\n') { "" } else { "\n" };
    format!("{head}{end}{text}{}", all[lines.end..].concat())
}

/// The message with a block among its final trailers. `None` if it has no text yet, as git then
/// has to abort the commit.
pub fn add_block(message: &str, block: &Block) -> Option<String> {
    let lines = trailers::lines(message);
    let end = lines.iter().rposition(|line| !is_blank(line) && !line.starts_with('#'))? + 1;
    let gap = if trailers::locate(&lines).is_some() { "" } else { "\n" };
    Some(splice(message, end..end, &format!("{gap}{block}")))
}

/// The message with one key of a record that was read from it set to `value`.
pub fn set(message: &str, record: &Found, key: Key, value: &str) -> String {
    let lines: Vec<_> = message.split_inclusive('\n').collect();
    let first = lines[record.lines.start];
    let line = format!("{}{key}: {value}\n", &first[..record.indent.min(first.len())]);
    let has_key = |n: &usize| {
        split_trailer(lines[*n].trim_start()).is_some_and(|(name, _)| Key::named(name) == Some(key))
    };
    match record.lines.clone().rfind(has_key) {
        Some(n) => splice(message, n..n + 1, &line),
        None => splice(message, record.lines.end..record.lines.end, &line),
    }
}

/// The message without the trailers of a record that was read from it. Those of other tools stay.
pub fn remove(message: &str, record: &Found) -> String {
    let lines: Vec<_> = message.split_inclusive('\n').collect();
    let is_ours =
        |line: &str| split_trailer(line.trim_start()).is_some_and(|(name, _)| Key::named(name).is_some());
    let others: String = lines[record.lines.clone()].iter().copied().filter(|line| !is_ours(line)).collect();
    splice(message, record.lines.clone(), &others)
}
