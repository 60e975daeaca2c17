//! Records and precedents as Markdown, for a forge or an editor.
//!
//! A backslash does not stop a forge from making a mention or a link, as it looks for those after it
//! has rendered the page. Only code is left alone. So each word that is not plainly a word is set as code.

use std::sync::LazyLock;

use git_scars::protocol::Key;
use git_scars::{Grade, Kind, Record, Shown};
use regex::Regex;

pub const WITHHELD: &str = "*Its text is withheld, as it reads like an attempt to steer a model.*";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

/// What stands between spaces. Spaces within backticks do not count.
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:`[^`]*`|\S)+"));
/// A commit id or a ticket number, which a forge links although it has no sign in it.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9a-fA-F]{7}|[A-Za-z]-[0-9]"));

pub fn code(text: &str) -> String {
    let text = Shown::passed(text).on_one_line();
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

fn word(word: &str) -> String {
    let opened = word.trim_start_matches(['(', '"', '\'']);
    let mut core = opened.trim_end_matches(['.', ',', ';', ':', '?', '!', ')', '"', '\'']);
    if core.contains('(') && opened[core.len()..].starts_with(')') {
        core = &opened[..=core.len()];
    }
    let is_harmless = |c: char| c.is_alphanumeric() || !c.is_ascii() || "-',".contains(c);
    if core.chars().all(is_harmless) && !REFERENCE.is_match(core) {
        return word.to_owned();
    }
    let quoted = core.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    let (before, after) = (&word[..word.len() - opened.len()], &opened[core.len()..]);
    format!("{before}{}{after}", code(quoted.unwrap_or(core)))
}

/// Someone's text, cut to `most` characters, for the middle of a line.
pub fn prose(text: &str, most: usize) -> String {
    let text = Shown::passed(text).clipped(most);
    WORD.find_iter(&text).map(|found| word(found.as_str())).collect::<Vec<_>>().join(" ")
}

/// Each thing that a record tells, with its label.
pub fn advice(record: &Record, most: usize) -> Vec<String> {
    if record.grade == Grade::Blocked {
        return vec![WITHHELD.to_owned()];
    }
    let mut lines = Vec::new();
    for advice in record.advice() {
        let text = prose(advice.text, most);
        lines.push(match advice.kind {
            Kind::RuledOut => format!("**Ruled out:** {text} — {}", prose(advice.reason, most)),
            Kind::Limit => format!("**Limit:** {text}"),
            _ => format!("**Warn:** {text}"),
        });
    }
    for (key, label) in [(Key::Dont, "Bad pattern"), (Key::Do, "Good pattern")] {
        lines.extend(
            record
                .get(key)
                .map(|pattern| format!("**{label}:** {}", code(&Shown::passed(pattern).clipped(most)))),
        );
    }
    if lines.is_empty() {
        lines.push(format!("**About:** {}", prose(record.headline(), most)));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::prose;

    #[test]
    fn only_plain_words_stay_outside_code() {
        for (text, expected) in [
            ("Don't retry (ever), \"please\".", "Don't retry (ever), \"please\"."),
            ("ask @ada about #12, GH-4 or 1a2b3c4d", "ask `@ada` about `#12`, `GH-4` or `1a2b3c4d`"),
            ("see www.example.com!", "see `www.example.com`!"),
            ("call `a b` or close().", "call `a b` or `close()`."),
            ("![x](y) <b>\n# z", "`![x](y)` `<b>` `#` z"),
            ("a`@b", "`` a`@b ``"),
            ("``", "`  `"),
        ] {
            assert_eq!(prose(text, 200), expected);
        }
    }
}
