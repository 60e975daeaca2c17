//! The review of a record: promoting it, reaffirming it and ending it.

use std::rc::Rc;

use serde::Serialize;

use crate::operations::write::record::Destination;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{EXCEPTION, Review, ScarFile};
use crate::protocol::path;
use crate::protocol::record::{Block, Flag, Grade, Key, Lifecycle};
use crate::protocol::text::one_line;
use crate::protocol::trust::secrets;
use crate::repository::Repo;
use crate::repository::drift::{Freshness, Inspector};
use crate::repository::git::Role;
use crate::repository::ids::new_id;
use crate::repository::scar_store::file_of;
use crate::scars::Scars;
use crate::{Error, Result};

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
}

impl std::fmt::Display for Transition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is {}, as written in {}", self.id, self.to, self.written)
    }
}

fn transition(entry: &Entry, to: Lifecycle, written: &str) -> Transition {
    let written =
        if entry.grade == Grade::Blocked && entry.in_file().is_some() { "its file" } else { written };
    Transition {
        id: entry.publish().name().to_owned(),
        from: entry.lifecycle,
        to,
        written: written.to_owned(),
    }
}

fn require(entry: &Entry, allowed: &[Lifecycle], action: &str) -> Result<()> {
    if allowed.contains(&entry.lifecycle) {
        return Ok(());
    }
    let states: Vec<_> = allowed.iter().map(|state| state.as_str()).collect();
    let message = format!("{} is {}, so it cannot be {action}", entry.publish().name(), entry.lifecycle);
    Err(Error::invalid(message, format!("that needs a record that is {}", states.join(" or "))))
}

fn without_secret(text: &str) -> Result<String> {
    match secrets::find(text) {
        Some(kind) => Err(Error::invalid(format!("the reason holds what looks like {kind}"), "leave it out")),
        None => Ok(one_line(text)),
    }
}

impl Repo {
    fn approval(&self, reviewer: &str, rationale: &str) -> Result<Review> {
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
            return Err(Error::invalid(message, "run `git scars promote` on it first"));
        }
        require(&next, &[Lifecycle::Active, Lifecycle::Draft], "a successor").map(|()| next)
    }

    /// A commit cannot be edited, so a change to its record is a note, which has to count.
    fn note_on_head(&self, entry: &Entry, block: Block, to: Lifecycle) -> Result<Transition> {
        let me = self.git.byline(Role::Author)?.writer;
        if entry.grade == Grade::Directive && !self.policy.lists_author(&me) {
            let hint = "ask a trusted author to do this, or see `git scars trust`";
            return Err(Error::invalid(
                format!("{} is a directive, and {me} is not trusted", entry.id),
                hint,
            ));
        }
        let commit = self.place(block.clone(), Destination::Note("HEAD"))?.commit;
        let now = self.read(|memory| memory.find(&entry.id))?;
        let counts = now.declarations.iter().any(|declaration| declaration.block.includes(&block));
        if now.lifecycle != to || (to == Lifecycle::Active && !counts) {
            if block.id() != entry.id {
                self.records().drop(&block.id())?;
            }
            let message = format!("{} is unchanged, as a note of yours cannot change it", entry.id);
            let hint = if self.policy.require_signed {
                "signatures are required, so set user.signingKey to a key that `git scars trust` lists"
            } else {
                "ask a trusted author to do this, or see `git scars trust`"
            };
            return Err(Error::invalid(message, hint));
        }
        Ok(transition(entry, to, &format!("a note on {}", commit.map(|id| id.short()).unwrap_or_default())))
    }
}

impl Scars<'_> {
    /// Makes a draft active. It needs proof, or a reason to do without.
    pub fn promote(
        &self,
        name: &str,
        Promotion { reviewer, rationale, exception }: &Promotion,
    ) -> Result<Transition> {
        let (entry, exception) = (self.repo.find_for_edit(name)?, without_secret(exception)?);
        let (file, scar) = file_of(&entry)?;
        if scar.is_approved() || entry.lifecycle != Lifecycle::Active {
            require(&entry, &[Lifecycle::Draft], "promoted")?;
        }
        let proven = scar.claims_proof() && scar.evidence_flag() != Some(Flag::Invalid);
        if entry.grade == Grade::Blocked {
            return Err(Error::invalid(
                format!("{} is blocked", entry.id),
                "read it with `git scars show --raw`, and reword it",
            ));
        } else if !proven && exception.is_empty() {
            let hint = format!("run `git scars verify {}`, or say why not with --exception REASON", scar.id);
            return Err(Error::invalid(format!("{} has no fail-to-pass proof", scar.id), hint));
        }
        let (review, baseline) = (
            self.repo.approval(reviewer, rationale)?,
            self.repo.read(|memory| Ok(self.repo.baseline(memory, scar)))?,
        );
        self.repo.edit_scar(file, |scar| {
            (scar.review, scar.baseline, scar.lifecycle.state) =
                (review, baseline, Lifecycle::Active.to_string());
            if !proven {
                (scar.verifier.result, scar.verifier.exception) = (EXCEPTION.into(), exception);
            }
        })?;
        Ok(transition(&entry, Lifecycle::Active, file))
    }

    /// Accepts the anchored code as it is now, and follows it to where it has moved.
    pub fn reaffirm(&self, name: &str, reviewer: &str, rationale: &str) -> Result<Transition> {
        let (entry, review) = (self.repo.find_for_edit(name)?, self.repo.approval(reviewer, rationale)?);
        require(&entry, &[Lifecycle::Active], "reaffirmed")?;
        let drifts =
            self.repo.read(|memory| Ok(Inspector { memory, now: &self.repo.present() }.drift(&entry)))?;
        if let Some(gone) = drifts.iter().find(|drift| drift.state == Freshness::Missing) {
            let cause =
                if entry.grade == Grade::Blocked { "an anchor is missing".into() } else { gone.describe() };
            return Err(Error::invalid(cause, "correct the anchors by hand, or retire the record"));
        }
        let moved = || drifts.iter().filter_map(|drift| Some((drift.path.as_str(), drift.moved_to.clone()?)));
        let Ok((file, scar)) = file_of(&entry) else {
            let places =
                entry.scope.iter().map(|place| place.as_str().to_owned()).chain(moved().map(|(_, to)| to));
            let why = format!("reaffirmed by {} {}", review.reviewer, review.rationale);
            let block = Block::default().with(Key::RecordId, [&entry.id]).with(Key::Verified, [why.trim()]);
            return self.repo.note_on_head(&entry, block.with(Key::CarriedPath, places), Lifecycle::Active);
        };
        if !scar.is_approved() {
            return Err(Error::invalid(
                format!("{} was never reviewed", entry.publish().name()),
                "run `git scars promote`",
            ));
        }
        let mut anchors = scar.anchors.clone();
        let has_left = |anchor: &str| {
            moved().any(|(from, _)| from == anchor)
                && drifts.iter().all(|d| d.path != anchor || d.moved_to.is_some())
        };
        anchors.files.retain(|anchor| !has_left(&path::anchor(anchor).unwrap_or_default()));
        for (_, place) in moved() {
            if !anchors.files.contains(&place) {
                anchors.files.push(place);
            }
        }
        let renewed = ScarFile { anchors, ..scar.clone() };
        let baseline = self.repo.read(|memory| Ok(self.repo.baseline(memory, &renewed)))?;
        self.repo.edit_scar(file, |scar| {
            (scar.anchors, scar.baseline, scar.review) = (renewed.anchors, baseline, review)
        })?;
        Ok(transition(&entry, Lifecycle::Active, file))
    }

    /// Ends a record of any store: in its scar file, or else in a note on HEAD.
    pub fn end(&self, name: &str, ending: Ending, rationale: &str) -> Result<Transition> {
        use Lifecycle::*;
        let (entry, rationale) = (self.repo.find_for_edit(name)?, without_secret(rationale)?);
        let (to, by, from): (_, _, &[_]) = match ending {
            Ending::Retire => (Retired, None, &[Draft, Active, Expired, Contradicted]),
            Ending::Supersede { by } => (Superseded, Some(by), &[Draft, Active, Expired, Contradicted]),
            Ending::Contradict { by } => (Contradicted, by, &[Active]),
        };
        require(&entry, from, to.as_str())?;
        let next = by.map(|by| self.repo.successor(&entry, by)).transpose()?;
        let Ok((file, _)) = file_of(&entry) else {
            let block = Block::default().with(Key::RecordId, [new_id()?]).with(Key::Supersedes, [&entry.id]);
            let block = match next.filter(|_| to == Superseded) {
                Some(next) => block.with(Key::Successor, [&next.id]).with(Key::Rationale, [&rationale]),
                None => block.with(
                    Key::Retired,
                    [if rationale.is_empty() { "no longer applies" } else { &rationale }],
                ),
            };
            return self.repo.note_on_head(
                &entry,
                block.with(Key::Provenance, ["authored"]),
                if to == Contradicted { Retired } else { to },
            );
        };
        // A file's own id stands for its record, unless it was given another.
        let own_name = |next: Rc<Entry>| {
            Some(next.publish().name().to_owned())
                .filter(|name| crate::protocol::record::normalise_id(name) == next.id)
                .unwrap_or(next.id.clone())
        };
        let by = next.map(own_name).unwrap_or_default();
        self.repo.edit_scar(file, |scar| {
            (scar.lifecycle.state, scar.lifecycle.rationale) = (to.to_string(), rationale);
            *if to == Superseded {
                &mut scar.lifecycle.superseded_by
            } else {
                &mut scar.lifecycle.contradicted_by
            } = by;
        })?;
        Ok(transition(&entry, to, file))
    }
}
