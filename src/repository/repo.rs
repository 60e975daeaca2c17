//! An open repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::git::Git;
use super::progress::Observer;
use super::sources::Unreadable;
use super::spelling;
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::trust::{Policy, Writer, is_author};
use crate::{Error, Result, Shown};

pub type Clock = Arc<dyn Fn() -> DateTime<Utc> + Send + Sync>;

/// A git repository and the records in it.
///
/// Every call sees the repository as it is at that moment: new commits, notes and scar files need
/// no reopening. The trust policy is read once, when the repository is opened.
///
/// It is cheap to clone, and may be kept by a server and used from several threads at once. It keeps the
/// packs mapped that it has read, and `git gc` cannot remove those on Windows: there, drop it when idle.
#[derive(Clone)]
pub struct Repo {
    pub(crate) git: Arc<Git>,
    pub(crate) policy: Policy,
    pub(crate) observer: Observer,
    pub(crate) memory_dir: Option<PathBuf>,
    /// The `git-scars` that hooks should fall back on.
    pub(crate) program: Option<PathBuf>,
    /// The name of the coding agent that acts. `None` is a person.
    pub(crate) agent: Option<String>,
    /// What could not be read of the team's list.
    pub(crate) policy_gap: Option<Unreadable>,
    pub(super) use_index: bool,
    /// Whether to stop after the latest commits.
    pub(crate) recent_only: bool,
    pub(super) clock: Clock,
    pub(super) time: Option<DateTime<Utc>>,
}

/// The name inside git's quotes, as in `"caf\303\251.py"`. `None` if it has no quotes.
fn unquoted(given: &Path) -> Option<PathBuf> {
    let text = given.to_str().filter(|text| text.starts_with('"') && text.ends_with('"'))?;
    let (name, _) = gix::quote::ansi_c::undo(text.as_bytes().into()).ok()?;
    Some(gix::bstr::ByteSlice::to_path_lossy(name.to_vec().as_slice()).into_owned())
}

impl Repo {
    /// The name of the [coding agent](super::OpenOptions::agent) that acts, unless a person does.
    pub fn acting_agent(&self) -> Option<&str> {
        self.agent.as_deref()
    }

    pub(crate) fn require_person(&self, action: &str) -> Result<()> {
        if self.agent.is_some() {
            return Err(Error::invalid(
                format!("a coding agent cannot {action}"),
                "tell the user, who can do that in their own terminal",
            ));
        }
        Ok(())
    }

    /// Git's user, as `Name <address>`.
    pub fn user(&self) -> Result<String> {
        Ok(self.git.byline(super::git::Role::Author)?.writer.to_string())
    }

    /// The same repository, answering from a revision's own commits and files, as if that were HEAD and
    /// there were no working tree. The revision is looked up once, now.
    pub fn at_revision(&self, revision: &str) -> Result<Self> {
        Ok(self.at_commit(self.git.resolve(revision)?))
    }

    pub(crate) fn at_commit(&self, commit: Oid) -> Self {
        Self { git: Arc::new(self.git.at(commit)), ..self.clone() }
    }

    /// The same repository, writing under this `Name <address>` whatever git's settings and the environment say.
    pub fn as_user(&self, user: &str) -> Result<Self> {
        self.require_person("write in another's name")?;
        let writer = Writer::parse(user);
        if writer.name.is_empty() || !is_author(user) {
            return Err(Error::invalid(format!("`{user}` names no writer"), "give it as `Name <address>`"));
        }
        Ok(Self { git: Arc::new(self.git.with_user(writer)), ..self.clone() })
    }

    /// For a quick, partial answer while the index is being built.
    pub(crate) fn recent_only(self) -> Self {
        Self { recent_only: true, use_index: false, ..self }
    }

    /// The time that goes into what is written.
    pub(crate) fn now(&self) -> DateTime<Utc> {
        (self.clock)()
    }

    pub(crate) fn timestamp(&self) -> String {
        self.now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
    }

    /// The root of the working tree. A bare repository has none.
    pub fn work_dir(&self) -> Option<&Path> {
        self.git.root.as_deref()
    }

    /// Where the repository's pages are, such as `https://github.com/OWNER/NAME`, if `origin`, or else the
    /// first remote, is on a forge whose addresses are known. It has no login in it.
    pub fn web_address(&self) -> Option<String> {
        let url_of = |remote: &str| self.git.config(&format!("remote.{remote}.url"));
        let url = url_of("origin").or_else(|| url_of(self.git.remotes().first()?))?;
        let url = gix::Url::try_from(url.as_str()).ok()?;
        let host = match url.host()?.to_ascii_lowercase().as_str() {
            "github.com" | "www.github.com" | "ssh.github.com" => "github.com",
            "gitlab.com" | "altssh.gitlab.com" => "gitlab.com",
            _ => return None,
        };
        Some(format!("https://{host}/{}", url.path.to_string().trim_matches('/').trim_end_matches(".git")))
    }

    /// Whether this path, from the root, is a file in the working tree, or at HEAD in a bare repository.
    pub fn has_file(&self, path: &str) -> bool {
        !matches!(self.present().read(path), Ok(None))
    }

    /// The moment as of which expiry is judged.
    pub(crate) fn as_of(&self) -> DateTime<Utc> {
        self.time.unwrap_or_else(|| self.now())
    }

    pub(crate) fn today(&self) -> chrono::NaiveDate {
        self.as_of().date_naive()
    }

    /// The path from the root for one that is absolute, or relative to where the repository was opened.
    /// It may be in the quotes that git puts around unusual names, and may lead through links to folders.
    pub fn locate(&self, given: &Path) -> Result<String> {
        let unquoted = unquoted(given).filter(|_| !self.git.cwd.join(given).exists());
        let path = self.as_git_spells(self.spelt_from_root(unquoted.as_deref().unwrap_or(given))?);
        Ok(self.behind_links(&path).unwrap_or(path))
    }

    /// The name by which git knows a file that is reached through a link to another folder of the
    /// working tree. `None` if there is no such link on the way.
    fn behind_links(&self, file: &str) -> Option<String> {
        let root = self.git.root.as_ref()?;
        let mut folders = path::ancestors(path::parent(file));
        let link = folders.find(|folder| !folder.is_empty() && root.join(folder).is_symlink())?;
        let real = self.spelt_from_root(&self.inside(link).ok()?).ok()?;
        Some(path::join(&real, file[link.len()..].trim_start_matches('/')))
    }

    fn spelt_from_root(&self, given: &Path) -> Result<String> {
        let outside = || {
            let message = format!("`{}` is outside the repository", given.display());
            Error::invalid(message, "give a path inside it, relative to the working directory or absolute")
        };
        let from_root = |relative: &Path| {
            let names = relative.iter().map(|name| path::from_bytes(name.as_encoded_bytes()));
            path::normalise(&names.collect::<Vec<_>>().join("/"))
        };
        let Some(root) = &self.git.checkout else { return from_root(given).ok_or_else(outside) };
        let start = if self.git.cwd.starts_with(root) && !self.git.cwd.starts_with(&self.git.git_dir) {
            &self.git.cwd
        } else {
            root
        };
        let full = spelling::from_folder(start, given);
        let within = |full: &Path| from_root(&self.below(root, dunce::simplified(full))?);
        within(&full).or_else(|| within(&gix::path::realpath(&full).ok()?)).ok_or_else(outside)
    }

    /// Where a repository path is on disk, unless a link leads it out of the working tree.
    pub(crate) fn inside(&self, relative: &str) -> Result<PathBuf> {
        let root = self.git.worktree()?;
        let real =
            path::normalise(relative).and_then(|relative| gix::path::realpath(root.join(relative)).ok());
        real.filter(|real| real.starts_with(root) && !real.starts_with(&self.git.common_dir)).ok_or_else(
            || {
                Error::invalid(
                    format!("`{relative}` leads out of the working tree"),
                    "use a path inside it, and not a link",
                )
            },
        )
    }

    /// Like [`Self::locate`], for something that may be a glob.
    pub(crate) fn pattern(&self, given: &Path) -> Result<Pattern> {
        Ok(Pattern::as_meant(self.locate(given)?, |name| self.is_real_name(name)))
    }

    /// Whether a file or directory is in the working tree or at HEAD.
    pub(crate) fn is_real_name(&self, name: &str) -> bool {
        self.git.root.as_ref().is_some_and(|root| root.join(name).symlink_metadata().is_ok())
            || self.is_committed(name)
    }

    fn is_committed(&self, name: &str) -> bool {
        let objects = self.git.objects();
        let head = self.git.head().ok().flatten().and_then(|head| objects.commit(head));
        head.is_some_and(|head| objects.lookup(head.tree, name).is_some())
    }

    /// Those of these places that match no file, now or in the history of HEAD.
    pub(crate) fn unmatched(&self, places: &[Pattern]) -> Result<Vec<Shown>> {
        let (present, mut unmatched) = (self.present(), Vec::new());
        for place in places {
            let is_there =
                self.is_real_name(place.as_str()) || (place.is_glob() && present.has_any(place)?);
            if !is_there && self.git.commits_changing(std::slice::from_ref(place), 1)?.is_empty() {
                unmatched.push(Shown::passed(place.as_str()));
            }
        }
        Ok(unmatched)
    }

    /// A gap for each submodule that one of these places is inside. Its history is another repository's.
    pub(crate) fn submodules_around(&self, places: &[Pattern]) -> Vec<Unreadable> {
        let Some(root) = &self.git.root else { return Vec::new() };
        let folders = places.iter().flat_map(|place| path::ancestors(path::parent(place.base())));
        let nested: BTreeSet<_> =
            folders.filter(|folder| !folder.is_empty() && root.join(folder).join(".git").exists()).collect();
        nested
            .into_iter()
            .map(|folder| Unreadable::new(folder, "it is a repository of its own; ask inside it"))
            .collect()
    }

    pub(crate) fn patterns(&self, given: &[impl AsRef<Path>]) -> Result<Vec<Pattern>> {
        given.iter().map(|path| self.pattern(path.as_ref())).collect()
    }
}
