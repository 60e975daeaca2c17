//! The tests that guard a change: those that came with the fixes behind its lines, that are named after its
//! files, or that keep changing with them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::lines::SelectedLines;
use super::test_command::test_command;
use crate::analysis::code::diff::{FileChange, Hunk};
use crate::analysis::code::file_names;
use crate::analysis::code::products::MANIFESTS;
use crate::analysis::words::shell::command_line;
use crate::protocol::digest::languages::Language;
use crate::protocol::path;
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
/// Without a fix or a name, a test has to have changed with a file this often, and in this share of the file's
/// commits that changed any test.
const FEWEST_TIMES: usize = 3;
const LEAST_SHARE: f32 = 0.15;
/// A commit of more sources than this sweeps through tests too.
const MOST_SOURCES_TOGETHER: usize = 12;
/// An agent is held up if a test of a fix or of a name has this score, or this share of all tests' scores.
const STRONG_SCORE: f32 = 2.5;
const STRONG_SHARE: f32 = 0.45;

/// A test that is worth running for a change.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct GuardingTest {
    /// Its file.
    pub path: Shown,
    /// Why it is named.
    pub reason: Shown,
    /// The command that runs it from the root. It is empty unless the nearest manifest makes it certain.
    pub command: Vec<Shown>,
    /// The way to the root from the folder that was asked in, such as `../..`. It is empty at the root.
    #[serde(skip)]
    way_to_root: String,
    /// Whether it came with a fix of the changed lines, or is named after a changed file.
    #[serde(skip)]
    is_its_own: bool,
    #[serde(skip)]
    is_strong: bool,
}

impl GuardingTest {
    /// Its command as a shell takes it in the folder that was asked in. It may be empty.
    pub fn command_line(&self) -> String {
        match command_line(&self.command) {
            line if line.is_empty() || self.way_to_root.is_empty() => line,
            line => format!("(cd {} && {line})", self.way_to_root),
        }
    }
}

/// In how many of a file's latest commits with a test this one changed.
#[derive(Clone, Copy, Default)]
struct Together {
    times: usize,
    of: usize,
}

impl Together {
    fn share(self) -> f32 {
        self.times as f32 / self.of.max(1) as f32
    }
}

#[derive(Default)]
struct Evidence {
    score: f32,
    /// The fix that wrote some of the changed lines, and came with it.
    fix: Option<String>,
    named_after: Option<String>,
    together: Together,
}

impl Evidence {
    /// `None` if it is too weak to name the test.
    fn reason(&self) -> Option<String> {
        let Together { times, of } = self.together;
        match self {
            Evidence { fix: Some(fix), .. } => Some(format!("it came with the fix {fix}, in this code")),
            Evidence { named_after: Some(file), .. } => {
                Some(format!("it is named after {}", Shown::screened(file)))
            }
            _ => (times >= FEWEST_TIMES && self.together.share() >= LEAST_SHARE)
                .then(|| format!("{times} of the last {of} tested changes to this code changed it too")),
        }
    }
}

struct Tally<'m> {
    memory: &'m Memory<'m>,
    tests: BTreeMap<String, Evidence>,
}

impl Tally<'_> {
    fn may_be_run(&self, file: &str) -> bool {
        self.memory.roles.of(file).is_runnable
    }

    /// Credits a test under the names that it has today.
    fn credit(
        &mut self,
        test: &str,
        since: Option<u32>,
        score: f32,
        mut note: impl FnMut(&str, &mut Evidence),
    ) {
        for name in self.memory.follow(test, since) {
            let evidence = self.tests.entry(name.clone()).or_default();
            evidence.score += score;
            note(&name, evidence);
        }
    }

    fn add_of_fixes(&mut self, changes: &[(&FileChange, Vec<Hunk>)]) -> Result<()> {
        let mut lines = SelectedLines::default();
        for (change, hunks) in changes {
            // New lines go into the code on either side of them.
            let touched = |Hunk { old, .. }: &Hunk| {
                if old.is_empty() { old.start..=old.end + 1 } else { old.start + 1..=old.end }
            };
            lines.add(&change.old_path, &change.old, hunks.iter().map(touched));
        }
        let files: Vec<_> = changes.iter().map(|(change, _)| change.old_path.as_str()).collect();
        let mut fixes = self.memory.precedents_in(&files)?;
        fixes.retain(|fix| !fix.tests.is_empty());
        fixes.sort_by_key(|fix| (fix.site.time, fix.site.commit));
        let authorship = lines.authorship(&fixes.iter().map(std::slice::from_ref).collect::<Vec<_>>());
        for (fix, authorship) in fixes.iter().zip(authorship).filter(|(_, authorship)| authorship.weight > 0)
        {
            let score = if authorship.lines > 0 { OF_A_FIX } else { OF_A_FIX_NEARBY };
            let tests: Vec<_> = fix.tests.iter().filter(|test| self.may_be_run(test)).collect();
            for test in &tests {
                self.credit(test, Some(fix.site.number), score / tests.len() as f32, |_, it| {
                    it.fix = (authorship.lines > 0).then(|| fix.site.commit.short()).or(it.fix.take());
                });
            }
        }
        Ok(())
    }

    fn add_changed_with(&mut self, file: &str) {
        let (mut weight, mut tested, mut times) = (1.0, 0, BTreeMap::<String, usize>::new());
        for (commit, _) in self.memory.log_of(file, RECENT_COMMITS) {
            let tests: Vec<_> = commit.paths.iter().filter(|path| self.may_be_run(path)).collect();
            let sources = commit.paths.iter().filter(|path| self.memory.roles.of(path).is_source).count();
            if sources > MOST_SOURCES_TOGETHER {
                continue;
            }
            tested += usize::from(!tests.is_empty());
            for test in &tests {
                let score = weight / ((tests.len() * sources.max(1)) as f32).sqrt();
                self.credit(test, Some(commit.site.number), score, |name, _| {
                    *times.entry(name.into()).or_default() += 1
                });
            }
            weight *= PER_COMMIT;
        }
        for (test, times) in times {
            let (known, own) =
                (&mut self.tests.entry(test).or_default().together, Together { times, of: tested });
            if times * times * known.of.max(1) > known.times * known.times * tested {
                *known = own;
            }
        }
    }

    /// Whether a test with a file's name may be that file's: it is in its package, or has changed with it.
    fn may_be_of(&self, test: &str, file: &str) -> bool {
        // In Go each folder is a package.
        let is_package = |folder: &&str| {
            test.ends_with(".go")
                || MANIFESTS.iter().any(|name| self.memory.exists(&path::join(folder, name)))
        };
        let package = path::ancestors(test).skip(1).find(is_package).unwrap_or_default();
        let is_in_other_language = Language::of(test)
            .zip(Language::of(file))
            .is_some_and(|(own, other)| own != Language::Shell && own.family() != other.family());
        (path::is_within(file, package) && !is_in_other_language)
            || self.tests.get(test).is_some_and(|it| it.together.times > 0)
    }

    fn add_named_after(&mut self, file: &str) {
        // `sync_mutex.rs` may be the test of `sync/mutex.rs`.
        let with_folder = format!("{}_{}", path::file_name(path::parent(file)), path::file_name(file));
        let of = |name: &str| self.memory.index.cache.list(&TESTS_NAMED, file_names::topic(name));
        let mut named = [of(file), of(&with_folder)].concat();
        named.sort();
        named.dedup();
        named.retain(|test| {
            self.may_be_run(test) && self.may_be_of(test, file) && self.memory.has_tests(test)
        });
        // Of several, the one beside the file is its own.
        let is_beside = |test: &String| path::parent(test) == path::parent(file);
        if named.iter().any(is_beside) {
            named.retain(is_beside);
        }
        for test in &named {
            self.credit(test, None, OF_ITS_NAME / named.len() as f32, |_, it| {
                it.named_after = Some(path::file_name(file).to_owned())
            });
        }
    }

    fn describe(&self, test: &str, evidence: &Evidence) -> Option<GuardingTest> {
        let reason =
            evidence.reason().filter(|_| self.memory.has_tests(test) && !screen::is_hostile(test))?;
        let file = FileChange::new(test, String::new(), self.memory.text(test)?);
        Some(GuardingTest {
            path: Shown::passed(test),
            reason: Shown::passed(&reason),
            command: test_command(self.memory, &[&file], &[])
                .iter()
                .map(|word| Shown::passed(word))
                .collect(),
            way_to_root: vec![
                "..";
                self.memory.repo.locate(".".as_ref()).map_or(0, |folder| path::ancestors(
                    &folder
                )
                .count()
                    - 1)
            ]
            .join("/"),
            is_its_own: evidence.fix.is_some() || evidence.named_after.is_some(),
            is_strong: evidence.score
                >= STRONG_SCORE.min(STRONG_SHARE * self.tests.values().map(|it| it.score).sum::<f32>()),
        })
    }
}

/// The few best, the best first. `counts` gives those hunks of a change that are in question.
pub fn guarding<'c>(
    memory: &Memory,
    changes: impl Iterator<Item = &'c FileChange>,
    counts: impl Fn(&FileChange) -> Vec<Hunk>,
) -> Result<Vec<GuardingTest>> {
    let changes: Vec<_> = changes.filter(|change| memory.roles.of(&change.path).is_source).collect();
    if changes.len() > MOST_FILES || !memory.repo.uses_precedents() {
        log::debug!("no test is named for more than {MOST_FILES} sources, or without precedents");
        return Ok(Vec::new());
    }
    let changes: Vec<_> =
        changes.into_iter().map(|it| (it, counts(it))).filter(|(_, hunks)| !hunks.is_empty()).collect();
    let mut tally = Tally { memory, tests: BTreeMap::new() };
    tally.add_of_fixes(&changes)?;
    for (change, _) in &changes {
        tally.add_changed_with(&change.old_path);
        tally.add_named_after(&change.path);
    }
    for (test, evidence) in &tally.tests {
        log::debug!(
            "{test} scores {:.2}: {}",
            evidence.score,
            evidence.reason().unwrap_or("too little to name it".into())
        );
    }
    let mut ranked = Vec::from_iter(&tally.tests);
    ranked.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    Ok(ranked
        .into_iter()
        .filter_map(|(test, evidence)| tally.describe(test, evidence))
        .take(MOST_TESTS)
        .collect())
}

/// Those of the tests that an agent is held up for before it finishes.
pub fn worth_waiting_for(mut tests: Vec<GuardingTest>) -> Vec<GuardingTest> {
    tests.retain(|test| test.is_its_own);
    if tests.iter().any(|test| test.is_strong) { tests } else { Vec::new() }
}
