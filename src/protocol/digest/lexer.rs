//! The one lexer for code that is not parsed: words, signs, strings and comments, in any language.
//! Gists are made of its tokens, so `spec/drift.md` defines them.

use super::languages::Syntax;
use super::strings::{Match, closed_by};
use crate::protocol::text::is_word_char;

/// A block comment that touches a word or a path has to end within so many bytes, on its own line.
const LONGEST_TOUCHING: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Sign,
    /// With its quotes. Only those of a [`StringForm`](super::strings::StringForm) run over lines.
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

/// The tokens of some code, in their order.
pub struct Lexer<'a> {
    syntax: Syntax,
    source: &'a str,
    at: usize,
    line: usize,
    /// A bit for each kind of block comment, and each form of string, that nothing further on closes.
    never_closed: u8,
    unclosed_forms: u8,
}

impl<'a> Lexer<'a> {
    fn block_comment_length(&mut self, before: &str, rest: &str) -> Option<usize> {
        let mut kinds = self.syntax.block_comments.iter().enumerate();
        let (kind, (_, end)) = kinds.find(|(_, (start, _))| rest.starts_with(start))?;
        let is_touching = before.ends_with(|c| is_word_char(c) || "*./[".contains(c));
        let may_be_glob =
            self.syntax.knows_globs && is_touching && rest.starts_with("/*") && !rest.starts_with("/* ");
        if may_be_glob {
            // A comment within a line may touch the code before it.
            return rest
                .get(..rest.floor_char_boundary(LONGEST_TOUCHING))?
                .lines()
                .next()?
                .find(end)
                .map(|at| at + end.len());
        }
        if self.never_closed & 1 << kind != 0 {
            return None;
        }
        let length = memchr::memmem::find(rest.as_bytes(), end.as_bytes()).map(|at| at + end.len());
        self.never_closed |= u8::from(length.is_none()) << kind;
        length
    }

    /// In `$#` and `a#b`, a hash sign starts no comment, and nor do the slashes of an address.
    fn line_comment_length(&self, before: &str, rest: &str) -> Option<usize> {
        let has_mark =
            self.syntax.line_comments.iter().any(|mark| rest.starts_with(mark) || rest == mark.trim());
        let stands_apart = || before.bytes().last().is_none_or(|byte| byte.is_ascii_whitespace());
        let is_in_word = before.ends_with(':') || (rest.starts_with('#') && !stands_apart());
        let is_comment = has_mark && (self.syntax.has_tight_comments || !is_in_word);
        is_comment.then(|| rest.find('\n').unwrap_or(rest.len()))
    }

    fn comment_length(&mut self, before: &str, rest: &str) -> Option<usize> {
        if self.syntax.knows_globs && before.ends_with('\\') {
            return None;
        }
        self.block_comment_length(before, rest).or_else(|| self.line_comment_length(before, rest))
    }

    fn string_length(&mut self, before: &str, rest: &str) -> Option<usize> {
        for (kind, form) in self.syntax.string_forms.iter().enumerate() {
            match (self.unclosed_forms & 1 << kind == 0).then(|| form.at(before, rest)) {
                Some(Match::Length(length)) => return Some(length),
                Some(Match::Unclosed) => self.unclosed_forms |= 1 << kind,
                Some(Match::Absent) | None => {}
            }
        }
        let bytes = rest.as_bytes();
        let quote = *bytes.first().filter(|first| self.syntax.quotes.contains(first))?;
        let is_character = matches!(bytes, [_, b'\\', ..] | [_, _, b'\'', ..]);
        let is_lifetime = self.syntax.has_lifetimes && quote == b'\'' && !is_character;
        if is_lifetime { None } else { closed_by(&rest[..1], rest, false) }
    }

    /// The token that starts after so many more bytes.
    fn token_after(&mut self, skipped: usize) -> Option<Token<'a>> {
        let line_ends = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let (source, start) = (self.source, self.at + skipped);
        let (before, rest) = source.split_at(start);
        let first = rest.chars().next()?;
        self.line += line_ends(&source[self.at..start]);
        let (kind, length) = if is_word_char(first) {
            (Kind::Word, rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()))
        } else if let Some(length) = self.comment_length(before, rest) {
            (Kind::Comment, length)
        } else if let Some(length) = self.string_length(before, rest) {
            (Kind::String, length)
        } else {
            (Kind::Sign, first.len_utf8())
        };
        let token = Token { kind, text: &rest[..length], start, line: self.line };
        self.at = token.end();
        if matches!(kind, Kind::Comment | Kind::String) {
            self.line += line_ends(token.text);
        }
        Some(token)
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let rest = &self.source[self.at..];
        self.token_after(rest.len() - rest.trim_start().len())
    }
}

impl Syntax {
    /// The tokens of some code. White space is none.
    pub fn lex(self, source: &str) -> Lexer<'_> {
        Lexer { syntax: self, source, at: 0, line: 1, never_closed: 0, unclosed_forms: 0 }
    }

    /// Only the comments, the strings and these ASCII signs among its tokens, which takes far less time.
    pub fn skim<'a>(self, source: &'a str, signs: &'a str) -> impl Iterator<Item = Token<'a>> {
        let mut stops_at = [false; 256];
        let marks = self.line_comments.iter().chain(self.block_comments.iter().map(|(start, _)| start));
        let firsts = marks.flat_map(|mark| mark.bytes().next()).chain(self.quotes.iter().copied());
        let of_forms = self.string_forms.iter().filter_map(|form| form.first_byte());
        firsts.chain(of_forms).chain(signs.bytes()).for_each(|byte| stops_at[usize::from(byte)] = true);
        let (mut lexer, stops) =
            (self.lex(source), Vec::from_iter((0..=u8::MAX).filter(|byte| stops_at[usize::from(*byte)])));
        let next = move || {
            let rest = &source.as_bytes()[lexer.at..];
            let skipped = match stops[..] {
                [one, two, three] => memchr::memchr3(one, two, three, rest)?,
                _ => rest.iter().position(|byte| stops_at[usize::from(*byte)])?,
            };
            lexer.token_after(skipped)
        };
        std::iter::from_fn(next).filter(move |token| token.kind != Kind::Sign || signs.contains(token.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_strings_depend_on_the_type_of_file() {
        let cases: [(&str, &str, &[&str]); 23] = [
            ("a.c", "a_1/* b\nc */+ // d", &["a_1", "/* b\nc */", "+", "// d"]),
            ("a.c", r#"f("a // \" b")"#, &["f", "(", r#""a // \" b""#, ")"]),
            ("a.c", "'open\nx'", &["'", "open", "x", "'"]),
            ("a.rs", "&'a str, 'b'", &["&", "'", "a", "str", ",", "'b'"]),
            ("a.sh", "$# a#b # c", &["$", "#", "a", "#", "b", "# c"]),
            ("a.kt", "http://x", &["http", ":", "/", "/", "x"]),
            ("a.html", "<!-- a --><p>", &["<!-- a -->", "<", "p", ">"]),
            ("a.js", "`a // b` + /\\//", &["`a // b`", "+", "/", "\\", "/", "/"]),
            (
                "a.js",
                "f(/, [/`]\\//) / a / `b\n// c`",
                &["f", "(", "/, [/`]\\//", ")", "/", "a", "/", "`b\n// c`"],
            ),
            ("a.go", "`a\n// b\\` c", &["`a\n// b\\`", "c"]),
            ("a.rs", "r#\"a\"\n// b\"# \"c\n// d\"", &["r", "#", "\"a\"\n// b\"#", "\"c\n// d\""]),
            ("a.cc", "R\"x(a)\"\n// b)x\" c", &["R", "\"x(a)\"\n// b)x\"", "c"]),
            ("a.kt", "\"\"\"a\n// b\"\"\"", &["\"\"\"a\n// b\"\"\""]),
            ("a.sh", "a <<-'end'\n# end\n\tend\n# b", &["a", "<<-'end'\n# end\n\tend", "# b"]),
            ("a.rb", "a << b\nb\nc << D # e", &["a", "<", "<", "b", "b", "c", "<", "<", "D", "# e"]),
            ("a.php", "<<<E\n// a\nE;", &["<<<E\n// a\nE", ";"]),
            ("a.lua", "--[[\na]] b -- c", &["--[[\na]]", "b", "-- c"]),
            ("a.rs", "\"a\n// b", &["\"", "a", "// b"]),
            ("a.go", "src/*\n*/ a/* b */", &["src", "/", "*", "*", "/", "a", "/* b */"]),
            ("a.py", "'''a\n# b''' c", &["'''a\n# b'''", "c"]),
            ("a.py", "a:# b", &["a", ":", "# b"]),
            ("a.sol", "a //b", &["a", "//b"]),
            ("a.sql", "a -- b", &["a", "-- b"]),
        ];
        for (file, source, expected) in cases {
            assert_eq!(
                Vec::from_iter(Syntax::of(file).lex(source).map(|token| token.text)),
                expected,
                "{source}"
            );
            let is_skimmed =
                |token: &Token| matches!(token.kind, Kind::Comment | Kind::String) || token.text == "(";
            let place = |token: Token| (token.start, token.end(), token.line);
            let (all, skimmed) = (Syntax::of(file).lex(source), Syntax::of(file).skim(source, "("));
            assert!(all.filter(is_skimmed).map(place).eq(skimmed.map(place)), "{source}");
        }
    }
}
