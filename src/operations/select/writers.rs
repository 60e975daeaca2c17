//! Which commit wrote a line, where git's blame stops at one that moved it or laid it out anew.

use std::collections::BTreeSet;

use crate::Result;
use crate::analysis::code::{layout, source_lines};
use crate::protocol::limits;
use crate::protocol::oid::Oid;
use crate::repository::git::{Blame, BlamedLine};
use crate::repository::memory::Memory;

/// A line is followed through this many such commits.
const MOST_STEPS: usize = 8;
/// Git sees that a line came from another file only if it is asked about enough of its neighbours.
const NEIGHBOURS: usize = 10;
/// A shorter line is in every file, so finding it in an earlier version shows nothing.
const SHORTEST_TELLING_LINE: usize = 12;

/// The commit before this one and the line in it where the same code starts, if this one only wrapped it anew.
fn before_reformatting(memory: &Memory, commit: Oid, file: &str, text: &str) -> Option<(Oid, usize)> {
    let code = layout::squeezed(&source_lines::read(file, text));
    if code.len() < SHORTEST_TELLING_LINE {
        return None;
    }
    let commit = memory.objects.commit(commit)?;
    let parent = memory.objects.commit(*commit.parents.first()?)?;
    let squeezed = |tree| {
        let source = memory.objects.text(memory.objects.lookup(tree, file)?, limits::SOURCE)?;
        Some(
            source_lines::read(file, &source).iter().map(|line| layout::squeezed([line])).collect::<Vec<_>>(),
        )
    };
    let (before, after) = (squeezed(parent.tree)?, squeezed(commit.tree)?.concat());
    let whole = before.concat();
    // A line that was added as a copy of another is new.
    let start = whole
        .find(&code)
        .filter(|_| whole.matches(&code).count() == 1 && after.matches(&code).count() == 1)?;
    let mut end = 0;
    let position = before.iter().position(|line| {
        end += line.len();
        end > start
    })?;
    Some((parent.id, position + 1))
}

/// Whether a commit took a line away from where git finds it earlier. A copy of a line that stays is a new one.
fn has_left(memory: &Memory, commit: Oid, earlier: &BlamedLine, line: &BlamedLine) -> bool {
    let files = BTreeSet::from([&earlier.path, &line.path]);
    let count_at = |commit: Option<Oid>| {
        let tree = commit.and_then(|id| memory.objects.commit(id)).map(|it| it.tree);
        let texts = files
            .iter()
            .filter_map(|file| memory.objects.text(memory.objects.lookup(tree?, file)?, limits::SOURCE));
        let is_alike = |other: &&str| {
            other
                .split_whitespace()
                .flat_map(str::chars)
                .eq(line.text.split_whitespace().flat_map(str::chars))
        };
        texts.map(|text| text.lines().filter(is_alike).count()).sum::<usize>()
    };
    count_at(Some(commit)) <= count_at(earlier.commit)
}

/// The parent of a line's commit, and the file and the line there, unless that commit wrote the line.
fn earlier_place(memory: &Memory, commit: Oid, line: &BlamedLine) -> Result<Option<(Oid, String, usize)>> {
    let first = line.number.saturating_sub(NEIGHBOURS).max(1);
    let around =
        memory.repo.git.blame(&line.path, &(first..=line.number + NEIGHBOURS), Blame::MovesOf(commit))?;
    let moved = around
        .into_iter()
        .nth(line.number - first)
        .filter(|it| it.commit != Some(commit) && has_left(memory, commit, it, line));
    let wrapped = || {
        let (parent, number) = before_reformatting(memory, commit, &line.path, &line.text)?;
        Some((parent, line.path.clone(), number))
    };
    Ok(moved.and_then(|it| Some((it.commit?, it.path, it.number))).or_else(wrapped))
}

/// The commit that wrote a blamed line. `None` if it is not committed, or is older than a shallow clone.
pub fn first_writer(memory: &Memory, mut line: BlamedLine) -> Result<Option<Oid>> {
    for _ in 0..MOST_STEPS {
        let Some(commit) = line.commit else { break };
        let Some((parent, path, number)) = earlier_place(memory, commit, &line)? else { break };
        let earlier = memory.repo.git.blame(&path, &(number..=number), Blame::Plain(Some(parent)))?.pop();
        let Some(earlier) = earlier else { break };
        line = earlier;
    }
    Ok(line.commit.filter(|commit| !memory.tips.shallow.contains(commit)))
}

/// The commit at which the present files are blamed, unless they are a working tree.
pub fn present(memory: &Memory) -> Option<Oid> {
    memory.tips.head.filter(|_| memory.repo.git.root.is_none())
}
