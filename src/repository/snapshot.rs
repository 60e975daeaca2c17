//! The files of the working tree, of the staging area or of a commit, and what differs between them.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::Repo;
use super::git::Objects;
use super::sources::Unreadable;
use crate::protocol::code::diff::FileChange;
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::text::as_text;
use crate::{Error, Result};

/// Which changes a call is about.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Changes {
    /// What is staged for the next commit.
    Staged,
    /// What the working tree has changed since it left this revision, untracked files included.
    /// `A..B` and `A...B` are what `B` has changed since it left `A`.
    Since(String),
}

pub enum Side {
    Worktree,
    Staged,
    Tree(Oid),
}

pub struct Snapshot<'r> {
    repo: &'r Repo,
    objects: Objects,
    pub side: Side,
    staged: OnceCell<BTreeMap<String, Oid>>,
}

/// One file that differs.
#[derive(Clone, Debug)]
pub struct Changed {
    pub path: String,
    pub old_path: String,
    old: Option<Oid>,
    /// Its new blob, unless that is only in the working tree.
    new: Option<Oid>,
}

pub struct Comparison<'r> {
    pub files: Vec<Changed>,
    pub after: Snapshot<'r>,
    /// The commits that the changes span: after the first, and up to the second.
    pub span: Option<(Oid, Oid)>,
}

fn fields(output: &[u8]) -> impl Iterator<Item = String> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty()).map(path::from_bytes)
}

impl Snapshot<'_> {
    /// The blob of each file in the staging area.
    pub fn staged(&self) -> &BTreeMap<String, Oid> {
        self.staged.get_or_init(|| {
            let entry = |line: String| {
                Some((line.split_once('\t')?.1.to_owned(), Oid::from_hex(line.split(' ').nth(1)?)?))
            };
            fields(&self.repo.git.command(["ls-files", "-sz"]).bytes().unwrap_or_default())
                .filter_map(entry)
                .collect()
        })
    }

    /// A file's bytes. A link that leads out of the working tree is not followed.
    pub fn read(&self, file: &str) -> Option<Vec<u8>> {
        let blob = match &self.side {
            Side::Staged => *self.staged().get(file)?,
            Side::Tree(tree) => self.objects.lookup(*tree, file)?,
            Side::Worktree => {
                let file = self.repo.inside(file).ok()?;
                file.metadata()
                    .ok()
                    .filter(|meta| meta.is_file() && meta.len() <= limits::INPUT.bytes as u64)?;
                return std::fs::read(file).ok();
            }
        };
        self.objects.blob(blob, limits::INPUT)
    }

    /// A file's text, which is empty if it is binary or too large to parse.
    pub fn text(&self, file: &str) -> Option<String> {
        self.read(file)
            .map(|bytes| if bytes.len() > limits::SOURCE.bytes { String::new() } else { as_text(&bytes) })
    }

    /// The files that a pattern covers.
    pub fn files(&self, pattern: &Pattern) -> Vec<String> {
        let mut files: Vec<_> = match &self.side {
            _ if self.read(pattern.as_str()).is_some() => return vec![pattern.as_str().to_owned()],
            Side::Staged => self.staged().keys().filter(|file| pattern.covers(file)).cloned().collect(),
            Side::Tree(tree) => {
                self.objects.diff(None, Some(*tree)).into_iter().flatten().map(|file| file.path).collect()
            }
            Side::Worktree => {
                let base =
                    format!(":(literal){}", if pattern.base().is_empty() { "." } else { pattern.base() });
                let listed = self
                    .repo
                    .git
                    .command(["ls-files", "-z", "-co", "--exclude-standard", "--", &base])
                    .bytes();
                fields(&listed.unwrap_or_default())
                    .filter(|file| self.repo.inside(file).is_ok_and(|f| f.is_file()))
                    .collect()
            }
        };
        files.retain(|file| pattern.covers(file));
        files
    }

    pub fn has_any(&self, pattern: &Pattern) -> bool {
        let is_directory = || self.repo.inside(pattern.as_str()).is_ok_and(|path| path.is_dir());
        (matches!(self.side, Side::Worktree) && is_directory()) || !self.files(pattern).is_empty()
    }

    /// The files that have this text in them, in any letter case.
    pub fn containing(&self, needle: &str) -> Vec<String> {
        let (option, tree) = match &self.side {
            Side::Worktree => ("--untracked", None),
            Side::Staged => ("--cached", None),
            Side::Tree(tree) => ("--no-color", Some(tree.to_string())),
        };
        let args = ["grep", "-liIzF", "--no-color", option, "-e", needle].into_iter().chain(tree.as_deref());
        let prefix = tree.as_ref().map_or(0, |tree| tree.len() + 1);
        fields(&self.repo.git.command(args).bytes().unwrap_or_default())
            .map(|name| name[prefix..].to_owned())
            .collect()
    }
}

impl Comparison<'_> {
    /// Every name that a changed file has or had.
    pub fn places(&self) -> Vec<Pattern> {
        let names = self.files.iter().flat_map(|file| {
            [&file.path].into_iter().chain(Some(&file.old_path).filter(|old| **old != file.path))
        });
        names.cloned().map(Pattern::literal).collect()
    }

    /// The text that a file had.
    pub fn before(&self, file: &Changed) -> String {
        file.old.map(|blob| self.blob_text(blob)).unwrap_or_default()
    }

    fn blob_text(&self, blob: Oid) -> String {
        as_text(&self.after.objects.blob(blob, limits::SOURCE).unwrap_or_default())
    }

    /// The changed files that are too large to be read.
    pub fn too_large(&self) -> impl Iterator<Item = Unreadable> {
        let size = |file: &Changed| match file.new {
            Some(blob) => self.after.objects.size(blob),
            None => Some(self.after.repo.git.root.as_ref()?.join(&file.path).metadata().ok()?.len() as usize),
        };
        let large =
            self.files.iter().filter(move |file| size(file).is_some_and(|size| size > limits::SOURCE.bytes));
        large.map(|file| Unreadable::over_limit(&file.path, &limits::SOURCE.excess()))
    }

    pub fn contents(&self) -> Result<Vec<FileChange>> {
        let mut size = 0;
        let load = |file: &Changed| {
            let (old, new) = (
                self.before(file),
                file.new
                    .map(|blob| self.blob_text(blob))
                    .or_else(|| self.after.text(&file.path))
                    .unwrap_or_default(),
            );
            size += old.len().max(new.len());
            limits::INPUT.check("the change", size)?;
            Ok(FileChange { path: file.path.clone(), old_path: file.old_path.clone(), old, new })
        };
        // Read as empty, a large file would seem to have lost every line.
        let unread: Vec<_> = self.too_large().map(|file| file.path).collect();
        self.files.iter().filter(|file| !unread.contains(&file.path)).map(load).collect()
    }
}

impl Repo {
    pub(crate) fn snapshot(&self, side: Side) -> Snapshot<'_> {
        Snapshot { repo: self, objects: self.git.objects(), side, staged: OnceCell::new() }
    }

    /// The working tree, or HEAD in a bare repository.
    pub(crate) fn present(&self) -> Snapshot<'_> {
        self.git
            .root
            .is_none()
            .then(|| self.committed())
            .flatten()
            .unwrap_or_else(|| self.snapshot(Side::Worktree))
    }

    /// The files at HEAD, if there is a commit.
    pub(crate) fn committed(&self) -> Option<Snapshot<'_>> {
        Some(self.snapshot(Side::Tree(self.git.objects().commit(self.git.reference("HEAD").ok()??)?.tree)))
    }

    /// The files that HEAD does not have under their name.
    pub(crate) fn new_files(&self) -> Vec<String> {
        let changed = self
            .compare(&Changes::Since("HEAD".into()))
            .map(|comparison| comparison.files)
            .unwrap_or_default();
        changed
            .into_iter()
            .filter(|file| file.old.is_none() || file.old_path != file.path)
            .map(|file| file.path)
            .collect()
    }

    /// Git compares, since only it knows the user's filters and the staging area of a commit in progress.
    pub(crate) fn compare(&self, changes: &Changes) -> Result<Comparison<'_>> {
        let (sides, after, span) = match changes {
            Changes::Staged => (vec!["--cached".to_owned()], Side::Staged, None),
            Changes::Since(revision) => {
                let (from, to) = revision
                    .split_once("...")
                    .or(revision.split_once(".."))
                    .map_or((revision.as_str(), None), |(a, b)| (a, Some(b)));
                let resolve = |name: &str| self.git.resolve(if name.is_empty() { "HEAD" } else { name });
                let (from, tip) = (resolve(from)?, resolve(to.unwrap_or_default())?);
                let base = self.git.command(["merge-base", &from.to_string(), &tip.to_string()]).text().ok();
                let base = base.as_deref().and_then(Oid::from_hex).ok_or_else(|| {
                    Error::invalid(
                        format!("`{revision}` shares no history with {}", tip.short()),
                        "in a shallow clone, run `git fetch --unshallow`",
                    )
                })?;
                match to.is_some() || self.git.root.is_none() {
                    true => (
                        vec![base.to_string(), tip.to_string()],
                        Side::Tree(self.git.objects().require(tip)?.tree),
                        Some((base, tip)),
                    ),
                    false => (vec![base.to_string()], Side::Worktree, Some((base, tip))),
                }
            }
        };
        let args = ["diff", "--raw", "-z", "-M", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=dirty"];
        let raw = self
            .git
            .command(args.into_iter().chain(sides.iter().map(String::as_str)).chain(["--"]))
            .bytes()?;
        let (mut files, mut raw) = (Vec::new(), fields(&raw));
        while let Some((header, old_path)) = raw.next().zip(raw.next()) {
            let header: Vec<_> = header.split(' ').collect();
            let renamed = header.last().is_some_and(|status| status.starts_with(['R', 'C']));
            let path = renamed.then(|| raw.next()).flatten().unwrap_or_else(|| old_path.clone());
            let blob = |n: usize| header.get(n).and_then(|id| Oid::from_hex(id)).filter(|id| !id.0.is_null());
            files.push(Changed {
                path,
                old_path,
                old: blob(2),
                new: blob(3).filter(|_| !matches!(after, Side::Worktree)),
            });
        }
        if matches!(after, Side::Worktree) {
            let untracked = self.git.command(["ls-files", "-z", "--others", "--exclude-standard"]).bytes()?;
            files.extend(fields(&untracked).map(|path| Changed {
                old_path: path.clone(),
                path,
                old: None,
                new: None,
            }));
        }
        Ok(Comparison { files, after: self.snapshot(after), span })
    }
}
