//! Notes: record blocks with a blank line between them.

use std::collections::HashSet;

use super::message::{Found, Reading, paragraphs, scan};
use super::trailers::is_space;
use crate::protocol::record::Block;

/// Reads the records of one note. Each block has the limits of a message to itself.
pub fn read(note: &str) -> Reading {
    let lines: Vec<_> = note.split_inclusive('\n').collect();
    let mut reading = Reading::default();
    for piece in
        paragraphs(&lines, Some(&(0..lines.len()))).into_iter().flat_map(|paragraph| scan(&lines, paragraph))
    {
        let recovered = piece.wrapped || piece.prose_before || piece.prose_after || piece.indent > 0;
        let mut records = Found { recovered, ..piece }.split_by_id();
        records.retain(|found| found.block().is_record());
        let part = Reading::within_limits(records);
        reading.records.extend(part.records);
        reading.left_out.extend(part.left_out);
    }
    reading
}

pub fn write(blocks: &[Block]) -> String {
    blocks.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

/// `ours` as it is, followed by each paragraph of `theirs` that has something new. Lines of
/// different records are never mixed.
pub fn union(ours: &str, theirs: &str) -> String {
    let mut known: HashSet<_> = read(ours).blocks().into_iter().collect();
    let (mut united, lines) = (ours.to_owned(), theirs.split_inclusive('\n').collect::<Vec<_>>());
    for paragraph in
        paragraphs(&lines, Some(&(0..lines.len()))).into_iter().map(|range| lines[range].concat())
    {
        let (paragraph, blocks) = (paragraph.trim_end_matches(is_space), read(&paragraph).blocks());
        let is_new = match blocks.is_empty() {
            true => !ours.contains(paragraph),
            false => blocks.into_iter().filter(|block| known.insert(block.clone())).count() > 0,
        };
        if is_new {
            united.truncate(united.trim_end_matches(is_space).len());
            united.extend([if united.is_empty() { "" } else { "\n\n" }, paragraph, "\n"]);
        }
    }
    united
}

/// The note without the record `id`.
pub fn without(note: &str, id: &str) -> String {
    let gone: Vec<_> = read(note)
        .records
        .into_iter()
        .filter(|found| found.block().id() == id)
        .map(|found| found.lines)
        .collect();
    let kept =
        note.split_inclusive('\n').enumerate().filter(|(n, _)| !gone.iter().any(|lines| lines.contains(n)));
    kept.map(|(_, line)| line).collect::<String>().trim_start_matches(['\r', '\n']).to_owned()
}
