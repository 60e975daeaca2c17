//! The parts of a Markdown document.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::protocol::text::one_line;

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

/// The text of an event, without links and emphasis.
fn text_of(event: &Event) -> String {
    match event {
        Event::Text(text) => text.to_string(),
        Event::Code(code) => format!("`{code}`"),
        Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph | TagEnd::Item) => " ".to_owned(),
        _ => String::new(),
    }
}

/// A text on one line, without its markup.
pub fn plain(text: &str) -> String {
    one_line(&Parser::new(text).map(|event| text_of(&event)).collect::<String>())
}

/// A heading and the Markdown up to the next one, without code blocks and comments.
pub struct Section {
    pub depth: usize,
    pub heading: String,
    pub text: String,
}

pub fn sections(body: &str) -> Vec<Section> {
    let (mut sections, mut end) = (Vec::<Section>::new(), 0);
    for (event, block) in Parser::new_ext(body, Options::ENABLE_TABLES).into_offset_iter() {
        let Event::Start(tag) = event else { continue };
        if block.start < end {
            continue;
        }
        end = block.end;
        match (tag, sections.last_mut()) {
            (Tag::Heading { level, .. }, _) => {
                sections.push(Section {
                    depth: level as usize,
                    heading: plain(&body[block]),
                    text: String::new(),
                });
            }
            (Tag::CodeBlock(_) | Tag::HtmlBlock, _) | (_, None) => {}
            (_, Some(section)) => section.text.extend([body[block].trim_end(), "\n\n"]),
        }
    }
    sections
}

/// The items of the outermost lists in a text, without the lists inside them.
pub fn items(text: &str) -> Vec<String> {
    let (mut items, mut depth) = (Vec::<String>::new(), 0);
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::List(_)) => depth += 1,
            Event::End(TagEnd::List(_)) => depth -= 1,
            Event::Start(Tag::Item) if depth == 1 => items.push(String::new()),
            _ if depth == 1 => items.last_mut().into_iter().for_each(|item| item.push_str(&text_of(&event))),
            _ => {}
        }
    }
    items.iter().map(|item| one_line(item)).collect()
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
    plain(&opening)
}
