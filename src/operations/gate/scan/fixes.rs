//! The fixes that a scan works from.

use std::collections::HashSet;
use std::rc::Rc;

use crate::analysis::precedent::announcement::{PrecedentKind, is_chore};
use crate::analysis::twin::repair::{self, Repair};
use crate::operations::gate::guard::guards;
use crate::protocol::fold::Entry;
use crate::protocol::oid::Oid;
use crate::repository::memory::{Case, Memory};
use crate::{Error, Result};

/// Why a change is taken for a fix.
pub enum Warrant {
    Record(Rc<Entry>),
    Precedent(Case),
    /// The user says so.
    Asked,
}

pub struct PastFix {
    /// `None` while it is only staged.
    pub commit: Option<Oid>,
    pub warrant: Warrant,
    pub repairs: Vec<Repair>,
}

impl PastFix {
    /// How likely it is to have mended a bug that others can have, from 0 to 1.
    pub fn credit(&self, subject: &str) -> f32 {
        /// A precedent's credit starts here, and grows with its weight.
        const LEAST: f32 = 0.7;
        const PER_WEIGHT: f32 = 0.05;
        /// What is left for a commit that only closes an issue, as features do too, and for a chore.
        const IF_UNANNOUNCED: f32 = 0.8;
        const IF_CHORE: f32 = 0.6;
        let Warrant::Precedent(case) = &self.warrant else { return 1.0 };
        let said = case.lesson.announcement;
        let by_weight = (LEAST + PER_WEIGHT * case.lesson.weight() as f32).min(1.0);
        if is_chore(subject) {
            by_weight * IF_CHORE
        } else if said.is_explicit || said.is_grave {
            by_weight
        } else {
            by_weight * IF_UNANNOUNCED
        }
    }
}

/// The commits of the active records, and then the fixes in the history.
pub fn all(memory: &Memory) -> Result<Vec<PastFix>> {
    let mut warrants = Vec::new();
    let mut recorded = HashSet::new();
    for entry in memory.all().into_iter().filter(|entry| guards(entry)) {
        for commit in memory.traces(&entry).iter().map(|imprint| imprint.site.commit) {
            if recorded.insert(commit) {
                warrants.push((commit, Warrant::Record(Rc::clone(&entry))));
            }
        }
    }
    if memory.repo.uses_precedents() {
        for case in memory.all_cases(|nominee| nominee.announcement.kind == PrecedentKind::Fix)? {
            if !recorded.contains(&case.nominee.commit) && memory.speaks(&case) {
                warrants.push((case.nominee.commit, Warrant::Precedent(case)));
            }
        }
    }
    let repairs = memory.repairs(&warrants.iter().map(|(commit, _)| *commit).collect::<Vec<_>>())?;
    let fix = |((commit, warrant), repairs)| PastFix { commit: Some(commit), warrant, repairs };
    Ok(warrants.into_iter().zip(repairs).map(fix).collect())
}

/// The commit that the user names.
pub fn one(memory: &Memory, id: Oid) -> Result<PastFix> {
    let changes = memory.objects.require_changes(&memory.objects.require(id)?)?;
    let texts = memory.objects.texts_of(&changes).ok_or_else(|| {
        Error::invalid(format!("the change of {} is not in this clone", id.short()), "`git show` fetches it")
    })?;
    Ok(PastFix { commit: Some(id), warrant: Warrant::Asked, repairs: repair::of(&texts) })
}
