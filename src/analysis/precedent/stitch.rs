//! What a precedent did to one file, as line hashes.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::announcement::trouble_in;
use super::story;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::footprint::{self, Line, squeeze};
use crate::analysis::code::remarks;
use crate::analysis::code::role::without_inline_tests;

/// How many lines on either side of a change tell where it is.
pub const MARGIN: usize = 3;
/// A shorter comment is a label, and explains nothing.
const LEAST_REMARK_WORDS: usize = 6;

/// The lists are sorted, and have each line once. A line that only moved is in neither.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stitch {
    pub path: String,
    pub added: Vec<Line>,
    pub removed: Vec<Line>,
    /// The lines just around them.
    pub near: Vec<Line>,
    /// For a change to no distinctive line, as when two calls swap places: the pairs of neighbouring
    /// lines that it made, and those that it parted.
    pub joined: Vec<Line>,
    pub parted: Vec<Line>,
}

pub fn distinctive(lines: &[Line]) -> impl Iterator<Item = &Line> {
    lines.iter().filter(|line| line.distinctive)
}

impl Stitch {
    pub fn size(&self) -> usize {
        distinctive(&self.added).chain(distinctive(&self.removed)).count()
    }
}

fn sorted(lines: impl Iterator<Item = Line>) -> Vec<Line> {
    let mut lines: Vec<_> = lines.collect();
    lines.sort_unstable();
    lines.dedup();
    lines
}

/// The pairs of neighbouring lines of code that a change makes, and those that it parts.
pub fn reordering(change: &FileChange) -> (Vec<Line>, Vec<Line>) {
    let mut balance: HashMap<Line, i32> = HashMap::new();
    for (source, sign) in [(&change.new, 1), (&change.old, -1)] {
        let code = source.lines().filter(|line| !remarks::is_comment(&change.path, line)).map(squeeze);
        let code: Vec<_> = code.filter(|line| !line.is_empty()).collect();
        for pair in code.windows(2) {
            *balance.entry(Line::of_text(&pair.join("\n"))).or_default() += sign;
        }
    }
    let with_sign =
        |sign: i32| sorted(balance.iter().filter(|(_, count)| count.signum() == sign).map(|(line, _)| *line));
    (with_sign(1), with_sign(-1))
}

/// The text of each comment that has lines of its own among these.
fn comments(path: &str, lines: &[&str]) -> Vec<String> {
    let is_comment = |line: &str| remarks::is_comment(path, line);
    let text = |run: &[&str]| {
        let lines = run
            .iter()
            .map(|line| line.trim().trim_start_matches(['/', '*', '#', '!']).trim_end_matches("*/"));
        lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    };
    // Documentation says what the code does, and not what went wrong.
    let explains = |run: &&[&str]| {
        is_comment(run[0]) && !["///", "//!"].iter().any(|mark| run[0].trim_start().starts_with(mark))
    };
    lines.chunk_by(|a, b| is_comment(a) == is_comment(b)).filter(explains).map(text).collect()
}

/// The lines that a change touches in one file.
#[derive(Default)]
struct Touched {
    /// How many more of each the file has afterwards.
    balance: HashMap<Line, i32>,
    near: Vec<Line>,
    comments: Vec<String>,
}

impl Touched {
    /// `None` if the change is only to layout and comments.
    fn by(change: &FileChange) -> Option<Self> {
        let path = change.path.as_str();
        let old: Vec<_> = without_inline_tests(path, &change.old).lines().collect();
        let new: Vec<_> = without_inline_tests(path, &change.new).lines().collect();
        let hash = |text: &&str| footprint::line(path, text);
        let code = |lines: &[&str]| -> String {
            lines.iter().filter(|line| !remarks::is_comment(path, line)).map(|line| squeeze(line)).collect()
        };
        let (mut touched, mut changes_code) = (Self::default(), false);
        for hunk in crate::analysis::code::diff::hunks(&old, &new) {
            let (before, after) = (&old[hunk.old], &new[hunk.new.clone()]);
            changes_code |= code(before) != code(after);
            for (lines, sign) in [(before, -1), (after, 1)] {
                for line in lines.iter().filter_map(hash) {
                    *touched.balance.entry(line).or_default() += sign;
                }
            }
            touched.near.extend(new[..hunk.new.start].iter().rev().filter_map(hash).take(MARGIN));
            touched.near.extend(new[hunk.new.end..].iter().filter_map(hash).take(MARGIN));
            let earlier = comments(path, before);
            touched
                .comments
                .extend(comments(path, after).into_iter().filter(|comment| !earlier.contains(comment)));
        }
        changes_code.then_some(touched)
    }
}

/// A stitch for each file whose code changes, and the most telling comment that was added to those.
pub fn of(changes: &[FileChange]) -> (Vec<Stitch>, String) {
    let files: Vec<_> = changes.iter().filter_map(|change| Some((change, Touched::by(change)?))).collect();
    let mut overall: HashMap<Line, i32> = HashMap::new();
    for (line, count) in files.iter().flat_map(|(_, touched)| &touched.balance) {
        *overall.entry(*line).or_default() += count;
    }
    let stitch = |(change, touched): &(&FileChange, Touched)| {
        let with_sign = |sign: i32| {
            let has_sign =
                |(line, count): &(&Line, &i32)| count.signum() == sign && overall[*line].signum() == sign;
            sorted(touched.balance.iter().filter(has_sign).map(|(line, _)| *line))
        };
        let near = sorted(touched.near.iter().copied());
        Stitch {
            path: change.path.clone(),
            added: with_sign(1),
            removed: with_sign(-1),
            near,
            ..Stitch::default()
        }
    };
    let mut stitches: Vec<_> = files.iter().map(stitch).collect();
    if stitches.iter().all(|stitch| stitch.size() == 0) {
        for (stitch, (change, _)) in stitches.iter_mut().zip(&files) {
            (stitch.joined, stitch.parted) = reordering(change);
        }
    }
    // A new file's comments are its documentation, or its licence.
    let comments =
        files.iter().filter(|(change, _)| !change.old.is_empty()).flat_map(|(_, touched)| &touched.comments);
    let remark = comments
        .filter(|text| text.split(' ').count() >= LEAST_REMARK_WORDS)
        // Such a comment justifies an unsafe block, and not the change.
        .filter(|text| !text.to_lowercase().starts_with("safety:"))
        .max_by_key(|text| (trouble_in(text) > 0, text.len()));
    (stitches, remark.map(|text| story::shortened(text)).unwrap_or_default())
}
