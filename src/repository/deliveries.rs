//! What coding agents have been told in this clone.

use std::io::Write;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Repo, files, ledger};
use crate::Result;

/// Its lines add up to the total. It is written as one line, so it does not grow.
const FILE: &str = "deliveries.jsonl";
/// How long a hook waits for another to finish counting.
const PATIENCE: Duration = Duration::from_millis(200);

/// What the agents' hooks have delivered and stopped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Deliveries {
    /// When the first of it was, in RFC 3339.
    pub since: Option<String>,
    /// How often a hook said something.
    pub messages: usize,
    /// The records in those messages.
    pub records: usize,
    /// The past fixes and reverts in them.
    pub precedents: usize,
    /// The objections in them.
    pub objections: usize,
    /// The edits that were refused.
    pub stopped: usize,
    /// The edits that were made against a directive all the same.
    pub overridden: usize,
    /// How often an agent was asked for a record.
    pub asked: usize,
    /// A cautious estimate of what the messages cost.
    pub tokens: usize,
}

impl Deliveries {
    fn plus(self, other: Self) -> Self {
        Self {
            since: self.since.or(other.since),
            messages: self.messages + other.messages,
            records: self.records + other.records,
            precedents: self.precedents + other.precedents,
            objections: self.objections + other.objections,
            stopped: self.stopped + other.stopped,
            overridden: self.overridden + other.overridden,
            asked: self.asked + other.asked,
            tokens: self.tokens + other.tokens,
        }
    }
}

impl Repo {
    /// A count that cannot be kept is no reason to withhold what it counts.
    pub(crate) fn count_delivery(&self, delivery: &Deliveries) {
        if *delivery == Deliveries::default() {
            return;
        }
        let turn = files::lock(&self.git.state("deliveries.lock"), PATIENCE);
        if let (Some(_), Ok(before)) = (&turn, self.deliveries()) {
            let total = before.plus(Deliveries { since: Some(self.timestamp()), ..delivery.clone() });
            let _ =
                files::replace(&self.git.state(FILE), |file| writeln!(file, "{}", serde_json::json!(total)));
        }
    }

    pub(crate) fn deliveries(&self) -> Result<Deliveries> {
        let (each, _torn) = ledger::read(&self.git.state(FILE))?;
        Ok(each.into_iter().fold(Deliveries::default(), Deliveries::plus))
    }
}
