//! Which commits were reachable and are not now, and where did their change go?
//!
//! Every rewrite comes down to that question, whoever made it. A [`Candidates`] holds the commits that
//! are gone and those that have arrived, and [`Tracer::trace`] pairs them by the best evidence:
//!
//! 1. what was told, by a hook or by the reflog;
//! 2. a `change-id` header that both have;
//! 3. the patch, where one commit makes exactly the change of a stretch of old ones;
//! 4. the lines, where something else already points to the pair.
//!
//! A commit whose change went nowhere was dropped, and takes its records with it. Nothing here uses
//! the index, so that a hook never waits for one to be built.

mod commit_records;
mod leads;
mod likeness;
mod rebase;
mod stretches;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::git::{Commit, Git, Objects};
use crate::protocol::oid::Oid;

pub use commit_records::{CommitRecords, has_published_record, is_left_behind, is_published, noted_commits};
pub use leads::{Lead, filter_map, has_filter_map};
pub use rebase::{Amendment, Rebase};

/// How many commits are looked at on each side, newest first.
pub const REACH: usize = 1000;
/// The longest branch that is recognised in a squash.
pub const LONGEST_BRANCH: usize = 100;

/// Commits, oldest first, and the one that takes their place.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub old: Vec<Oid>,
    pub new: Oid,
}

/// The two sides of a rewrite, each newest first, and what is known of it.
#[derive(Default)]
pub struct Candidates {
    pub gone: Vec<Oid>,
    pub arrived: Vec<Oid>,
    /// Each commit that was amended, with the one that it became.
    pub amended: HashMap<Oid, Oid>,
    /// The arrivals that the user made by hand after a reset had taken the gone commits back. Each
    /// may hold only a part of one.
    pub redone_by: BTreeSet<Oid>,
    /// Whether the gone commits are known to have been replaced, and are not just on another branch.
    pub is_rewrite: bool,
    /// The gone commits for which a near miss is worth telling.
    pub watched: BTreeSet<Oid>,
}

/// Where the gone commits went.
#[derive(Default)]
pub struct Succession {
    pub rewrites: Vec<Rewrite>,
    /// Commits whose change seems to have landed, but not exactly, or not just once.
    pub doubtful: BTreeMap<Oid, Oid>,
    /// Whether nothing is left that a later commit could turn out to hold.
    pub is_settled: bool,
}

/// Compares commits, and reads each of them once.
pub struct Tracer<'g> {
    git: &'g Git,
    objects: Objects,
    shapes: likeness::Shapes,
}

/// For each new commit, the old ones that went into it.
type Pairings = BTreeMap<Oid, BTreeSet<Oid>>;

/// The last commit in a chain of amendments.
fn last_amendment(amended: &HashMap<Oid, Oid>, first: Oid) -> Oid {
    let chain = std::iter::successors(Some(first), |id| amended.get(id).copied());
    // An amendment can lead back to an earlier id.
    chain.take(amended.len() + 1).last().unwrap_or(first)
}

impl<'g> Tracer<'g> {
    pub fn new(git: &'g Git) -> Self {
        Self { git, objects: git.objects().with_cache(), shapes: likeness::Shapes::default() }
    }

    fn commits(&self, ids: &[Oid]) -> Vec<Commit> {
        ids.iter().filter_map(|id| self.objects.commit(*id)).collect()
    }

    /// Pairs the commits that matter, as [`CommitRecords::matters`] has it, with their successors.
    pub fn trace(&mut self, search: &Candidates, matter: &BTreeSet<Oid>) -> Succession {
        if matter.is_empty() || search.arrived.is_empty() {
            return Succession::default();
        }
        let (gone, arrived) = (self.commits(&search.gone), self.commits(&search.arrived));
        let mut sources = by_identity(search, &gone, &arrived);
        let doubtful = self.by_patch(search, &gone, &arrived, matter, &mut sources);
        if search.is_rewrite {
            self.by_lines(search, &gone, &arrived, &mut sources);
        }
        sources.retain(|_, old| !old.is_disjoint(matter));

        let is_placed = |id: &Oid| sources.values().any(|old| old.contains(id));
        let doubtful =
            doubtful.into_iter().filter(|(old, _)| search.watched.contains(old) && !is_placed(old)).collect();
        let position: HashMap<_, _> = parents_first(&gone).into_iter().zip(0..).collect();
        let rewrite = |(new, old): (Oid, BTreeSet<Oid>)| {
            let mut old = Vec::from_iter(old);
            old.sort_by_key(|id| position.get(id));
            Rewrite { old, new }
        };
        Succession { rewrites: sources.into_iter().map(rewrite).collect(), doubtful, is_settled: false }
    }

    /// Pairs commits that have arrived from elsewhere, newest first, with those outside HEAD that made the
    /// same change. It also gives what the latter hold. Near misses cost more to find, and need `with_doubts`.
    pub fn trace_arrivals(
        &mut self,
        arrived: Vec<Oid>,
        with_doubts: bool,
    ) -> crate::Result<(Succession, CommitRecords)> {
        let gone = self.git.beside_head(&noted_commits(self.git)?, REACH)?;
        let commit_records = CommitRecords::read(self.git, gone.iter().copied())?;
        let matter = gone.iter().copied().filter(|id| commit_records.matters(*id)).collect();
        let is_watched = |id: &Oid| with_doubts && !commit_records.blocks(*id).is_empty();
        let watched = gone.iter().copied().filter(is_watched).collect();
        let search = Candidates { gone, arrived, watched, ..Candidates::default() };
        let mut succession = self.trace(&search, &matter);
        succession
            .rewrites
            .retain(|rewrite| !rewrite.old.iter().all(|old| self.is_copy_of(*old, rewrite.new)));
        succession.doubtful.retain(|old, new| !self.is_copy_of(*old, *new));
        Ok((succession, commit_records))
    }

    /// Whether a commit was picked from another, as a backport is. Its original has not replaced it.
    fn is_copy_of(&self, copy: Oid, original: Oid) -> bool {
        self.objects.commit(copy).zip(self.objects.commit(original)).is_some_and(|(copy, original)| {
            (likeness::same_authorship(&copy, &original) && copy.time > original.time)
                || self.objects.origins(&copy).contains(&original.id)
        })
    }

    /// Adds the arrivals that write a gone commit's lines again, where that can be no coincidence.
    fn by_lines(&mut self, search: &Candidates, gone: &[Commit], arrived: &[Commit], sources: &mut Pairings) {
        let placed: BTreeSet<Oid> = sources.values().flatten().copied().collect();
        for old in gone.iter().filter(|old| !placed.contains(&old.id)).take(LONGEST_BRANCH) {
            for new in arrived {
                let is_successor = if search.redone_by.contains(&new.id) {
                    gone[0].tree == new.tree || self.holds_part(new, old)
                } else if likeness::is_twin(old, new) {
                    // What was folded into it may have changed every one of its lines.
                    self.share_a_file(old, new)
                } else {
                    // A commit that took in others keeps its identity, and they lose theirs.
                    (likeness::same_authorship(old, new) || sources.contains_key(&new.id))
                        && self.holds_most(new, old)
                };
                if is_successor {
                    sources.entry(new.id).or_default().insert(old.id);
                }
            }
        }
    }

    /// Pairs old commits with the commits that end at `new` if each makes the same change, as after
    /// a forge's rebase button. Otherwise they were all folded into `new`.
    pub fn pair_up(&mut self, old: Vec<Oid>, new: Oid) -> Vec<Rewrite> {
        let landed: Vec<_> = self.objects.first_parents(new).take(old.len()).collect();
        let pairs: Vec<_> = self.commits(&old).into_iter().rev().zip(landed).collect();
        if pairs.len() == old.len() && pairs.iter().all(|(old, new)| self.patch(old) == self.patch(new)) {
            return pairs.iter().rev().map(|(old, new)| Rewrite { old: vec![old.id], new: new.id }).collect();
        }
        vec![Rewrite { old, new }]
    }
}

/// A commit's `change-id`. For one that has none, jj makes it of the last 16 bytes of the commit's
/// id, with all their bits in reverse order, and writes the hex digits 0 to f as `z` to `k`.
fn change_id(commit: &Commit) -> String {
    commit.change_id.clone().unwrap_or_else(|| {
        let bytes = commit.id.as_ref().iter().rev().take(16).map(|byte| byte.reverse_bits());
        bytes.flat_map(|byte| [byte >> 4, byte & 0xf]).map(|digit| char::from(b'z' - digit)).collect()
    })
}

/// The pairs that the reflog or a `change-id` header makes.
fn by_identity(search: &Candidates, gone: &[Commit], arrived: &[Commit]) -> Pairings {
    let mut sources = Pairings::new();
    for old in gone {
        let (amended, change) = (last_amendment(&search.amended, old.id), change_id(old));
        let is_same = |new: &&Commit| new.id == amended || new.change_id.as_ref() == Some(&change);
        // Of several versions of one change, the newest has the records that its author wanted.
        if let Some(new) = arrived.iter().find(is_same) {
            sources.entry(new.id).or_insert_with(|| BTreeSet::from([old.id]));
        }
    }
    sources
}

/// The ids of commits that are given newest first, with each after its parents whatever the clocks say.
fn parents_first(commits: &[Commit]) -> Vec<Oid> {
    let mut waiting: HashMap<_, _> = commits.iter().map(|commit| (commit.id, commit)).collect();
    let mut ordered = Vec::new();
    for commit in commits.iter().rev() {
        let mut line = Vec::new();
        let mut next = Some(commit.id);
        while let Some(commit) = next.and_then(|id| waiting.remove(&id)) {
            line.push(commit.id);
            next = commit.parents.first().copied();
        }
        ordered.extend(line.into_iter().rev());
    }
    ordered
}
