//! The earlier commits for want of which a pick conflicts.

use std::collections::HashMap;
use std::rc::Rc;

use super::branch::Branch;
use crate::analysis::code::diff::{self, FileChange};
use crate::analysis::code::drifted;
use crate::protocol::oid::Oid;
use crate::repository::git::Commit;

/// How far back the log of a file is read.
const MOST_COMMITS: usize = 200;
/// Of so many commits in a file, the latest are named. Nobody takes more for the sake of one fix.
const MOST_WRITERS: usize = 3;
/// A file that is no source, and has more bytes than this, is a catalogue or a lockfile that every commit rewrites.
const LARGEST_DATA: usize = 200_000;

/// For each trimmed line, how many more of it a commit left in a file.
type Balance = HashMap<String, i32>;

pub struct Earlier<'b> {
    branch: &'b Branch<'b>,
    balances: HashMap<(Oid, String), Rc<Balance>>,
}

impl<'b> Earlier<'b> {
    pub fn new(branch: &'b Branch<'b>) -> Self {
        Self { branch, balances: HashMap::new() }
    }

    fn balance(&mut self, commit: Oid, file: String) -> Rc<Balance> {
        let objects = self.branch.objects;
        let read = |(commit, file): &(Oid, String)| {
            let mut balance = Balance::new();
            let changes = objects.commit(*commit).and_then(|commit| objects.changes(&commit).ok());
            let own = Vec::from_iter(changes.into_iter().flatten().filter(|change| change.path == *file));
            for change in objects.texts_of(&own).unwrap_or_default() {
                let (old, new) = (diff::lines(&change.old), diff::lines(&change.new));
                let (start, end) = diff::shared_ends(&old, &new);
                let mut counts: HashMap<&str, i32> = HashMap::new();
                for (lines, sign) in [(&old, -1), (&new, 1)] {
                    lines[start..lines.len() - end]
                        .iter()
                        .for_each(|line| *counts.entry(line).or_default() += sign);
                }
                // A line that is only indented anew counts as written.
                for (line, count) in counts.into_iter().filter(|(_, count)| *count != 0) {
                    let known = balance.entry(line.trim().to_owned()).or_insert(count);
                    *known = count.max(*known);
                }
            }
            Rc::new(balance)
        };
        self.balances.entry((commit, file)).or_insert_with_key(read).clone()
    }

    /// The commits that this branch lacks, and that last wrote or removed the lines in the way of a change.
    fn in_file(&mut self, commit: &Commit, change: &FileChange) -> Vec<Oid> {
        let (branch, memory) = (self.branch, self.branch.memory);
        let here = branch.file(&change.old_path);
        let mut obstacles = drifted::obstacles(change, here.as_ref().map_or("", |file| &file.text));
        let log = branch.log(&change.old_path);
        let log =
            log.iter().filter(|(earlier, _)| *earlier != commit.id && branch.descends(commit.id, *earlier));
        let mut writers = Vec::new();
        for (earlier, name) in log.take(MOST_COMMITS) {
            let open = obstacles.lacked.len() + obstacles.extra.len();
            if open == 0 || writers.len() == MOST_WRITERS {
                break;
            }
            let balance = self.balance(*earlier, name.clone());
            obstacles.lacked.retain(|line| balance.get(*line).is_none_or(|count| *count < 0));
            obstacles.extra.retain(|line| balance.get(*line).is_none_or(|count| *count > 0));
            if obstacles.lacked.len() + obstacles.extra.len() < open {
                writers.push(*earlier);
            }
        }
        writers.retain(|id| memory.objects.commit(*id).is_some_and(|writer| !branch.has_copy(&writer)));
        writers
    }

    /// Those for all the files in which a pick conflicts, oldest first. Git gives their names here or there.
    pub fn wanted_by(&mut self, commit: &Commit, conflicts: &[String]) -> Vec<Oid> {
        let (branch, memory) = (self.branch, self.branch.memory);
        let mut changes = memory.objects.changes(commit).unwrap_or_default();
        changes.retain(|change| {
            conflicts.contains(&change.path)
                || branch.file(&change.path).is_some_and(|it| conflicts.contains(&it.name))
        });
        // Where the program conflicts, it does not matter who wrote the translations or the release notes.
        if changes.iter().any(|change| memory.roles.of(&change.path).is_source) {
            changes.retain(|change| memory.roles.of(&change.path).is_source);
        }
        let mut texts = branch.objects.texts_of(&changes).unwrap_or_default();
        texts.retain(|it| it.old.len() <= LARGEST_DATA || memory.roles.of(&it.path).is_source);
        let mut wanted = Vec::from_iter(texts.iter().flat_map(|change| self.in_file(commit, change)));
        wanted.sort_by_key(|id| memory.index.number(*id));
        wanted.dedup();
        wanted
    }
}
