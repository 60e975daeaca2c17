//! Precedents: commits that the history itself marks as lessons. Nobody has to write a record for them.

pub mod announcement;
pub mod code_terms;
pub mod lexicon;
pub mod references;
pub mod story;

use self::announcement::{Announcement, PrecedentKind};
use super::code::diff::FileChange;
use super::code::roles::Roles;
use super::code::{file_names, footprint};
use super::past::{PastChange, PastFile};
use crate::protocol::fold::Site;

/// A fix that spreads further is a redesign, and no single lesson.
const WIDEST_FIX: usize = 12;
const LONGEST_FIX: usize = 400;
/// Whole features get reverted, so a revert may be much larger.
const WIDEST_REVERT: usize = 120;
const MOST_TESTS: usize = 3;
/// A commit that does not say so is a fix only if it changes no more files and lines than this, and adds no file.
const WIDEST_TENTATIVE: usize = 4;
const LONGEST_TENTATIVE: usize = 60;

/// The files through which an announced commit can be a precedent. Each changed path comes with whether it is new.
pub fn sources<'a>(said: Announcement, paths: &[(&'a str, bool)], roles: &Roles) -> Vec<&'a str> {
    let sources: Vec<_> = paths.iter().filter(|(path, _)| roles.of(path).is_source).collect();
    let is_borne_out = match said.kind {
        PrecedentKind::Revert => sources.len() <= WIDEST_REVERT,
        _ if said.is_tentative => {
            let is_tested = || paths.iter().any(|(path, _)| roles.of(path).is_test);
            sources.len() <= WIDEST_TENTATIVE
                && sources.iter().all(|(_, is_new)| !is_new)
                && (!said.needs_test || is_tested())
        }
        _ => sources.len() <= WIDEST_FIX,
    };
    sources.into_iter().map(|(path, _)| *path).filter(|_| is_borne_out).collect()
}

/// What the change of an announced fix or revert shows. It has no files if it turns out to be no precedent.
/// `changes` are those to source files, and `tests` the test files that the commit wrote.
pub fn read(
    site: Site,
    announcement: Announcement,
    changes: &[FileChange],
    tests: &[&str],
    roles: &Roles,
) -> PastChange {
    let files = footprint::of(changes).into_iter().filter(|file| file.changes_code).map(PastFile::from);
    let mut past = PastChange { announcement: Some(announcement), ..PastChange::new(site, files.collect()) };
    // A revert takes tests away with the rest.
    if announcement.kind == PrecedentKind::Revert {
        return past;
    }
    if past.size() > if announcement.is_tentative { LONGEST_TENTATIVE } else { LONGEST_FIX } {
        past.files.clear();
    }
    let mut tests = tests.to_vec();
    tests.extend(changes.iter().filter(|change| adds_inline_test(change)).map(|change| change.path.as_str()));
    tests.sort_by_key(|path| {
        (!roles.of(path).is_runnable, !file_names::is_named_as_test(path), !roles.of(path).is_code)
    });
    past.tests = tests.into_iter().take(MOST_TESTS).map(str::to_owned).collect();
    past
}

/// Rust keeps tests in the file that they test.
fn adds_inline_test(change: &FileChange) -> bool {
    let tests = |source: &str| source.lines().filter(|line| line.trim_end().ends_with("test]")).count();
    change.path.ends_with(".rs") && tests(&change.new) > tests(&change.old)
}
