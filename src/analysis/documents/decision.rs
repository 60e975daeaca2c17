//! Architecture decision records, as adr-tools and MADR write them.

use super::Document;
use super::markdown::{self, Section};
use crate::analysis::words::{jaccard, keywords};
use crate::protocol::record::Lifecycle;

fn named<'a>(sections: &'a [Section], headings: &[&str]) -> Option<&'a Section> {
    sections
        .iter()
        .find(|section| headings.iter().any(|heading| section.heading.eq_ignore_ascii_case(heading)))
}

/// The status from the front matter, from its own section, or from a line below the title.
fn status(front: &str, sections: &[Section]) -> String {
    let below_title = sections.first().map(|title| title.text.replace(['*', '_'], "")).unwrap_or_default();
    let places = [
        markdown::values(front, "status").next(),
        named(sections, &["status"]).map(|section| section.text.as_str()),
        markdown::values(&below_title, "status").next(),
    ];
    places.into_iter().flatten().next().unwrap_or_default().trim().to_lowercase()
}

/// What follows "superseded by", which adr-tools spells with a c.
fn successor(status: &str) -> Option<&str> {
    ["superseded by", "superceded by"].iter().find_map(|phrase| Some(status.split_once(phrase)?.1))
}

/// The option that an outcome names, which need not be word for word as it was listed.
fn chosen<'a>(outcome: &str, options: &'a [String]) -> Option<&'a String> {
    let named = outcome.split_once("hosen option").map_or(outcome, |(_, rest)| rest);
    let named = keywords(named.split("because").next().unwrap_or_default());
    let likeness = |option: &&String| jaccard(&keywords(option), &named);
    // Of equals, the first one wins.
    options
        .iter()
        .rev()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|option| likeness(option) > 0.0)
}

/// What an option's own section holds against it.
fn drawbacks(option: &str, sections: &[Section]) -> Vec<String> {
    let is_its_own = |section: &Section| section.depth > 2 && keywords(&section.heading) == keywords(option);
    let Some(start) = sections.iter().position(is_its_own) else { return Vec::new() };
    let below = sections[start + 1..].iter().take_while(|section| section.depth > sections[start].depth);
    let points =
        [&sections[start]].into_iter().chain(below).flat_map(|section| markdown::items(&section.text));
    points.filter_map(|point| Some(point.strip_prefix("Bad, because")?.trim().to_owned())).collect()
}

fn ruled_out(outcome: &str, sections: &[Section]) -> Vec<(String, String)> {
    let listed = named(sections, &["considered options", "options considered", "options"]);
    let options = listed.map(|section| markdown::items(&section.text)).unwrap_or_default();
    // Where it is not plain which was chosen, calling any of them rejected could be wrong.
    let Some(chosen) = chosen(outcome, &options) else { return Vec::new() };
    let with_reason = |option: &String| {
        let drawbacks = drawbacks(option, sections);
        let reason = if drawbacks.is_empty() {
            format!("\"{chosen}\" was chosen instead")
        } else {
            drawbacks.iter().map(|drawback| drawback.trim_end_matches('.')).collect::<Vec<_>>().join("; ")
        };
        (option.clone(), reason)
    };
    options.iter().filter(|option| *option != chosen).map(with_reason).collect()
}

/// Whether a heading is one that every decision record has, and so no title.
fn is_standard(heading: &str) -> bool {
    ["status", "context", "decision"].iter().any(|word| heading.to_lowercase().starts_with(word))
}

pub fn read(front: &str, body: &str) -> Result<Document, &'static str> {
    let sections = markdown::sections(body);
    let decision =
        named(&sections, &["decision outcome", "decision"]).ok_or("it has no section called Decision")?;
    let heading = &sections[0].heading;
    if sections[0].depth >= decision.depth && is_standard(heading) {
        return Err("it has no title; start it with a line such as `# Use PostgreSQL`");
    }
    let lesson = markdown::opening(&decision.text);
    if lesson.is_empty() || heading.starts_with('{') || heading.contains("TITLE") {
        return Err("it is a template");
    }
    let numbering = heading
        .split_once(['.', ':'])
        .filter(|(number, _)| number.trim_start_matches(['A', 'D', 'R', '-', ' ']).parse::<u32>().is_ok());
    let title = numbering.map_or(heading.as_str(), |(_, title)| title).trim().to_owned();
    let status = status(front, &sections);
    let mut document = Document { family: "adr", body: body.trim().to_owned(), ..Document::default() };
    if let Some(rest) = successor(&status) {
        document.successor = rest.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok());
    }
    document.ended = match status.split_whitespace().next().unwrap_or_default() {
        _ if successor(&status).is_some() => Some(Lifecycle::Superseded),
        "superseded" | "superceded" => Some(Lifecycle::Superseded),
        "deprecated" | "obsolete" => Some(Lifecycle::Retired),
        _ => None,
    };
    if status.starts_with("rejected") {
        document.lesson = format!("This was proposed, and rejected: {lesson}");
        document.ruled_out = vec![(title.clone(), "its decision record was rejected".to_owned())];
    } else {
        document.ruled_out = ruled_out(&lesson, &sections);
        document.lesson = lesson;
    }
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
