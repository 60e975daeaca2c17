//! The name by which git knows a file, where the file system takes several for the same one.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::Repo;
use super::git::Side;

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
        if !self.ignores_case() {
            return file;
        }
        match self.committed().map(|head| head.side) {
            Some(Side::Tree(tree)) => self.git.objects().respell(tree, &file),
            _ => file,
        }
    }
}

fn folded(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}
