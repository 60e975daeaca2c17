//! The commits that `git blame` finds for the innermost frames. They are suspects whatever their score.

use crate::operations::select::focus::Target;
use crate::operations::select::writers;
use crate::protocol::oid::Oid;
use crate::repository::git::Blame;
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
    /// It was the last to move or indent such a line.
    Moved,
    /// It wrote the line with that number, which is not in the frame's function here.
    OtherVersion,
}

pub fn of_innermost_frames(memory: &Memory, target: &Target) -> Vec<Blamed> {
    let mut all = Vec::new();
    for (position, own) in
        target.frames.innermost(|file| memory.roles.of(file).is_source).into_iter().enumerate()
    {
        let is_committed = memory.blob_at_head(&own.file).is_some();
        let Some((line, is_outdated)) = own.line_here(memory).filter(|_| is_committed) else { continue };
        let blamed = memory.repo.git.blame(&own.file, &(line..=line), Blame::Plain(writers::present(memory)));
        let Some(blamed) = memory.or_gap(blamed).and_then(|mut lines| lines.pop()) else { continue };
        let last = blamed.commit;
        let first = memory.or_gap(writers::first_writer(memory, blamed)).flatten();
        let how = match position {
            _ if is_outdated => How::OtherVersion,
            0 if own.trace.is_some() => How::Innermost,
            _ => How::Outer,
        };
        let mover = last.filter(|_| last != first && how == How::Innermost && first.is_some());
        for (commit, how) in [(first, how), (mover, How::Moved)] {
            all.extend(commit.map(|commit| Blamed { commit, file: own.file.clone(), line, how }));
        }
    }
    all
}
