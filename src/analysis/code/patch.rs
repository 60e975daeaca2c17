//! The part of a diff that is about one file: which file that is, and the whole of it before and
//! after.

use super::diff::FileChange;

/// The positions of the two sides in the pairs of this module.
pub const OLD: usize = 0;
pub const NEW: usize = 1;

/// Where a fragment claims to start further down than this, it is put at the top.
const LONGEST_FILE: usize = 1 << 20;
/// The prefixes that git uses unasked, or with `diff.mnemonicPrefix`.
const USUAL_PREFIXES: [&str; 8] = ["a", "b", "c", "i", "w", "o", "1", "2"];

#[derive(Clone, Debug, Default)]
pub struct PatchHunk<'a> {
    /// Where each side starts, counted from 0.
    pub starts: [usize; 2],
    /// The lines of each side.
    pub sides: [Vec<&'a str>; 2],
    /// Whether any line is marked as added or removed.
    pub has_signs: bool,
}

#[derive(Debug, Default)]
pub struct FilePatch<'a> {
    /// The name of each side with its prefix. A side that does not exist has none.
    pub names: [Option<String>; 2],
    /// The same from the first line of the header, where git names even a side that does not exist.
    pub headed: [Option<String>; 2],
    /// The names without a prefix, which git gives for a rename or a copy.
    pub bare_names: [Option<String>; 2],
    pub is_copy: bool,
    pub is_binary: bool,
    pub hunks: Vec<PatchHunk<'a>>,
}

/// What is left of a name after each of its leading directories.
fn tails(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(at, _)| &name[at + 1..])
}

impl FilePatch<'_> {
    /// What the name of a side may be in the repository, the likeliest first.
    pub fn candidates(&self, side: usize) -> Vec<&str> {
        let Some(name) = self.names[side].as_deref() else { return Vec::new() };
        if let Some(bare) = &self.bare_names[side] {
            return vec![bare];
        }
        let other = self.names[1 - side].as_deref().or(self.headed[1 - side].as_deref());
        let mut candidates = Vec::new();
        if other == Some(name) {
            candidates.push(name);
        }
        if let Some((prefix, rest)) = name.split_once('/')
            && USUAL_PREFIXES.contains(&prefix)
        {
            candidates.push(rest);
        }
        // Any other prefix is what differs between the names of the two sides.
        if let Some(other) = other {
            let shared = name.bytes().rev().zip(other.bytes().rev()).take_while(|(a, b)| a == b).count();
            let ending = name.get(name.len() - shared..).unwrap_or_default();
            let mut readings: Vec<_> = tails(name).filter(|tail| ending.ends_with(tail)).collect();
            // A prefix need not end with a slash, which only an existing file can show.
            if self.names[OLD].is_some() && ending.rfind(['/', '.']).is_some_and(|at| at > 0) {
                readings.splice(..0, [ending, ending.trim_start_matches(['/', '_', '-', ':'])]);
            }
            candidates.extend(readings.into_iter().filter(|reading| !reading.starts_with('/')));
        }
        candidates.push(name);
        candidates.extend(tails(name));
        candidates
    }

    /// The text with each hunk's side `from` replaced by its other side, if they all fit.
    fn apply(&self, text: &str, from: usize) -> Option<String> {
        let lines: Vec<_> = text.lines().collect();
        let (mut out, mut done) = (Vec::<&str>::new(), 0);
        for PatchHunk { starts, sides, .. } in &self.hunks {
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
        for PatchHunk { starts, sides, .. } in &self.hunks {
            let gap = if starts[side] < LONGEST_FILE { starts[side].saturating_sub(count) } else { 0 };
            text.push_str(&"\n".repeat(gap));
            text.extend(sides[side].iter().flat_map(|line| [line, "\n"]));
            count += gap + sides[side].len();
        }
        text
    }

    /// The whole file before and after, given its paths and the versions of it that the diff may be
    /// against or may have been applied to. If none fits, nor the `other_old` one, only the hunks are known.
    pub fn complete(
        &self,
        old_path: &str,
        path: &str,
        versions: &[String],
        other_old: impl FnOnce() -> Option<String>,
    ) -> FileChange {
        let forward = |old: &String| Some((old.clone(), self.apply(old, OLD)?));
        let backward = |new: &String| Some((self.apply(new, NEW)?, new.clone()));
        let whole = match self.names {
            [None, _] => None,
            // `git diff --irreversible-delete` leaves out the lines of a deleted file.
            [_, None] if self.hunks.is_empty() => versions.last().map(|old| (old.clone(), String::new())),
            _ => versions
                .iter()
                .rev()
                .find_map(forward)
                .or_else(|| versions.iter().find_map(backward))
                .or_else(|| forward(&other_old()?)),
        };
        let (old, new) = whole.unwrap_or_else(|| (self.fragments(OLD), self.fragments(NEW)));
        if self.is_copy {
            return FileChange::new(path, String::new(), new);
        }
        FileChange { path: path.to_owned(), old_path: old_path.to_owned(), old, new }
    }
}
