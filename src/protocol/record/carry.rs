//! Which records go along when commits are rewritten, and as whose words. `spec/carrying.md` has
//! the rules, under the same numbers.

use std::collections::BTreeSet;

use super::{Block, Key};
use crate::protocol::path;

/// Past this many paths, a carried record names their directories instead.
const MOST_PATHS: usize = 200;

/// A block on a commit.
#[derive(Clone, Debug)]
pub struct Held {
    pub block: Block,
    pub in_message: bool,
    pub recovered: bool,
    /// Whether the person who is carrying it wrote it.
    pub own: bool,
}

/// A commit as carrying sees it.
#[derive(Clone, Debug, Default)]
pub struct Holder {
    pub commit: String,
    pub paths: Vec<String>,
    /// The files that it renamed: their old names and their new ones.
    pub renames: Vec<(String, String)>,
    /// Those in its message, then those in its notes.
    pub held: Vec<Held>,
}

#[derive(Debug, Default)]
pub struct Plan {
    /// The blocks to add to the new commit's note.
    pub notes: Vec<Block>,
    /// The ids among them that the new commit would otherwise not have.
    pub rescued: BTreeSet<String>,
    /// The ids that were left behind because the new message has a corrected record instead.
    pub replaced: BTreeSet<String>,
}

impl Held {
    /// Whether a copy may keep its provenance. Nobody is known to have written a recovered block.
    fn is_first_hand(&self) -> bool {
        self.own && !self.recovered && !self.block.is_inherited()
    }

    /// Whether it is this record, with all of this content.
    pub fn says(&self, block: &Block) -> bool {
        self.block.id() == block.id() && self.block.includes(block)
    }
}

impl Holder {
    fn message(&self) -> impl Iterator<Item = &Held> {
        self.held.iter().filter(|held| held.in_message)
    }

    /// The paths that a record was carried here with.
    fn carried_paths(&self, id: &str) -> Vec<String> {
        let copies = self.held.iter().filter(|held| held.block.id() == id);
        copies.flat_map(|held| held.block.all(Key::CarriedPath)).map(str::to_owned).collect()
    }
}

/// Commits, and the one that replaces them.
pub struct Replacement<'a> {
    /// Oldest first.
    pub old: &'a [Holder],
    pub new: &'a Holder,
    /// Whether a block under a new id says much the same as one that is gone.
    pub is_rewording: fn(&Block, &Block) -> bool,
}

enum Correction {
    /// The new message has the id, with other content.
    SameId,
    /// The new message has a record with much the same words instead.
    NewId,
}

impl Replacement<'_> {
    /// What to write on the new commit.
    pub fn plan(&self) -> Plan {
        let edited = self.edited_blocks();
        let mut plan = Plan::default();
        for (position, source) in self.old.iter().enumerate() {
            let mut first_hand_first: Vec<_> = source.held.iter().collect();
            first_hand_first.sort_by_key(|held| !held.is_first_hand());
            for held in first_hand_first {
                match self.correction(held, source, &edited) {
                    Some(Correction::SameId) => {}
                    Some(Correction::NewId) => plan.replaced.extend([held.block.id()]),
                    None => self.add_copy(held, position, &mut plan),
                }
            }
        }
        plan
    }

    /// The blocks of the new message that no old message had.
    fn edited_blocks(&self) -> Vec<&Block> {
        let is_unchanged = |held: &Held| {
            let mut before = self.old.iter().flat_map(Holder::message);
            before.any(|was| was.says(&held.block) && held.says(&was.block))
        };
        self.new.message().filter(|held| !is_unchanged(held)).map(|held| &held.block).collect()
    }

    /// Rule 1. A note that only mirrors the old message shares its fate.
    fn correction(&self, held: &Held, source: &Holder, edited: &[&Block]) -> Option<Correction> {
        if !source.message().any(|original| original.says(&held.block)) {
            return None;
        }
        let id = held.block.id();
        if edited.iter().any(|block| block.id() == id) {
            return Some(Correction::SameId);
        }
        let is_gone = self.new.message().all(|kept| kept.block.id() != id);
        let has_new_id =
            |block: &Block| self.old.iter().flat_map(|old| &old.held).all(|was| was.block.id() != block.id());
        let is_reworded =
            edited.iter().any(|block| has_new_id(block) && (self.is_rewording)(block, &held.block));
        (is_gone && is_reworded).then_some(Correction::NewId)
    }

    fn add_copy(&self, held: &Held, position: usize, plan: &mut Plan) {
        let copy = self.copy(held, position);
        if self.is_redundant(&copy, held, plan) {
            return;
        }
        if !self.new.held.iter().any(|there| there.says(&held.block)) {
            plan.rescued.insert(copy.id());
        }
        plan.notes.push(copy);
    }

    /// Rules 2 to 5, for a block of the old commit at this position.
    fn copy(&self, held: &Held, position: usize) -> Block {
        let (source, later) = (&self.old[position], &self.old[position + 1..]);
        let id = held.block.id();
        let mut paths = source.carried_paths(&id);
        let is_folded = self.old.len() > 1;
        if paths.is_empty() && is_folded && source.paths != self.new.paths && !held.block.has(Key::File) {
            paths.clone_from(&source.paths);
        }
        let paths = within_limit(paths.iter().map(|path| last_name(path, later)).collect());
        let anchors = held.block.all(Key::File).map(|anchor| last_name(anchor, later));

        // The paths of an earlier squash give way to their last names.
        let others = held.block.trailers().iter().filter(|trailer| trailer.known() != Some(Key::CarriedPath));
        let mut copy = Block::new(others)
            .with(Key::RecordId, [id])
            .with(Key::CarriedPath, paths)
            .with(Key::File, anchors);
        if !held.is_first_hand() && !copy.is_inherited() {
            copy = copy.with(Key::Provenance, [format!("inherited {}", source.commit)]);
        }
        copy
    }

    /// Rule 6.
    fn is_redundant(&self, copy: &Block, held: &Held, plan: &Plan) -> bool {
        let covers = |block: &Block| {
            let paths: BTreeSet<_> = block.all(Key::CarriedPath).collect();
            block.id() == copy.id()
                && block.includes(copy)
                && copy.all(Key::CarriedPath).all(|path| paths.contains(path))
        };
        let is_as_good =
            |there: &&Held| !there.in_message && (there.is_first_hand() || !held.is_first_hand());
        let noted = self.new.held.iter().filter(is_as_good).map(|there| &there.block);
        noted.chain(&plan.notes).any(covers)
    }
}

/// The blocks that copy a commit's message into its notes.
pub fn mirror(commit: &Holder) -> Vec<Block> {
    let message = Holder { held: commit.message().cloned().collect(), ..commit.clone() };
    Replacement { old: &[message], new: commit, is_rewording: |_, _| false }.plan().notes
}

/// The name that a file has after these commits. A rename inside a squash leaves no other trace.
fn last_name(path: &str, later: &[Holder]) -> String {
    let mut name = path;
    for commit in later {
        if let Some((_, new)) = commit.renames.iter().find(|(old, _)| old == name) {
            name = new;
        }
    }
    name.to_owned()
}

/// The paths, with the deepest giving way to their directories until few enough are left.
fn within_limit(mut paths: Vec<String>) -> Vec<String> {
    let depth = |path: &String| path.matches('/').count();
    while paths.len() > MOST_PATHS {
        let deepest = paths.iter().map(depth).max().unwrap_or(0);
        let widen =
            |path: &String| if depth(path) == deepest { path::parent(path).into() } else { path.clone() };
        paths = Vec::from_iter(paths.iter().map(widen).collect::<BTreeSet<String>>());
    }
    paths
}
