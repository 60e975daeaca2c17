//! Code as a sequence of tokens in any language, so that formatting does not matter.

use std::ops::Range;

use crate::protocol::text::is_word_char;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Counted from 1.
    pub line: usize,
    /// Where it starts in the code, in bytes.
    pub start: usize,
}

/// Words, and single signs. What formatters add and remove is left out: white space, semicolons,
/// a comma before a closing bracket, and the choice between single and double quotes.
pub fn lex(code: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut line_end = 0;
    for (n, line) in code.split_inclusive('\n').enumerate() {
        line_end += line.len();
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next() {
            let word_end = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
            let (text, after) = rest.split_at(word_end.max(first.len_utf8()));
            if ")]}".contains(first) {
                tokens.pop_if(|last| last.text == ",");
            }
            if first != ';' {
                let text = if first == '\'' { "\"" } else { text };
                tokens.push(Token { text, line: n + 1, start: line_end - rest.len() });
            }
            rest = after.trim_start();
        }
    }
    tokens
}

/// Each place where the tokens of `pattern` occur.
pub fn find(code: &[Token], pattern: &str) -> Vec<Range<usize>> {
    let pattern = lex(pattern);
    if pattern.is_empty() {
        return Vec::new();
    }
    let same = |window: &[Token]| window.iter().zip(&pattern).all(|(a, b)| a.text == b.text);
    let starts = code.windows(pattern.len()).enumerate().filter(|(_, window)| same(window));
    starts.map(|(start, _)| start..start + pattern.len()).collect()
}
