//! The keys, values and ids that can be typed next in a commit message or a scar file.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::{Buffer, BufferKind, Editor};
use crate::Result;
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::record::Key;

/// Keys that git scars writes, and people do not.
const MACHINE_KEYS: [Key; 3] = [Key::Version, Key::CarriedPath, Key::Withdrawn];
const STATES: [&str; 5] = ["draft", "active", "contradicted", "superseded", "retired"];

/// Something that can be typed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completion {
    /// The text. It takes the place of the letters, digits, `-` and `_` before the cursor.
    pub text: String,
    /// For an id, the headline of its record. It may be empty.
    pub detail: String,
}

fn plain<T: Into<String>>(texts: impl IntoIterator<Item = T>) -> Vec<Completion> {
    texts.into_iter().map(|text| Completion { text: text.into(), detail: String::new() }).collect()
}

/// The keys of the front matter that can stand below the lines `above`, at the top level or indented.
fn scar_keys(above: &str, is_indented: bool) -> Vec<Completion> {
    let all = json!(ScarFile::default());
    let section = above.lines().rev().find(|line| line.starts_with(char::is_alphabetic));
    let fields =
        if is_indented { section.and_then(|line| all.get(line.split(':').next()?)) } else { Some(&all) };
    let keys = fields.and_then(Value::as_object).into_iter().flat_map(|fields| fields.keys());
    plain(keys.filter(|key| *key != "body").map(|key| format!("{key}: ")))
}

impl Editor<'_> {
    /// What can be typed at this byte of a commit message or a scar file. Other files have nothing.
    pub fn complete(&self, buffer: &Buffer, offset: usize) -> Result<Vec<Completion>> {
        let Some(before) = buffer.text.get(..offset) else { return Ok(Vec::new()) };
        // The first line is a message's subject, or a scar file's fence.
        let Some((above, typed)) = before.rsplit_once('\n') else { return Ok(Vec::new()) };
        let key = typed.split_once(':').map(|(key, _)| key.trim_start_matches([' ', '-', '"']));
        let is_one_word = !typed.trim_start().contains(' ');
        let is_below_front_matter = || scar::front_matter(above.trim_start_matches('\u{feff}')).is_ok();

        match (self.kind_of(buffer)?, key) {
            (BufferKind::Source(_) | BufferKind::Foreign, _) => Ok(Vec::new()),
            (BufferKind::ScarFile, _) if is_below_front_matter() => Ok(Vec::new()),
            (_, None) if !is_one_word => Ok(Vec::new()),
            (BufferKind::Message, None) => Ok(plain(
                Key::VARIANTS.iter().filter(|key| !MACHINE_KEYS.contains(key)).map(|key| format!("{key}: ")),
            )),
            (BufferKind::ScarFile, None) => Ok(scar_keys(above, typed.starts_with(' '))),
            (BufferKind::ScarFile, Some("severity")) => self.values(Key::Severity),
            (BufferKind::ScarFile, Some("state")) => Ok(plain(STATES)),
            (BufferKind::ScarFile, Some("superseded_by" | "contradicted_by")) => self.values(Key::Supersedes),
            (_, Some(key)) => Key::named(key).map_or(Ok(Vec::new()), |key| self.values(key)),
        }
    }

    fn values(&self, key: Key) -> Result<Vec<Completion>> {
        match key {
            Key::Follows | Key::Supersedes | Key::Successor => self.ids(),
            Key::Provenance => Ok(plain(["authored", "drafted"])),
            _ => Ok(plain(key.choices().iter().copied())),
        }
    }

    /// The records in force, newest first.
    fn ids(&self) -> Result<Vec<Completion>> {
        let mut entries = self.repo.read(|memory| Ok(memory.all()))?;
        entries.retain(|entry| entry.in_force() && !entry.is_tombstone());
        entries.sort_by_key(|entry| Reverse(entry.time()));
        let records = entries.iter().map(|entry| entry.publish());
        Ok(records
            .map(|record| Completion { detail: record.headline().to_owned(), text: record.record_id })
            .collect())
    }
}
