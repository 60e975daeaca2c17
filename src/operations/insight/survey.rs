//! What a history teaches before anyone has written a record.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{Hotspot, Insight};
use crate::Result;
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::operations::gate::case::Subject;
use crate::operations::gate::pass;
use crate::operations::gate::rules::table;
use crate::repository::memory::Memory;
use crate::repository::sources::Sources;
use crate::{Precedent, Shown};

const MOST_HOTSPOTS: usize = 5;
/// A file that was fixed only once does not break often.
const OFTEN: usize = 2;
/// The example is chosen from this many of the latest fixes, which people still remember.
const RECENT: usize = 300;
/// How many examples are tried on the guard before giving up.
const ATTEMPTS: usize = 3;

/// The precedents of a repository, in short.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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

fn hotspots(memory: &Memory, fixes: &[&PastChange]) -> Vec<Hotspot> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for past in fixes {
        for file in &past.files {
            for name in memory.follow(&file.footprint.path, Some(past.site.number)) {
                *counts.entry(name).or_default() += 1;
            }
        }
    }
    let mut files: Vec<_> = counts.into_iter().filter(|(_, fixes)| *fixes >= OFTEN).collect();
    files.sort_by_cached_key(|(path, fixes)| (Reverse(*fixes), path.clone()));
    let is_own_code = |path: &str| memory.exists(path) && memory.roles.of(path).is_source;
    let existing = files.into_iter().filter(|(path, _)| is_own_code(path)).take(MOST_HOTSPOTS);
    existing.map(|(path, fixes)| Hotspot { path: Shown::screened(&path).into(), fixes }).collect()
}

/// Recent precedents in one file that still hold, the best told first, each with its change backwards.
fn examples(memory: &Memory, precedents: &[PastChange]) -> Vec<(Precedent, String)> {
    let mut recent: Vec<_> = precedents.iter().take(RECENT).filter(|past| past.files.len() == 1).collect();
    recent.sort_by_key(|past| Reverse(past.weight()));
    let told = |past: &&PastChange| Precedent::of(memory, past, &past.files[0].footprint.path, None);
    let holds = |past: &&PastChange| {
        let footprint = &past.files[0].footprint;
        memory
            .text(&footprint.path)
            .is_some_and(|text| FileLines::new(&footprint.path, &text).still_has(footprint))
    };
    let mut best: Vec<_> =
        recent.into_iter().filter(holds).take(RECENT / 10).filter_map(|past| told(&past)).collect();
    best.sort_by_key(|precedent| (precedent.grade, precedent.reason.is_empty()));
    let backwards = |precedent: Precedent| {
        let changes = memory.objects.file_changes(&memory.objects.commit(precedent.commit)?)?;
        let mut change = changes.into_iter().find(|change| precedent.path == change.path.as_str())?;
        std::mem::swap(&mut change.old, &mut change.new);
        Some((precedent, change.unified()))
    };
    best.into_iter().filter_map(backwards).take(ATTEMPTS).collect()
}

impl Insight<'_> {
    /// Counts the fixes and reverts of the history. With `scars.precedents=false` there are none.
    pub fn survey(&self) -> Result<Survey> {
        let (mut survey, examples) = self.repo.read(|memory| {
            let mut precedents =
                if self.repo.uses_precedents() { memory.all_precedents(|_| true)? } else { Vec::new() };
            // As in every list, a fix that was reverted does not count, and its copies count once.
            let mut stories = HashSet::new();
            let story = |past: &PastChange| Some(Precedent::in_full(memory, past, "")?.story(past));
            precedents.retain(|past| memory.stands(past) && story(past).is_some_and(|it| stories.insert(it)));
            let fixes: Vec<_> = precedents.iter().filter(|past| past.kind() == PrecedentKind::Fix).collect();
            let survey = Survey {
                sources: memory.sources(),
                reverts: precedents.len() - fixes.len(),
                fixes: fixes.len(),
                tested_fixes: fixes.iter().filter(|past| !past.tests.is_empty()).count(),
                often_fixed: hotspots(memory, &fixes),
                example: None,
            };
            Ok((survey, examples(memory, &precedents)))
        })?;
        for (precedent, diff) in examples {
            let objections = pass::judge(self.repo, &Subject::proposal(diff), table::GUARD)?.precedents;
            if objections.iter().any(|found| found.commit() == Some(precedent.commit)) {
                survey.example = Some(precedent);
                break;
            }
        }
        Ok(survey)
    }
}
