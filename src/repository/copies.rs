//! One identity for a change on all branches: which commits are copies of which.

use std::cell::{LazyCell, OnceCell};
use std::collections::{HashMap, HashSet};

use super::git::{Commit, Git, Objects, PatchId};
use crate::Result;
use crate::analysis::precedent::identity::Identity;
use crate::analysis::precedent::references;
use crate::protocol::format::message;
use crate::protocol::format::revert::Graph;
use crate::protocol::oid::Oid;
use crate::protocol::path;

/// A shorter title, such as "Fix typo", is the same commit only if it has the same author and time.
const TELLING_TITLE: usize = 16;
/// A commit that is older than a change by so many seconds is another one of the same title.
const HEAD_START: i64 = 30 * 86_400;
/// A copy of a copy is followed this far back.
const DEEPEST_COPY: usize = 4;

/// Something by which a change is looked up.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Name {
    Commit(Oid),
    ChangeId(String),
    /// A pull request that a copy names as its original.
    Request(u32),
    Number(u32),
    Title(String),
}

/// A commit, and what it says of itself.
struct Named {
    commit: Commit,
    identity: Identity,
    /// The commits that it was picked from, and those that they were picked from.
    origins: Vec<Oid>,
    patch: OnceCell<Option<PatchId>>,
}

impl Named {
    fn of(objects: &Objects, commit: &Commit) -> Self {
        let picked_from = |identity: &Identity| -> Vec<Oid> {
            identity.picked_from.iter().filter_map(|id| objects.expand(id)).collect()
        };
        let identity = Identity::of(&commit.message);
        let earlier = |origins: &Vec<Oid>| {
            let commits = origins.iter().filter_map(|id| objects.commit(*id));
            Some(commits.flat_map(|commit| picked_from(&Identity::of(&commit.message))).collect())
        };
        let origins =
            std::iter::successors(Some(picked_from(&identity)), earlier).take(DEEPEST_COPY).flatten();
        Self { commit: commit.clone(), origins: origins.collect(), identity, patch: OnceCell::new() }
    }

    fn change_ids(&self) -> impl Iterator<Item = Name> {
        self.identity.change_id.iter().chain(&self.commit.change_id).cloned().map(Name::ChangeId)
    }

    /// The names of all that it holds, which for a squash are several changes.
    fn holds(&self) -> Vec<Name> {
        let Identity { copied_requests, number, title, steps, .. } = &self.identity;
        let squashed = message::squashed_commits(&self.commit.message).into_iter().map(|(id, _)| id);
        let commits = [self.commit.id].into_iter().chain(self.origins.iter().copied()).chain(squashed);
        (commits.map(Name::Commit).chain(self.change_ids()))
            .chain(copied_requests.iter().copied().map(Name::Request))
            .chain(number.map(Name::Number))
            .chain([title].into_iter().chain(steps).cloned().map(Name::Title))
            .collect()
    }

    /// The names that only a copy of it can have.
    fn sure_names(&self) -> Vec<Name> {
        let Identity { copied_requests, number, steps, .. } = &self.identity;
        let mut names = vec![Name::Commit(self.commit.id)];
        names.extend(self.change_ids().chain(number.map(Name::Request)));
        // Whoever has one step of a squash does not have all of it.
        if steps.len() < 2 || self.origins.len() < 2 {
            names.extend(self.origins.iter().copied().map(Name::Commit));
        }
        if let [request] = copied_requests[..] {
            names.extend([Name::Request(request), Name::Number(request)]);
        }
        names
    }
}

fn is_too_old(copy: &Commit, original: &Commit) -> bool {
    copy.time + HEAD_START < original.author_time
}

fn file_names(objects: &Objects, commit: &Commit) -> Vec<String> {
    let changes = objects.changes(commit).unwrap_or_default();
    changes.iter().map(|change| path::file_name(&change.path).to_owned()).collect()
}

/// `None` if it cannot be read, or only moves lines, which leaves no trace in it.
fn patch(objects: &Objects, commit: &Commit) -> Option<PatchId> {
    let patch = objects.patch(&objects.changes(commit).ok()?);
    patch.values().any(|sum| *sum != 0).then_some(patch)
}

/// Some commits, among which the copies of others are looked for.
pub struct Copies<'o> {
    objects: &'o Objects,
    commits: Vec<Named>,
    by_name: HashMap<Name, Vec<usize>>,
    /// By the files that they change. That is read when no name has led to a copy.
    by_files: OnceCell<HashMap<Vec<String>, Vec<usize>>>,
    /// The numbers that end the subject of a single original. Any other may be that of an issue.
    requests: HashSet<u32>,
    /// The originals that have one title.
    namesakes: HashMap<String, Vec<&'o Commit>>,
}

impl<'o> Copies<'o> {
    pub fn new(objects: &'o Objects) -> Self {
        let (by_name, by_files, requests, namesakes) = Default::default();
        Self { objects, commits: Vec::new(), by_name, by_files, requests, namesakes }
    }

    /// The commits are newest first. A copy that a later one of them reverts counts for nothing.
    pub fn among(objects: &'o Objects, commits: &[Commit]) -> Self {
        let (mut copies, mut reverted) = (Self::new(objects), HashSet::new());
        for commit in commits {
            if !reverted.contains(&commit.id) {
                reverted.extend(objects.reverted_by(commit));
                copies.add(commit);
            }
        }
        copies
    }

    /// Tells it all the commits that it may be asked about, which shows whose number or title is their own.
    pub fn of(mut self, originals: &'o [Commit]) -> Self {
        let mut titles: HashMap<u32, HashSet<String>> = HashMap::new();
        for commit in originals {
            let Identity { number, title, .. } = Identity::of(message::subject(&commit.message));
            if let Some(number) = number {
                titles.entry(number).or_default().insert(title.clone());
            }
            self.namesakes.entry(title).or_default().push(commit);
        }
        self.requests =
            titles.into_iter().filter(|(_, titles)| titles.len() == 1).map(|(it, _)| it).collect();
        self
    }

    pub fn add(&mut self, commit: &Commit) {
        let (named, position) = (Named::of(self.objects, commit), self.commits.len());
        named.holds().into_iter().for_each(|name| self.by_name.entry(name).or_default().push(position));
        if let Some(by_files) = self.by_files.get_mut() {
            by_files.entry(file_names(self.objects, commit)).or_default().push(position);
        }
        self.commits.push(named);
    }

    fn with(&self, name: &Name) -> impl Iterator<Item = &Named> + use<'_, 'o> {
        self.by_name.get(name).into_iter().flatten().map(|position| &self.commits[*position])
    }

    /// Whether a commit that has the title or the number of another is the same change.
    fn is_alike(&self, copy: &Named, original: &Named) -> bool {
        let (own, theirs) = (&copy.identity, &original.identity);
        let is_whole = own.steps.len() < 2;
        let has_other_origin = copy.origins.iter().any(|id| {
            self.objects.commit(*id).is_some_and(|origin| origin.author_time != original.commit.author_time)
        });
        let is_other_request = theirs.number.is_some() && !own.copied_requests.is_empty();
        let is_other_change = own.change_id.is_some() && theirs.change_id.is_some();
        if (is_whole && (has_other_origin || is_other_request || is_other_change))
            || is_too_old(&copy.commit, &original.commit)
        {
            return false;
        }
        let files = file_names(self.objects, &copy.commit);
        file_names(self.objects, &original.commit).iter().any(|file| files.contains(file))
            && !self.fits_namesake_better(&copy.commit, original)
    }

    fn fits_namesake_better(&self, copy: &Commit, original: &Named) -> bool {
        let namesakes = self.namesakes.get(&original.identity.title).filter(|all| all.len() > 1);
        namesakes.is_some_and(|all| {
            let (own, time) = (LazyCell::new(|| patch(self.objects, copy)), copy.author_time);
            let has_patch = |commit: &Commit| patch(self.objects, commit) == *own;
            let fits_better =
                |other: &Commit| match (other.author_time == time, original.commit.author_time == time) {
                    (true, false) => true,
                    (false, true) => false,
                    _ => has_patch(other) && !has_patch(&original.commit),
                };
            all.iter()
                .any(|other| other.id != copy.id && other.id != original.commit.id && fits_better(other))
        })
    }

    fn named_like<'s>(&'s self, original: &'s Named) -> impl Iterator<Item = &'s Named> {
        let Identity { title, number, .. } = &original.identity;
        let is_telling = title.chars().count() >= TELLING_TITLE;
        let titled = self.with(&Name::Title(title.clone())).filter(move |copy| {
            let (own, theirs) = (&copy.commit, &original.commit);
            is_telling || (own.author_time == theirs.author_time && own.author == theirs.author)
        });
        let number = number.filter(|number| self.requests.contains(number));
        let numbered = number.into_iter().flat_map(|number| self.with(&Name::Number(number)));
        titled.chain(numbered).filter(|copy| self.is_alike(copy, original))
    }

    fn by_files(&self) -> &HashMap<Vec<String>, Vec<usize>> {
        self.by_files.get_or_init(|| {
            let mut by_files: HashMap<_, Vec<_>> = HashMap::new();
            for (position, named) in self.commits.iter().enumerate() {
                by_files.entry(file_names(self.objects, &named.commit)).or_default().push(position);
            }
            by_files
        })
    }

    /// Those that change a file of this name, and are not much older than a commit.
    pub fn changing(&self, file: &str, commit: &Commit) -> Vec<&Commit> {
        let has_file = |files: &Vec<String>| files.iter().any(|name| name == path::file_name(file));
        let positions = self.by_files().iter().filter(|(files, _)| has_file(files)).flat_map(|(_, all)| all);
        let commits = positions.map(|position| &self.commits[*position].commit);
        commits.filter(|own| !is_too_old(own, commit)).collect()
    }

    fn with_patch_of(&self, original: &Commit, may_be: impl Fn(&Commit) -> bool) -> Option<&Named> {
        let (objects, wanted) = (self.objects, LazyCell::new(|| patch(self.objects, original)));
        let candidates = self.by_files().get(&file_names(objects, original))?.iter();
        candidates.map(|position| &self.commits[*position]).find(|copy| {
            may_be(&copy.commit)
                && !is_too_old(&copy.commit, original)
                && wanted.is_some()
                && *copy.patch.get_or_init(|| patch(objects, &copy.commit)) == *wanted
        })
    }

    /// The copy of a commit that its message tells of. Those that `may_be` refuses count only if they name it.
    pub fn named(&self, commit: &Commit, may_be: impl Fn(&Commit) -> bool) -> Option<Oid> {
        let original = Named::of(self.objects, commit);
        let sure = original.sure_names().iter().find_map(|name| self.with(name).next());
        let found = sure.or_else(|| self.named_like(&original).find(|copy| may_be(&copy.commit)));
        found.map(|copy| copy.commit.id)
    }

    /// The same, or else a copy that has its patch. That reads which files each commit changes.
    pub fn find(&self, commit: &Commit, may_be: impl Fn(&Commit) -> bool) -> Option<Oid> {
        self.named(commit, &may_be).or_else(|| Some(self.with_patch_of(commit, may_be)?.commit.id))
    }

    pub fn include(&self, commit: &Commit) -> bool {
        self.find(commit, |_| true).is_some()
    }
}

/// The command that picks some commits in this order.
pub fn pick_command<'c>(commits: impl IntoIterator<Item = &'c Commit> + Clone) -> String {
    let has_merge = commits.clone().into_iter().any(|commit| commit.parents.len() > 1);
    let ids = Vec::from_iter(commits.into_iter().map(|commit| commit.id.short()));
    format!("git cherry-pick -x{} {}", if has_merge { " -m 1" } else { "" }, ids.join(" "))
}

impl Git {
    /// The commits that `tips` lead to and `hidden` do not, newest first.
    pub fn commits(&self, objects: &Objects, tips: &[Oid], hidden: &[Oid]) -> Result<Vec<Commit>> {
        self.newest(tips, hidden, usize::MAX)?.into_iter().map(|id| objects.require(id)).collect()
    }
}

impl Objects {
    /// The commits that one says it is a copy of.
    pub fn origins(&self, commit: &Commit) -> Vec<Oid> {
        Named::of(self, commit).origins
    }

    /// The commits that one reverts, or holds to blame.
    pub fn culprits(&self, commit: &Commit) -> Vec<Commit> {
        let blamed = references::blamed(&commit.message);
        let mut ids = self.reverted_by(commit);
        ids.extend(blamed.iter().filter_map(|digits| self.expand(digits)));
        let mut seen = HashSet::new();
        ids.into_iter().filter(|id| seen.insert(*id)).filter_map(|id| self.commit(id)).collect()
    }
}
