//! Where else is a bug that was fixed?

mod fixes;
mod tree;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use self::fixes::Fix;
use self::tree::{CodeTree, Reach};
use super::case::Case;
use super::finding::{least_confidence, quoted};
use super::rules::{guards, lesson, pattern};
use super::{Finding, FixedCode, Gates, Level, Rule, views};
use crate::analysis::code::file_names;
use crate::analysis::shape::repair;
use crate::analysis::shape::twins::{Lookalike, lookalikes};
use crate::repository::memory::Memory;
use crate::repository::parallel;
use crate::repository::progress::Stage;
use crate::repository::sources::Sources;
use crate::{Confidence, Error, Precedent, Result, Shown};

/// The scores from which a twin has medium confidence, and high.
const LIKELY: u32 = 45;
const PLAIN: u32 = 65;
/// What is left of a score if the fix no longer stands, or the twin is no part of the program.
const DOUBT: f32 = 0.75;

/// The question for [`Gates::scan`]. The default works from every record and every past fix.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scan {
    /// Work from this one commit, whatever its message says.
    pub revision: Option<String>,
    /// Report only on these files, directories or globs. None means all.
    pub paths: Vec<PathBuf>,
    /// The least confidence of a finding that counts, as for the guard.
    pub min_confidence: Option<Confidence>,
}

/// The answer of [`Gates::scan`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ScanReport {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many fixes were looked for.
    pub fixes: usize,
    /// The least confidence that counts.
    pub min_confidence: Confidence,
    /// The unfixed twins of any confidence, likeliest first.
    #[serde(serialize_with = "views::list::<views::Twin, _>")]
    #[cfg_attr(test, schemars(with = "Vec<views::Twin>"))]
    pub twins: Vec<Finding>,
    /// The places that have a record's bad pattern. Outside its anchors, their confidence is low.
    #[serde(serialize_with = "views::list::<views::Match, _>")]
    #[cfg_attr(test, schemars(with = "Vec<views::Match>"))]
    pub patterns: Vec<Finding>,
}

impl ScanReport {
    /// What was found with enough confidence.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.patterns.iter().chain(&self.twins).filter(|found| found.confidence >= self.min_confidence)
    }
}

fn line_of(memory: &Memory, file: &str, line: usize) -> Shown {
    quoted(memory.text(file).unwrap_or_default().lines().nth(line - 1).unwrap_or_default())
}

/// `None` for a lookalike that is no twin.
fn twin(memory: &Memory, tree: &CodeTree, fix: &Fix, found: &Lookalike) -> Option<Finding> {
    let (path, home) = (&tree.files[found.file], &found.repair.path);
    let number = fix.past.as_ref().and_then(|past| memory.index.number(past.site.commit));
    let is_at_home = memory.follow(home, number).contains(path) || home == path;
    // Where the fix itself has been taken out again, someone has decided that.
    let is_overtaken = found.fixed_at.is_none() && !fix.is_named_by_user();
    if (is_overtaken && is_at_home) || file_names::family(path) != file_names::family(home) {
        log::debug!(
            "{path}:{} is no twin of {home}: the fix was taken out there, or the language differs",
            found.line
        );
        return None;
    }
    let precedent = fix.past.as_ref().and_then(|past| Precedent::of(memory, past, home, None));
    let (subject, reason) =
        precedent.as_ref().map(|it| (it.subject.clone(), it.reason.clone())).unwrap_or_default();
    let doubt = if is_overtaken || !memory.roles.of(path).is_source { DOUBT } else { 1.0 };
    let score = (100.0 * found.likelihood * fix.credit(&subject) * doubt) as u32;
    log::debug!(
        "{path}:{} scores {score} as a twin of {home}: likeness {:.2}, credit {:.2}, doubt {doubt}",
        found.line,
        found.likelihood,
        fix.credit(&subject)
    );
    let (fixed_path, fixed_line) =
        found.fixed_at.map_or((home, found.repair.new_line), |(file, line)| (&tree.files[file], line));
    let fixed = FixedCode {
        path: Shown::screened(fixed_path),
        line: fixed_line,
        evidence: found.fixed_at.map(|_| line_of(memory, fixed_path, fixed_line)).unwrap_or_default(),
        score,
    };
    let finding = Finding {
        confidence: match score {
            PLAIN.. => Confidence::High,
            LIKELY.. => Confidence::Medium,
            _ => Confidence::Low,
        },
        evidence: line_of(memory, path, found.line),
        record: fix.record.as_ref().map(|entry| entry.publish()),
        precedent,
        fixed: Some(fixed),
        ..Finding::new(Rule::UnfixedTwin, Level::Warning, Some(path), found.line)
    };
    Some(finding.saying(&subject, fix.record.as_deref().map_or(&reason, lesson)))
}

fn twins(memory: &Memory, fixes: &[Fix], reach: Reach) -> Result<Vec<Finding>> {
    let repairs: Vec<_> = fixes.iter().map(|fix| fix.repairs.as_slice()).collect();
    let families: BTreeSet<_> =
        repairs.iter().copied().flatten().map(|repair| file_names::family(&repair.path)).collect();
    if families.is_empty() {
        return Ok(Vec::new());
    }
    let tree = CodeTree::read(memory, &families, reach)?;
    let (mut twins, mut done) = (Vec::new(), 0);
    let jobs: Vec<_> = (0..fixes.len()).collect();
    let search = |(): &(), job: usize| lookalikes(&tree.corpus, repairs[job]);
    let is_finished = parallel::run(&jobs, (), search, |job, found| {
        twins.extend(found.iter().filter_map(|found| twin(memory, &tree, &fixes[job], found)));
        done += 1;
        memory.repo.observer.allows_now_and_then(Stage::Scanning, done, fixes.len())
    });
    if !is_finished {
        return Err(Error::Cancelled);
    }
    let score = |twin: &Finding| twin.fixed.as_ref().map(|fixed| fixed.score);
    twins.sort_by_cached_key(|twin| (Reverse(score(twin)), twin.file.clone(), twin.line, twin.commit()));
    // A fix that was picked onto another branch has two commits, and one story.
    let mut told = HashSet::new();
    twins.retain(|twin| told.insert((twin.file.clone(), twin.line, twin.against.clone())));
    Ok(twins)
}

fn bad_patterns(memory: &Memory) -> Result<Vec<Finding>> {
    let entries = memory.all();
    let mut findings = pattern::in_tree(
        memory,
        &entries.iter().map(|it| &**it).filter(|it| guards(it)).collect::<Vec<_>>(),
    )?;
    findings.sort_by_key(|found| Reverse(found.confidence));
    Ok(findings)
}

/// The likely twins of a change that is taken for a fix, in the code near it.
pub(super) fn twins_of_change(case: &Case) -> Result<Vec<Finding>> {
    let changes: Vec<_> = case.own_diff()?.change.texts().cloned().collect();
    let repairs = repair::of(&changes, &case.memory()?.roles);
    let Some(home) = repairs.first().map(|repair| repair.path.clone()) else { return Ok(Vec::new()) };
    let mut twins =
        twins(&*case.memory()?, &[Fix { past: None, record: None, repairs }], Reach::Near(&home))?;
    twins.retain(|twin| twin.confidence >= Confidence::Medium);
    Ok(twins)
}

impl Gates<'_> {
    /// Searches the present tree for code that still looks as some fixed code did before its fix, in
    /// whatever names and layout, and for the records' bad patterns.
    pub fn scan(&self, scan: &Scan) -> Result<ScanReport> {
        let repo = self.repo;
        let min_confidence = least_confidence(&repo.git, scan.min_confidence);
        let places = repo.patterns(&scan.paths)?;
        let is_asked_about = |file: &str| places.is_empty() || places.iter().any(|place| place.covers(file));
        let asked = scan.revision.as_ref().map(|revision| repo.git.resolve(revision)).transpose()?;
        repo.read(|memory| {
            let (fixes, mut patterns) = match asked {
                Some(commit) => (vec![fixes::one(memory, commit)?], Vec::new()),
                None => (fixes::all(memory)?, bad_patterns(memory)?),
            };
            let mut twins = twins(memory, &fixes, Reach::Everywhere)?;
            twins.retain(|twin| twin.file.as_deref().is_some_and(is_asked_about));
            patterns.retain(|found| found.file.as_deref().is_some_and(is_asked_about));
            let sources = Sources { unmatched: repo.unmatched(&places)?, ..memory.sources() };
            Ok(ScanReport { sources, fixes: fixes.len(), min_confidence, twins, patterns })
        })
    }
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::Group;

    #[test]
    fn a_twin_is_code_that_looks_as_the_fixed_code_did() {
        let body = "    for item in order.items:\n        ledger.reserve(item.stock_code, item.quantity)\n";
        let (before, after) =
            (pay_with(body), pay_with(&body.replace("item.quantity", "item.quantity_left()")));
        for (other, expected) in [(&before, "unfixed_twin"), (&after, ""), (&pay_with(CHECK), "")] {
            let history = History::new().commit("Reserve", &[(PAY, &before), ("src/refund.py", other)]);
            assert_eq!(history.judge_work(&[(PAY, &after)], &[Group::Twin]), expected, "{other}");
        }
    }
}
