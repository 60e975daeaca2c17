//! Which blocks a line is in, by indentation alone, so that it works in any language and costs little.

use crate::protocol::text::is_word_char;

/// The search for the head of a function gives up after this many lines.
const LONGEST_FUNCTION: usize = 500;

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The lines that open the blocks around a position, by their indentation: a function's head is among them.
pub fn heads<'a>(lines: &[&'a str], position: usize) -> Vec<&'a str> {
    let is_code = |line: &&&str| line.trim_start().starts_with(|c: char| c.is_alphabetic() || c == '_');
    let mut depth = lines[position..]
        .iter()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
        .map_or(0, |line| indentation(line));
    let mut heads = Vec::new();
    for line in lines[..position].iter().rev().take(LONGEST_FUNCTION).filter(is_code) {
        if depth == 0 {
            break;
        }
        // A label in C stands at the margin, inside its function.
        if indentation(line) < depth && (line.contains([' ', '(']) || !line.ends_with(':')) {
            depth = indentation(line);
            heads.push(*line);
        }
    }
    heads
}

/// Whether a line starts the definition of a function: after a keyword, or at the margin as in C.
pub fn defines(line: &str, name: &str) -> bool {
    let Some((before, after)) = line.split_once(name) else { return false };
    let is_whole = !before.ends_with(is_word_char) && !after.starts_with(is_word_char);
    let has_keyword = before.split_whitespace().any(|word| ["def", "fn", "func", "function"].contains(&word));
    let is_at_margin =
        line.starts_with(is_word_char) && after.starts_with('(') && !line.trim_end().ends_with(';');
    is_whole && !before.contains(['=', '{', '"']) && (has_keyword || (is_at_margin && !before.contains('(')))
}

/// Whether one of these heads opens a test or the data of tests, as `mod tests {` and `TESTS = [` do.
pub fn is_test(heads: &[&str]) -> bool {
    heads.iter().any(|head| {
        let name = head.split(['(', '=']).next().unwrap_or_default();
        let name =
            name.split_whitespace().rfind(|word| word.contains(char::is_alphabetic)).unwrap_or_default();
        let is_data = head.contains('=') && name.trim_matches('_').to_lowercase().starts_with("test");
        (is_data && head.trim_end().ends_with(['[', '{', '('])) || head.trim_start().starts_with("mod tests")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::code::diff;

    #[test]
    fn a_line_is_under_the_heads_of_its_blocks() {
        let cases: [(&str, &[&str]); 3] = [
            (
                "class Pool:\n  def fill(self):\n    a()\n  def drain(self):\n    here()",
                &["  def drain(self):", "class Pool:"],
            ),
            ("int drain(void)\n{\n\ta();\nout:\n\there();", &["int drain(void)"]),
            ("fn drain() {\n    a();\n}\nhere!();", &[]),
        ];
        for (source, expected) in cases {
            let lines = diff::lines(source);
            assert_eq!(heads(&lines, lines.len() - 1), expected);
        }
    }
}
