//! What has happened in a conversation with a coding agent. Each hook is a process of its own, and
//! several may run at once, so this is a log that only grows.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::analysis::code::diff::{FileChange, Hunk};
use crate::protocol::format::jsonl;
use crate::protocol::oid::Oid;
use crate::protocol::{limits, text};
use crate::repository::{Repo, files};

/// How long a conversation is remembered after its last message.
const MEMORY_SPAN: Duration = Duration::from_secs(7 * 24 * 3600);

/// The hash of a file's text, or `None` where there is no file.
pub type Content = Option<u64>;

/// One line of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Event {
    /// The model was given the thing with this key.
    Told(String),
    /// The edit with this hash was refused, on this ground.
    Refused {
        ground: String,
        edit: u64,
    },
    /// The model is asked for its next step, in this thread, and so reads every refusal so far.
    Requested(String),
    /// The conversation was compacted.
    Forgot,
    /// The agent's work starts from this commit.
    Began(Option<Oid>),
    /// It has made this commit.
    Committed(Oid),
    Seen {
        file: String,
        content: Content,
    },
    /// The hashes of the hunks that a file had before the agent touched it.
    Found(Vec<u64>),
    Failed {
        command: String,
        error: String,
    },
    Passed {
        command: String,
    },
    /// It has written a record, or has been asked to.
    Settled,
}

/// What one model has in its context. A subagent has its own.
#[derive(Clone, Default)]
struct Thread {
    told: BTreeSet<String>,
    refusals: BTreeMap<String, Refusal>,
}

#[derive(Clone, Default)]
struct Refusal {
    edits: BTreeSet<u64>,
    is_read: bool,
}

/// A command that has failed, and the files that have been edited since.
#[derive(Clone)]
pub struct FailedCommand {
    pub command: String,
    pub error: String,
    pub files: BTreeSet<String>,
}

/// What the log amounts to.
#[derive(Clone, Default)]
pub struct ConversationState {
    threads: BTreeMap<String, Thread>,
    thread: String,
    /// Whether the host says when the model is asked.
    hears_of_requests: bool,
    pub has_begun: bool,
    pub base: Option<Oid>,
    pub head: Option<Oid>,
    /// Each content that a file has had, from before the agent touched it.
    pub versions: BTreeMap<String, Vec<Content>>,
    /// The hashes of the hunks that are the user's own.
    users_hunks: BTreeSet<u64>,
    pub failing: BTreeMap<String, FailedCommand>,
    /// The latest failure that edits have mended.
    pub mended: Option<FailedCommand>,
    pub is_settled: bool,
}

impl ConversationState {
    fn current(&mut self) -> &mut Thread {
        self.threads.entry(self.thread.clone()).or_default()
    }

    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Told(key) => _ = self.current().told.insert(key),
            Event::Refused { ground, edit } => {
                self.current().refusals.entry(ground).or_default().edits.insert(edit);
            }
            Event::Requested(thread) => {
                (self.thread, self.hears_of_requests) = (thread, true);
                self.current().refusals.values_mut().for_each(|refusal| refusal.is_read = true);
            }
            Event::Forgot => self.threads.clear(),
            Event::Began(head) => {
                (self.has_begun, self.base, self.head) = (true, head, head);
                self.versions.clear();
                self.users_hunks.clear();
                self.failing.clear();
            }
            Event::Committed(head) => self.head = Some(head),
            Event::Seen { file, content } => self.see(file, content),
            Event::Found(hunks) => self.users_hunks.extend(hunks),
            Event::Failed { command, error } => {
                self.failing
                    .insert(command.clone(), FailedCommand { command, error, files: BTreeSet::new() });
            }
            Event::Passed { command } => {
                let failed = self.failing.remove(&command).filter(|failed| !failed.files.is_empty());
                self.mended = failed.or(self.mended.take());
            }
            Event::Settled => self.is_settled = true,
        }
    }

    fn see(&mut self, file: String, content: Content) {
        let versions = self.versions.entry(file.clone()).or_default();
        if versions.last() == Some(&content) {
            return;
        }
        versions.push(content);
        if versions.len() > 1 {
            self.failing.values_mut().for_each(|failed| _ = failed.files.insert(file.clone()));
        }
    }

    pub fn was_told(&self, key: &str) -> bool {
        self.threads.get(&self.thread).is_some_and(|thread| thread.told.contains(key))
    }

    /// Whether the model has read the refusal on this ground, and so means this edit. Where the host
    /// does not say when the model reads, only the very same edit shows that.
    pub fn is_second_try(&self, ground: &str, edit: u64) -> bool {
        let refusal = self.threads.get(&self.thread).and_then(|thread| thread.refusals.get(ground));
        refusal.is_some_and(|it| if self.hears_of_requests { it.is_read } else { it.edits.contains(&edit) })
    }

    /// Whether a request in this thread would change anything.
    pub fn awaits_request(&self, thread: &str) -> bool {
        let mut refusals = self.threads.get(thread).into_iter().flat_map(|thread| thread.refusals.values());
        !self.hears_of_requests || self.thread != thread || refusals.any(|refusal| !refusal.is_read)
    }

    /// The files that differ from how the agent found them.
    pub fn changed(&self) -> impl Iterator<Item = &String> {
        self.versions.iter().filter(|(_, versions)| versions.first() != versions.last()).map(|(file, _)| file)
    }

    /// The hunks of a change that are the agent's own.
    pub fn own_hunks(&self, change: &FileChange) -> Vec<Hunk> {
        let hunks =
            if self.changed().any(|file| *file == change.path) { change.hashed_hunks() } else { Vec::new() };
        hunks.into_iter().filter(|(_, hash)| !self.users_hunks.contains(hash)).map(|(hunk, _)| hunk).collect()
    }

    /// The files that it changed and then put back. A scratch file that came and went is none.
    pub fn backed_out(&self) -> impl Iterator<Item = &String> {
        let is_back =
            |versions: &[Content]| matches!(versions, [first @ Some(_), _, .., last] if first == last);
        self.versions.iter().filter(move |(_, versions)| is_back(versions)).map(|(file, _)| file)
    }
}

/// The log of one conversation in one work tree.
pub struct Conversation(PathBuf);

impl Conversation {
    pub fn of(repo: &Repo, id: &str) -> Self {
        Self(repo.git.worktree_state("conversations").join(&text::sha256(id)[..32]))
    }

    /// An unreadable log counts as empty, so at worst advice is repeated.
    pub fn state(&self) -> ConversationState {
        let log = files::read_text(&self.0, limits::INPUT).unwrap_or_default();
        let mut state = ConversationState::default();
        jsonl::read(&log).flatten().for_each(|(_, event)| state.apply(event));
        state
    }

    /// Returns whether it could be written down.
    pub fn remember(&self, events: &[Event]) -> bool {
        let lines: String = events.iter().map(|it| format!("{}\n", serde_json::json!(it))).collect();
        let append = || {
            std::fs::create_dir_all(self.0.parent().unwrap_or(&self.0))?;
            std::fs::File::options().create(true).append(true).open(&self.0)?.write_all(lines.as_bytes())
        };
        lines.is_empty() || append().is_ok()
    }

    /// Clears away conversations that ended long ago.
    pub fn sweep(&self) {
        let others =
            self.0.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let is_old = |file: &PathBuf| {
            file.metadata()
                .and_then(|meta| meta.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MEMORY_SPAN))
        };
        for file in others.map(|entry| entry.path()).filter(is_old) {
            let _ = std::fs::remove_file(file);
        }
    }
}
