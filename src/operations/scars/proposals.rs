//! An agent proposes, and a person decides.
//!
//! Every change to a record starts with [`Repo::defer_to_person`]. For an agent that notes the change down
//! instead, unless the record is its own draft. Approving the proposal makes the same change, as the person.

use super::review::{Ending, Promotion, Transition, transition};
use crate::analysis::code::diff::FileChange;
use crate::protocol::fold::Entry;
use crate::repository::Repo;
use crate::repository::proposals::{Action, Proposal};
use crate::scars::{Scars, Waiting};
use crate::{Error, Lifecycle, Result, Shown};

impl Repo {
    /// If this change is not for the one who acts to make: notes it down for review, and gives the step
    /// that says so.
    pub(super) fn defer_to_person(&self, entry: &Entry, action: Action) -> Result<Option<Transition>> {
        if entry.is_draft_or_agents() { Ok(None) } else { self.propose_if_agent(entry, action) }
    }

    pub(super) fn propose_if_agent(&self, entry: &Entry, action: Action) -> Result<Option<Transition>> {
        let Some(agent) = &self.agent else { return Ok(None) };
        self.add_proposal(&entry.id, agent, action)?;
        let unchanged = transition(entry, entry.lifecycle, "this clone's proposals");
        Ok(Some(Transition { proposed: true, ..unchanged }))
    }

    pub(super) fn proposal_for(&self, entry: &Entry) -> Result<Option<Proposal>> {
        Ok(self.open_proposals()?.into_iter().find(|proposal| proposal.record_id == entry.id))
    }

    /// What a proposal would change in a record's text, as a unified diff.
    pub(super) fn proposed_diff(&self, entry: &Entry) -> Result<Option<Shown>> {
        let (before, after) = match self.proposal_for(entry)?.map(|proposal| proposal.action) {
            Some(Action::Edit { before, after }) => (before, after),
            Some(Action::ChangeFile { path, .. }) => {
                let committed = self.committed_text(&path)?;
                (committed.unwrap_or_default(), self.present().text(&path)?.unwrap_or_default())
            }
            Some(_) => return Ok(None),
            None => match self.held_file(entry)? {
                Some(held) => self.held_texts(&held)?,
                None => return Ok(None),
            },
        };
        let diff = FileChange::new(entry.publish().name(), before, after).unified();
        Ok(Some(Shown::screened(&diff)))
    }
}

impl Scars<'_> {
    /// Does what an agent has proposed.
    pub(super) fn accept(
        &self,
        entry: &Entry,
        proposal: &Proposal,
        review: &Promotion,
    ) -> Result<Transition> {
        let credited = |rationale: &str| format!("{rationale} (proposed by {})", proposal.agent);
        let step = match &proposal.action {
            Action::End { state, by, rationale } => {
                let ending = match (state, by.as_deref()) {
                    (Lifecycle::Superseded, Some(by)) => Ending::Supersede { by },
                    (Lifecycle::Contradicted, by) => Ending::Contradict { by },
                    _ => Ending::Retire,
                };
                self.end(&entry.id, ending, &credited(rationale))?
            }
            Action::Restore => self.restore(&entry.id)?,
            Action::Edit { before, after } => self.edit(&entry.id, before, after)?,
            Action::Reaffirm { rationale } => {
                self.reaffirm(&entry.id, &review.reviewer, &credited(rationale))?
            }
            Action::ChangeFile { path, .. } => {
                self.repo.note_persons_version(path)?;
                self.repo.close_proposal(proposal, &review.reviewer)?;
                let now = self.repo.read(|memory| Ok(memory.entry(&entry.id)))?;
                return Ok(transition(entry, now.map_or(Lifecycle::Retired, |now| now.lifecycle), path));
            }
        };
        self.repo.close_proposal(proposal, &review.reviewer)?;
        Ok(step)
    }

    /// Turns down what an agent has proposed for a record. A scar file that it changed is put back, and a
    /// record that it contests is upheld. A record that it wrote is retired, and so is a draft.
    pub fn decline(&self, name: &str, review: &Promotion) -> Result<Transition> {
        self.repo.require_person("decline anything in review")?;
        let entry = self.repo.find_for_edit(name)?;
        if let Some(held) = self.repo.held_file(&entry)? {
            self.repo.put_back(&held)?;
            return Ok(super::held::staged(
                transition(&entry, entry.lifecycle, &held.path),
                "the version from before the agent's change",
            ));
        }
        let Some(proposal) = self.repo.proposal_for(&entry)? else {
            return match self.repo.waiting(&entry)?.filter(Waiting::can_be_declined) {
                Some(item) if item.is_unaccepted() => {
                    let reason =
                        if review.rationale.is_empty() { "declined in review" } else { &review.rationale };
                    let step = self.end(name, Ending::Retire, reason)?;
                    self.repo.uphold_against(&entry, review)?;
                    // A record that is upheld against it supersedes it.
                    Ok(Transition { to: self.repo.find_for_edit(name)?.lifecycle, ..step })
                }
                Some(_) => self.repo.uphold(&entry, review),
                None => Err(Error::invalid(
                    format!("{name} is no draft, and no agent has written it or proposed anything for it"),
                    "`git scars retire` ends any record",
                )),
            };
        };
        if let Action::ChangeFile { path, .. } = &proposal.action {
            self.repo.git.restore_from_head(path)?;
        }
        self.repo.close_proposal(&proposal, &review.reviewer)?;
        Ok(Transition { declined: true, ..transition(&entry, entry.lifecycle, "this clone's proposals") })
    }
}
