//! The one pass over a case: it gives each rule what that needs, and sorts what is left of their findings.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::case::{self, Case, Diff, Subject};
use super::excuses::{self, Found, Origin};
use super::finding::least_confidence;
use super::rules::audit::Audit;
use super::rules::auditor::Auditor;
use super::rules::edit::{Against, Edits};
use super::rules::table::{Group, Needs, Row, TABLE};
use super::rules::{guards, harm};
use super::{Finding, Level, Rule};
use crate::protocol::fold::{Ancestry, Entry};
use crate::protocol::text::count;
use crate::repository::drift::Inspector;
use crate::repository::git::Side;
use crate::repository::memory::{Memory, Viewpoint};
use crate::{Repo, Result, Sources};

/// What the rules have found, without what is excused or said twice.
#[derive(Default)]
pub struct Judgement {
    /// The objections of records, directives first, and those of them that have too little confidence to count.
    pub matches: Vec<Finding>,
    pub weak_matches: Vec<Finding>,
    /// The other objections: those between branches, and then the weightiest precedent first.
    pub precedents: Vec<Finding>,
    /// What is wrong with the scars, or with their code.
    pub of_scars: Vec<Finding>,
    pub gates: Vec<Finding>,
    pub twins: Vec<Finding>,
    /// How many records were audited, and what that rests on.
    pub audited: Option<(usize, Sources)>,
}

impl Judgement {
    /// The objections that count.
    pub fn objections(self) -> Vec<Finding> {
        [self.matches, self.precedents].concat()
    }

    /// The harm to scars, and the errors in them other than drift. Each refuses a push.
    pub fn faults(&self) -> Vec<Finding> {
        let faults = self.of_scars.iter().filter(|finding| finding.is_fault());
        faults.map(|finding| Finding { level: Level::Error, ..finding.clone() }).collect()
    }
}

/// For a caller that needs nothing but the findings.
pub fn judge(repo: &Repo, subject: &Subject, groups: &[Group]) -> Result<Judgement> {
    case::open(repo, subject, |case| run(case, groups))
}

/// The harm that has come to one record in the working tree.
pub fn harm_to(memory: &Memory, entry: &Entry) -> Vec<Finding> {
    let (audit, mut pass) = (Audit::of_everything(memory), Pass::of(&[Group::Harm]));
    pass.over_record(&mut Auditor::new(&audit, entry), |_| true);
    pass.found.into_iter().map(|found| found.finding).collect()
}

pub fn run(case: &Case, groups: &[Group]) -> Result<Judgement> {
    let (mut pass, mut judgement) = (Pass::of(groups), Judgement::default());
    pass.over_branches(case)?;
    pass.over_diffs(case)?;
    judgement.audited = pass.over_records(case)?;
    pass.over_case(case)?;
    pass.log_counts();

    let least = least_confidence(&case.repo.git, case.subject.min_confidence);
    let inherited = inherited_faults(case, groups, &pass.found)?;
    for Found { finding, group, .. } in excuses::sift(case, pass.found, &inherited, groups, least)? {
        let list = match group {
            Group::Objection if finding.record.is_none() => &mut judgement.precedents,
            Group::Objection if finding.confidence < least => &mut judgement.weak_matches,
            Group::Objection => &mut judgement.matches,
            Group::Gate => &mut judgement.gates,
            Group::Twin => &mut judgement.twins,
            _ => &mut judgement.of_scars,
        };
        list.push(finding);
    }
    for matches in [&mut judgement.matches, &mut judgement.weak_matches] {
        matches.sort_by_key(|found| (found.grade(), found.rule));
    }
    Ok(judgement)
}

/// The faults that were there before the change, in the places that it touches. `check` lists those too. A commit,
/// a push and a report only answer for what they bring about.
fn inherited_faults(case: &Case, groups: &[Group], found: &[Found]) -> Result<Vec<Finding>> {
    let is_at_commit = case.subject.is_at_commit;
    // A report says that `check` stops at a stale anchor, however old that is.
    let groups =
        Vec::from_iter(groups.iter().copied().filter(|group| is_at_commit || *group != Group::Drift));
    let is_serious = |it: &Found| {
        let is_error = it.finding.level == Level::Error || it.group == Group::Harm;
        matches!(it.origin, Origin::Audit) && groups.contains(&it.group) && is_error
    };
    let is_asked = (is_at_commit || groups.contains(&Group::Objection)) && found.iter().any(is_serious);
    let Some((comparison, span)) = case.comparison.filter(|_| is_asked).zip(case.span_or_head()?) else {
        return Ok(Vec::new());
    };
    let (git, places, mut pass) = (&case.repo.git, comparison.places(), Pass::of(&groups));
    let merged = if is_at_commit { git.merge_heads()? } else { Vec::new() };
    for parent in [span.base].into_iter().chain(merged) {
        let memory = case.memories.at(Viewpoint::Past(parent))?;
        let inspector = Inspector {
            memory: &memory,
            now: &case.repo.snapshot(Side::Tree(git.objects().require(parent)?.tree)),
        };
        pass.audit(&Audit {
            inspector,
            touched: Some(&places),
            since: Some(span.base),
            change: None,
            changed_files: Default::default(),
        });
    }
    let renamed: HashMap<_, _> = comparison.files.iter().map(|file| (&file.old_path, &file.path)).collect();
    let at_new_name = |Found { finding, .. }| {
        let file = finding.file.as_ref().map(|old| renamed.get(old).copied().unwrap_or(old).clone());
        Finding { file, ..finding }
    };
    Ok(pass.found.into_iter().map(at_new_name).collect())
}

/// A change is not measured against the records that came with it.
fn predates_change(case: &Case, memory: &Memory, entry: &Entry) -> bool {
    let Some(fork) = case.span().and_then(|span| memory.index.number(span.fork)) else { return true };
    entry.declarations.iter().any(|d| d.commit().is_none_or(|site| memory.index.reaches(fork, site.number)))
}

fn may_object(case: &Case, origin: Origin, memory: &Memory, entry: &Entry) -> bool {
    let reason = if !entry.in_force() {
        entry.lifecycle.as_str()
    } else if !guards(entry) {
        "reverted, or only ends another record"
    } else if !predates_change(case, memory, entry) {
        "part of this change"
    } else if let Some(excuse) = excuses::of_record(case, origin, memory, entry) {
        excuse
    } else {
        return true;
    };
    log::debug!("{} does not object, as it is {reason}", entry.id);
    false
}

struct Pass<'c> {
    rows: Vec<&'static Row>,
    found: Vec<Found<'c>>,
}

impl<'c> Pass<'c> {
    fn of(groups: &[Group]) -> Self {
        Self { rows: TABLE.iter().filter(|row| groups.contains(&row.group)).collect(), found: Vec::new() }
    }

    fn has(&self, needs: fn(&Needs) -> bool) -> bool {
        self.rows.iter().any(|row| needs(&row.needs))
    }

    /// Collects the findings of `apply` for each row. That gives `None` for a row that needs other input.
    fn each(
        &mut self,
        origin: Origin<'c>,
        mut apply: impl FnMut(&Row) -> Option<Result<Vec<Finding>>>,
    ) -> Result<()> {
        for row in &self.rows {
            let findings = apply(row).transpose()?.unwrap_or_default();
            self.found.extend(findings.into_iter().map(|finding| Found {
                finding,
                group: row.group,
                origin,
            }));
        }
        Ok(())
    }

    fn over_branches(&mut self, case: &Case) -> Result<()> {
        self.each(Origin::Branches, |row| {
            if let Needs::Branches(rule) = row.needs { Some(rule(case)) } else { None }
        })
    }

    fn over_case(&mut self, case: &Case) -> Result<()> {
        self.each(Origin::Case, |row| if let Needs::Case(rule) = row.needs { Some(rule(case)) } else { None })
    }

    fn over_diffs(&mut self, case: &'c Case) -> Result<()> {
        if !self.has(|needs| matches!(needs, Needs::Diff(_) | Needs::DiffAndHistory(_) | Needs::Words(_))) {
            return Ok(());
        }
        let (diffs, has_words) = (case.diffs()?, !case.prose.trim().is_empty());
        if diffs.is_empty() && !has_words {
            log::debug!("there is no diff and no sentence to judge");
            return Ok(());
        }
        let (memory, base) = (case.memory()?, case.span().map(|span| span.fork));
        for diff in diffs {
            let wanted = |entry: &Entry| may_object(case, Origin::Diff(diff), &memory, entry);
            let against = Against { memory: &memory, base, wanted: &wanted };
            let edits = Edits::new(&diff.change, against);
            self.each(Origin::Diff(diff), |row| match row.needs {
                Needs::Diff(rule) | Needs::DiffAndHistory(rule) => Some(rule(&edits)),
                _ => None,
            })?;
            if case.proposed.iter().all(|proposed| !std::ptr::eq(proposed, diff)) {
                self.over_base(case, diff, against)?;
            }
        }
        let wanted = |entry: &Entry| may_object(case, Origin::Words, &memory, entry);
        let against = Against { memory: &memory, base, wanted: &wanted };
        self.each(Origin::Words, |row| match row.needs {
            Needs::Words(rule) if has_words => Some(Ok(rule(&case.prose, against))),
            _ => None,
        })
    }

    /// The records that the change has weakened, or has never seen, object as they stand at its base.
    fn over_base(&mut self, case: &Case, diff: &'c Diff, against: Against) -> Result<()> {
        let (Some(memory), base) = (case.binding_memory()?, case.base_records()?) else { return Ok(()) };
        let wanted = |entry: &Entry| {
            base.binding.contains(&entry.id)
                && guards(entry)
                && excuses::of_record(case, Origin::Base(diff), &memory, entry).is_none()
        };
        let edits = Edits::new(&diff.change, Against { memory: &memory, wanted: &wanted, ..against });
        self.each(Origin::Base(diff), |row| {
            if let Needs::Diff(rule) = row.needs { Some(rule(&edits)) } else { None }
        })
    }

    fn over_records(&mut self, case: &Case) -> Result<Option<(usize, Sources)>> {
        if !self.has(|needs| matches!(needs, Needs::ScarFile(_) | Needs::ActiveRecord(_) | Needs::Records(_)))
        {
            return Ok(None);
        }
        let memory = case.memory_after()?;
        let (places, change) =
            (case.comparison.map(|it| it.places()), || Ok(Rc::clone(&case.own_diff()?.change)));
        let audit = match case.comparison {
            None => Audit::of_everything(&memory),
            Some(comparison) => Audit {
                inspector: Inspector { memory: &memory, now: &comparison.after },
                touched: places.as_deref(),
                since: case.span_or_head()?.map(|span| span.fork),
                change: Some(&change),
                changed_files: Default::default(),
            },
        };
        Ok(Some((self.audit(&audit), audit.sources())))
    }

    /// Returns how many records it has held to all the rules.
    fn audit(&mut self, audit: &Audit) -> usize {
        let near = audit.touched.map(|places| audit.inspector.memory.at(places));
        let near: Option<HashSet<_>> = near.as_ref().map(|near| near.iter().map(|entry| &entry.id).collect());
        let (entries, mut file_by_id, mut checked) = (audit.entries(), BTreeMap::new(), 0);
        for entry in &entries {
            let mut auditor = Auditor::new(audit, entry);
            auditor.same_id = auditor.file().and_then(|file| file_by_id.insert(&entry.id, file));
            let is_edited =
                [auditor.file(), auditor.same_id].into_iter().flatten().any(|file| audit.concerns(file));
            let mut touched = audit.touched.into_iter().flatten();
            if is_edited || near.as_ref().is_none_or(|near| near.contains(&entry.id)) {
                checked += 1;
                self.over_record(&mut auditor, |_| true);
            } else if let Some(scar) = auditor.scar()
                && touched
                    .any(|place| harm::may_hold_proof(scar, place.as_str(), &audit.inspector.memory.roles))
            {
                let so_far = self.found.len();
                self.over_record(&mut auditor, |row| row.rules.contains(&Rule::ProofDeleted));
                checked += usize::from(self.found.len() > so_far);
            }
        }
        for row in self.rows.clone() {
            if let Needs::Records(rule) = row.needs {
                self.add_audited(row, rule(audit));
            }
        }
        log::debug!(
            "{checked} of {} are audited; the change does not touch the others",
            count(entries.len(), "scar")
        );
        checked
    }

    fn over_record(&mut self, auditor: &mut Auditor, is_wanted: fn(&Row) -> bool) {
        let is_live = auditor.is_live();
        if !is_live {
            log::debug!("{} is not active, so its code is not looked at", auditor.entry.id);
        }
        for row in self.rows.clone().into_iter().filter(|row| is_wanted(row)) {
            match (row.needs, auditor.scar()) {
                (Needs::ScarFile(rule), Some(scar)) => rule(auditor, scar),
                (Needs::ActiveRecord(rule), _) if is_live => rule(auditor),
                _ => {}
            }
            self.add_audited(row, std::mem::take(&mut auditor.findings));
        }
    }

    fn add_audited(&mut self, row: &Row, findings: Vec<Finding>) {
        self.found.extend(findings.into_iter().map(|finding| Found {
            finding,
            group: row.group,
            origin: Origin::Audit,
        }));
    }

    fn log_counts(&self) {
        let rules: BTreeSet<_> = self.rows.iter().flat_map(|row| row.rules).collect();
        for rule in rules {
            log::debug!(
                "{rule}: {}",
                count(self.found.iter().filter(|it| it.finding.rule == *rule).count(), "finding")
            );
        }
    }
}
