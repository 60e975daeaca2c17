//! What coding agents have asked to do to people's records. It has no effect until a person approves it,
//! and stays in this clone.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::index::scar_files::content_hash;
use super::{Repo, files, ledger};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::{Lifecycle, Result};

const FILE: &str = "proposals.jsonl";

/// The version of each scar file that a person's command last wrote: a hash and a path on each line.
const PERSONS_VERSIONS: &str = "approved-files";

/// The [`Overwritten`] versions of scar files.
const OVERWRITTEN: &str = "overwritten.jsonl";

/// A person's version of a scar file, in a commit that an agent has rewritten.
#[derive(Serialize, Deserialize)]
pub struct Overwritten {
    pub path: String,
    /// The hash of the text that the agent put in its place, unless it deleted the file.
    pub by: Option<u64>,
    pub commit: Oid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub record_id: String,
    pub agent: String,
    /// When, in RFC 3339.
    pub date: String,
    pub action: Action,
    /// Who has approved or declined it.
    pub decided_by: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    End {
        state: Lifecycle,
        /// The record that takes its place, or shows it wrong.
        by: Option<String>,
        rationale: String,
    },
    Restore,
    Edit {
        before: String,
        after: String,
    },
    Reaffirm {
        rationale: String,
    },
    /// It has changed or deleted the scar file itself, and tried to commit that.
    ChangeFile {
        path: String,
        /// The hash of its text, unless it is deleted.
        content: Option<u64>,
    },
}

impl Action {
    /// What follows "proposes to".
    pub fn describe(&self) -> String {
        let because = |why: &str| if why.is_empty() { String::new() } else { format!(": {why}") };
        match self {
            Self::End { state: Lifecycle::Superseded, by: Some(by), rationale } => {
                format!("supersede it by {by}{}", because(rationale))
            }
            Self::End { state: Lifecycle::Contradicted, rationale, .. } => {
                format!("mark it as wrong{}", because(rationale))
            }
            Self::End { rationale, .. } => format!("retire it{}", because(rationale)),
            Self::Restore => "take its retirement back".into(),
            Self::Edit { .. } => "edit it".into(),
            Self::Reaffirm { rationale } => format!("reaffirm it{}", because(rationale)),
            Self::ChangeFile { content: Some(_), .. } => "change its file".into(),
            Self::ChangeFile { content: None, .. } => "delete its file".into(),
        }
    }
}

/// The hashes of a file's text as it was committed, and as a person has left it.
fn version_line(path: &str, before: Option<u64>, after: Option<u64>) -> String {
    format!("{:x}:{:x} {path}", before.unwrap_or_default(), after.unwrap_or_default())
}

impl Repo {
    /// All of them, oldest first.
    pub(crate) fn proposals(&self) -> Result<Vec<Proposal>> {
        ledger::read(&self.git.state(FILE)).map(|(proposals, _torn)| proposals)
    }

    /// Those that wait. A change to a file no longer does once it is committed or taken back.
    pub(crate) fn open_proposals(&self) -> Result<Vec<Proposal>> {
        let mut open = Vec::new();
        for proposal in self.proposals()?.into_iter().filter(|proposal| proposal.decided_by.is_none()) {
            if let Action::ChangeFile { path, content } = &proposal.action
                && (self.scar_file_hash(path)? != *content || self.committed_hash(path)? == *content)
            {
                continue;
            }
            open.push(proposal);
        }
        Ok(open)
    }

    fn change_proposals(&self, change: impl FnOnce(&mut Vec<Proposal>)) -> Result<()> {
        let _turn = files::lock(&self.git.state("proposals.lock"), Duration::from_secs(10));
        let mut all = self.proposals()?;
        change(&mut all);
        let lines: String = all.iter().map(|proposal| format!("{}\n", serde_json::json!(proposal))).collect();
        files::write(&self.git.state(FILE), lines)
    }

    /// It takes the place of one that waits for the same record.
    pub(crate) fn add_proposal(&self, record_id: &str, agent: &str, action: Action) -> Result<()> {
        let (record_id, agent) = (record_id.to_owned(), agent.to_owned());
        self.change_proposals(|all| {
            all.retain(|other| other.record_id != record_id || other.decided_by.is_some());
            all.push(Proposal { record_id, agent, date: self.timestamp(), action, decided_by: None });
        })
    }

    pub(crate) fn close_proposal(&self, proposal: &Proposal, person: &str) -> Result<()> {
        self.change_proposals(|all| {
            for own in all.iter_mut().filter(|own| *own == proposal) {
                own.decided_by = Some(person.to_owned());
            }
        })
    }

    pub(crate) fn note_overwritten(&self, version: &Overwritten) -> Result<()> {
        ledger::append(&self.git.state(OVERWRITTEN), version)
    }

    /// The commit with the person's version that an agent has replaced by this content.
    pub(crate) fn overwritten(&self, path: &str, content: Option<u64>) -> Result<Option<Oid>> {
        let (all, _torn) = ledger::read::<Overwritten>(&self.git.state(OVERWRITTEN))?;
        Ok(all
            .iter()
            .rfind(|version| version.path == path && version.by == content)
            .map(|version| version.commit))
    }

    /// The hash of a file in the working tree, if it is there.
    pub(crate) fn scar_file_hash(&self, path: &str) -> Result<Option<u64>> {
        Ok(self.present().text(path)?.as_deref().map(content_hash))
    }

    fn persons_versions(&self) -> Result<String> {
        Ok(files::read_if_exists(&self.git.state(PERSONS_VERSIONS), limits::INPUT)?.unwrap_or_default())
    }

    /// If a person acts, notes that a scar file is now as they want it, so that an agent may commit it.
    pub(crate) fn note_persons_version(&self, path: &str) -> Result<()> {
        if self.agent.is_some() {
            return Ok(());
        }
        let known = self.persons_versions()?;
        let others =
            known.lines().filter(|line| line.split_once(' ').is_some_and(|(_, other)| other != path));
        let own = version_line(path, self.committed_hash(path)?, self.scar_file_hash(path)?);
        files::write(
            &self.git.state(PERSONS_VERSIONS),
            Vec::from_iter(others.chain([own.as_str()])).join("\n"),
        )
    }

    fn committed_hash(&self, path: &str) -> Result<Option<u64>> {
        Ok(self.committed_text(path)?.as_deref().map(content_hash))
    }

    /// Whether a person has put this content in the place of what HEAD has.
    pub(crate) fn is_persons_version(&self, path: &str, content: Option<u64>) -> Result<bool> {
        self.is_persons_change(path, self.committed_hash(path)?, content)
    }

    /// A person's version is no leave to go back to it from a later one.
    pub(crate) fn is_persons_change(
        &self,
        path: &str,
        before: Option<u64>,
        after: Option<u64>,
    ) -> Result<bool> {
        Ok(self.persons_versions()?.lines().any(|line| line == version_line(path, before, after)))
    }
}
