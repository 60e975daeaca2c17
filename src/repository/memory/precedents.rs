//! The precedents of some files, as seen from HEAD.

use std::collections::{BTreeMap, BTreeSet};

use super::Memory;
use crate::analysis::code::{footprint, role};
use crate::analysis::precedent::{Lesson, story};
use crate::analysis::twin::repair::Repair;
use crate::protocol::fold::{Ancestry, Chronicle, Revert};
use crate::protocol::format::message;
use crate::protocol::oid::Oid;
use crate::protocol::text::clip;
use crate::protocol::trust::{screen, secrets};
use crate::repository::Repo;
use crate::repository::index::schema::{
    ACCOUNT, Account, BORN_IN, NOMINEES_AT, Nominee, RENAMED_FROM, SPLIT_FROM,
};
use crate::{Error, Result};

/// The git setting that turns precedents off.
pub const PRECEDENTS_KEY: &str = "scars.precedents";

const LONGEST_SUBJECT: usize = 160;

/// A precedent, before anything of its message has been read.
pub struct Case {
    pub nominee: Nominee,
    pub lesson: Lesson,
    /// For each stitch in a file that was asked about: its position in the lesson, and that file's.
    pub places: Vec<(usize, usize)>,
}

impl Repo {
    pub(crate) fn uses_precedents(&self) -> bool {
        self.git.config(PRECEDENTS_KEY).is_none() || self.git.config_flag(PRECEDENTS_KEY) != Some(false)
    }
}

impl Memory<'_> {
    /// A file's name, and those that it had before.
    fn names_of_file(&self, file: &str) -> BTreeSet<String> {
        let (mut names, mut open) = (BTreeSet::new(), vec![file.to_owned()]);
        while let Some(name) = open.pop() {
            if names.insert(name.clone()) {
                let renames = self.index.cache.list(&RENAMED_FROM, &name).into_iter();
                open.extend(
                    renames.filter(|(number, _)| self.reachable.contains(*number)).map(|(_, old)| old),
                );
            }
        }
        names
    }

    fn read_lessons(&self, nominees: &[Nominee]) -> Result<Vec<(Nominee, Lesson)>> {
        let mut lessons =
            self.index.lessons(&self.objects, nominees, &self.repo.observer).ok_or(Error::Cancelled)?;
        lessons.retain(|(_, lesson)| !lesson.stitches.is_empty());
        Ok(lessons)
    }

    /// The precedents in these files, newest first.
    pub fn cases_in(&self, files: &[&str]) -> Result<Vec<Case>> {
        if !self.repo.uses_precedents() {
            return Ok(Vec::new());
        }
        // By commit number: the nominee, and the name that each of the files had then.
        let mut found: BTreeMap<u32, (Nominee, Vec<(String, usize)>)> = BTreeMap::new();
        for (position, file) in files.iter().enumerate() {
            for name in self.names_of_file(file) {
                for nominee in self.index.cache.list(&NOMINEES_AT, &name) {
                    let leads_here = || {
                        name == *file
                            || self.follow(&name, Some(nominee.number)).iter().any(|now| now == file)
                    };
                    if self.reachable.contains(nominee.number) && leads_here() {
                        found
                            .entry(nominee.number)
                            .or_insert((nominee, Vec::new()))
                            .1
                            .push((name.clone(), position));
                    }
                }
            }
        }
        let nominees: Vec<_> = found.values().rev().map(|(nominee, _)| *nominee).collect();
        let case = |(nominee, lesson): (Nominee, Lesson)| {
            let stitch_in = |name: &String| lesson.stitches.iter().position(|stitch| stitch.path == *name);
            let names = found[&nominee.number].1.iter();
            let places: BTreeSet<_> =
                names.filter_map(|(name, file)| Some((stitch_in(name)?, *file))).collect();
            Case { nominee, places: places.into_iter().collect(), lesson }
        };
        Ok(self
            .read_lessons(&nominees)?
            .into_iter()
            .map(case)
            .filter(|case| !case.places.is_empty())
            .collect())
    }

    /// The repairs of each of these commits, in their order.
    pub fn repairs(&self, commits: &[Oid]) -> Result<Vec<Vec<Repair>>> {
        self.index.repairs(&self.objects, commits, &self.repo.observer).ok_or(Error::Cancelled)
    }

    /// The precedents in the files that `file` was split off from, as far as they are older than that.
    pub fn inherited_cases(&self, file: &str) -> Result<Vec<Case>> {
        let mut inherited = Vec::new();
        for name in self.names_of_file(file) {
            for (commit, number) in self.index.cache.list(&BORN_IN, &name) {
                if !self.repo.uses_precedents() || !self.reachable.contains(number) {
                    continue;
                }
                let origins = self.origins_of(commit, &name);
                let today: Vec<_> =
                    origins.iter().flat_map(|origin| self.follow(origin, Some(number))).collect();
                let cases = self.cases_in(&today.iter().map(String::as_str).collect::<Vec<_>>())?;
                inherited
                    .extend(cases.into_iter().filter(|case| self.index.reaches(number, case.nominee.number)));
            }
        }
        Ok(inherited)
    }

    /// The files from which a commit took lines for a new file.
    fn origins_of(&self, commit: Oid, born: &str) -> Vec<String> {
        let compute = || {
            let mut changes = self.objects.changes(&self.objects.commit(commit)?).ok()?;
            changes.retain(|change| role::is_source(&change.path));
            Some(footprint::origins(&self.objects.texts_of(&changes)?, born))
        };
        self.index
            .cache
            .get_or(&SPLIT_FROM, [commit.as_ref(), born.as_bytes()].concat(), compute)
            .unwrap_or_default()
    }

    /// Every precedent that `wanted` accepts, newest first.
    pub fn all_cases(&self, wanted: impl Fn(&Nominee) -> bool) -> Result<Vec<Case>> {
        let mut nominees = self.index.all_nominees();
        nominees.retain(|nominee| self.reachable.contains(nominee.number) && wanted(nominee));
        let lessons = self.read_lessons(&nominees)?.into_iter();
        Ok(lessons.map(|(nominee, lesson)| Case { nominee, lesson, places: Vec::new() }).collect())
    }

    /// `None` if its commit cannot be read.
    pub fn account(&self, case: &Case) -> Option<Account> {
        self.index.cache.get_or(&ACCOUNT, case.nominee.commit, || {
            let commit = self.objects.commit(case.nominee.commit)?;
            let subject =
                clip(&secrets::redact(message::subject(&commit.message)), LONGEST_SUBJECT).into_owned();
            let reason =
                story::reason(&commit.message).unwrap_or_else(|| secrets::redact(&case.lesson.remark));
            let is_hostile = screen::is_hostile(&format!("{subject}\n{reason}"));
            Some(Account { time: commit.time, subject, reason, is_hostile })
        })
    }

    /// Whether a precedent still has something to say. A commit with a record speaks through that.
    pub fn speaks(&self, case: &Case) -> bool {
        self.declared_on(case.nominee.commit).is_empty() && self.revert(case.nominee.commit) != Revert::Yes
    }
}
