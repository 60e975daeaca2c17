//! The one lexer for code that is not parsed: words, signs, strings and comments, in any language.
//! Gists are made of its tokens, so `spec/drift.md` defines them.

use super::languages::Syntax;
use crate::protocol::text::is_word_char;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Sign,
    /// With its quotes, which close on the same line.
    String,
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Where it starts, in bytes.
    pub start: usize,
    /// The line on which it starts, counted from 1.
    pub line: usize,
}

impl<'a> Token<'a> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// The text of a string without its quotes.
    pub fn inside(&self) -> &'a str {
        &self.text[1..self.text.len() - 1]
    }
}

impl Syntax {
    /// Whether the rest of a line is a comment. In `$#` and `a#b`, a hash sign starts none.
    pub fn starts_line_comment(&self, before: &str, rest: &str) -> bool {
        let stands_apart = before.bytes().last().is_none_or(|byte| byte.is_ascii_whitespace());
        let has_mark = self.line_comments.iter().any(|mark| rest.starts_with(mark) || rest == mark.trim());
        has_mark && (stands_apart || !rest.starts_with('#'))
    }

    fn comment_length(&self, before: &str, rest: &str) -> Option<usize> {
        if let Some((_, end)) = self.block_comment.filter(|(start, _)| rest.starts_with(start)) {
            return rest.find(end).map(|length| length + end.len());
        }
        let is_address = before.ends_with(':');
        (!is_address && self.starts_line_comment(before, rest)).then(|| rest.find('\n').unwrap_or(rest.len()))
    }

    fn string_length(&self, rest: &str) -> Option<usize> {
        let quote = rest.bytes().next().filter(|first| self.has_strings && matches!(first, b'"' | b'\''))?;
        if self.has_lifetimes
            && quote == b'\''
            && !matches!(rest.as_bytes(), [_, b'\\', ..] | [_, _, b'\'', ..])
        {
            return None;
        }
        let mut is_escaped = false;
        for (at, byte) in rest.bytes().enumerate().skip(1).take_while(|(_, byte)| *byte != b'\n') {
            if byte == quote && !is_escaped {
                return Some(at + 1);
            }
            is_escaped = byte == b'\\' && !is_escaped;
        }
        None
    }

    /// The tokens of some code. White space is none.
    pub fn lex(self, source: &str) -> impl Iterator<Item = Token<'_>> {
        let (mut at, mut line) = (0, 1);
        let line_ends = |text: &str| text.bytes().filter(|byte| *byte == b'\n').count();
        std::iter::from_fn(move || {
            let start = source.len() - source[at..].trim_start().len();
            line += line_ends(&source[at..start]);
            let (before, rest) = source.split_at(start);
            let first = rest.chars().next()?;
            let (kind, length) = if is_word_char(first) {
                (Kind::Word, rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()))
            } else if let Some(length) = self.comment_length(before, rest) {
                (Kind::Comment, length)
            } else if let Some(length) = self.string_length(rest) {
                (Kind::String, length)
            } else {
                (Kind::Sign, first.len_utf8())
            };
            let token = Token { kind, text: &rest[..length], start, line };
            at = token.end();
            if kind == Kind::Comment {
                line += line_ends(token.text);
            }
            Some(token)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_strings_depend_on_the_type_of_file() {
        let cases: [(&str, &str, &[&str]); 8] = [
            ("a.c", "a_1/* b\nc */+ // d", &["a_1", "/* b\nc */", "+", "// d"]),
            ("a.c", r#"f("a // \" b")"#, &["f", "(", r#""a // \" b""#, ")"]),
            ("a.c", "'open\nx'", &["'", "open", "x", "'"]),
            ("a.rs", "&'a str, 'b'", &["&", "'", "a", "str", ",", "'b'"]),
            ("a.sh", "$# a#b # c", &["$", "#", "a", "#", "b", "# c"]),
            ("a.kt", "http://x", &["http", ":", "/", "/", "x"]),
            ("a.html", "<!-- a --><p>", &["<!-- a -->", "<", "p", ">"]),
            ("a.sql", "a -- b", &["a", "-- b"]),
        ];
        for (file, source, expected) in cases {
            assert_eq!(
                Vec::from_iter(Syntax::of(file).lex(source).map(|token| token.text)),
                expected,
                "{source}"
            );
        }
    }
}
