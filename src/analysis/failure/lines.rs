//! The lines of a log, and the prefix that a CI, a logger or a container has put before each.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::compile;

/// A line of this many bytes is data or minified code, and is slow to match.
const OVERLONG_LINE: usize = 2000;
const LONGEST_PREFIX: usize = 200;

/// What PHP and web pages put around an error.
const HTML: [(&str, &str); 5] = [("&quot;", "\""), ("&gt;", ">"), ("<b>", ""), ("</b>", ""), ("<br />", "")];

static COLOUR: LazyLock<Regex> = LazyLock::new(|| compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\([A-Z])"));
/// A line break before a frame, as a string of JSON has it.
static ESCAPED_TRACE: LazyLock<Regex> = LazyLock::new(|| compile(r"\\n(?:\\t| +at | +File )"));

#[derive(Clone, Copy, Default)]
pub struct Line<'t> {
    /// All of it, without white space at its end.
    pub text: &'t str,
    /// How many bytes at its start are like those of a neighbour. They may be a prefix.
    pub maybe_prefix: usize,
    /// How many are like those of two neighbours in a row.
    prefix: usize,
}

impl<'t> Line<'t> {
    /// What the program or the person wrote.
    pub fn own(&self) -> &'t str {
        &self.text[self.prefix..]
    }

    /// The least that they can have written.
    pub fn least(&self) -> &'t str {
        self.text[self.maybe_prefix..].trim_start()
    }
}

/// The text without colour codes.
pub fn plain(text: &str) -> Cow<'_, str> {
    COLOUR.replace_all(text, "")
}

/// A line of a JSON log as the lines that were logged: those of `go test -json`, or of a trace in any field.
fn unpacked_line(line: &str) -> Cow<'_, str> {
    let output =
        || Some(serde_json::from_str::<serde_json::Value>(line).ok()?["Output"].as_str()?.to_owned());
    if let Some(output) = line.starts_with(r#"{"Time":"#).then(output) {
        return output.unwrap_or_default().into();
    }
    if !ESCAPED_TRACE.is_match(line) {
        return line.into();
    }
    let line = line.replace(r"\\", "/").replace(r"\n", "\n").replace(r"\t", "\t");
    (line.replace("\":\"", "\n").replace("\": \"", "\n").replace(r#"\""#, "\"") + "\n").into()
}

/// The text as a terminal or a browser would show it.
pub fn unpacked(text: &str) -> String {
    let shown = plain(text.trim_start_matches('\u{feff}'));
    let shown = HTML.iter().fold(shown.into_owned(), |text, (markup, meant)| text.replace(markup, meant));
    shown.split_inclusive('\n').map(unpacked_line).collect()
}

/// How many bytes of whole words at the start of a line are those of another, apart from their digits.
fn shared_start(line: &str, other: &str) -> usize {
    let shape = |word| str::bytes(word).filter(|byte| !byte.is_ascii_digit());
    let mut others = other.split_ascii_whitespace();
    let (mut end, mut shared) = (0, 0);
    for piece in line.split_inclusive([' ', '\t']) {
        end += piece.len();
        let word = piece.trim_ascii_end();
        if word.is_empty() {
            continue;
        }
        if end > LONGEST_PREFIX || !others.next().is_some_and(|other| shape(word).eq(shape(other))) {
            break;
        }
        shared = end;
    }
    // A line that is all like the other is a repeat, unless the other goes on.
    if shared == line.len() && others.next().is_none() { 0 } else { shared }
}

pub fn read(text: &str) -> Vec<Line<'_>> {
    let cut = |line| crate::protocol::text::start_of(line, OVERLONG_LINE).trim_end();
    let texts: Vec<_> = text.lines().map(cut).collect();
    let line = |(position, text): (usize, &&'_ str)| {
        let with = |offset| {
            let other = position.checked_add_signed(offset).and_then(|at| texts.get(at));
            other.map_or(0, |other| shared_start(text, other))
        };
        let (above, below) = (with(-1), with(1));
        let in_a_row = |near: usize, offset| if near > 0 { near.min(with(offset)) } else { 0 };
        let prefix = if above > 0 && below > 0 {
            above.min(below)
        } else {
            in_a_row(above, -2).max(in_a_row(below, 2))
        };
        Line { text: texts[position], maybe_prefix: above.max(below), prefix }
    };
    texts.iter().enumerate().map(line).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_prefix_is_what_three_lines_share_apart_from_digits() {
        let own = |log| super::read(log).iter().map(|line| line.own()).collect::<Vec<_>>().join("|");
        assert_eq!(
            own("web-1 | 9:59 one\nweb-1 | 10:00   two\nweb-1 | 10:00\nweb-1 | 10:01 six"),
            "one|  two||six"
        );
        assert_eq!(own("It hangs\nIt ends"), "It hangs|It ends");
    }
}
