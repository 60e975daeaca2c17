//! Drafting scars from the fixes and reverts that a history already has.

use std::collections::HashSet;

use serde::Serialize;

use super::fix;
use crate::analysis::announcement::{cites_issue, may_be_fix};
use crate::analysis::code::{footprint, remarks, role};
use crate::protocol::format::message;
use crate::protocol::format::scar::ScarFile;
use crate::protocol::oid::Oid;
use crate::protocol::text::{clip, one_line};
use crate::repository::git::{Commit, Renames};
use crate::repository::memory::Memory;
use crate::repository::scar_store::{checked_text, path_for};
use crate::repository::sources::Sources;
use crate::write::Records;
use crate::write::drafting::as_draft;
use crate::{Error, Result, Stage};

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
            dry_run: false,
        }
    }
}

/// The answer of [`Records::harvest`].
#[derive(Clone, Debug, Serialize)]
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
    /// The drafts.
    pub drafts: Vec<Candidate>,
}

/// A draft of a scar from a past commit.
#[derive(Clone, Debug, Serialize)]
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
    /// Its title.
    pub title: String,
    /// The files that it is anchored to.
    pub files: Vec<String>,
    #[serde(skip)]
    scar: ScarFile,
}

/// Whether the commit changes what some code outside the tests does.
fn changes_behaviour(memory: &Memory, commit: &Commit) -> bool {
    let essence = |file: &str, source: &str| footprint::squeeze(&remarks::blank(file, source));
    let mut changes = memory.objects.file_changes(commit).into_iter().flatten();
    changes.any(|c| {
        role::is_code(&c.path)
            && !role::is_test(&c.path)
            && essence(&c.old_path, &c.old) != essence(&c.path, &c.new)
    })
}

impl Harvest {
    /// `None` if the commit does not make the bar.
    fn candidate(&self, memory: &Memory, commit: &Commit, undone: Option<Commit>) -> Option<Candidate> {
        let changes = memory.objects.changes(commit).ok()?;
        let paths = Renames::find(&memory.objects, &changes).paths(&changes);
        if paths.len() > self.max_files {
            return None;
        }
        let tested = paths.iter().any(|path| role::is_test(path)) || adds_inline_test(memory, commit);
        // A revert cites the commit that it undoes, and takes tests away rather than adding them.
        let confidence =
            2 + 3 * u32::from(cites_issue(&commit.message) || undone.is_some()) + 3 * u32::from(tested) + 2;
        let enough = confidence >= self.min_confidence && (tested || self.allow_untested || undone.is_some());
        if !enough || !changes_behaviour(memory, commit) {
            return None;
        }
        let mut scar = fix::describe(memory, commit).ok()?;
        if let Some(undone) = &undone {
            let approach = fix::title(message::subject(&undone.message)).replace('|', "/");
            let reason = fix::explanation(&commit.message)
                .first()
                .map_or(format!("it was reverted in {}", commit.id.short()), |text| {
                    clip(&one_line(text), 400).into_owned()
                });
            (scar.title, scar.lesson) = (
                format!("Reverted: {approach}"),
                format!("\"{approach}\" was tried and taken back: {reason}"),
            );
            scar.trailers.push(format!("Ruled-out: {approach} | {reason}"));
        }
        scar.anchors.files.retain(|file| memory.exists(file));
        as_draft(&mut scar, &commit.id.to_string()[..6]);
        scar.baseline = memory.repo.baseline(memory, &scar);
        if scar.anchors.files.is_empty() || scar.is_hostile() || checked_text(&scar).is_err() {
            return None;
        }
        let (id, path, title, files) =
            (scar.id.clone(), path_for(&scar), scar.title.clone(), scar.anchors.files.clone());
        Some(Candidate {
            id,
            path,
            commit: commit.id,
            kind: if undone.is_some() { "revert" } else { "fix" },
            confidence,
            title,
            files,
            scar,
        })
    }
}

/// Rust keeps tests in the file that they test.
fn adds_inline_test(memory: &Memory, commit: &Commit) -> bool {
    let tests = |source: &str| source.matches("#[test]").count();
    memory
        .objects
        .file_changes(commit)
        .into_iter()
        .flatten()
        .any(|change| tests(&change.new) > tests(&change.old))
}

impl Records<'_> {
    /// Drafts scar files from past fixes and reverts.
    pub fn harvest(&self, options: &Harvest) -> Result<Harvested> {
        let since = options.since.as_ref().map(|since| self.repo.git.resolve(since)).transpose()?;
        let commits =
            self.repo.git.newest(self.repo.git.head()?.as_slice(), since.as_slice(), options.max)?;
        let report = self.repo.read(|memory| {
            let files = memory.file_entries();
            let known: HashSet<_> =
                files.iter().filter_map(|entry| Some(entry.in_file()?.scar()?.fix_commit.clone())).collect();
            let mut report = Harvested {
                sources: memory.sources(),
                scanned: commits.len(),
                known: 0,
                filtered: 0,
                drafts: Vec::new(),
            };
            let mut reverted = HashSet::new();
            for (n, commit) in commits.iter().filter_map(|id| memory.objects.commit(*id)).enumerate() {
                if !self.repo.observer.allows(Stage::ReadingFixes, n + 1, Some(commits.len())) {
                    return Err(Error::Cancelled);
                }
                if commit.parents.len() != 1 {
                    continue;
                }
                let undone = memory
                    .objects
                    .reverted_by(&commit.message)
                    .first()
                    .and_then(|id| memory.objects.commit(*id));
                reverted.extend(undone.as_ref().map(|undone| undone.id));
                let restores = undone
                    .as_ref()
                    .is_some_and(|undone| message::reverted_commits(&undone.message).next().is_some());
                if reverted.contains(&commit.id)
                    || restores
                    || !(undone.is_some() || may_be_fix(&commit.message))
                {
                    continue;
                }
                let is_known = known.contains(&commit.id.to_string());
                match (!is_known).then(|| options.candidate(memory, &commit, undone)).flatten() {
                    Some(draft) if !memory.exists(&draft.path) => report.drafts.push(draft),
                    None if !is_known => report.filtered += 1,
                    _ => report.known += 1,
                }
            }
            Ok(report)
        })?;
        report
            .drafts
            .iter()
            .filter(|_| !options.dry_run)
            .try_for_each(|draft| self.repo.create_scar(&draft.scar).map(drop))?;
        Ok(report)
    }
}
