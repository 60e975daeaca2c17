//! Finds and redacts credentials by their shape.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What each shape is called, and its pattern. Each pattern has one group: the secret itself.
const SHAPES: [(&str, &str); 9] = [
    ("a private key", r"(-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]*KEY[A-Z ]*-----|$))"),
    ("an AWS access key", r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b"),
    (
        "a forge token",
        r"\b(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,}|glpat-[A-Za-z0-9_-]{20,})",
    ),
    ("a Slack token", r"\b(xox[abeprs]-[A-Za-z0-9-]{10,})"),
    (
        "an API key",
        r"\b(sk-[A-Za-z0-9_-]{20,}|[sr]k_live_[A-Za-z0-9]{16,}|AIza[A-Za-z0-9_-]{35}|npm_[A-Za-z0-9]{36})",
    ),
    ("a JSON web token", r"\b(eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,})"),
    ("a bearer token", r"\b[Bb]earer +([A-Za-z0-9._~+/=-]{16,})"),
    ("a password in a URL", r"://[A-Za-z0-9._%-]*:([!-.0-?A-~]{3,})@"),
    (
        "a password or key",
        r#"(?i-u:password|passwd|secret|token|api[_-]?key|access[_-]?key)["']? ?[=:] ?["']?([A-Za-z0-9_+/=!@#%^&*-]{6,})"#,
    ),
];

static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = SHAPES.map(|(_, pattern)| pattern).join("|").replace(r"\b", r"(?-u:\b)");
    Regex::new(&pattern).expect("the shapes are constant and tested")
});

/// The shape that matched and the secret in it, unless that is a word or a placeholder.
fn secret<'a>(captures: &Captures<'a>) -> Option<(&'static str, regex::Match<'a>)> {
    let (shape, found) = captures.iter().skip(1).enumerate().find_map(|(n, group)| Some((n, group?)))?;
    let text = found.as_str();
    let mixed =
        text.contains(|c: char| c.is_ascii_digit()) && text.contains(|c: char| c.is_ascii_alphabetic());
    let real = match SHAPES[shape].0 {
        "a password in a URL" => !text.starts_with(['$', '<', '{', '*']) && !text.starts_with("pass"),
        "a bearer token" | "a password or key" => mixed,
        "an API key" => mixed || text.contains(|c: char| c.is_ascii_uppercase()),
        _ => true,
    };
    real.then_some((SHAPES[shape].0, found))
}

/// What kind of secret the text holds, if any.
pub fn find(text: &str) -> Option<&'static str> {
    PATTERN.captures_iter(text).find_map(|captures| secret(&captures)).map(|(kind, _)| kind)
}

/// The text with each secret replaced by `[redacted]`.
pub fn redact(text: &str) -> String {
    let (mut out, mut done) = (String::new(), 0);
    for (_, found) in PATTERN.captures_iter(text).filter_map(|captures| secret(&captures)) {
        out.extend([&text[done..found.start()], "[redacted]"]);
        done = found.end();
    }
    out + &text[done..]
}
