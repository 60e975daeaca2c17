//! The reflex layer: scars that take effect at once, and checks of a task against them.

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
            let keywords =
                collision(entry, &task)?.into_iter().filter(|_| entry.grade != Grade::Blocked).collect();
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
        let collision = self
            .collisions
            .first()
            .map(|first| format!("it collides with {}: {}", first.record.name(), first.record.lesson()));
        let failures = [
            (Axis::Emotion, task.trim().is_empty().then(|| "the task is empty".to_owned())),
            (Axis::Action, (!task::has_verb(task)).then(|| "it names no concrete action".to_owned())),
            (Axis::Life, collision),
            (Axis::Ethics, task::destruction(task).map(|operation| format!("it involves {operation}"))),
        ];
        failures.into_iter().filter_map(|(axis, reason)| Some((axis, reason?))).collect()
    }
}

impl Repo {
    /// Checks a task against every JSONL scar and every active scar file. It collides with one when
    /// it has at least two, and at least 40%, of the keywords of its lesson or of its title.
    pub fn reflex_check(&self, task: &str) -> Result<Reflex> {
        self.read(|memory| {
            let scars: std::collections::BTreeMap<_, _> = memory
                .summaries()
                .filter_map(|(_, file)| Some((&file.id, memory.entry(&file.id)?)))
                .collect();
            Ok(Reflex::of(
                task,
                scars.values().map(|entry| &**entry).filter(|entry| entry.in_force()),
                memory.sources(),
            ))
        })
    }
}
