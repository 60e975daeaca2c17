//! The fixes that a scan works from.

use std::collections::HashSet;
use std::rc::Rc;

use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::analysis::precedent::subject::is_chore;
use crate::analysis::shape::repair::{self, Repair};
use crate::operations::gate::rules::guards;
use crate::protocol::fold::{Entry, Site};
use crate::protocol::oid::Oid;
use crate::repository::memory::Memory;
use crate::{Error, Result};

/// A change whose twins are looked for. With neither a record nor an announcement, the user has named it.
pub struct Fix {
    /// `None` while it is only staged.
    pub past: Option<PastChange>,
    pub record: Option<Rc<Entry>>,
    pub repairs: Vec<Repair>,
}

impl Fix {
    pub fn is_named_by_user(&self) -> bool {
        self.record.is_none() && self.past.as_ref().is_none_or(|past| past.announcement.is_none())
    }

    /// How likely it is to have mended a bug that others can have, from 0 to 1.
    pub fn credit(&self, subject: &str) -> f32 {
        /// A precedent's credit starts here, and grows with its weight.
        const LEAST: f32 = 0.7;
        const PER_WEIGHT: f32 = 0.05;
        /// What is left for a commit that only closes an issue, as features do too, and for a chore.
        const IF_UNANNOUNCED: f32 = 0.8;
        const IF_CHORE: f32 = 0.6;
        let Some((past, said)) = self.past.as_ref().and_then(|past| Some((past, past.announcement?))) else {
            return 1.0;
        };
        let by_weight = (LEAST + PER_WEIGHT * past.weight() as f32).min(1.0);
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
pub fn all(memory: &Memory) -> Result<Vec<Fix>> {
    let (mut changes, mut seen) = (Vec::new(), HashSet::new());
    for entry in memory.all().into_iter().filter(|entry| guards(entry)) {
        let own = memory.changes_of(&entry).into_iter().filter(|past| !past.files.is_empty());
        changes.extend(
            own.filter(|past| seen.insert(past.site.commit)).map(|past| (past, Some(Rc::clone(&entry)))),
        );
    }
    if memory.repo.uses_precedents() {
        let fixes = memory.all_precedents(|it| it.announcement.kind == PrecedentKind::Fix)?.into_iter();
        changes.extend(
            fixes
                .filter(|past| seen.insert(past.site.commit) && memory.stands(past))
                .map(|past| (past, None)),
        );
    }
    let repairs = memory.repairs(&changes.iter().map(|(past, _)| past.site.commit).collect::<Vec<_>>())?;
    let fix = |((past, record), repairs)| Fix { past: Some(past), record, repairs };
    Ok(changes.into_iter().zip(repairs).map(fix).collect())
}

/// The commit that the user names.
pub fn one(memory: &Memory, id: Oid) -> Result<Fix> {
    let commit = memory.objects.require(id)?;
    let texts = memory.objects.texts_of(&memory.objects.require_changes(&commit)?).ok_or_else(|| {
        Error::invalid(format!("the change of {} is not in this clone", id.short()), "`git show` fetches it")
    })?;
    let site = Site { commit: id, time: commit.time, number: memory.index.number(id).unwrap_or_default() };
    Ok(Fix {
        past: Some(PastChange::new(site, Vec::new())),
        record: None,
        repairs: repair::of(&texts, &memory.roles),
    })
}
