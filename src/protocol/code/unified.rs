//! Reading a unified diff, and making whole files of it.

use super::diff::FileChange;
use crate::protocol::path;

/// Where a fragment claims to start further down than this, it is put at the top.
const LONGEST_FILE: usize = 1 << 20;

#[derive(Debug, Default)]
struct Hunk<'a> {
    /// Where each side starts, counted from 0.
    starts: [usize; 2],
    /// The lines of the old side and of the new.
    sides: [Vec<&'a str>; 2],
}

/// The part of a diff that is about one file.
#[derive(Debug, Default)]
pub struct Patch<'a> {
    pub old_path: Option<String>,
    pub path: Option<String>,
    hunks: Vec<Hunk<'a>>,
}

fn header_path(text: &str) -> Option<String> {
    let name = text.split('\t').next().unwrap_or_default().trim();
    let unquoted = gix::quote::ansi_c::undo(name.as_bytes().into()).ok()?.0;
    let name = path::from_bytes(&unquoted);
    let prefixed = name.split_once('/').filter(|(prefix, _)| ["a", "b", "c", "i", "w"].contains(prefix));
    (name != "/dev/null").then(|| prefixed.map_or(name.as_str(), |(_, rest)| rest).to_owned())
}

/// The start and the length of each side, from `-1,2 +3,4 @@`.
fn ranges(header: &str) -> Option<[(usize, usize); 2]> {
    let mut ranges = header.split_whitespace().map(|range| {
        let range = range.strip_prefix(['-', '+'])?;
        let (start, length) = range.split_once(',').unwrap_or((range, "1"));
        start.parse().ok().zip(length.parse().ok())
    });
    Some([ranges.next()??, ranges.next()??])
}

/// The files of a diff. `None` if the text is not one. Hand-written diffs often have wrong counts,
/// so the counts only decide what could be a header as well as a line.
pub fn parse(text: &str) -> Option<Vec<Patch<'_>>> {
    let (mut patches, mut is_diff) = (Vec::<Patch>::new(), false);
    let (mut lines, mut owed, mut in_hunk) = (text.lines().peekable(), [0_usize; 2], false);
    while let Some(line) = lines.next() {
        let mut ahead = lines.clone();
        let header = line.strip_prefix("--- ").zip(ahead.next().and_then(|next| next.strip_prefix("+++ ")));
        if let Some((old, new)) = header.filter(|_| ahead.next().is_some_and(|next| next.starts_with("@@"))) {
            patches.push(Patch { old_path: header_path(old), path: header_path(new), hunks: Vec::new() });
            (is_diff, in_hunk) = (true, false);
            lines.next();
        } else if let Some((patch, header)) = patches.last_mut().zip(line.strip_prefix("@@")) {
            let ranges = ranges(header).unwrap_or_default();
            let starts = ranges.map(|(start, length)| start.saturating_sub(usize::from(length > 0)));
            patch.hunks.push(Hunk { starts, ..Hunk::default() });
            (owed, in_hunk) = (ranges.map(|(_, length)| length), true);
        } else if let Some(hunk) =
            patches.last_mut().and_then(|patch| patch.hunks.last_mut()).filter(|_| in_hunk)
        {
            let sides: &[usize] = match line.chars().next() {
                _ if owed == [0, 0] && (line.is_empty() || line == "-- ") => &[],
                Some(' ') | None => &[0, 1],
                Some('-') => &[0],
                Some('+') => &[1],
                _ => &[],
            };
            in_hunk = !sides.is_empty() || line.starts_with('\\');
            for side in sides {
                hunk.sides[*side].push(line.get(1..).unwrap_or_default());
                owed[*side] = owed[*side].saturating_sub(1);
            }
        }
        is_diff |= line.starts_with("diff --git ");
    }
    is_diff.then_some(patches)
}

impl Patch<'_> {
    /// The text with each hunk's side `from` replaced by its other side, if they all fit.
    fn apply(&self, text: &str, from: usize) -> Option<String> {
        let lines: Vec<_> = text.lines().collect();
        let (mut out, mut done) = (Vec::<&str>::new(), 0);
        for Hunk { starts, sides } in &self.hunks {
            let fits = |at: &usize| {
                *at >= done && lines.get(*at..).is_some_and(|rest| rest.starts_with(&sides[from]))
            };
            let at = [starts[from]].into_iter().chain(done..lines.len()).find(fits)?;
            out.extend(lines[done..at].iter().chain(&sides[1 - from]));
            done = at + sides[from].len();
        }
        Some(out.iter().chain(&lines[done..]).flat_map(|line| [line, "\n"]).collect())
    }

    /// One side of the hunks alone, each at its line.
    fn fragments(&self, side: usize) -> String {
        let (mut text, mut count) = (String::new(), 0);
        for Hunk { starts, sides } in &self.hunks {
            let gap = if starts[side] < LONGEST_FILE { starts[side].saturating_sub(count) } else { 0 };
            text.extend(
                std::iter::repeat_n("\n", gap).chain(sides[side].iter().flat_map(|line| [line, "\n"])),
            );
            count += gap + sides[side].len();
        }
        text
    }

    /// The whole file before and after, given the versions of it that the diff may be against or
    /// may have been applied to. If none fits, only the hunks are known.
    pub fn complete(&self, versions: &[String]) -> FileChange {
        let forward = |old: &String| Some((old.clone(), self.apply(old, 0)?));
        let backward = |new: &String| Some((self.apply(new, 1)?, new.clone()));
        let whole = self
            .old_path
            .is_some()
            .then(|| versions.iter().rev().find_map(forward).or_else(|| versions.iter().find_map(backward)));
        let (old, new) = whole.flatten().unwrap_or_else(|| (self.fragments(0), self.fragments(1)));
        let path = self.path.clone().or(self.old_path.clone()).unwrap_or_default();
        FileChange { old_path: self.old_path.clone().unwrap_or(path.clone()), path, old, new }
    }
}
