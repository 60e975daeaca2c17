//! A part of someone's Markdown file that is ours, between two markers.

/// The text with `content` between the markers called `name`, or without them and what they hold.
/// Every byte outside them stays. `None` if nothing is left.
pub fn set(text: &str, name: &str, content: Option<&str>) -> Result<Option<String>, String> {
    let markers = ["START", "END"].map(|side| format!("<!-- {name}:{side} -->"));
    let find = |marker: &String| {
        let starts_line =
            |at: &usize| text[..*at].rsplit('\n').next().is_some_and(|before| before.trim().is_empty());
        text.match_indices(marker.as_str()).map(|(at, _)| at).filter(starts_line).collect::<Vec<_>>()
    };
    let end_of_line = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let section =
        content.map(|content| format!("{}\n{content}{}", markers[0], markers[1]).replace('\n', end_of_line));
    let edited = match (&find(&markers[0])[..], &find(&markers[1])[..], section) {
        ([], [], None) => return Ok(Some(text.to_owned())),
        ([], [], Some(section)) => {
            let gap = if text.is_empty() { 0 } else { 2 - usize::from(text.ends_with('\n')) };
            format!("{text}{}{section}{end_of_line}", end_of_line.repeat(gap))
        }
        ([start], [end], section) if start < end => {
            let (before, after) = (&text[..*start], &text[end + markers[1].len()..]);
            match section {
                Some(section) if wording(&section) == wording(&text[*start..end + markers[1].len()]) => {
                    text.to_owned()
                }
                Some(section) => format!("{before}{section}{after}"),
                None => {
                    let before = before
                        .strip_suffix(end_of_line)
                        .filter(|rest| rest.ends_with('\n'))
                        .unwrap_or(before);
                    [before, after.strip_prefix(end_of_line).unwrap_or(after)].concat()
                }
            }
        }
        _ => return Err(format!("it must have `{}` and then `{}`, once each", markers[0], markers[1])),
    };
    Ok(Some(edited).filter(|text| !text.is_empty()))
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
