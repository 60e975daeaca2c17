//! What has changed in a record's anchors since its baseline.

use serde::Serialize;

use crate::analysis::code::diff::FileChange;
use crate::protocol::fold::Entry;
use crate::protocol::record::Grade;
use crate::protocol::text::as_text;
use crate::repository::drift::{Drift, Inspector};
use crate::repository::sources::Sources;
use crate::scars::Scars;
use crate::{Error, Result};

/// The answer of [`Scars::diff`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AnchorDiffs {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The scar's name.
    pub id: String,
    /// Each of its anchors.
    pub anchors: Vec<AnchorDiff>,
}

/// What has changed in one anchor.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AnchorDiff {
    /// What has become of it.
    #[serde(flatten)]
    pub drift: Drift,
    /// A unified diff of the file. There is none if no commit has the baseline's content.
    pub diff: Option<String>,
}

/// From the version that was last accepted.
pub(super) fn diff_of(inspector: &Inspector, entry: &Entry, drift: &Drift) -> Option<String> {
    if !drift.is_stale() {
        return None;
    }
    let old = inspector.accepted(entry).version_with(&drift.key(), &drift.digest)?;
    let change = FileChange {
        path: drift.place().to_owned(),
        old_path: drift.path.clone(),
        old: as_text(&old),
        new: inspector.stored_text(drift.place()).unwrap_or_default(),
    };
    Some(change.unified())
}

impl Scars<'_> {
    /// How a scar's anchored code has changed since its baseline.
    pub fn diff(&self, name: &str) -> Result<AnchorDiffs> {
        let entry = self.repo.find_for_edit(name)?;
        if entry.grade == Grade::Blocked {
            return Err(Error::invalid(
                format!("{} is blocked, so its anchors are withheld", entry.name()),
                "see `git scars show --raw`",
            ));
        }
        self.repo.read(|memory| {
            let inspector = Inspector { memory, now: &self.repo.present() };
            let compare = |drift| AnchorDiff { diff: diff_of(&inspector, &entry, &drift), drift };
            let anchors = inspector.drift(&entry).into_iter().map(compare).collect();
            Ok(AnchorDiffs { id: entry.name(), anchors, sources: memory.sources() })
        })
    }
}
