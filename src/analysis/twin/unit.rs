//! Code in any language as a row of units: its words, literals and signs.
//!
//! Comments, white space and the signs that formatters add and remove are left out. Apart from block
//! comments, nothing carries over from one line to the next, so any part of a file can be read alone.

use serde::{Deserialize, Serialize};

use crate::protocol::digest::comments::CommentStyle;
use crate::protocol::{path, text};

/// How many bits of a unit are the hash of its text. The others are its role.
const HASH_BITS: u32 = 29;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnitRole {
    /// A keyword or a sign.
    Fixed,
    /// A word that could be a local variable.
    Local,
    /// A member, a type or a constant.
    Name,
    /// A name that is called.
    Call,
    /// A string or a number.
    Literal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Unit(#[serde(with = "postcard::fixint::le")] u32);

impl Unit {
    fn new(role: UnitRole, spelling: &[u8]) -> Self {
        Self((role as u32) << HASH_BITS | text::hash(spelling) as u32 >> (u32::BITS - HASH_BITS))
    }

    pub fn role(self) -> UnitRole {
        const ROLES: [UnitRole; 5] =
            [UnitRole::Fixed, UnitRole::Local, UnitRole::Name, UnitRole::Call, UnitRole::Literal];
        ROLES.get((self.0 >> HASH_BITS) as usize).copied().unwrap_or(UnitRole::Literal)
    }

    /// What stays of it when code is renamed.
    pub fn shape(self) -> u32 {
        match self.role() {
            UnitRole::Fixed => self.0,
            UnitRole::Name => UnitRole::Local as u32,
            role => role as u32,
        }
    }

    /// Whether its spelling means something outside its function.
    pub fn is_telling(self) -> bool {
        !matches!(self.role(), UnitRole::Fixed | UnitRole::Local)
    }
}

#[rustfmt::skip]
fn is_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"if" | b"else" | b"elif" | b"for" | b"while" | b"do" | b"loop" | b"switch" | b"case" | b"return"
            | b"break" | b"continue" | b"goto" | b"try" | b"catch" | b"except" | b"finally" | b"throw"
            | b"raise" | b"with" | b"yield" | b"await" | b"async" | b"fn" | b"def" | b"func" | b"function"
            | b"class" | b"struct" | b"impl" | b"let" | b"const" | b"var" | b"mut" | b"static" | b"pub"
            | b"in" | b"of" | b"is" | b"as" | b"not" | b"and" | b"or" | b"typeof" | b"sizeof" | b"true"
            | b"false" | b"True" | b"False" | b"null" | b"NULL" | b"nil" | b"None" | b"undefined" | b"self"
            | b"this" | b"int" | b"char" | b"void" | b"unsigned" | b"unsafe" | b"then" | b"fi" | b"defer"
    )
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Some lines of a file, read as units.
#[derive(Default)]
pub struct Passage {
    pub units: Vec<Unit>,
    /// For each line, the position of its first unit.
    line_starts: Vec<usize>,
}

impl Passage {
    pub fn read(file: &str, lines: &[&str]) -> Self {
        let comments = CommentStyle::of(file);
        let mut reader = UnitReader {
            comments,
            is_rust: path::extension(file) == "rs",
            in_comment: comments.has_blocks && starts_inside_comment(lines),
            passage: Self::default(),
        };
        for line in lines {
            reader.line(line.as_bytes());
        }
        reader.passage
    }

    /// The position of the first unit from a line on. Lines count from 0.
    pub fn start_of(&self, line: usize) -> usize {
        self.line_starts.get(line).copied().unwrap_or(self.units.len())
    }

    /// The line of the unit at a position.
    pub fn line_of(&self, position: usize) -> usize {
        let position = position.min(self.units.len().saturating_sub(1));
        self.line_starts.partition_point(|start| *start <= position).saturating_sub(1)
    }
}

fn starts_inside_comment(lines: &[&str]) -> bool {
    let first_with_mark = lines.iter().find(|line| line.contains("/*") || line.trim_end().ends_with("*/"));
    first_with_mark.is_some_and(|line| !line.contains("/*"))
}

struct UnitReader {
    comments: CommentStyle,
    is_rust: bool,
    in_comment: bool,
    passage: Passage,
}

impl UnitReader {
    fn line(&mut self, line: &[u8]) {
        self.passage.line_starts.push(self.passage.units.len());
        let mut at = 0;
        while at < line.len() {
            at += self.step(&line[..at], &line[at..]);
        }
    }

    /// Reads what `rest` starts with, and returns its length.
    fn step(&mut self, before: &[u8], rest: &[u8]) -> usize {
        let first = rest[0];
        if self.in_comment {
            let end = rest.windows(2).position(|pair| pair == b"*/");
            self.in_comment = end.is_none();
            return end.map_or(rest.len(), |at| at + 2);
        }
        if is_word_byte(first) {
            return self.word(before, rest);
        }
        if first.is_ascii_whitespace() || self.is_layout(first) {
            return 1;
        }
        if self.comments.has_blocks && rest.starts_with(b"/*") {
            self.in_comment = true;
            return 2;
        }
        if self.comments.starts_line_comment(before, rest) {
            return rest.len();
        }
        if let Some(length) = self.string_length(rest) {
            self.push(UnitRole::Literal, &plain_text(&rest[1..length - 1]));
            return length;
        }
        self.push(UnitRole::Fixed, &[first]);
        1
    }

    /// Rustfmt adds and removes braces too, around the body of a closure or of an arm.
    fn is_layout(&self, sign: u8) -> bool {
        matches!(sign, b'(' | b')' | b',' | b';' | b'`' | b'\\')
            || (self.is_rust && matches!(sign, b'{' | b'}'))
    }

    fn word(&mut self, before: &[u8], rest: &[u8]) -> usize {
        let length = rest.iter().position(|byte| !is_word_byte(*byte)).unwrap_or(rest.len());
        let (word, after) = rest.split_at(length);
        let is_member = (before.ends_with(b".") && !before.ends_with(b".."))
            || before.ends_with(b"->")
            || before.ends_with(b"::");
        let role = if word[0].is_ascii_digit() {
            UnitRole::Literal
        } else if !is_member && is_keyword(word) {
            UnitRole::Fixed
        } else if after.trim_ascii_start().starts_with(b"(") || after.starts_with(b"!(") {
            UnitRole::Call
        } else if is_member || word[0].is_ascii_uppercase() || after.starts_with(b"::") {
            UnitRole::Name
        } else {
            UnitRole::Local
        };
        self.push(role, word);
        length
    }

    /// The length of the string that starts here and ends on this line, with its quotes.
    fn string_length(&self, rest: &[u8]) -> Option<usize> {
        let quote = rest[0];
        let is_lifetime =
            self.is_rust && quote == b'\'' && !matches!(rest, [_, b'\\', ..] | [_, _, b'\'', ..]);
        if !matches!(quote, b'"' | b'\'') || is_lifetime {
            return None;
        }
        let mut at = 1;
        while *rest.get(at)? != quote {
            at += if rest[at] == b'\\' { 2 } else { 1 };
        }
        Some(at + 1)
    }

    fn push(&mut self, role: UnitRole, spelling: &[u8]) {
        self.passage.units.push(Unit::new(role, spelling));
    }
}

/// A string's text without its escapes, which depend on the quotes, and without the variables in it.
fn plain_text(string: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(string.len());
    let mut in_variable = false;
    for &byte in string {
        in_variable = matches!(byte, b'{' | b'$') || (in_variable && is_word_byte(byte));
        if byte != b'\\' && !(in_variable && is_word_byte(byte)) {
            plain.push(byte);
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::{Passage, Unit};

    fn units(file: &str, code: &str) -> Vec<Unit> {
        Passage::read(file, &code.lines().collect::<Vec<_>>()).units
    }

    #[test]
    fn layout_and_comments_make_no_difference() {
        for (file, one, other) in [
            ("a.js", "xs.map(x => 'it\\'s') // each", "xs.map(\n  (x) => \"it's\",\n);"),
            ("a.rs", "0 => { f::<'a>(1) }", "0 => f::<'a>(1), /* no\nbraces */"),
            ("a.py", "x = a // b  # floor", "x = (\n    a // b\n)"),
            ("a.c", " * the end of a comment\n */\nreturn 1;", "return 1;"),
            ("a.sql", "select 1 -- one", "select\n1"),
        ] {
            assert_eq!(units(file, one), units(file, other), "{one}");
        }
    }

    #[test]
    fn code_that_only_looks_like_a_comment_counts() {
        for (file, one, other) in [
            ("a.py", "a // b", "a // c"),
            ("a.sh", "echo $# a", "echo $# b"),
            ("a.mm", "#import <a>", "#import <b>"),
        ] {
            assert_ne!(units(file, one), units(file, other), "{one}");
        }
    }
}
