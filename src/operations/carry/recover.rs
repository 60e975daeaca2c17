//! Finding records again after a rewrite that no hook saw, such as a forge's squash button, by
//! comparing the changes themselves.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::{Carried, Rewrite};
use crate::Result;
use crate::protocol::code::footprint;
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::repository::Repo;
use crate::repository::git::{Change, Commit, NOTES_REFS, Objects, Patch};

/// How many commits are looked at on each side, newest first.
const REACH: usize = 1000;
/// The longest branch that is recognised in a squash.
const LONGEST_BRANCH: usize = 100;
/// How many seconds a commit may seem to be older than its parent.
const CLOCK_SKEW: i64 = 7 * 24 * 3600;

/// A record on a commit that HEAD does not contain.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Stranded {
    pub record_id: String,
    pub commit: Oid,
    /// The commit that it may belong to now.
    pub candidate: Option<Oid>,
}

#[derive(Default, Serialize)]
pub struct Recovery {
    #[serde(flatten)]
    pub carried: Carried,
    /// Records whose change seems to have landed, but not exactly, or not just once.
    pub unsure: BTreeSet<Stranded>,
}

/// Commits with their changes, read once.
struct Reader {
    objects: Objects,
    patches: HashMap<Oid, Patch>,
}

impl Reader {
    fn changes(&self, id: Oid) -> Vec<Change> {
        self.objects.commit(id).and_then(|commit| self.objects.changes(&commit).ok()).unwrap_or_default()
    }

    fn patch(&mut self, id: Oid) -> &Patch {
        if !self.patches.contains_key(&id) {
            self.patches.insert(id, self.objects.patch(&self.changes(id)));
        }
        &self.patches[&id]
    }

    /// Each stretch of first parents that ends at `tip`, oldest first, with its combined patch.
    fn stretches(&mut self, tip: &Commit, outside: &BTreeMap<Oid, Commit>) -> Vec<(Vec<Oid>, Patch)> {
        let parent = |commit: &&Commit| outside.get(commit.parents.first()?);
        let (mut found, mut line, mut sum) = (Vec::new(), Vec::new(), Patch::new());
        for commit in std::iter::successors(Some(tip), parent).take(LONGEST_BRANCH) {
            line.insert(0, commit.id);
            // A merge from the main line brings changes that are not the branch's own.
            if commit.parents.iter().skip(1).all(|other| outside.contains_key(other)) {
                for (path, digest) in self.patch(commit.id) {
                    let total = sum.entry(path.clone()).or_default();
                    *total = total.wrapping_add(*digest);
                }
                sum.retain(|_, digest| *digest != 0);
            }
            found.push((line.clone(), sum.clone()));
        }
        found
    }
}

impl Repo {
    /// The newest commits that HEAD does not contain, from branches, reflogs and notes.
    fn outside(&self, objects: &Objects) -> Result<BTreeMap<Oid, Commit>> {
        let noted: String = self.noted_commits(objects)?.iter().map(|id| format!("{id}\n")).collect();
        let limit = format!("--max-count={REACH}");
        let args = [
            "rev-list",
            &limit,
            "--ignore-missing",
            "--branches",
            "--remotes",
            "--reflog",
            "--stdin",
            "--not",
            "HEAD",
        ];
        let listed = self
            .git
            .command(args.into_iter().chain(["--glob=refs/notes/*", "--glob=refs/scars/*"]))
            .input(noted)
            .text()?;
        Ok(listed
            .lines()
            .filter_map(|id| objects.commit(Oid::from_hex(id)?))
            .map(|commit| (commit.id, commit))
            .collect())
    }

    pub(crate) fn noted_commits(&self, objects: &Objects) -> Result<BTreeSet<Oid>> {
        let tips = self.git.refs(&NOTES_REFS)?.into_iter();
        let notes = tips.filter_map(|tip| objects.note_changes(None, objects.notes_tree(tip).ok()?).ok());
        Ok(notes.flat_map(BTreeMap::into_keys).collect())
    }

    /// Gives the commits in `range` the records of commits elsewhere that made the same change.
    pub(crate) fn recover(&self, range: &str) -> Result<Recovery> {
        let limit = format!("--max-count={REACH}");
        let landed = self.git.command(["rev-list", &limit, "--no-merges", range, "--"]).text()?;
        if landed.is_empty() {
            return Ok(Recovery::default());
        }
        let mut reader = Reader { objects: self.git.objects().with_cache(), patches: HashMap::new() };
        let outside = self.outside(&reader.objects)?;
        let mut blocks = self.blocks_on(&outside.keys().copied().collect())?;
        if blocks.is_empty() {
            return Ok(Recovery::default());
        }
        let paths =
            |id: Oid| reader.changes(id).into_iter().map(|change| change.path).collect::<BTreeSet<_>>();
        let mut landed: Vec<_> = landed.lines().filter_map(Oid::from_hex).map(|id| (id, paths(id))).collect();
        let landed_paths: BTreeSet<_> = landed.iter().flat_map(|(_, paths)| paths).collect();
        let holds = |tip: &&Commit| {
            let line = std::iter::successors(Some(*tip), |commit| outside.get(commit.parents.first()?));
            line.take(LONGEST_BRANCH).any(|commit| blocks.contains_key(&commit.id))
        };
        let mut tips: Vec<_> = outside.values().filter(holds).collect();
        tips.retain(|tip| {
            let changes = reader.changes(tip.id);
            changes.is_empty() || changes.iter().any(|change| landed_paths.contains(&change.path))
        });
        // Of several versions of one change, the newest has the records that its author wanted.
        tips.sort_by_key(|tip| tip.time);
        let mut sources: HashMap<Patch, Vec<Oid>> = HashMap::new();
        for (line, patch) in tips.into_iter().flat_map(|tip| reader.stretches(tip, &outside)) {
            if !patch.is_empty() && line.iter().any(|id| blocks.contains_key(id)) {
                sources.insert(patch, line);
            }
        }
        let source_paths: BTreeSet<_> = sources.keys().flat_map(Patch::keys).collect();
        landed.retain(|(_, paths)| paths.iter().any(|path| source_paths.contains(path)));

        let mut exact: BTreeMap<&Vec<Oid>, Vec<Oid>> = BTreeMap::new();
        let mut doubtful: BTreeMap<Oid, Oid> = BTreeMap::new();
        for (id, _) in landed {
            let patch = reader.patch(id);
            if let Some(line) = sources.get(patch) {
                exact.entry(line).or_default().push(id);
            }
            for (other, line) in &sources {
                let same = other.iter().filter(|(path, digest)| patch.get(*path) == Some(digest)).count();
                if same * 2 >= other.len() || other.keys().eq(patch.keys()) {
                    doubtful.extend(line.iter().map(|old| (*old, id)));
                }
            }
        }
        let sure = exact.into_iter().filter(|(_, landed)| landed.len() == 1);
        let rewrites: Vec<_> =
            sure.map(|(line, landed)| Rewrite { old: line.clone(), new: landed[0] }).collect();
        let carried = self.carry(&rewrites)?;

        blocks.retain(|id, _| {
            doubtful.contains_key(id) && !rewrites.iter().any(|rewrite| rewrite.old.contains(id))
        });
        let ids = |id: &Oid| blocks[id].iter().map(|a| a.held.block.id()).collect::<Vec<_>>();
        let suspects: BTreeMap<_, _> =
            blocks.keys().flat_map(|id| ids(id).into_iter().map(move |name| (name, *id))).collect();
        let stranded = |(record_id, commit): (&String, &Oid)| Stranded {
            record_id: record_id.clone(),
            commit: *commit,
            candidate: doubtful.get(commit).copied(),
        };
        let unsure = match suspects.is_empty() {
            true => BTreeSet::new(),
            false => self.read(|memory| {
                Ok(suspects.iter().filter(|(id, _)| memory.entry(id).is_none()).map(stranded).collect())
            })?,
        };
        Ok(Recovery { carried, unsure })
    }

    /// Whether two commits change some file in common, or the first changes none.
    pub(crate) fn shares_paths(&self, old: Oid, new: &Commit) -> bool {
        let reader = Reader { objects: self.git.objects(), patches: HashMap::new() };
        let name = |change: Change| path::file_name(&change.path).to_owned();
        let (old, new): (Vec<_>, BTreeSet<_>) =
            (reader.changes(old), reader.changes(new.id).into_iter().map(name).collect());
        old.is_empty() || old.into_iter().map(name).any(|name| new.contains(&name))
    }

    /// The commits that a `git reset` took back, and whose lines `new` writes again: a squash, an
    /// amendment or a split by hand.
    pub(crate) fn redone(&self, new: &Commit) -> Result<Vec<Oid>> {
        let objects = self.git.objects();
        let line = |tip: Option<Oid>| {
            std::iter::successors(tip.and_then(|id| objects.commit(id)), |commit| {
                objects.commit(*commit.parents.first()?)
            })
        };
        let own: BTreeMap<_, _> =
            line(Some(new.id)).take(10).map(|commit| (commit.id, commit.time)).collect();
        // ORIG_HEAD stays for months. What is far older than these commits was not made on top of them.
        let earliest = own.values().min().map_or(0, |time| time.saturating_sub(CLOCK_SKEW));
        let undone: Vec<_> = line(self.git.reference("ORIG_HEAD")?)
            .take_while(|commit| !own.contains_key(&commit.id) && commit.time >= earliest)
            .take(LONGEST_BRANCH)
            .collect();
        let joins = undone
            .last()
            .is_some_and(|last| last.parents.first().is_some_and(|parent| own.contains_key(parent)));
        if !joins || self.blocks_on(&undone.iter().map(|commit| commit.id).collect())?.is_empty() {
            return Ok(Vec::new());
        }
        let marks = |commit: &Commit| footprint::of(&objects.file_changes(commit).unwrap_or_default());
        let written = marks(new);
        let is_redone = |old: &&Commit| {
            let (mut total, mut found) = (0, 0);
            for (was, now) in marks(old)
                .iter()
                .filter_map(|was| Some((was, written.iter().find(|now| now.path == was.path)?)))
            {
                let lines = [(&was.added, &now.added), (&was.removed, &now.removed)];
                total += was.added.len() + was.removed.len();
                found += lines
                    .iter()
                    .map(|(was, now)| was.iter().filter(|line| footprint::has(now, line)).count())
                    .sum::<usize>();
            }
            undone[0].tree == new.tree || (found > 0 && found * 2 >= total)
        };
        Ok(undone.iter().rev().filter(is_redone).map(|commit| commit.id).collect())
    }

    /// Pairs old commits with the commits that end at `new` if each makes the same change, as after
    /// a forge's rebase button. Otherwise they were all folded into `new`.
    pub(super) fn pair_up(&self, old: Vec<Oid>, new: Oid) -> Vec<Rewrite> {
        let mut reader = Reader { objects: self.git.objects(), patches: HashMap::new() };
        let parent = |id: &Oid| reader.objects.commit(*id)?.parents.first().copied();
        let line: Vec<_> = std::iter::successors(Some(new), parent).take(old.len()).collect();
        let pairs = || old.iter().rev().zip(&line);
        if line.len() == old.len()
            && pairs().all(|(old, new)| reader.patch(*old).clone() == *reader.patch(*new))
        {
            return pairs().map(|(old, new)| Rewrite { old: vec![*old], new: *new }).collect();
        }
        vec![Rewrite { old, new }]
    }

    /// The records in notes that no branch, tag or remote branch leads to.
    pub(crate) fn stranded(&self) -> Result<Vec<Stranded>> {
        let noted = self.noted_commits(&self.git.objects())?;
        let input: String = noted.iter().map(|id| format!("{id}\n")).collect();
        let args =
            ["rev-list", "--ignore-missing", "--stdin", "--not", "--branches", "--tags", "--remotes", "HEAD"];
        let abandoned: BTreeSet<_> =
            self.git.command(args).input(input).text()?.lines().filter_map(Oid::from_hex).collect();
        let objects = self.git.objects();
        let (mut lost, mut alive) = (BTreeMap::new(), BTreeSet::new());
        for (commit, blocks) in self.blocks_on(&noted)? {
            let ids = blocks.iter().map(|a| a.held.block.id());
            match abandoned.contains(&commit) || objects.size(commit).is_none() {
                true => lost.extend(ids.map(|id| (id, commit))),
                false => alive.extend(ids),
            }
        }
        self.read(|memory| {
            let gone = lost.iter().filter(|(id, _)| !alive.contains(*id) && memory.entry(id).is_none());
            Ok(gone
                .map(|(id, commit)| Stranded { record_id: id.clone(), commit: *commit, candidate: None })
                .collect())
        })
    }
}
