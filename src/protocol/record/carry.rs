//! Which records go along when commits are rewritten, and as whose words.

use std::collections::BTreeSet;

use super::{Block, Key};
use crate::protocol::{path, words};

/// Past this many paths, a carried record names their directories instead.
const MOST_PATHS: usize = 200;
/// The share of keywords from which a new record is taken for a correction of one that is gone.
const CORRECTION: f64 = 0.5;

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
        self.own && !self.recovered && self.block.provenance() != "inherited"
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

/// What to write on `new`, which replaces `old` (oldest first). With `new` as its own only source,
/// this is the mirror of its message. `folded` says that `new` holds more than one change.
pub fn plan(old: &[Holder], new: &Holder, folded: bool) -> Plan {
    let before = || old.iter().flat_map(Holder::message);
    let unchanged = |held: &Held| before().any(|was| was.says(&held.block) && held.says(&was.block));
    let edited: Vec<_> = new.message().filter(|held| !unchanged(held)).map(|held| &held.block).collect();
    let keywords = |block: &Block| words::keywords(&block.advice().collect::<Vec<_>>().join("\n"));
    let is_new =
        |block: &Block| old.iter().flat_map(|holder| &holder.held).all(|was| was.block.id() != block.id());
    let mut plan = Plan::default();
    for source in old {
        let mut held: Vec<_> = source.held.iter().collect();
        held.sort_by_key(|held| !held.is_first_hand());
        for held in held {
            let id = held.block.id();
            // A note that only mirrors the old message shares its fate.
            if source.message().any(|original| original.says(&held.block)) {
                let gone = new.message().all(|kept| kept.block.id() != id);
                let alike = |block: &&Block| {
                    is_new(block) && words::jaccard(&keywords(block), &keywords(&held.block)) >= CORRECTION
                };
                if gone && edited.iter().any(alike) {
                    plan.replaced.insert(id);
                    continue;
                } else if edited.iter().any(|block| block.id() == id) {
                    continue;
                }
            }
            let copy = copy(held, source, new, folded);
            let covers = |block: &Block| {
                let paths: BTreeSet<_> = block.all(Key::CarriedPath).collect();
                block.id() == id
                    && block.includes(&copy)
                    && copy.all(Key::CarriedPath).all(|path| paths.contains(path))
            };
            let noted = new
                .held
                .iter()
                .filter(|there| !there.in_message && (there.is_first_hand() || !held.is_first_hand()));
            if !noted.map(|there| &there.block).chain(&plan.notes).any(covers) {
                plan.rescued.extend(new.held.iter().all(|there| !there.says(&copy)).then_some(id));
                plan.notes.push(copy);
            }
        }
    }
    plan
}

fn copy(held: &Held, source: &Holder, new: &Holder, folded: bool) -> Block {
    let id = held.block.id();
    let mut paths = source.carried_paths(&id);
    if paths.is_empty() && folded && source.paths != new.paths && !held.block.has(Key::File) {
        paths = source.paths.clone();
    }
    while paths.len() > MOST_PATHS {
        let deepest = paths.iter().map(|path| path.matches('/').count()).max().unwrap_or(0);
        let widen = |path: &String| {
            if path.matches('/').count() == deepest { path::parent(path).into() } else { path.clone() }
        };
        paths = Vec::from_iter(paths.iter().map(widen).collect::<BTreeSet<String>>());
    }
    let block = held.block.with(Key::RecordId, [id]).with(Key::CarriedPath, paths);
    if held.is_first_hand() || block.provenance() == "inherited" {
        block
    } else {
        block.with(Key::Provenance, [format!("inherited {}", source.commit)])
    }
}
