//! Comments in files that are not parsed.

use super::languages::Language;
use crate::protocol::path;

/// How comments are written in a file, as far as its name tells.
#[derive(Clone, Copy)]
pub struct CommentStyle {
    /// What starts a comment that ends with its line.
    marks: &'static [&'static str],
    /// Whether it has `/* … */`.
    pub has_blocks: bool,
}

impl CommentStyle {
    pub fn of(file: &str) -> Self {
        let (marks, has_blocks): (&[&str], bool) = match (Language::of(file), path::extension(file).as_str())
        {
            (Some(Language::Python | Language::Ruby | Language::Shell), _) => (&["#"], false),
            (Some(Language::Php), _) => (&["//", "# "], true),
            (Some(_), _) | (_, "m" | "mm" | "kt" | "kts" | "swift" | "scala" | "dart" | "scss") => {
                (&["//"], true)
            }
            (_, "css") => (&[], true),
            (_, "sql") => (&["--"], true),
            (_, "lua" | "hs" | "elm") => (&["--"], false),
            (_, "yml" | "yaml" | "toml" | "pl" | "pm" | "perl" | "r" | "ex" | "exs" | "mk" | "zsh") => {
                (&["#"], false)
            }
            // In a type that we do not know, `#include` or `#id` may be code.
            _ => (&["// ", "# ", "##", "#!"], false),
        };
        Self { marks, has_blocks }
    }

    /// Whether the rest of a line is a comment. In `$#` and `a#b`, a hash sign starts none.
    pub fn starts_line_comment(&self, before: &[u8], rest: &[u8]) -> bool {
        let stands_apart = before.last().is_none_or(u8::is_ascii_whitespace);
        let has_mark =
            self.marks.iter().any(|mark| rest.starts_with(mark.as_bytes()) || rest == mark.trim().as_bytes());
        has_mark && (stands_apart || !rest.starts_with(b"#"))
    }
}
