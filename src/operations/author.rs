//! Writing a record: onto the next commit, into HEAD, or as a note.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::carry::Rewrite;
use super::validate::Origin;
use crate::protocol::format::{compose, message, notes};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::record::fold::parse_date;
use crate::protocol::record::{Block, Key, Trailer};
use crate::protocol::text::{named_enum, one_line};
use crate::repository::git::{Byline, NOTES_REFS};
use crate::repository::index::cues::anchors;
use crate::repository::{Repo, files};
use crate::{Error, Result};

/// Where a new record should go.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    NextCommit,
    Amend,
    Note(&'a str),
}

named_enum! {
    /// Where it went.
    pub enum Placed {
        Pending = "pending",
        Message = "message",
        Note = "note",
    }
}

#[derive(Serialize)]
pub struct Recorded {
    pub id: String,
    pub placed: Placed,
    pub commit: Option<Oid>,
    pub warnings: Vec<String>,
}

/// Random lower-case hex digits, at most 16.
pub fn random_hex(digits: usize) -> Result<String> {
    let random = getrandom::u64().map_err(|error| Error::git("make an id", error.to_string()))?;
    Ok(format!("{random:016x}")[..digits].to_owned())
}

pub fn new_id() -> Result<String> {
    Ok(format!("r-{}", random_hex(10)?))
}

/// A `Ruled-out` value from its two halves.
pub fn ruled_out(alternative: &str, reason: &str) -> Result<String> {
    if alternative.contains('|') {
        let hint = "the first `|` starts the reason and has no escape; say it in words, such as \"piped to\"";
        return Err(Error::invalid(format!("the alternative `{alternative}` contains `|`"), hint));
    }
    Ok(format!("{} | {}", alternative.trim(), reason.trim()))
}

impl Repo {
    fn pending_file(&self) -> PathBuf {
        self.git.git_dir.join("scars").join("pending")
    }

    /// The records that wait for this working tree's next commit.
    pub(crate) fn pending(&self) -> Vec<Block> {
        files::read_text(&self.pending_file(), limits::INPUT)
            .map_or_else(|_| Vec::new(), |text| notes::read(&text).blocks())
    }

    pub(crate) fn change_pending(&self, change: impl FnOnce(&mut Vec<Block>)) -> Result<()> {
        let _turn =
            files::lock(&self.pending_file().with_extension("lock"), std::time::Duration::from_secs(10));
        let mut blocks = self.pending();
        change(&mut blocks);
        files::write(&self.pending_file(), notes::write(&blocks))
    }

    /// Completes and checks a record. Ids may be given by prefix, and paths as the user sees them.
    fn complete(&self, given: &[Trailer]) -> Result<Block> {
        let mut trailers = Vec::new();
        for trailer in given {
            let value = match trailer.known() {
                Some(Key::Follows | Key::Supersedes) => {
                    self.read(|memory| Ok(memory.find(&trailer.value)?.id.clone()))?
                }
                Some(Key::File) => Some(self.locate(trailer.value.as_ref())?)
                    .filter(|path| !path.is_empty())
                    .unwrap_or(".".into()),
                _ => one_line(&trailer.value),
            };
            trailers.push(Trailer::new(&trailer.key, value));
        }
        let block = Block::new(&trailers);
        if block.content().next().is_none() {
            return Err(Error::invalid(
                "the record is empty",
                "give --warn, --limit, or --ruled-out with --because",
            ));
        }
        for (key, value) in [(Key::RecordId, new_id()?), (Key::Provenance, "authored".into())] {
            trailers.extend((!block.has(key)).then(|| Trailer::new(key.as_str(), value)));
        }
        let text: String = trailers.iter().map(|t| format!("{}: {}\n", t.key, t.value)).collect();
        match self.validate_message(&format!("Subject\n\n{text}"), Origin::Loose)?.violations.first() {
            Some(violation) => Err(Error::invalid(violation.describe(), "nothing was written")),
            None => Ok(Block::new(&trailers)),
        }
    }

    pub(crate) fn record(&self, trailers: &[Trailer], destination: Destination) -> Result<Recorded> {
        self.place(self.complete(trailers)?, destination)
    }

    /// Takes a record out of the local notes, so that it is never published. Returns whether a
    /// message or a remote still has it.
    pub(crate) fn drop_record(&self, id: &str) -> Result<bool> {
        let holders = self.blocks_on(&self.noted_commits(&self.git.objects())?)?.into_iter();
        let holders = holders
            .filter(|(_, blocks)| blocks.iter().any(|a| !a.held.in_message && a.held.block.id() == id));
        let (targets, me): (BTreeMap<_, _>, _) =
            (holders.map(|(commit, _)| (commit, id.to_owned())).collect(), self.git.byline("COMMITTER")?);
        if targets.is_empty() {
            return Err(Error::invalid(
                format!("no note has the record `{id}`"),
                "give the whole id; `git scars retire` ends any record",
            ));
        }
        for name in NOTES_REFS {
            self.git.advance(name, |tip| {
                tip.map(|tip| self.git.rewrite_notes(&[tip], &targets, notes::without, &me)).transpose()
            })?;
        }
        self.read(|memory| Ok(memory.entry(id).is_some()))
    }

    /// What would keep a record from ever being delivered.
    fn doubts(&self, block: &Block) -> Vec<String> {
        let absent = anchors(block, Key::File).filter(|place| !self.present().has_any(place));
        let past = block.get(Key::Expires).and_then(parse_date).filter(|day| *day < self.now().date_naive());
        let hostile = block
            .is_hostile()
            .then(|| "it reads like an attempt to steer a model, so its text will be withheld".to_owned());
        absent
            .map(|place| format!("no file matches `{}`", place.as_str()))
            .chain(past.map(|day| format!("it expired on {day}")))
            .chain(hostile)
            .collect()
    }

    pub(crate) fn place(&self, block: Block, destination: Destination) -> Result<Recorded> {
        let report =
            |placed, commit| Recorded { id: block.id(), placed, commit, warnings: self.doubts(&block) };
        let target = match destination {
            Destination::NextCommit => {
                self.change_pending(|pending| pending.push(block.clone()))?;
                return Ok(report(Placed::Pending, None));
            }
            Destination::Amend => self.git.resolve("HEAD")?,
            Destination::Note(revision) => self.git.resolve(revision)?,
        };
        let (me, commit) = (self.git.byline("AUTHOR")?, self.git.objects().require(target)?);
        // Git reads one record in a message, and credits it to the commit's author.
        let fits = message::read(&commit.message).records.is_empty() && me.writer.names(&commit.author);
        if let (Destination::Amend, true, Some(text)) =
            (destination, fits, compose::add_block(&commit.message, &block))
        {
            let args = [
                "commit",
                "-q",
                "--amend",
                "--only",
                "--allow-empty",
                "--no-verify",
                "--cleanup=verbatim",
                "-F",
                "-",
            ];
            self.git.command(args).env(super::git_hooks::SILENCER, "1").input(text).text()?;
            let new = self.git.resolve("HEAD")?;
            self.carry(&[Rewrite { old: vec![target], new }])?;
            return Ok(report(Placed::Message, Some(new)));
        }
        let by = Byline { sign: self.policy.require_signed, ..me };
        self.write_notes(&BTreeMap::from([(target, vec![block.clone()])]), &by)?;
        Ok(report(Placed::Note, Some(target)))
    }
}
