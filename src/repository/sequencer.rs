//! What git is in the middle of, as the files in its directory tell.

use std::path::PathBuf;

use super::files;
use super::git::Git;
use crate::Result;
use crate::protocol::format::revert::Graph;
use crate::protocol::limits;
use crate::protocol::oid::Oid;

impl Git {
    pub fn has_file(&self, name: &str) -> bool {
        self.git_dir.join(name).exists()
    }

    /// The text of a file in the git directory, which is empty if there is none.
    pub fn file_text(&self, name: &str) -> Result<String> {
        Ok(files::read_if_exists(&self.git_dir.join(name), limits::INPUT)?.unwrap_or_default())
    }

    /// The commit that git means by an id in one of these files. Where the user gave an annotated tag, git writes
    /// the id of the tag, so every id that is read here is peeled.
    fn commit_in(&self, digits: &str) -> Option<Oid> {
        let objects = self.objects();
        objects.expand(digits.trim()).map(|id| objects.peeled(id))
    }

    /// The commit in `ORIG_HEAD`, `CHERRY_PICK_HEAD` or the like.
    pub fn marked(&self, name: &str) -> Result<Option<Oid>> {
        Ok(self.reference(name)?.and_then(|id| self.commit_in(&id.to_string())))
    }

    /// The folder of the rebase that is under way. Git removes it when the rebase ends or is aborted.
    pub fn rebase_folder(&self) -> Option<PathBuf> {
        if self.has_file("rebase-merge") {
            Some(self.git_dir.join("rebase-merge"))
        } else {
            self.has_file("rebase-apply/rebasing").then(|| self.git_dir.join("rebase-apply"))
        }
    }

    pub fn is_rebasing(&self) -> bool {
        self.rebase_folder().is_some()
    }

    /// The text of one of the rebase's files, which is empty if there is none.
    pub fn rebase_text(&self, name: &str) -> Result<String> {
        let text =
            self.rebase_folder().map(|folder| files::read_if_exists(&folder.join(name), limits::INPUT));
        Ok(text.transpose()?.flatten().unwrap_or_default())
    }

    /// The commit that one of the rebase's files names, such as `onto`.
    pub fn rebase_commit(&self, name: &str) -> Result<Option<Oid>> {
        Ok(self.commit_in(&self.rebase_text(name)?))
    }

    /// The commits that git offered to pick, oldest first, whatever was then done with its list.
    pub fn commits_planned_for_rebase(&self) -> Result<Vec<Oid>> {
        let picked = |line: &str| self.commit_in(line.split(' ').nth(1).filter(|_| !line.starts_with('#'))?);
        Ok(self.rebase_text("git-rebase-todo.backup")?.lines().filter_map(picked).collect())
    }

    /// The verb of the rebase's latest step, and the commit that it names.
    fn rebase_step(&self) -> Result<(String, Option<Oid>)> {
        let done = self.rebase_text("done")?;
        let mut words = done.lines().last().unwrap_or_default().split(' ');
        let verb = words.next().unwrap_or_default().to_owned();
        Ok((verb, words.find(|word| !word.starts_with('-')).and_then(|id| self.commit_in(id))))
    }

    /// The commit that the rebase is repeating at this moment.
    pub fn commit_being_replayed(&self) -> Result<Option<Oid>> {
        Ok(self.rebase_step()?.1.or(self.rebase_commit("original-commit")?))
    }

    /// The commit that the rebase is squashing into the one before it at this moment.
    pub fn commit_being_folded(&self) -> Result<Option<Oid>> {
        let (verb, commit) = self.rebase_step()?;
        Ok(commit.filter(|_| ["squash", "s", "fixup", "f"].contains(&verb.as_str())))
    }

    /// The commits that the merge under way brings in.
    pub fn merge_heads(&self) -> Result<Vec<Oid>> {
        Ok(self.file_text("MERGE_HEAD")?.lines().filter_map(|line| self.commit_in(line)).collect())
    }

    /// The commits that the run of picks under way has still to take.
    pub fn picks_to_come(&self) -> Result<Vec<Oid>> {
        let picked = |step: &str| self.commit_in(step.strip_prefix("pick ")?.split(' ').next()?);
        Ok(self.file_text("sequencer/todo")?.lines().filter_map(picked).collect())
    }
}
