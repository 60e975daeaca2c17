//! The precedents of some files, as seen from HEAD.

use std::collections::{BTreeMap, BTreeSet};

use super::Memory;
use crate::analysis::precedent::Lesson;
use crate::protocol::fold::{Chronicle, Revert};
use crate::repository::Repo;
use crate::repository::index::schema::{NOMINEES_AT, Nominee, RENAMED_FROM};
use crate::{Error, Result};

/// The git setting that turns precedents off.
pub const PRECEDENTS_KEY: &str = "scars.precedents";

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

    /// Every precedent that `wanted` accepts, newest first.
    pub fn all_cases(&self, wanted: impl Fn(&Nominee) -> bool) -> Result<Vec<Case>> {
        let mut nominees = self.index.all_nominees();
        nominees.retain(|nominee| self.reachable.contains(nominee.number) && wanted(nominee));
        let lessons = self.read_lessons(&nominees)?.into_iter();
        Ok(lessons.map(|(nominee, lesson)| Case { nominee, lesson, places: Vec::new() }).collect())
    }

    /// Whether a precedent still has something to say. A commit with a record speaks through that.
    pub fn speaks(&self, case: &Case) -> bool {
        self.declared_on(case.nominee.commit).is_empty() && self.revert(case.nominee.commit) != Revert::Yes
    }
}
