//! Code as a sequence of tokens in any language, so that formatting does not matter.

use std::ops::Range;

use crate::protocol::text::is_word_char;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Counted from 1.
    pub line: usize,
}

/// Words, and single signs. What formatters add and remove is left out: white space, semicolons,
/// a comma before a closing bracket, and the choice between single and double quotes.
pub fn lex(code: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    for (n, line) in code.lines().enumerate() {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next() {
            let word_end = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
            let (text, after) = rest.split_at(word_end.max(first.len_utf8()));
            if ")]}".contains(first) {
                tokens.pop_if(|last| last.text == ",");
            }
            if first != ';' {
                tokens.push(Token { text: if first == '\'' { "\"" } else { text }, line: n + 1 });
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

/// Each place where `bad` occurs outside an occurrence of `good`.
pub fn find_bad(code: &[Token], bad: &str, good: Option<&str>) -> Vec<Range<usize>> {
    let mut found = find(code, bad);
    if let Some(good) = good.filter(|_| !found.is_empty()) {
        let fixes = find(code, good);
        found.retain(|bad| {
            let nearest = fixes.partition_point(|fix| fix.start <= bad.start).checked_sub(1);
            nearest.is_none_or(|n| fixes[n].end < bad.end)
        });
    }
    found
}

/// The token that the index files a pattern under.
pub fn longest(pattern: &str) -> Option<&str> {
    lex(pattern).into_iter().map(|token| token.text).max_by_key(|text| text.len())
}

/// The line of each place where a good pattern occurs. Formatters wrap long lines in parentheses,
/// so here those do not count.
pub fn find_good(code: &[Token], pattern: &str) -> Vec<usize> {
    let bare: Vec<_> = code.iter().copied().filter(|token| token.text != "(" && token.text != ")").collect();
    find(&bare, &pattern.replace(['(', ')'], " ")).into_iter().map(|found| bare[found.start].line).collect()
}
