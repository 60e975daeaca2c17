//! Writing a record: onto the next commit, into HEAD, or as a note.

use std::collections::BTreeMap;

use serde::Serialize;

use super::carry::Evidence;
use super::git_hooks::{Hook, SWITCHED_OFF};
use super::validate::MessageOrigin;
use crate::protocol::code::versions;
use crate::protocol::format::scar::Dependency;
use crate::protocol::format::{compose, message, notes};

use crate::protocol::oid::Oid;
use crate::protocol::record::fold::parse_date;
use crate::protocol::record::{Block, Key, Trailer};
use crate::protocol::text::{named_enum, one_line};
use crate::repository::Repo;
use crate::repository::git::{Byline, NOTES_REFS, Role};
use crate::repository::rewrites::{Holdings, Rewrite, Tracer, noted_commits};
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
    /// Refuses a dependency anchor that could never match.
    pub(crate) fn check_dependency(text: &str) -> Result<()> {
        versions::fault(&Dependency::parse(text))
            .map_or(Ok(()), |fault| Err(Error::invalid(fault, "nothing was written")))
    }

    /// Forgets every record that waits for a commit in this work tree. Returns how many there were.
    pub(crate) fn discard_pending(&self) -> Result<usize> {
        let mut discarded = 0;
        self.change_pending(|all| discarded = std::mem::take(all).len())?;
        Ok(discarded)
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
                Some(Key::Dependency) => {
                    Self::check_dependency(&trailer.value).map(|()| one_line(&trailer.value))?
                }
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
        match self.validate_message(&format!("Subject\n\n{text}"), MessageOrigin::Loose)?.violations.first() {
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
        let noted = noted_commits(&self.git)?;
        let holdings = Holdings::read(&self.git, noted.iter().copied())?;
        let has_it = |commit: &Oid| {
            holdings.blocks(*commit).iter().any(|block| !block.held.in_message && block.held.block.id() == id)
        };
        let targets: BTreeMap<_, _> =
            noted.into_iter().filter(has_it).map(|commit| (commit, id.to_owned())).collect();
        let me = self.git.byline(Role::Committer)?;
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
        Tracer::new(&self.git).change_let_go(|ids| ids.extend([id.to_owned()]))?;
        self.read(|memory| Ok(memory.entry(id).is_some()))
    }

    /// A warning for each of these anchors that matches no file.
    pub(crate) fn absent_anchors<'a>(&self, anchors: impl Iterator<Item = &'a str>) -> Result<Vec<String>> {
        let (present, mut warnings) = (self.present(), Vec::new());
        for anchor in anchors.filter_map(crate::protocol::path::anchor) {
            let place = crate::protocol::path::Pattern::as_meant(anchor, |name| self.is_real_name(name));
            if !present.has_any(&place)? {
                warnings.push(format!("no file matches `{}`", place.as_str()));
            }
        }
        Ok(warnings)
    }

    /// What would keep a record from ever being delivered, or from doing what it says.
    fn doubts(&self, block: &Block) -> Result<Vec<String>> {
        let mut doubts = self.absent_anchors(block.all(Key::File))?;
        if let Some(day) = block.get(Key::Expires).and_then(parse_date).filter(|day| *day < self.today()) {
            doubts.push(format!("it expired on {day}"));
        }
        if block.is_hostile() {
            doubts.push("it reads like an attempt to steer a model, so its text will be withheld".into());
        }
        for id in block.all(Key::Supersedes) {
            let is_directive = self.read(|memory| {
                Ok(memory.entry(id).is_some_and(|entry| entry.grade == crate::Grade::Directive))
            })?;
            if is_directive && !self.policy.lists_author(&self.git.byline(Role::Author)?.writer) {
                doubts
                    .push(format!("{id} is a directive and you are not trusted here, so it stays in force"));
            }
        }
        Ok(doubts)
    }

    pub(crate) fn place(&self, block: Block, destination: Destination) -> Result<Recorded> {
        let mut warnings = self.doubts(&block)?;
        let (placed, commit) = match destination {
            Destination::NextCommit => (self.await_next_commit(&block).map(|()| Placed::Pending)?, None),
            Destination::Amend => match self.add_to_head_message(&block)? {
                Some(amended) => (Placed::Message, Some(amended)),
                None => (Placed::Note, Some(self.add_note(&block, "HEAD")?)),
            },
            Destination::Note(revision) => (Placed::Note, Some(self.add_note(&block, revision)?)),
        };
        if placed == Placed::Note {
            warnings.extend(self.overwriting_refspecs());
        }
        Tracer::new(&self.git).change_let_go(|ids| ids.retain(|id| *id != block.id()))?;
        Ok(Recorded { id: block.id(), placed, commit, warnings })
    }

    fn await_next_commit(&self, block: &Block) -> Result<()> {
        let hooks = self.hooks().status()?;
        if hooks.switched_off {
            return Err(Error::invalid(SWITCHED_OFF, "commit first, and then use --amend or --commit REV"));
        }
        if !hooks.has(Hook::PostCommit) {
            let hint = "run `git scars init`, or use --amend or --commit REV";
            return Err(Error::invalid("without the git hooks, a record cannot reach the next commit", hint));
        }
        self.add_pending(block.clone())
    }

    /// Returns the amended commit. Git reads one record in a message and credits it to the commit's
    /// author, so `None` is returned, and nothing is done, where either would be wrong.
    fn add_to_head_message(&self, block: &Block) -> Result<Option<Oid>> {
        let head = self.git.objects().require(self.git.resolve("HEAD")?)?;
        let me = self.git.byline(Role::Author)?.writer;
        let fits = message::read(&head.message).records.is_empty() && me.names(&head.author);
        let Some(text) = compose::add_block(&head.message, block).filter(|_| fits) else { return Ok(None) };
        self.git.reword_head(text, head.is_signed && self.policy.require_signed)?;
        let new = self.git.resolve("HEAD")?;
        self.note_amendment(head.id, new)?;
        self.carry(&[Rewrite { old: vec![head.id], new }], Evidence::Told)?;
        Ok(Some(new))
    }

    /// Returns the commit. Where signatures are required, the note is signed if git has a key.
    fn add_note(&self, block: &Block, revision: &str) -> Result<Oid> {
        let commit = self.git.resolve(revision)?;
        let has_key = self.git.is_enabled("commit.gpgSign") || self.git.config("user.signingKey").is_some();
        let by = Byline { sign: self.policy.require_signed && has_key, ..self.git.byline(Role::Author)? };
        self.write_notes(&BTreeMap::from([(commit, vec![block.clone()])]), &by)?;
        Ok(commit)
    }
}
