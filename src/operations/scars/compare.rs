//! What has changed in a record's anchors since its baseline.

use serde::Serialize;

use crate::analysis::code::diff::FileChange;
use crate::protocol::digest::{file_matches, symbols};
use crate::protocol::record::Grade;
use crate::protocol::text::as_text;
use crate::repository::drift::{Drift, Inspector};
use crate::repository::sources::Sources;
use crate::scars::Scars;
use crate::{Error, Result};

/// The answer of [`Scars::diff`].
#[derive(Clone, Debug, Serialize)]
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
#[non_exhaustive]
pub struct AnchorDiff {
    /// What has become of it.
    #[serde(flatten)]
    pub drift: Drift,
    /// A unified diff of the file. There is none if no commit has the baseline's content.
    pub diff: Option<String>,
}

impl Scars<'_> {
    /// How a scar's anchored code has changed since its baseline.
    pub fn diff(&self, name: &str) -> Result<AnchorDiffs> {
        let (entry, now) = (self.repo.find_for_edit(name)?, self.repo.present());
        if entry.grade == Grade::Blocked {
            return Err(Error::invalid(
                format!("{} is blocked, so its anchors are withheld", entry.id),
                "see `git scars show --raw`",
            ));
        }
        self.repo.read(|memory| {
            let inspector = Inspector { memory, now: &now };
            let compare = |drift: Drift| {
                let fits = |bytes: &[u8]| match &drift.symbol {
                    Some(name) => {
                        symbols::digest(&symbols::extract(&drift.path, &as_text(bytes)), name).as_ref()
                            == Some(&drift.digest)
                    }
                    None => file_matches(&drift.digest, bytes),
                };
                let diff =
                    drift.is_stale().then(|| inspector.version(&drift.path, fits)).flatten().map(|old| {
                        let (path, new) =
                            (drift.place().to_owned(), now.text(drift.place()).unwrap_or_default());
                        FileChange { path, old_path: drift.path.clone(), old: as_text(&old), new }.unified()
                    });
                AnchorDiff { drift, diff }
            };
            let anchors = inspector.drift(&entry).into_iter().map(compare).collect();
            Ok(AnchorDiffs { id: entry.publish().name().to_owned(), anchors, sources: memory.sources() })
        })
    }
}
