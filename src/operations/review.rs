//! The review of a record: promoting it, reaffirming it and ending it.

use std::rc::Rc;

use serde::Serialize;

use super::author::{Destination, new_id};
use super::drift::{Freshness, Inspector};
use super::scar_store::file_of;
use crate::protocol::format::scar::{EXCEPTION, Review, ScarFile};
use crate::protocol::path;
use crate::protocol::record::{Block, Entry, Flag, Grade, Key, Lifecycle};
use crate::protocol::text::one_line;
use crate::protocol::trust::secrets;
use crate::repository::Repo;
use crate::repository::git::Role;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub enum Ending<'a> {
    Retire,
    Supersede { by: &'a str },
    Contradict { by: Option<&'a str> },
}

#[derive(Serialize)]
pub struct Transition {
    pub id: String,
    pub from: Lifecycle,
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

    /// Makes a draft active. It needs proof, or a reason to do without.
    pub(crate) fn promote(
        &self,
        name: &str,
        reviewer: &str,
        rationale: &str,
        exception: &str,
    ) -> Result<Transition> {
        let (entry, exception) = (self.find_for_edit(name)?, without_secret(exception)?);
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
        let (review, baseline) =
            (self.approval(reviewer, rationale)?, self.read(|memory| Ok(self.baseline(memory, scar)))?);
        self.edit_scar(file, |scar| {
            (scar.review, scar.baseline, scar.lifecycle.state) =
                (review, baseline, Lifecycle::Active.to_string());
            if !proven {
                (scar.verifier.result, scar.verifier.exception) = (EXCEPTION.into(), exception);
            }
        })?;
        Ok(transition(&entry, Lifecycle::Active, file))
    }

    /// Accepts the anchored code as it is now, and follows it to where it has moved.
    pub(crate) fn reaffirm(&self, name: &str, reviewer: &str, rationale: &str) -> Result<Transition> {
        let (entry, review) = (self.find_for_edit(name)?, self.approval(reviewer, rationale)?);
        require(&entry, &[Lifecycle::Active], "reaffirmed")?;
        let drifts = self.read(|memory| Ok(Inspector { memory, now: &self.present() }.drift(&entry)))?;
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
            return self.note_on_head(&entry, block.with(Key::CarriedPath, places), Lifecycle::Active);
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
        let baseline = self.read(|memory| Ok(self.baseline(memory, &renewed)))?;
        self.edit_scar(file, |scar| {
            (scar.anchors, scar.baseline, scar.review) = (renewed.anchors, baseline, review)
        })?;
        Ok(transition(&entry, Lifecycle::Active, file))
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

    pub(crate) fn end(&self, name: &str, ending: Ending, rationale: &str) -> Result<Transition> {
        use Lifecycle::*;
        let (entry, rationale) = (self.find_for_edit(name)?, without_secret(rationale)?);
        let (to, by, from): (_, _, &[_]) = match ending {
            Ending::Retire => (Retired, None, &[Draft, Active, Expired, Contradicted]),
            Ending::Supersede { by } => (Superseded, Some(by), &[Draft, Active, Expired, Contradicted]),
            Ending::Contradict { by } => (Contradicted, by, &[Active]),
        };
        require(&entry, from, to.as_str())?;
        let next = by.map(|by| self.successor(&entry, by)).transpose()?;
        let Ok((file, _)) = file_of(&entry) else {
            let block = Block::default().with(Key::RecordId, [new_id()?]).with(Key::Supersedes, [&entry.id]);
            let block = match next.filter(|_| to == Superseded) {
                Some(next) => block.with(Key::Successor, [&next.id]).with(Key::Rationale, [&rationale]),
                None => block.with(
                    Key::Retired,
                    [if rationale.is_empty() { "no longer applies" } else { &rationale }],
                ),
            };
            return self.note_on_head(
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
        self.edit_scar(file, |scar| {
            (scar.lifecycle.state, scar.lifecycle.rationale) = (to.to_string(), rationale);
            *if to == Superseded {
                &mut scar.lifecycle.superseded_by
            } else {
                &mut scar.lifecycle.contradicted_by
            } = by;
        })?;
        Ok(transition(&entry, to, file))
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
                self.drop_record(&block.id())?;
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
