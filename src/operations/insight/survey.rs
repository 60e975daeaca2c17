//! What a history teaches before anyone has written a record.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use super::{Hotspot, Insight};
use crate::Result;
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::operations::gate::guard::Guard;
use crate::operations::select::precedent::{Precedent, Sheet};
use crate::protocol::trust::screen::withhold;
use crate::repository::memory::{Case, Memory};
use crate::repository::sources::Sources;

const MOST_HOTSPOTS: usize = 5;
/// A file that was fixed only once does not break often.
const OFTEN: usize = 2;
/// The example is chosen from this many of the latest fixes, which people still remember.
const RECENT: usize = 300;
/// How many examples are tried on the guard before giving up.
const ATTEMPTS: usize = 3;

/// The precedents of a repository, in short.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Survey {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many reverts there are.
    pub reverts: usize,
    /// How many fixes there are.
    pub fixes: usize,
    /// How many of those came with a test.
    pub tested_fixes: usize,
    /// The files that were fixed most often.
    pub often_fixed: Vec<Hotspot>,
    /// A precedent whose change to its file, applied backwards, draws a warning from the guard.
    pub example: Option<Precedent>,
}

fn hotspots(memory: &Memory, fixes: &[&Case]) -> Vec<Hotspot> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for case in fixes {
        for stitch in &case.lesson.stitches {
            for name in memory.follow(&stitch.path, Some(case.nominee.number)) {
                *counts.entry(name).or_default() += 1;
            }
        }
    }
    let mut files: Vec<_> = counts.into_iter().filter(|(_, fixes)| *fixes >= OFTEN).collect();
    files.sort_by_cached_key(|(path, fixes)| (Reverse(*fixes), path.clone()));
    let existing = files.into_iter().filter(|(path, _)| memory.exists(path)).take(MOST_HOTSPOTS);
    existing.map(|(path, fixes)| Hotspot { path: withhold(&path).to_owned(), fixes }).collect()
}

/// Recent precedents in one file that still hold, the best told first, each with its change backwards.
fn examples(memory: &Memory, cases: &[Case]) -> Vec<(Precedent, String)> {
    let mut recent: Vec<_> =
        cases.iter().take(RECENT).filter(|case| case.lesson.stitches.len() == 1).collect();
    recent.sort_by_key(|case| Reverse(case.lesson.weight()));
    let told = |case: &&Case| Precedent::of(memory, case, &case.lesson.stitches[0].path, None);
    let holds = |case: &&Case| {
        let stitch = &case.lesson.stitches[0];
        memory
            .present
            .text(&stitch.path)
            .is_some_and(|text| Sheet::new(&stitch.path, &text).still_has(stitch))
    };
    let mut best: Vec<_> =
        recent.into_iter().filter(holds).take(RECENT / 10).filter_map(|case| told(&case)).collect();
    best.sort_by_key(|precedent| (precedent.grade, precedent.reason.is_empty()));
    let backwards = |precedent: Precedent| {
        let changes = memory.objects.file_changes(&memory.objects.commit(precedent.commit)?)?;
        let mut change = changes.into_iter().find(|change| change.path == precedent.path)?;
        std::mem::swap(&mut change.old, &mut change.new);
        Some((precedent, change.unified()))
    };
    best.into_iter().filter_map(backwards).take(ATTEMPTS).collect()
}

impl Insight<'_> {
    /// Counts the fixes and reverts of the history. With `scars.precedents=false` there are none.
    pub fn survey(&self) -> Result<Survey> {
        let (mut survey, examples) = self.repo.read(|memory| {
            let cases = if self.repo.uses_precedents() { memory.all_cases(|_| true)? } else { Vec::new() };
            let fixes: Vec<_> =
                cases.iter().filter(|case| case.lesson.announcement.kind == PrecedentKind::Fix).collect();
            let survey = Survey {
                sources: memory.sources(),
                reverts: cases.len() - fixes.len(),
                fixes: fixes.len(),
                tested_fixes: fixes.iter().filter(|case| !case.lesson.tests.is_empty()).count(),
                often_fixed: hotspots(memory, &fixes),
                example: None,
            };
            Ok((survey, examples(memory, &cases)))
        })?;
        for (precedent, diff) in examples {
            if self
                .repo
                .guard(&Guard::proposal(diff))?
                .precedents
                .iter()
                .any(|found| found.commit == precedent.commit)
            {
                survey.example = Some(precedent);
                break;
            }
        }
        Ok(survey)
    }
}
