//! Picks the fixes one after the other, on trial, to see which of them can be taken.

use std::collections::{BTreeMap, HashMap};

use crate::protocol::oid::Oid;
use crate::repository::git::{Commit, Picked, Trial};
use crate::repository::parallel;
use crate::repository::progress::{Observer, Stage};
use crate::{Error, Result};

/// A fix to try. Positions are those in the list of all steps, where each comes after those that it follows.
pub struct Step<'c> {
    /// The original, and its copies. One that was made for a branch like this may apply where that does not.
    pub commits: &'c [&'c Commit],
    /// The files that it changes, by their names there and here.
    pub files: Vec<String>,
    /// Whether it is part of the plan. Any other is tried by itself.
    pub is_wanted: bool,
    /// The steps whose sequel it is. None of them is taken without it.
    pub follows: Vec<usize>,
    /// Whether it is of no use without one of those.
    pub is_only_sequel: bool,
    /// The steps that define names which it uses. `None` stands for a commit that is no step.
    pub uses: Vec<Option<usize>>,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// This one of its commits applies. Without the steps before it, it would conflict in these files.
    Clean {
        commit: usize,
        would_conflict: Vec<String>,
    },
    /// The branch has all of it, or will have by then.
    Empty,
    Conflicts(Vec<String>),
    /// It is left out with this step, which is its sequel or which it follows.
    HeldBack(usize),
    /// It is left out, as it uses a name that no step brings.
    LacksNames,
}

/// The steps that bear on each other, by a file, by a name or as sequels. Each such group can be tried without the others.
fn groups(steps: &[Step]) -> Vec<Vec<usize>> {
    let mut leaders = Vec::from_iter(0..steps.len());
    let leader = |leaders: &[usize], step: usize| {
        std::iter::successors(Some(step), |it| Some(leaders[*it]).filter(|next| next != it))
            .last()
            .unwrap_or(step)
    };
    let mut first_in: HashMap<&str, usize> = HashMap::new();
    for (position, step) in steps.iter().enumerate().filter(|(_, step)| step.is_wanted) {
        let sharers = Vec::from_iter(step.files.iter().map(|file| *first_in.entry(file).or_insert(position)));
        for other in sharers.into_iter().chain(step.follows.iter().chain(step.uses.iter().flatten()).copied())
        {
            let (own, others) = (leader(&leaders, position), leader(&leaders, other));
            leaders[own.max(others)] = own.min(others);
        }
    }
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    (0..steps.len()).for_each(|step| groups.entry(leader(&leaders, step)).or_default().push(step));
    groups.into_values().collect()
}

struct Run<'r> {
    trial: &'r Trial<'r>,
    steps: &'r [Step<'r>],
    start: Oid,
    tried: HashMap<(Oid, Oid), Picked>,
}

impl Run<'_> {
    fn pick(&mut self, commit: &Commit, onto: Oid) -> Result<Picked> {
        if let Some(known) = self.tried.get(&(commit.id, onto)) {
            return Ok(known.clone());
        }
        self.trial
            .pick(commit, onto)
            .inspect(|picked| _ = self.tried.insert((commit.id, onto), picked.clone()))
    }

    /// Takes the first of a step's commits that does not conflict.
    fn take(&mut self, step: &Step, tree: &mut Oid, meets_earlier: bool) -> Result<Outcome> {
        let mut conflicts = None;
        for (position, commit) in step.commits.iter().enumerate() {
            match self.pick(commit, *tree)? {
                Picked::Conflicts(files) => _ = conflicts.get_or_insert(files),
                Picked::Empty => return Ok(Outcome::Empty),
                Picked::Clean(result) => {
                    *tree = result;
                    let alone = meets_earlier.then(|| self.pick(commit, self.start)).transpose()?;
                    let would_conflict =
                        if let Some(Picked::Conflicts(files)) = alone { files } else { Vec::new() };
                    return Ok(Outcome::Clean { commit: position, would_conflict });
                }
            }
        }
        Ok(Outcome::Conflicts(conflicts.unwrap_or_default()))
    }

    /// Tries a group's steps in order, but for those that are `settled`.
    fn pass(
        &mut self,
        group: &[usize],
        settled: &BTreeMap<usize, Outcome>,
    ) -> Result<BTreeMap<usize, Outcome>> {
        let (mut tree, mut outcomes, mut changed) = (self.start, settled.clone(), Vec::new());
        for position in group.iter().filter(|position| !settled.contains_key(position)) {
            let (step, mut next) = (&self.steps[*position], tree);
            let mut outcome =
                self.take(step, &mut next, step.files.iter().any(|file| changed.contains(&file)))?;
            let is_taken =
                |it: &usize| matches!(outcomes.get(it), Some(Outcome::Clean { .. } | Outcome::Empty));
            let is_useless = step.is_only_sequel && !step.follows.iter().any(is_taken);
            let lacks_names = step.is_wanted && !step.uses.iter().all(|it| it.as_ref().is_some_and(is_taken));
            if let Outcome::Clean { .. } = outcome {
                match step.follows.first() {
                    Some(first) if is_useless => outcome = Outcome::HeldBack(*first),
                    _ if lacks_names => outcome = Outcome::LacksNames,
                    _ => {
                        tree = next;
                        changed.extend(&step.files);
                    }
                }
            }
            outcomes.insert(*position, outcome);
        }
        Ok(outcomes)
    }

    /// A fix is held back if its sequel cannot be taken. Others may have leant on it, so the rest are tried again.
    fn group(&mut self, group: &[usize]) -> Result<BTreeMap<usize, Outcome>> {
        let mut settled = BTreeMap::new();
        loop {
            let (mut outcomes, before) = (self.pass(group, &settled)?, settled.len());
            for sequel in group.iter().rev() {
                let outcome = outcomes[sequel].clone();
                let is_left_out = !matches!(outcome, Outcome::Clean { .. } | Outcome::Empty);
                for mended in self.steps[*sequel].follows.iter().filter(|_| is_left_out) {
                    if let Some(taken @ Outcome::Clean { .. }) = outcomes.get_mut(mended) {
                        *taken = Outcome::HeldBack(*sequel);
                        settled.extend([(*mended, taken.clone()), (*sequel, outcome.clone())]);
                    }
                }
            }
            if settled.len() == before {
                return Ok(outcomes);
            }
            // A conflict stays one, unless it was with a step that is now held back.
            let held_back = settled.iter().filter(|(_, outcome)| matches!(outcome, Outcome::HeldBack(_)));
            let withdrawn = Vec::from_iter(held_back.flat_map(|(step, _)| &self.steps[*step].files));
            settled.extend(outcomes.into_iter().filter(|(_, outcome)| {
                matches!(outcome, Outcome::Conflicts(files) if !files.iter().all(|file| withdrawn.contains(&file)))
            }));
        }
    }
}

/// What becomes of the steps on a tree, group by group.
pub fn try_out(
    trial: &Trial,
    steps: &[Step],
    start: Oid,
    observer: &Observer,
) -> Result<Vec<Result<BTreeMap<usize, Outcome>>>> {
    let (groups, mut outcomes, mut done) = (groups(steps), Vec::new(), 0);
    let run = |(): &(), job: usize| Run { trial, steps, start, tried: HashMap::new() }.group(&groups[job]);
    let may_go_on = |done| observer.allows(Stage::TryingFixes, done, Some(steps.len()));
    if may_go_on(0) {
        parallel::run(&Vec::from_iter(0..groups.len()), (), run, |job, outcome| {
            outcomes.push(outcome);
            done += groups[job].len();
            may_go_on(done)
        });
    }
    if outcomes.len() < groups.len() { Err(Error::Cancelled) } else { Ok(outcomes) }
}

/// Whether some commits apply one after the other.
pub fn all_apply(trial: &Trial, commits: &[&Commit], mut tree: Oid) -> Result<bool> {
    for commit in commits {
        let Picked::Clean(result) = trial.pick(commit, tree)? else { return Ok(false) };
        tree = result;
    }
    Ok(true)
}
