//! Puts the list together: the fixes that were asked for, and what the trial has made of each.

mod ties;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::branch::Branch;
use super::earlier::Earlier;
use super::names::{LackedName, NewNames};
use super::need::Lack;
use super::plan::{self, Outcome, Step};
use super::priority::{self, Priority};
use super::{Applies, MissingFix, MissingReport};
use crate::analysis::precedent::release_notes;
use crate::protocol::oid::Oid;
use crate::protocol::path::Pattern;
use crate::repository::copies::pick_command;
use crate::repository::git::{Commit, Trial};
use crate::{Precedent, Result, Shown};

struct Item<'l> {
    lack: &'l Lack<'l>,
    priority: Priority,
    marks: Vec<&'static str>,
    names: Vec<LackedName>,
}

pub struct Listing<'l> {
    branch: &'l Branch<'l>,
    declined: Vec<Item<'l>>,
    /// These and their steps are in the order of the other branch's history.
    items: Vec<Item<'l>>,
    steps: Vec<Step<'l>>,
    outcomes: BTreeMap<usize, Outcome>,
    /// `None` if git is too old.
    trial: Option<Trial<'l>>,
}

/// The files that a fix changes, by their names there and here.
fn files_of(branch: &Branch, lack: &Lack) -> Vec<String> {
    let changes = lack.commits.iter().flat_map(|commit| branch.objects.changes(commit).unwrap_or_default());
    changes.flat_map(|change| branch.memory.names_of_file(&change.path)).collect()
}

/// Whether each fix is in one of the places, or belongs with one that is.
fn chosen(lacks: &[Lack], files: &[Vec<String>], places: &[Pattern]) -> Vec<bool> {
    let is_there =
        |files: &Vec<String>| files.iter().any(|file| places.iter().any(|place| place.covers(file)));
    let mut chosen = Vec::from_iter(files.iter().map(|files| places.is_empty() || is_there(files)));
    for (position, lack) in lacks.iter().enumerate().rev() {
        if chosen[position] && lack.is_only_sequel {
            lack.follows.iter().for_each(|mended| chosen[*mended] = true);
        }
    }
    for (position, lack) in lacks.iter().enumerate() {
        chosen[position] |= lack.follows.iter().any(|mended| chosen[*mended]);
    }
    chosen
}

/// Whether a fix is a commit, or the merge that brought that in.
fn brings(branch: &Branch, lack: &Lack, commit: Oid) -> bool {
    lack.commits.iter().any(|own| branch.brings(own, commit))
}

impl<'l> Listing<'l> {
    pub fn new(
        branch: &'l Branch<'l>,
        lacks: &'l [Lack<'l>],
        places: &[Pattern],
        with_trivial: bool,
    ) -> Result<Self> {
        let (memory, trial) = (branch.memory, branch.memory.repo.git.trial()?);
        let files = Vec::from_iter(lacks.iter().map(|lack| files_of(branch, lack)));
        let chosen = chosen(lacks, &files, places);
        let (mut declined, mut items, mut steps) = (Vec::new(), Vec::<Item>::new(), Vec::<Step>::new());
        let mut step_of = BTreeMap::new();
        let listed = Vec::from_iter(
            lacks.iter().zip(files).enumerate().filter(|(it, (lack, _))| chosen[*it] && !lack.is_void),
        );
        let names =
            NewNames::lacked_by(branch, &Vec::from_iter(listed.iter().map(|(_, it)| it.0.commits[0])));
        for ((position, (lack, files)), names) in listed.into_iter().zip(names) {
            let (priority, marks) = priority::of(memory, lack);
            if lack.is_declined() {
                declined.push(Item { lack, priority, marks, names });
                continue;
            }
            let is_wanted = with_trivial || priority != Priority::Trivial;
            let follows = lack.follows.iter().filter_map(|mended| step_of.get(mended).copied());
            // A later fix of its test is no reason to do without a fix.
            let follows =
                follows.filter(|it: &usize| priority != Priority::Trivial && steps[*it].is_wanted).collect();
            let step_with =
                |used: &LackedName| items.iter().position(|it| brings(branch, it.lack, used.commit));
            let uses = names.iter().map(|used| step_with(used).filter(|it| steps[*it].is_wanted)).collect();
            step_of.insert(position, steps.len());
            steps.push(Step {
                commits: &lack.commits,
                files,
                is_wanted,
                follows,
                is_only_sequel: lack.is_only_sequel,
                uses,
            });
            items.push(Item { lack, priority, marks, names });
        }
        let try_out = |trial| plan::try_out(trial, &steps, branch.tree, &memory.repo.observer);
        let groups = trial.as_ref().map(try_out).transpose()?.into_iter().flatten();
        let outcomes = groups.filter_map(|group| memory.or_gap(group)).flatten().collect();
        Ok(Self { branch, declined, items, steps, outcomes, trial })
    }

    /// The commit by which a step is taken. Where nothing could be tried, each is.
    fn pick(&self, step: usize) -> Option<&'l Commit> {
        let commit = match self.outcomes.get(&step) {
            Some(Outcome::Clean { commit, .. }) => *commit,
            _ if self.trial.is_some() => return None,
            _ => 0,
        };
        self.steps[step].is_wanted.then(|| self.items[step].lack.commits[commit])
    }

    /// The step that has a commit, if the plan takes it.
    fn taken_with(&self, commit: Oid) -> Option<usize> {
        let has_it = |item: &Item| brings(self.branch, item.lack, commit);
        self.items.iter().position(has_it).filter(|step| self.pick(*step).is_some())
    }

    fn untried(&self, Item { lack, priority, marks, .. }: &Item) -> Option<MissingFix> {
        let first_file = lack.past.files.first().map(|file| file.footprint.path.clone()).unwrap_or_default();
        let (path, line) = lack.place.clone().map_or((first_file, None), |(path, line)| (path, Some(line)));
        Some(MissingFix {
            fix: Precedent::of(self.branch.memory, &lack.past, &path, line)?,
            copies: lack.commits[1..].iter().map(|commit| commit.id).collect(),
            evidence: lack.evidence.clone(),
            priority: *priority,
            marks: marks.clone(),
            is_trivial: *priority == Priority::Trivial,
            records: lack.records.iter().map(|entry| entry.publish()).collect(),
            sequels: Vec::new(),
            applies: Applies::Unknown,
            conflicts: Vec::new(),
            conflicts_in_code: false,
            needs: Vec::new(),
            lacked_names: Vec::new(),
            command: pick_command([lack.commits[0]]),
            declined_by: lack.decline.as_ref().map(|decline| decline.entry.publish()),
            declined_because: Shown::screened(lack.decline.as_ref().map_or("", |decline| &decline.reason)),
        })
    }

    /// `None` if picking it would change nothing.
    fn tried(&self, step: usize, leans_on: &[BTreeSet<usize>], earlier: &mut Earlier) -> Option<MissingFix> {
        let (Item { lack, names, .. }, mut missing) = (&self.items[step], self.untried(&self.items[step])?);
        let id_of = |step: usize| self.items[step].lack.id();
        let is_sequel = |later: &usize| {
            self.steps[*later].follows.contains(&step)
                && !matches!(self.outcomes.get(later), Some(Outcome::Empty))
        };
        missing.sequels = (step..self.steps.len()).filter(is_sequel).map(id_of).collect();
        let lacked = Vec::from_iter(names.iter().filter(|it| self.taken_with(it.commit).is_none()));
        match self.outcomes.get(&step) {
            None => {}
            Some(Outcome::Empty) => {
                log::debug!("{} is not missing: picking it changes nothing", lack.id().short());
                return None;
            }
            Some(Outcome::Clean { .. }) => {
                (missing.applies, missing.needs) =
                    (Applies::Clean, leans_on[step].iter().copied().map(id_of).collect());
            }
            Some(Outcome::Conflicts(files)) => {
                // Nobody takes a commit for the sake of the test or the release note above its own.
                let is_code = |file: &&String| {
                    !self.branch.memory.roles.of(file).is_inert && !release_notes::are_in(file)
                };
                let code = Vec::from_iter(files.iter().filter(is_code).cloned());
                (missing.needs, missing.conflicts_in_code) =
                    (earlier.wanted_by(lack.commits[0], &code), !code.is_empty());
                missing.needs.retain(|id| !self.steps[step].is_wanted || self.taken_with(*id).is_none());
                missing.conflicts = files.iter().map(|file| Shown::screened(file)).collect();
                missing.applies = Applies::Conflicts;
            }
            Some(Outcome::HeldBack(other)) => {
                (missing.applies, missing.needs) = (Applies::HeldBack, vec![id_of(*other)])
            }
            Some(Outcome::LacksNames) => missing.applies = Applies::HeldBack,
        }
        missing.lacked_names = lacked.iter().map(|it| Shown::screened(&it.name)).collect();
        missing.needs.extend(lacked.iter().map(|it| it.commit));
        for id in &mut missing.needs {
            let listed = self.items.iter().find(|item| brings(self.branch, item.lack, *id));
            *id = listed.map_or(*id, |item| item.lack.id());
        }
        missing.needs.retain(|id| *id != lack.id());
        missing.needs.sort_by_key(|id| self.branch.memory.index.number(*id));
        missing.needs.dedup();
        missing.command = self.command_for(step, &missing, leans_on);
        Some(missing)
    }

    pub fn report(&self) -> MissingReport {
        let mut earlier = Earlier::new(self.branch);
        let leans_on = Vec::from_iter((0..self.steps.len()).map(|step| self.leans_on(step, &mut earlier)));
        let mut missing = Vec::from_iter(
            (0..self.items.len()).filter_map(|step| self.tried(step, &leans_on, &mut earlier)),
        );
        missing.sort_by_key(|it| (it.priority, Reverse((it.fix.weight, it.fix.date, it.fix.commit))));
        let picks = Vec::from_iter((0..self.items.len()).filter_map(|step| self.pick(step)));
        MissingReport {
            commits: self.branch.ahead.len(),
            missing,
            declined: self.declined.iter().filter_map(|item| self.untried(item)).collect(),
            security_left_out: Vec::new(),
            picks: picks.iter().map(|commit| commit.id).collect(),
            command: if picks.is_empty() { String::new() } else { pick_command(picks.iter().copied()) },
            sources: self.branch.memory.sources(),
        }
    }
}
