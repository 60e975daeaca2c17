//! A picked commit comes without its sequels: its revert, the commits that blame it, and the fixes of its lines.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::analysis::code::footprint::{self, Footprint};
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::{Announcement, PrecedentKind};
use crate::gate::{Finding, Level, Rule};
use crate::operations::gate::case::Case;
use crate::operations::gate::sequels;
use crate::protocol::fold::Site;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::repository::copies::{Copies, pick_command};
use crate::repository::declines::Declines;
use crate::repository::git::Commit;
use crate::repository::memory::{Memory, Viewpoint};
use crate::{Confidence, Precedent, Result};

/// The other branches are searched for this many of their newest commits.
const MOST_COMMITS: usize = 50_000;
/// A range with more commits than this is a release or an import, and no backport.
const MOST_PICKS: usize = 200;

/// The sequels on other branches that the change lacks, for those of its commits that are picks.
pub(super) fn of_picks(case: &Case) -> Result<Vec<Finding>> {
    let (tip, picks, named) = match (&case.subject.pick, case.span()) {
        (Some((pick, original)), _) => (pick.id, vec![pick], *original),
        (None, Some(span)) => {
            (span.tip, case.commits()?.iter().filter(|it| it.parents.len() < 2).collect(), None)
        }
        (None, None) => return Ok(Vec::new()),
    };
    if picks.len() > MOST_PICKS {
        log::debug!("more than {MOST_PICKS} commits are no backport, so no sequel is looked for");
        return Ok(Vec::new());
    }
    let since = picks.iter().map(|commit| commit.author_time).min();
    let Some(since) = since.filter(|_| case.repo.uses_precedents()) else { return Ok(Vec::new()) };
    let (memory, to_come) = (case.memories.at(Viewpoint::Commit(tip))?, case.repo.git.picks_to_come()?);
    let (elsewhere, mut findings) = (Elsewhere::since(&memory, tip, since)?, Vec::new());
    let named = named.and_then(|id| memory.objects.commit(id));
    for pick in picks {
        let originals = elsewhere.originals_of(pick, named.as_slice())?;
        let missing = elsewhere.missing_sequels(&originals, &to_come)?;
        match originals.first().filter(|_| missing.is_empty()) {
            Some(original) => log::debug!("{} has no sequel that this branch lacks", original.id.short()),
            None if missing.is_empty() => {
                log::debug!("{} is a copy of no commit on another branch", pick.id.short())
            }
            None => findings.extend(missing),
        }
    }
    Ok(findings)
}

/// The other branches of this clone, as seen from one that takes commits of theirs.
struct Elsewhere<'m> {
    memory: &'m Memory<'m>,
    tip: Oid,
    /// Newest first.
    commits: Vec<Commit>,
    reverted: OnceCell<HashSet<Oid>>,
}

impl<'m> Elsewhere<'m> {
    /// What the other branches have had since a time, and `tip` lacks.
    fn since(memory: &'m Memory<'m>, tip: Oid, time: i64) -> Result<Self> {
        let ids = memory.repo.git.on_branches(&[tip], time, &[], MOST_COMMITS)?;
        Ok(Self {
            memory,
            tip,
            commits: ids.into_iter().filter_map(|id| memory.objects.commit(id)).collect(),
            reverted: OnceCell::new(),
        })
    }

    fn is_reverted(&self, commit: &Commit) -> bool {
        let reverted = self.reverted.get_or_init(|| {
            let reverts = self.commits.iter().filter(|commit| commit.message.contains("evert"));
            reverts.flat_map(|commit| self.memory.objects.reverted_by(commit)).collect()
        });
        reverted.contains(&commit.id)
    }

    /// The commits that one is a copy of, after those that git has `named`. An attempt that was reverted
    /// and then made again is taken for the original only if it is named, by git or by the copy.
    fn originals_of<'a>(&'a self, copy: &Commit, named: &'a [Commit]) -> Result<Vec<&'a Commit>> {
        let objects = &self.memory.objects;
        let (copies, origins) =
            (Copies::among(objects, std::slice::from_ref(copy)).of(&self.commits), objects.origins(copy));
        // A pick keeps its author, and comparing every commit's patch would take too long.
        let is_original =
            |commit: &&Commit| match commit.author == copy.author && commit.author_time == copy.author_time {
                true => copies.include(commit),
                false => copies.named(commit, |_| true).is_some(),
            };
        let alike: Vec<_> = self.commits.iter().filter(is_original).collect();
        let mut originals = Vec::from_iter(named);
        for commit in &alike {
            if origins.contains(&commit.id) || !self.was_made_again(commit, &alike)? {
                originals.push(commit);
            }
        }
        Ok(originals)
    }

    fn was_made_again(&self, attempt: &Commit, alike: &[&Commit]) -> Result<bool> {
        for other in alike.iter().filter(|other| other.id != attempt.id && self.is_reverted(attempt)) {
            if self.memory.repo.git.is_ancestor(attempt.id, other.id)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn footprints(&self, commit: &Commit) -> Vec<Footprint> {
        let mut changes = self.memory.objects.changes(commit).unwrap_or_default();
        changes.retain(|change| self.memory.roles.of(&change.path).is_source);
        let texts =
            (changes.len() <= sequels::WIDEST).then(|| self.memory.objects.texts_of(&changes)).flatten();
        footprint::of(&texts.unwrap_or_default())
    }

    /// The later fixes that replace lines which a commit wrote.
    fn fixes_of_lines(&self, picked: &Commit) -> Result<HashSet<Oid>> {
        let (git, written) = (&self.memory.repo.git, self.footprints(picked));
        let places: Vec<_> = written.iter().map(|file| Pattern::literal(file.path.clone())).collect();
        if places.is_empty() {
            return Ok(HashSet::new());
        }
        let nearby: HashSet<_> = git
            .on_branches(&[self.tip, picked.id], picked.time, &places, MOST_COMMITS)?
            .into_iter()
            .collect();
        let is_fix = |commit: &&Commit| sequels::may_mend_lines(self.memory, commit);
        let replaces = |fix: Vec<Footprint>| {
            sequels::mends_lines(self.memory, &Vec::from_iter(&fix), &Vec::from_iter(&written))
        };
        let mut fixes = HashSet::new();
        for commit in self.commits.iter().filter(|commit| nearby.contains(&commit.id)).filter(is_fix) {
            if replaces(self.footprints(commit)) && git.is_ancestor(picked.id, commit.id)? {
                fixes.insert(commit.id);
            }
        }
        Ok(fixes)
    }

    /// The sequels that this branch lacks, oldest first. `originals` are one change on one or more branches,
    /// and `to_come` the commits that are about to be picked.
    fn missing_sequels(&self, originals: &[&Commit], to_come: &[Oid]) -> Result<Vec<Finding>> {
        let (objects, git) = (&self.memory.objects, &self.memory.repo.git);
        let Some(picked) = originals.iter().min_by_key(|commit| commit.time) else { return Ok(Vec::new()) };
        let starts: Vec<_> = originals.iter().map(|commit| commit.id.to_string()[..7].to_owned()).collect();
        let names_it = |commit: &Commit| {
            let may_name_it =
                starts.iter().any(|start| commit.message.contains(start)) || commit.message.contains("evert");
            may_name_it
                && objects
                    .culprits(commit)
                    .iter()
                    .any(|culprit| originals.iter().any(|it| it.id == culprit.id))
        };
        let of_lines = self.fixes_of_lines(picked)?;
        let sequels: Vec<_> = self
            .commits
            .iter()
            .rev()
            .filter(|commit| of_lines.contains(&commit.id) || names_it(commit))
            .collect();
        if sequels.is_empty() {
            return Ok(Vec::new());
        }
        let mut held = git.commits(objects, &[self.tip], &[picked.id])?;
        held.extend(to_come.iter().filter_map(|id| objects.commit(*id)));
        let (copies, mut told, mut findings) =
            (Copies::among(objects, &held).of(&self.commits), Copies::new(objects), Vec::new());
        let declines = Declines::of(self.memory)?;
        for sequel in sequels
            .into_iter()
            .filter(|it| !copies.include(it) && !self.is_reverted(it) && !to_come.contains(&it.id))
        {
            if !told.include(sequel) && !declines.of_any([sequel]).is_some_and(|it| it.counts) {
                findings.extend(self.finding(picked, sequel, of_lines.contains(&sequel.id)));
                told.add(sequel);
            }
        }
        Ok(findings)
    }

    fn finding(&self, picked: &Commit, sequel: &Commit, is_by_lines: bool) -> Option<Finding> {
        let (memory, is_revert) = (self.memory, !self.memory.objects.reverted_by(sequel).is_empty());
        let kind = if is_revert { PrecedentKind::Revert } else { PrecedentKind::Fix };
        let said =
            memory.index.conventions.announcement(&sequel.message).unwrap_or(Announcement::SILENT_REVERT);
        let site = Site { commit: sequel.id, time: sequel.time, number: 0 };
        let past = PastChange {
            announcement: Some(Announcement { kind, ..said }),
            ..PastChange::new(site, Vec::new())
        };
        let changes = memory.objects.changes(picked).ok()?;
        let file =
            changes.iter().find(|change| memory.roles.of(&change.path).is_source).or(changes.first())?;
        let precedent = Precedent::of(memory, &past, &file.path, None)?;
        let verb = if is_revert {
            "reverts"
        } else if is_by_lines {
            "fixes lines of"
        } else {
            "fixes"
        };
        let advice =
            format!("It {verb} the picked {}. `{}` takes it.", picked.id.short(), pick_command([sequel]));
        let confidence = if is_by_lines { Confidence::Medium } else { Confidence::High };
        let finding = Finding::new(Rule::Sequel, Level::Warning, Some(&precedent.path), 1).with(confidence);
        Some(finding.saying(&precedent.subject, &precedent.reason).advising(&advice).of_precedent(precedent))
    }
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::operations::gate::case::Subject;
    use crate::operations::gate::pass;
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::GUARD;

    #[test]
    fn a_pick_needs_what_later_mended_its_original() {
        let (first, mended) =
            (pay_with(CHECK), pay_with(&CHECK.replace("account_balance", "cleared_balance")));
        for (later, files, expected) in [
            ("Count what has cleared\n\nFixes: @\n", ("src/sums.py", "CLEARED = True\n"), "sequel"),
            ("Fix the balance", (PAY, &mended), "sequel"),
            ("Use the cleared balance", (PAY, &mended), ""),
            ("Fix the sums", ("src/sums.py", "CLEARED = True\n"), ""),
        ] {
            let history = History::new().commit("Refuse a payment beyond the balance", &[(PAY, &first)]);
            let later = later.replace('@', &history.tip().to_string());
            let copy = format!(
                "Refuse a payment beyond the balance\n\n(cherry picked from commit {})\n",
                history.tip()
            );
            let history = history.commit(&later, &[files]).commit_on(&[0], &copy, &[(PAY, &first)]);
            let repo = history.open(&[]);
            for (branch, tip) in
                [("refs/heads/later", history.commits[2]), ("refs/heads/main", history.tip())]
            {
                repo.git.advance(branch, |_| Ok(Some(tip))).unwrap();
            }
            let pick = repo.git.objects().commit(history.tip()).map(|commit| (commit, None));
            let found = pass::judge(&repo, &Subject { pick, ..Subject::default() }, GUARD).unwrap();
            assert_eq!(
                Vec::from_iter(found.precedents.iter().map(|it| it.rule.kind())).join(", "),
                expected,
                "{later}"
            );
        }
    }
}
