//! Choosing the precedents that bear on a question, and putting them into words.

use std::cmp::Reverse;
use std::collections::HashSet;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::focus::Target;
use crate::Result;
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::protocol::oid::Oid;
use crate::protocol::record::Grade;
use crate::protocol::text::neutralise;
use crate::protocol::trust::screen;
use crate::repository::index::schema::CommitSummary;
use crate::repository::memory::Memory;

/// A busy file has hundreds, and nobody reads more than a few.
const FEW: usize = 3;
/// A question about more files than this is about none in particular.
const MOST_FILES: usize = 20;

/// A past fix or revert. It is derived from the history and is no record, so it is a claim at most.
/// When it is [blocked](Grade::Blocked), its texts are empty.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Precedent {
    /// The fix or the revert.
    pub commit: Oid,
    /// Which of the two it is.
    pub kind: PrecedentKind,
    /// `claim`, or `blocked` if its message tries to take over a model.
    pub grade: Grade,
    /// When it was committed.
    pub date: DateTime<Utc>,
    /// How much evidence there is that it matters, from 1 to 10.
    pub weight: u32,
    /// Who wrote it.
    pub author: String,
    /// Its subject line.
    pub subject: String,
    /// Why, in its author's words: from its message, or else a comment that it added. It may be empty.
    pub reason: String,
    /// A test that came with it, and is still there.
    pub test: Option<String>,
    /// The file in question.
    pub path: String,
    /// The first line there that it bears on, counted from 1.
    pub line: Option<usize>,
}

impl Precedent {
    /// `None` if its commit cannot be read.
    pub(crate) fn of(memory: &Memory, past: &PastChange, path: &str, line: Option<usize>) -> Option<Self> {
        let CommitSummary { author, subject, reason, is_hostile } = memory.commit_summary(past)?;
        let mut tests = past.tests.iter().flat_map(|test| memory.follow(test, Some(past.site.number)));
        let test = tests.find(|test| memory.exists(test));
        let is_hostile = is_hostile || test.as_deref().is_some_and(screen::is_hostile);
        let shown = |text: &str| if is_hostile { String::new() } else { neutralise(text).into_owned() };
        Some(Self {
            commit: past.site.commit,
            kind: past.kind(),
            grade: if is_hostile { Grade::Blocked } else { Grade::Claim },
            date: DateTime::from_timestamp(past.site.time, 0).unwrap_or_default(),
            weight: past.announcement.map_or(1, |_| past.weight()),
            author: shown(&author),
            subject: shown(&subject),
            reason: shown(&reason),
            test: test.filter(|_| !is_hostile).map(|test| shown(&test)),
            path: neutralise(screen::withhold(path)).into_owned(),
            line,
        })
    }
}

/// A precedent that bears on a question.
struct Candidate<'p> {
    past: &'p PastChange,
    file: &'p str,
    line: Option<usize>,
}

/// Less is better.
fn rank(past: &PastChange) -> impl Ord + use<> {
    Reverse((past.weight(), past.site.time, past.site.commit))
}

/// The first few, each commit once. One whose record is about this very file speaks through that.
fn first_few<'p>(memory: &Memory, candidates: impl Iterator<Item = Candidate<'p>>) -> Vec<Precedent> {
    let mut commits = HashSet::new();
    let is_news = |found: &Candidate| {
        commits.insert(found.past.site.commit)
            && memory.stands(found.past)
            && !memory.is_recorded(found.past, found.file)
    };
    let news = candidates.filter(is_news);
    news.filter_map(|found| Precedent::of(memory, found.past, found.file, found.line)).take(FEW).collect()
}

/// The precedents that wrote the lines which a target names, or edits.
pub fn behind_lines(memory: &Memory, target: &Target) -> Result<Vec<Precedent>> {
    let mut lines = target.lines_with_symbols(memory);
    lines.files.truncate(MOST_FILES);
    let all = memory.precedents_in(&lines.files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>())?;
    let authorship = lines.authorship(&all.iter().map(std::slice::from_ref).collect::<Vec<_>>());
    let mut found: Vec<_> = all.iter().zip(authorship).collect();
    found.sort_by_key(|(past, authorship)| (Reverse(authorship.lines), rank(past)));
    let candidates = found.into_iter().filter_map(|(past, authorship)| {
        let (file, line) = authorship.first?;
        Some(Candidate { past, file: &lines.files[file].path, line: Some(line) })
    });
    Ok(first_few(memory, candidates))
}

/// The weightiest precedents that still hold in the files which a target names.
fn weightiest(memory: &Memory, target: &Target) -> Result<Vec<Precedent>> {
    let files: Vec<_> = target.places.iter().take(MOST_FILES).map(|place| place.as_str()).collect();
    let mut all = memory.precedents_in(&files)?;
    all.sort_by_key(rank);
    let mut read = std::collections::HashMap::new();
    let places = all.iter().flat_map(|past| past.files.iter().map(move |old| (past, old)));
    let holding = places.filter_map(|(past, old)| {
        let file = old.names.first()?;
        let lines = read
            .entry(file)
            .or_insert_with(|| FileLines::new(file, &memory.present.text(file).unwrap_or_default()));
        lines.still_has(&old.footprint).then(|| Candidate {
            past,
            file,
            line: lines.first_line_of(&old.footprint),
        })
    });
    Ok(first_few(memory, holding))
}

/// Those behind the lines in question or, where whole files are in question, the weightiest.
pub fn about(memory: &Memory, target: &Target) -> Result<Vec<Precedent>> {
    if target.selected.is_empty() && target.symbols.is_empty() {
        weightiest(memory, target)
    } else {
        behind_lines(memory, target)
    }
}
