//! A push that names a notes ref, as `git push --mirror` does. Git then sends all that the ref has ever held,
//! and a hook can only let that pass or stop it.

use std::collections::BTreeSet;

use super::audience::{BlocksByCommit, Share};
use crate::Result;
use crate::protocol::oid::Oid;
use crate::protocol::record::Block;
use crate::repository::Repo;
use crate::repository::git::Server;
use crate::repository::withdrawn::{Withdrawn, redacted};

impl Repo {
    /// Whether it takes notes from a server to move its notes ref from `old` to `new`. A mirror deletes a ref that
    /// is not here, and nobody has asked for that.
    pub(crate) fn loses_notes(&self, name: &str, old: Oid, new: Option<Oid>) -> Result<bool> {
        match new {
            Some(new) => Ok(self.git.objects().size(old).is_none() || !self.git.is_ancestor(old, new)?),
            None => Ok(self.git.reference(name)?.is_none()),
        }
    }

    /// The records that were written in the notes commits which `tips` lead to and `hidden` do not.
    fn ever_written(&self, tips: &[Oid], hidden: &[Oid]) -> Result<Vec<Block>> {
        let (objects, mut written) = (self.git.objects().with_cache(), Vec::new());
        for id in self.git.oldest_first(tips, hidden)? {
            for (_, blocks) in
                objects.added_blocks(&objects.require(id)?).map_err(|id| objects.failure(id))?
            {
                written.extend(blocks.into_iter().filter(Block::is_record));
            }
        }
        Ok(written)
    }

    /// The ids of the records in the history of these notes that are not for this server. `pushed` are the
    /// other tips that go with them.
    pub(crate) fn not_for(&self, server: &Server, notes: &[Oid], pushed: &[Oid]) -> Result<BTreeSet<String>> {
        let theirs = self.notes_of(server)?;
        let is_enrolled = self.is_enrolled(&server.address);
        let there: Vec<_> = theirs.iter().flatten().copied().collect();
        let written = self.ever_written(notes, &there)?;
        if written.is_empty() {
            return Ok(BTreeSet::new());
        }
        let mut has = Vec::from_iter(self.git.refs_of(server)?.into_values());
        has.extend(pushed);
        // Whoever names the ref means the notes on older commits too.
        let share = if is_enrolled { Share::All } else { Share::Own { tips: has.clone(), had: Vec::new() } };
        let due: BlocksByCommit = self.shared(self.all_lacking(&theirs)?, &has, &share)?;
        let withdrawn = Withdrawn::read(&self.git)?;
        let mut passed_on: Vec<_> = due.into_values().flatten().map(|block| redacted(&block)).collect();
        if is_enrolled {
            passed_on.extend(self.ever_written(&self.git.published_notes_tips()?, &there)?);
        }
        let mut allowed = self.ever_written(&there, &[])?;
        allowed.extend(passed_on.iter().filter_map(|block| withdrawn.left_of(block, &[])));

        let mut by_id = std::collections::HashMap::<_, Vec<_>>::new();
        allowed.iter().for_each(|block| by_id.entry(block.id()).or_default().push(block));
        let is_allowed = |block: &&Block| {
            by_id.get(&block.id()).is_some_and(|all| all.iter().any(|it| it.includes(block)))
        };
        Ok(written.iter().filter(|block| !is_allowed(block)).map(Block::id).collect())
    }
}
