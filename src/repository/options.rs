//! Opening a repository.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::git::{Discovery, Git};
use super::progress::{Observer, Progress};
use super::repo::Clock;
use super::{Repo, policy};
use crate::Result;
use crate::protocol::trust::Policy;

/// How to open a [`Repo`]. Start with [`Repo::options`].
#[derive(Clone, Default)]
#[must_use]
pub struct OpenOptions {
    discovery: Discovery,
    policy: Option<Policy>,
    also_trusted: Vec<String>,
    clock: Option<Clock>,
    as_of: Option<DateTime<Utc>>,
    memory_dir: Option<PathBuf>,
    without_index: bool,
    observer: Observer,
    program: Option<PathBuf>,
    agent: Option<String>,
}

impl OpenOptions {
    /// Whether `GIT_DIR`, `GIT_INDEX_FILE`, `git -c` and the like have a say, as they must inside a
    /// git hook. By default they have none.
    pub fn environment(mut self, is_heeded: bool) -> Self {
        self.discovery.environment = is_heeded;
        self
    }

    /// Takes this git directory instead of looking for one, as `git --git-dir` does.
    pub fn git_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.discovery.git_dir = Some(directory.into());
        self
    }

    /// Grades by this policy instead of the one in git's configuration.
    pub fn trust(self, policy: Policy) -> Self {
        Self { policy: Some(policy), ..self }
    }

    /// Trusts this author as well: an address, or `Name <address>`.
    pub fn also_trust(mut self, author: impl Into<String>) -> Self {
        self.also_trusted.push(author.into());
        self
    }

    /// Judges expiry as of this moment, whatever the clock says.
    pub fn as_of(self, time: DateTime<Utc>) -> Self {
        Self { as_of: Some(time), ..self }
    }

    /// Takes the JSONL files from this folder instead of `.gitscars/memory`.
    pub fn memory_dir(self, directory: impl Into<PathBuf>) -> Self {
        Self { memory_dir: Some(directory.into()), ..self }
    }

    /// Takes the time from here, for expiry and for the dates in scar files. Git dates its own commits.
    pub fn clock(self, now: impl Fn() -> DateTime<Utc> + Send + Sync + 'static) -> Self {
        Self { clock: Some(Arc::new(now)), ..self }
    }

    /// Whether the index is read and written, as it is by default. Without it, answers are the same,
    /// and slower.
    pub fn index(self, is_used: bool) -> Self {
        Self { without_index: !is_used, ..self }
    }

    /// Reports long work. If the callback breaks, the call ends with
    /// [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled) and has changed nothing.
    pub fn progress(self, callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { observer: Observer::new(callback), ..self }
    }

    /// Where the `git-scars` program is. [Installing the hooks](crate::clone::Hooks::install) notes it down
    /// for them, as an editor may run git without the `PATH` of a virtual environment.
    pub fn program(self, file: impl Into<PathBuf>) -> Self {
        Self { program: Some(file.into()), ..self }
    }

    /// Says that the coding agent with this name acts, and not a person. What it writes is a claim, and
    /// what it does to a person's record waits in the [queue](crate::scars::Scars::queue) for approval.
    pub fn agent(self, name: &str) -> Self {
        let name: String =
            name.chars().filter(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c)).take(40).collect();
        Self { agent: Some(if name.is_empty() { "agent".into() } else { name }), ..self }
    }

    /// Opens the repository that contains `directory`, which is where relative paths then start.
    pub fn open(self, directory: impl AsRef<Path>) -> Result<Repo> {
        let git = Arc::new(Git::open(directory.as_ref(), &self.discovery)?);
        let (mut policy, policy_gap) =
            self.policy.map_or_else(|| policy::read_with_gap(&git), |given| (given, None));
        policy.trusted_authors.extend(self.also_trusted);
        Ok(Repo {
            memory_dir: self.memory_dir.map(|directory| git.cwd.join(directory)),
            policy,
            policy_gap,
            git,
            observer: self.observer,
            program: self.program,
            agent: self.agent,
            use_index: !self.without_index,
            recent_only: false,
            clock: self.clock.unwrap_or_else(|| Arc::new(Utc::now)),
            time: self.as_of,
        })
    }
}

impl Repo {
    /// Opens the repository that contains `directory` as git would: variables such as `GIT_DIR`
    /// have their say. Relative paths then start from that directory.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        Self::options().environment(true).open(directory)
    }

    /// Options for opening a repository. They start with the environment switched off.
    pub fn options() -> OpenOptions {
        OpenOptions::default()
    }
}
