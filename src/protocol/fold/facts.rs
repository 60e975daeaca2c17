//! What reading a commit or a note establishes, whoever is asking and whenever. An index may keep it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Site;
use crate::Shown;
use crate::protocol::format::message::{self, Found, Reading};
use crate::protocol::format::{contextual, notes};
use crate::protocol::oid::Oid;
use crate::protocol::record::{Block, Rider};
use crate::protocol::trust::{Writer, screen};

/// No more of a subject line is kept, or shown.
const LONGEST_SUBJECT: usize = 200;

/// A block with what reading it established.
#[derive(Clone, Serialize, Deserialize)]
pub struct Screened {
    pub id: String,
    pub block: Block,
    pub recovered: bool,
    pub hostile: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Facts {
    pub site: Site,
    pub author: Writer,
    pub subject: String,
    /// Whether the subject, the author's name or a path is hostile.
    pub hostile: bool,
    pub changed: Option<Vec<String>>,
    pub records: Vec<Screened>,
    pub left_out: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Note {
    pub records: Vec<(Screened, NoteOrigin)>,
    pub riders: Vec<(Rider, NoteOrigin)>,
    pub left_out: Vec<String>,
    /// Whether the note's blob could not be read.
    pub lost: bool,
}

/// The notes commit that introduced a record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NoteOrigin {
    pub commit: Oid,
    pub writer: Writer,
    pub time: i64,
}

impl Screened {
    fn new(found: &Found) -> Self {
        Self::of_block(found.block(), found.recovered)
    }

    fn of_block(block: Block, recovered: bool) -> Self {
        Self { id: block.id(), hostile: block.is_hostile(), recovered, block }
    }
}

impl Facts {
    /// `reading` is that of the message, and `changed` the paths that the commit changed, if known.
    pub fn new(
        site: Site,
        author: &Writer,
        message: &str,
        changed: Option<Vec<String>>,
        reading: &Reading,
    ) -> Self {
        let subject = String::from(Shown::passed(message::subject(message)).clipped(LONGEST_SUBJECT));
        // All of this is shown beside the commit's records. A path without a space is no sentence.
        let mut shown = vec![message::subject(message), &author.name, &author.email];
        shown.extend(changed.iter().flatten().map(String::as_str).filter(|path| path.contains(' ')));
        let mut records: Vec<_> = reading.records.iter().map(Screened::new).collect();
        records.extend(contextual::blocks(message).into_iter().map(|block| Screened::of_block(block, true)));
        Self {
            site,
            author: author.clone(),
            hostile: screen::is_hostile(&shown.join("\n")),
            subject,
            changed,
            records,
            left_out: reading.left_out.clone(),
        }
    }
}

impl Note {
    /// What a note holds. `origins` says who added each of its blocks.
    pub fn read(text: &str, origins: &HashMap<Block, NoteOrigin>) -> Self {
        let reading = notes::read(text);
        let mut note = Self { left_out: reading.left_out, ..Self::default() };
        for mut record in reading.records.iter().map(Screened::new) {
            if let Some(origin) = origins.get(&record.block) {
                record.hostile |= screen::is_hostile(&origin.writer.to_string());
                note.records.push((record, origin.clone()));
            }
        }
        for rider in notes::riders(text) {
            if let Some(origin) = origins.get(&rider.block()) {
                note.riders.push((rider, origin.clone()));
            }
        }
        note
    }
}
