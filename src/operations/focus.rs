//! What a caller is working on.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::touch::Touch;
use crate::protocol::code::diff::FileChange;
use crate::protocol::code::failure::{self, Failure};
use crate::protocol::code::lockfile::LOCKFILES;
use crate::protocol::code::symbols;
use crate::protocol::code::syntax::Language;
use crate::protocol::path::{self, Pattern};
use crate::protocol::{limits, words};
use crate::repository::Repo;
use crate::repository::snapshot::Changes;
use crate::{Error, Result};

/// What someone is working on. The default is the whole repository.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Focus {
    /// Files, directories and globs, relative to the directory that the repository was opened
    /// from, or absolute. `PATH:LINE` and `PATH:LINE-LINE` also say which lines.
    pub paths: Vec<PathBuf>,
    /// Names of functions, types and other symbols.
    pub symbols: Vec<String>,
    /// The task, in words.
    pub task: String,
    /// An error message, or the whole output of a failed program.
    pub error: String,
    /// A command line that is about to run, or has failed.
    pub command: String,
    /// Changes that git knows of.
    pub changes: Option<Changes>,
    /// Edits that are about to be made.
    pub(crate) edits: Vec<FileChange>,
}

/// A [`Focus`] in the repository's terms.
#[derive(Default)]
pub struct Target {
    /// Whether nothing narrows it.
    pub everything: bool,
    pub places: Vec<Pattern>,
    /// The lines that were named, by file.
    pub lines: Vec<(String, RangeInclusive<usize>)>,
    pub touch: Touch,
    /// For each changed file, the line at which each of its changes now starts.
    pub changed: HashMap<String, Vec<usize>>,
    /// The files that declare the symbols, when no place was named.
    pub homes: Vec<Pattern>,
    pub symbols: Vec<String>,
    pub words: BTreeSet<String>,
    /// The error text, normalised.
    pub error: String,
    /// The clues in it, with the files as repository paths.
    pub failure: Failure,
    pub command: String,
    /// The lockfiles that the places are about.
    pub lockfiles: Vec<String>,
}

/// How many files are searched for a symbol's declaration.
const MOST_HOMES: usize = 50;

/// The file and the lines of `PATH:LINE` or `PATH:LINE-LINE`.
fn split_lines(given: &Path) -> Option<(&Path, RangeInclusive<usize>)> {
    let (file, lines) = given.to_str()?.rsplit_once(':')?;
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some((file.as_ref(), first.parse().ok()?..=last.parse().ok()?))
}

impl Target {
    /// For calls where asking about nothing finds nothing.
    pub fn specific(self) -> Self {
        Self { everything: false, ..self }
    }
}

impl Focus {
    /// These files, directories or globs.
    pub fn on(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        let texts = [&self.task, &self.error, &self.command];
        self.paths.is_empty()
            && self.edits.is_empty()
            && self.symbols.is_empty()
            && self.changes.is_none()
            && texts.iter().all(|text| text.trim().is_empty())
    }

    pub(crate) fn resolve(&self, repo: &Repo) -> Result<Target> {
        let mut target = Target {
            everything: self.is_empty(),
            symbols: self.symbols.clone(),
            words: words::keywords(&self.task),
            command: self.command.clone(),
            ..Target::default()
        };
        for given in &self.paths {
            let Some((file, lines)) = split_lines(given).filter(|_| !repo.git.cwd.join(given).exists())
            else {
                target.places.push(repo.pattern(given)?);
                continue;
            };
            if *lines.start() == 0 || lines.is_empty() {
                return Err(Error::invalid(
                    format!("`{}` names no line", given.display()),
                    "lines count from 1, as in a.rs:10-20",
                ));
            }
            let file = repo.locate(file)?;
            let source = repo.present().text(&file).unwrap_or_default();
            target.touch.add(&file, &source, [lines.clone()]);
            target.places.push(Pattern::literal(file.clone()));
            target.lines.push((file, lines));
        }
        let mut edits = self.edits.clone();
        target.places.extend(edits.iter().map(|edit| Pattern::literal(edit.path.clone())));
        if let Some(changes) = &self.changes {
            let comparison = repo.compare(changes)?;
            target.places.extend(comparison.places());
            edits.extend(comparison.contents()?);
        }
        for edit in &edits {
            let (hunks, last) = (edit.hunks(), edit.new.lines().count().max(1));
            target.touch.add(
                &edit.old_path,
                &edit.old,
                hunks.iter().map(|hunk| hunk.old.start + 1..=hunk.old.end),
            );
            target
                .changed
                .insert(edit.path.clone(), hunks.iter().map(|hunk| last.min(hunk.new.start + 1)).collect());
        }
        if target.places.is_empty() {
            let holders =
                self.symbols.iter().flat_map(|name| repo.present().containing(symbols::short_name(name)));
            target.homes = holders
                .filter(|file| Language::of(file).is_some())
                .take(MOST_HOMES)
                .map(Pattern::literal)
                .collect();
        }
        if !self.error.trim().is_empty() {
            limits::INPUT.check("the log", self.error.len())?;
            (target.error, target.failure) = (failure::normalise(&self.error), Failure::read(&self.error));
            target.failure.files = repo.files_in_log(&target.failure.files);
            target.places.extend(target.failure.files.iter().cloned().map(Pattern::literal));
            target.symbols.extend(target.failure.symbols.iter().cloned());
        }
        for place in target.places.iter().map(Pattern::as_str) {
            let is_about = |(name, siblings): &&(&str, &[&str])| {
                siblings.iter().chain([name]).any(|own| *own == path::file_name(place))
            };
            target.lockfiles.extend(
                LOCKFILES.iter().filter(is_about).map(|(name, _)| path::join(path::parent(place), name)),
            );
        }
        Ok(target)
    }
}

impl Repo {
    /// The repository's files among those that a log names. The log may come from another checkout,
    /// or give a name without its directory.
    fn files_in_log(&self, named: &[String]) -> Vec<String> {
        let (present, all) = (self.present(), std::cell::OnceCell::new());
        let find = |name: &String| {
            let tails = name.match_indices('/').map(|(at, _)| name[at + 1..].to_owned());
            let mut guesses =
                self.locate(name.as_ref()).ok().into_iter().chain(path::normalise(name)).chain(tails);
            guesses.find(|guess| present.read(guess).is_some()).or_else(|| {
                let ending = format!("/{}", path::normalise(name)?);
                let mut fitting = all
                    .get_or_init(|| present.files(&Pattern::new(String::new())))
                    .iter()
                    .filter(|f| f.ends_with(&ending));
                fitting.next().filter(|_| fitting.next().is_none()).cloned()
            })
        };
        let mut seen = BTreeSet::new();
        named
            .iter()
            .filter_map(find)
            .filter_map(|file| path::normalise(&file))
            .filter(|file| seen.insert(file.clone()))
            .collect()
    }
}
