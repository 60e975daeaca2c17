//! The name by which git knows a file, where the file system takes several for the same one.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::Repo;
use super::git::Side;

impl Repo {
    pub(super) fn ignores_case(&self) -> bool {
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

/// The whole path for one that is given in a folder.
pub fn from_folder(folder: &Path, given: &Path) -> PathBuf {
    with_drive(given).filter(|_| cfg!(windows)).unwrap_or_else(|| folder.join(given))
}

/// The path for `/c/shop`, as Git Bash has it, or for the `/c:/shop` of an editor.
fn with_drive(given: &Path) -> Option<PathBuf> {
    let (drive, rest) = given.to_str()?.strip_prefix('/')?.split_once(['/', '\\'])?;
    let letter = drive.strip_suffix(':').unwrap_or(drive);
    matches!(letter.as_bytes(), [letter] if letter.is_ascii_alphabetic())
        .then(|| format!("{letter}:/{rest}").into())
}
