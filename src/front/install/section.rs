//! A part of someone's Markdown file that is ours, between two markers.

use std::ops::Range;

/// The text with `content` between the markers called `name`, or without them and what they hold.
/// Every byte outside them stays. `None` if nothing is left.
pub fn set(text: &str, name: &str, content: Option<&str>) -> Result<Option<String>, String> {
    let opening = format!("<!-- {name}:START -->");
    let closing = format!("<!-- {name}:END -->");
    let existing = match (&offsets_of(&opening, text)[..], &offsets_of(&closing, text)[..]) {
        ([], []) => None,
        (&[start], &[end]) if start < end => Some(start..end + closing.len()),
        _ => return Err(format!("it must have `{opening}` and then `{closing}`, once each")),
    };
    let section =
        content.map(|content| format!("{opening}\n{content}{closing}").replace('\n', line_ending(text)));
    let edited = match (existing, section) {
        (None, None) => return Ok(Some(text.to_owned())),
        (None, Some(section)) => appended(text, &section),
        (Some(existing), Some(section)) => replaced(text, existing, &section),
        (Some(existing), None) => removed(text, existing),
    };
    Ok((!edited.is_empty()).then_some(edited))
}

/// Where a marker starts a line. Elsewhere it is only being talked about.
fn offsets_of(marker: &str, text: &str) -> Vec<usize> {
    let starts_line =
        |at: &usize| text[..*at].rsplit('\n').next().is_some_and(|before| before.trim().is_empty());
    text.match_indices(marker).map(|(at, _)| at).filter(starts_line).collect()
}

fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The text, a blank line and the section.
fn appended(text: &str, section: &str) -> String {
    let newline = line_ending(text);
    if text.is_empty() {
        format!("{section}{newline}")
    } else if text.ends_with('\n') {
        format!("{text}{newline}{section}{newline}")
    } else {
        format!("{text}{newline}{newline}{section}{newline}")
    }
}

/// A section that was only reformatted stays, or we and the formatter would take turns for ever.
fn replaced(text: &str, existing: Range<usize>, section: &str) -> String {
    let mut edited = text.to_owned();
    if wording(section) != wording(&text[existing.clone()]) {
        edited.replace_range(existing, section);
    }
    edited
}

/// The text without the section, its last line end and the blank line before it.
fn removed(text: &str, existing: Range<usize>) -> String {
    let newline = line_ending(text);
    let before = &text[..existing.start];
    let before = before.strip_suffix(newline).filter(|rest| rest.ends_with('\n')).unwrap_or(before);
    let after = &text[existing.end..];
    let after = after.strip_prefix(newline).unwrap_or(after);
    [before, after].concat()
}

/// A text without what Markdown formatters change: spacing, rules of dashes, escapes and the marks
/// of emphasis and of code blocks.
fn wording(text: &str) -> String {
    let text = text
        .replace("&#91;", "[")
        .replace("&#64;", "@")
        .replace("&#45;", "-")
        .replace("&gt;", ">")
        .replace("&amp;", "&");
    text.chars().filter(|c| !c.is_whitespace() && !"-:\\*_`".contains(*c)).collect()
}
