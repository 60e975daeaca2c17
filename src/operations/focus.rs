//! What a caller is working on.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::Result;
use crate::protocol::path::Pattern;
use crate::protocol::words;
use crate::repository::Repo;

/// What someone is about to work on. The default is the whole repository.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Focus {
    /// Files, directories and globs, relative to the directory that the repository was opened
    /// from, or absolute.
    pub paths: Vec<PathBuf>,
    /// Names of functions, types and other symbols.
    pub symbols: Vec<String>,
    /// The task, in words.
    pub task: String,
}

impl Focus {
    /// These files, directories or globs.
    pub fn on(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub(crate) fn resolve(&self, repo: &Repo) -> Result<Target> {
        Ok(Target {
            everything: self.paths.is_empty() && self.symbols.is_empty() && self.task.trim().is_empty(),
            places: repo.patterns(&self.paths)?,
            symbols: self.symbols.clone(),
            words: words::keywords(&self.task),
        })
    }
}

/// A [`Focus`] in the repository's terms.
#[derive(Default)]
pub struct Target {
    /// Whether nothing narrows it.
    pub everything: bool,
    pub places: Vec<Pattern>,
    pub symbols: Vec<String>,
    pub words: BTreeSet<String>,
}
