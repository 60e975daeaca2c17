//! Places in a text as the protocol counts them: lines from 0, and columns in UTF-16 code units.

use lsp_types::{Position, Range};

fn units(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

/// A line, counted from 1, without the white space at its ends.
pub fn range_of_line(text: &str, line: usize) -> Range {
    let index = line.saturating_sub(1);
    let content = text.lines().nth(index).unwrap_or_default().trim_end();
    let (start, end) = (units(content) - units(content.trim_start()), units(content));
    Range::new(Position::new(index as u32, start), Position::new(index as u32, end))
}

/// The byte at a position. One past the end of its line stands for that end.
pub fn offset(text: &str, position: Position) -> usize {
    let line_start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let line = text[line_start..].lines().next().unwrap_or_default();
    let mut counted = 0;
    let is_before = |c: &char| {
        counted += c.len_utf16();
        counted <= position.character as usize
    };
    line_start + line.chars().take_while(is_before).map(char::len_utf8).sum::<usize>()
}

/// The part of a key or an id that has been typed before a position.
pub fn word_before(text: &str, position: Position) -> Range {
    let before = text[..offset(text, position)].rsplit('\n').next().unwrap_or_default();
    let start = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '-' || c == '_');
    Range::new(Position::new(position.line, units(start)), position)
}
