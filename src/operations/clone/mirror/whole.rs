//! A push that names a notes ref, as `git push --mirror` does. Git then sends all that the ref has ever held,
//! and a hook can only let that pass or stop it.

use std::collections::BTreeSet;

use super::audience::{BlocksByCommit, Share};
use crate::Result;
use crate::protocol::oid::Oid;
use crate::protocol::record::Block;
use crate::repository::Repo;
use crate::repository::git::{Server, missing};
use crate::repository::withdrawn::{Withdrawn, redacted};

impl Repo {
    /// The records that were written in the notes commits which `tips` lead to and `hidden` do not.
    fn ever_written(&self, tips: &[Oid], hidden: &[Oid]) -> Result<Vec<Block>> {
        let (objects, mut written) = (self.git.objects().with_cache(), Vec::new());
        for id in self.git.oldest_first(tips, hidden)? {
            for (_, blocks) in objects.added_blocks(&objects.require(id)?).map_err(missing)? {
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
        let mut known: Vec<_> = theirs.iter().flatten().copied().collect();
        if is_enrolled {
            known.extend(self.git.published_notes_tips()?);
        }
        let written = self.ever_written(notes, &known)?;
        if written.is_empty() {
            return Ok(BTreeSet::new());
        }
        let mut has = Vec::from_iter(self.git.refs_of(server)?.into_values());
        has.extend(pushed);
        // Whoever names the ref means the notes on older commits too.
        let share = if is_enrolled { Share::All } else { Share::Own { tips: has.clone(), had: Vec::new() } };
        let due: BlocksByCommit = self.shared(self.all_lacking(&theirs)?, &has, &share)?;
        let withdrawn = Withdrawn::read(&self.git)?;
        let mut allowed = self.ever_written(&known, &[])?;
        allowed.extend(
            due.values().flatten().filter_map(|block| withdrawn.left_of(block, &[])).map(|it| redacted(&it)),
        );

        let mut by_id = std::collections::HashMap::<_, Vec<_>>::new();
        allowed.iter().for_each(|block| by_id.entry(block.id()).or_default().push(block));
        let is_allowed = |block: &&Block| {
            by_id.get(&block.id()).is_some_and(|all| all.iter().any(|it| it.includes(block)))
        };
        Ok(written.iter().filter(|block| !is_allowed(block)).map(Block::id).collect())
    }
}
