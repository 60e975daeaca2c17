//! A picked commit comes without its sequels: its revert, the commits that blame it, and the fixes of its lines.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::analysis::code::diff::FileChange;
use crate::analysis::code::footprint;
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::{self, Announcement, PrecedentKind};
use crate::analysis::precedent::identity::Identity;
use crate::gate::{Finding, Level, Rule};
use crate::operations::gate::case::Case;
use crate::operations::gate::sequels::{self, Places};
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
        (Some((pick, original)), _) => (pick.id, vec![pick.clone()], *original),
        (None, Some(span)) => {
            (span.tip, case.commits()?.iter().filter(|it| it.parents.len() < 2).cloned().collect(), None)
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
    let elsewhere = Elsewhere::since(&memory, tip, since)?;
    let named = named.and_then(|id| memory.objects.commit(id));
    let originals = elsewhere.originals_of(&picks, named.as_slice())?;
    let firsts = Vec::from_iter(originals.iter().filter_map(|copies| earliest(copies)));
    let (fixes_of_lines, mut findings) = (elsewhere.fixes_of_lines(&firsts)?, Vec::new());
    for (pick, originals) in picks.iter().zip(&originals) {
        let Some(picked) = earliest(originals) else {
            log::debug!("{} is a copy of no commit on another branch", pick.id.short());
            continue;
        };
        let missing = elsewhere.missing_sequels(picked, originals, &fixes_of_lines, &to_come)?;
        if missing.is_empty() {
            log::debug!("{} has no sequel that this branch lacks", picked.id.short());
        }
        findings.extend(missing);
    }
    Ok(findings)
}

fn earliest<'c>(copies: &[&'c Commit]) -> Option<&'c Commit> {
    copies.iter().copied().min_by_key(|commit| commit.time)
}

/// The other branches of this clone, as seen from one that takes commits of theirs.
struct Elsewhere<'m> {
    memory: &'m Memory<'m>,
    tip: Oid,
    /// Newest first, without merges.
    commits: Vec<Commit>,
    /// The merges of pull requests. One may be a fix where none of its commits says so.
    requests: Vec<Commit>,
    /// Those that revert others, each with those.
    reverts: OnceCell<HashMap<Oid, Vec<Oid>>>,
}

impl<'m> Elsewhere<'m> {
    /// What the other branches have had since a time, and `tip` lacks.
    fn since(memory: &'m Memory<'m>, tip: Oid, time: i64) -> Result<Self> {
        let ids = memory.repo.git.on_branches(&[tip], time, &[], MOST_COMMITS)?;
        let all = ids.into_iter().filter_map(|id| memory.objects.commit(id));
        let (commits, mut requests): (Vec<_>, Vec<_>) = all.partition(|commit| commit.parents.len() < 2);
        requests.retain(|merge| announcement::without_forge_subject(&merge.message) != merge.message);
        Ok(Self { memory, tip, commits, requests, reverts: OnceCell::new() })
    }

    fn reverts(&self) -> &HashMap<Oid, Vec<Oid>> {
        self.reverts.get_or_init(|| {
            let reverts = self.commits.iter().filter(|commit| commit.message.contains("evert"));
            reverts.map(|commit| (commit.id, self.memory.objects.reverted_by(commit))).collect()
        })
    }

    fn is_reverted(&self, commit: &Commit) -> bool {
        self.reverts().values().any(|reverted| reverted.contains(&commit.id))
    }

    /// For each pick, the commits that it is a copy of, after those that git has `named`. An attempt that was
    /// reverted and then made again is taken for the original only if it is named, by git or by the copy.
    fn originals_of<'a>(&'a self, picks: &[Commit], named: &'a [Commit]) -> Result<Vec<Vec<&'a Commit>>> {
        let objects = &self.memory.objects;
        let copies = Copies::among(objects, picks).of(&self.commits);
        let mut alike: HashMap<Oid, Vec<&Commit>> = HashMap::new();
        for commit in &self.commits {
            // A pick keeps its author, and comparing every commit's patch would take too long.
            let has_its_author =
                |pick: &Commit| pick.author_time == commit.author_time && pick.author == commit.author;
            let by_patch =
                || picks.iter().any(has_its_author).then(|| copies.find(commit, has_its_author))?;
            if let Some(pick) = copies.named(commit, |_| true).or_else(by_patch) {
                alike.entry(pick).or_default().push(commit);
            }
        }
        let mut all = Vec::new();
        for pick in picks {
            let (alike, origins) = (alike.remove(&pick.id).unwrap_or_default(), objects.origins(pick));
            let mut originals = Vec::from_iter(named);
            for commit in &alike {
                if origins.contains(&commit.id) || !self.was_made_again(commit, &alike)? {
                    originals.push(commit);
                }
            }
            all.push(originals);
        }
        Ok(all)
    }

    fn was_made_again(&self, attempt: &Commit, alike: &[&Commit]) -> Result<bool> {
        for other in alike.iter().filter(|other| other.id != attempt.id && self.is_reverted(attempt)) {
            if self.memory.repo.git.is_ancestor(attempt.id, other.id)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn sources(&self, commit: &Commit) -> Vec<FileChange> {
        self.memory.objects.texts_of(&sequels::sources(self.memory, commit)).unwrap_or_default()
    }

    /// The later fixes that replace lines which these commits wrote, as pairs of the commit and its fix.
    fn fixes_of_lines(&self, picked: &[&Commit]) -> Result<HashSet<(Oid, Oid)>> {
        let git = &self.memory.repo.git;
        let written = Vec::from_iter(picked.iter().map(|commit| footprint::of(&self.sources(commit))));
        let files = BTreeSet::from_iter(written.iter().flatten().map(|file| file.path.clone()));
        let places = Vec::from_iter(files.into_iter().map(Pattern::literal));
        let Some(first) = earliest(picked).filter(|_| !places.is_empty()) else { return Ok(HashSet::new()) };
        let nearby: HashSet<_> =
            git.on_branches(&[self.tip], first.time, &places, MOST_COMMITS)?.into_iter().collect();
        let may_be_fix = |it: &&Commit| nearby.contains(&it.id) && sequels::may_mend_lines(self.memory, it);
        let mut pairs = HashSet::new();
        for fix in self.commits.iter().chain(&self.requests).filter(may_be_fix) {
            let own = Vec::from_iter(self.sources(fix).iter().map(Places::of));
            for (commit, written) in picked.iter().zip(&written).filter(|(commit, _)| commit.id != fix.id) {
                let cites_it =
                    Identity::of(&commit.message).number.is_some_and(|it| sequels::cites_request(fix, it));
                if sequels::mends_lines(self.memory, &own, &Vec::from_iter(written), cites_it)
                    && git.is_ancestor(commit.id, fix.parents.first().copied().unwrap_or(fix.id))?
                {
                    pairs.insert((commit.id, fix.id));
                }
            }
        }
        Ok(pairs)
    }

    /// The sequels that this branch lacks, oldest first. `originals` are one change on one or more branches,
    /// `picked` is the earliest of them, and `to_come` are the commits that are about to be picked.
    fn missing_sequels(
        &self,
        picked: &Commit,
        originals: &[&Commit],
        fixes_of_lines: &HashSet<(Oid, Oid)>,
        to_come: &[Oid],
    ) -> Result<Vec<Finding>> {
        let (objects, git) = (&self.memory.objects, &self.memory.repo.git);
        let starts: Vec<_> = originals.iter().map(|commit| commit.id.to_string()[..7].to_owned()).collect();
        let names_it = |commit: &Commit| {
            let blames = starts.iter().any(|start| commit.message.contains(start));
            let is_original = |id: &Oid| originals.iter().any(|it| it.id == *id);
            self.reverts().get(&commit.id).is_some_and(|reverted| reverted.iter().any(is_original))
                || (blames && objects.culprits(commit).iter().any(|culprit| is_original(&culprit.id)))
        };
        let mends_lines = |commit: &Commit| fixes_of_lines.contains(&(picked.id, commit.id));
        let mut sequels =
            Vec::from_iter(self.commits.iter().rev().filter(|it| mends_lines(it) || names_it(it)));
        for merge in self.requests.iter().rev().filter(|merge| mends_lines(merge)) {
            let merged = git.newest(&[merge.id], &merge.parents[..1], MOST_COMMITS)?;
            sequels.extend(Some(merge).filter(|_| sequels.iter().all(|it| !merged.contains(&it.id))));
        }
        if sequels.is_empty() {
            return Ok(Vec::new());
        }
        // Of a sequel and its copies on other branches, the original is offered.
        sequels.sort_by_cached_key(|sequel| !objects.origins(sequel).is_empty());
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
                findings.extend(self.finding(picked, sequel, mends_lines(sequel)));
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
        // What another release branch has done may have a reason that only holds there.
        let branch = memory.or_gap(memory.repo.git.branch_of(sequel.id))?;
        let (picked, command) = (picked.id.short(), pick_command([sequel]));
        let advice = format!("It {verb} the picked {picked}, on {branch}. `{command}` takes it.");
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
