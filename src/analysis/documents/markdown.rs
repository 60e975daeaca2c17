//! As much of Markdown as finding a document's parts takes.

use std::sync::LazyLock;

use regex::Regex;

use crate::protocol::text::one_line;

static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"!?\[([^\]]*)\]\([^)]*\)").expect("a valid pattern"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<!--.*?-->").expect("a valid pattern"));

/// The front matter, which is empty if there is none, and the rest.
pub fn split_front_matter(text: &str) -> (&str, &str) {
    match crate::protocol::format::scar::front_matter(text) {
        Ok(front) => (&text[front.yaml], &text[front.body_start..]),
        Err(_) => ("", text),
    }
}

/// The values of a key at any depth of some front matter. It is read line by line, because much that
/// people write there is not valid YAML.
pub fn values<'a>(front: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    front.lines().filter_map(move |line| {
        let (name, value) = line.trim_start_matches([' ', '\t', '-']).split_once(':')?;
        let value = value.trim();
        let quoted =
            ['"', '\''].into_iter().find_map(|quote| Some(value.strip_prefix(quote)?.rsplit_once(quote)?.0));
        let bare = value.split("  #").next().unwrap_or_default().trim();
        name.trim().eq_ignore_ascii_case(key).then_some(quoted.unwrap_or(bare))
    })
}

/// A text on one line, without links and emphasis.
pub fn plain(text: &str) -> String {
    one_line(&LINK.replace_all(text, "$1").replace("**", ""))
}

/// A heading and the text up to the next one, without code blocks.
pub struct Section {
    pub depth: usize,
    pub heading: String,
    pub text: String,
}

pub fn sections(body: &str) -> Vec<Section> {
    let (mut sections, mut is_fenced) = (Vec::<Section>::new(), false);
    for line in COMMENT.replace_all(body, "").lines() {
        let is_fence = line.trim_start().starts_with("```");
        is_fenced ^= is_fence;
        if is_fenced || is_fence {
            continue;
        }
        let depth = line.len() - line.trim_start_matches('#').len();
        if depth > 0 && line[depth..].starts_with(char::is_whitespace) {
            sections.push(Section { depth, heading: plain(&line[depth..]), text: String::new() });
        } else if let Some(section) = sections.last_mut() {
            section.text.extend([line, "\n"]);
        }
    }
    sections
}

fn without_bullet(line: &str) -> Option<&str> {
    line.strip_prefix(['*', '-', '+'])?.strip_prefix(char::is_whitespace)
}

/// The items of the outermost lists in a text.
pub fn items(text: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for line in text.lines() {
        let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ");
        match (without_bullet(line).or(numbered), items.last_mut()) {
            (Some(item), _) => items.push(item.to_owned()),
            (None, Some(last)) if line.starts_with(' ') && !line.trim_start().starts_with(['*', '-']) => {
                last.push_str(line)
            }
            _ => {}
        }
    }
    items.iter().map(|item| plain(item)).collect()
}

pub fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    text.split("\n\n").map(str::trim).filter(|paragraph| !paragraph.is_empty())
}

/// The first paragraph and, for as long as one ends by leading up to it, the next.
pub fn opening(text: &str) -> String {
    let mut opening = String::new();
    for paragraph in paragraphs(text) {
        opening.extend([paragraph, "\n"]);
        if !paragraph.ends_with(':') && !paragraph.ends_with("because") {
            break;
        }
    }
    let lines: Vec<_> =
        opening.lines().map(|line| without_bullet(line.trim_start()).unwrap_or(line)).collect();
    plain(&lines.join(" "))
}
