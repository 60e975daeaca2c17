//! Precedents: commits that the history itself marks as lessons. Nobody has to write a record for them.

pub mod announcement;
pub mod story;

use self::announcement::{Announcement, PrecedentKind};
use super::code::diff::FileChange;
use super::code::{footprint, role};
use super::past::{PastChange, PastFile};
use crate::protocol::fold::Site;

/// A fix that spreads further is a redesign, and no single lesson.
const WIDEST_FIX: usize = 12;
const LONGEST_FIX: usize = 400;
/// Whole features get reverted, so a revert may be much larger.
const WIDEST_REVERT: usize = 120;
const MOST_TESTS: usize = 3;

/// The files through which a commit with these changed paths can be a precedent.
pub fn sources<'a>(kind: PrecedentKind, paths: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let sources: Vec<_> = paths.filter(|path| role::is_source(path)).collect();
    let widest = if kind == PrecedentKind::Revert { WIDEST_REVERT } else { WIDEST_FIX };
    if sources.len() <= widest { sources } else { Vec::new() }
}

/// What the change of an announced fix or revert shows. It has no files if it turns out to be no precedent.
/// `changes` are those to source files, and `others` the other paths that the commit wrote.
pub fn read(site: Site, announcement: Announcement, changes: &[FileChange], others: &[&str]) -> PastChange {
    let files = footprint::of(changes).into_iter().filter(|file| file.changes_code).map(PastFile::from);
    let mut past = PastChange { announcement: Some(announcement), ..PastChange::new(site, files.collect()) };
    // A revert takes tests away with the rest.
    if announcement.kind == PrecedentKind::Revert {
        return past;
    }
    if past.size() > LONGEST_FIX {
        past.files.clear();
    }
    let mut tests: Vec<_> = others.iter().copied().filter(|path| role::is_test(path)).collect();
    tests.extend(changes.iter().filter(|change| adds_inline_test(change)).map(|change| change.path.as_str()));
    tests.sort_by_key(|path| (!role::is_named_as_test(path), !role::is_code(path)));
    past.tests = tests.into_iter().take(MOST_TESTS).map(str::to_owned).collect();
    past
}

/// Rust keeps tests in the file that they test.
fn adds_inline_test(change: &FileChange) -> bool {
    let tests = |source: &str| source.matches("test]\n").count();
    change.path.ends_with(".rs") && tests(&change.new) > tests(&change.old)
}
