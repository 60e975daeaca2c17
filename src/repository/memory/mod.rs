//! The records as of one moment: all stores, seen from HEAD and read on demand.

mod code;
mod declarations;
mod footprints;
mod scope;
mod search;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::git::{Git, Objects};
use super::index::cache::Cache;
use super::index::scar_files::{Listing, Summary};
use super::index::schema::{FACTS, NOTES, TROUBLED};
use super::index::{Index, Ranges, Tips};
use super::sources::{History, Notes, Sources, Unreadable};
use super::{Repo, files};
use crate::Result;
use crate::protocol::format::{jsonl, scar};
use crate::protocol::oid::Oid;
use crate::protocol::record::{Declaration, Entry, Flag, fold};
use crate::protocol::{limits, path, text};

pub use footprints::Trace;
pub use scope::own_paths;

/// The file whose presence shows that a remote was asked for its notes.
pub const FETCH_MARKER: &str = "fetched";

pub struct Memory<'r> {
    pub repo: &'r Repo,
    pub objects: Objects,
    pub index: Index,
    pub tips: Tips,
    pub reachable: Ranges,
    pub files: Listing,
    today: chrono::NaiveDate,
    history: History,
    head_tree: OnceCell<Option<Oid>>,
    keyring: OnceCell<u64>,
    /// For each id, the positions in `files` of the files that declare or refer to it.
    files_by_id: OnceCell<HashMap<String, Vec<usize>>>,
    /// Each place that a file is anchored at, with the file's position in `files`, in order.
    files_by_place: OnceCell<Vec<(String, usize)>>,
    declared: RefCell<HashMap<Oid, Rc<[Declaration]>>>,
    entries: RefCell<HashMap<String, Option<Rc<Entry>>>>,
    renames: scope::Renames,
    watched: OnceCell<code::Watched>,
    /// What turned out to be unreadable while answering.
    trouble: RefCell<BTreeSet<Unreadable>>,
}

fn tips(git: &Git) -> Result<Tips> {
    let (head, notes) = git.tips()?;
    Ok(Tips { head, notes, shallow: git.shallow()? })
}

/// Where the records are seen from.
#[derive(Clone, Copy)]
pub enum Viewpoint<'a> {
    /// HEAD, with the scar files of the working tree.
    Present,
    /// Another commit, with the scar files of the working tree.
    Commit(Oid),
    /// Another commit, with its own scar files.
    Past(Oid),
    /// HEAD, with the scar files among these staged files.
    Staged(&'a BTreeMap<String, Oid>),
}

impl<'r> Memory<'r> {
    pub fn load(repo: &'r Repo, cache: Cache, viewpoint: Viewpoint) -> Self {
        let tip =
            if let Viewpoint::Commit(tip) | Viewpoint::Past(tip) = viewpoint { Some(tip) } else { None };
        let (git, objects) = (&repo.git, repo.git.objects());
        let (tips, readable) = match tips(git) {
            Ok(tips) => (Tips { head: tip.or(tips.head), ..tips }, true),
            Err(_) => (Tips { head: None, notes: Default::default(), shallow: Default::default() }, false),
        };
        let tips = if repo.recent_only { tips.recent(&objects) } else { tips };
        let mut index = Index::new(git, &objects, if readable { cache } else { Cache::default() }, &tips);
        index.update(&objects, &tips, repo.progress.as_deref());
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
            files: Listing::new(),
            today: repo.now().date_naive(),
            history,
            head_tree: OnceCell::new(),
            keyring: OnceCell::new(),
            files_by_id: OnceCell::new(),
            files_by_place: OnceCell::new(),
            declared: RefCell::default(),
            entries: RefCell::default(),
            renames: scope::Renames::default(),
            watched: OnceCell::new(),
            trouble: RefCell::default(),
        };
        memory.files = match (viewpoint, &git.root) {
            (Viewpoint::Staged(files), _) => {
                let scars = files.iter().filter(|(file, _)| path::is_within(file, scar::DIRECTORY));
                memory
                    .index
                    .scar_files_in_blobs(&memory.objects, scars.map(|(file, blob)| (file.clone(), *blob)))
            }
            (Viewpoint::Present | Viewpoint::Commit(_), Some(root)) => memory.index.scar_files(root),
            _ => memory
                .head_tree()
                .map(|tree| memory.index.committed_scar_files(&memory.objects, tree))
                .unwrap_or_default(),
        };
        let lines = memory.scar_lines();
        memory.files.extend(lines);
        memory
    }

    fn scar_lines(&self) -> Listing {
        let own = path::join(jsonl::DIRECTORY, jsonl::SCARS);
        let Some(directory) = &self.repo.memory_dir else {
            let absent = self.repo.git.root.as_ref().is_some_and(|root| !root.join(&own).exists());
            let bytes = (!absent).then(|| self.repo.present().read(&own)).flatten();
            return bytes.map(|bytes| self.index.scar_lines(&own, &text::decode(&bytes))).unwrap_or_default();
        };
        let file = directory.join(jsonl::SCARS);
        let text = file.exists().then(|| files::read_text(&file, limits::INPUT)).transpose();
        let text = text
            .map_err(|error| self.report(Unreadable::new(jsonl::SCARS, &error.chain())))
            .unwrap_or_default();
        text.map(|text| self.index.scar_lines(jsonl::SCARS, &text)).unwrap_or_default()
    }

    pub fn head_tree(&self) -> Option<Oid> {
        *self.head_tree.get_or_init(|| Some(self.objects.commit(self.tips.head?)?.tree))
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

    pub fn report(&self, unreadable: Unreadable) {
        self.trouble.borrow_mut().insert(unreadable);
    }

    /// What the answers so far rest on.
    pub fn sources(&self) -> Sources {
        let git = &self.repo.git;
        let notes = if !self.tips.notes.is_empty() {
            Notes::Present
        } else if git.remotes().is_empty() || git.state(FETCH_MARKER).exists() {
            Notes::Absent
        } else {
            Notes::Unfetched
        };
        let mut unreadable = self.trouble.borrow().clone();
        unreadable.extend(self.files.iter().filter_map(|file| file.state.clone().err()));
        let broken = self.index.meta.broken_notes.iter();
        unreadable
            .extend(broken.map(|name| Unreadable::new(name, "its objects cannot be read; fetch it again")));
        for commit in self.index.cache.list(&TROUBLED, "").into_iter().filter(|id| self.is_reachable(*id)) {
            let (place, notes) =
                (format!("commit {commit}"), self.index.cache.get(&NOTES, commit).unwrap_or_default());
            let own = self.index.cache.get(&FACTS, commit).map(|facts| facts.left_out).unwrap_or_default();
            let left_out = own.iter().chain(notes.values().flat_map(|note| &note.left_out));
            unreadable.extend(left_out.map(|cause| Unreadable::over_limit(&place, cause)));
            if notes.values().any(|note| note.lost) {
                unreadable.insert(Unreadable::new(
                    &place,
                    "its note is not in this clone; run `git scars notes fetch`",
                ));
            }
        }
        Sources { history: self.history, notes, unreadable: unreadable.into_iter().collect() }
    }
}
