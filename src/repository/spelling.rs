//! The name by which git knows a file, where the file system takes several for the same one.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::Repo;
use crate::protocol::path;

impl Repo {
    fn ignores_case(&self) -> bool {
        self.git.is_enabled("core.ignoreCase")
    }

    /// What follows `root` in a path that starts with it.
    pub(super) fn below(&self, root: &Path, full: &Path) -> Option<PathBuf> {
        let is_root = |start: &Path| start == root || (self.ignores_case() && folded(start) == folded(root));
        let start = full.ancestors().find(|start| is_root(start))?;
        full.strip_prefix(start).ok().map(Path::to_owned)
    }

    /// macOS gives accents apart from their letters, and it and Windows take any letter case.
    pub(super) fn as_git_spells(&self, file: String) -> String {
        let composes = !file.is_ascii() && self.git.is_enabled("core.precomposeUnicode");
        let file = if composes { file.nfc().collect() } else { file };
        if !self.ignores_case() || file.is_empty() || self.is_committed(&file) {
            return file;
        }
        let wanted = file.to_lowercase();
        // If the staging area cannot be read, the call that needs it says so.
        let tracked = self.git.staged_files().unwrap_or_default();
        let names = || tracked.keys().flat_map(|name| path::ancestors(name));
        let known =
            names().find(|name| *name == file).or_else(|| names().find(|name| name.to_lowercase() == wanted));
        known.map_or(file.clone(), str::to_owned)
    }
}

fn folded(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}
