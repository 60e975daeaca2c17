//! Which findings are left out: those that the change's author has answered, and those that another says better.

use std::collections::HashSet;

use super::case::{Case, Diff};
use super::rules::table::Group;
use super::statements::Statement;
use super::{Finding, Rule};
use crate::protocol::fold::{Entry, Record};
use crate::protocol::format::message;
use crate::protocol::oid::Oid;
use crate::protocol::record::{Grade, normalise_id};
use crate::repository::memory::Memory;
use crate::{Confidence, Result};

/// What a rule was looking at.
#[derive(Clone, Copy)]
pub enum Origin<'c> {
    Diff(&'c Diff),
    /// A diff, against the records at its base.
    Base(&'c Diff),
    Words,
    Branches,
    Audit,
    Case,
}

pub struct Found<'c> {
    pub finding: Finding,
    pub group: Group,
    pub origin: Origin<'c>,
}

/// Leaves out what is excused, and then what is said twice. `inherited` are the faults from before the change,
/// and `least` is the confidence at which an objection counts.
pub fn sift<'c>(
    case: &Case,
    found: Vec<Found<'c>>,
    inherited: &[Finding],
    groups: &[Group],
    least: Confidence,
) -> Result<Vec<Found<'c>>> {
    let has_precedents =
        found.iter().any(|it| it.group == Group::Objection && it.finding.precedent.is_some());
    let of_commits = if has_precedents { Statement::of_commits(case)? } else { Vec::new() };
    let is_merging = case.subject.is_at_commit && case.repo.git.has_file("MERGE_HEAD");
    let mut standing = Vec::new();
    for one in found {
        // What a merge adds, its other parent may have had.
        let is_inherited = (!one.finding.is_added || is_merging)
            && inherited.iter().any(|old| is_same_fault(old, &one.finding) && old.times >= one.finding.times);
        let excuse = match one.group {
            Group::Objection => excuse(case, &one, &of_commits)?,
            _ => is_inherited.then_some("it was there before the change"),
        };
        standing.extend(unless(excuse, one));
    }
    let mut said = Said::by(&standing, groups.contains(&Group::Objection), least);
    Ok(standing.into_iter().filter_map(|one| unless(said.repetition(&one), one)).collect())
}

fn unless<'c>(reason: Option<&str>, found: Found<'c>) -> Option<Found<'c>> {
    let Some(reason) = reason else { return Some(found) };
    let Found { finding, .. } = found;
    let source =
        finding.precedent.as_ref().map_or(finding.record_id().to_owned(), |past| past.commit.short());
    log::debug!("{} of {source} at {} is left out: {reason}", finding.rule, finding.place());
    None
}

/// Whether two findings are the same fault, on whatever line.
fn is_same_fault(one: &Finding, other: &Finding) -> bool {
    (one.rule, one.name(), &one.file, &one.reason) == (other.rule, other.name(), &other.file, &other.reason)
}

/// Why a record is held against nothing at this origin. It is asked before the rules run, as one that compares
/// more records is stricter with each.
pub fn of_record(case: &Case, origin: Origin, memory: &Memory, entry: &Entry) -> Option<&'static str> {
    let is_anywhere = case.only_in.is_empty() || entry.scope.is_empty();
    if !is_anywhere && !case.only_in.iter().any(|place| memory.applies(entry, place)) {
        return Some("outside the paths that were named");
    }
    is_superseded(case, origin, &entry.id, entry.grade).then_some("superseded by this change")
}

fn excuse(case: &Case, found: &Found, of_commits: &[Statement]) -> Result<Option<&'static str>> {
    let Found { finding, origin, .. } = found;
    let is_ended = |record: &Record| is_superseded(case, *origin, &record.record_id, record.grade);
    Ok(if !is_in_question(case, found) {
        Some("it is outside the paths that were named")
    } else if records_behind(case, finding)?.iter().any(is_ended) {
        Some("the change supersedes the record")
    } else if is_known_to_author(case, found, of_commits) {
        Some("a commit message names it, or says that it goes back")
    } else if finding.record.as_ref().is_some_and(|record| is_being_reverted(case, record)) {
        Some("this commit reverts the record's own")
    } else {
        None
    })
}

/// A record's objection to a diff or to words is in question wherever it stands, if that record is.
fn is_in_question(case: &Case, Found { finding, origin, .. }: &Found) -> bool {
    case.only_in.is_empty()
        || (finding.record.is_some() && !matches!(origin, Origin::Branches))
        || finding.file.iter().all(|file| case.only_in.iter().any(|place| place.covers(file)))
}

/// The record that objects, or those on the commit that does.
fn records_behind(case: &Case, finding: &Finding) -> Result<Vec<Record>> {
    let Some(precedent) = &finding.precedent else { return Ok(Vec::from_iter(finding.record.clone())) };
    let memory = case.memory()?;
    let declared = memory.declared_on(precedent.commit);
    Ok(declared
        .iter()
        .filter_map(|declaration| memory.entry(&declaration.id))
        .map(|entry| entry.publish())
        .collect())
}

fn is_superseded(case: &Case, origin: Origin, id: &str, grade: Grade) -> bool {
    // Only a trusted author can end a directive.
    let ends_it = |Diff { description, .. }: &Diff| {
        let is_trusted =
            description.author.as_ref().is_none_or(|author| case.repo.policy.lists_author(author));
        description.supersedes.iter().any(|ended| ended == id) && (grade != Grade::Directive || is_trusted)
    };
    case.subject.superseded.iter().any(|given| normalise_id(given) == id)
        || match origin {
            Origin::Diff(diff) | Origin::Base(diff) => ends_it(diff),
            Origin::Words => case.proposed.iter().any(ends_it),
            _ => false,
        }
}

fn is_known_to_author(case: &Case, Found { finding, origin, .. }: &Found, of_commits: &[Statement]) -> bool {
    let own = Statement::about_all(&case.subject.message);
    match origin {
        Origin::Diff(diff) => {
            let of_diff = Statement::about_all(&diff.description.message);
            of_commits.iter().chain([&own, &of_diff]).any(|statement| statement.excuses(finding))
        }
        // Only the message of the merge that loses a fix, or of the commit that is being made, can excuse that.
        _ => {
            let of_merge = of_commits.iter().filter(|it| it.commit.is_some() && it.commit == finding.merge);
            of_merge.chain([&own]).any(|statement| statement.names(finding))
        }
    }
}

/// A person's revert ends the records of its commit. An agent's does not.
fn is_being_reverted(case: &Case, record: &Record) -> bool {
    let is_its_commit = |named: &str| record.commits.iter().any(|commit| commit.starts_with(named));
    case.subject.is_at_commit
        && case.repo.agent.is_none()
        && message::reverted_commits(&case.subject.message).any(is_its_commit)
}

/// The records and commits that have findings already. It tells which other findings are duplicates.
#[derive(Default)]
struct Said {
    /// The commits that a merge or a pick loses, each with the record that objects to that, or an empty id.
    between_branches: HashSet<(Oid, String)>,
    at_base: HashSet<String>,
    /// The commits for which a record speaks.
    recorded: HashSet<Oid>,
    /// The records that object to code, and those that object to anything.
    in_code: HashSet<String>,
    objecting: HashSet<String>,
    /// The scars that are harmed or broken. It is empty where objections are not asked for, as then all is listed.
    faulted: HashSet<String>,
    /// For each finding of a merge, a pick or a gate that is kept: whether it is a gate, its commit and its record.
    listed: HashSet<(bool, Option<Oid>, String)>,
}

impl Said {
    fn by(found: &[Found], has_objections: bool, least: Confidence) -> Self {
        let mut said = Self::default();
        for Found { finding, group, origin } in found {
            let id = || finding.record.as_ref().map(|record| record.record_id.to_string());
            said.recorded.extend(finding.undone);
            match origin {
                Origin::Branches if finding.record.is_none() || finding.confidence >= least => {
                    let ids = [String::new(), finding.record_id().to_owned()];
                    let commit = finding.undone.or(finding.commit());
                    said.between_branches
                        .extend(commit.into_iter().flat_map(|commit| ids.clone().map(|id| (commit, id))));
                }
                Origin::Base(_) => said.at_base.extend(id()),
                _ => {}
            }
            match group {
                Group::Objection if finding.confidence >= least => {
                    said.objecting.extend(id());
                    said.in_code.extend(id().filter(|_| !matches!(origin, Origin::Words)));
                }
                Group::Objection | Group::Gate | Group::Twin => {}
                _ => said.faulted.extend(id().filter(|_| has_objections && finding.is_fault())),
            }
        }
        said
    }

    /// Why a finding adds nothing to the others.
    fn repetition(&mut self, Found { finding, group, origin }: &Found) -> Option<&'static str> {
        let (id, is_gate) = (finding.record_id(), *group == Group::Gate);
        let undone = finding.undone.or(finding.precedent.as_ref().map(|past| past.commit));
        let is_among = |commits: &HashSet<Oid>| undone.is_some_and(|commit| commits.contains(&commit));
        let is_lost =
            || undone.is_some_and(|commit| self.between_branches.contains(&(commit, id.to_owned())));
        match (group, origin) {
            _ if finding.rule == Rule::ProofDeleted => None,
            (Group::Harm | Group::Drift | Group::Gate, _) if self.objecting.contains(id) => {
                Some("the record objects already")
            }
            (Group::Drift | Group::Gate, _) if self.faulted.contains(id) => {
                Some("the scar is harmed or broken already")
            }
            (_, Origin::Branches) | (Group::Gate, _) if undone.is_some() || !id.is_empty() => {
                (!self.listed.insert((is_gate, undone, id.to_owned()))).then_some("it is listed already")
            }
            (_, Origin::Diff(_) | Origin::Base(_)) if is_lost() => {
                Some("a merge or a pick says more of that commit")
            }
            (_, Origin::Diff(_)) if self.at_base.contains(id) => {
                Some("the record objects as it stands at the base")
            }
            (_, Origin::Diff(_)) if finding.record.is_none() && is_among(&self.recorded) => {
                Some("a record speaks for that commit")
            }
            (_, Origin::Words) if self.in_code.contains(id) => {
                Some("a diff has better evidence for that record")
            }
            _ => None,
        }
    }
}

#[cfg(all(test, feature = "cli", feature = "grammars"))]
mod tests {
    use crate::Changes;
    use crate::operations::gate::case::Subject;
    use crate::operations::gate::rules::cases::*;
    use crate::operations::gate::rules::table::{self, ENFORCE, GUARD, REPORT};

    #[test]
    fn an_author_who_knows_is_not_told() {
        let fixed = |message: &str| History::new().commit(message, &[(PAY, &pay_with(CHECK))]);
        let (fix, recorded) = ("Fix an overdraft (#7)\n\nFixes #6", record("Warn: Accounts were overdrawn."));
        let work = || Subject::change(Changes::uncommitted());
        let saying = |message: &str| Subject { message: message.to_owned(), ..work() };
        for (name, past, subject, expected) in [
            ("nothing is said", fix, saying("Simplify"), "drop"),
            ("the commit is named", fix, saying(&format!("Drop {}", fixed(fix).tip())), ""),
            ("its pull request is named", fix, saying("Drop #7"), ""),
            ("it is called a revert", fix, saying("Revert the check"), ""),
            ("other files are asked about", fix, Subject { only_in: vec!["docs".into()], ..work() }, ""),
            ("a record is not talked round", &recorded, saying("Revert the check"), "reversal"),
            ("it is superseded", &recorded, Subject { superseded: vec!["r-pay001".into()], ..work() }, ""),
        ] {
            assert_eq!(fixed(past).judge(&[(PAY, UNCHECKED)], &subject, GUARD), expected, "{name}");
        }
    }

    #[test]
    fn only_the_merge_that_loses_a_fix_can_excuse_that() {
        for (own, later, expected) in [("Merge without @", "Merge", ""), ("Merge", "Merge docs on @", "lost")]
        {
            let history = History::new().commit("Fix an overdraft\n\nFixes #6", &[(PAY, &pay_with(CHECK))]);
            let [own, later] = [own, later].map(|message| message.replace('@', &history.tip().to_string()));
            let history =
                history.commit_on(&[0], "Work", &[("a.py", "x = 1\n")]).commit_on(&[2, 1], &own, &[]);
            let history =
                history.commit_on(&[0], "Write", &[("a.md", "x\n")]).commit_on(&[3, 4], &later, &[]);
            assert_eq!(history.judge_since(0, GUARD), expected, "{own}");
        }
    }

    #[test]
    fn a_commit_answers_for_each_bad_pattern_that_it_adds() {
        let scar = scar("bad_pattern: eval(\n");
        for (times, expected) in [(1, ""), (2, ""), (3, "bad_pattern_present")] {
            let history =
                History::new().commit("Add a scar", &[(SCAR, &scar), (PAY, &"eval(key)\n".repeat(2))]);
            let subject = Subject { is_at_commit: true, ..Subject::change(Changes::uncommitted()) };
            let work = "eval(name)\n".repeat(times);
            assert_eq!(history.judge(&[(PAY, &work)], &subject, &[table::Group::Harm]), expected, "{times}");
        }
    }

    #[test]
    fn a_mended_place_does_not_make_up_for_a_new_one() {
        let files = [(SCAR, &*scar("bad_pattern: eval(\n")), (PAY, &*format!("eval(key)\n{UNCHECKED}"))];
        let work = format!("parse(key)\n{UNCHECKED}eval(cookie)\n");
        let subject = Subject { is_at_commit: true, ..Subject::change(Changes::uncommitted()) };
        for (groups, expected) in [(GUARD, "pattern"), (&[table::Group::Harm], "bad_pattern_present")] {
            assert_eq!(
                History::new().commit("Add a scar", &files).judge(&[(PAY, &work)], &subject, groups),
                expected
            );
        }
    }

    #[test]
    fn one_undoing_is_told_once() {
        for (groups, expected) in
            [(REPORT, "reversal"), (table::CHECK, "fix_undone, no_baseline"), (ENFORCE, "blocking_scar")]
        {
            let history = History::new().commit("Fix an overdraft\n\nFixes #6", &[(PAY, &pay_with(CHECK))]);
            let scar = scar(&format!("fix_commit: \"{}\"\n", history.tip()));
            assert_eq!(
                history.commit("Add a scar", &[(SCAR, &scar)]).judge_work(&[(PAY, UNCHECKED)], groups),
                expected
            );
        }
    }
}
