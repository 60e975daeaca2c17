//! This branch, as seen from the one that it takes fixes from: which commits and which code it has.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::Result;
use crate::analysis::code::before_or_after::{Tally, Version};
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::code::footprint::{Footprint, Line, distinctive, has};
use crate::analysis::code::{drifted, test_cases};
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::analysis::precedent::identity::Identity;
use crate::protocol::fold::Ancestry;
use crate::protocol::oid::Oid;
use crate::repository::copies::Copies;
use crate::repository::git::{Commit, Objects, Side};
use crate::repository::index::schema::{Announced, CHANGED_BY};
use crate::repository::memory::Memory;
use crate::repository::snapshot::Snapshot;

/// A fix of more files than this is not compared with them hunk by hunk.
const WIDEST_COMPARED: usize = 4;

/// A file of the other branch, as it is here.
pub struct File {
    pub name: String,
    pub text: String,
    lines: FileLines,
}

impl File {
    pub fn has(&self, line: &Line) -> bool {
        self.lines.count_of(std::slice::from_ref(line)) > 0
    }
}

/// Commits that changed a file, newest first, each with its name then.
type Log = Rc<[(Oid, String)]>;

pub struct Branch<'m> {
    /// It sees from the other branch.
    pub memory: &'m Memory<'m>,
    /// A handle for reading many versions of files.
    pub objects: &'m Objects,
    pub tree: Oid,
    pub other_tree: Oid,
    /// The commits of the other branch that are no ancestors of this one.
    pub ahead: HashSet<Oid>,
    /// The commits of this one that may be copies of those.
    own: HashSet<Oid>,
    copies: Copies<'m>,
    /// The commits of the pull requests that were picked as a whole.
    picked_in_merges: HashSet<Oid>,
    files: Snapshot<'m>,
    read: RefCell<HashMap<String, Option<Rc<File>>>>,
    footprints: RefCell<HashMap<Oid, Rc<PastChange>>>,
    logs: RefCell<HashMap<String, Log>>,
}

/// A revert need not name its commit, as the index knows it for that one's inverse. The commits are newest first.
fn without_backed_out(memory: &Memory, commits: &[Commit]) -> Result<Vec<Commit>> {
    let ids = HashSet::<Oid>::from_iter(commits.iter().map(|commit| commit.id));
    let precedents = memory.all_precedents(|it: &Announced| ids.contains(&it.site.commit))?;
    let reverts = precedents.iter().filter(|past| past.kind() == PrecedentKind::Revert);
    let targets: HashMap<_, _> =
        reverts.filter_map(|past| Some((past.site.commit, memory.reverted_commit(past)?.id))).collect();
    let (mut backed_out, mut standing) = (HashSet::new(), Vec::new());
    for commit in commits {
        if !backed_out.contains(&commit.id) {
            backed_out.extend(targets.get(&commit.id).copied());
            standing.push(commit.clone());
        }
    }
    Ok(standing)
}

impl<'m> Branch<'m> {
    /// `ours` sees from this branch, and `ahead` has each commit after its parents.
    pub fn new(
        memory: &'m Memory<'m>,
        ours: &Memory,
        objects: &'m Objects,
        here: Oid,
        ahead: &'m [Commit],
    ) -> Result<Self> {
        let git = &memory.repo.git;
        let (ids, tree) = (HashSet::from_iter(ahead.iter().map(|it| it.id)), objects.require(here)?.tree);
        // Where this branch was merged back, its copies are ancestors of the other too, but not of the fork.
        let main_line = ahead.last().into_iter().flat_map(|tip| objects.first_parents(tip.id));
        let fork = main_line.map(|commit| commit.id).find(|id| !ids.contains(id));
        let own = if ahead.is_empty() { Vec::new() } else { git.commits(objects, &[here], fork.as_slice())? };
        let standing = without_backed_out(ours, &own)?;
        let mut branch = Self {
            memory,
            objects,
            tree,
            other_tree: ahead.last().map_or(tree, |tip| tip.tree),
            ahead: ids,
            own: own.iter().map(|commit| commit.id).collect(),
            copies: Copies::among(objects, &standing).of(ahead),
            picked_in_merges: HashSet::new(),
            files: memory.repo.snapshot(Side::Tree(tree)),
            read: RefCell::default(),
            footprints: RefCell::default(),
            logs: RefCell::default(),
        };
        for merge in ahead.iter().filter(|commit| commit.parents.len() > 1) {
            // Any two merges of a branch have one title, so only a pull request is known by its own.
            let is_request = Identity::of(&merge.message).number.is_some();
            if branch.copies.named(merge, |_| is_request).is_some() {
                branch.picked_in_merges.extend(git.newest(&[merge.id], &merge.parents[..1], usize::MAX)?);
            }
        }
        Ok(branch)
    }

    /// Whether one commit of the other branch is, or descends from, another.
    pub fn descends(&self, newer: Oid, older: Oid) -> bool {
        let index = &self.memory.index;
        index.number(newer).zip(index.number(older)).is_some_and(|(newer, older)| index.reaches(newer, older))
    }

    /// Whether a commit of the other branch is another, or the merge that brought that in.
    pub fn brings(&self, own: &Commit, other: Oid) -> bool {
        own.id == other
            || (own.parents.len() > 1
                && self.descends(own.id, other)
                && !self.descends(own.parents[0], other))
    }

    /// The log of a file on the other branch alone.
    pub fn log(&self, file: &str) -> Log {
        let index = &self.memory.index;
        let read = || {
            let mut log = Vec::new();
            for name in self.memory.names_of_file(file) {
                let commits =
                    index.cache.list(&CHANGED_BY, &name).into_iter().filter_map(|it| index.commit(it));
                log.extend(
                    commits
                        .filter(|it| self.ahead.contains(&it.site.commit))
                        .map(|it| (it.site, name.clone())),
                );
            }
            log.sort_by_key(|(site, _)| Reverse(site.number));
            log.into_iter().map(|(site, name)| (site.commit, name)).collect()
        };
        self.logs.borrow_mut().entry(file.to_owned()).or_insert_with(read).clone()
    }

    pub fn file(&self, name: &str) -> Option<Rc<File>> {
        let read = |name: String| {
            let text = self.memory.or_gap(self.files.text(&name))??;
            Some(Rc::new(File { lines: FileLines::new(&name, &text), name, text }))
        };
        let find =
            || read(name.to_owned()).or_else(|| self.memory.names_of_file(name).into_iter().find_map(read));
        self.read.borrow_mut().entry(name.to_owned()).or_insert_with(find).clone()
    }

    /// Which version of a change's code is here, and the first place of it.
    pub fn version(&self, past: &PastChange) -> (Version, Option<(String, usize)>) {
        let (mut tally, mut place) = (Tally::default(), None);
        for footprint in past.files.iter().map(|file| &file.footprint) {
            let file = self.file(&footprint.path);
            let line = tally.add(footprint, file.as_ref().map(|file| &file.lines));
            place = place.or(file.map(|file| file.name.clone()).zip(line));
        }
        (tally.version(), place)
    }

    /// What a commit did to some of its files, each with that file here. It is empty unless all are here.
    fn beside_own(&self, commit: &Commit, is_wanted: impl Fn(&str) -> bool) -> Vec<(FileChange, Rc<File>)> {
        let objects = self.objects;
        let mut changes = objects.changes(commit).unwrap_or_default();
        changes.retain(|change| is_wanted(&change.path));
        let files = (changes.len() <= WIDEST_COMPARED)
            .then(|| changes.iter().map(|it| self.file(&it.path)).collect());
        let Some(files): Option<Vec<_>> = files.flatten() else { return Vec::new() };
        objects.texts_of(&changes).unwrap_or_default().into_iter().zip(files).collect()
    }

    fn sources_beside_own(&self, commit: &Commit, past: &PastChange) -> Vec<(FileChange, Rc<File>)> {
        self.beside_own(commit, |path| past.files.iter().any(|file| file.footprint.path == path))
    }

    /// Whether the code that a commit changes is here, though not in the very lines that it found.
    pub fn has_earlier_form(&self, commit: &Commit, past: &PastChange) -> bool {
        let files = self.sources_beside_own(commit, past);
        drifted::have_code_of(files.iter().map(|(change, file)| (change, file.text.as_str())))
    }

    /// Whether one of the lines that a change replaces is here or, if it replaces none, one of those around it.
    pub fn has_any_line_of(&self, past: &PastChange) -> bool {
        let footprints = || past.files.iter().map(|file| &file.footprint);
        let only_adds = footprints().all(|it| distinctive(&it.removed).next().is_none());
        footprints().any(|footprint| {
            let mut lines = distinctive(if only_adds { &footprint.near } else { &footprint.removed });
            self.file(&footprint.path).is_some_and(|file| lines.any(|line| file.has(line)))
        })
    }

    /// Whether all its places are here just as it found them. Then it is missing, whatever else speaks against that.
    pub fn is_untouched(&self, commit: &Commit, past: &PastChange) -> bool {
        let has_same_files = || {
            let changes = self.objects.changes(commit).unwrap_or_default();
            changes.iter().any(|it| it.old.is_some())
                && changes.iter().all(|it| self.objects.lookup(self.tree, &it.path) == it.old)
        };
        let files = self.sources_beside_own(commit, past);
        let has_same_places = !files.is_empty()
            && files
                .iter()
                .all(|(change, file)| !change.old.is_empty() && drifted::is_untouched(change, &file.text));
        has_same_places || has_same_files()
    }

    /// Whether a commit changes only tests, docs and the like.
    pub fn is_inert(&self, commit: &Commit) -> bool {
        let changes = self.objects.changes(commit).unwrap_or_default();
        !changes.is_empty() && changes.iter().all(|change| self.memory.roles.of(&change.path).is_inert)
    }

    /// Whether most of the tests that came with a commit are here, by their names.
    pub fn has_tests_of(&self, commit: &Commit) -> bool {
        let (mut brought, mut found) = (0, 0);
        for (change, file) in self.beside_own(commit, |path| self.memory.roles.of(path).is_runnable) {
            let [old, new, here] =
                [&change.old, &change.new, &file.text].map(|text| test_cases::names_in(text));
            brought += new.difference(&old).count();
            found += new.difference(&old).filter(|name| here.contains(*name)).count();
        }
        found * 2 > brought
    }

    /// Whether one commit of this branch has made most of a change, amid other work or under another name.
    pub fn once_wrote(&self, commit: &Commit, past: &PastChange) -> bool {
        let Some(main) = past.files.iter().map(|file| &file.footprint).max_by_key(|it| it.size()) else {
            return false;
        };
        let has_most = |own: &[Line], lines: &[Line]| {
            distinctive(lines).filter(|line| has(own, line)).count() * 2 > distinctive(lines).count()
        };
        let only_adds = distinctive(&main.removed).next().is_none();
        let makes_it = |own: &Footprint| {
            has_most(&own.added, &main.added)
                && if only_adds { main.size() > 1 } else { has_most(&own.removed, &main.removed) }
        };
        let mut own = self
            .copies
            .changing(&main.path, commit)
            .into_iter()
            .filter(|own| !self.descends(commit.id, own.id));
        own.any(|own| self.footprints(own).files.iter().any(|file| makes_it(&file.footprint)))
    }

    /// The commit that a revert does not name: the last one in its file, if that wrote most lines that it removes.
    pub fn taken_back_by(&self, revert: &Commit, past: &PastChange) -> Option<Commit> {
        let (log, parent) = (self.log(&past.files.first()?.footprint.path), *revert.parents.first()?);
        let last = self.objects.commit(log.iter().find(|(commit, _)| self.descends(parent, *commit))?.0)?;
        let wrote = self.footprints(&last);
        let is_its_line = |line: &&Line| wrote.files.iter().any(|file| has(&file.footprint.added, line));
        let removed = Vec::from_iter(past.files.iter().flat_map(|file| distinctive(&file.footprint.removed)));
        (removed.iter().copied().filter(is_its_line).count() * 2 > removed.len()).then_some(last)
    }

    fn footprints(&self, commit: &Commit) -> Rc<PastChange> {
        let read = || Rc::new(self.memory.with_footprints(commit));
        self.footprints.borrow_mut().entry(commit.id).or_insert_with(read).clone()
    }

    fn is_ancestor(&self, commit: Oid) -> bool {
        self.own.contains(&commit) || (!self.ahead.contains(&commit) && self.memory.is_reachable(commit))
    }

    /// Whether a commit or a copy of it is an ancestor. What came before it is no copy of it.
    pub fn has_copy(&self, commit: &Commit) -> bool {
        self.is_ancestor(commit.id)
            || self.picked_in_merges.contains(&commit.id)
            || self.copies.find(commit, |copy| !self.descends(commit.id, copy.id)).is_some()
    }

    /// The same, or whether its lines are here.
    pub fn has(&self, commit: &Commit) -> bool {
        self.has_copy(commit)
            || self.memory.objects.origins(commit).into_iter().any(|origin| self.is_ancestor(origin))
            || self.version(&self.footprints(commit)).0 == Version::After
    }
}
