//! How this clone's user has rated records.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Repo, ledger};
use crate::Result;
use crate::protocol::record::RecordId;
use crate::protocol::text::named_enum;

const FEEDBACK: &str = "feedback.jsonl";

named_enum! {
    /// How useful a record was.
    pub enum Rating {
        /// It helped.
        Helpful = "helpful",
        /// It had nothing to do with the work.
        Irrelevant = "irrelevant",
        /// It is wrong.
        Incorrect = "incorrect",
    }
}

/// One rating of a record.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Feedback {
    /// The record.
    pub record_id: RecordId,
    /// How useful it was.
    pub rating: Rating,
    /// What else the user said.
    pub notes: String,
    /// When, in RFC 3339.
    pub created_at: String,
}

impl Repo {
    pub(crate) fn add_feedback(&self, feedback: &Feedback) -> Result<()> {
        ledger::append(&self.git.state(FEEDBACK), feedback)
    }

    pub(crate) fn feedback(&self) -> Result<Vec<Feedback>> {
        ledger::read(&self.git.state(FEEDBACK)).map(|(lines, _)| lines)
    }

    /// The records rated irrelevant three times or more, and more often than helpful.
    pub(crate) fn often_irrelevant(&self) -> Result<Vec<(String, usize)>> {
        let mut tally: BTreeMap<String, (usize, usize)> = BTreeMap::new();
        for Feedback { record_id, rating, .. } in self.feedback()? {
            let (irrelevant, helpful) = tally.entry(record_id.0).or_default();
            *irrelevant += usize::from(rating == Rating::Irrelevant);
            *helpful += usize::from(rating == Rating::Helpful);
        }
        tally.retain(|_, (irrelevant, helpful)| *irrelevant >= 3 && irrelevant > helpful);
        Ok(tally.into_iter().map(|(id, (irrelevant, _))| (id, irrelevant)).collect())
    }
}
