//! Where else is a bug that was fixed?

mod fixes;
mod tree;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use self::fixes::{PastFix, Warrant};
use self::tree::{CodeTree, Reach};
use super::guard::{Confidence, Match, guards, lesson};
use crate::analysis::code::pattern::PatternPair;
use crate::analysis::code::role;
use crate::analysis::precedent::story;
use crate::analysis::twin::repair;
use crate::analysis::twin::unfixed::{self, Lookalike};
use crate::gate::Gates;
use crate::operations::select::precedent::Precedent;
use crate::protocol::format::message;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::protocol::record::Grade;
use crate::protocol::text::{clip, neutralise, one_line};
use crate::protocol::trust::screen::{self, withhold};
use crate::protocol::trust::secrets;
use crate::repository::comparison::Changes;
use crate::repository::memory::Memory;
use crate::repository::progress::Stage;
use crate::repository::sources::Sources;
use crate::repository::{Repo, parallel};
use crate::{Error, Result};

/// The scores from which a twin has medium confidence, and high.
const LIKELY: u32 = 45;
const PLAIN: u32 = 65;
/// What is left of a score if the fix no longer stands, or the twin is no part of the program.
const DOUBT: f32 = 0.75;
const LONGEST_EVIDENCE: usize = 160;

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

/// Code that still looks as some fixed code did before its fix. When the fix is
/// [blocked](Grade::Blocked), its texts are empty.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Twin {
    /// The file that lacks the fix.
    pub path: String,
    /// The line in it, counted from 1.
    pub line: usize,
    /// That line.
    pub evidence: String,
    /// How much speaks for it, from 0 to 100.
    pub score: u32,
    /// The same in a word.
    pub confidence: Confidence,
    /// The fix, unless it is only staged.
    pub commit: Option<Oid>,
    /// The fix's record, if it has one.
    pub record_id: Option<String>,
    /// The grade of that record. A fix without one is a claim at most.
    pub grade: Grade,
    /// The fix's subject line.
    pub subject: String,
    /// Why it was needed. It may be empty.
    pub reason: String,
    /// The file that has the fix: today, or else as of its commit.
    pub fixed_path: String,
    /// The line in that file.
    pub fixed_line: usize,
    /// That line, if the fix still stands.
    pub fixed_evidence: String,
}

/// The answer of [`Gates::scan`].
#[derive(Clone, Debug, Serialize)]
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
    pub twins: Vec<Twin>,
    /// The places that have a record's bad pattern. Outside its anchors, their confidence is low.
    pub patterns: Vec<Match>,
}

impl ScanReport {
    /// Whether anything was found with enough confidence.
    pub fn has_findings(&self) -> bool {
        let of_twins = self.twins.iter().map(|twin| twin.confidence);
        of_twins
            .chain(self.patterns.iter().map(|found| found.confidence))
            .any(|own| own >= self.min_confidence)
    }
}

fn shown_line(memory: &Memory, file: &str, line: usize) -> String {
    let source = memory.present.text(file).unwrap_or_default();
    let text = clip(source.lines().nth(line - 1).unwrap_or_default().trim(), LONGEST_EVIDENCE);
    neutralise(withhold(&secrets::redact(&text))).into_owned()
}

/// The grade, subject and reason of a fix.
fn story_of(memory: &Memory, fix: &PastFix) -> (Grade, String, String) {
    if let Warrant::Precedent(case) = &fix.warrant
        && let Some(precedent) = Precedent::of(memory, case, "", None)
    {
        return (precedent.grade, precedent.subject, precedent.reason);
    }
    let text =
        fix.commit.and_then(|id| memory.objects.commit(id)).map(|commit| commit.message).unwrap_or_default();
    let (grade, reason) = match &fix.warrant {
        Warrant::Record(entry) => (entry.grade, one_line(lesson(entry))),
        _ => (Grade::Claim, story::reason(&text).unwrap_or_default()),
    };
    let subject = secrets::redact(message::subject(&text));
    if grade == Grade::Blocked || screen::is_hostile(&[subject.as_str(), &reason].join("\n")) {
        return (Grade::Blocked, String::new(), String::new());
    }
    (grade, neutralise(&subject).into_owned(), neutralise(&reason).into_owned())
}

/// `None` for a lookalike that is no twin.
fn twin(memory: &Memory, tree: &CodeTree, fix: &PastFix, found: &Lookalike) -> Option<Twin> {
    let (path, home) = (&tree.files[found.file], &found.repair.path);
    let number = fix.commit.and_then(|commit| memory.index.number(commit));
    let is_at_home = memory.follow(home, number).contains(path) || home == path;
    // Where the fix itself has been taken out again, someone has decided that.
    let is_overtaken = found.mended_at.is_none() && !matches!(fix.warrant, Warrant::Asked);
    if (is_overtaken && is_at_home) || role::family(path) != role::family(home) {
        return None;
    }
    let doubt = if is_overtaken || !role::is_source(path) { DOUBT } else { 1.0 };
    let (grade, subject, reason) = story_of(memory, fix);
    let score = (100.0 * found.likelihood * fix.credit(&subject) * doubt) as u32;
    let (fixed_path, fixed_line) =
        found.mended_at.map_or((home, found.repair.new_line), |(file, line)| (&tree.files[file], line));
    let shown_path = |path: &str| neutralise(withhold(path)).into_owned();
    Some(Twin {
        path: shown_path(path),
        line: found.line,
        evidence: shown_line(memory, path, found.line),
        score,
        confidence: match score {
            PLAIN.. => Confidence::High,
            LIKELY.. => Confidence::Medium,
            _ => Confidence::Low,
        },
        commit: fix.commit,
        record_id: if let Warrant::Record(entry) = &fix.warrant { Some(entry.id.clone()) } else { None },
        grade,
        subject,
        reason,
        fixed_path: shown_path(fixed_path),
        fixed_line,
        fixed_evidence: found
            .mended_at
            .map(|_| shown_line(memory, fixed_path, fixed_line))
            .unwrap_or_default(),
    })
}

fn twins(memory: &Memory, fixes: &[PastFix], reach: Reach) -> Result<Vec<Twin>> {
    let repairs: Vec<_> = fixes.iter().map(|fix| fix.repairs.as_slice()).collect();
    let families: BTreeSet<_> =
        repairs.iter().copied().flatten().map(|repair| role::family(&repair.path)).collect();
    if families.is_empty() {
        return Ok(Vec::new());
    }
    let tree = CodeTree::read(memory, &families, reach)?;
    let (mut twins, mut done) = (Vec::new(), 0);
    let jobs: Vec<_> = (0..fixes.len()).collect();
    let search = |(): &(), job: usize| unfixed::lookalikes(&tree.corpus, repairs[job]);
    let is_finished = parallel::run(
        &jobs,
        || (),
        search,
        |job, found| {
            twins.extend(found.iter().filter_map(|found| twin(memory, &tree, &fixes[job], found)));
            done += 1;
            memory.repo.observer.allows_now_and_then(Stage::Scanning, done, fixes.len())
        },
    );
    if !is_finished {
        return Err(Error::Cancelled);
    }
    twins.sort_by_cached_key(|twin| (Reverse(twin.score), twin.path.clone(), twin.line, twin.commit));
    // A fix that was picked onto another branch has two commits, and one story.
    let mut told = HashSet::new();
    twins.retain(|twin| told.insert((twin.path.clone(), twin.line, twin.subject.clone())));
    Ok(twins)
}

fn bad_patterns(memory: &Memory) -> Result<Vec<Match>> {
    let mut matches = Vec::new();
    for entry in memory.all().iter().filter(|entry| guards(entry)) {
        for place in memory.present.bad_sightings(&PatternPair::of(&entry.block), |file| entry.names(file))? {
            let is_anchored =
                entry.scope.is_empty() || memory.applies(entry, &Pattern::literal(place.path.clone()));
            let confidence = if is_anchored { Confidence::High } else { Confidence::Low };
            let evidence = shown_line(memory, &place.path, place.line);
            matches.push(Match::of_pattern(entry, &place.path, place.line, &evidence, confidence));
        }
    }
    matches.sort_by_key(|found| Reverse(found.confidence));
    Ok(matches)
}

impl Repo {
    /// The likely twins of the staged change, in the code near it.
    pub(crate) fn twins_of_staged_fix(&self) -> Result<Vec<Twin>> {
        let repairs = repair::of(&self.compare(&Changes::Staged)?.contents()?.changes);
        let Some(home) = repairs.first().map(|repair| repair.path.clone()) else { return Ok(Vec::new()) };
        let fixes = [PastFix { commit: None, warrant: Warrant::Asked, repairs }];
        let mut twins = self.read(|memory| twins(memory, &fixes, Reach::Near(&home)))?;
        twins.retain(|twin| twin.confidence >= Confidence::Medium);
        Ok(twins)
    }
}

impl Gates<'_> {
    /// Searches the present tree for code that still looks as some fixed code did before its fix, in
    /// whatever names and layout, and for the records' bad patterns.
    pub fn scan(&self, scan: &Scan) -> Result<ScanReport> {
        let repo = self.repo;
        let min_confidence = repo.least_confidence(scan.min_confidence)?;
        let places = repo.patterns(&scan.paths)?;
        let is_asked_about = |file: &str| places.is_empty() || places.iter().any(|place| place.covers(file));
        let asked = scan.revision.as_ref().map(|revision| repo.git.resolve(revision)).transpose()?;
        repo.read(|memory| {
            let (fixes, mut patterns) = match asked {
                Some(commit) => (vec![fixes::one(memory, commit)?], Vec::new()),
                None => (fixes::all(memory)?, bad_patterns(memory)?),
            };
            let mut twins = twins(memory, &fixes, Reach::Everywhere)?;
            twins.retain(|twin| is_asked_about(&twin.path));
            patterns.retain(|found| found.path.as_deref().is_some_and(is_asked_about));
            let sources = Sources { unmatched: repo.unmatched(&places)?, ..memory.sources() };
            Ok(ScanReport { sources, fixes: fixes.len(), min_confidence, twins, patterns })
        })
    }
}
