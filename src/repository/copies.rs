//! Which commits of other branches a branch has: as ancestors, or as copies under other ids.

use std::collections::{HashMap, HashSet};

use super::git::{Commit, Git, Objects};
use crate::Result;
use crate::analysis::precedent::references;
use crate::protocol::format::message;
use crate::protocol::format::revert::Graph;
use crate::protocol::oid::Oid;

/// A shorter title, such as "Fix typo", is the same commit only if it has the same author and time.
const TELLING_TITLE: usize = 16;

/// What some commits are copies of.
#[derive(Default)]
pub struct Copies {
    picked: HashSet<Oid>,
    /// With the times at which each was authored.
    titles: HashMap<String, Vec<i64>>,
}

impl Copies {
    /// A copy that a later one of them reverts counts for nothing.
    pub fn among(objects: &Objects, commits: &[Commit]) -> Self {
        let (mut copies, mut reverted) = (Self::default(), HashSet::new());
        for commit in commits {
            if reverted.contains(&commit.id) {
                continue;
            }
            reverted.extend(objects.reverted_by(commit));
            copies.add(objects, commit);
        }
        copies
    }

    pub fn add(&mut self, objects: &Objects, commit: &Commit) {
        self.picked.extend(references::picked_from(&commit.message).filter_map(|id| objects.expand(id)));
        self.picked.extend(message::squashed_commits(&commit.message).into_iter().map(|(id, _)| id));
        for title in references::titles(&commit.message) {
            self.titles.entry(title).or_default().push(commit.author_time);
        }
    }

    pub fn include(&self, commit: &Commit) -> bool {
        let title = references::title(message::subject(&commit.message));
        let is_same =
            |times: &Vec<i64>| title.chars().count() >= TELLING_TITLE || times.contains(&commit.author_time);
        self.picked.contains(&commit.id) || self.titles.get(&title).is_some_and(is_same)
    }
}

impl Git {
    /// The commits that `tips` lead to and `hidden` do not, newest first.
    pub fn commits(&self, objects: &Objects, tips: &[Oid], hidden: &[Oid]) -> Result<Vec<Commit>> {
        self.newest(tips, hidden, usize::MAX)?.into_iter().map(|id| objects.require(id)).collect()
    }
}

impl Objects {
    /// The commits that one reverts, or holds to blame.
    pub fn culprits(&self, commit: &Commit) -> Vec<Commit> {
        let blamed = references::blamed(&commit.message);
        let mut ids = self.reverted_by(commit);
        ids.extend(blamed.iter().filter_map(|digits| self.expand(digits)));
        let mut seen = HashSet::new();
        ids.into_iter().filter(|id| seen.insert(*id)).filter_map(|id| self.commit(id)).collect()
    }
}
