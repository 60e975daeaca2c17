//! What a coding agent has been told already.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use crate::protocol::{limits, text};
use crate::repository::{Repo, files};

/// How long a conversation is remembered after its last message.
const MEMORY_SPAN: Duration = Duration::from_secs(7 * 24 * 3600);

/// What one conversation has been told since it began or was compacted.
pub struct Conversation(PathBuf);

impl Conversation {
    pub fn of(repo: &Repo, id: &str) -> Self {
        Self(repo.git.state("conversations").join(&text::sha256(id)[..32]))
    }

    pub fn told(&self) -> BTreeSet<String> {
        files::read_text(&self.0, limits::INPUT).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Returns whether it could be written down. Hooks run side by side, so this only appends.
    pub fn remember(&self, told: &[String]) -> bool {
        let append = || {
            std::fs::create_dir_all(self.0.parent().unwrap_or(&self.0))?;
            let mut file = std::fs::File::options().create(true).append(true).open(&self.0)?;
            file.write_all(format!("{}\n", told.join("\n")).as_bytes())
        };
        told.is_empty() || append().is_ok()
    }

    /// Starts afresh, and clears away conversations that ended long ago.
    pub fn forget(&self) {
        let others =
            self.0.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let is_old = |file: &PathBuf| {
            file.metadata()
                .and_then(|meta| meta.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MEMORY_SPAN))
        };
        for file in others.map(|entry| entry.path()).filter(is_old).chain([self.0.clone()]) {
            let _ = std::fs::remove_file(file);
        }
    }
}
