//! The scar files of Daily-Nerd/Scar.

use super::Document;
use super::markdown::{self, values};
use crate::protocol::record::{Lifecycle, Severity};

pub fn is_one(front: &str) -> bool {
    values(front, "type").any(|kind| ["deadend", "fence", "landmine"].contains(&kind.to_lowercase().as_str()))
}

pub fn read(front: &str, body: &str) -> Result<Document, &'static str> {
    let first = |key| values(front, key).next().unwrap_or_default();
    let ended = match first("status").to_lowercase().as_str() {
        "template" => return Err("it is a template"),
        "archived" => Some(Lifecycle::Retired),
        _ => None,
    };
    let title = Some(first("title")).filter(|title| !title.is_empty()).ok_or("it has no title")?;
    let story = markdown::opening(body.trim().trim_start_matches("Body:"));
    let mut document = Document {
        family: "scar",
        title: title.to_owned(),
        // Its title states the constraint, and its body tells the story.
        lesson: format!("{}. {story}", title.trim_end_matches('.')),
        severity: Severity::named(first("severity")),
        ended,
        paths: values(front, "path").map(str::to_owned).collect(),
        expires: values(front, "condition")
            .next()
            .filter(|condition| !condition.is_empty())
            .map(str::to_owned),
        // Its patterns are regular expressions and ours are code, so they stay here for the reviewer.
        body: format!("{}\n\nThe original front matter:\n\n```text\n{front}```", body.trim()),
        ..Document::default()
    };
    for anchor in values(front, "symbol") {
        let (file, name) =
            anchor.split_once("::").filter(|(file, _)| file.contains('.')).unwrap_or(("", anchor));
        document.paths.extend((!file.is_empty()).then(|| file.to_owned()));
        document.symbols.push(name.to_owned());
    }
    Ok(document)
}
