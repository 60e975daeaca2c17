//! A change to one text file.

use std::hash::Hash;
use std::ops::Range;

use gix::diff::blob::unified_diff::{ConsumeBinaryHunk, ContextSize};
use gix::diff::blob::{Algorithm, Diff, InternedInput, Interner, UnifiedDiff};

use crate::protocol::text;

/// A file before and after. A side that does not exist, or is not text, is empty.
#[derive(Clone, Debug, Default)]
pub struct FileChange {
    pub path: String,
    /// Its path before, which differs after a rename.
    pub old_path: String,
    pub old: String,
    pub new: String,
}

/// Lines that were replaced by others, counted from 0.
#[derive(Clone, Debug)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// What `str::lines` gives. That takes three times as long, and is much of what a long file costs.
pub fn lines(text: &str) -> Vec<&str> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes());
    let (mut lines, mut start) = (Vec::with_capacity(ends.clone().count() + 1), 0);
    for end in ends {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        lines.push(line.strip_suffix('\r').unwrap_or(line));
    }
    lines.extend(Some(&text[start..]).filter(|rest| !rest.is_empty()));
    lines
}

/// How many items two lists share at their end.
pub fn shared_end<T: PartialEq>(old: &[T], new: &[T]) -> usize {
    old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count()
}

/// How many items two lists share at their start, and then at their end.
pub fn shared_ends<T: PartialEq>(old: &[T], new: &[T]) -> (usize, usize) {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    (start, shared_end(&old[start..], &new[start..]))
}

/// The hunks, with each run of close neighbours as one.
pub fn joined(hunks: &[Hunk], is_close: impl FnMut(&Hunk, &Hunk) -> bool) -> Vec<Hunk> {
    let as_one = |run: &[Hunk]| {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        Hunk { old: first.old.start..last.old.end, new: first.new.start..last.new.end }
    };
    hunks.chunk_by(is_close).map(as_one).collect()
}

/// Most changes are small and most files are not, so only what lies between the shared ends is compared.
pub fn hunks<T: Copy + Eq + Hash>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let (start, end) = shared_ends(old, new);
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(0) };
    input.update_before(old[start..old.len() - end].iter().copied());
    input.update_after(new[start..new.len() - end].iter().copied());
    let placed = |range: Range<u32>| start + range.start as usize..start + range.end as usize;
    let diff = Diff::compute(Algorithm::Myers, &input);
    diff.hunks().map(|hunk| Hunk { old: placed(hunk.before), new: placed(hunk.after) }).collect()
}

impl FileChange {
    pub fn new(path: &str, old: String, new: String) -> Self {
        Self { path: path.to_owned(), old_path: path.to_owned(), old, new }
    }

    /// Line ends make no difference.
    pub fn hunks(&self) -> Vec<Hunk> {
        hunks(&lines(&self.old), &lines(&self.new))
    }

    /// Its hunks, each with a hash of what it removes and adds, which stays the same when others come or go.
    pub fn hashed_hunks(&self) -> Vec<(Hunk, u64)> {
        let (old, new) = (lines(&self.old), lines(&self.new));
        let hash = |hunk: &Hunk| {
            text::hash([old[hunk.old.clone()].join("\n"), new[hunk.new.clone()].join("\n")].join("\0"))
        };
        hunks(&old, &new).into_iter().map(|hunk| (hunk.clone(), hash(&hunk))).collect()
    }

    /// The change as a unified diff with three lines of context. It is empty if nothing changed.
    pub fn unified(&self) -> String {
        let lines = |text: &str| text.lines().map(|line| format!("{line}\n")).collect::<String>();
        let (old, new) = (lines(&self.old), lines(&self.new));
        let input = InternedInput::new(old.as_str(), new.as_str());
        let diff = Diff::compute(Algorithm::Myers, &input);
        let writer = UnifiedDiff::new(
            &diff,
            &input,
            ConsumeBinaryHunk::new(String::new(), "\n"),
            ContextSize::default(),
        );
        let out = writer.consume().expect("text is written to a string");
        if out.is_empty() { out } else { format!("--- a/{}\n+++ b/{}\n{out}", self.old_path, self.path) }
    }
}
