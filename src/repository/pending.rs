//! Records that wait for a commit. Each belongs to the work tree and the branch where it was written.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::git::Role;
use super::{Repo, files};
use crate::protocol::format::{jsonl, notes};
use crate::protocol::oid::Oid;
use crate::protocol::record::Block;
use crate::protocol::trust::Writer;
use crate::protocol::{limits, path, text};
use crate::{Error, Result};

const FILE: &str = "pending.jsonl";
/// Release 1 kept blocks here in the form of a note, and nothing of where they were written.
const BARE_FILE: &str = "pending";
/// How many uncommitted files are remembered to recognise a record's work by.
const MOST_FILES: usize = 100;
/// How far back a rename of the branch is looked for.
const RECENT_MOVES: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pending {
    pub block: Block,
    pub writer: Option<Writer>,
    /// The branch's full name or, on a detached HEAD, the commit. `None` fits any.
    pub line: Option<String>,
    /// The commit that was checked out.
    pub head: Option<Oid>,
    /// Whether it was written while a rebase stood still.
    pub during_rebase: bool,
    /// The files that had uncommitted changes, each with the hash of its content.
    pub work: BTreeMap<String, Option<u64>>,
}

impl Pending {
    /// Where it waits, in the user's terms.
    pub fn place(&self) -> &str {
        self.line.as_deref().map_or("this work tree", |line| line.trim_start_matches("refs/heads/"))
    }
}

impl Repo {
    /// What identifies the line of work that is checked out, even while it is being rebased.
    fn current_line(&self) -> Result<String> {
        let rebased = self.git.rebase_text("head-name")?;
        if rebased.starts_with("refs/") {
            return Ok(rebased.trim().to_owned());
        }
        let detached = self.git.head()?.map(|head| head.to_string());
        Ok(self.git.branch()?.or(detached).unwrap_or_default())
    }

    fn content_hash(&self, file: &str) -> Result<Option<u64>> {
        Ok(self.present().read(file)?.map(text::hash))
    }

    /// Makes a record wait for the next commit of the work at hand.
    pub(crate) fn add_pending(&self, block: Block) -> Result<()> {
        let changed = self.uncommitted()?.into_iter().map(|file| file.path);
        let changed = changed.filter(|file| !path::is_within(file, ".gitscars")).take(MOST_FILES);
        let pending = Pending {
            block,
            writer: Some(self.git.byline(Role::Author)?.writer),
            line: Some(self.current_line()?),
            head: self.git.head()?,
            during_rebase: self.git.is_rebasing(),
            work: changed.map(|file| Ok((file.clone(), self.content_hash(&file)?))).collect::<Result<_>>()?,
        };
        self.change_pending(|all| all.push(pending))
    }

    /// All that waits in this work tree, on any branch.
    pub(crate) fn all_pending(&self) -> Result<Vec<Pending>> {
        let read = |name| files::read_if_exists(&self.git.worktree_state(name), limits::INPUT);
        let bare = notes::read(&read(BARE_FILE)?.unwrap_or_default()).blocks();
        let mut all: Vec<_> = bare.into_iter().map(|block| Pending { block, ..Pending::default() }).collect();
        for line in jsonl::read(&read(FILE)?.unwrap_or_default()) {
            let file = self.git.worktree_state(FILE);
            let (_, pending) =
                line.map_err(|fault| Error::git(format!("read {}", file.display()), fault.to_string()))?;
            all.push(pending);
        }
        Ok(all)
    }

    /// What waits for the next commit here.
    pub(crate) fn pending(&self) -> Result<Vec<Pending>> {
        self.pending_for(&self.current_line()?)
    }

    /// What was waiting for a commit that has just been made on top of `parent`.
    pub(crate) fn pending_before(&self, parent: Option<Oid>) -> Result<Vec<Pending>> {
        let line = self.current_line()?;
        match parent.filter(|_| !line.starts_with("refs/")) {
            Some(parent) => self.pending_for(&parent.to_string()),
            None => self.pending_for(&line),
        }
    }

    fn pending_for(&self, line: &str) -> Result<Vec<Pending>> {
        let mut here = Vec::new();
        for pending in self.all_pending()? {
            let is_due = pending.during_rebase || !self.git.is_rebasing();
            if is_due && self.belongs_to(&pending, line)? {
                here.push(pending);
            }
        }
        Ok(here)
    }

    /// A record follows its branch through a rename, and its work to another branch, as when
    /// `git switch -c` comes between `record` and `commit`.
    fn belongs_to(&self, pending: &Pending, line: &str) -> Result<bool> {
        let Some(own) = pending.line.as_deref().filter(|own| *own != line) else { return Ok(true) };
        let rename = format!("Branch: renamed {own} to {line}");
        if self.git.reflog("HEAD", RECENT_MOVES)?.iter().any(|entry| entry.message == rename) {
            return Ok(true);
        }
        for (file, hash) in &pending.work {
            if self.content_hash(file)? != *hash {
                return Ok(false);
            }
        }
        self.is_committing_any(pending.work.keys())
    }

    /// Whether the commit that is being made, or was just made, changes one of these files.
    pub(crate) fn is_committing_any<'a>(&self, mut files: impl Iterator<Item = &'a String>) -> Result<bool> {
        let mut changed: Vec<_> = self
            .git
            .changed_files(None, super::git::Side::Staged)?
            .into_iter()
            .map(|file| file.path)
            .collect();
        if let Some(head) = self.git.head()?.filter(|_| changed.is_empty()) {
            let objects = self.git.objects();
            changed.extend(
                objects.require_changes(&objects.require(head)?)?.into_iter().map(|change| change.path),
            );
        }
        Ok(files.any(|file| changed.contains(file)))
    }

    pub(crate) fn change_pending(&self, change: impl FnOnce(&mut Vec<Pending>)) -> Result<()> {
        let _turn = files::lock(&self.git.worktree_state("pending.lock"), Duration::from_secs(10));
        let mut all = self.all_pending()?;
        change(&mut all);
        let lines: String = all.iter().map(|pending| format!("{}\n", serde_json::json!(pending))).collect();
        files::write(&self.git.worktree_state(FILE), lines)?;
        files::remove_if_exists(&self.git.worktree_state(BARE_FILE))
    }
}
