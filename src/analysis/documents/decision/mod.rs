//! Architecture decision records, as adr-tools and MADR write them, and as people do by hand.

mod options;
mod status;

use self::status::Status;
use super::markdown::{self, Section};
use super::{Document, Unusable};
use crate::protocol::record::Lifecycle;

/// The headings of the section that says what was decided, the plainest first.
const DECISION: [&str; 6] =
    ["decision outcome", "decision", "decisions", "working decision", "working decisions", "the decision"];
/// These say it only in a document that has a status.
const LIKE_A_DECISION: [&str; 5] = ["outcome", "resolution", "chosen solution", "solution", "proposal"];

fn position_of(sections: &[Section], headings: &[&str]) -> Option<usize> {
    headings.iter().find_map(|heading| sections.iter().position(|section| section.topic() == *heading))
}

/// A section's opening or, if it starts with a subsection, that one's heading and opening.
fn lesson(sections: &[Section], decision: usize) -> String {
    let own = markdown::opening(&sections[decision].text);
    let first_below = markdown::below(sections, decision).iter().find(|section| !section.text.is_empty());
    match first_below.filter(|_| own.is_empty()) {
        Some(section) => format!("{}: {}", section.heading, markdown::opening(&section.text)),
        None => own,
    }
}

/// The title from the first heading or the front matter, without its number.
fn title(front: &str, sections: &[Section]) -> Option<String> {
    let is_standard =
        |topic: &str| topic == "status" || topic.starts_with("context") || DECISION.contains(&topic);
    let first =
        sections.iter().find(|section| section.depth > 0).filter(|first| !is_standard(&first.topic()));
    let is_top = |first: &&Section| sections.iter().filter(|other| other.depth == first.depth).count() == 1;
    let in_front = markdown::values(front, "title").find(|title| !title.is_empty());
    let title = first
        .filter(is_top)
        .map(|first| first.heading.as_str())
        .or(in_front)
        .or(first.map(|first| first.heading.as_str()))?;
    let is_number =
        |number: &str| number.trim_start_matches(['A', 'D', 'R', '-', ' ']).parse::<u32>().is_ok();
    Some(
        title
            .split_once(['.', ':'])
            .filter(|(number, _)| is_number(number))
            .map_or(title, |(_, title)| title)
            .trim()
            .to_owned(),
    )
}

pub fn read(front: &str, body: &str) -> Result<Document, Unusable> {
    let (sections, other) = (markdown::sections(body), Unusable::OtherKind);
    let stated = status::stated(front, &sections);
    let decision = position_of(&sections, &DECISION)
        .or_else(|| position_of(&sections, &LIKE_A_DECISION).filter(|_| stated.is_some()));
    let decision = decision.ok_or(other("it has no section called Decision"))?;
    let title = title(front, &sections)
        .ok_or(other("it has no title; start it with a line such as `# Use PostgreSQL`"))?;
    let lesson = lesson(&sections, decision);
    let is_placeholder =
        title.contains("TITLE") || (title.starts_with(['{', '[', '<']) && title.ends_with(['}', ']', '>']));
    if lesson.is_empty() || is_placeholder {
        return Err(other("it is a template"));
    }
    let status =
        stated.as_deref().map_or(Ok(Status::Accepted), status::read).map_err(Unusable::UnknownStatus)?;
    let mut document = Document { family: "adr", body: body.trim().to_owned(), ..Document::default() };
    (document.lesson, document.ruled_out) = match status {
        Status::Rejected => {
            let itself = (title.clone(), "its decision record was rejected".to_owned());
            (format!("This was proposed, and rejected: {lesson}"), vec![itself])
        }
        Status::Proposed => (
            format!("This is proposed, and not yet accepted: {lesson}"),
            options::marked_as_rejected(&sections),
        ),
        _ => (lesson.clone(), options::ruled_out(&lesson, &sections)),
    };
    document.is_rejected = status == Status::Rejected;
    document.is_choice_unclear =
        status == Status::Accepted && document.ruled_out.is_empty() && options::are_listed(&sections);
    (document.ended, document.successor) = match status {
        Status::Superseded { by } => (Some(Lifecycle::Superseded), by),
        Status::Retired => (Some(Lifecycle::Retired), None),
        _ => (None, None),
    };
    // Code spans may be paths. The importer keeps those that are.
    document.paths = body
        .split('`')
        .skip(1)
        .step_by(2)
        .filter(|span| span.contains(['/', '.']))
        .map(str::to_owned)
        .collect();
    Ok(Document { title, ..document })
}
