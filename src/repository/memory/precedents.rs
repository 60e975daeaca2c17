//! The precedents of some files, as seen from HEAD.

use std::collections::{BTreeSet, HashMap};

use super::Memory;
use crate::analysis::code::footprint;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::{PrecedentKind, without_forge_subject};
use crate::analysis::precedent::comment::{self, AddedComment};
use crate::analysis::precedent::{Unfit, story};
use crate::analysis::shape::repair::Repair;
use crate::protocol::fold::{Ancestry, Chronicle, Revert, Site};
use crate::protocol::format::message;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::protocol::trust::screen;
use crate::repository::Repo;
use crate::repository::git::Commit;
use crate::repository::index::schema::{
    ANNOUNCED_AT, Announced, BORN_IN, COMMENTS, COMMIT_SUMMARY, CommitSummary, INVERSE_OF, RENAMED_FROM,
    SPLIT_FROM,
};
use crate::repository::index::{newest_first, taken_back};
use crate::{Error, Result, Shown};

/// The git setting that turns precedents off.
pub const PRECEDENTS_KEY: &str = "scars.precedents";

/// A longer subject is a whole message without its empty line.
const LONGEST_SUBJECT: usize = 2000;
/// How many reverts of reverts are followed to the subject that they quote.
const DEEPEST_QUOTE: usize = 8;

impl Repo {
    pub(crate) fn uses_precedents(&self) -> bool {
        self.git.config(PRECEDENTS_KEY).is_none() || self.git.config_flag(PRECEDENTS_KEY) != Some(false)
    }
}

impl Memory<'_> {
    /// A file's name, and those that it had before.
    pub fn names_of_file(&self, file: &str) -> BTreeSet<String> {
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

    fn verdicts(&self, commits: &[Announced]) -> Result<Vec<(Oid, Result<PastChange, Unfit>)>> {
        self.index
            .precedents(&self.objects, commits, &self.roles, &self.repo.observer)
            .ok_or(Error::Cancelled)
    }

    /// Those of these commits that turn out to be precedents, in their order.
    pub fn read_precedents(&self, commits: &[Announced]) -> Result<Vec<PastChange>> {
        let logged = |(commit, verdict): (Oid, Result<_, Unfit>)| {
            verdict.inspect_err(|unfit| log::debug!("{} is no precedent: {unfit}", commit.short())).ok()
        };
        Ok(self.verdicts(commits)?.into_iter().filter_map(logged).collect())
    }

    /// A commit of this history as a precedent, or a sentence that says why it is none.
    pub fn as_precedent(&self, commit: &Commit) -> Result<Result<PastChange, String>> {
        let none = |reason: String| format!("It is no fix or revert: {reason}.");
        let Some(announced) = self.index.number(commit.id).and_then(|number| self.index.announced(number))
        else {
            return Ok(Err(none(self.index.why_unannounced(commit, &self.objects.require_changes(commit)?))));
        };
        Ok(match self.verdicts(&[announced])?.pop() {
            Some((_, verdict)) => verdict.map_err(|unfit| none(unfit.to_string())),
            None => Err("Whether it is a fix cannot be told, as its change is not in this clone.".to_owned()),
        })
    }

    /// The precedents in these files, newest first.
    pub fn precedents_in(&self, files: &[&str]) -> Result<Vec<PastChange>> {
        self.some_precedents_in(files, |_| {})
    }

    /// The same, of the commits that `choose` leaves in the list before their changes are read.
    pub fn some_precedents_in(
        &self,
        files: &[&str],
        choose: impl FnOnce(&mut Vec<Announced>),
    ) -> Result<Vec<PastChange>> {
        if !self.repo.uses_precedents() {
            return Ok(Vec::new());
        }
        // For each commit, the name that each of the files had then, and the one that it has now.
        let mut names: HashMap<Oid, BTreeSet<(String, &str)>> = HashMap::new();
        let mut commits = Vec::new();
        for file in files {
            for name in self.names_of_file(file) {
                for announced in self.index.cache.list(&ANNOUNCED_AT, &name) {
                    if self.became(&name, announced.site.number, file) {
                        names.entry(announced.site.commit).or_default().insert((name.clone(), file));
                        commits.push(announced);
                    }
                }
            }
        }
        let mut commits = newest_first(commits);
        choose(&mut commits);
        let mut precedents = self.read_precedents(&commits)?;
        for past in &mut precedents {
            for file in &mut past.files {
                let own = names[&past.site.commit].iter().filter(|(then, _)| *then == file.footprint.path);
                file.names = own.map(|(_, now)| (*now).to_owned()).collect();
            }
        }
        precedents.retain(|past| past.files.iter().any(|file| !file.names.is_empty()));
        Ok(precedents)
    }

    /// Whether a commit is in this history, and the file that it knew by a name is now this one.
    pub(super) fn became(&self, name: &str, commit: u32, file: &str) -> bool {
        self.reachable.contains(commit)
            && (name == file || self.follow(name, Some(commit)).iter().any(|now| now == file))
    }

    /// The repairs of each of these commits, in their order.
    pub fn repairs(&self, commits: &[Oid]) -> Result<Vec<Vec<Repair>>> {
        let mut all =
            self.index.repairs(&self.objects, commits, &self.repo.observer).ok_or(Error::Cancelled)?;
        for repairs in &mut all {
            repairs.retain(|repair| self.roles.of(&repair.path).is_code);
        }
        Ok(all)
    }

    /// The files that this one was split off from, by their names then, each with the number of the commit that did it.
    pub fn splits_of(&self, file: &str) -> Vec<(u32, String)> {
        let mut splits = Vec::new();
        for name in self.names_of_file(file) {
            let births = self.index.cache.list(&BORN_IN, &name).into_iter();
            for (commit, number) in births.filter(|(_, number)| self.reachable.contains(*number)) {
                splits.extend(self.origins_of(commit, &name).into_iter().map(|origin| (number, origin)));
            }
        }
        splits
    }

    /// The precedents in the files that `file` was split off from, as far as they are older than that.
    pub fn inherited_precedents(&self, file: &str) -> Result<Vec<PastChange>> {
        let mut inherited = Vec::new();
        let splits = if self.repo.uses_precedents() { self.splits_of(file) } else { Vec::new() };
        for of_commit in splits.chunk_by(|a, b| a.0 == b.0) {
            let number = of_commit[0].0;
            let today: Vec<_> =
                of_commit.iter().flat_map(|(_, origin)| self.follow(origin, Some(number))).collect();
            let older = self.precedents_in(&today.iter().map(String::as_str).collect::<Vec<_>>())?;
            inherited.extend(older.into_iter().filter(|past| self.index.reaches(number, past.site.number)));
        }
        Ok(inherited)
    }

    /// The files from which a commit took lines for a new file.
    fn origins_of(&self, commit: Oid, born: &str) -> Vec<String> {
        let compute = || {
            let mut changes = self.objects.changes(&self.objects.commit(commit)?).ok()?;
            changes.retain(|change| self.index.roles.of(&change.path).is_source);
            Some(footprint::origins(&self.objects.texts_of(&changes)?, born))
        };
        self.index
            .cache
            .get_or(&SPLIT_FROM, [commit.as_ref(), born.as_bytes()].concat(), compute)
            .unwrap_or_default()
    }

    /// Every precedent that `wanted` accepts, newest first.
    pub fn all_precedents(&self, wanted: impl Fn(&Announced) -> bool) -> Result<Vec<PastChange>> {
        let mut commits = self.index.all_announced();
        commits.retain(|announced| self.reachable.contains(announced.site.number) && wanted(announced));
        self.read_precedents(&commits)
    }

    /// The precedents in the files that are or were in these places, newest first. Each file has those of
    /// today's names that are there.
    pub fn precedents_ever_in(&self, places: &[Pattern]) -> Result<Vec<PastChange>> {
        let names_there = |path: &str, site: Site| {
            let mut names = self.follow(path, Some(site.number));
            names.retain(|name| places.iter().any(|place| place.covers(name)));
            names
        };
        let may_be_there = |it: &Announced| {
            let paths = self.index.commit(it.site.number).map(|commit| commit.paths).unwrap_or_default();
            paths.is_empty() || paths.iter().any(|path| !names_there(path, it.site).is_empty())
        };
        let is_everywhere = places.iter().any(|place| place.as_str().is_empty());
        let mut all =
            self.all_precedents(|it| self.repo.uses_precedents() && (is_everywhere || may_be_there(it)))?;
        for past in &mut all {
            for file in &mut past.files {
                file.names = names_there(&file.footprint.path, past.site);
            }
        }
        all.sort_by_key(|past| std::cmp::Reverse((past.site.time, past.site.commit)));
        Ok(all)
    }

    /// The comments that a precedent wrote, the best reason first.
    pub fn added_comments(&self, past: &PastChange) -> Vec<AddedComment> {
        let read = || {
            let mut changes = self.objects.changes(&self.objects.commit(past.site.commit)?).ok()?;
            changes.retain(|change| self.index.roles.of(&change.path).is_source);
            Some(comment::added(&self.objects.texts_of(&changes)?, past.kind()))
        };
        let kept = past.announcement.and_then(|_| self.index.cache.get_or(&COMMENTS, past.site.commit, read));
        kept.unwrap_or_default()
    }

    /// Whether a commit has a blocked record. Its subject and its message then count as that record's text, and
    /// so do those of its revert, which quote them.
    pub fn has_blocked_record(&self, commit: Oid) -> bool {
        let is_blocked = |id: &str| self.entry(id).is_some_and(|entry| entry.grade == crate::Grade::Blocked);
        let has_one =
            |commit: Oid| self.declared_on(commit).iter().any(|declaration| is_blocked(&declaration.id));
        let quoted = |commit: &Oid| self.objects.reverted_by(&self.objects.commit(*commit)?).first().copied();
        self.has_records() && std::iter::successors(Some(commit), quoted).take(DEEPEST_QUOTE).any(has_one)
    }

    /// The first commit that a revert took back, unless its text is blocked.
    pub fn reverted_commit(&self, past: &PastChange) -> Option<Commit> {
        let revert =
            self.objects.commit(past.site.commit).filter(|_| past.kind() == PrecedentKind::Revert)?;
        let inverse_of = self.index.cache.list(&INVERSE_OF, revert.id);
        let target = self.objects.commit(*taken_back(&self.objects, &revert, true, &inverse_of).first()?)?;
        (!self.has_blocked_record(target.id) && !screen::is_hostile(&target.message)).then_some(target)
    }

    /// `None` if its commit cannot be read.
    pub fn commit_summary(&self, past: &PastChange) -> Option<CommitSummary> {
        let read = || {
            let commit = self.objects.commit(past.site.commit)?;
            let whole_subject = message::subject(without_forge_subject(&commit.message));
            let subject = Shown::passed(whole_subject).clipped(LONGEST_SUBJECT).into();
            let reason = story::reason(without_forge_subject(&commit.message)).unwrap_or_default();
            let author = commit.author.to_string();
            let prose = story::paragraphs(without_forge_subject(&commit.message)).join("\n\n");
            let is_hostile = screen::is_hostile(&format!("{whole_subject}\n{prose}\n{reason}\n{author}"))
                || message::read(&commit.message).blocks().iter().any(|block| block.is_hostile());
            Some(CommitSummary { author, subject, reason, is_hostile })
        };
        // Only a precedent's is worth keeping.
        if past.announcement.is_some() {
            self.index.cache.get_or(&COMMIT_SUMMARY, past.site.commit, read)
        } else {
            read()
        }
    }

    /// Whether a commit has not been taken back. The fold only believes a trusted author's revert, or an exact one. For
    /// a past fix it is enough that its code is taken back, as a revert often leaves the release notes.
    pub fn stands(&self, past: &PastChange) -> bool {
        let commit = past.site.commit;
        match self.revert(commit) {
            Revert::Alleged => {
                !self.reverts_of(commit).iter().any(|claim| self.takes_code_back(claim.revert, commit))
            }
            other => other != Revert::Yes,
        }
    }

    /// Whether a revert is in force here, and turns round most of a commit's lines.
    fn takes_code_back(&self, revert: Oid, target: Oid) -> bool {
        let read =
            |id| Some(self.with_footprints(&self.objects.commit(id).filter(|_| self.is_reachable(id))?));
        let (Some(undone), Some(done)) = (read(revert), read(target)) else { return false };
        let (mut lines, mut turned) = (0, 0);
        for own in done.files.iter().map(|file| &file.footprint) {
            let others = || undone.files.iter().map(|file| &file.footprint);
            let goes = footprint::distinctive(&own.added)
                .map(|line| others().any(|it| footprint::has(&it.removed, line)));
            let returns = footprint::distinctive(&own.removed)
                .map(|line| others().any(|it| footprint::has(&it.added, line)));
            for is_turned in goes.chain(returns) {
                (lines, turned) = (lines + 1, turned + usize::from(is_turned));
            }
        }
        // More than half is not enough: what is left of a fix that was partly reverted still needs its guard.
        lines > 0 && turned * 10 >= lines * 9 && self.stands(&undone)
    }
}
