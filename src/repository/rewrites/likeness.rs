//! How much of one commit's change another commit makes.
//!
//! A commit whose trees are not in this clone seems to change nothing, and so is paired with none.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::Tracer;
use crate::analysis::code::footprint::{self, Footprint};
use crate::protocol::format::message::subject;
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::repository::git::{Commit, PatchId};

/// What has been worked out about each commit, from the cheapest to the dearest.
#[derive(Default)]
pub(super) struct Shapes {
    paths: HashMap<Oid, Rc<[String]>>,
    patches: HashMap<Oid, Rc<PatchId>>,
    footprints: HashMap<Oid, Rc<[Footprint]>>,
}

/// How many of an old commit's changed lines a new one changes in the same way.
#[derive(Default)]
struct LineCount {
    found: usize,
    /// The old commit's lines in the files that both change.
    in_shared_files: usize,
    in_all: usize,
}

/// Whether two commits have what git keeps when it replays one.
pub(super) fn same_authorship(old: &Commit, new: &Commit) -> bool {
    old.author == new.author && old.author_time == new.author_time
}

pub(super) fn is_twin(old: &Commit, new: &Commit) -> bool {
    same_authorship(old, new) && subject(&old.message) == subject(&new.message)
}

/// Whether this is an `amend!` commit for one that is not in the stretch. Its records go where that one goes.
pub(super) fn rewords_another(commit: &Commit, stretch: &[Commit]) -> bool {
    let target = subject(&commit.message).strip_prefix("amend! ");
    target.is_some_and(|target| stretch.iter().all(|other| subject(&other.message) != target))
}

/// Whether two patches change the same files, or half of the first one's files in the same way.
pub(super) fn is_near(patch: &PatchId, other: &PatchId) -> bool {
    let same = patch.iter().filter(|(path, digest)| other.get(*path) == Some(digest)).count();
    same * 2 >= patch.len() || patch.keys().eq(other.keys())
}

pub(super) fn add_patch(sum: &mut PatchId, patch: &PatchId) {
    for (path, digest) in patch {
        let total = sum.entry(path.clone()).or_default();
        *total = total.wrapping_add(*digest);
    }
    sum.retain(|_, digest| *digest != 0);
}

impl Tracer<'_> {
    pub(super) fn paths(&mut self, commit: &Commit) -> Rc<[String]> {
        let read = || self.objects.changes(commit).into_iter().flatten().map(|change| change.path).collect();
        self.shapes.paths.entry(commit.id).or_insert_with(read).clone()
    }

    pub(super) fn patch(&mut self, commit: &Commit) -> Rc<PatchId> {
        let read = || Rc::new(self.objects.patch(&self.objects.changes(commit).unwrap_or_default()));
        self.shapes.patches.entry(commit.id).or_insert_with(read).clone()
    }

    /// Those of these commits whose change is taken back among them as often as it is made.
    pub(super) fn cancelled(&mut self, commits: &[Commit]) -> BTreeSet<Oid> {
        let patches: Vec<_> = commits.iter().map(|commit| self.patch(commit)).collect();
        let times_made = |wanted: &PatchId| patches.iter().filter(|patch| ***patch == *wanted).count();
        let mut cancelled = BTreeSet::new();
        for (commit, patch) in commits.iter().zip(&patches) {
            let reverse: PatchId =
                patch.iter().map(|(path, sum)| (path.clone(), sum.wrapping_neg())).collect();
            // A change of nothing, or only of the order of lines, is its own reverse.
            if reverse != **patch && times_made(patch) == times_made(&reverse) {
                cancelled.insert(commit.id);
            }
        }
        cancelled
    }

    fn footprints(&mut self, commit: &Commit) -> Rc<[Footprint]> {
        let read = || footprint::of(&self.objects.file_changes(commit).unwrap_or_default()).into();
        self.shapes.footprints.entry(commit.id).or_insert_with(read).clone()
    }

    /// Whether two commits change a file of the same name. Its directory may have moved between them.
    pub(super) fn share_a_file(&mut self, one: &Commit, other: &Commit) -> bool {
        let (ones, others) = (self.paths(one), self.paths(other));
        let names: std::collections::HashSet<_> = others.iter().map(|file| path::file_name(file)).collect();
        ones.iter().any(|file| names.contains(path::file_name(file)))
    }

    fn tally(&mut self, new: &Commit, old: &Commit) -> LineCount {
        let mut tally = LineCount::default();
        if !self.share_a_file(old, new) {
            return tally;
        }
        let written = self.footprints(new);
        for was in self.footprints(old).iter() {
            let lines = was.added.len() + was.removed.len();
            tally.in_all += lines;
            let same_path = written.iter().find(|now| now.path == was.path);
            let same_name =
                || written.iter().find(|now| path::file_name(&now.path) == path::file_name(&was.path));
            let Some(now) = same_path.or_else(same_name) else { continue };
            tally.in_shared_files += lines;
            tally.found += was.added.iter().filter(|line| footprint::has(&now.added, line)).count();
            tally.found += was.removed.iter().filter(|line| footprint::has(&now.removed, line)).count();
        }
        tally
    }

    /// Whether a file that has no lines to compare, or was only renamed, changes alike in both.
    fn change_a_file_alike(&mut self, new: &Commit, old: &Commit) -> bool {
        let (old, new) = (self.patch(old), self.patch(new));
        old.iter().any(|(path, digest)| new.get(path) == Some(digest))
    }

    /// Whether a commit is the squash or the pick of these commits that git was preparing.
    pub fn is_made_from(&mut self, new: &Commit, sources: &[Oid]) -> bool {
        self.commits(sources).iter().any(|old| {
            let has_its_message = new.message.contains(&old.id.to_string()) || same_authorship(old, new);
            let may_be_resolved =
                has_its_message && (self.share_a_file(old, new) || self.paths(old).is_empty());
            may_be_resolved || self.holds_part(new, old)
        })
    }

    /// Whether more than their files ties two commits: the author, the subject or some of the change.
    pub(super) fn may_stem_from(&mut self, new: &Commit, old: &Commit) -> bool {
        new.author.names(&old.author)
            || new.message.contains(subject(&old.message))
            || self.change_a_file_alike(new, old)
            || self.tally(new, old).found > 0
    }

    /// Whether `new` makes at least half of the change of `old`.
    pub(super) fn holds_most(&mut self, new: &Commit, old: &Commit) -> bool {
        let LineCount { found, in_all, .. } = self.tally(new, old);
        found > 0 && found * 2 >= in_all
    }

    /// Whether it does so in the files that both change, as each part of a split commit does.
    pub(super) fn holds_part(&mut self, new: &Commit, old: &Commit) -> bool {
        let LineCount { found, in_shared_files, .. } = self.tally(new, old);
        (found > 0 && found * 2 >= in_shared_files)
            || (self.share_a_file(old, new) && self.change_a_file_alike(new, old))
    }
}
