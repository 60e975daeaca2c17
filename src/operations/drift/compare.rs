//! What has changed in a record's anchors since its baseline.

use serde::Serialize;

use super::{Drift, Inspector, baseline};
use crate::protocol::code::diff::FileChange;
use crate::protocol::code::symbols;
use crate::protocol::record::Grade;
use crate::protocol::text::as_text;
use crate::repository::Repo;
use crate::repository::sources::Sources;
use crate::{Error, Result};

#[derive(Serialize)]
pub struct AnchorDiffs {
    #[serde(flatten)]
    pub sources: Sources,
    pub id: String,
    pub anchors: Vec<AnchorDiff>,
}

#[derive(Serialize)]
pub struct AnchorDiff {
    #[serde(flatten)]
    pub drift: Drift,
    /// A unified diff of the file. There is none if no commit has the baseline's content.
    pub diff: Option<String>,
}

impl Repo {
    pub(crate) fn anchor_diffs(&self, name: &str) -> Result<AnchorDiffs> {
        let (entry, now) = (self.find_for_edit(name)?, self.present());
        if entry.grade == Grade::Blocked {
            return Err(Error::invalid(
                format!("{} is blocked, so its anchors are withheld", entry.id),
                "see `git scars show --raw`",
            ));
        }
        self.read(|memory| {
            let inspector = Inspector { memory, now: &now };
            let compare = |drift: Drift| {
                let fits = |bytes: &[u8]| match &drift.symbol {
                    Some(name) => {
                        symbols::digest(&symbols::extract(&drift.path, &as_text(bytes)), name).as_ref()
                            == Some(&drift.digest)
                    }
                    None => baseline::matches(&drift.digest, bytes),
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
