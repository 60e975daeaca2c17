//! How much a missing fix matters.

use super::need::Lack;
use crate::analysis::code::footprint;
use crate::analysis::precedent::announcement;
use crate::analysis::precedent::subject;
use crate::analysis::precedent::trouble::{self, Trouble};
use crate::protocol::format::message;
use crate::protocol::text::named_enum;
use crate::repository::git::{Change, Commit};
use crate::repository::memory::Memory;

named_enum! {
    /// How much a missing fix matters, the most first.
    pub enum Priority {
        /// It cites an advisory, or names a vulnerability.
        Security = "security",
        /// It mends a crash, a hang, a leak, a race, an overflow or corrupted data.
        Serious = "serious",
        /// Any other fix of the program.
        Normal = "normal",
        /// It may change behaviour, but reads like tidying or work on the build, or only hints at a bug.
        Minor = "minor",
        /// It changes only tests, docs, comments, layout or the settings of tools.
        Trivial = "trivial",
    }
}

/// What is not text, or cannot be read, may.
fn may_change_behaviour(memory: &Memory, commit: &Commit) -> bool {
    let is_cosmetic = |change: &Change| {
        let texts = memory.objects.texts_of(std::slice::from_ref(change)).unwrap_or_default();
        texts.iter().any(|text| text.old != text.new)
            && footprint::of(&texts).iter().all(|it| !it.changes_code)
    };
    let has_no_effect = |change: &Change| memory.roles.of(&change.path).is_inert || is_cosmetic(change);
    !memory.objects.changes(commit).is_ok_and(|changes| changes.iter().all(has_no_effect))
}

/// Its priority, and the marks that tell why.
pub fn of(memory: &Memory, lack: &Lack) -> (Priority, Vec<&'static str>) {
    let (commit, past) = (lack.commits[0], &lack.past);
    let mut footprints = past.files.iter().map(|file| &file.footprint);
    let changes_source = footprints.any(|file| file.changes_code && memory.roles.of(&file.path).is_source);
    if !changes_source && !may_change_behaviour(memory, commit) {
        return (Priority::Trivial, Vec::new());
    }
    let (subject, troubles) = (message::subject(&commit.message), trouble::of(&commit.message));
    let is_upkeep = subject::is_chore(subject) || (subject::only_tidies(subject) && lack.records.is_empty());
    // Tidying may mention the advisory for which the old code was there.
    let cites_advisory = announcement::cites_advisory(&subject.to_lowercase())
        || (past.announcement.is_some_and(|said| said.cites_advisory) && !subject::only_tidies(subject));
    let priority = match troubles.first() {
        _ if cites_advisory || lack.signs.is_for_security => Priority::Security,
        Some(Trouble::Security) => Priority::Security,
        Some(gravest) if *gravest != Trouble::Regression => Priority::Serious,
        _ if lack.is_plain_fix && changes_source && !is_upkeep => Priority::Normal,
        _ => Priority::Minor,
    };
    let is_only_noted = lack.signs.is_for_security && !troubles.contains(&Trouble::Security);
    let first = cites_advisory.then_some("advisory").or(is_only_noted.then_some(Trouble::Security.as_str()));
    let marks = first.into_iter().chain(troubles.iter().map(|it| it.as_str()));
    (priority, marks.chain((!past.tests.is_empty()).then_some("tested")).collect())
}
