//! What a caller is working on.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::failure::{Failure, OwnFrames};
use super::lines::SelectedLines;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::lockfile;
use crate::analysis::failure::{self, Pasted};
use crate::analysis::words::wording::Wording;
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::symbols;
use crate::protocol::limits;
use crate::protocol::path::Pattern;
use crate::repository::Repo;
use crate::repository::comparison::{Changes, Contents};
use crate::repository::memory::Memory;
use crate::repository::sources::{Sources, Unreadable};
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
    /// Whether the task is a prompt, in which the words of any request say nothing of its subject.
    pub(crate) is_prompt: bool,
    /// For `why`, the revision at which a pasted link counts its lines.
    pub(crate) linked_revision: Option<String>,
}

/// A [`Focus`] in the repository's terms.
#[derive(Default)]
pub struct Target {
    /// Whether nothing narrows it.
    pub everything: bool,
    pub places: Vec<Pattern>,
    /// The lines that were named, by file.
    pub lines: Vec<(String, RangeInclusive<usize>)>,
    /// Those, and the lines that are being edited.
    pub selected: SelectedLines,
    /// For each changed file, the line at which each of its changes now starts.
    pub changed: HashMap<String, Vec<usize>>,
    /// The files that declare the symbols, when no place was named.
    pub homes: Vec<Pattern>,
    pub symbols: Vec<String>,
    /// The task and what a failure says, as commits are searched by them.
    pub question: Wording,
    /// The task alone, as records are searched by it.
    pub task: Wording,
    /// The error text, normalised.
    pub error: String,
    /// The clues in it.
    pub failure: Failure,
    pub frames: OwnFrames,
    pub command: String,
    /// The lockfiles that the places are about.
    pub lockfiles: Vec<String>,
    /// How many of the places, at their start, the caller named.
    named: usize,
    /// The changed files whose lines could not be read.
    unread: Vec<Unreadable>,
}

/// How many files are searched for a symbol's declaration.
const MOST_HOMES: usize = 50;

/// The file and the lines of `PATH:LINE`, `PATH:LINE-LINE` or `PATH:LINE:COLUMN`.
fn split_lines(given: &Path) -> Option<(&Path, RangeInclusive<usize>)> {
    let is_number = |text: &str| text.parse::<usize>().is_ok();
    let (before, last) = given.to_str()?.trim_end_matches(':').rsplit_once(':')?;
    let with_column = before.rsplit_once(':').filter(|(_, line)| is_number(line) && is_number(last));
    let (file, lines) = with_column.unwrap_or((before, last));
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some((file.as_ref(), first.parse().ok()?..=last.parse().ok()?))
}

impl Target {
    /// Every record that `everything` finds.
    pub fn everything() -> Self {
        Self { everything: true, ..Self::default() }
    }

    /// One file or folder.
    pub fn at(place: &str) -> Self {
        let places = vec![Pattern::literal(place.to_owned())];
        Self { places, lockfiles: lockfile::concerning(place).collect(), ..Self::default() }
    }

    /// What an answer about it rests on, with the named paths that match nothing.
    pub fn sources(&self, memory: &Memory) -> Sources {
        self.unread.iter().for_each(|file| memory.report(file.clone()));
        memory
            .repo
            .submodules_around(&self.places[..self.named])
            .into_iter()
            .for_each(|gap| memory.report(gap));
        let unmatched = memory.or_gap(memory.repo.unmatched(&self.places[..self.named])).unwrap_or_default();
        Sources { unmatched, ..memory.sources() }
    }

    /// The selected lines, with those of the symbols that it names.
    pub fn lines_with_symbols(&self, memory: &Memory) -> SelectedLines {
        let mut lines = self.selected.clone();
        for place in self.places.iter().chain(&self.homes).filter(|_| !self.symbols.is_empty()) {
            lines.add_symbols(memory, place.as_str(), &self.symbols);
        }
        lines
    }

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

    /// Whether it says nothing, and so stands for the whole repository.
    pub fn is_empty(&self) -> bool {
        let texts = [&self.task, &self.error, &self.command];
        self.paths.is_empty()
            && self.edits.is_empty()
            && self.symbols.is_empty()
            && self.changes.is_none()
            && texts.iter().all(|text| text.trim().is_empty())
    }

    /// Whether it has a task in words, and nothing else.
    pub(crate) fn is_only_a_task(&self) -> bool {
        !self.is_empty() && Self { task: String::new(), ..self.clone() }.is_empty()
    }

    /// A range is answered from its own records. This gives the repository to ask instead, and what to ask it.
    pub(crate) fn at_its_end(&self, repo: &Repo) -> Result<Option<(Repo, Self)>> {
        let there = repo.at_end_of(self.changes.as_ref())?;
        Ok(there.map(|(repo, changes)| (repo, Self { changes: Some(changes), ..self.clone() })))
    }

    pub(crate) fn resolve(&self, repo: &Repo) -> Result<Target> {
        let Some(changes) = &self.changes else { return self.target(repo, Vec::new(), self.edits.iter()) };
        let comparison = repo.compare(changes)?;
        let Contents { changes, unread } = comparison.contents()?;
        Ok(Target { unread, ..self.target(repo, comparison.places(), self.edits.iter().chain(&changes))? })
    }

    /// The same for a caller that has read the change: its places, and its files with those of the edits.
    pub(crate) fn target<'c>(
        &self,
        repo: &Repo,
        changed: Vec<Pattern>,
        edits: impl Iterator<Item = &'c FileChange>,
    ) -> Result<Target> {
        let mut target = Target {
            everything: self.is_empty(),
            symbols: self.symbols.clone(),
            task: Wording::new(&self.task),
            command: self.command.clone(),
            ..Target::default()
        };
        target.question = target.task.clone();
        if self.is_prompt {
            target.task.terms.retain(|term| !term.is_stock);
        }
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
            let source = repo.present().text(&file)?.unwrap_or_default();
            target.selected.add(&file, &source, [lines.clone()]);
            target.places.push(Pattern::literal(file.clone()));
            target.lines.push((file, lines));
        }
        target.named = target.places.len();
        target.places.extend(self.edits.iter().map(|edit| Pattern::literal(edit.path.clone())));
        target.places.extend(changed);
        for edit in edits {
            let (hunks, last) = (edit.hunks(), edit.new.lines().count().max(1));
            target.selected.add(
                &edit.old_path,
                &edit.old,
                hunks.iter().map(|hunk| hunk.old.start + 1..=hunk.old.end),
            );
            target
                .changed
                .insert(edit.path.clone(), hunks.iter().map(|hunk| last.min(hunk.new.start + 1)).collect());
        }
        if target.places.is_empty() {
            let mut holders = Vec::new();
            for name in &self.symbols {
                holders.extend(repo.present().containing(symbols::short_name(name))?);
            }
            target.homes = holders
                .into_iter()
                .filter(|file| Language::of(file).is_some())
                .take(MOST_HOMES)
                .map(Pattern::literal)
                .collect();
        }
        if !self.error.trim().is_empty() {
            limits::INPUT.check("the log", self.error.len())?;
            let pasted = Pasted::read(&self.error);
            target.error = failure::normalise(&self.error);
            target.frames = OwnFrames::among(repo, &pasted.traces, &self.error)?;
            target.failure = target.frames.failure(&pasted.traces.signatures);
            let line =
                target.frames.all.first().and_then(|own| own.frame.code.as_deref()).unwrap_or_default();
            target.question = pasted.wording(&self.task, &target.failure.symbols, line);
            target.places.extend(target.failure.files.iter().cloned().map(Pattern::literal));
            target.symbols.extend(target.failure.symbols.iter().cloned());
        }
        target.lockfiles =
            target.places.iter().flat_map(|place| lockfile::concerning(place.as_str())).collect();
        Ok(target)
    }
}
