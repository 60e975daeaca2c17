//! Which commit wrote a line, where git's blame stops at one that moved it, laid it out anew or swept over it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::{layout, source_lines};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::repository::git::{Blame, BlamedLine, Commit};
use crate::repository::memory::Memory;

/// A line is followed through this many such commits.
const MOST_STEPS: usize = 8;
/// Git sees that a line came from another file only if it is asked about enough of its neighbours.
const NEIGHBOURS: usize = 10;
/// A commit of more files than this is sweeping.
pub const SWEEPING: usize = 20;
/// Where projects list the commits that blame is to pass over.
const IGNORED_COMMITS: &str = ".git-blame-ignore-revs";

/// A file, and lines of it.
type Place = (String, RangeInclusive<usize>);

/// A commit that is blamed for a line.
struct Step<'m> {
    memory: &'m Memory<'m>,
    commit: Commit,
    parent: Commit,
    line: &'m BlamedLine,
}

impl Step<'_> {
    fn text(&self, commit: &Commit, file: &str) -> String {
        let objects = &self.memory.objects;
        objects
            .lookup(commit.tree, file)
            .and_then(|blob| objects.text(blob, limits::SOURCE))
            .unwrap_or_default()
    }

    /// Where git finds the line in the parent, if it looks in this way.
    fn found_before(&self, how: Blame) -> Result<Option<BlamedLine>> {
        let BlamedLine { path, number, .. } = self.line;
        let first = number.saturating_sub(NEIGHBOURS).max(1);
        let around = self.memory.repo.git.blame(path, &(first..=number + NEIGHBOURS), how)?;
        Ok(around.into_iter().nth(number - first).filter(|it| it.commit == Some(self.parent.id)))
    }

    /// Where the line was moved from. A copy of a line that stays is a new one, and a space in a string is code.
    fn before_moving(&self) -> Result<Option<Place>> {
        let Some(earlier) = self.found_before(Blame::MovesOf(self.commit.id))? else { return Ok(None) };
        let code = |text: &str| layout::squeezed(&source_lines::read(&self.line.path, text));
        let (files, own) = (BTreeSet::from([&earlier.path, &self.line.path]), self.line.text.trim());
        let count_in = |commit: &Commit, wanted: &str| -> usize {
            files
                .iter()
                .map(|file| self.text(commit, file).lines().filter(|it| it.trim() == wanted).count())
                .sum()
        };
        let old = self.text(&self.parent, &earlier.path);
        let old = old.lines().nth(earlier.number - 1).unwrap_or_default().trim();
        let has_left = code(old) == code(own) && count_in(&self.commit, own) <= count_in(&self.parent, old);
        Ok(has_left.then_some((earlier.path, earlier.number..=earlier.number)))
    }

    /// Where a line was before a commit that made one change all over the project, such as a renaming.
    fn before_sweeping(&self, change: &FileChange) -> Result<Option<Place>> {
        let is_listed =
            self.memory.text(IGNORED_COMMITS).is_some_and(|list| list.contains(&self.commit.id.to_string()));
        let only_replaces = change.hunks().iter().all(|hunk| hunk.old.len() == hunk.new.len());
        let is_wide = || self.memory.objects.changes(&self.commit).is_ok_and(|files| files.len() > SWEEPING);
        if !(is_listed || (only_replaces && is_wide())) {
            return Ok(None);
        }
        Ok(self.found_before(Blame::Past(self.commit.id))?.map(|it| (it.path, it.number..=it.number)))
    }

    /// The change of the line's file from the name that it had before.
    fn renaming(&self) -> Option<FileChange> {
        let (objects, path) = (&self.memory.objects, &self.line.path);
        let mut changes = objects.changes(&self.commit).ok()?;
        changes.retain(|change| change.path == *path || change.new.is_none());
        objects.texts_of(&changes)?.into_iter().find(|change| change.path == *path)
    }

    /// The place of the line in the parent, unless the commit wrote it.
    fn earlier_place(&self) -> Result<Option<Place>> {
        let path = &self.line.path;
        let mut change = FileChange::new(path, self.text(&self.parent, path), self.text(&self.commit, path));
        if change.old.is_empty() {
            change = self.renaming().unwrap_or(change);
        }
        if let Some(lines) = layout::before_wrapping(&change, self.line.number) {
            return Ok(Some((change.old_path, lines)));
        }
        self.before_moving()?.map_or_else(|| self.before_sweeping(&change), |place| Ok(Some(place)))
    }
}

/// The commit that wrote a blamed line. `None` if it is not committed, or is older than a shallow clone.
pub fn first_writer(memory: &Memory, mut line: BlamedLine) -> Result<Option<Oid>> {
    let commit_of = |line: &BlamedLine| memory.objects.commit(line.commit?);
    for _ in 0..MOST_STEPS {
        let Some(commit) = commit_of(&line) else { break };
        let Some(parent) = commit.parents.first().and_then(|id| memory.objects.commit(*id)) else { break };
        let before = Blame::Plain(Some(parent.id));
        let Some((path, lines)) = (Step { memory, commit, parent, line: &line }).earlier_place()? else {
            break;
        };
        // Of the lines that were joined into one, the latest made it what it is.
        let age = |line: &BlamedLine| line.commit.and_then(|id| memory.index.number(id));
        let Some(earlier) = memory.repo.git.blame(&path, &lines, before)?.into_iter().max_by_key(age) else {
            break;
        };
        line = earlier;
    }
    Ok(line.commit.filter(|commit| !memory.tips.shallow.contains(commit)))
}

/// The commit at which the present files are blamed, unless they are a working tree.
pub fn present(memory: &Memory) -> Option<Oid> {
    memory.tips.head.filter(|_| memory.repo.git.root.is_none())
}
