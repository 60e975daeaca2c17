//! Writing a record: onto the next commit, into HEAD, or as a note.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::code::versions;
use crate::operations::clone::carry::Evidence;
use crate::operations::clone::git_hooks;
use crate::operations::clone::git_hooks::{Hook, SWITCHED_OFF};
use crate::protocol::NewRecord;
use crate::protocol::format::scar::Dependency;
use crate::protocol::format::{compose, message, notes};
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Block, Key, Trailer, parse_date};
use crate::protocol::text::{named_enum, one_line};
use crate::repository::Repo;
use crate::repository::git::{Byline, NOTES_REFS, Role, version};
use crate::repository::ids::new_id;
use crate::repository::pending::Pending;
use crate::repository::rewrites::{CommitRecords, Rewrite, noted_commits};
use crate::repository::scar_store::file_of;
use crate::repository::withdrawn::Withdrawn;
use crate::write::{PatternMatch, Records};
use crate::{Error, Grade, Lifecycle, Provenance, RecordId, Result};

/// Where a new record should go.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Destination<'a> {
    /// Onto the next commit, by way of the git hooks.
    NextCommit,
    /// Into HEAD's message or, if that has a record or another author, into its note.
    Amend,
    /// Into the note of this revision, which rewrites nothing.
    Note(&'a str),
}

named_enum! {
    /// Where it went.
    pub enum Placed {
        /// It waits for the next commit.
        Pending = "pending",
        /// It is in a commit's message.
        Message = "message",
        /// It is in a commit's note.
        Note = "note",
    }
}

/// A record that was written.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Recorded {
    /// Its id.
    pub id: RecordId,
    /// Where it went.
    pub placed: Placed,
    /// The commit that has it, unless it is pending.
    pub commit: Option<Oid>,
    /// What may keep it from ever being delivered.
    pub warnings: Vec<String>,
    /// Where its patterns match today.
    pub pattern_matches: Vec<PatternMatch>,
}

/// A record that was taken out of the local notes.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Dropped {
    /// Its id.
    pub id: RecordId,
    /// Whether a commit message or a remote still has it.
    pub remains: bool,
}

impl Repo {
    /// Refuses a dependency anchor that could never match.
    pub(crate) fn check_dependency(text: &str) -> Result<()> {
        match versions::fault(&Dependency::parse(text)) {
            Some(fault) => Err(Error::invalid(fault, "nothing was written")),
            None => Ok(()),
        }
    }

    /// Completes and checks a record.
    fn complete(&self, record: &NewRecord) -> Result<Block> {
        record.require_content()?;
        let mut trailers = Vec::new();
        for trailer in record.trailers() {
            trailers.push(Trailer::new(&trailer.key, self.stored_value(trailer)?));
        }
        let given = Block::new(&trailers);
        if let Some(syntax) = self.settle_syntax(&given)? {
            trailers.push(Trailer::new(Key::Syntax.as_str(), syntax.as_str()));
        }
        if !given.has(Key::RecordId) {
            trailers.push(Trailer::new(Key::RecordId.as_str(), new_id()?));
        }
        if !given.has(Key::Provenance) {
            trailers.push(Trailer::new(Key::Provenance.as_str(), "authored"));
        }
        self.validate_trailers(&trailers)?;
        Ok(Block::new(&trailers))
    }

    /// What a coding agent writes is a draft, whatever it says of itself.
    fn in_own_name(&self, block: Block) -> Block {
        let Some(agent) = &self.agent else { return block };
        let is_authored = block.provenance() == Provenance::Authored;
        block.with(Key::Agent, [agent]).with(Key::Provenance, is_authored.then_some("drafted"))
    }

    /// Checks trailers as they were given, since a block would hide a repeated key.
    pub(crate) fn validate_trailers(&self, trailers: &[Trailer]) -> Result<()> {
        let text: String = trailers.iter().map(|t| format!("{}: {}\n", t.key, t.value)).collect();
        let validation = self.gates().validate_message(&format!("Subject\n\n{text}"))?;
        match validation.violations.first() {
            Some(violation) => Err(Error::invalid(violation.describe(), "nothing was written")),
            None => Ok(()),
        }
    }

    /// A value as it is stored. Ids may be given by prefix, and paths as the user sees them.
    fn stored_value(&self, trailer: &Trailer) -> Result<String> {
        let given = &trailer.value;
        match trailer.known() {
            Some(Key::Follows | Key::Supersedes) => self.read(|memory| Ok(memory.find(given)?.id.clone())),
            Some(Key::File) if path::is_everywhere(given) => Ok(given.clone()),
            Some(Key::File) => {
                let path = self.locate(given.as_ref())?;
                Ok(if path.is_empty() { ".".into() } else { path })
            }
            Some(Key::Dependency) => {
                Self::check_dependency(given)?;
                Ok(one_line(given))
            }
            _ => Ok(one_line(given)),
        }
    }

    /// A warning for each of these anchors that matches no file.
    pub(crate) fn absent_anchors<'a>(&self, anchors: impl Iterator<Item = &'a str>) -> Result<Vec<String>> {
        let present = self.present();
        let mut warnings = Vec::new();
        // A rule for the whole repository is also for files that do not exist yet.
        for anchor in anchors.filter(|anchor| !path::is_everywhere(anchor)).filter_map(path::anchor) {
            let place = Pattern::as_meant(anchor, |name| self.is_real_name(name));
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
            let superseded = self.read(|memory| Ok(memory.entry(id)))?;
            let is_directive = superseded.as_ref().is_some_and(|entry| entry.grade == Grade::Directive);
            if self.agent.is_some() && superseded.is_some_and(|entry| !entry.is_draft_or_agents()) {
                doubts.push(format!("{id} stays in force until a person approves this record"));
            } else if is_directive && !self.policy.lists_author(&self.git.byline(Role::Author)?.writer) {
                doubts
                    .push(format!("{id} is a directive and you are not trusted here, so it stays in force"));
            }
        }
        Ok(doubts)
    }

    pub(crate) fn place(&self, block: Block, destination: Destination) -> Result<Recorded> {
        version::require_supported()?;
        let block = self.in_own_name(block);
        let mut warnings = self.doubts(&block)?;
        let pattern_matches = self.pattern_matches(&block)?;
        let (placed, commit) = match destination {
            Destination::NextCommit => {
                self.await_next_commit(&block)?;
                (Placed::Pending, None)
            }
            Destination::Amend => match self.add_to_head_message(&block)? {
                Some(amended) => (Placed::Message, Some(amended)),
                None => (Placed::Note, Some(self.add_note(&block, "HEAD")?)),
            },
            Destination::Note(revision) => (Placed::Note, Some(self.add_note(&block, revision)?)),
        };
        if placed == Placed::Note {
            warnings.extend(self.overwriting_refspecs());
        }
        Withdrawn::change(&self.git, |withdrawn| withdrawn.restore(&block, commit))?;
        Ok(Recorded { id: RecordId(block.id()), placed, commit, warnings, pattern_matches })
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
        self.git.worktree()?;
        let head = self.git.objects().require(self.git.resolve("HEAD")?)?;
        let me = self.git.byline(Role::Author)?.writer;
        let has_record = !message::read(&head.message).records.is_empty();
        if has_record || !me.names(&head.author) {
            return Ok(None);
        }
        let Some(text) = compose::add_block(&head.message, block) else { return Ok(None) };
        self.git.reword_head(text, head.is_signed && self.policy.needs_signature(&me))?;
        let new = self.git.resolve("HEAD")?;
        git_hooks::note_amendment(&self.git, head.id, new)?;
        self.carry(&[Rewrite { old: vec![head.id], new }], Evidence::Told)?;
        Ok(Some(new))
    }

    /// Returns the commit. Where signatures are required, the note is signed if git has a key.
    fn add_note(&self, block: &Block, revision: &str) -> Result<Oid> {
        let commit = self.git.resolve(revision)?;
        let has_key = self.git.is_enabled("commit.gpgSign") || self.git.config("user.signingKey").is_some();
        let me = self.git.byline(Role::Author)?;
        let by = Byline { sign: self.policy.needs_signature(&me.writer) && has_key, ..me };
        self.write_notes(&BTreeMap::from([(commit, vec![block.clone()])]), &by)?;
        Ok(commit)
    }
}

impl Records<'_> {
    /// Checks a record and writes it. It gets an id and the provenance `authored` unless it has its own, or is
    /// [an agent's](crate::OpenOptions::agent).
    /// The ids that it refers to may be unique starts, and its paths are relative to where the
    /// repository was opened.
    pub fn write(&self, record: &NewRecord, destination: Destination) -> Result<Recorded> {
        self.repo.place(self.repo.complete(record)?, destination)
    }

    /// Writes a scar file's record into a commit, under the same identity.
    pub fn copy_scar(&self, name: &str, destination: Destination) -> Result<Recorded> {
        let entry = self.repo.find_for_edit(name)?;
        let (_, scar) = file_of(&entry)?;
        if entry.grade == Grade::Blocked || entry.lifecycle != Lifecycle::Active {
            let message = format!("{} is {} and {}", entry.name(), entry.grade, entry.lifecycle);
            return Err(Error::invalid(
                message,
                "a commit record is in force at once, so approve the scar first, in `git scars review`",
            ));
        }
        // Copying someone's claim must not make it the user's own word.
        let me = self.repo.git.byline(Role::Author)?.writer;
        let declaration = entry.latest();
        let is_by_another = declaration.writer.as_ref().is_some_and(|writer| !me.names(writer));
        let mut block = scar.block();
        if is_by_another
            && !declaration.trusted
            && let Some(site) = declaration.site
        {
            block = block.with(Key::Provenance, [format!("inherited {}", site.commit)]);
        }
        self.repo.place(block, destination)
    }

    /// The ids of the records that will go onto the next commit here.
    pub fn pending(&self) -> Result<Vec<RecordId>> {
        Ok(self.repo.pending()?.iter().map(|pending| RecordId(pending.block.id())).collect())
    }

    /// Forgets every record that waits for a commit in this work tree. An agent forgets only those of
    /// agents. Returns how many there were.
    pub fn discard_pending(&self) -> Result<usize> {
        let mut discarded = 0;
        let may_discard = |pending: &mut Pending| self.repo.agent.is_none() || pending.block.has(Key::Agent);
        self.repo.change_pending(|all| discarded = all.extract_if(.., may_discard).count())?;
        Ok(discarded)
    }

    /// Takes a record out of the local notes, so that it is never published.
    pub fn drop(&self, id: &str) -> Result<Dropped> {
        let noted = noted_commits(&self.repo.git)?;
        let commit_records = CommitRecords::read(&self.repo.git, noted.iter().copied())?;
        let mut targets = BTreeMap::new();
        for commit in noted {
            let blocks = commit_records.blocks(commit);
            let mut own = blocks.iter().map(|block| &block.held).filter(|held| held.block.id() == id);
            if own.clone().any(|held| !held.block.has(Key::Agent)) {
                self.repo.require_person("drop a person's record")?;
            }
            if own.any(|held| !held.in_message) {
                targets.insert(commit, id.to_owned());
            }
        }
        let me = self.repo.git.byline(Role::Committer)?;
        if targets.is_empty() {
            return Err(Error::invalid(
                format!("no note has the record `{id}`"),
                "give the whole id; `git scars retire` ends any record",
            ));
        }
        for name in NOTES_REFS {
            self.repo.git.advance(name, |tip| match tip {
                Some(tip) => self
                    .repo
                    .git
                    .rewrite_notes(&[tip], &targets, notes::without, "Drop a record\n", &me)
                    .map(Some),
                None => Ok(None),
            })?;
        }
        Withdrawn::change(&self.repo.git, |withdrawn| withdrawn.add_record(id))?;
        self.repo.scrub_notes()?;
        self.repo.read(|memory| Ok(Dropped { id: RecordId::new(id), remains: memory.entry(id).is_some() }))
    }
}
