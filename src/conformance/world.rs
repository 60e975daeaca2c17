//! The history that a case describes, as a timeline in memory or as a real repository.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Deserialize;

use crate::protocol::format::{jsonl, scar};
use crate::protocol::oid::Oid;
use crate::protocol::trust::Writer;
use crate::protocol::{Authored, Policy, Timeline, TimelineCommit};
use crate::repository::git::{Scratch, ScratchCommit};
use crate::{Error, Repo, Result};

/// Who makes the commits that a case only implies. No policy trusts them.
const BYSTANDER: &str = "bystander@example.invalid";

#[derive(Deserialize)]
pub struct World {
    #[serde(default)]
    pub at: DateTime<Utc>,
    #[serde(default)]
    pub policy: Policy,
    /// Parents first. All are reachable.
    #[serde(default)]
    commits: Vec<CaseCommit>,
    #[serde(default)]
    files: Vec<Text>,
    /// The content of `scars.jsonl`.
    #[serde(default)]
    lines: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct CaseCommit {
    id: String,
    /// Without this, its parent is the commit before it.
    parents: Option<Vec<String>>,
    /// Without this, it is a day after the commit before it.
    time: Option<DateTime<Utc>>,
    #[serde(flatten)]
    message: Text,
    notes: Vec<Text>,
    /// The files that it writes, or with `None` deletes.
    writes: BTreeMap<String, Option<String>>,
    /// The commit that its message says it reverts.
    reverts: Option<String>,
    /// Whether its change is the inverse of that commit's.
    undoes: bool,
    /// Short for a last commit that reverts and undoes this one.
    reverted: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Text {
    pub text: String,
    pub author: String,
    signer: Option<String>,
}

impl Text {
    pub fn uncommitted(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    fn authored(&self) -> Authored {
        Authored { signer: self.signer.clone(), ..Authored::new(&self.text, &self.author) }
    }
}

/// The ids that a case's commits have been given.
#[derive(Default)]
struct Names(BTreeMap<String, Oid>);

impl Names {
    fn of(&self, name: &str) -> Result<Oid> {
        let unknown =
            || Error::invalid(format!("no earlier commit is called `{name}`"), "list parents first");
        self.0.get(name).copied().ok_or_else(unknown)
    }

    fn parents(&self, commit: &CaseCommit) -> Result<Vec<Oid>> {
        commit.parents.iter().flatten().map(|name| self.of(name)).collect()
    }

    fn message(&self, commit: &CaseCommit) -> Result<String> {
        let Some(target) = &commit.reverts else { return Ok(commit.message.text.clone()) };
        let (subject, rest) = commit.message.text.split_once('\n').unwrap_or((&commit.message.text, ""));
        Ok(format!("{subject}\n\nThis reverts commit {}.\n{rest}", self.of(target)?))
    }
}

impl World {
    pub fn of_files(files: Vec<Text>) -> Self {
        Self {
            at: DateTime::UNIX_EPOCH,
            policy: Policy::default(),
            commits: Vec::new(),
            files,
            lines: String::new(),
        }
    }

    pub fn has_commits(&self) -> bool {
        !self.commits.is_empty()
    }

    /// The commits with all that they leave out filled in.
    fn spelt_out(&self) -> Vec<CaseCommit> {
        let revert = |target: &CaseCommit| CaseCommit {
            id: format!("~{}", target.id),
            parents: Some(vec![target.id.clone()]),
            message: Text { text: "Revert\n".into(), author: BYSTANDER.into(), signer: None },
            reverts: Some(target.id.clone()),
            undoes: true,
            ..CaseCommit::default()
        };
        let reverts = self.commits.iter().filter(|commit| commit.reverted).map(revert);
        let mut all: Vec<CaseCommit> = Vec::new();
        for mut commit in self.commits.iter().cloned().chain(reverts) {
            let previous = all.last();
            commit
                .parents
                .get_or_insert_with(|| Vec::from_iter(previous.map(|previous| previous.id.clone())));
            let last_time = previous.and_then(|previous| previous.time).unwrap_or_default();
            commit.time.get_or_insert(last_time + chrono::Days::new(1));
            all.push(commit);
        }
        all
    }

    pub fn timeline(&self) -> Result<Timeline> {
        let (mut timeline, mut names) = (Timeline::default(), Names::default());
        for commit in self.spelt_out() {
            // Ids break ties, so they sort as the names do.
            let hex: String =
                commit.id.bytes().chain([0; 32]).take(32).map(|byte| format!("{byte:02x}")).collect();
            let id = Oid::of_digest(&hex);
            timeline.add_commit(TimelineCommit {
                id,
                parents: names.parents(&commit)?,
                time: commit.time.unwrap_or_default(),
                message: Authored { text: names.message(&commit)?, ..commit.message.authored() },
                notes: commit.notes.iter().map(Text::authored).collect(),
                undoes: commit
                    .reverts
                    .as_ref()
                    .filter(|_| commit.undoes)
                    .map(|name| names.of(name))
                    .transpose()?,
            });
            names.0.insert(commit.id, id);
        }
        for file in &self.files {
            // One that is unreadable declares nothing, and the others are still served.
            let _ = timeline.add_scar_file(file.authored());
        }
        timeline.add_scar_lines(&self.lines);
        Ok(timeline)
    }

    /// Answers a question from a real repository with this history. Nothing in it is signed.
    pub fn in_git<T>(&self, ask: impl FnOnce(&Repo) -> Result<T>) -> Result<T> {
        let (scratch, mut names) = (Scratch::new()?, Names::default());
        for commit in self.spelt_out() {
            let time = commit.time.unwrap_or_default().timestamp();
            let id = scratch.commit(&ScratchCommit {
                parents: names.parents(&commit)?,
                author: Writer::parse(&commit.message.author),
                time,
                message: names.message(&commit)?,
                writes: changes_of(&commit),
            })?;
            for (note, time) in commit.notes.iter().zip(time + 1..) {
                scratch.add_note(id, &note.text, Writer::parse(&note.author), time)?;
            }
            names.0.insert(commit.id, id);
        }
        let mut loose =
            BTreeMap::from([(format!("{}/{}", jsonl::DIRECTORY, jsonl::SCARS), self.lines.clone())]);
        for (number, file) in self.files.iter().enumerate() {
            let path = format!("{}/{number}.md", scar::DIRECTORY);
            if file.author.is_empty() {
                loose.insert(path, file.text.clone());
                continue;
            }
            let writes = BTreeMap::from([(path, Some(file.text.clone()))]);
            scratch.commit(&ScratchCommit {
                author: Writer::parse(&file.author),
                writes,
                ..ScratchCommit::default()
            })?;
        }
        scratch.check_out(Writer::parse(BYSTANDER), &loose)?;
        let at = self.at;
        ask(&Repo::options().trust(self.policy.clone()).clock(move || at).open(scratch.path())?)
    }
}

/// A commit that names no files adds one of its own, which a commit that undoes it deletes.
fn changes_of(commit: &CaseCommit) -> BTreeMap<String, Option<String>> {
    match &commit.reverts {
        _ if !commit.writes.is_empty() => commit.writes.clone(),
        Some(target) if commit.undoes => BTreeMap::from([(target.clone(), None)]),
        _ => BTreeMap::from([(commit.id.clone(), Some(format!("{}\n", commit.id)))]),
    }
}
