//! The hooks that run once there are new commits, and bring records to them.

use std::collections::{BTreeMap, BTreeSet};

use super::{SOURCES, UNNAMED};
use crate::Result;
use crate::operations::carry::{Carried, Recovery, Rewrite};
use crate::protocol::format::message::{self};
use crate::protocol::oid::Oid;
use crate::repository::Repo;
use crate::repository::git::Byline;

impl Repo {
    /// `post-commit`: mirrors the new commit's records, and brings along those that belong to it.
    pub(crate) fn after_commit(&self) -> Result<Carried> {
        let Some(new) = self.git.reference("HEAD")? else { return Ok(Carried::default()) };
        let (objects, sources) = (self.git.objects(), self.git_file(SOURCES));
        let mut old: Vec<_> = sources.lines().filter_map(Oid::from_hex).collect();
        let _ = std::fs::remove_file(self.in_git_dir(SOURCES));
        let commit = objects.require(new)?;
        let (own, pending) = (message::read(&commit.message).blocks(), self.pending());
        if !pending.is_empty() && !self.is_rebasing() && (old.is_empty() || own.contains(&pending[0])) {
            let rest = pending
                .iter()
                .filter(|block| own.iter().all(|own| own.id() != block.id()))
                .cloned()
                .collect();
            let by = Byline { sign: self.policy.require_signed, ..self.git.byline("COMMITTER")? };
            self.write_notes(&BTreeMap::from([(new, rest)]), &by)?;
            self.change_pending(|blocks| blocks.retain(|block| !pending.contains(block)))?;
        }
        // A squash can be abandoned, and its list of commits then belongs to no commit.
        if !old.iter().any(|id| self.shares_paths(*id, &commit)) {
            old.clear();
        }
        if old.is_empty() && !self.is_rebasing() {
            old = self.redone(&commit)?;
        }
        if sources.trim() == UNNAMED {
            self.carry(&[Rewrite { old, new }])?;
            return Ok(self.recover("HEAD^!")?.carried);
        }
        if old.is_empty() && own.is_empty() {
            return Ok(Carried::default());
        }
        self.carry(&[Rewrite { old, new }])
    }

    /// `post-rewrite`: `pairs` are git's lines of an old and a new id.
    pub(crate) fn after_rewrite(&self, command: &str, pairs: &str) -> Result<Recovery> {
        let done = self.git_file("rebase-merge/done");
        let step = done.lines().last().and_then(|line| line.split(' ').next());
        if command == "amend" && step.is_some_and(|step| ["squash", "s", "fixup", "f"].contains(&step)) {
            // The end of the rebase reports this again, with all the commits that were folded.
            return Ok(Recovery::default());
        }
        let onto = ["rebase-merge/onto", "rebase-apply/onto"]
            .iter()
            .find_map(|name| Oid::from_hex(self.git_file(name).trim()));
        let mut rewrites: Vec<Rewrite> = Vec::new();
        for (old, new) in pairs.lines().filter_map(|line| {
            let mut ids = line.split(' ').map(Oid::from_hex);
            ids.next()?.zip(ids.next()?)
        }) {
            match rewrites.last_mut().filter(|rewrite| rewrite.new == new) {
                Some(rewrite) => rewrite.old.push(old),
                None => rewrites.push(Rewrite { old: vec![old], new }),
            }
        }
        // Git reports a skipped commit as rewritten into whatever came before it.
        rewrites.retain(|rewrite| Some(rewrite.new) != onto);
        let mut carried = self.carry(&rewrites)?;
        let from = self.git.reference("ORIG_HEAD")?.filter(|_| command == "rebase");
        let Some((from, onto)) = from.zip(onto) else {
            return Ok(Recovery { carried, ..Recovery::default() });
        };
        let recovery = self.after_update(&format!("{from}..{onto}"))?;
        carried.carried.extend(recovery.carried.carried);
        Ok(Recovery { carried, ..recovery })
    }

    /// `post-merge`, unless it was a squash, which has no commit yet.
    pub(crate) fn after_merge(&self) -> Result<Recovery> {
        let head = self.git.reference("HEAD")?.and_then(|id| self.git.objects().commit(id));
        let (Some(head), Some(from)) = (head, self.git.reference("ORIG_HEAD")?) else {
            return Ok(Recovery::default());
        };
        // A merge commit fires no `post-commit`.
        if head.parents.len() > 1
            && head.parents[0] == from
            && !message::read(&head.message).records.is_empty()
        {
            self.after_commit()?;
        }
        self.after_update(&format!("{from}..{}", head.id))
    }

    /// `post-applypatch`.
    pub(crate) fn after_patch(&self) -> Result<Recovery> {
        self.recover("HEAD^!").map(|recovery| Recovery { unsure: BTreeSet::new(), ..recovery })
    }

    /// Other people's commits have arrived.
    fn after_update(&self, range: &str) -> Result<Recovery> {
        self.git.remotes().iter().try_for_each(|remote| self.merge_notes(remote).map(drop))?;
        self.recover(range)
    }
}
