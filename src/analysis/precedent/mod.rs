//! Precedents: commits that the history itself marks as lessons. Nobody has to write a record for them.

pub mod announcement;
pub mod comment;
pub mod identity;
pub mod lexicon;
pub mod references;
pub mod release_notes;
pub mod search_terms;
mod sentence;
pub mod story;
pub mod subject;
mod template;
pub mod trouble;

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
pub const WIDEST_TENTATIVE: usize = 4;
const LONGEST_TENTATIVE: usize = 60;

/// Why the change of a commit does not bear out what its message announces.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Unfit {
    #[error(
        "it changes no source, only tests, docs, settings, generated files or code outside the `sources`"
    )]
    NoSource,
    #[error("it changes only comments, layout or inline tests")]
    NoCode,
    #[error("it changes more than {0} source files")]
    TooWide(usize),
    #[error("it changes more than {0} lines")]
    TooLong(usize),
    #[error("it does not call itself a fix, and adds a file")]
    AddsFile,
    #[error("it only names a ticket or an issue, and comes with no test")]
    Untested,
}

/// Whether a commit may change so many sources.
pub fn check_width(said: Announcement, sources: usize) -> Result<(), Unfit> {
    let widest = match said.kind {
        PrecedentKind::Revert => WIDEST_REVERT,
        _ if said.is_tentative => WIDEST_TENTATIVE,
        _ => WIDEST_FIX,
    };
    match sources {
        0 => Err(Unfit::NoSource),
        _ if sources > widest => Err(Unfit::TooWide(widest)),
        _ => Ok(()),
    }
}

/// The files through which an announced commit can be a precedent. Each changed path comes with whether it is new.
/// A fix that is too wide still has them, as many may turn out to be generated. [`confirm`] decides that.
pub fn sources<'a>(
    said: Announcement,
    paths: &[(&'a str, bool)],
    roles: &Roles,
) -> Result<Vec<&'a str>, Unfit> {
    let sources: Vec<_> = paths.iter().filter(|(path, _)| roles.of(path).is_source).collect();
    if said.is_tentative || !(1..=WIDEST_REVERT).contains(&sources.len()) {
        check_width(said, sources.len())?;
    }
    if said.is_tentative && sources.iter().any(|(_, is_new)| *is_new) {
        return Err(Unfit::AddsFile);
    }
    if said.needs_test && !paths.iter().any(|(path, _)| roles.of(path).is_test) {
        return Err(Unfit::Untested);
    }
    Ok(sources.into_iter().map(|(path, _)| *path).collect())
}

/// What [`read`] gave, with only the sources whose code it changed, if that is a precedent.
pub fn confirm(mut past: PastChange, roles: &Roles) -> Result<PastChange, Unfit> {
    let Some(said) = past.announcement else { return Ok(past) };
    past.files.retain(|file| roles.of(&file.footprint.path).is_source);
    check_width(said, past.files.len())?;
    past.files.retain(|file| file.footprint.changes_code);
    let longest = if said.is_tentative { LONGEST_TENTATIVE } else { LONGEST_FIX };
    if past.files.is_empty() {
        Err(Unfit::NoCode)
    } else if said.kind != PrecedentKind::Revert && past.size() > longest {
        Err(Unfit::TooLong(longest))
    } else {
        Ok(past)
    }
}

/// What the change of an announced fix or revert shows. `changes` are those to source files, and `tests` the
/// test files that the commit wrote.
pub fn read(
    site: Site,
    announcement: Announcement,
    changes: &[FileChange],
    tests: &[&str],
    roles: &Roles,
) -> PastChange {
    let files = footprint::of(changes).into_iter().map(PastFile::from);
    let mut past = PastChange { announcement: Some(announcement), ..PastChange::new(site, files.collect()) };
    // A revert takes tests away with the rest.
    if announcement.kind == PrecedentKind::Revert {
        return past;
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
