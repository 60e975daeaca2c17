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
        Event::SoftBreak
        | Event::HardBreak
        | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell) => " ".to_owned(),
        _ => String::new(),
    }
}

/// The events of a text, without what is struck out.
fn events(text: &str) -> impl Iterator<Item = Event<'_>> {
    let mut is_struck = false;
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).filter(move |event| {
        is_struck ^= matches!(event, Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough));
        !is_struck
    })
}

/// A text on one line, without its markup.
pub fn plain(text: &str) -> String {
    one_line(&events(text).map(|event| text_of(&event)).collect::<String>())
}

/// A heading and the Markdown up to the next one, without code blocks and comments.
pub struct Section {
    /// 0 for what stands above the first heading.
    pub depth: usize,
    pub heading: String,
    pub text: String,
}

impl Section {
    /// Its heading in lower case, without a number, signs or a remark in brackets.
    pub fn topic(&self) -> String {
        let heading = self.heading.split('(').next().unwrap_or_default();
        heading.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase()
    }
}

/// The subsections of a section, at any depth.
pub fn below(sections: &[Section], position: usize) -> &[Section] {
    let rest = &sections[position + 1..];
    &rest[..rest.iter().take_while(|section| section.depth > sections[position].depth).count()]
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
            (Tag::CodeBlock(_) | Tag::HtmlBlock, _) => {}
            (_, None) => sections.push(Section {
                depth: 0,
                heading: String::new(),
                text: format!("{}\n\n", &body[block]),
            }),
            (_, Some(section)) => section.text.extend([body[block].trim_end(), "\n\n"]),
        }
    }
    sections
}

/// An item of a list, without the lists inside it.
#[derive(Default)]
pub struct Item {
    /// What it starts with in bold, or else all of it.
    pub lead: String,
    pub rest: String,
}

/// The items of the outermost lists in a text.
pub fn items(text: &str) -> Vec<Item> {
    let (mut items, mut depth, mut in_bold_lead, mut is_past_lead) = (Vec::<Item>::new(), 0, false, false);
    for event in events(text) {
        match (&event, items.last_mut().filter(|_| depth == 1)) {
            (Event::Start(Tag::List(_)), _) => depth += 1,
            (Event::End(TagEnd::List(_)), _) => depth -= 1,
            (Event::Start(Tag::Item), _) if depth == 1 => {
                items.push(Item::default());
                is_past_lead = false;
            }
            (Event::Start(Tag::Strong), Some(item)) => in_bold_lead = item.lead.is_empty(),
            (Event::End(TagEnd::Strong), _) => is_past_lead |= std::mem::take(&mut in_bold_lead),
            (_, Some(item)) => {
                if is_past_lead { &mut item.rest } else { &mut item.lead }.push_str(&text_of(&event))
            }
            _ => {}
        }
    }
    items.iter().map(|item| Item { lead: one_line(&item.lead), rest: one_line(&item.rest) }).collect()
}

/// The cells of each row of the first table in a text, its headings first.
pub fn rows(text: &str) -> Vec<Vec<String>> {
    let mut rows: Vec<Vec<String>> = Vec::new();
    for event in events(text).take_while(|event| *event != Event::End(TagEnd::Table)) {
        match (&event, rows.last_mut()) {
            (Event::Start(Tag::TableHead | Tag::TableRow), _) => rows.push(Vec::new()),
            (Event::Start(Tag::TableCell), Some(cells)) => cells.push(String::new()),
            (_, Some(cells)) => cells.last_mut().into_iter().for_each(|cell| cell.push_str(&text_of(&event))),
            _ => {}
        }
    }
    rows.iter().map(|cells| cells.iter().map(|cell| one_line(cell)).collect()).collect()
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
