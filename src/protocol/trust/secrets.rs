//! Finds and redacts credentials by their shape.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What stands in the place of a secret.
pub const REDACTED: &str = "[redacted]";

/// What each shape is called, and its pattern. Each pattern has one group: the secret itself.
const SHAPES: [(&str, &str); 10] = [
    ("a private key", r"(-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]*KEY[A-Z ]*-----|$))"),
    ("an AWS access key", r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b"),
    (
        "a forge token",
        r"\b(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{20,}|glpat-[A-Za-z0-9_-]{20,})",
    ),
    (
        "a Slack token",
        r"\b(xox[abeprs]-[A-Za-z0-9-]{10,}|hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{20,})",
    ),
    (
        "an API key",
        r"\b(sk-[A-Za-z0-9_-]{20,}|[sr]k_live_[A-Za-z0-9]{16,}|AIza[A-Za-z0-9_-]{35}|npm_[A-Za-z0-9]{36})",
    ),
    ("a JSON web token", r"\b(eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,})"),
    ("a bearer token", r"\b[Bb]earer +([A-Za-z0-9._~+/=-]{16,})"),
    ("a password in a URL", r"://[A-Za-z0-9._%-]*:([!-.0-~]{3,})@"),
    (
        "a password for curl",
        r#" (?:-[A-Za-z]*u ?|--(?:proxy-)?user[ =])["']?[A-Za-z0-9._@%+-]*:([!#-&(-_a-~]{3,})"#,
    ),
    (
        "a password or key",
        r#"(?i-u:password|passwd|secret|token|api[_-]?key|access[_-]?key)["']? ?[=:] ?["']?([A-Za-z0-9_+/=!@#%^&*-]{6,})"#,
    ),
];

static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = SHAPES.map(|(_, pattern)| pattern).join("|").replace(r"\b", r"(?-u:\b)");
    Regex::new(&pattern).expect("the shapes are constant and tested")
});

/// A text that has one of the shapes may have a word that starts with one of these, in some letter case.
const CUES: [&str; 19] = [
    "curl",
    "akia",
    "asia",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xox",
    "hooks.slack",
    "sk-",
    "sk_live_",
    "rk_live_",
    "aiza",
    "npm_",
    "eyj",
    "bearer ",
];

/// The ends of the names that a password or key is assigned to.
const NAMES: [&str; 5] = ["password", "passwd", "secret", "token", "key"];

/// Every record passes through here on its way out, and compiling the shapes takes longer than most
/// answers. Nearly no text needs them.
fn may_have_secret(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let is_assigned_to_name = |(at, _): (usize, &str)| {
        let before = text[..at].trim_end_matches([' ', '"', '\'']);
        NAMES.iter().any(|name| before.ends_with(name))
    };
    let starts_word = |(at, _): (usize, &str)| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
    CUES.iter().any(|cue| text.contains(cue) && text.match_indices(cue).any(starts_word))
        || text.contains("-----begin")
        || (text.contains("://") && text.contains('@'))
        || text.match_indices(['=', ':']).any(is_assigned_to_name)
}

fn secrets(text: &str) -> Vec<(&'static str, regex::Match<'_>)> {
    if !may_have_secret(text) {
        return Vec::new();
    }
    // Other programs take a user and a group in that form.
    let is_in_place = |(kind, _): &(&str, _)| *kind != "a password for curl" || text.contains("curl");
    PATTERN.captures_iter(text).filter_map(|captures| secret(&captures)).filter(is_in_place).collect()
}

/// Names of algorithms and formats that people write with a number, as in "password: argon2id".
const TECHNICAL_NAMES: [&str; 24] = [
    "aes", "argon", "base", "bcrypt", "blake", "chacha", "ed", "es", "hmac", "hs", "int", "jwt", "md",
    "oauth", "pbkdf", "pkcs", "rfc", "rs", "rsa", "scrypt", "sha", "utf", "uuid", "x",
];
/// What examples have where a password would stand.
const PLACEHOLDERS: [&str; 7] = ["pass", "pwd", "secret", "token", "xxx", "your", "changeme"];
/// No number in a name or a quantity has more digits.
const LONGEST_NUMBER: usize = 5;
/// A private key has at least this many characters of base64 in a row.
const SHORTEST_KEY_LINE: usize = 16;

/// Whether a text is made of words and small numbers, as `sha256`, `15min` and `per-user-v2` are.
fn is_wording(text: &str) -> bool {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit());
    let parts: Vec<_> = text.split(['-', '_', '/', '.']).collect();
    let is_plain = |part: &&str| {
        let part = part.to_ascii_lowercase();
        let word = part.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
        let after_number = part[word.len()..].trim_start_matches(|c: char| c.is_ascii_digit());
        let is_one_number = after_number.chars().all(|c| c.is_ascii_alphabetic());
        is_one_number && (word == part || word.len() < 2 || TECHNICAL_NAMES.contains(&word))
    };
    let is_in_one_case =
        |part: &&str| part.chars().skip(1).filter(char::is_ascii_uppercase).count() < 2 || part.len() < 8;
    numbers.all(|number| number.len() <= LONGEST_NUMBER)
        && parts.iter().all(|part| is_plain(part) && is_in_one_case(part) && part.len() < 16)
}

/// Whether a text is a date and an hour, which is how `2024-01-15T10:00:00Z` starts.
fn is_timestamp(text: &str) -> bool {
    let shape: String = text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    shape == "0000-00-00T00"
}

/// The shape that matched and the secret in it, unless that is wording or a placeholder.
fn secret<'a>(captures: &Captures<'a>) -> Option<(&'static str, regex::Match<'a>)> {
    let (shape, found) = captures.iter().skip(1).enumerate().find_map(|(n, group)| Some((n, group?)))?;
    let (kind, text) = (SHAPES[shape].0, found.as_str());
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let has_letter = text.contains(|c: char| c.is_ascii_alphabetic());
    let is_real = match kind {
        "a private key" => {
            let mut runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
            text.contains("-----END")
                || runs.any(|run| run.len() >= SHORTEST_KEY_LINE || run.starts_with("MII"))
        }
        "a password in a URL" | "a password for curl" => {
            let word = text.to_ascii_lowercase();
            let is_placeholder =
                !has_digit && PLACEHOLDERS.iter().any(|placeholder| word.contains(placeholder));
            !text.starts_with(['$', '<', '{', '*', '%']) && !is_placeholder
        }
        "a bearer token" | "a password or key" => {
            has_digit && has_letter && !is_wording(text) && !is_timestamp(text)
        }
        "an API key" => (has_digit || text.contains(|c: char| c.is_ascii_uppercase())) && !is_wording(text),
        _ => true,
    };
    is_real.then_some((kind, found))
}

/// What kind of secret the text holds, if any.
pub fn find(text: &str) -> Option<&'static str> {
    secrets(text).first().map(|(kind, _)| *kind)
}

/// A secret that starts a quoted value may have any character in it, and ends with the quotes.
fn end_of_secret(text: &str, found: regex::Match) -> usize {
    let (before, after) = (&text[..found.start()], &text[found.end()..]);
    let opening = before.chars().next_back().filter(|c| ['"', '\''].contains(c));
    found.end() + opening.and_then(|quote| after.split('\n').next()?.find(quote)).unwrap_or(0)
}

/// The text with each secret replaced by `[redacted]`, for storing it. What is shown is a [`Shown`](super::Shown).
pub fn redact(text: &str) -> String {
    let (mut out, mut done) = (String::new(), 0);
    for (_, found) in secrets(text) {
        if found.start() >= done {
            out.extend([&text[done..found.start()], REDACTED]);
        }
        done = done.max(end_of_secret(text, found));
    }
    out + &text[done..]
}

/// How long the lines of a key are, in PEM and in OpenSSH's files.
const KEY_LINE_LENGTHS: [usize; 2] = [64, 70];

/// The text without its lines that look like the middle of a private key. A hunk or a finding may have one
/// without the line that says so. Alone, that is too little to refuse anything for.
pub(super) fn without_key_lines(text: String) -> String {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || c == '+' || c == '/';
    let redact_line = |line: &str| {
        let bare = line.trim_start_matches(|c| !is_base64(c) || c == '+').trim_end_matches(|c| !is_base64(c));
        let bare = bare.strip_suffix("\\n").unwrap_or(bare);
        let is_key = KEY_LINE_LENGTHS.iter().any(|length| (length - 1..=*length).contains(&bare.len()))
            && bare.chars().all(is_base64)
            && bare.contains(|c: char| c.is_ascii_digit())
            && [char::is_ascii_uppercase, char::is_ascii_lowercase]
                .iter()
                .all(|case| bare.chars().filter(case).count() * 5 >= bare.len());
        if is_key { line.replace(bare, REDACTED) } else { line.to_owned() }
    };
    if text.len() < KEY_LINE_LENGTHS[0] {
        text
    } else {
        text.split_inclusive('\n').map(redact_line).collect()
    }
}
