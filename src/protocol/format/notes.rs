//! Notes: record blocks with a blank line between them.

use super::message::{Found, Reading, paragraphs, scan};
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

/// The note with these blocks after it. What it already has stays as it is, prose too.
pub fn append(note: &str, blocks: &[Block]) -> String {
    let before = (!note.trim().is_empty()).then(|| format!("{}\n", note.trim_end()));
    before.into_iter().chain(blocks.iter().map(ToString::to_string)).collect::<Vec<_>>().join("\n")
}
