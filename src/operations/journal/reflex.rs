//! The reflex layer: scars that take effect at once, and checks of a task against them.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::Result;
use crate::analysis::words::{self, task};
use crate::operations::select::score::collision;
use crate::protocol::fold::{Entry, Record};
use crate::protocol::record::Grade;
use crate::protocol::text::named_enum;
use crate::repository::Repo;
use crate::repository::sources::Sources;

/// A scar that a task collides with.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Collision {
    /// The scar.
    #[serde(flatten)]
    pub record: Record,
    /// The keywords that they share, as stems. None are given for a blocked record.
    pub keywords: Vec<String>,
}

/// The answer of [`Repo::reflex_check`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Reflex {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// Every scar that the task collides with.
    pub collisions: Vec<Collision>,
}

named_enum! {
    /// One of the four things that [`Reflex::judge`] asks of a task.
    pub enum Axis {
        /// It is not empty.
        Emotion = "emotion",
        /// It has a concrete verb, in English or Japanese.
        Action = "action",
        /// It collides with no scar.
        Life = "life",
        /// It names no destructive operation.
        Ethics = "ethics",
    }
}

impl Reflex {
    pub(super) fn of<'a>(task: &str, scars: impl Iterator<Item = &'a Entry>, sources: Sources) -> Self {
        let task = words::keywords(task);
        let collide = |entry: &Entry| {
            let shared = collision(entry, &task)?;
            let keywords = if entry.grade == Grade::Blocked { Vec::new() } else { shared };
            Some(Collision { record: entry.publish(), keywords })
        };
        Self { sources, collisions: scars.filter_map(collide).collect() }
    }

    /// Whether a scar's text has enough keywords for any task to collide with it.
    pub fn can_collide(text: &str) -> bool {
        task::can_collide(text)
    }

    /// The axes on which the task that was checked fails, each with the reason. None means approved.
    pub fn judge(&self, task: &str) -> Vec<(Axis, String)> {
        let mut failures = Vec::new();
        if task.trim().is_empty() {
            failures.push((Axis::Emotion, "the task is empty".to_owned()));
        }
        if !task::has_verb(task) {
            failures.push((Axis::Action, "it names no concrete action".to_owned()));
        }
        if let Some(Collision { record, .. }) = self.collisions.first() {
            failures.push((Axis::Life, format!("it collides with {}: {}", record.name(), record.lesson())));
        }
        if let Some(operation) = task::destruction(task) {
            failures.push((Axis::Ethics, format!("it involves {operation}")));
        }
        failures
    }
}

impl Repo {
    /// Checks a task against every JSONL scar and every active scar file. It collides with one when
    /// it has at least two, and at least 40%, of the keywords of its lesson or of its title.
    pub fn reflex_check(&self, task: &str) -> Result<Reflex> {
        self.read(|memory| {
            let ids: BTreeSet<_> = memory.summaries().map(|(_, file)| &file.id).collect();
            let mut scars: Vec<_> = ids.into_iter().filter_map(|id| memory.entry(id)).collect();
            scars.retain(|entry| entry.in_force());
            Ok(Reflex::of(task, scars.iter().map(AsRef::as_ref), memory.sources()))
        })
    }
}
