//! Code as a sequence of tokens in any language, so that formatting does not matter.

use std::ops::Range;

use crate::protocol::digest::languages::Syntax;
use crate::protocol::digest::lexer::Kind;
pub use crate::protocol::digest::lexer::Token;

/// Words, and single signs. What formatters add and remove is left out: white space, semicolons,
/// a comma before a closing bracket, and the choice between single and double quotes. A string is taken apart
/// too, since a pattern may be a piece of one.
pub fn lex(code: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    for token in Syntax::NONE.lex(code) {
        match token.text {
            ";" => continue,
            ")" | "]" | "}" => _ = tokens.pop_if(|last| last.text == ","),
            _ => {}
        }
        tokens.push(if token.text == "'" { Token { text: "\"", ..token } } else { token });
    }
    tokens
}

/// Each place where the tokens of `pattern` occur, whatever stands between them in its strings.
pub fn find_loosely(code: &[Token], pattern: &str) -> Vec<Range<usize>> {
    let pattern = lex(pattern);
    if pattern.is_empty() {
        return Vec::new();
    }
    let same = |window: &[Token]| window.iter().zip(&pattern).all(|(a, b)| a.text == b.text);
    let starts = code.windows(pattern.len()).enumerate().filter(|(_, window)| same(window));
    starts.map(|(start, _)| start..start + pattern.len()).collect()
}

/// Whether some code has each whole string of a pattern, letter for letter and in that order.
pub fn has_strings_of(pattern: &str, file: &str, mut code: &str) -> bool {
    // A template may have holes, and a long string is laid out over lines.
    let is_literal = |string: &Token| match string.text.as_bytes() {
        [b'`', ..] => !string.text.contains('$'),
        [first, second, third, ..] => !(first == second && second == third),
        _ => true,
    };
    let mut strings =
        Syntax::of(file).lex(pattern).filter(|token| token.kind == Kind::String).filter(is_literal);
    strings.all(|string| {
        let spellings = ['"', '\'', '`'].map(|quote| format!("{quote}{}{quote}", string.inside()));
        let start = spellings.iter().filter_map(|spelling| code.find(spelling)).min();
        start.inspect(|start| code = &code[start + string.text.len()..]).is_some()
    })
}

/// The tokens of one file, to look for literal code in.
pub struct Tokens<'a> {
    file: &'a str,
    source: &'a str,
    tokens: Vec<Token<'a>>,
}

impl<'a> Tokens<'a> {
    pub fn new(file: &'a str, source: &'a str) -> Self {
        Self { file, source, tokens: lex(source) }
    }

    /// Each line on which the pattern starts, counted from 1.
    pub fn lines_with(&self, pattern: &str) -> Vec<usize> {
        let places = find_loosely(&self.tokens, pattern).into_iter();
        let ends = places.map(|place| (self.tokens[place.start], self.tokens[place.end - 1]));
        ends.filter(|(first, last)| has_strings_of(pattern, self.file, &self.source[first.start..last.end()]))
            .map(|(first, _)| first.line)
            .collect()
    }

    pub fn contain(&self, pattern: &str) -> bool {
        !self.lines_with(pattern).is_empty()
    }
}
