//! Code in any language as a row of units: its words, literals and signs.
//!
//! Comments, white space and the signs that formatters add and remove are left out. Any part of a file can be read alone.

use serde::{Deserialize, Serialize};

use crate::analysis::code::source_lines::SourceLine;
use crate::protocol::digest::languages::Syntax;
use crate::protocol::digest::lexer::{Kind, Token};
use crate::protocol::text;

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

    pub fn is_spelt(self, spelling: &str) -> bool {
        self == Self::new(self.role(), spelling.as_bytes())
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
    pub fn read<'a>(lines: impl IntoIterator<Item = &'a SourceLine<'a>>) -> Self {
        let mut passage = Self::default();
        for line in lines {
            passage.line_starts.push(passage.units.len());
            for token in line.tokens() {
                if token.kind == Kind::String && token.text.starts_with('`') {
                    // A template has code in it.
                    let (inside, syntax) = (token.inside(), &Syntax::PROSE);
                    passage.units.extend(syntax.lex(inside).filter_map(|token| unit(token, inside, syntax)));
                } else {
                    passage.units.extend(unit(token, line.code, line.syntax));
                }
            }
        }
        passage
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

/// `None` for a comment, and for a sign that formatters add and remove.
fn unit(token: Token, code: &str, syntax: &Syntax) -> Option<Unit> {
    // Rustfmt does that to braces too, around the body of a closure or of an arm.
    let is_layout = || "(),;`\\".contains(token.text) || (syntax.has_lifetimes && "{}".contains(token.text));
    match token.kind {
        Kind::Comment => None,
        Kind::Sign if is_layout() => None,
        Kind::Sign => Some(Unit::new(UnitRole::Fixed, token.text.as_bytes())),
        Kind::String => Some(Unit::new(UnitRole::Literal, &plain_text(token.inside().as_bytes()))),
        Kind::Word => {
            let role = role_of_word(token.text.as_bytes(), &code[..token.start], &code[token.end()..]);
            Some(Unit::new(role, token.text.as_bytes()))
        }
    }
}

fn role_of_word(word: &[u8], before: &str, after: &str) -> UnitRole {
    let is_member = (before.ends_with('.') && !before.ends_with(".."))
        || before.ends_with("->")
        || before.ends_with("::");
    if word[0].is_ascii_digit() {
        UnitRole::Literal
    } else if !is_member && is_keyword(word) {
        UnitRole::Fixed
    } else if after.trim_start_matches([' ', '\t']).starts_with('(') || after.starts_with("!(") {
        UnitRole::Call
    } else if is_member || word[0].is_ascii_uppercase() || after.starts_with("::") {
        UnitRole::Name
    } else {
        UnitRole::Local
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
        Passage::read(&crate::analysis::code::source_lines::read(file, code)).units
    }

    #[test]
    fn layout_and_comments_make_no_difference() {
        for (file, one, other) in [
            ("a.js", "xs.map(x => 'it\\'s') // each", "xs.map(\n  (x) => \"it's\",\n);"),
            ("a.rs", "0 => { f::<'a>(1) }", "0 => f::<'a>(1), /* no\nbraces */"),
            ("a.py", "x = a // b  # floor", "x = (\n    a // b\n)"),
            ("a.c", "/*\n * a comment\n */\nreturn 1;", "return 1;"),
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
