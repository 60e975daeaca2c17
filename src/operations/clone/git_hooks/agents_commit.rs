//! A commit that a coding agent makes. Git has only its user's name for it, and that must not vouch for
//! what the agent does to the records.

use std::collections::BTreeMap;

use super::HookOutcome;
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::format::{message, revert};
use crate::protocol::oid::Oid;
use crate::protocol::record::{Key, Part, Rider};
use crate::protocol::trust::Writer;
use crate::protocol::{limits, path};
use crate::repository::Repo;
use crate::repository::git::{Commit, Role, Side, missing};
use crate::repository::index::scar_files::content_hash;
use crate::repository::proposals::Action;
use crate::{Lifecycle, Result};

impl Repo {
    fn scar_text(&self, blob: Option<Oid>) -> Option<String> {
        self.git.objects().text(blob?, limits::SCAR_FILE)
    }

    /// Refuses an agent's change to a scar file that is no draft, and puts it up for review.
    pub(super) fn refuse_agents_scar_changes(&self, outcome: &mut HookOutcome) -> Result<()> {
        let Some(agent) = self.agent.as_ref().filter(|_| !self.is_replaying()) else { return Ok(()) };
        for file in self.git.changed_files(None, Side::Staged)? {
            if !path::is_within(&file.old_path, scar::DIRECTORY) {
                continue;
            }
            let Some(old) = self.scar_text(file.old).and_then(|text| ScarFile::parse(&text).ok()) else {
                continue;
            };
            let new = self.scar_text(file.new.filter(|_| file.path == file.old_path));
            let (path, content) = (file.old_path, new.as_deref().map(content_hash));
            if old.state() == Lifecycle::Draft || self.is_persons_version(&path, content)? {
                continue;
            }
            outcome.refused = true;
            outcome.say(format!(
                "a person decides what {} says; leave its file out of this commit, and tell the user that the \
                 change waits in `git scars review`",
                old.record_id()
            ));
            self.add_proposal(&old.record_id(), agent, Action::ChangeFile { path, content })?;
        }
        Ok(())
    }

    /// Credits the agent with what it has put into a commit and no trailer marks as its own. `previous` is
    /// the commit that HEAD was at before.
    pub(super) fn credit_agent(&self, commit: &Commit, previous: Option<Oid>) -> Result<()> {
        let Some(agent) = &self.agent else { return Ok(()) };
        let previous = previous.map(|id| self.git.objects().require(id)).transpose()?;
        let mut parts = self.agents_records(commit, previous.as_ref())?;
        parts.extend(self.agents_files(commit, previous.as_ref())?);
        let is_reworded = previous.is_none_or(|previous| previous.message != commit.message);
        if is_reworded && revert::names_a_target(&commit.message) {
            parts.push(Part::Reverts);
        }
        if parts.is_empty() {
            return Ok(());
        }
        let rider = |part| Rider::WrittenBy { part, writer: Writer::agent(agent) }.block();
        let riders = BTreeMap::from([(commit.id, parts.into_iter().map(rider).collect())]);
        self.write_notes(&riders, &self.git.byline(Role::Committer)?)
    }

    /// The records that got past `commit-msg`, as they do with `--no-verify`.
    fn agents_records(&self, commit: &Commit, previous: Option<&Commit>) -> Result<Vec<Part>> {
        let mut persons = previous.map(|commit| message::read(&commit.message).blocks()).unwrap_or_default();
        persons.extend(self.all_pending()?.into_iter().map(|pending| pending.block));
        let mut blocks = message::read(&commit.message).blocks();
        blocks.retain(|block| !block.has(Key::Agent) && !persons.iter().any(|known| known.includes(block)));
        Ok(blocks.iter().map(|block| Part::Record(block.id())).collect())
    }

    fn agents_files(&self, commit: &Commit, previous: Option<&Commit>) -> Result<Vec<Part>> {
        let objects = self.git.objects();
        let folder = |commit: &Commit| objects.lookup(commit.tree, scar::DIRECTORY);
        let mut parts = Vec::new();
        for change in objects.diff(previous.and_then(folder), folder(commit)).map_err(missing)? {
            let path = path::join(scar::DIRECTORY, &change.path);
            if !self.is_persons_version(&path, self.scar_text(change.new).as_deref().map(content_hash))? {
                parts.push(Part::File(path));
            }
        }
        Ok(parts)
    }
}
