//! Lessons that teams have written down in other formats. People write these by hand, so they are read
//! as tolerantly as a person would read them.

mod decision;
mod markdown;
mod scar_note;

use crate::protocol::record::{Lifecycle, Severity};

/// What such a document says.
#[derive(Debug, Default)]
pub struct Document {
    /// What its id starts with, so that two formats cannot collide.
    pub family: &'static str,
    pub title: String,
    pub lesson: String,
    /// Each alternative with its reason.
    pub ruled_out: Vec<(String, String)>,
    pub severity: Option<Severity>,
    /// How it has ended, if it has.
    pub ended: Option<Lifecycle>,
    /// The number of the document that supersedes it.
    pub successor: Option<u32>,
    /// The paths that it is about, or may be.
    pub paths: Vec<String>,
    pub symbols: Vec<String>,
    pub expires: Option<String>,
    pub body: String,
}

/// The error says why the text is no such document.
pub fn read(text: &str) -> Result<Document, &'static str> {
    // Some keyboards type a no-break space after `#`, which Markdown does not take for a heading.
    let text = text.replace("\r\n", "\n").replace('\u{a0}', " ");
    let (front, body) = markdown::split_front_matter(&text);
    if scar_note::is_one(front) { scar_note::read(front, body) } else { decision::read(front, body) }
}
