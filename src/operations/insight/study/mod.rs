//! Analysing studies that someone else has run: of agents, and of the time it takes to write a scar.

mod interval;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::insight::Insight;
use crate::protocol::format::jsonl;
use crate::protocol::limits;
use crate::protocol::text::{named_enum, one_line};
use crate::repository::{files, ledger};
use crate::{Error, Result};

pub use interval::Interval;

const AUTHORING_LOG: &str = "authoring.jsonl";
const TARGET_SECONDS: f64 = 300.0;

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
    Some(label(&String::deserialize(from)?))
        .filter(|name| !name.is_empty())
        .ok_or_else(|| serde::de::Error::custom("a task, agent or arm has no name"))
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

#[derive(Serialize, Deserialize)]
struct Session {
    #[serde(default)]
    id: String,
    #[serde(alias = "duration_seconds")]
    seconds: f64,
}

/// How long it takes to write a scar.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AuthoringStudy {
    /// How many were timed.
    pub sessions: usize,
    /// The median.
    pub median_seconds: Option<f64>,
    /// What it should not exceed.
    pub target_seconds: f64,
    /// Whether it does not.
    pub within_target: Option<bool>,
}

/// A statistic over part of the data would mislead, so one bad line refuses all.
fn strictly<T: DeserializeOwned>(text: &str) -> Result<Vec<(usize, T)>> {
    let refuse = |fault: crate::protocol::format::yaml::SyntaxError| {
        Error::invalid(format!("line {}: {}", fault.line, fault.message), "docs/studies.md has the format")
    };
    jsonl::read(text).collect::<Result<_, _>>().map_err(refuse)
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
        let mut arms: BTreeMap<String, BTreeMap<[String; 3], Run>> = BTreeMap::new();
        for (line, run) in strictly::<Run>(text)? {
            let key = [run.task.clone(), run.agent.clone(), run.seed.to_string().replace('"', "")];
            if arms.entry(run.arm.clone()).or_default().insert(key, run).is_some() {
                return Err(Error::invalid(
                    format!("line {line} repeats a task, agent, arm and seed"),
                    "give each run its own seed",
                ));
            }
        }
        let usual = ["control", "baseline", "none", "off"].into_iter().find(|name| arms.contains_key(*name));
        let baseline = label(baseline.or(usual).unwrap_or("control"));
        let Some(control) = arms.remove(&baseline).or(arms.is_empty().then(BTreeMap::new)) else {
            let names: Vec<_> = arms.into_keys().collect();
            return Err(Error::invalid(
                format!("no run is in the arm `{baseline}`"),
                format!("name one of {} with --baseline", names.join(", ")),
            ));
        };
        let compare = |(arm, runs): (String, BTreeMap<[String; 3], Run>)| {
            let pairs: Vec<_> = runs.iter().filter_map(|(key, run)| Some((run, control.get(key)?))).collect();
            let tasks = || pairs.chunk_by(|a, b| a.0.task == b.0.task);
            let interval = |measure: fn(&Run) -> Option<f64>| {
                let differences = |task: &[(&Run, &Run)]| {
                    task.iter()
                        .filter_map(|(run, control)| Some(measure(run)? - measure(control)?))
                        .collect::<Vec<_>>()
                };
                Interval::of(
                    &tasks().filter_map(|task| interval::mean(&differences(task))).collect::<Vec<_>>(),
                )
            };
            let success = interval(|run| Some(u8::from(run.success).into()));
            let verdict = match success.as_ref().filter(|_| tasks().count() >= Self::FEWEST_TASKS) {
                None => StudyVerdict::TooFewRuns,
                Some(success) if success.low > -margin => StudyVerdict::NonInferior,
                Some(success) if success.high < -margin => StudyVerdict::Inferior,
                Some(_) => StudyVerdict::Inconclusive,
            };
            let (repeated_mistake, tokens) =
                (interval(|run| Some(u8::from(run.repeated_mistake?).into())), interval(|run| run.tokens));
            ArmComparison {
                arm,
                tasks: tasks().count(),
                pairs: pairs.len(),
                unpaired: runs.len() + control.len() - 2 * pairs.len(),
                success,
                repeated_mistake,
                tokens,
                verdict,
            }
        };
        Ok(AgentStudy { comparisons: arms.into_iter().map(compare).collect(), baseline, margin })
    }
}

impl AuthoringStudy {
    /// Reads a JSONL text with `seconds` on each line.
    pub fn of(text: &str) -> Result<AuthoringStudy> {
        let sessions = strictly::<Session>(text)?;
        if let Some((line, _)) = sessions.iter().find(|(_, session)| session.seconds < 0.0) {
            return Err(Error::invalid(
                format!("line {line}: `seconds` is negative"),
                "correct or remove the line",
            ));
        }
        let mut times: Vec<_> = sessions.iter().map(|(_, session)| session.seconds).collect();
        times.sort_by(f64::total_cmp);
        let median_seconds =
            times.get(times.len().saturating_sub(1) / 2..=times.len() / 2).and_then(interval::mean);
        let within_target = median_seconds.map(|median| median <= TARGET_SECONDS);
        Ok(AuthoringStudy {
            sessions: times.len(),
            median_seconds,
            target_seconds: TARGET_SECONDS,
            within_target,
        })
    }
}

impl Insight<'_> {
    /// Notes, in this clone only, how long it took to write a scar.
    pub fn log_authoring(&self, id: &str, time: Duration) -> Result<()> {
        let session = Session { id: id.to_owned(), seconds: time.as_secs_f64().round() };
        ledger::append(&self.repo.git.state(AUTHORING_LOG), &session)
    }

    /// The study of the times that were noted so far.
    pub fn authoring(&self) -> Result<AuthoringStudy> {
        let log = files::read_if_exists(&self.repo.git.state(AUTHORING_LOG), limits::INPUT)?;
        AuthoringStudy::of(&log.unwrap_or_default())
    }
}
