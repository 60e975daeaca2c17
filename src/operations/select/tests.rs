//! The tests that guard a change: those that came with the fixes behind its lines, that change with its
//! files, or that are named after them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::lines::SelectedLines;
use super::test_command::test_command;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::file_names;
use crate::protocol::path;
use crate::protocol::text::count;
use crate::protocol::trust::screen;
use crate::repository::index::schema::TESTS_NAMED;
use crate::repository::memory::Memory;
use crate::{Result, Shown};

const MOST_TESTS: usize = 3;
/// A change to more files than this wants the whole suite.
const MOST_FILES: usize = 30;
/// So many of a file's latest commits are looked at, and each counts for this much of the one after it.
const RECENT_COMMITS: usize = 60;
const PER_COMMIT: f32 = 0.96;
/// What a test gets for coming with a fix that wrote the changed lines, or those beside them, and for its name.
const OF_A_FIX: f32 = 1.5;
const OF_A_FIX_NEARBY: f32 = 0.7;
const OF_ITS_NAME: f32 = 1.5;
/// One change together, long ago, is chance.
const LEAST_SCORE: f32 = 0.2;

/// A test that is worth running for a change.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct GuardingTest {
    /// Its file.
    pub path: Shown,
    /// Why it is named.
    pub reason: Shown,
    /// The command that runs it. It is empty unless the project's runner is plain to see.
    pub command: Vec<Shown>,
}

#[derive(Default)]
struct Evidence {
    score: f32,
    fix: Option<String>,
    named_after: Option<String>,
    changes_together: usize,
}

impl Evidence {
    fn reason(&self) -> String {
        match self {
            Evidence { fix: Some(fix), .. } => format!("it came with the fix {fix}, at these lines"),
            Evidence { named_after: Some(file), .. } => {
                format!("it is named after {}", Shown::screened(file))
            }
            Evidence { changes_together, .. } => {
                format!("it changed with these files {}", count(*changes_together, "time"))
            }
        }
    }
}

struct Tally<'m> {
    memory: &'m Memory<'m>,
    tests: BTreeMap<String, Evidence>,
}

impl Tally<'_> {
    fn is_runnable(&self, file: &str) -> bool {
        self.memory.roles.of(file).is_runnable
    }

    /// Credits a test under the names that it has today.
    fn credit(&mut self, test: &str, since: Option<u32>, score: f32, note: impl Fn(&mut Evidence)) {
        for name in self.memory.follow(test, since) {
            let evidence = self.tests.entry(name).or_default();
            evidence.score += score;
            note(evidence);
        }
    }

    fn add_of_fixes(&mut self, changes: &[&FileChange]) -> Result<()> {
        let mut lines = SelectedLines::default();
        for change in changes {
            lines.add(
                &change.old_path,
                &change.old,
                change.hunks().iter().map(|hunk| hunk.old.start + 1..=hunk.old.end),
            );
        }
        let mut fixes = self
            .memory
            .precedents_in(&changes.iter().map(|change| change.old_path.as_str()).collect::<Vec<_>>())?;
        fixes.retain(|fix| !fix.tests.is_empty());
        fixes.sort_by_key(|fix| (fix.site.time, fix.site.commit));
        let authorship = lines.authorship(&fixes.iter().map(std::slice::from_ref).collect::<Vec<_>>());
        for (fix, authorship) in fixes.iter().zip(authorship).filter(|(_, authorship)| authorship.weight > 0)
        {
            let score = if authorship.lines > 0 { OF_A_FIX } else { OF_A_FIX_NEARBY };
            let tests: Vec<_> =
                fix.tests.iter().filter(|test| self.memory.roles.of(test).is_runnable).collect();
            for test in &tests {
                self.credit(test, Some(fix.site.number), score / tests.len() as f32, |it| {
                    it.fix = Some(fix.site.commit.short())
                });
            }
        }
        Ok(())
    }

    fn add_changed_with(&mut self, file: &str) {
        let mut weight = 1.0;
        for (commit, _) in self.memory.log_of(file, RECENT_COMMITS) {
            let tests: Vec<_> = commit.paths.iter().filter(|path| self.is_runnable(path)).collect();
            let sources = commit.paths.iter().filter(|path| self.memory.roles.of(path).is_source).count();
            for test in &tests {
                let score = weight / ((tests.len() * sources.max(1)) as f32).sqrt();
                self.credit(test, Some(commit.site.number), score, |it| it.changes_together += 1);
            }
            weight *= PER_COMMIT;
        }
    }

    fn add_named_after(&mut self, file: &str) {
        let mut named = self.memory.index.cache.list(&TESTS_NAMED, file_names::topic(file));
        named.sort();
        named.dedup();
        named.retain(|test| self.is_runnable(test) && self.memory.exists(test));
        // Of several, the one beside the file is its own.
        let is_beside = |test: &String| path::parent(test) == path::parent(file);
        if named.iter().any(is_beside) {
            named.retain(is_beside);
        }
        for test in &named {
            self.credit(test, None, OF_ITS_NAME / named.len() as f32, |it| {
                it.named_after = Some(path::file_name(file).to_owned())
            });
        }
    }

    fn describe(&self, test: &str, evidence: &Evidence) -> GuardingTest {
        let file = FileChange::new(test, String::new(), self.memory.text(test).unwrap_or_default());
        let command =
            if self.is_runnable(test) { test_command(self.memory, &[&file], &[]) } else { Vec::new() };
        let shown = Shown::passed;
        GuardingTest {
            path: shown(test),
            reason: shown(&evidence.reason()),
            command: command.iter().map(|word| shown(word)).collect(),
        }
    }
}

/// The few best, the best first.
pub fn guarding<'c>(
    memory: &Memory,
    changes: impl Iterator<Item = &'c FileChange>,
) -> Result<Vec<GuardingTest>> {
    let changes: Vec<_> = changes.filter(|change| memory.roles.of(&change.path).is_source).collect();
    if changes.len() > MOST_FILES || !memory.repo.uses_precedents() {
        log::debug!("no test is named for more than {MOST_FILES} sources, or without precedents");
        return Ok(Vec::new());
    }
    let mut tally = Tally { memory, tests: BTreeMap::new() };
    tally.add_of_fixes(&changes)?;
    for change in &changes {
        tally.add_changed_with(&change.old_path);
        tally.add_named_after(&change.path);
    }
    for (test, evidence) in &tally.tests {
        log::debug!(
            "{test} scores {:.2} of the {LEAST_SCORE} that it needs: {}",
            evidence.score,
            evidence.reason()
        );
    }
    let mut ranked: Vec<_> =
        tally.tests.iter().filter(|(_, evidence)| evidence.score >= LEAST_SCORE).collect();
    ranked.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    let present = ranked.into_iter().filter(|(test, _)| memory.exists(test) && !screen::is_hostile(test));
    Ok(present.take(MOST_TESTS).map(|(test, evidence)| tally.describe(test, evidence)).collect())
}
