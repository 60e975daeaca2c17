//! What makes a commit a candidate for the list. A release manager would rather see one too many than miss one,
//! so this takes more than the precedents do.

use super::branch::Branch;
use crate::analysis::precedent::release_notes::{self, Entry};
use crate::analysis::precedent::{WIDEST_TENTATIVE, announcement, subject};
use crate::protocol::format::message;
use crate::repository::git::Commit;

#[derive(Clone, Copy, Default)]
pub struct Signs {
    /// Its subject or its entry in the release notes says that it is about security.
    pub is_for_security: bool,
    /// The release notes have it among the fixes.
    pub is_noted: bool,
    /// Its message has a word for it, or it is small and takes a precaution or adds what was missing.
    is_hinted: bool,
}

impl Signs {
    pub fn of(branch: &Branch, commit: &Commit) -> Self {
        let (memory, text) = (branch.memory, &commit.message);
        let subject = message::subject(text);
        let lower = subject.to_lowercase();
        if subject::only_names_version(&lower) {
            return Self::default();
        }
        let mut changes = branch.objects.changes(commit).unwrap_or_default();
        let roles = Vec::from_iter(changes.iter().map(|change| memory.roles.of(&change.path)));
        let sources = roles.iter().filter(|role| role.is_source).count();
        let is_tested = roles.iter().any(|role| role.is_test);
        let is_precaution = (1..=WIDEST_TENTATIVE).contains(&sources)
            && ((is_tested && subject::takes_care(subject)) || lower.contains("add missing "));
        changes.retain(|change| {
            sources > 0 && release_notes::are_in(&change.path) && !memory.roles.of(&change.path).is_derived
        });
        let notes = branch.objects.texts_of(&changes).unwrap_or_default();
        let entry = notes.iter().filter_map(release_notes::entry).max();
        Self {
            is_for_security: entry == Some(Entry::Security)
                || announcement::cites_advisory(&lower)
                || lower.split([' ', ',', '.']).any(|word| ["cve", "cves", "[security]"].contains(&word)),
            is_noted: entry.is_some(),
            is_hinted: is_precaution
                || subject::says_fix(subject)
                || memory.index.conventions.announcement(text).is_some_and(|said| said.is_explicit)
                || announcement::relates_to_bug(text)
                || !memory.objects.culprits(commit).is_empty(),
        }
    }

    pub fn any(self) -> bool {
        self.is_for_security || self.is_noted || self.is_hinted
    }
}
