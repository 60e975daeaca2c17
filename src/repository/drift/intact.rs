//! Which drift is worth a person's time.

use super::{Drift, Freshness, Inspector};
use crate::analysis::code::file_lines::FileLines;
use crate::analysis::code::footprint::distinctive;
use crate::protocol::fold::Entry;

impl Inspector<'_> {
    /// Whether a scar names its fix, and most of what that did to the program still holds.
    fn has_intact_fix(&self, entry: &Entry) -> bool {
        if entry.in_file().and_then(|file| file.scar()).is_none_or(|scar| scar.fix_commit.is_empty()) {
            return false;
        }
        let (mut written, mut standing, mut holding) = (0, 0, Vec::new());
        let files = self.memory.files_of(entry);
        for file in files.iter().filter(|file| {
            file.footprint.changes_code && self.memory.roles.of(&file.footprint.path).is_source
        }) {
            let name = file.names.first().unwrap_or(&file.footprint.path);
            let lines = FileLines::new(name, &self.stored_text(name).unwrap_or_default());
            written += distinctive(&file.footprint.added).count();
            standing += lines.count_of(&file.footprint.added);
            holding.push(lines.still_has(&file.footprint));
        }
        standing * 2 > written || (written == 0 && holding.contains(&true))
    }

    /// The stale anchors, without those where only the code around an intact fix has changed. Whether its
    /// test is gone, or its bad pattern back, is a matter of harm.
    pub fn drift_to_review(&self, entry: &Entry) -> Vec<Drift> {
        let mut drifts = self.drift(entry);
        drifts.retain(Drift::is_stale);
        if drifts.iter().all(|drift| drift.state == Freshness::Changed)
            && !drifts.is_empty()
            && self.has_intact_fix(entry)
        {
            drifts.clear();
        }
        drifts
    }
}
