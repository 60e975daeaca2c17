//! The gist of a file in a language that is not parsed.

use super::Morsel;
use crate::protocol::digest::comments::CommentStyle;
use crate::protocol::path;
use crate::protocol::text::is_word_char;

/// Types of file that have no comments, whatever their lines start with.
const PROSE: [&str; 4] = ["md", "txt", "rst", "adoc"];
/// Types of file whose indentation has a meaning. Makefiles are among those without an extension.
const INDENTED: [&str; 11] = ["", "yml", "yaml", "mk", "hs", "elm", "nim", "fs", "pyx", "bzl", "coffee"];
const MARKUP: [&str; 5] = ["html", "xml", "svg", "vue", "svelte"];

/// The word or the single sign at the start of a text.
fn first_token(text: &str) -> &str {
    let word_end = text.find(|c| !is_word_char(c)).unwrap_or(text.len());
    &text[..word_end.max(text.chars().next().map_or(0, char::len_utf8))]
}

/// The words and the single signs of a text.
pub fn words_and_signs(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let token = first_token(rest);
        rest = &rest[token.len()..];
        (!token.is_empty()).then_some(token)
    })
}

/// What is between the quotes at the start of a text, if they close on the same line.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    let (mut is_escaped, inside) = (false, &text[1..]);
    for (at, c) in inside.char_indices().take_while(|(_, c)| *c != '\n') {
        if c == quote && !is_escaped {
            return Some(&inside[..at]);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}

/// The length of the comment that starts at this place, if one does.
fn comment_at(file: &str, source: &str, at: usize) -> Option<usize> {
    let (extension, style, rest) = (path::extension(file), CommentStyle::of(file), &source[at..]);
    let through = |end: &str| rest.find(end).map(|length| length + end.len());
    let is_address = source[..at].ends_with(':');
    if PROSE.contains(&extension.as_str()) {
        None
    } else if style.has_blocks && rest.starts_with("/*") {
        through("*/")
    } else if MARKUP.contains(&extension.as_str()) && rest.starts_with("<!--") {
        through("-->")
    } else if !is_address && style.starts_line_comment(&source.as_bytes()[..at], rest.as_bytes()) {
        Some(rest.find('\n').unwrap_or(rest.len()))
    } else {
        None
    }
}

pub(super) fn morsels(file: &str, source: &str) -> Vec<Morsel> {
    let is_indented = INDENTED.contains(&path::extension(file).as_str());
    let (mut morsels, mut depths, mut start) = (Vec::<Morsel>::new(), Vec::new(), 0);
    let mut line_start = Some(0);
    while let Some(first) = source[start..].chars().next() {
        if first.is_whitespace() {
            start += first.len_utf8();
            line_start = if first == '\n' { Some(start) } else { line_start };
            continue;
        }
        if !first.is_alphanumeric()
            && let Some(length) = comment_at(file, source, start)
        {
            start += length;
            continue;
        }
        if let Some(line_start) = line_start.take().filter(|_| is_indented) {
            depths.retain(|depth| *depth < start - line_start);
            depths.push(start - line_start);
            morsels.push(Morsel { text: format!("\n{}", depths.len()), start, is_import: false });
        }
        if ")]}".contains(first) {
            morsels.pop_if(|last| last.text == "," || last.text == ";");
        }
        let (text, length) = match quoted(&source[start..]) {
            Some(inside) => (format!("\"{inside}"), inside.len() + 2),
            None => (first_token(&source[start..]).to_owned(), first_token(&source[start..]).len()),
        };
        morsels.push(Morsel { text, start, is_import: false });
        start += length;
    }
    morsels
}
