//! Declining a fix for the branch that is checked out.

use super::Records;
use crate::protocol::NewRecord;
use crate::protocol::record::Key;
use crate::repository::declines::{self, Declines};
use crate::repository::settings;
use crate::{Error, Result};

/// The record is anchored at so many of the fix's files.
const MOST_ANCHORS: usize = 5;

impl Records<'_> {
    /// Adds to a record that a fix of another branch is not to be picked onto the one that is checked out.
    /// Once that is written there, [`Gates::missing_from`](crate::gate::Gates::missing_from) leaves the fix out.
    pub fn declining(&self, record: NewRecord, fix: &str, reason: &str) -> Result<NewRecord> {
        let (repo, git, objects) = (self.repo, &self.repo.git, self.repo.git.objects());
        let (fix, head) = (objects.require(git.resolve(fix)?)?, objects.require(git.resolve("HEAD")?)?);
        let Some(own) = git.branch()? else {
            return Err(Error::invalid(
                "a fix is declined for a branch, and HEAD is on none",
                "switch to that branch",
            ));
        };
        let own = own.trim_start_matches("refs/heads/").to_owned();
        if git.is_ancestor(fix.id, head.id)? {
            let message = format!("{own} has {} already", fix.id.short());
            return Err(Error::invalid(message, "switch to the branch that is to do without it"));
        }
        let earlier = repo.read(|memory| Ok(Declines::of(memory)?.of_any([&fix])))?;
        if let Some(decline) = earlier.filter(|decline| decline.counts) {
            let message = format!("{} is declined already, by {}", fix.id.short(), decline.entry.id);
            return Err(Error::invalid(message, "to give another reason, retire that record first"));
        }
        // A branch that was cut from the fix's own may still track that.
        let has_fix = |name: &String| -> Result<bool> {
            Ok(!git.reached([fix.id], &declines::tips_named(git, name)?)?.is_empty())
        };
        let shared = declines::shared_name(git)?.unwrap_or_else(|| own.clone());
        let branch = if has_fix(&shared)? { own } else { shared };
        let mut record = record.ruling_out(&declines::alternative(fix.id, &branch), reason)?;
        let mut files = Vec::from_iter(objects.require_changes(&fix)?.into_iter().map(|change| change.path));
        files.retain(|file| objects.lookup(head.tree, file).is_some());
        let roles = settings::roles(repo.present());
        if files.iter().any(|file| roles.of(file).is_source) {
            files.retain(|file| roles.of(file).is_source);
        }
        for file in files.iter().take(MOST_ANCHORS) {
            record = record.with(Key::File, &git.top().join(file).to_string_lossy());
        }
        Ok(record)
    }

    /// The branch for which a record declines a fix, if it does.
    pub fn declined_for<'r>(&self, record: &'r NewRecord) -> Option<&'r str> {
        record.trailers().iter().find_map(|trailer| Some(declines::pick_ruled_out(&trailer.value)?.1))
    }
}
