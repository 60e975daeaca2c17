//! Drafting scars from the fixes and reverts that a history already has.

use std::collections::HashSet;

use serde::Serialize;

use super::drafting::as_draft;
use super::{Records, fix};
use crate::Result;
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::Announcement;
use crate::analysis::precedent::announcement::{self, PrecedentKind};
use crate::analysis::precedent::lexicon::BUILT_IN;
use crate::analysis::precedent::{story, subject};
use crate::protocol::format::message;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::oid::Oid;
use crate::protocol::record::Severity;
use crate::repository::git::{Commit, Renames};
use crate::repository::memory::Memory;
use crate::repository::scar_store::HOW_TO_UNIGNORE;
use crate::repository::scar_store::{checked_text, path_for};
use crate::repository::sources::Sources;

/// The request for [`Records::harvest`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Harvest {
    /// How many of the latest commits to look at.
    pub max: usize,
    /// Only commits after this revision.
    pub since: Option<String>,
    /// Leaves out commits that change more files.
    pub max_files: usize,
    /// The least confidence, from 1 to 10.
    pub min_confidence: u32,
    /// Also takes fixes that came without a test.
    pub allow_untested: bool,
    /// At most this many drafts, which are the best.
    pub limit: Option<usize>,
    /// Writes nothing.
    pub dry_run: bool,
}

impl Default for Harvest {
    fn default() -> Self {
        Self {
            max: 1000,
            since: None,
            max_files: 5,
            min_confidence: 7,
            allow_untested: false,
            limit: None,
            dry_run: false,
        }
    }
}

/// The answer of [`Records::harvest`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Harvested {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many commits were looked at.
    pub scanned: usize,
    /// Fixes that have a scar file already.
    pub known: usize,
    /// Fixes that are too large, untested or below the confidence asked for.
    pub filtered: usize,
    /// The drafts, the best first.
    pub drafts: Vec<Candidate>,
    /// What is left for the user to do.
    pub warnings: Vec<String>,
}

/// A draft of a scar from a past commit.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Candidate {
    /// Its id.
    pub id: String,
    /// Its file.
    pub path: String,
    /// The commit.
    pub commit: Oid,
    /// `fix` or `revert`.
    pub kind: &'static str,
    /// How much evidence there is, from 1 to 10.
    pub confidence: u32,
    /// Whether the commit says why, in its message or in a comment. If not, the draft's lesson is only
    /// its title, and someone has to write one.
    pub has_lesson: bool,
    /// How bad the commit says that the bug was.
    pub severity: Severity,
    /// Its title.
    pub title: String,
    /// The files that it is anchored to.
    pub files: Vec<String>,
    #[serde(skip)]
    scar: ScarFile,
}

/// A precedent that makes the bar, before the costly work of drafting it.
struct Qualifying<'c> {
    past: &'c PastChange,
    said: Announcement,
    commit: Commit,
    confidence: u32,
    lesson: Option<String>,
    /// Whether the code is still as the commit left it.
    holds: bool,
}

impl Qualifying<'_> {
    fn is_revert(&self) -> bool {
        self.past.kind() == PrecedentKind::Revert
    }

    /// A draft is worth reading when it says why, about code that is still there. Evidence comes next.
    fn rank(&self) -> impl Ord + use<> {
        let trouble = self.lesson.as_deref().map_or(0, |lesson| BUILT_IN.trouble_in(lesson)).min(1);
        let mends = !subject::adds_feature(message::subject(&self.commit.message));
        std::cmp::Reverse((
            self.lesson.is_some(),
            mends,
            self.holds,
            self.lesson.as_deref().is_some_and(story::stands_alone),
            trouble,
            self.past.weight(),
            self.past.site.number,
        ))
    }

    /// A high severity closes gates, so it takes the commit's own word that things went badly wrong.
    fn severity(&self) -> Severity {
        if self.said.cites_advisory {
            Severity::Critical
        } else if subject::is_grave(message::subject(&self.commit.message)) {
            Severity::High
        } else if self.is_revert() || self.said.is_grave || !self.past.tests.is_empty() {
            Severity::Medium
        } else {
            Severity::Low
        }
    }

    /// What was tried: the subject of the reverted commit, or else what the revert calls it.
    fn approach(&self, memory: &Memory) -> String {
        let undone = memory.reverted_commit(self.past);
        let own = message::subject(&self.commit.message);
        let subject =
            undone.as_ref().map(|undone| message::subject(&undone.message)).or(own.split('"').nth(1));
        story::title(subject.unwrap_or(own)).replace('|', "/")
    }

    /// `None` if its code is gone, if it says nothing, or if it cannot be written down safely.
    fn draft(&self, memory: &Memory) -> Option<Candidate> {
        let mut scar = fix::describe(memory, &self.commit).ok()?;
        if !fix::keep_live_anchors(memory, &mut scar) {
            return None;
        }
        scar.lesson = self.lesson.clone().unwrap_or(scar.lesson);
        scar.severity = self.severity().to_string();
        // A test inside the fixed file cannot be laid over the code from before the fix.
        if !self.past.tests.iter().any(|test| memory.roles.of(test).is_test) {
            scar.verifier = Default::default();
        }
        if self.is_revert() {
            let approach = self.approach(memory);
            let bare_fact = format!("it was reverted in {}", self.commit.id.short());
            let reason = self.lesson.as_deref().map_or(bare_fact.as_str(), story::own_words);
            scar.title = format!("Reverted: {approach}");
            scar.lesson = format!("\"{approach}\" was tried and taken back: {reason}");
            scar.trailers.push(format!("Ruled-out: {approach} | {reason}"));
        }
        // A title such as "Bugfix for 1a2b3c4d" teaches nothing.
        if self.lesson.is_none() && story::only_points(&self.approach(memory)) {
            return None;
        }
        as_draft(&mut scar, &self.commit.id.to_string()[..6]);
        scar.baseline = memory.repo.baseline(memory, &scar);
        if scar.is_hostile() || checked_text(&scar).is_err() {
            return None;
        }
        Some(Candidate {
            id: scar.id.clone(),
            path: path_for(&scar),
            commit: self.commit.id,
            kind: self.past.kind().as_str(),
            confidence: self.confidence,
            has_lesson: self.lesson.is_some(),
            severity: self.severity(),
            title: scar.title.clone(),
            files: scar.anchors.files.clone(),
            scar,
        })
    }
}

fn still_holds(memory: &Memory, past: &PastChange) -> bool {
    past.files.iter().map(|file| &file.footprint).any(|footprint| {
        let has_it = |file: &String| {
            memory.text(file).is_some_and(|text| FileLines::new(file, &text).still_has(footprint))
        };
        memory.follow(&footprint.path, Some(past.site.number)).iter().any(has_it)
    })
}

impl Harvest {
    /// `None` if the precedent does not make the bar.
    fn qualifying<'c>(&self, memory: &Memory, past: &'c PastChange) -> Option<Qualifying<'c>> {
        const SMALL: u32 = 4;
        const TESTED: u32 = 3;
        const CITED: u32 = 3;
        let commit = memory.objects.commit(past.site.commit)?;
        let changes = memory.objects.changes(&commit).ok()?;
        let is_small = Renames::find(&memory.objects, &changes).paths(&changes).len() <= self.max_files;
        let said = past.announcement?;
        // A revert cites the commit that it undoes, and takes tests away rather than adding them.
        let (is_revert, is_tested) = (said.kind == PrecedentKind::Revert, !past.tests.is_empty());
        let cites = is_revert
            || said.cites_issue
            || said.names_culprit
            || announcement::mentions_ticket(&commit.message);
        let confidence = SMALL + TESTED * u32::from(is_tested) + CITED * u32::from(cites);
        if !is_small || confidence < self.min_confidence || !(is_tested || is_revert || self.allow_untested) {
            return None;
        }
        let comment = memory.added_comments(past).into_iter().next().map(|comment| comment.text);
        let commit =
            Commit { message: announcement::without_forge_subject(&commit.message).to_owned(), ..commit };
        let lesson = story::lesson(&commit.message, comment);
        Some(Qualifying { past, said, commit, confidence, lesson, holds: still_holds(memory, past) })
    }

    fn gather(&self, memory: &Memory, commits: &HashSet<Oid>) -> Result<Harvested> {
        let known: HashSet<_> = memory.summaries().filter_map(|(_, scar)| scar.fix).collect();
        let precedents = memory.all_precedents(|announced| commits.contains(&announced.site.commit))?;
        let mut report = Harvested {
            sources: memory.sources(),
            scanned: commits.len(),
            known: 0,
            filtered: 0,
            drafts: Vec::new(),
            warnings: Vec::new(),
        };
        let mut qualifying_fixes = Vec::new();
        for past in precedents.iter().filter(|past| memory.stands(past)) {
            if known.contains(&past.site.commit) {
                report.known += 1;
            } else if let Some(qualifying) = self.qualifying(memory, past) {
                qualifying_fixes.push(qualifying);
            } else {
                report.filtered += 1;
            }
        }
        qualifying_fixes.sort_by_cached_key(Qualifying::rank);
        // A fix that was picked onto another branch has two commits, and one lesson.
        let mut titles = HashSet::new();
        for qualifying in &qualifying_fixes {
            if self.limit.is_some_and(|limit| report.drafts.len() >= limit) {
                break;
            }
            match qualifying.draft(memory) {
                Some(draft)
                    if memory.exists(&draft.path)
                        || !titles.insert((draft.title.clone(), draft.files.clone())) =>
                {
                    report.known += 1
                }
                Some(draft) => report.drafts.push(draft),
                None => report.filtered += 1,
            }
        }
        Ok(report)
    }
}

impl Records<'_> {
    /// Drafts scar files from past fixes and reverts.
    pub fn harvest(&self, request: &Harvest) -> Result<Harvested> {
        let git = &self.repo.git;
        let since = request.since.as_ref().map(|since| git.resolve(since)).transpose()?;
        let commits =
            HashSet::from_iter(git.newest(git.head()?.as_slice(), since.as_slice(), request.max)?);
        let mut report = self.repo.read(|memory| request.gather(memory, &commits))?;
        if !report.drafts.is_empty() && self.repo.ignores_scar_files()? {
            report
                .warnings
                .push(format!("git ignores scar files, so no commit will have them; {HOW_TO_UNIGNORE}"));
        }
        for draft in report.drafts.iter().filter(|_| !request.dry_run) {
            self.repo.create_scar(&draft.scar)?;
        }
        Ok(report)
    }
}
