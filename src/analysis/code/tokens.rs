//! Code as a sequence of tokens in any language, so that formatting does not matter.

use std::ops::Range;

use crate::protocol::digest::languages::Syntax;
pub use crate::protocol::digest::lexer::Token;

/// Words, and single signs. What formatters add and remove is left out: white space, semicolons,
/// a comma before a closing bracket, and the choice between single and double quotes.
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
