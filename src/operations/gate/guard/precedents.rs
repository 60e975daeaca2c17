//! Whether a change goes against a past fix or revert.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;

use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::rewording::Fresh;
use crate::analysis::code::{footprint, role};
use crate::analysis::precedent::announcement::{goes_back, is_commit_id};
use crate::analysis::precedent::objection::{self, Altered, Clash, ObjectionKind};
use crate::analysis::precedent::story;
use crate::analysis::twin::undoing::Rework;
use crate::operations::select::precedent::Precedent;
use crate::protocol::fold::Ancestry;
use crate::protocol::oid::Oid;
use crate::protocol::record::Grade;
use crate::protocol::text::{clip, neutralise};
use crate::protocol::trust::screen::withhold;
use crate::repository::memory::{Case, Memory};

/// A change that goes against more precedents than this is a rollback, and its author knows.
const MOST_OBJECTIONS: usize = 10;
const LONGEST_EVIDENCE: usize = 160;

/// A place where a change goes against a past fix or revert.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Objection {
    /// The fix or the revert.
    pub commit: Oid,
    /// What the change does to it.
    pub kind: ObjectionKind,
    /// The file.
    pub path: String,
    /// The line in that file, counted from 1.
    pub line: usize,
    /// The line of the change that matched.
    pub evidence: String,
    /// Whether the evidence is a line that the change removes.
    pub removed: bool,
    /// What happened then, and why.
    pub precedent: Precedent,
}

/// What the author of a change says about it.
pub(super) struct Statement {
    pub message: String,
    /// The files that it is about. `None` for all of the change.
    pub files: Option<Vec<String>>,
}

impl Statement {
    /// Whether the author evidently knows of the precedent.
    fn excuses(&self, Objection { precedent, path, .. }: &Objection) -> bool {
        let hex = precedent.commit.to_string();
        let names_commit = |word: &str| (is_commit_id(word) || word.len() >= 8) && hex.starts_with(word);
        let names_it = |word: &str| {
            names_commit(word) || story::pull_requests(&precedent.subject).any(|number| number == word)
        };
        let is_about_it = self.files.as_ref().is_none_or(|files| files.contains(path));
        (is_about_it && goes_back(&self.message))
            || self.message.split(|c: char| !c.is_ascii_alphanumeric() && c != '#').any(names_it)
    }
}

fn objection(memory: &Memory, case: &Case, clash: &Clash) -> Option<Objection> {
    let precedent = Precedent::of(memory, case, &clash.change.path, Some(clash.line))?;
    let evidence = if precedent.grade == Grade::Blocked { "" } else { withhold(clash.evidence.trim()) };
    Some(Objection {
        commit: precedent.commit,
        kind: clash.kind,
        path: precedent.path.clone(),
        line: clash.line,
        evidence: neutralise(&clip(evidence, LONGEST_EVIDENCE)).into_owned(),
        removed: clash.removed,
        precedent,
    })
}

/// `base` is the commit that the changes start from, if that is not HEAD. A change is not measured
/// against the fixes that came with it.
pub(super) fn check(
    memory: &Memory,
    changes: &[FileChange],
    base: Option<Oid>,
    statements: impl FnOnce() -> Result<Vec<Statement>>,
) -> Result<Vec<Objection>> {
    let is_source = |change: &FileChange| role::is_source(&change.old_path);
    let files: Vec<_> =
        changes.iter().filter(|change| is_source(change)).map(|change| change.old_path.as_str()).collect();
    let mut cases = memory.cases_in(&files)?;
    for file in &files {
        let known: HashSet<_> = cases.iter().map(|case| case.nominee.commit).collect();
        let inherited = memory.inherited_cases(file)?.into_iter();
        // Their lines are in another file now, so only their shape is compared.
        let unplaced = inherited.map(|case| Case { places: Vec::new(), ..case });
        cases.extend(unplaced.filter(|case| !known.contains(&case.nominee.commit)));
    }
    if let Some(base) = base.and_then(|base| memory.index.number(base)) {
        cases.retain(|case| memory.index.reaches(base, case.nominee.number));
    }
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let marks = footprint::of(changes);
    let sources = || changes.iter().zip(&marks).filter(|(change, _)| is_source(change));
    let altered: Vec<_> = sources().map(|(change, mark)| Altered::new(change, mark)).collect();
    let fresh = Fresh::new(sources());

    let mut objections = Vec::new();
    let rework = Rework::new(sources().map(|(change, _)| change).collect());
    let repairs = memory.repairs(&cases.iter().map(|case| case.nominee.commit).collect::<Vec<_>>())?;
    for (case, repairs) in cases.iter().zip(&repairs) {
        let meetings: Vec<_> = case
            .places
            .iter()
            .map(|(stitch, file)| (&case.lesson.stitches[*stitch], &altered[*file]))
            .collect();
        let by_lines = objection::find(&case.lesson, &meetings, &fresh);
        let clash = by_lines
            .filter(|clash| !(clash.removed && rework.keeps(repairs)))
            .or_else(|| objection::by_shape(&case.lesson, &meetings, repairs, &rework));
        if let Some(clash) = clash.filter(|_| memory.speaks(case)) {
            objections.extend(objection(memory, case, &clash));
        }
    }
    let statements = if objections.is_empty() { Vec::new() } else { statements()? };
    objections.retain(|objection| !statements.iter().any(|statement| statement.excuses(objection)));
    objections.sort_by_key(|objection| Reverse(objection.precedent.weight));
    objections.truncate(MOST_OBJECTIONS);
    Ok(objections)
}
