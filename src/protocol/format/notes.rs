//! Notes: record blocks with a blank line between them.

use std::collections::HashSet;

use super::message::{Found, Reading, paragraphs, scan};
use super::trailers::is_space;
use crate::protocol::record::{Block, Rider};

/// The paragraphs of a note, in which code fences mean nothing.
fn all_paragraphs(lines: &[&str]) -> Vec<std::ops::Range<usize>> {
    paragraphs(lines, Some(&(0..lines.len())))
}

/// Reads the records of one note. Each block has the limits of a message to itself.
pub fn read(note: &str) -> Reading {
    let lines: Vec<_> = note.split_inclusive('\n').collect();
    let mut reading = Reading::default();
    for piece in all_paragraphs(&lines).into_iter().flat_map(|paragraph| scan(&lines, paragraph)) {
        let recovered = piece.wrapped || piece.prose_before || piece.prose_after || piece.indent > 0;
        let mut records = Found { recovered, ..piece }.split_by_id();
        records.retain(|found| found.block().is_record());
        let part = Reading::within_limits(records);
        reading.records.extend(part.records);
        reading.left_out.extend(part.left_out);
    }
    reading
}

pub fn riders(note: &str) -> Vec<Rider> {
    note.lines().filter_map(Rider::parse).collect()
}

/// All that has a writer in a note: its records, and then its riders.
pub fn blocks(note: &str) -> Vec<Block> {
    let mut blocks = read(note).blocks();
    blocks.extend(riders(note).iter().map(Rider::block));
    blocks
}

pub fn write(blocks: &[Block]) -> String {
    blocks.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

/// `ours` as it is, followed by each paragraph of `theirs` that has something new. Lines of
/// different records are never mixed.
pub fn union(ours: &str, theirs: &str) -> String {
    let mut known: HashSet<_> = blocks(ours).into_iter().collect();
    let mut united = ours.to_owned();
    let lines: Vec<_> = theirs.split_inclusive('\n').collect();
    for range in all_paragraphs(&lines) {
        let paragraph = lines[range].concat();
        let paragraph = paragraph.trim_end_matches(is_space);
        let own = blocks(paragraph);
        let is_new = if own.is_empty() {
            !ours.contains(paragraph)
        } else {
            own.iter().any(|block| !known.contains(block))
        };
        if is_new {
            known.extend(own);
            united.truncate(united.trim_end_matches(is_space).len());
            united.extend([if united.is_empty() { "" } else { "\n\n" }, paragraph, "\n"]);
        }
    }
    united
}

/// The note without the record `id`.
pub fn without(note: &str, id: &str) -> String {
    revised(note, |block| (block.id() != id).then(|| block.clone()))
}

/// The note with each record as `revise` gives it, or without it. Records that shared a paragraph with one
/// that changes get one each.
pub fn revised(note: &str, revise: impl Fn(&Block) -> Option<Block>) -> String {
    let mut lines: Vec<String> = note.split_inclusive('\n').map(str::to_owned).collect();
    let mut is_changed = false;
    for sharing in read(note).records.chunk_by(|a, b| a.lines == b.lines) {
        let kept: Vec<_> =
            sharing.iter().filter_map(|found| Some((found, revise(&found.block())?))).collect();
        if kept.len() == sharing.len() && kept.iter().all(|(found, block)| found.block() == *block) {
            continue;
        }
        // An indent keeps a recovered record recovered, and so a claim.
        let written = |(found, block): &(&Found, Block)| -> String {
            let indent = if found.recovered { " " } else { "" };
            block.to_string().lines().map(|line| format!("{indent}{line}\n")).collect()
        };
        let place = sharing[0].lines.clone();
        lines[place.clone()].fill(String::new());
        lines[place.start] = kept.iter().map(written).collect::<Vec<_>>().join("\n");
        is_changed = true;
    }
    if is_changed { lines.concat().trim_start_matches(['\r', '\n']).to_owned() } else { note.to_owned() }
}
