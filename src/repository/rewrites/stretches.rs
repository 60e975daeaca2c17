//! Which arrival makes the change of a stretch of gone commits, as a squash or a pick does.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::{Candidates, LONGEST_BRANCH, Pairings, Tracer, likeness};
use crate::protocol::oid::Oid;
use crate::repository::git::{Commit, PatchId};

/// The paths that the arrivals change. An arrival is known by its position.
#[derive(Default)]
struct Arrivals {
    by_path: HashMap<String, Vec<usize>>,
    path_counts: Vec<usize>,
}

impl Arrivals {
    fn of(paths: impl Iterator<Item = Rc<[String]>>) -> Self {
        let mut arrivals = Self::default();
        for (position, paths) in paths.enumerate() {
            arrivals.path_counts.push(paths.len());
            paths.iter().for_each(|path| arrivals.by_path.entry(path.clone()).or_default().push(position));
        }
        arrivals
    }

    fn change(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }
}

/// A count of paths that a stretch changes.
#[derive(Clone, Copy, Default)]
struct PathCount {
    all: usize,
    /// Those that only one of its commits changes. The others may be back where they were.
    certain: usize,
}

/// How the paths of a growing stretch compare with those of each arrival.
struct Overlap<'a> {
    arrivals: &'a Arrivals,
    times_changed: HashMap<String, usize>,
    own: PathCount,
    shared: Vec<PathCount>,
}

impl<'a> Overlap<'a> {
    fn with(arrivals: &'a Arrivals) -> Self {
        let shared = vec![PathCount::default(); arrivals.path_counts.len()];
        Self { arrivals, times_changed: HashMap::new(), own: PathCount::default(), shared }
    }

    fn add(&mut self, paths: &[String]) {
        for path in paths {
            let times = self.times_changed.entry(path.clone()).or_default();
            *times += 1;
            let update: fn(&mut PathCount) = match times {
                1 => |count| *count = PathCount { all: count.all + 1, certain: count.certain + 1 },
                2 => |count| count.certain -= 1,
                _ => continue,
            };
            update(&mut self.own);
            self.arrivals
                .by_path
                .get(path)
                .into_iter()
                .flatten()
                .for_each(|at| update(&mut self.shared[*at]));
        }
    }

    /// The arrivals whose paths allow that they make the stretch's change or, `with_near`, half of it.
    fn possible_makers(&self, with_near: bool) -> Vec<usize> {
        let is_possible = |position: &usize| {
            let shared = self.shared[*position];
            let may_be_exact =
                shared.all == self.arrivals.path_counts[*position] && shared.certain == self.own.certain;
            shared.all > 0 && (may_be_exact || (with_near && shared.all * 2 >= self.own.certain))
        };
        (0..self.shared.len()).filter(is_possible).collect()
    }
}

impl Tracer<'_> {
    /// Adds each arrival that alone makes the change of a stretch of gone commits. Returns the near
    /// misses.
    pub(super) fn by_patch(
        &mut self,
        search: &Candidates,
        gone: &[Commit],
        arrived: &[Commit],
        matter: &BTreeSet<Oid>,
        sources: &mut Pairings,
    ) -> BTreeMap<Oid, Oid> {
        let arrived: Vec<_> = arrived.iter().filter(|commit| commit.parents.len() < 2).collect();
        let (stretches, likely) = self.likely_pairs(search, gone, &arrived, matter);
        let is_watched = |stretch: &Vec<Oid>| stretch.iter().any(|id| search.watched.contains(id));
        let watched: Vec<_> = stretches.iter().filter(|(_, stretch)| is_watched(stretch)).collect();
        let mut exact: BTreeMap<&Vec<Oid>, Vec<&Commit>> = BTreeMap::new();
        let mut near = BTreeMap::new();
        for commit in likely.into_iter().map(|position| arrived[position]) {
            // As in the sum of a stretch, a file whose lines stay the same does not count.
            let mut patch = PatchId::new();
            likeness::add_patch(&mut patch, &self.patch(commit));
            if let Some(stretch) = stretches.get(&patch) {
                exact.entry(stretch).or_default().push(commit);
            }
            for (_, stretch) in watched.iter().filter(|(other, _)| likeness::is_near(other, &patch)) {
                if self.commits(stretch).iter().any(|old| self.may_stem_from(commit, old)) {
                    near.extend(stretch.iter().map(|old| (*old, commit.id)));
                }
            }
        }
        for (stretch, makers) in exact {
            let [only] = makers[..] else { continue };
            let stretch = self.commits(stretch);
            // A forge squashes a whole branch. Whoever rewrites one may as well have dropped a commit
            // together with its revert, and the lines cannot tell.
            let is_replayed =
                search.is_rewrite || stretch.iter().any(|old| likeness::same_authorship(old, only));
            let cancelled = if is_replayed { self.cancelled(&stretch) } else { BTreeSet::new() };
            let folded = stretch.iter().filter(|old| !likeness::rewords_another(old, &stretch));
            let folded = folded.map(|old| old.id).filter(|id| !cancelled.contains(id));
            sources.entry(only.id).or_default().extend(folded);
        }
        near
    }

    /// The stretches that hold a commit that matters, by their combined patch, and the positions of the
    /// arrivals to compare them with. A patch is dear, so only those that the paths leave in question are made.
    fn likely_pairs(
        &mut self,
        search: &Candidates,
        gone: &[Commit],
        arrived: &[&Commit],
        matter: &BTreeSet<Oid>,
    ) -> (HashMap<PatchId, Vec<Oid>>, BTreeSet<usize>) {
        let by_id: HashMap<_, _> = gone.iter().map(|commit| (commit.id, commit)).collect();
        let arrivals = Arrivals::of(arrived.iter().map(|commit| self.paths(commit)));
        // Of several versions of one change, the newest has the records that its author wanted.
        let mut tips: Vec<_> = gone.iter().rev().collect();
        tips.sort_by_key(|tip| tip.time);
        let (mut stretches, mut likely) = (HashMap::new(), BTreeSet::new());
        for tip in tips {
            let parent = |commit: &&Commit| by_id.get(commit.parents.first()?).copied();
            let line: Vec<_> = std::iter::successors(Some(tip), parent).take(LONGEST_BRANCH).collect();
            let first_of =
                |wanted: &BTreeSet<Oid>| line.iter().position(|commit| wanted.contains(&commit.id));
            let Some(first) = first_of(matter).filter(|_| self.may_have_arrived(&line, &arrivals)) else {
                continue;
            };
            let first_watched = first_of(&search.watched);
            let (mut overlap, mut unread, mut sum) = (Overlap::with(&arrivals), Vec::new(), PatchId::new());
            for (last, commit) in line.iter().enumerate() {
                // A merge from the main line brings changes that are not the branch's own.
                if commit.parents.iter().skip(1).all(|other| by_id.contains_key(other)) {
                    overlap.add(&self.paths(commit));
                    unread.push(commit);
                }
                let is_watched = first_watched.is_some_and(|watched| watched <= last);
                let makers = if last < first { Vec::new() } else { overlap.possible_makers(is_watched) };
                if makers.is_empty() {
                    continue;
                }
                likely.extend(makers);
                unread.drain(..).for_each(|commit| likeness::add_patch(&mut sum, &self.patch(commit)));
                if !sum.is_empty() {
                    stretches.insert(sum.clone(), line[..=last].iter().map(|commit| commit.id).collect());
                }
            }
        }
        (stretches, likely)
    }

    /// Whether a line of commits, newest first, can have been squashed into one that changes only
    /// paths that have arrived.
    fn may_have_arrived(&mut self, line: &[&Commit], arrivals: &Arrivals) -> bool {
        let Some((tip, earlier)) = line.split_first() else { return false };
        let tip_paths = self.paths(tip);
        if tip_paths.is_empty() || tip_paths.iter().any(|path| arrivals.change(path)) {
            return true;
        }
        // The tip leaves no trace in a squash if it only takes back what the branch did before.
        let earlier_paths: BTreeSet<_> =
            earlier.iter().flat_map(|commit| self.paths(commit).to_vec()).collect();
        tip_paths.iter().all(|path| earlier_paths.contains(path))
            && earlier_paths.iter().any(|path| arrivals.change(path))
    }
}
