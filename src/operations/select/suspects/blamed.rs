//! The commits that `git blame` finds for the innermost frames. They are suspects whatever their score.

use crate::operations::select::failure::OwnFrame;
use crate::operations::select::focus::Target;
use crate::operations::select::writers;
use crate::protocol::digest::symbols;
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

/// The line that a frame is on here, and whether that is only its number in another version of the file.
fn line_of(memory: &Memory, OwnFrame { file, frame, .. }: &OwnFrame) -> Option<(usize, bool)> {
    let (source, number) = (memory.text(file)?, frame.line?);
    let lines: Vec<_> = source.lines().map(str::trim).collect();
    let is_there = (1..=lines.len()).contains(&number);
    let declared = frame.function().map(|_| memory.symbols(file, &source)).unwrap_or_default();
    let own = symbols::named(&declared, frame.function().unwrap_or_default());
    let is_inside = |number: &usize| own.is_empty() || own.iter().any(|it| it.lines.contains(number));
    let Some(code) = frame.code.as_deref().filter(|code| !code.is_empty()) else {
        return is_there.then(|| (number, !is_inside(&number)));
    };
    // A prefix of the log may have taken the start of the code.
    let quoted = (1..=lines.len()).filter(|number| lines[number - 1].ends_with(code));
    let nearest = quoted.filter(|it| *it == number || is_inside(it)).min_by_key(|it| it.abs_diff(number));
    nearest.map(|number| (number, false)).or(is_there.then_some((number, true)))
}

pub fn of_innermost_frames(memory: &Memory, target: &Target) -> Vec<Blamed> {
    let mut all = Vec::new();
    for (position, own) in
        target.frames.innermost(|file| memory.roles.of(file).is_source).into_iter().enumerate()
    {
        let is_committed = memory.blob_at_head(&own.file).is_some();
        let Some((line, is_outdated)) = line_of(memory, own).filter(|_| is_committed) else { continue };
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
