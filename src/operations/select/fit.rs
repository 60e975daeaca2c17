//! How sure an answer is, and why.

use serde::Serialize;

use crate::Shown;
use crate::protocol::text::named_enum;

named_enum! {
    /// How much evidence an answer or a [`Finding`](crate::gate::Finding) has, from least to most.
    pub enum Confidence {
        /// It is worth a glance, and often wrong.
        Low = "low",
        /// The words or the shape agree.
        Medium = "medium",
        /// The very code or product is there, or the words fit it far better than anything else.
        High = "high",
    }
}

/// How well a record or a commit fits a question in words.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Fit {
    /// `low` means that it does not fit well, and is only among the nearest.
    pub confidence: Confidence,
    /// The words of the question that it has. What is blocked shows none.
    pub matched: Vec<Shown>,
}
