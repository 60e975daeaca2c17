//! The records as of one moment: all stores, seen from HEAD and read on demand.

mod code;
mod declarations;
mod footprints;
mod held;
mod log;
mod moves;
mod precedents;
mod reading;
mod scope;
mod search;
mod state;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::git::{ChangedFile, Git, Objects, Side};
use super::index::cache::Cache;
use super::index::listing::{ListedFile, ScarListing, Summary};
use super::index::schema::{AT_HEAD, Written};
use super::index::{Index, Ranges, Tips};
use super::snapshot::Snapshot;
use super::sources::{History, Unreadable};
use super::{Repo, files, settings};
use crate::Result;
use crate::analysis::code::footprint::Line;
use crate::analysis::code::roles::Roles;
use crate::protocol::digest::gist::GistTokens;
use crate::protocol::fold::{self, Declaration, Entry};
use crate::protocol::format::{jsonl, scar};
use crate::protocol::oid::Oid;
use crate::protocol::record::{Aliases, Flag};
use crate::protocol::{limits, path, text};

pub use declarations::{ScarChange, spellings};
pub use held::HeldFile;
pub use precedents::PRECEDENTS_KEY;
pub use reading::Memories;
pub use scope::own_paths;

pub struct Memory<'r> {
    pub repo: &'r Repo,
    pub objects: Objects,
    pub index: Index,
    pub tips: Tips,
    pub reachable: Ranges,
    pub files: ScarListing,
    /// Those of the files that are read as they were before an agent's commit.
    pub held: Vec<HeldFile>,
    /// The working tree, or HEAD in a bare repository.
    pub present: Rc<Snapshot<'r>>,
    /// What each file is for, by the settings and attributes there. See also [`Memories::set_roles`].
    pub roles: Rc<Roles<'r>>,
    /// Whether the records are seen from HEAD, and not from another commit.
    at_head: bool,
    today: chrono::NaiveDate,
    history: History,
    head_tree: OnceCell<Option<Oid>>,
    aliases: OnceCell<Aliases>,
    /// A digest of the user's keys, and the signers that the team allows.
    keyring: OnceCell<(u64, String)>,
    /// For each id, the positions in `files` of the files that declare or refer to it.
    files_by_id: OnceCell<HashMap<String, Vec<usize>>>,
    /// Each place that a file is anchored at, with the file's position in `files`, in order.
    files_by_place: OnceCell<Vec<(String, usize)>>,
    declared: RefCell<HashMap<Oid, Rc<[Declaration]>>>,
    entries: RefCell<HashMap<String, Option<Rc<Entry>>>>,
    renames: scope::KnownRenames,
    watched: OnceCell<code::Watched>,
    written: OnceCell<Vec<Written>>,
    /// The distinctive lines of the files that have been looked at.
    files_by_folder: RefCell<HashMap<String, Vec<String>>>,
    lines_by_file: RefCell<HashMap<String, Rc<HashSet<Line>>>>,
    /// The tokens of the texts that have been compared, by their hash.
    gist_tokens: RefCell<HashMap<u64, Option<Rc<GistTokens>>>>,
    /// What turned out to be unreadable while answering.
    trouble: RefCell<BTreeSet<Unreadable>>,
}

fn tips(git: &Git, viewpoint: Viewpoint) -> Result<Tips> {
    let others = match viewpoint {
        Viewpoint::Everywhere => [git.all_branches()?, git.tags()?].concat(),
        _ => Vec::new(),
    };
    let others = others.into_iter().map(|(_, id)| id).collect();
    Ok(Tips { head: git.head()?, others, notes: git.notes_tips()?, shallow: git.shallow()? })
}

/// Where the records are seen from.
#[derive(Clone, Copy)]
pub enum Viewpoint<'a> {
    /// HEAD, with the scar files of the working tree.
    Present,
    /// The same, where words also find the commits of other branches and tags.
    Everywhere,
    /// Another commit, with the scar files of the working tree.
    Commit(Oid),
    /// Another commit, with its own scar files.
    Past(Oid),
    /// HEAD, with the scar files of the staging area.
    Staged(&'a Snapshot<'a>),
}

impl<'r> Memory<'r> {
    pub fn load(repo: &'r Repo, cache: impl Into<Rc<Cache>>, viewpoint: Viewpoint) -> Self {
        let tip =
            if let Viewpoint::Commit(tip) | Viewpoint::Past(tip) = viewpoint { Some(tip) } else { None };
        let (git, objects) = (&repo.git, repo.git.objects());
        let (tips, readable) = match tips(git, viewpoint) {
            Ok(tips) => (Tips { head: tip.or(tips.head), ..tips }, true),
            Err(_) => (Tips::default(), false),
        };
        let tips = if repo.recent_only { tips.recent(&objects) } else { tips };
        let present = Rc::new(repo.present());
        let roles = Rc::new(settings::roles(Rc::clone(&present)));
        let cache = if readable { cache.into() } else { Rc::default() };
        let mut index = Index::new(git, &objects, cache, &tips, &roles.conventions);
        index.update(&objects, &tips, &repo.observer);
        let head = tips.head.map(|head| index.number(head));
        let reachable = head.flatten().map(|number| index.ancestors(number)).unwrap_or_default();
        let history = if !readable || head == Some(None) {
            History::Unavailable
        } else if index.meta.cut_off.iter().any(|number| reachable.contains(*number)) {
            History::Shallow
        } else {
            History::Ready
        };
        let mut memory = Self {
            repo,
            objects,
            index,
            tips,
            reachable,
            files: ScarListing::new(),
            held: Vec::new(),
            present,
            roles,
            at_head: tip.is_none() && git.revision.is_none(),
            today: repo.today(),
            history,
            head_tree: OnceCell::new(),
            aliases: OnceCell::new(),
            keyring: OnceCell::new(),
            files_by_id: OnceCell::new(),
            files_by_place: OnceCell::new(),
            declared: RefCell::default(),
            entries: RefCell::default(),
            renames: scope::KnownRenames::default(),
            watched: OnceCell::new(),
            written: OnceCell::new(),
            files_by_folder: RefCell::default(),
            lines_by_file: RefCell::default(),
            gist_tokens: RefCell::default(),
            trouble: RefCell::default(),
        };
        if memory.tips.head.is_none() && git.root.is_none() && memory.or_gap(git.has_branches()) == Some(true)
        {
            memory.report(Unreadable::new(
                "HEAD",
                "it names a branch that does not exist; name one with --rev",
            ));
        }
        memory.files = memory.scar_files(viewpoint);
        // A gate has to see what a commit really does.
        if !matches!(viewpoint, Viewpoint::Past(_)) {
            memory.hold_committed_changes();
        }
        let lines = memory.scar_lines(viewpoint);
        memory.files.extend(lines);
        memory
    }

    fn scar_files(&self, viewpoint: Viewpoint) -> ScarListing {
        match (viewpoint, &self.repo.git.root) {
            (Viewpoint::Staged(staged), _) => self.staged_scar_files(staged),
            (Viewpoint::Present | Viewpoint::Everywhere | Viewpoint::Commit(_), Some(root)) => {
                let mut listing = self.index.scar_files(root);
                let mut left_out = self.staged_scar_files(&self.present);
                left_out.retain(|file| !root.join(&file.path).is_file());
                listing.extend(left_out);
                self.hold_refused_changes(&mut listing);
                listing
            }
            _ => self
                .head_tree()
                .map(|tree| self.index.committed_scar_files(&self.objects, tree))
                .unwrap_or_default(),
        }
    }

    fn staged_scar_files(&self, snapshot: &Snapshot) -> ScarListing {
        match snapshot.staged_blobs() {
            Ok(blobs) => {
                let scars = blobs.iter().filter(|(file, _)| path::is_within(file, scar::DIRECTORY));
                self.index.scar_files_in_blobs(&self.objects, scars.map(|(file, blob)| (file.clone(), *blob)))
            }
            Err(error) => vec![ListedFile::failed(scar::DIRECTORY, &error.chain())],
        }
    }

    fn scar_lines(&self, viewpoint: Viewpoint) -> ScarListing {
        let own = path::join(jsonl::DIRECTORY, jsonl::SCARS);
        let Some(directory) = &self.repo.memory_dir else {
            let past = matches!(viewpoint, Viewpoint::Past(_)).then(|| self.head_tree()).flatten();
            let read = match past {
                Some(tree) => self.repo.snapshot(Side::Tree(tree)).read(&own),
                _ if self.exists(&own) => self.present.read(&own),
                _ => Ok(None),
            };
            let bytes = self.or_gap(read).flatten();
            return bytes.map(|bytes| self.index.scar_lines(&own, &text::decode(&bytes))).unwrap_or_default();
        };
        let text = self.or_gap(files::read_if_exists(&directory.join(jsonl::SCARS), limits::INPUT)).flatten();
        text.map(|text| self.index.scar_lines(jsonl::SCARS, &text)).unwrap_or_default()
    }

    pub fn head_tree(&self) -> Option<Oid> {
        *self.head_tree.get_or_init(|| Some(self.objects.commit(self.tips.head?)?.tree))
    }

    /// A file's blob at HEAD. It is kept, as the first read from a pack takes the longer the more objects it has.
    pub fn blob_at_head(&self, file: &str) -> Option<Oid> {
        let head = self.tips.head?;
        if let Some((_, blob)) = self.index.cache.get(&AT_HEAD, file).filter(|(commit, _)| *commit == head) {
            return Some(blob);
        }
        let blob = self.objects.lookup(self.head_tree()?, file)?;
        if self.at_head {
            self.index.cache.put(&AT_HEAD, file, &(head, blob));
        }
        Some(blob)
    }

    /// Whether a file is committed, under this name or under one that it had before a staged rename.
    pub fn is_committed(&self, file: &str) -> bool {
        let is_renamed = |it: &ChangedFile| it.path == file && it.old.is_some();
        self.blob_at_head(file).is_some()
            || self.or_gap(self.repo.uncommitted()).is_some_and(|all| all.iter().any(is_renamed))
    }

    pub fn is_reachable(&self, commit: Oid) -> bool {
        self.index.number(commit).is_some_and(|number| self.reachable.contains(number))
    }

    /// The scar files that could be read, with their paths.
    pub fn summaries(&self) -> impl Iterator<Item = (&str, &Summary)> {
        self.files.iter().filter_map(|file| Some((file.path.as_str(), file.state.as_ref().ok()?)))
    }

    /// The record with this id, if a reachable commit or a file declares it.
    pub fn entry(&self, id: &str) -> Option<Rc<Entry>> {
        let id = self.aliases().resolve(id);
        if let Some(known) = self.entries.borrow().get(id) {
            return known.clone();
        }
        let entry = fold::fold(id, self.mentions(id), self.today, &self.index).map(|mut entry| {
            self.fill_scope(&mut entry);
            Rc::new(entry)
        });
        let invalid = entry.iter().filter(|entry| entry.flags.contains(&Flag::Invalid));
        for (path, _) in invalid.filter_map(|entry| entry.in_file()?.file.as_ref()) {
            self.report(Unreadable::new(
                path,
                "its `command_hash` does not match its `argv`; run `git scars verify`",
            ));
        }
        self.entries.borrow_mut().insert(id.to_owned(), entry.clone());
        entry
    }

    /// The text of a file as it is now. One that cannot be read is a gap in the answer's sources.
    pub fn text(&self, file: &str) -> Option<String> {
        self.or_gap(self.present.text(file)).flatten()
    }

    pub fn report(&self, unreadable: Unreadable) {
        self.trouble.borrow_mut().insert(unreadable);
    }

    /// The value of something that the answer can go on without. Its failure becomes a gap in the
    /// answer's sources.
    pub fn or_gap<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.report(Unreadable::new("the repository", &error.chain()))).ok()
    }
}
