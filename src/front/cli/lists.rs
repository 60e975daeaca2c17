//! Options that hold several items, between commas or on lines.

use super::context::Context;

/// The pieces of one line between commas. A comma inside closed braces or brackets belongs to a glob,
/// and one inside the quotes that git puts around an unusual name belongs to that name.
fn pieces(line: &str) -> Vec<&str> {
    let inside_quotes = line.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    if inside_quotes.is_some_and(|name| name.contains('\\') && !name.replace("\\\"", "").contains('"')) {
        return vec![line];
    }
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, c) in line.char_indices() {
        match c {
            '{' if line[at..].contains('}') => depth += 1,
            '[' if line[at..].contains(']') => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                pieces.push(&line[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(&line[start..]);
    pieces
}

/// The items of each line. `extent` is given the pieces that are left, and says how many of them the
/// next item takes.
fn split(values: &[String], extent: impl Fn(&[&str]) -> usize) -> Vec<String> {
    let mut items = Vec::new();
    for line in values.iter().flat_map(|value| value.lines()) {
        let mut rest = &pieces(line)[..];
        while !rest.is_empty() {
            let (item, after) = rest.split_at(extent(rest));
            items.push(item.join(",").trim().to_owned());
            rest = after;
        }
    }
    items.retain(|item| !item.is_empty());
    items
}

pub fn split_list(values: &[String]) -> Vec<String> {
    split(values, |_| 1)
}

/// A comma before a comparison belongs to a range of versions, as in `lodash@>=3, <4`.
pub fn split_dependencies(values: &[String]) -> Vec<String> {
    let continues_range = |piece: &&&str| piece.trim_start().starts_with(['<', '>', '=', '!', '~', '^']);
    split(values, |rest| 1 + rest[1..].iter().take_while(continues_range).count())
}

impl Context {
    /// A comma belongs to a name where a file has that name.
    pub fn split_paths(&self, values: &[String]) -> Vec<String> {
        /// No name has more commas, and a long list is not tried in every way.
        const MOST_PIECES: usize = 4;
        let is_file = |pieces: &[&str]| self.directory().join(pieces.join(",").trim()).exists();
        split(values, |rest| {
            (2..=rest.len().min(MOST_PIECES)).rfind(|count| is_file(&rest[..*count])).unwrap_or(1)
        })
    }
}
