//! The commits that `git blame` finds for the innermost frames. They are suspects whatever their score.

use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::operations::select::failure::OwnFrame;
use crate::operations::select::focus::Target;
use crate::operations::select::writers;
use crate::protocol::oid::Oid;
use crate::protocol::{limits, path};
use crate::repository::git::{Blame, BlamedLine, Commit};
use crate::repository::memory::Memory;

pub struct Blamed {
    pub commit: Oid,
    pub file: String,
    pub line: usize,
    pub how: How,
}

#[derive(Clone, Copy, PartialEq)]
pub enum How {
    /// It wrote the line of the innermost frame.
    Innermost,
    /// It wrote that of another frame, or one that a text only mentions.
    Outer,
    /// It was the last to touch that line, as by moving or indenting it.
    Moved,
    /// It wrote the line that an uncommitted edit has replaced.
    BeforeAnEdit,
    /// It wrote the line with that number, which is not in the frame's function here.
    OtherVersion,
}

/// The tagged commit of the version that a frame's path names, as `shop-1.2.3/src/cart.rs` does, if the file
/// is another there than here.
fn release_of(memory: &Memory, own: &OwnFrame) -> Result<Option<Oid>> {
    let folders = own.frame.file.iter().flat_map(|given| path::parent(given).rsplit('/'));
    let mut named = folders.filter_map(|folder| folder.rsplit_once(['-', '@']));
    let Some((package, version)) = named.find(|(_, version)| version.matches('.').count() == 2) else {
        return Ok(None);
    };
    let version = version.trim_start_matches('v');
    let is_its = |tag: &str| {
        let name = tag
            .strip_suffix(version)
            .map(|name| name.trim_end_matches('v').trim_end_matches(['-', '@', '/']));
        name.is_some_and(|name| name.is_empty() || name == package)
    };
    let tags = memory.repo.git.tags()?.into_iter().filter(|(tag, _)| is_its(tag));
    let has_line = |commit: &Commit| {
        let blob = memory
            .objects
            .lookup(commit.tree, &own.file)
            .filter(|blob| Some(*blob) != memory.blob_at_head(&own.file));
        let text = blob.and_then(|blob| memory.objects.text(blob, limits::SOURCE));
        text.is_some_and(|text| own.frame.line.is_some_and(|line| (1..=text.lines().count()).contains(&line)))
    };
    Ok(tags
        .filter_map(|(_, id)| memory.objects.commit(memory.objects.peeled(id)))
        .find(has_line)
        .map(|it| it.id))
}

/// The committed line in whose place the working tree has this one.
fn before_the_edit(memory: &Memory, file: &str, line: usize) -> Option<BlamedLine> {
    let committed = memory.objects.text(memory.blob_at_head(file)?, limits::SOURCE)?;
    let hunks = FileChange::new(file, committed, memory.text(file)?).hunks();
    let hunk = hunks.into_iter().find(|hunk| hunk.new.contains(&(line - 1)) && !hunk.old.is_empty())?;
    let old = (hunk.old.start + line - hunk.new.start).min(hunk.old.end);
    memory.or_gap(memory.repo.git.blame(file, &(old..=old), Blame::Plain(memory.tips.head)))?.pop()
}

pub fn of_innermost_frames(memory: &Memory, target: &Target) -> Result<Vec<Blamed>> {
    let mut all = Vec::new();
    for (position, own) in
        target.frames.innermost(|file| memory.roles.of(file).is_source).into_iter().enumerate()
    {
        let (at, (line, is_outdated)) = match own.frame.line.zip(release_of(memory, own)?) {
            Some((line, tagged)) => (Some(tagged), (line, false)),
            None => match own.line_here(memory).filter(|_| memory.is_committed(&own.file)) {
                Some(here) => (writers::present(memory), here),
                None => continue,
            },
        };
        let blamed = memory.repo.git.blame(&own.file, &(line..=line), Blame::Plain(at));
        let Some(blamed) = memory.or_gap(blamed).and_then(|mut lines| lines.pop()) else { continue };
        let is_edited = blamed.commit.is_none();
        let Some(blamed) = (if is_edited { before_the_edit(memory, &own.file, line) } else { Some(blamed) })
        else {
            continue;
        };
        let last = blamed.commit;
        let first = memory.or_gap(writers::first_writer(memory, blamed)).flatten();
        let how = match position {
            _ if is_outdated => How::OtherVersion,
            _ if is_edited => How::BeforeAnEdit,
            0 if own.trace.is_some() => How::Innermost,
            _ => How::Outer,
        };
        let mover = last.filter(|_| last != first && how == How::Innermost && first.is_some());
        for (commit, how) in [(first, how), (mover, How::Moved)] {
            all.extend(commit.map(|commit| Blamed { commit, file: own.file.clone(), line, how }));
        }
    }
    Ok(all)
}
