//! Comparing the arms of a study of agents.
//!
//! A run is paired with the baseline's run of the same task, agent and seed. Runs of one task are
//! not independent, so each task gives one mean difference, and the interval is over tasks.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Interval, interval, strictly};
use crate::protocol::text::{named_enum, one_line};
use crate::{Error, Result};

/// The first of these that a study has is its baseline, unless one is named.
const USUAL_BASELINES: [&str; 4] = ["control", "baseline", "none", "off"];

#[derive(Deserialize)]
struct Run {
    #[serde(deserialize_with = "read_label")]
    task: String,
    #[serde(deserialize_with = "read_label")]
    agent: String,
    #[serde(deserialize_with = "read_label")]
    arm: String,
    seed: serde_json::Value,
    success: bool,
    repeated_mistake: Option<bool>,
    tokens: Option<f64>,
}

/// One spelling of a name, so that `Control` and `control` are not taken for two arms.
fn label(name: &str) -> String {
    one_line(&name.nfkc().collect::<String>()).to_lowercase()
}

fn read_label<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let name = label(&String::deserialize(from)?);
    if name.is_empty() {
        return Err(serde::de::Error::custom("a task, agent or arm has no name"));
    }
    Ok(name)
}

named_enum! {
    /// Whether an arm succeeds as often as the baseline.
    pub enum StudyVerdict {
        /// It does, within the margin.
        NonInferior = "non_inferior",
        /// It does not.
        Inferior = "inferior",
        /// The interval allows either.
        Inconclusive = "inconclusive",
        /// There are too few tasks to say.
        TooFewRuns = "too_few_runs",
    }
}

/// How the arms of a study of agents compare.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AgentStudy {
    /// The arm that the others are compared with.
    pub baseline: String,
    /// By how much the success rate may fall.
    pub margin: f64,
    /// Each other arm.
    pub comparisons: Vec<ArmComparison>,
}

/// One arm less the baseline.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ArmComparison {
    /// Its name.
    pub arm: String,
    /// How many tasks both have run.
    pub tasks: usize,
    /// How many runs have a partner.
    pub pairs: usize,
    /// Runs of either arm that have no partner, and are left out.
    pub unpaired: usize,
    /// The difference in the success rate.
    pub success: Option<Interval>,
    /// The difference in the rate of repeated mistakes.
    pub repeated_mistake: Option<Interval>,
    /// The difference in tokens.
    pub tokens: Option<Interval>,
    /// What the success rate shows.
    pub verdict: StudyVerdict,
}

/// What two runs must share to be a pair. The task comes first, so that its runs sort together.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RunKey {
    task: String,
    agent: String,
    seed: String,
}

type Arm = BTreeMap<RunKey, Run>;

/// A run and its partner in the baseline.
struct RunPair<'a> {
    run: &'a Run,
    control: &'a Run,
}

/// The runs of a JSONL text, by the name of their arm.
fn read_arms(text: &str) -> Result<BTreeMap<String, Arm>> {
    let mut arms = BTreeMap::<String, Arm>::new();
    for (line, run) in strictly::<Run>(text)? {
        // `1` and `"1"` are one seed.
        let seed = run.seed.to_string().replace('"', "");
        let key = RunKey { task: run.task.clone(), agent: run.agent.clone(), seed };
        let arm = arms.entry(run.arm.clone()).or_default();
        if arm.insert(key, run).is_some() {
            let message = format!("line {line} repeats a task, agent, arm and seed");
            return Err(Error::invalid(message, "give each run its own seed"));
        }
    }
    Ok(arms)
}

/// The interval of a measure's difference from the baseline. A pair that lacks the measure is left out.
fn difference(tasks: &[&[RunPair]], measure: fn(&Run) -> Option<f64>) -> Option<Interval> {
    let of_pair = |pair: &RunPair| Some(measure(pair.run)? - measure(pair.control)?);
    let mut means = Vec::new();
    for pairs in tasks {
        let differences: Vec<_> = pairs.iter().filter_map(of_pair).collect();
        means.extend(interval::mean(&differences));
    }
    Interval::of(&means)
}

fn compare(name: String, arm: &Arm, baseline: &Arm, margin: f64) -> ArmComparison {
    let pairs: Vec<_> =
        arm.iter().filter_map(|(key, run)| Some(RunPair { run, control: baseline.get(key)? })).collect();
    let tasks: Vec<_> = pairs.chunk_by(|a, b| a.run.task == b.run.task).collect();
    let success = difference(&tasks, |run| Some(f64::from(run.success)));
    let verdict = match &success {
        None => StudyVerdict::TooFewRuns,
        Some(_) if tasks.len() < AgentStudy::FEWEST_TASKS => StudyVerdict::TooFewRuns,
        Some(success) if success.low > -margin => StudyVerdict::NonInferior,
        Some(success) if success.high < -margin => StudyVerdict::Inferior,
        Some(_) => StudyVerdict::Inconclusive,
    };
    ArmComparison {
        arm: name,
        tasks: tasks.len(),
        pairs: pairs.len(),
        unpaired: arm.len() + baseline.len() - 2 * pairs.len(),
        success,
        repeated_mistake: difference(&tasks, |run| run.repeated_mistake.map(f64::from)),
        tokens: difference(&tasks, |run| run.tokens),
        verdict,
    }
}

impl AgentStudy {
    /// With fewer tasks, an interval says too little for a verdict.
    pub const FEWEST_TASKS: usize = 5;

    /// Compares the arms of the runs in a JSONL text with the baseline arm. `margin` is by how much the
    /// success rate may fall and still be called no worse.
    pub fn of(text: &str, baseline: Option<&str>, margin: f64) -> Result<AgentStudy> {
        if !(0.0..1.0).contains(&margin) {
            return Err(Error::invalid(
                format!("{margin} is no margin"),
                "give a share, such as 0.05 for five points",
            ));
        }
        let mut arms = read_arms(text)?;
        let usual = USUAL_BASELINES.into_iter().find(|name| arms.contains_key(*name));
        let baseline = label(baseline.or(usual).unwrap_or(USUAL_BASELINES[0]));
        if !arms.is_empty() && !arms.contains_key(&baseline) {
            let names: Vec<_> = arms.into_keys().collect();
            return Err(Error::invalid(
                format!("no run is in the arm `{baseline}`"),
                format!("name one of {} with --baseline", names.join(", ")),
            ));
        }
        let control = arms.remove(&baseline).unwrap_or_default();
        let comparisons = arms.into_iter().map(|(name, arm)| compare(name, &arm, &control, margin)).collect();
        Ok(AgentStudy { baseline, margin, comparisons })
    }
}
