//! Lessons that teams have written down in other formats. People write these by hand, so they are read
//! as tolerantly as a person would read them.

mod decision;
mod markdown;
mod scar_note;
pub mod source;

use crate::protocol::record::{Lifecycle, Severity};
use crate::protocol::text::with_line_feeds;

/// What such a document says.
#[derive(Debug, Default)]
pub struct Document {
    /// What its id starts with, so that two formats cannot collide.
    pub family: &'static str,
    pub title: String,
    pub lesson: String,
    /// Each alternative with its reason.
    pub ruled_out: Vec<(String, String)>,
    /// Whether it lists options, and it cannot be told which was chosen.
    pub is_choice_unclear: bool,
    pub severity: Option<Severity>,
    /// Whether what it proposed was turned down.
    pub is_rejected: bool,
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

/// Why a text gives no document.
#[derive(Debug)]
pub enum Unusable {
    /// It is something else, for this reason.
    OtherKind(&'static str),
    /// It is a decision with this status, which may mean that it holds, or that it does not.
    UnknownStatus(String),
}

pub fn read(text: &str) -> Result<Document, Unusable> {
    // Some keyboards type a no-break space after `#`, which Markdown does not take for a heading.
    let text = with_line_feeds(text).replace('\u{a0}', " ");
    let (front, body) = markdown::split_front_matter(&text);
    if scar_note::is_one(front) {
        scar_note::read(front, body).map_err(Unusable::OtherKind)
    } else {
        decision::read(front, body)
    }
}
