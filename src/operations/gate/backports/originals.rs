//! The other branch has a fix more than once where it has merged a release branch.

use std::collections::HashMap;

use super::branch::Branch;
use crate::protocol::oid::Oid;
use crate::repository::copies::Copies;
use crate::repository::git::Commit;

/// Each change as its original and then its copies, in the order of the originals.
pub fn with_copies<'m>(branch: &Branch<'m>, fixes: impl Iterator<Item = &'m Commit>) -> Vec<Vec<&'m Commit>> {
    let (objects, mut fixes) = (branch.objects, Vec::from_iter(fixes.enumerate()));
    fixes.sort_by_cached_key(|(_, commit)| (objects.origins(commit).len(), commit.time));
    let (mut seen, mut change_of) = (Copies::new(objects), HashMap::new());
    let mut changes: Vec<(usize, Vec<_>)> = Vec::new();
    for (position, commit) in fixes {
        let is_beside = |other: Oid| !branch.descends(commit.id, other) && !branch.descends(other, commit.id);
        let original = seen.find(commit, |other| is_beside(other.id)).filter(|other| is_beside(*other));
        let change = original.map_or(changes.len(), |original| change_of[&original]);
        match changes.get_mut(change) {
            Some((_, commits)) => commits.push(commit),
            None => changes.push((position, vec![commit])),
        }
        change_of.insert(commit.id, change);
        seen.add(commit);
    }
    changes.sort_by_key(|(position, _)| *position);
    changes.into_iter().map(|(_, commits)| commits).collect()
}
