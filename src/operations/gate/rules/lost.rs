//! A merge, a pick or a rebase loses a fix or a record's change that one of its sides had.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{guards, undoing};
use crate::analysis::code::conflict::{self, Half};
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::footprint::Line;
use crate::analysis::code::source_lines;
use crate::analysis::past::PastChange;
use crate::analysis::undoing::{Change, OtherVersions};
use crate::gate::{Finding, Rule};
use crate::operations::gate::case::Case;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::repository::comparison::Comparison;
use crate::repository::copies::Copies;
use crate::repository::git::{ChangedFile, Git, Side};
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::merges::Merge;
use crate::repository::snapshot::Snapshot;
use crate::{Repo, Result};

/// The distinctive lines of each version of a file. Versions share most lines, so each is read once.
fn lines_of(file: &str, versions: &[String]) -> Vec<HashSet<Line>> {
    let (mut known, mut all) = (HashMap::new(), Vec::<HashSet<Line>>::new());
    for text in versions {
        let same = versions.iter().position(|other| other == text).and_then(|first| all.get(first)).cloned();
        all.push(same.unwrap_or_else(|| {
            let lines = source_lines::read(file, text).into_iter();
            let hashes = lines.filter_map(|line| *known.entry(line).or_insert_with_key(Line::of));
            hashes.filter(|line| line.distinctive).collect()
        }));
    }
    all
}

/// One side of a merge, held against the result.
struct MergedSide<'a> {
    repo: &'a Repo,
    tip: Oid,
    others: Vec<Oid>,
    half: Half,
    changes: Vec<FileChange>,
    /// The files that still have conflict markers. They are read as if the other side were taken.
    unsettled: HashSet<String>,
    versions: OtherVersions,
}

/// What the change's merges have lost for good, and what one that has stopped would lose as it stands.
pub(super) fn in_merges(case: &Case) -> Result<Vec<Finding>> {
    let (git, after) = (&case.repo.git, case.comparison.map(|comparison| &comparison.after));
    let commits: Vec<_> = case.commits()?.iter().filter(|commit| commit.parents.len() > 1).cloned().collect();
    let mut findings = Vec::new();
    for (commit, merge) in commits.iter().zip(git.merges_in(&commits)?) {
        let lost = merge.map(|merge| lost_in(case, &merge, after)).transpose()?.unwrap_or_default();
        findings.extend(lost.into_iter().map(|finding| Finding { merge: Some(commit.id), ..finding }));
    }
    // At a commit, a pick's conflicts are left to the hook that follows.
    let may_be_open = !case.is_committed() && (!case.subject.is_at_commit || git.has_file("MERGE_HEAD"));
    let open = after.filter(|_| may_be_open).map(|after| git.open_merge(after.side)).transpose()?.flatten();
    for merge in open.iter().chain(&case.subject.merges) {
        findings.extend(lost_in(case, merge, None)?);
    }
    Ok(findings)
}

fn tree_of(git: &Git, commit: Oid) -> Result<Oid> {
    Ok(git.objects().require(commit)?.tree)
}

fn files_at(repo: &Repo, commit: Oid) -> Result<Snapshot<'_>> {
    Ok(repo.snapshot(Side::Tree(tree_of(&repo.git, commit)?)))
}

fn paths_changed(git: &Git, commit: Oid, tree: Oid) -> Result<HashSet<String>> {
    let changes = git.objects().diff(Some(tree_of(git, commit)?), Some(tree));
    Ok(changes.map_err(|id| git.objects().failure(id))?.into_iter().map(|change| change.path).collect())
}

/// Whether a result has these files just as a side does.
fn keeps_whole(git: &Git, side: Oid, files: &HashSet<String>, result: Side) -> Result<bool> {
    let Side::Tree(result) = result else { return Ok(false) };
    Ok(paths_changed(git, side, result)?.is_disjoint(files))
}

/// Vendored and generated files are often most of a merge. They have no precedents, so only a record makes one count.
fn leave_out_derived(case: &Case, side: Oid, files: &mut Vec<ChangedFile>) -> Result<()> {
    let present = case.memory()?;
    let is_derived = |file: &ChangedFile| present.roles.of(&file.old_path).is_derived;
    if files.iter().any(is_derived) {
        let memory = case.memories.at(Viewpoint::Commit(side))?;
        files.retain(|file| {
            !is_derived(file) || !memory.at(&[Pattern::literal(file.old_path.clone())]).is_empty()
        });
    }
    Ok(())
}

/// What the merge loses of each side. With `later`, nothing is lost that those files have again.
fn lost_in(case: &Case, merge: &Merge, later: Option<&Snapshot>) -> Result<Vec<Finding>> {
    let repo = case.repo;
    let Merge { sides, base, result, is_of_branches } = merge;
    let work_of = |side: &Oid| paths_changed(&repo.git, *base, tree_of(&repo.git, *side)?);
    let worked_on = sides.iter().map(work_of).collect::<Result<Vec<_>>>()?;
    let is_contested = |file: &String| worked_on.iter().filter(|files| files.contains(file)).count() > 1;
    if !is_of_branches && !worked_on[1].iter().any(is_contested) {
        log::debug!("the commits that were replayed on {} share no file with it", sides[0].short());
        return Ok(Vec::new());
    }
    let is_kept =
        sides.iter().zip(&worked_on).map(|(side, files)| keeps_whole(&repo.git, *side, files, *result));
    if !is_kept.collect::<Result<Vec<_>>>()?.contains(&false) {
        log::debug!("the merge into {} has each side's files as that side had them", sides[0].short());
        return Ok(Vec::new());
    }
    let diffs =
        sides.iter().map(|side| repo.git.changed_files(Some(*side), *result)).collect::<Result<Vec<_>>>()?;
    let differing: Vec<HashSet<_>> =
        diffs.iter().map(|diff| diff.iter().map(|file| &file.path).collect()).collect();
    let mut findings = Vec::new();
    for (position, tip) in sides.iter().enumerate() {
        let is_at_risk = |file: &ChangedFile| {
            worked_on[position].contains(&file.old_path) && (*is_of_branches || is_contested(&file.old_path))
        };
        // Lines can only have moved to a file that is like no side's.
        let is_blended = |file: &ChangedFile| differing.iter().all(|files| files.contains(&file.path));
        let mut files = diffs[position].clone();
        files.retain(|file| is_at_risk(file) || (*is_of_branches && is_blended(file)));
        leave_out_derived(case, *tip, &mut files)?;
        let mut side = MergedSide {
            repo,
            tip: *tip,
            others: sides.iter().copied().filter(|side| side != tip).collect(),
            half: if position == 0 { Half::Ours } else { Half::Theirs },
            changes: Comparison { files, after: repo.snapshot(*result), span: None }.contents()?.changes,
            unsettled: HashSet::new(),
            versions: OtherVersions::default(),
        };
        if side.prepare(*base, later)? {
            let hidden = if *is_of_branches || position == 0 { side.others.clone() } else { vec![*base] };
            findings.extend(side.findings(case, &hidden)?);
        } else {
            log::debug!("the merge has every line of the side {}", tip.short());
        }
    }
    Ok(findings)
}

impl MergedSide<'_> {
    /// Reads the other versions of the files. Returns whether any of this side's work is missing from the result.
    fn prepare(&mut self, base: Oid, later: Option<&Snapshot>) -> Result<bool> {
        let base = files_at(self.repo, base)?;
        let others =
            self.others.iter().map(|other| files_at(self.repo, *other)).collect::<Result<Vec<_>>>()?;
        let other_half = if self.half == Half::Ours { Half::Theirs } else { Half::Ours };
        let mut is_any_missing = false;
        for change in &mut self.changes {
            if let Some(settled) = conflict::settled_for(other_half, &change.new) {
                change.new = settled;
                self.unsettled.insert(change.path.clone());
            }
            let mut texts = vec![change.old.clone(), change.new.clone()];
            for files in [&base].into_iter().chain(&others).chain(later) {
                texts.push(files.text(&change.path)?.or(files.text(&change.old_path)?).unwrap_or_default());
            }
            let lines = lines_of(&change.path, &texts);
            let [own, result, start, rest @ ..] = &lines[..] else { continue };
            is_any_missing |= own.difference(start).any(|line| !result.contains(line))
                || start.difference(own).any(|line| result.contains(line));
            let (of_others, of_later) = rest.split_at(others.len());
            self.versions.of_others.extend(of_others.iter().flatten());
            self.versions.safe.extend(start.iter().chain(of_later.iter().flatten()));
        }
        Ok(is_any_missing)
    }

    /// The findings for the commits of this side that `hidden` do not lead to.
    fn findings(&self, case: &Case, hidden: &[Oid]) -> Result<Vec<Finding>> {
        let (git, objects) = (&self.repo.git, self.repo.git.objects());
        let own: HashSet<_> = git.newest(&[self.tip], hidden, usize::MAX)?.into_iter().collect();
        let mut findings = self.judge(&*case.memories.at(Viewpoint::Commit(self.tip))?, &own)?;
        if !findings.is_empty() {
            // The other side may have the same fix under another id, or have reverted it.
            let theirs = git.commits(&objects, &self.others, &[self.tip])?;
            let ours = Vec::from_iter(own.iter().filter_map(|id| objects.commit(*id)));
            let copies = Copies::among(&objects, &theirs).of(&ours);
            let reverted: HashSet<_> = theirs.iter().flat_map(|commit| objects.reverted_by(commit)).collect();
            let is_known_there = |id: Oid| {
                reverted.contains(&id) || objects.commit(id).is_some_and(|commit| copies.include(&commit))
            };
            findings.retain(|found| !found.commit().is_some_and(is_known_there));
        }
        Ok(findings)
    }

    fn judge(&self, memory: &Memory, own: &HashSet<Oid>) -> Result<Vec<Finding>> {
        let change = Change::new(self.changes.clone(), &memory.roles);
        let loss_of = |past: &PastChange| {
            let verdict = change.loses(past, &self.versions, &memory.roles);
            verdict
                .inspect_err(|reason| log::debug!("{} is not lost: {reason}", past.site.commit.short()))
                .ok()
        };

        let mut files: Vec<_> = self.changes.iter().map(|change| change.old_path.as_str()).collect();
        let (mut findings, mut told) = (Vec::new(), BTreeSet::new());
        let places: Vec<_> = files.iter().map(|file| Pattern::literal((*file).to_owned())).collect();
        for entry in memory.at(&places).iter().filter(|entry| guards(entry)) {
            let recorded = memory.changes_of(entry);
            for past in recorded.iter().filter(|past| own.contains(&past.site.commit)) {
                if let Some(found) = loss_of(past) {
                    // While a conflict is open, nothing has been done against the record yet.
                    let is_open = self.unsettled.contains(found.path);
                    told.insert(past.site.commit);
                    findings.extend(if is_open {
                        undoing::finding(memory, past, &found)
                    } else {
                        Some(undoing::for_record(entry, past, &found))
                    });
                }
            }
        }
        files.retain(|file| memory.roles.of(file).is_source);
        let is_open = |commit: &Oid| own.contains(commit) && !told.contains(commit);
        let mut fixes =
            memory.some_precedents_in(&files, |commits| commits.retain(|it| is_open(&it.site.commit)))?;
        fixes.retain(|past: &PastChange| {
            memory.stands(past) && past.announcement.is_some_and(|said| !said.is_tentative)
        });
        fixes.sort_by_key(|past| std::cmp::Reverse((past.weight(), past.site.time, past.site.commit)));
        for past in &fixes {
            findings.extend(loss_of(past).and_then(|found| undoing::finding(memory, past, &found)));
        }
        Ok(findings.into_iter().map(|found| self.advised(found)).collect())
    }

    fn advised(&self, found: Finding) -> Finding {
        let (side, marker) = if self.half == Half::Ours { ("ours", "above") } else { ("theirs", "below") };
        if found.file.as_ref().is_some_and(|path| self.unsettled.contains(path)) {
            let advice = format!(
                "It is on the side `--{side}`, {marker} `=======`. Taking the other side alone would lose it."
            );
            return Finding { rule: Rule::AtStake, removed: false, ..found.advising(&advice) };
        }
        found.advising(&format!(
            "It was on the side `--{side}` ({}), and the result lacks it.",
            self.tip.short()
        ))
    }
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use super::{Merge, Side};
    use crate::operations::gate::case::Subject;
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::GUARD;

    #[test]
    fn a_merge_has_to_keep_the_fix_of_each_side() {
        let other = UNCHECKED.replace("notify_owner", "mail_owner");
        let both = pay_with(CHECK).replace("notify_owner", "mail_owner");
        for (subject, result, expected) in [
            ("Fix an overdraft", &other, "lost"),
            ("Fix an overdraft", &both, ""),
            ("Add a limit", &other, ""),
        ] {
            let history = History::new()
                .commit(subject, &[(PAY, &pay_with(CHECK))])
                .commit_on(&[0], "Send mail", &[(PAY, &other)])
                .commit_on(&[2, 1], "Merge", &[(PAY, result)]);
            assert_eq!(history.judge_since(2, GUARD), expected, "{subject}: {result}");
        }
    }

    #[test]
    fn an_open_conflict_puts_a_fix_at_stake() {
        let (fixed, other) = (pay_with(CHECK), pay_with("    log_payment(order)\n"));
        let conflict =
            pay_with(&format!("<<<<<<< ours\n    log_payment(order)\n=======\n{CHECK}>>>>>>> theirs\n"));
        let history = History::new().commit("Fix an overdraft", &[(PAY, &fixed)]).commit_on(
            &[0],
            "Log",
            &[(PAY, &other)],
        );
        let [base, theirs, ours] = history.commits[..] else { unreachable!() };
        let merge = Merge { sides: vec![ours, theirs], base, result: Side::Worktree, is_of_branches: true };
        assert_eq!(
            history.judge(&[(PAY, &conflict)], &Subject { merges: vec![merge], ..Subject::default() }, GUARD),
            "at_stake"
        );
    }
}
