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
    /// Whether it is an `amend!` commit, whose message takes the place of the one that it is folded into.
    pub amends_message: bool,
}

#[derive(Debug, Default)]
pub struct Plan {
    /// The blocks to add to the new commit's note.
    pub notes: Vec<Block>,
    /// The ids among them that the new commit would otherwise not have.
    pub rescued: BTreeSet<String>,
    /// The ids that were left behind because the user has taken them out of the message, or has written
    /// a corrected record under another id.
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
    /// Whether the new message was made by editing the old ones, so that what it lacks was taken out.
    pub is_edited: bool,
    /// Whether a block under a new id says much the same as one that is gone.
    pub is_rewording: fn(&Block, &Block) -> bool,
}

impl Replacement<'_> {
    /// What to write on the new commit.
    pub fn plan(&self) -> Plan {
        let mut plan = Plan::default();
        for (position, source) in self.old.iter().enumerate() {
            let mut first_hand_first: Vec<_> = source.held.iter().collect();
            first_hand_first.sort_by_key(|held| !held.is_first_hand());
            for held in first_hand_first {
                let id = held.block.id();
                if !self.is_taken_back(held, position) {
                    self.add_copy(held, position, &mut plan);
                } else if let Some(corrected) = self.new.message().find(|kept| kept.block.id() == id) {
                    // The correction is about the same files, and not about all that a squash changes.
                    if self.copy(corrected, position).has(Key::CarriedPath) {
                        self.add_copy(corrected, position, &mut plan);
                    }
                } else {
                    plan.replaced.insert(id);
                }
            }
        }
        plan
    }

    /// Rule 1, for a block of the old commit at this position.
    fn is_taken_back(&self, held: &Held, position: usize) -> bool {
        let (source, id) = (&self.old[position], held.block.id());
        if self.new.message().any(|kept| kept.says(&held.block) && held.says(&kept.block)) {
            return false;
        }
        let corrections = self.corrections(held, position);
        let is_restated = corrections.iter().any(|block| block.id() == id);
        // A note that only mirrors the old message shares its fate.
        if !source.message().any(|original| original.says(&held.block)) {
            let is_only_form = source.message().all(|original| original.block.id() != id);
            let is_kept = self.new.message().any(|kept| kept.says(&held.block));
            let is_overtaken =
                corrections.iter().any(|block| block.id() == id && overtakes(block, &held.block));
            return held.own && (is_overtaken || (is_restated && is_only_form && !is_kept));
        }
        if self.new.message().any(|kept| kept.block.id() == id) {
            return is_restated;
        }
        let has_new_id =
            |block: &Block| self.old.iter().flat_map(|old| &old.held).all(|was| was.block.id() != block.id());
        let is_reworded =
            corrections.iter().any(|block| has_new_id(block) && (self.is_rewording)(block, &held.block));
        is_reworded || self.is_message_replaced(position)
    }

    /// Whether the user had this old commit's message before them when they wrote the new one.
    fn is_message_replaced(&self, position: usize) -> bool {
        let is_amended = self.old[position + 1..].iter().any(|later| later.amends_message);
        self.is_edited || (is_amended && (position == 0 || self.old[position].amends_message))
    }

    /// The blocks of the new message that were written after this old commit's, and may take the place
    /// of `held`. An update only adds to its record, and an agent corrects nobody but an agent.
    fn corrections(&self, held: &Held, position: usize) -> Vec<&Block> {
        let is_in = |commits: &[Holder], block: &Held| {
            let mut messages = commits.iter().flat_map(Holder::message);
            messages.any(|was| was.says(&block.block) && block.says(&was.block))
        };
        let (so_far, later) = self.old.split_at(position + 1);
        let mut corrections = Vec::new();
        for written in self.new.message() {
            let block = &written.block;
            let is_update = is_in(later, written) && block.all(Key::Supersedes).any(|id| id == block.id());
            let may_correct = held.block.has(Key::Agent) || !block.has(Key::Agent);
            if !is_in(so_far, written) && !is_update && may_correct && !block.is_hollow() {
                corrections.push(block);
            }
        }
        corrections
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
    Replacement { old: &[message], new: commit, is_edited: false, is_rewording: |_, _| false }.plan().notes
}

/// Whether a corrected message leaves nothing to do for a note that was an edit of the old one: it has none of
/// the withdrawn wording, and a line for each of the note's.
fn overtakes(correction: &Block, edit: &Block) -> bool {
    let lines = |block: &Block, key: &str| block.content().filter(|trailer| trailer.key == key).count();
    let mut said = edit.content().filter(|trailer| trailer.known() != Some(Key::Withdrawn));
    edit.has(Key::Withdrawn)
        && correction.content().all(|trailer| edit.all(Key::Withdrawn).all(|mark| mark != trailer.mark()))
        && said.all(|trailer| lines(correction, &trailer.key) >= lines(edit, &trailer.key))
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
