//! What makes a commit the sequel of another by its lines. The advice at a pick and a branch's list both ask this.

use crate::analysis::code::footprint::{Footprint, Line, MARGIN, distinctive, has};
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::analysis::precedent::subject;
use crate::protocol::format::message;
use crate::repository::git::Commit;
use crate::repository::memory::Memory;

/// A commit of more sources than this is a feature or an import, and most later fixes are of its lines.
pub const WIDEST: usize = 30;
/// A commit that replaces this many other lines for each of a fix's only sweeps over it.
const SWEEP: usize = 10;

/// A fix that names the commit at fault is a sequel of that commit, whatever lines it replaces.
pub fn may_mend_lines(memory: &Memory, commit: &Commit) -> bool {
    let said = memory.index.conventions.announcement(&commit.message);
    let is_fix = said.is_some_and(|said| said.kind == PrecedentKind::Fix && !said.is_tentative);
    (is_fix || subject::takes_care(message::subject(&commit.message)))
        && memory.objects.culprits(commit).is_empty()
}

/// Whether a fix replaces lines that an earlier commit wrote, or adds some in the midst of them.
pub fn mends_lines(memory: &Memory, fix: &[&Footprint], earlier: &[&Footprint]) -> bool {
    let (mut replaced, mut is_amid) = (0, false);
    for (own, theirs) in
        fix.iter().filter(|it| it.changes_code).flat_map(|own| earlier.iter().map(move |it| (own, it)))
    {
        let is_theirs = |line: &Line| has(&theirs.added, line);
        let count = distinctive(&own.removed).filter(|line| is_theirs(line)).count();
        let is_within = own.near.len() > MARGIN && own.near.iter().all(is_theirs);
        if (count > 0 || is_within) && memory.names_of_file(&own.path).contains(&theirs.path) {
            (replaced, is_amid) = (replaced + count, is_amid || is_within);
        }
    }
    let all: usize = fix.iter().map(|file| distinctive(&file.removed).count()).sum();
    is_amid || (replaced > 0 && replaced * SWEEP >= all)
}
