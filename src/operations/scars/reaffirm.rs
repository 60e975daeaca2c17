//! Accepting a record's anchored code as it is now.

use std::collections::{BTreeMap, BTreeSet};

use super::review::{Transition, note_about, require, transition};
use crate::operations::gate::case::Subject;
use crate::operations::gate::pass;
use crate::operations::gate::rules::table::Group;
use crate::protocol::fold::Entry;
use crate::protocol::format::reaffirmation::Reaffirmation;
use crate::protocol::format::scar::{Review, ScarFile};
use crate::protocol::path;
use crate::protocol::record::{Grade, Key, Lifecycle, Trailer};
use crate::repository::drift::baseline::split_key;
use crate::repository::drift::{Drift, Freshness, Inspector};
use crate::repository::proposals::Action;
use crate::repository::scar_store::file_of;
use crate::repository::{Repo, files};
use crate::scars::Scars;
use crate::{Changes, Error, Result};

/// Drops each file anchor whose code has all moved away, and adds the files that code has moved to.
fn follow_moves(files: &mut Vec<String>, drifts: &[Drift]) {
    files.retain(|anchor| {
        let anchor = path::anchor(anchor).unwrap_or_default();
        let own: Vec<_> = drifts.iter().filter(|drift| drift.path == anchor).collect();
        own.is_empty() || own.iter().any(|drift| drift.moved_to.is_none())
    });
    for place in drifts.iter().filter_map(|drift| drift.moved_to.as_ref()) {
        if !files.contains(place) {
            files.push(place.clone());
        }
    }
}

/// The old and the new name of each symbol that was renamed.
fn new_names(drifts: &[Drift]) -> BTreeMap<&String, &String> {
    drifts.iter().filter_map(|drift| drift.symbol.as_ref().zip(drift.renamed_to.as_ref())).collect()
}

impl Repo {
    fn reaffirm_by_note(&self, entry: &Entry, review: &Review, drifts: &[Drift]) -> Result<Transition> {
        let why = format!("reaffirmed by {} {}", review.reviewer, review.rationale);
        let moved = drifts.iter().filter_map(|drift| drift.moved_to.as_deref());
        let mut note = note_about(entry).with(Key::Verified, [why.trim()]).with(Key::CarriedPath, moved);
        for (old, new) in new_names(drifts) {
            let withdrawn =
                super::edit::withdrawals(entry)
                    .into_iter()
                    .chain([Trailer::new(Key::Symbol.as_str(), old).mark()]);
            note = note.with(Key::Symbol, [new]).with(Key::Withdrawn, withdrawn);
        }
        self.note_on_head(entry, note, Lifecycle::Active)
    }

    /// Points a scar file's anchors at where their code is now. Only those that moved get a new baseline.
    fn move_anchors(&self, file: &str, scar: &ScarFile, drifts: &[Drift]) -> Result<()> {
        let mut renewed = scar.clone();
        follow_moves(&mut renewed.anchors.files, drifts);
        for name in &mut renewed.anchors.symbols {
            if let Some(new) = new_names(drifts).get(name) {
                name.clone_from(new);
            }
        }
        let mut baseline = self.read(|memory| Ok(self.baseline(memory, &renewed)))?;
        for (key, digest) in &mut baseline {
            if let Some(old) = scar.baseline.get(key) {
                digest.clone_from(old);
            }
        }
        self.edit_scar(file, |scar| {
            scar.anchors = renewed.anchors;
            scar.baseline = baseline;
        })?;
        self.git.stage(file)
    }

    /// Writes and stages the file that accepts a scar's anchors as they are. Returns its path.
    fn write_reaffirmation(
        &self,
        name: &str,
        Review { reviewer, date, rationale, .. }: Review,
    ) -> Result<String> {
        let entry = self.find_for_edit(name)?;
        let (_, scar) = file_of(&entry)?;
        let anchors = self.read(|memory| {
            let inspector = Inspector { memory, now: &memory.present };
            let (accepted, present) = (inspector.accepted(&entry), self.baseline(memory, scar));
            let is_measured = |key: &&String| {
                let (file, symbol) = split_key(key);
                symbol.is_some()
                    || !present.keys().any(|other| matches!(split_key(other), (own, Some(_)) if own == file))
            };
            Ok(present
                .keys()
                .filter(is_measured)
                .filter_map(|key| Some((key.clone(), accepted.acceptance(key)?)))
                .collect())
        })?;
        let reaffirmation = Reaffirmation { scar: scar.id.clone(), reviewer, date, rationale, anchors };
        let path = reaffirmation.path(&entry.id);
        files::write(&self.inside(&path)?, reaffirmation.render())?;
        // `git commit -a` would pass a new file by.
        self.git.stage(&path)?;
        Ok(path)
    }
}

impl Scars<'_> {
    /// Accepts the anchored code as it is now, and follows it to where it has moved. It refuses if the
    /// bug is back. For a scar file this adds a file under `.gitscars/reaffirmed/`, and stages it.
    pub fn reaffirm(&self, name: &str, reviewer: &str, rationale: &str) -> Result<Transition> {
        let repo = self.repo;
        let entry = repo.find_for_edit(name)?;
        let review = repo.approval(reviewer, rationale)?;
        require(&entry, &[Lifecycle::Active], "reaffirmed")?;
        let name = entry.publish().name().to_owned();
        let drifts = repo.read(|memory| Ok(Inspector { memory, now: &memory.present }.drift(&entry)))?;
        if let Some(gone) = drifts.iter().find(|drift| drift.state == Freshness::Missing) {
            let cause =
                if entry.grade == Grade::Blocked { "an anchor is missing".into() } else { gone.describe() };
            return Err(Error::invalid(
                cause,
                format!(
                    "put the code back, or correct the anchors with `git scars edit {}`",
                    entry.publish().handle()
                ),
            ));
        }
        if let Some(harm) = repo.read(|memory| Ok(pass::harm_to(memory, &entry)))?.first() {
            let hint = "mend the code; whether the record is out of date is for a person to say, in `git scars review`";
            return Err(Error::invalid(
                format!("{name} is not reaffirmed: {}: {}", harm.place(), harm.reason),
                hint,
            ));
        }

        let action = Action::Reaffirm { rationale: review.rationale.clone() };
        if let Some(proposed) = repo.defer_to_person(&entry, action)? {
            return Ok(proposed);
        }
        let Ok((file, scar)) = file_of(&entry) else {
            return repo.reaffirm_by_note(&entry, &review, &drifts);
        };
        if !scar.is_approved() {
            return Err(Error::invalid(
                format!("{name} was never reviewed"),
                "approve it with `git scars review ID --approve`",
            ));
        }
        if drifts.iter().any(|drift| drift.moved_to.is_some() || drift.renamed_to.is_some()) {
            // The edit would make the file this user's word, and so a claim.
            repo.require_standing(&entry)?;
            repo.move_anchors(file, scar, &drifts)?;
        }
        Ok(transition(&entry, Lifecycle::Active, &repo.write_reaffirmation(&entry.id, review)?))
    }

    /// The names of the records that have drifted: all, or those that some changes touch.
    pub fn drifted(&self, changes: Option<&Changes>) -> Result<Vec<String>> {
        let stale = pass::judge(self.repo, &Subject::change(changes.cloned()), &[Group::Drift])?
            .of_scars
            .into_iter()
            .filter(|finding| finding.is_stale());
        Ok(stale
            .filter_map(|finding| finding.name().map(str::to_owned))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect())
    }
}
