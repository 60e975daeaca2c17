//! Finding the commits that are new to the index, and numbering them.

use std::collections::{BTreeMap, HashMap};

use super::{Index, Tips};
use crate::protocol::oid::Oid;
use crate::repository::git::{Commit, Objects};

/// A commit that is new to the index.
pub struct Job {
    pub commit: Commit,
    /// The tree to compare it with: none for a root, and an error where the parent is not here.
    pub base: Result<Option<Oid>, ()>,
}

/// A new commit's place in the history.
struct Node {
    tree: Oid,
    /// The parents that are here.
    parents: Vec<Oid>,
    is_cut_off: bool,
}

impl Index {
    /// Hands each new commit to `found` as soon as it is read, and numbers them all at the end.
    /// `found` says whether to go on. The newest come first, as they do in a pack.
    pub(super) fn walk(
        &mut self,
        objects: &Objects,
        head: Oid,
        tips: &Tips,
        mut found: impl FnMut(Job) -> bool,
    ) {
        let node = |commit: &Commit| Node { tree: commit.tree, parents: Vec::new(), is_cut_off: false };
        let mut open = BTreeMap::from_iter(objects.commit(head).map(|commit| ((commit.time, head), commit)));
        let mut nodes: HashMap<_, _> = open.values().map(|commit| (commit.id, node(commit))).collect();
        while let Some((_, commit)) = open.pop_last() {
            let mut parents = Vec::new();
            for &id in commit.parents.iter().filter(|_| !tips.shallow.contains(&commit.id)) {
                if !nodes.contains_key(&id) && self.number(id).is_none() {
                    let Some(parent) = objects.commit(id) else {
                        self.meta.missing.insert(id);
                        continue;
                    };
                    nodes.insert(id, node(&parent));
                    open.insert((parent.time, id), parent);
                }
                parents.push(id);
            }
            let tree_of =
                |id: &Oid| nodes.get(id).map(|n| n.tree).or_else(|| Some(objects.commit(*id)?.tree));
            let base = commit
                .parents
                .first()
                .map(|id| parents.contains(id).then(|| tree_of(id)).flatten().ok_or(()));
            let (base, is_cut_off) = (base.transpose(), parents.len() < commit.parents.len());
            nodes.insert(commit.id, Node { tree: commit.tree, parents, is_cut_off });
            if !found(Job { commit, base }) {
                self.is_cancelled = true;
                return;
            }
        }
        self.number_parents_first(head, nodes);
    }

    fn number_parents_first(&mut self, head: Oid, mut nodes: HashMap<Oid, Node>) {
        let mut stack = Vec::from_iter(nodes.remove(&head).map(|node| (head, node, 0)));
        while let Some((id, node, visited)) = stack.last_mut() {
            if let Some(&parent) = node.parents.get(*visited) {
                *visited += 1;
                stack.extend(nodes.remove(&parent).map(|node| (parent, node, 0)));
                continue;
            }
            let number = self.meta.next_number;
            let parents: Vec<_> = node.parents.iter().filter_map(|id| self.number(*id)).collect();
            self.meta.cut_off.extend(node.is_cut_off.then_some(number));
            self.place(*id, number, &parents);
            self.meta.next_number += 1;
            stack.pop();
        }
    }
}
