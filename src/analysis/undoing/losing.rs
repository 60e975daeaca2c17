//! Whether the result of a merge loses a past change that one side had.
//!
//! The other side never had its lines, so it cannot have replaced them on purpose. They are lost
//! unless whoever settled the conflict wrote them anew.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::rewording::NewCode;
use super::{Change, ChangedFile, Kind, Pair, Undoing, own_files};
use crate::analysis::code::footprint::{Line, distinctive, has};
use crate::analysis::code::layout::squeezed;
use crate::analysis::code::roles::Roles;
use crate::analysis::code::source_lines;
use crate::analysis::past::{PastChange, PastFile};
use crate::analysis::precedent::announcement::PrecedentKind;

/// The lines of a merge's other versions, beside the side in question and the result.
#[derive(Default)]
pub struct OtherVersions {
    /// The lines of the other sides. Any other new line of the result was written by hand.
    pub of_others: HashSet<Line>,
    /// The lines that cannot be lost: those that both sides started from, and those that came back later.
    pub safe: HashSet<Line>,
    /// The code that was written by hand, which is worked out from those when it is first needed.
    by_hand: OnceCell<NewCode>,
}

/// Where a side has those lines of a past change that the result lacks.
fn lost_positions((past, file): Pair, versions: &OtherVersions) -> HashSet<usize> {
    let kept: HashSet<_> = file.after().iter().flatten().collect();
    let is_gone =
        |line: Line| has(&past.added, &line) && !versions.safe.contains(&line) && !kept.contains(&line);
    (0..file.before().len())
        .filter(|position| file.removes(*position) && file.before()[*position].is_some_and(is_gone))
        .collect()
}

impl Change {
    /// How this change, from one side of a conflict to its result, loses a past change of that side, or why it does not.
    pub fn loses(
        &self,
        past: &PastChange,
        versions: &OtherVersions,
        roles: &Roles,
    ) -> Result<Undoing<'_>, String> {
        let edit_of =
            |old: &PastFile| self.files.iter().find(|file| old.names.contains(&file.change.old_path));
        let own = own_files(past, roles);
        // What a revert writes is old code, which the other side may well have changed since.
        let only_takes_away = own.iter().all(|file| distinctive(&file.footprint.added).next().is_none());
        if only_takes_away || past.kind() == PrecedentKind::Revert {
            let found = self.undoes(past, &[], roles, edit_of)?;
            return match found.is_certain {
                true => Ok(Undoing { kind: Kind::Loss, ..found }),
                false => Err("the very lines that it removed are not back".into()),
            };
        }
        let pairs = own.iter().filter_map(|file| Some((&file.footprint, edit_of(file)?)));
        let pairs: Vec<_> = pairs.filter(|(_, file)| !file.change.new.is_empty()).collect();
        let added: usize = own.iter().map(|file| distinctive(&file.footprint.added).count()).sum();
        let lost: usize = pairs.iter().map(|pair| lost_positions(*pair, versions).len()).sum();
        // Where someone has blended the sides by hand, a part of a fix may be needless beside the other side's code.
        let has_own_code = |file: &ChangedFile| {
            distinctive(&file.footprint.added).any(|line| !versions.of_others.contains(line))
        };
        if lost * 2 <= added && self.program().into_iter().any(has_own_code) {
            return Err("most of its lines are there, in code that someone has merged by hand".into());
        }
        let found = pairs.into_iter().find_map(|pair| self.lost_lines(pair, versions));
        Ok(Undoing { kind: Kind::Loss, ..found.ok_or("its lines are there, or were written anew")? })
    }

    fn lost_lines<'a>(&self, (past, file): Pair<'_, 'a>, versions: &OtherVersions) -> Option<Undoing<'a>> {
        let gone = lost_positions((past, file), versions);
        let is_by_hand = |file: &ChangedFile, line: &Line| {
            file.footprint.wrote(line) && !versions.of_others.contains(line)
        };
        if gone.is_empty() {
            return None;
        }
        let by_hand = versions.by_hand.get_or_init(|| NewCode::of_lines(&self.program(), is_by_hand));
        let [old, new] = source_lines::of_change(&file.change);
        for hunk in file.hunks() {
            // The other side may have come to the same code, and added to it.
            let replacement = squeezed(&new[hunk.new.clone()]);
            let lost = hunk.old.clone().filter(|position| gone.contains(position));
            let lost: Vec<_> =
                lost.filter(|position| !replacement.contains(&squeezed([&old[*position]]))).collect();
            if lost.is_empty() || by_hand.has_most_of(file, &lost) {
                continue;
            }
            // Whoever wrote code of their own in this very place has thought about both sides.
            let mut in_its_place = file.after()[hunk.new.clone()].iter().flatten();
            if !in_its_place.any(|line| line.distinctive && is_by_hand(file, line))
                && let Some(found) = file.going(&lost)
            {
                return Some(found);
            }
        }
        None
    }
}
