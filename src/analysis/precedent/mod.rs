//! Precedents: commits that the history itself marks as lessons. Nobody wrote a record for them.

pub mod announcement;
pub mod objection;
pub mod stitch;
pub mod story;

use serde::{Deserialize, Serialize};

use self::announcement::{Announcement, PrecedentKind};
use self::stitch::Stitch;
use super::code::diff::FileChange;
use super::code::role;

/// A fix that spreads further is a redesign, and no single lesson.
const WIDEST_FIX: usize = 12;
const LONGEST_FIX: usize = 400;
/// Whole features get reverted, so a revert may be much larger.
const WIDEST_REVERT: usize = 120;
/// A fix of up to this many lines is about one thing.
const SMALL_FIX: usize = 20;

/// What the change of a fix or a revert shows. It holds for as long as the commit exists.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lesson {
    pub announcement: Announcement,
    /// What it did to each source file. There is none if it turned out to change nothing that runs.
    pub stitches: Vec<Stitch>,
    /// The tests that came with it, the likeliest first.
    pub tests: Vec<String>,
    /// A comment that it added, which may say why.
    pub remark: String,
}

/// The files through which a commit with these changed paths can be a precedent.
pub fn sources<'a>(kind: PrecedentKind, paths: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let sources: Vec<_> = paths.filter(|path| role::is_source(path)).collect();
    let widest = if kind == PrecedentKind::Revert { WIDEST_REVERT } else { WIDEST_FIX };
    if sources.len() <= widest { sources } else { Vec::new() }
}

impl Lesson {
    /// `changes` are those to source files, and `others` the other paths that the commit wrote.
    pub fn new(announcement: Announcement, changes: &[FileChange], others: &[&str]) -> Self {
        let mut tests: Vec<_> = others.iter().copied().filter(|path| role::is_test(path)).collect();
        tests.extend(
            changes.iter().filter(|change| adds_inline_test(change)).map(|change| change.path.as_str()),
        );
        tests.sort_by_key(|path| (!role::is_named_as_test(path), !role::is_code(path)));
        let (stitches, remark) = stitch::of(changes);
        let mut lesson = Self {
            announcement,
            stitches,
            tests: tests.into_iter().take(3).map(str::to_owned).collect(),
            remark,
        };
        if announcement.kind == PrecedentKind::Revert {
            // A revert takes tests away with the rest.
            lesson.tests.clear();
            // And it brings old comments back, which do not say why it was needed.
            if announcement::trouble_in(&lesson.remark) == 0 {
                lesson.remark.clear();
            }
        } else if lesson.size() > LONGEST_FIX {
            lesson.stitches.clear();
        }
        lesson
    }

    /// How many distinctive lines it added and removed.
    pub fn size(&self) -> usize {
        self.stitches.iter().map(Stitch::size).sum()
    }

    /// How much evidence there is that it matters, from 1 to 10.
    pub fn weight(&self) -> u32 {
        let said = self.announcement;
        let evidence = [
            (said.kind == PrecedentKind::Revert, 3),
            (!self.tests.is_empty(), 3),
            (said.cites_advisory, 3),
            (said.cites_issue, 1),
            (said.names_culprit, 1),
            (said.is_grave, 1),
            (said.is_explicit, 1),
            (self.size() <= SMALL_FIX, 1),
        ];
        let points: u32 = evidence.iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum();
        (1 + points).min(10)
    }
}

/// Rust keeps tests in the file that they test.
fn adds_inline_test(change: &FileChange) -> bool {
    let tests = |source: &str| source.matches("test]\n").count();
    change.path.ends_with(".rs") && tests(&change.new) > tests(&change.old)
}
