//! Choosing the precedents that bear on a question, and putting them into words.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::focus::Target;
use crate::Result;
use crate::analysis::code::footprint::{self, Line, has};
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::analysis::precedent::objection::is_in_place;
use crate::analysis::precedent::stitch::{Stitch, distinctive};

use crate::protocol::oid::Oid;
use crate::protocol::record::Grade;
use crate::protocol::text::neutralise;
use crate::protocol::trust::screen;
use crate::repository::index::schema::Account;
use crate::repository::memory::{Case, Memory};

/// A busy file has hundreds, and nobody reads more than a few.
const FEW: usize = 3;
/// A question about more files than this is about none in particular.
const MOST_FILES: usize = 20;

/// A comment or an import of this length, if it is there only once, tells who wrote it.
const TELLING_LENGTH: usize = 24;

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
    pub(crate) fn of(memory: &Memory, case: &Case, path: &str, line: Option<usize>) -> Option<Self> {
        let Account { time, subject, reason, is_hostile } = memory.account(case)?;
        let mut tests =
            case.lesson.tests.iter().flat_map(|test| memory.follow(test, Some(case.nominee.number)));
        let test = tests.find(|test| memory.exists(test));
        let is_hostile = is_hostile || test.as_deref().is_some_and(screen::is_hostile);
        let shown = |text: &str| if is_hostile { String::new() } else { neutralise(text).into_owned() };
        Some(Self {
            commit: case.nominee.commit,
            kind: case.lesson.announcement.kind,
            grade: if is_hostile { Grade::Blocked } else { Grade::Claim },
            date: DateTime::from_timestamp(time, 0).unwrap_or_default(),
            weight: case.lesson.weight(),
            subject: shown(&subject),
            reason: shown(&reason),
            test: test.filter(|_| !is_hostile).map(|test| shown(&test)),
            path: neutralise(screen::withhold(path)).into_owned(),
            line,
        })
    }
}

/// A file as it is now, or as it is before an edit.
pub struct Sheet {
    lines: Vec<Option<Line>>,
    /// Whether each line is long enough to tell who wrote it, even as a comment.
    is_long: Vec<bool>,
    counts: HashMap<Line, usize>,
}

impl Sheet {
    pub fn new(file: &str, source: &str) -> Self {
        let lines: Vec<_> = footprint::lines(file, source).collect();
        let mut counts = HashMap::new();
        lines.iter().flatten().for_each(|line| *counts.entry(*line).or_default() += 1);
        Self {
            lines,
            is_long: source.lines().map(|text| text.trim().len() >= TELLING_LENGTH).collect(),
            counts,
        }
    }

    /// Whether a stitch wrote the line at this position, and not just one like it elsewhere.
    fn is_written_by(&self, stitch: &Stitch, position: usize) -> bool {
        let Some(line) = self.lines[position].filter(|line| has(&stitch.added, line)) else { return false };
        let is_unmistakable = self.counts[&line] == 1 && (line.distinctive || self.is_long[position]);
        is_unmistakable || is_in_place(stitch, &self.lines, position)
    }

    /// Whether most of what a stitch wrote is still here. One that only removed lines holds while they stay away.
    pub fn still_has(&self, stitch: &Stitch) -> bool {
        let present =
            |lines: &[Line]| distinctive(lines).filter(|line| self.counts.contains_key(line)).count();
        match distinctive(&stitch.added).count() {
            0 => {
                present(&stitch.near) > 0
                    && present(&stitch.removed) * 2 < distinctive(&stitch.removed).count()
            }
            written => present(&stitch.added) * 2 > written,
        }
    }

    fn first_line_of(&self, stitch: &Stitch) -> Option<usize> {
        (0..self.lines.len())
            .find(|position| self.is_written_by(stitch, *position))
            .map(|position| position + 1)
    }
}

/// A precedent that bears on a question.
struct Find<'c> {
    case: &'c Case,
    file: &'c str,
    line: Option<usize>,
    /// How many of the lines in question it wrote.
    lines: usize,
}

/// Less is better.
fn rank(case: &Case) -> impl Ord + use<> {
    Reverse((case.lesson.weight(), case.nominee.number))
}

/// The first few, each commit once.
fn first_few<'c>(memory: &Memory, finds: impl Iterator<Item = Find<'c>>) -> Vec<Precedent> {
    let mut commits = HashSet::new();
    let speaking = finds.filter(|find| commits.insert(find.case.nominee.commit) && memory.speaks(find.case));
    speaking.filter_map(|find| Precedent::of(memory, find.case, find.file, find.line)).take(FEW).collect()
}

/// The precedents that wrote the lines which a target names, or edits.
pub fn behind_lines(memory: &Memory, target: &Target) -> Result<Vec<Precedent>> {
    let mut touch = target.touch.clone();
    for place in target.places.iter().chain(&target.homes).filter(|_| !target.symbols.is_empty()) {
        touch.add_symbols(memory, place.as_str(), &target.symbols);
    }
    let touched: Vec<_> = touch.files().take(MOST_FILES).collect();
    let cases = memory.cases_in(&touched.iter().map(|(file, ..)| *file).collect::<Vec<_>>())?;
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let sheets: Vec<_> = touched.iter().map(|(file, source, _)| Sheet::new(file, source)).collect();
    let mut finds = Vec::new();
    for case in &cases {
        for &(stitch, file) in &case.places {
            let (sheet, (name, _, ranges)) = (&sheets[file], touched[file]);
            let numbers = ranges.iter().flat_map(|range: &RangeInclusive<usize>| {
                *range.start()..=sheet.lines.len().min(*range.end())
            });
            let own: Vec<_> = numbers
                .filter(|number| sheet.is_written_by(&case.lesson.stitches[stitch], number - 1))
                .collect();
            if !own.is_empty() {
                finds.push(Find { case, file: name, line: own.first().copied(), lines: own.len() });
            }
        }
    }
    finds.sort_by_key(|find| (Reverse(find.lines), rank(find.case)));
    Ok(first_few(memory, finds.into_iter()))
}

/// The weightiest precedents that still hold in the files which a target names.
fn weightiest(memory: &Memory, target: &Target) -> Result<Vec<Precedent>> {
    let files: Vec<_> = target.places.iter().take(MOST_FILES).map(|place| place.as_str()).collect();
    let mut cases = memory.cases_in(&files)?;
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let sheets: Vec<_> =
        files.iter().map(|file| Sheet::new(file, &memory.present.text(file).unwrap_or_default())).collect();
    cases.sort_by_key(rank);
    let places = cases.iter().flat_map(|case| case.places.iter().map(move |place| (case, *place)));
    let holding = places.filter_map(|(case, (stitch, file))| {
        let (stitch, sheet) = (&case.lesson.stitches[stitch], &sheets[file]);
        sheet.still_has(stitch).then(|| Find {
            case,
            file: files[file],
            line: sheet.first_line_of(stitch),
            lines: 0,
        })
    });
    Ok(first_few(memory, holding))
}

/// Those behind the lines in question or, where whole files are in question, the weightiest.
pub fn about(memory: &Memory, target: &Target) -> Result<Vec<Precedent>> {
    if target.touch.is_empty() && target.symbols.is_empty() {
        weightiest(memory, target)
    } else {
        behind_lines(memory, target)
    }
}
