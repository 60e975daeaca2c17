//! Where a string ends, for the forms that languages have besides quotes within one line.

use crate::protocol::text::is_word_char;

/// A regular expression or the name of a heredoc has to end within so many bytes.
const LONGEST_OPENING: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StringForm {
    /// Three quotes on either side.
    Triple,
    /// Between two of this quote, on any number of lines.
    Spanning(u8),
    /// The same without escapes, as Go has it.
    Verbatim(u8),
    /// `r#"…"#`
    RawRust,
    /// `R"x(…)x"`
    RawCpp,
    /// From `<<NAME` to the line that starts with that name.
    Heredoc,
    /// `/…/`, where a value may start.
    Regex,
}

/// What a form makes of the code at hand.
pub enum Match {
    Absent,
    /// It opens there, and nothing in the rest of the file closes it.
    Unclosed,
    Length(usize),
}

/// The length of the string that starts with `quote`, if that closes it again.
pub fn closed_by(quote: &str, rest: &str, may_span_lines: bool) -> Option<usize> {
    let (bytes, mut is_escaped) = (rest.as_bytes(), false);
    for at in (quote.len()..bytes.len()).take_while(|at| may_span_lines || bytes[*at] != b'\n') {
        if bytes[at] == bytes[0] && !is_escaped && bytes[at..].starts_with(quote.as_bytes()) {
            return Some(at + quote.len());
        }
        is_escaped = bytes[at] == b'\\' && !is_escaped;
    }
    None
}

/// The length of a string that starts with one byte, and ends with the next `closing`.
fn ended_by(closing: &str, rest: &str) -> Option<usize> {
    rest[1..].find(closing).map(|at| 1 + at + closing.len())
}

fn start_of_line(rest: &str) -> &str {
    rest[..rest.floor_char_boundary(LONGEST_OPENING)].lines().next().unwrap_or_default()
}

/// The marks between an `r` that is a word of its own and the quote.
fn hashes_of_raw(before: &str) -> Option<&str> {
    let prefix = before.trim_end_matches('#');
    let others = prefix.strip_suffix('r')?;
    let others = others.strip_suffix(['b', 'c']).unwrap_or(others);
    (!others.ends_with(is_word_char)).then(|| &before[prefix.len()..])
}

/// Only a name in capitals or in quotes counts, as `<<` is also an operator.
fn heredoc_name(rest: &str) -> Option<&str> {
    let opening = start_of_line(rest).strip_prefix("<<")?.trim_start_matches(['<', '~', '-', ' ']);
    let unquoted = opening.trim_start_matches(['\'', '"', '\\']);
    let name = unquoted.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    let is_marked = unquoted.len() < opening.len() || !name.contains(char::is_lowercase);
    (is_marked && name.starts_with(char::is_alphabetic)).then_some(name)
}

fn heredoc_length(name: &str, rest: &str) -> Option<usize> {
    let ends_it = |at: &usize| {
        let after = rest[at + name.len()..].trim_start_matches([' ', '\t']);
        rest[..*at].trim_end_matches([' ', '\t']).ends_with('\n')
            && (after.is_empty() || after.starts_with(['\r', '\n', ';', ')', ',']))
    };
    rest.match_indices(name).map(|(at, _)| at).find(ends_it).map(|at| at + name.len())
}

fn regex_length(before: &str, rest: &str) -> Option<usize> {
    let previous = before.trim_end_matches([' ', '\t']);
    let starts_line = previous.is_empty() || previous.ends_with('\n');
    let may_be_value = previous.ends_with(['(', ',', '=', ':', '[', '!', '&', '|', '?', '~'])
        || previous.ends_with("return")
        || (starts_line && !rest.starts_with("/ ") && !rest.starts_with("/>"));
    let (mut is_escaped, mut is_in_class) = (false, false);
    let closes_it = |byte: u8| {
        let is_sign = !std::mem::replace(&mut is_escaped, false);
        match byte {
            b'\\' if is_sign => is_escaped = true,
            b'[' | b']' if is_sign => is_in_class = byte == b'[',
            _ => {}
        }
        byte == b'/' && is_sign && !is_in_class
    };
    may_be_value.then(|| start_of_line(rest).bytes().skip(1).position(closes_it))?.map(|at| at + 2)
}

impl StringForm {
    /// What its token starts with, if that is no quote of the language.
    pub fn first_byte(self) -> Option<u8> {
        match self {
            Self::Heredoc => Some(b'<'),
            Self::Regex => Some(b'/'),
            _ => None,
        }
    }

    pub fn at(self, before: &str, rest: &str) -> Match {
        let end = match (self, rest.as_bytes()) {
            (Self::Triple, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => {
                Some(closed_by(&rest[..3], rest, true))
            }
            (Self::Spanning(quote), [first, ..]) if quote == *first => {
                Some(closed_by(&rest[..1], rest, true))
            }
            (Self::Verbatim(quote), [first, ..]) if quote == *first => Some(ended_by(&rest[..1], rest)),
            (Self::RawRust, [b'"', ..]) => {
                hashes_of_raw(before).map(|hashes| ended_by(&format!("\"{hashes}"), rest))
            }
            (Self::RawCpp, [b'"', ..]) if before.ends_with('R') => {
                let mark = start_of_line(rest)[1..].split_once('(').map(|(mark, _)| mark);
                mark.filter(|mark| mark.chars().all(is_word_char))
                    .map(|mark| ended_by(&format!("){mark}\""), rest))
            }
            (Self::Heredoc, [b'<', b'<', ..]) => heredoc_name(rest).map(|name| heredoc_length(name, rest)),
            (Self::Regex, [b'/', ..]) => regex_length(before, rest).map(Some),
            _ => None,
        };
        end.map_or(Match::Absent, |length| length.map_or(Match::Unclosed, Match::Length))
    }
}
