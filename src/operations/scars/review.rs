//! The review of a record: promoting it, ending it and taking that back.

use std::rc::Rc;

use serde::Serialize;

use crate::operations::write::record::Destination;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{EXCEPTION, FAIL_TO_PASS, Review, ScarFile, State};
use crate::protocol::record::{Block, Flag, Grade, Key, Lifecycle, normalise_id, parse_date};
use crate::protocol::text::one_line;
use crate::protocol::trust::{Writer, secrets};
use crate::repository::Repo;
use crate::repository::git::Role;
use crate::repository::ids::new_id;
use crate::repository::proposals::Action;
use crate::repository::scar_store::file_of;
use crate::scars::Scars;
use crate::{Error, Result, Shown};

const ASK_A_TRUSTED_AUTHOR: &str = "ask a trusted author to do this, or see `git scars trust`";

/// How a record ends.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Ending<'a> {
    /// It no longer applies.
    Retire,
    /// Another takes its place.
    Supersede {
        /// Its successor, in either store.
        by: &'a str,
    },
    /// It was wrong.
    Contradict {
        /// The record that shows it, if there is one.
        by: Option<&'a str>,
    },
}

impl<'a> Ending<'a> {
    /// The state that it leads to.
    fn state(self) -> Lifecycle {
        match self {
            Self::Retire => Lifecycle::Retired,
            Self::Supersede { .. } => Lifecycle::Superseded,
            Self::Contradict { .. } => Lifecycle::Contradicted,
        }
    }

    /// The states from which a record can end like this.
    fn allowed_from(self) -> &'static [Lifecycle] {
        match self {
            Self::Retire | Self::Supersede { .. } => {
                &[Lifecycle::Draft, Lifecycle::Active, Lifecycle::Expired, Lifecycle::Contradicted]
            }
            Self::Contradict { .. } => &[Lifecycle::Active],
        }
    }

    /// The name of the record that ends it.
    fn by(self) -> Option<&'a str> {
        match self {
            Self::Retire => None,
            Self::Supersede { by } => Some(by),
            Self::Contradict { by } => by,
        }
    }
}

/// The review that makes a draft active.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Promotion {
    /// Who reviewed it.
    pub reviewer: String,
    /// Why it deserves to be active.
    pub rationale: String,
    /// Why it may do without a fail-to-pass proof. Leave it empty for a scar that has one.
    pub exception: String,
}

impl Promotion {
    /// A review without remarks.
    pub fn by(reviewer: impl Into<String>) -> Self {
        Self { reviewer: reviewer.into(), rationale: String::new(), exception: String::new() }
    }
}

/// A record's step from one state to another.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Transition {
    /// Its name.
    pub id: String,
    /// The state that it was in.
    pub from: Lifecycle,
    /// The state that it is in now.
    pub to: Lifecycle,
    /// The scar file that was edited, or else the commit that got a note.
    pub written: String,
    /// Whether an agent asked for it, so that nothing has changed, and it waits for a person.
    pub proposed: bool,
    /// Whether it was an agent's proposal that a person has turned down, so that nothing has changed.
    pub declined: bool,
    /// What is left for the user to do.
    pub warnings: Vec<String>,
}

impl std::fmt::Display for Transition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.proposed {
            let reason = "a person has to approve this in `git scars review`, so tell the user";
            return write!(f, "{} is unchanged and still {}: {reason}", self.id, self.to);
        }
        if self.declined {
            return write!(f, "The agent's proposal is declined, and {} stays as it was", self.id);
        }
        write!(f, "{} is {}, as written in {}", self.id, self.to, self.written)
    }
}

pub(super) fn transition(entry: &Entry, to: Lifecycle, written: &str) -> Transition {
    // A file's name is made from its title, which is withheld.
    let written =
        if entry.grade == Grade::Blocked && entry.in_file().is_some() { "its file" } else { written };
    Transition {
        id: entry.name(),
        from: entry.lifecycle,
        to,
        written: written.to_owned(),
        proposed: false,
        declined: false,
        warnings: Vec::new(),
    }
}

pub(super) fn require(entry: &Entry, allowed: &[Lifecycle], action: &str) -> Result<()> {
    if allowed.contains(&entry.lifecycle) {
        return Ok(());
    }
    let states: Vec<_> = allowed.iter().map(|state| state.as_str()).collect();
    let message = format!("{} is {}, so it cannot be {action}", entry.name(), entry.lifecycle);
    Err(Error::invalid(message, format!("that needs a record that is {}", states.join(" or "))))
}

/// A file that was made active by hand still needs its review.
pub(super) fn is_active_unreviewed(entry: &Entry) -> bool {
    entry.lifecycle == Lifecycle::Active && file_of(entry).is_ok_and(|(_, scar)| !scar.is_approved())
}

/// What the approver of a scar without proof has to know.
fn lack_of_proof(scar: &ScarFile, handle: &str) -> String {
    let lack = match scar.verifier.result.as_str() {
        _ if scar.verifier.argv.is_empty() => return format!("{handle} has no proof, as it names no test"),
        "" | EXCEPTION => "its test has not been run".to_owned(),
        FAIL_TO_PASS => "its test is not the one that was run".to_owned(),
        result => format!("the last run of its test was `{}`", Shown::screened(result)),
    };
    format!("{handle} has no proof, as {lack}; `git scars verify {handle} --interactive` runs it")
}

fn without_secret(text: &str) -> Result<String> {
    match secrets::find(text) {
        Some(kind) => Err(Error::invalid(format!("the reason holds what looks like {kind}"), "leave it out")),
        None => Ok(one_line(text)),
    }
}

/// How a scar file refers to a record: by the id of that record's file, unless that stands for
/// another record id.
fn reference_to(entry: &Entry) -> String {
    let name = entry.name();
    if normalise_id(&name) == entry.id { name } else { entry.id.clone() }
}

impl Repo {
    pub(super) fn approval(&self, reviewer: &str, rationale: &str) -> Result<Review> {
        if reviewer.trim().is_empty() {
            return Err(Error::invalid("a review needs a reviewer", "name one with --reviewer"));
        }
        Ok(Review {
            status: "approved".into(),
            reviewer: one_line(reviewer),
            date: self.timestamp(),
            rationale: without_secret(rationale)?,
        })
    }

    /// The record that takes another's place, unless that would leave neither in force.
    fn successor(&self, entry: &Entry, name: &str) -> Result<Rc<Entry>> {
        let next = self.read(|memory| memory.find(name))?;
        if next.id == entry.id || next.superseded_by.contains(&entry.id) {
            return Err(Error::invalid(
                format!("`{name}` would make a cycle"),
                "name another, active record",
            ));
        }
        if next.lifecycle == Lifecycle::Draft && entry.lifecycle == Lifecycle::Active {
            let message = format!("`{name}` is a draft, so neither record would be in force");
            return Err(Error::invalid(message, "approve it first, in `git scars review`"));
        }
        require(&next, &[Lifecycle::Active, Lifecycle::Draft], "a successor")?;
        Ok(next)
    }

    /// A commit cannot be edited, so a change to its record is a note. A note that turns out to change
    /// nothing is an error.
    pub(super) fn note_on_head(&self, entry: &Entry, block: Block, to: Lifecycle) -> Result<Transition> {
        self.note_on("HEAD", entry, block, to)
    }

    /// A note that repeats a record goes where its lines are, and where a rewrite will carry it along.
    pub(super) fn note_on_own_commit(&self, entry: &Entry, block: Block) -> Result<Transition> {
        let speaking = entry.declarations.iter().rev().filter(|d| d.block.advice().next().is_some());
        let Some(site) = speaking.chain(&entry.declarations).find_map(|d| d.commit()) else {
            return Err(Error::invalid(
                format!("{} is in no commit", entry.name()),
                "`git scars add from-record` makes a scar file of it",
            ));
        };
        let there = entry.declarations.iter().filter(|d| d.commit() == Some(site));
        let block = block.with(Key::CarriedPath, there.flat_map(|d| d.block.all(Key::CarriedPath)));
        let to = match block.get(Key::Expires).and_then(parse_date) {
            _ if !matches!(entry.lifecycle, Lifecycle::Active | Lifecycle::Expired) => entry.lifecycle,
            Some(day) if day < self.today() => Lifecycle::Expired,
            _ => Lifecycle::Active,
        };
        self.note_on(&site.commit.to_string(), entry, block, to)
    }

    /// Only a trusted author can change a directive. Returns the user.
    pub(super) fn require_standing(&self, entry: &Entry) -> Result<Writer> {
        let me = self.git.byline(Role::Author)?.writer;
        if entry.grade == Grade::Directive && !self.policy.lists_author(&me) {
            let message = format!("{} is a directive, and {me} is not trusted", entry.name());
            return Err(Error::invalid(message, ASK_A_TRUSTED_AUTHOR));
        }
        Ok(me)
    }

    fn note_on(&self, revision: &str, entry: &Entry, block: Block, to: Lifecycle) -> Result<Transition> {
        let me = self.require_standing(entry)?;
        let commit = self.place(block.clone(), Destination::Note(revision))?.commit;
        if self.took_effect(entry, &block, to)? {
            let commit = commit.map(|id| id.short()).unwrap_or_default();
            return Ok(transition(entry, to, &format!("a note on {commit}")));
        }
        // Dropping a note that has the record's own id would drop the record's other notes too.
        if block.id() != entry.id {
            self.records().drop(&block.id())?;
        }
        let message = format!("{} is unchanged, as a note of yours cannot change it", entry.name());
        let hint = if self.policy.needs_signature(&me) {
            "signatures are required, so set user.signingKey to a key that `git scars trust` lists"
        } else {
            ASK_A_TRUSTED_AUTHOR
        };
        Err(Error::invalid(message, hint))
    }

    /// Whether a note has put the record in the state `to`. A record that stays active must also
    /// count the note among its declarations.
    fn took_effect(&self, entry: &Entry, note: &Block, to: Lifecycle) -> Result<bool> {
        let now = self.read(|memory| memory.find(&entry.id))?;
        let counts = now.declarations.iter().any(|declaration| declaration.block.includes(note));
        Ok(now.lifecycle == to && (to != Lifecycle::Active || counts))
    }

    /// A note cannot contradict a record, so it retires it instead.
    fn end_by_note(&self, entry: &Entry, successor: Option<&Entry>, rationale: &str) -> Result<Transition> {
        let note = Block::default()
            .with(Key::RecordId, [new_id()?])
            .with(Key::Supersedes, [&entry.id])
            .with(Key::Provenance, ["authored"]);
        match successor {
            Some(successor) => {
                let note = note.with(Key::Successor, [&successor.id]).with(Key::Rationale, [rationale]);
                self.note_on_head(entry, note, Lifecycle::Superseded)
            }
            None => {
                let reason = if rationale.is_empty() { "no longer applies" } else { rationale };
                self.note_on_head(entry, note.with(Key::Retired, [reason]), Lifecycle::Retired)
            }
        }
    }
}

impl Scars<'_> {
    /// Makes a draft active. It needs proof, or a reason to do without.
    pub fn promote(
        &self,
        name: &str,
        Promotion { reviewer, rationale, exception }: &Promotion,
    ) -> Result<Transition> {
        self.repo.require_person("approve a scar")?;
        let entry = self.repo.find_for_edit(name)?;
        let exception = without_secret(exception)?;
        let (file, scar) = file_of(&entry)?;
        if !is_active_unreviewed(&entry) {
            require(&entry, &[Lifecycle::Draft], "approved")?;
        }
        if entry.grade == Grade::Blocked {
            return Err(Error::invalid(
                format!("{} is blocked", entry.name()),
                "read it with `git scars show --raw`, and reword it",
            ));
        }
        let proven = scar.claims_proof() && scar.evidence_flag() != Some(Flag::Invalid);
        if !proven && exception.is_empty() {
            let hint = format!(
                "run `git scars verify {}`, or say why not with --exception REASON",
                entry.publish().handle()
            );
            return Err(Error::invalid(format!("{} has no fail-to-pass proof", scar.id), hint));
        }
        let review = self.repo.approval(reviewer, rationale)?;
        let baseline = self.repo.read(|memory| Ok(self.repo.baseline(memory, scar)))?;
        self.repo.edit_scar(file, |scar| {
            scar.review = review;
            scar.baseline = baseline;
            scar.lifecycle.state = Lifecycle::Active.to_string();
            if !proven {
                scar.verifier.result = EXCEPTION.into();
                scar.verifier.exception = exception;
            }
        })?;
        let warnings = Vec::from_iter((!proven).then(|| lack_of_proof(scar, entry.publish().handle())));
        Ok(Transition { warnings, ..transition(&entry, Lifecycle::Active, file) })
    }

    /// Takes a retirement back. A scar file becomes active again, or a draft if it was never approved.
    pub fn restore(&self, name: &str) -> Result<Transition> {
        let entry = self.repo.find_for_edit(name)?;
        if entry.lifecycle == Lifecycle::Retired
            && let Some(proposed) = self.repo.defer_to_person(&entry, Action::Restore)?
        {
            return Ok(proposed);
        }
        if let Ok((file, scar)) = file_of(&entry)
            && entry.lifecycle == Lifecycle::Retired
        {
            let to = if scar.is_approved() { Lifecycle::Active } else { Lifecycle::Draft };
            self.repo.edit_scar(file, |scar| {
                scar.lifecycle = State { state: to.to_string(), ..State::default() }
            })?;
            return Ok(transition(&entry, to, file));
        }
        let (entry, mentions) =
            self.repo.read(|memory| Ok((memory.find(&entry.id)?, memory.mentions(&entry.id))))?;
        require(&entry, &[Lifecycle::Retired], "restored")?;
        let retirements =
            mentions.iter().filter(|d| d.id != entry.id && d.block.has(Key::Retired)).map(|d| &d.id);
        let note = note_about(&entry).with(Key::Supersedes, retirements);
        let note = note.with(Key::Verified, [format!("restored by {}", self.repo.user()?)]);
        self.repo.note_on_head(&entry, note, Lifecycle::Active)
    }

    /// Ends a record of any store: in its scar file, or else in a note on HEAD.
    pub fn end(&self, name: &str, ending: Ending, rationale: &str) -> Result<Transition> {
        let entry = self.repo.find_for_edit(name)?;
        let rationale = without_secret(rationale)?;
        let to = ending.state();
        require(&entry, ending.allowed_from(), to.as_str())?;
        let ended_by = ending.by().map(|name| self.repo.successor(&entry, name)).transpose()?;
        let by = ended_by.as_ref().map(|other| other.id.clone());
        let action = Action::End { state: to, by, rationale: rationale.clone() };
        if let Some(proposed) = self.repo.defer_to_person(&entry, action)? {
            return Ok(proposed);
        }
        let Ok((file, _)) = file_of(&entry) else {
            let successor = ended_by.as_deref().filter(|_| to == Lifecycle::Superseded);
            return self.repo.end_by_note(&entry, successor, &rationale);
        };
        let reference = ended_by.as_deref().map(reference_to).unwrap_or_default();
        self.repo.edit_scar(file, |scar| {
            scar.lifecycle.state = to.to_string();
            scar.lifecycle.rationale = rationale;
            if to == Lifecycle::Superseded {
                scar.lifecycle.superseded_by = reference;
            } else {
                scar.lifecycle.contradicted_by = reference;
            }
        })?;
        Ok(transition(&entry, to, file))
    }
}

/// A note on HEAD that speaks of a commit's record, and leaves it where it applies.
pub(super) fn note_about(entry: &Entry) -> crate::protocol::record::Block {
    let scope = entry.scope.iter().map(|place| place.as_str());
    crate::protocol::record::Block::default().with(Key::RecordId, [&entry.id]).with(Key::CarriedPath, scope)
}
