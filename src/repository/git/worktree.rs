//! The staging area and the working tree, which only git can read with the user's filters applied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::revisions::pathspec;
use super::{Change, Git};
use crate::Result;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};

/// With this variable set, our hooks do nothing.
pub const SILENCER: &str = "GIT_SCARS_SKIP";

/// One of the places where files are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Worktree,
    Staged,
    Tree(Oid),
}

/// One file that differs between two sides.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    pub path: String,
    pub old_path: String,
    pub old: Option<Oid>,
    /// Its new blob, unless that is only in the working tree.
    pub new: Option<Oid>,
}

fn fields(output: &[u8]) -> impl Iterator<Item = String> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty()).map(path::from_bytes)
}

impl Git {
    /// The blob of each entry in the staging area whose tag, as `ls-files -t` prints it, is wanted.
    fn staged_entries(&self, wanted: impl Fn(&str) -> bool) -> Result<BTreeMap<String, Oid>> {
        let entry = |line: String| {
            let (details, file) = line.split_once('\t')?;
            let [tag, mode, blob, _stage] = details.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some((file.to_owned(), Oid::from_hex(blob).filter(|_| wanted(tag) && mode != "160000")?))
        };
        Ok(fields(&self.command(["ls-files", "-tsz"]).bytes()?).filter_map(entry).collect())
    }

    pub fn staged_files(&self) -> Result<BTreeMap<String, Oid>> {
        self.staged_entries(|_| true)
    }

    pub fn is_sparse(&self) -> bool {
        self.root.is_some() && self.is_enabled("core.sparseCheckout")
    }

    /// The files that a sparse checkout leaves out of the working tree.
    pub fn files_left_out(&self) -> Result<BTreeMap<String, Oid>> {
        if !self.is_sparse() {
            return Ok(BTreeMap::new());
        }
        self.staged_entries(|tag| tag == "S")
    }

    /// The files below a directory that are tracked, or that are untracked and not ignored.
    pub fn known_files(&self, directory: &str) -> Result<Vec<String>> {
        let below = pathspec(&Pattern::literal(directory.to_owned()));
        Ok(fields(&self.command(["ls-files", "-z", "-co", "--exclude-standard", "--", &below]).bytes()?)
            .collect())
    }

    /// Adds a file to the staging area, unless git ignores it.
    pub fn stage(&self, file: &str) -> Result<()> {
        if self.is_ignored(file)? {
            return Ok(());
        }
        self.command(["--literal-pathspecs", "add", "--sparse", "--", file]).bytes().map(drop)
    }

    /// Gives a file what HEAD has, in the staging area and the working tree.
    pub fn restore_from_head(&self, file: &str) -> Result<()> {
        let restore =
            ["--literal-pathspecs", "restore", "--source=HEAD", "--staged", "--worktree", "--", file];
        self.command(restore).bytes().map(drop)
    }

    /// A message, whose comments start with `#`, with one more trailer.
    pub fn with_trailer(&self, message: &str, trailer: &str) -> Result<String> {
        let arguments =
            ["-c", "core.commentChar=#", "interpret-trailers", "--no-divider", "--trailer", trailer];
        Ok(String::from_utf8_lossy(&self.command(arguments).input(message).bytes()?).into_owned())
    }

    /// What git's merge makes of three texts. `None` is a conflict.
    pub fn merge_texts(&self, base: &str, ours: &str, theirs: &str) -> Result<Option<String>> {
        let folder = tempfile::tempdir().map_err(crate::Error::io(&std::env::temp_dir()))?;
        let mut arguments = vec![PathBuf::from("merge-file"), PathBuf::from("-p")];
        for (name, text) in [("ours", ours), ("base", base), ("theirs", theirs)] {
            let file = folder.path().join(name);
            std::fs::write(&file, text).map_err(crate::Error::io(&file))?;
            arguments.push(file);
        }
        // Its exit status counts the conflicts, so each way of settling them is tried: they agree if there is none.
        let settled = |side: &str| {
            self.command(arguments.iter().map(PathBuf::as_path).chain([Path::new(side)])).bytes()
        };
        let (for_us, for_them) = (settled("--ours")?, settled("--theirs")?);
        Ok((for_us == for_them).then(|| String::from_utf8_lossy(&for_us).into_owned()))
    }

    /// Whether `.gitignore` would keep a new file with this path out of every commit.
    pub fn is_ignored(&self, file: &str) -> Result<bool> {
        Ok(self.command(["check-ignore", "-q", "--", file]).unless_status(1)?.is_some())
    }

    /// The files that have this text in them, in any letter case.
    pub fn files_containing(&self, side: Side, needle: &str) -> Result<Vec<String>> {
        let mut args = ["grep", "-liIzF", "--no-color", "--no-recurse-submodules", "-e", needle]
            .map(String::from)
            .to_vec();
        args.push(match side {
            Side::Worktree => "--untracked".to_owned(),
            Side::Staged => "--cached".to_owned(),
            Side::Tree(tree) => tree.to_string(),
        });
        let found = self.command(args).unless_status(1)?.unwrap_or_default();
        // In a tree, git prints `TREE:PATH`.
        let prefix = if let Side::Tree(tree) = side { tree.to_string().len() + 1 } else { 0 };
        Ok(fields(&found).map(|name| name[prefix..].to_owned()).collect())
    }

    /// The tree of what is staged. The staging area names it while git makes a commit, and seldom at other times.
    fn staged_tree(&self) -> Option<Oid> {
        let named = std::env::var_os("GIT_INDEX_FILE").filter(|_| self.environment);
        let path = named.map_or(self.git_dir.join("index"), |name| self.top().join(name));
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let index = gix::index::File::at(path, self.objects().hash, true, options).ok()?;
        Some(index.tree().filter(|tree| tree.num_entries.is_some())?.id.into())
    }

    /// What differs, read without starting git. `None` unless both sides are trees, and where a file goes,
    /// since it takes git to tell a rename.
    fn plain_edits(&self, before: Option<Oid>, after: Side) -> Option<Vec<ChangedFile>> {
        let (commit, tree) = match (before, after) {
            (None, Side::Staged) => (self.head().ok()??, self.staged_tree()?),
            (Some(commit), Side::Tree(tree)) => (commit, tree),
            _ => return None,
        };
        let objects = self.objects();
        let changes = objects.diff(Some(objects.commit(commit)?.tree), Some(tree)).ok()?;
        let edit = |Change { path, old, new, is_submodule }| {
            objects.size(new?).filter(|_| !is_submodule)?;
            Some(ChangedFile { old_path: String::clone(&path), path, old, new })
        };
        changes.into_iter().map(edit).collect()
    }

    /// What differs between a commit and another side. Without a commit, it is HEAD or nothing.
    pub fn changed_files(&self, before: Option<Oid>, after: Side) -> Result<Vec<ChangedFile>> {
        if let Some(files) = self.plain_edits(before, after) {
            return Ok(files);
        }
        let options =
            ["diff", "--raw", "-z", "-M", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=dirty"];
        let mut args = options.map(String::from).to_vec();
        args.extend(before.map(|commit| commit.to_string()));
        match after {
            Side::Worktree => {}
            Side::Staged => args.push("--cached".to_owned()),
            Side::Tree(tree) => args.push(tree.to_string()),
        }
        args.push("--".to_owned());
        let raw = self.command(args).bytes()?;

        let (mut files, mut raw) = (Vec::new(), fields(&raw));
        while let Some((header, old_path)) = raw.next().zip(raw.next()) {
            let [old_mode, new_mode, old, new, status] = header.split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            // A submodule's id is a commit of another repository, and no content.
            let blob =
                |mode: &str, id| Oid::from_hex(id).filter(|id| !id.is_null() && !mode.ends_with("160000"));
            let new_path = if status.starts_with(['R', 'C']) { raw.next() } else { None };
            files.push(ChangedFile {
                path: new_path.unwrap_or_else(|| old_path.clone()),
                old_path,
                old: blob(old_mode, old),
                new: blob(new_mode, new).filter(|_| after != Side::Worktree),
            });
        }
        if after == Side::Worktree {
            let untracked = self.command(["ls-files", "-z", "--others", "--exclude-standard"]).bytes()?;
            files.extend(fields(&untracked).map(|path| ChangedFile {
                old_path: path.clone(),
                path,
                old: None,
                new: None,
            }));
        }
        Ok(files)
    }

    /// Whether a tracked file below a directory differs from HEAD.
    pub fn has_uncommitted_change(&self, directory: &str) -> Result<bool> {
        let below = pathspec(&Pattern::literal(directory.to_owned()));
        Ok(self
            .command(["diff", "--quiet", "--no-ext-diff", "HEAD", "--", &below])
            .unless_status(1)?
            .is_none())
    }

    /// Fills a submodule's folder in another checkout from its clone in this working tree.
    pub fn copy_submodule(&self, path: &str, commit: Oid, checkout: &Path) -> Result<()> {
        let (source, target) = (self.worktree()?.join(path), checkout.join(path));
        let clone = ["clone", "-q", "--shared", "--no-checkout", "--template=", "--"].map(Path::new);
        self.command(clone.into_iter().chain([source.as_path(), &target])).elsewhere(checkout).text()?;
        let switch = ["-c", "core.hooksPath=/dev/null", "checkout", "-q", "--detach", &commit.to_string()];
        self.command(switch).elsewhere(&target).text().map(drop)
    }

    /// Whether a file passes through a clean filter.
    pub fn has_filter(&self, file: &str) -> Result<bool> {
        let answer = self.command(["check-attr", "-z", "filter", "--", file]).bytes()?;
        Ok(fields(&answer).last().is_some_and(|value| !["unspecified", "unset"].contains(&value.as_str())))
    }

    /// The blob that `git add` would make of a file in the working tree.
    pub fn blob_of(&self, file: &str) -> Result<Option<Oid>> {
        Ok(Oid::from_hex(&self.command(["hash-object", "--", file]).text()?))
    }

    /// A blob as a checkout would write it at this path. Git LFS is kept from downloading.
    pub fn smudged(&self, file: &str, blob: Oid) -> Result<Vec<u8>> {
        let command = self.command(["cat-file", "--filters", &format!("--path={file}"), &blob.to_string()]);
        command.env("GIT_LFS_SKIP_SMUDGE", "1").bytes()
    }

    /// Gives HEAD another message and changes nothing else. Our hooks stay out of it.
    pub fn reword_head(&self, message: String, sign: bool) -> Result<()> {
        let amend = ["-c", "i18n.commitEncoding=UTF-8", "commit", "-q", "--amend", "--only", "--allow-empty"];
        let verbatim = ["--no-verify", "--cleanup=verbatim", "-F", "-"];
        let args = amend.into_iter().chain(verbatim).chain(sign.then_some("-S"));
        self.command(args).env(SILENCER, "1").input(message).text().map(drop)
    }

    /// Checks a commit out into a new, detached worktree, without running any hook.
    pub fn add_worktree(&self, folder: &Path, commit: Oid) -> Result<()> {
        let whole = ["-c", "core.hooksPath=/dev/null", "-c", "core.sparseCheckout=false"];
        let args = whole.into_iter().chain(["worktree", "add", "-q", "--detach"]).map(Path::new);
        self.command(args.chain([folder, Path::new(&commit.to_string())])).remote(None)
    }

    pub fn remove_worktree(&self, folder: &Path) -> Result<()> {
        let args = ["worktree", "remove", "--force", "--force"].map(Path::new);
        self.command(args.into_iter().chain([folder])).text().map(drop)
    }

    /// The folder that the settings in files name for hooks, whatever `git -c` says for this call.
    pub fn hooks_folder(&self) -> Result<HooksFolder> {
        let settings = self.config_by_scope("core.hooksPath")?;
        let names_nothing =
            |value: &str| value.is_empty() || value == "/dev/null" || value.eq_ignore_ascii_case("nul");
        let switched_off = settings.last().is_some_and(|(_, value)| names_nothing(value));
        let lasting = settings.iter().rfind(|(scope, _)| scope != "command");
        let Some((scope, value)) = lasting.filter(|(_, value)| !names_nothing(value)) else {
            let path = self.common_dir.join("hooks");
            // A link leads to hooks that are the team's, or that other repositories may link to.
            let shared = dunce::canonicalize(&path)
                .is_ok_and(|real| path.is_symlink() && !real.starts_with(&self.common_dir));
            return Ok(HooksFolder { path, shared, switched_off });
        };
        let setting = format!("core.hooksPath={value}");
        let named = self.command(["-c", &setting, "rev-parse", "--git-path", "hooks"]).text()?;
        let path: PathBuf = self.top().join(named).components().collect();
        let shared = !path.starts_with(self.top()) && ["global", "system"].contains(&scope.as_str());
        Ok(HooksFolder { path, shared, switched_off })
    }
}

/// Where git looks for hooks.
pub struct HooksFolder {
    pub path: PathBuf,
    /// Whether other repositories or other people use it too.
    pub shared: bool,
    /// Whether `core.hooksPath` keeps git from running any hook at present.
    pub switched_off: bool,
}
