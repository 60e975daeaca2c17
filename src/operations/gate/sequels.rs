//! What makes a commit the sequel of another by its lines. The advice at a pick and a branch's list both ask this.

use crate::analysis::code::diff::{self, FileChange};
use crate::analysis::code::footprint::{Footprint, Line, MARGIN, has};
use crate::analysis::code::layout;
use crate::analysis::code::source_lines::{self, SourceLine};
use crate::analysis::past::PastChange;
use crate::analysis::precedent::subject;
use crate::protocol::format::message;
use crate::repository::git::{Change, Commit};
use crate::repository::memory::Memory;

/// A commit of more sources than this is a feature or an import, and most later fixes are of its lines.
pub const WIDEST: usize = 30;
/// A commit that replaces this many other lines for each of a fix's only sweeps over it.
const SWEEP: usize = 10;

/// A fix that names the commit at fault is a sequel of that commit, whatever lines it replaces.
pub fn may_mend_lines(memory: &Memory, commit: &Commit) -> bool {
    let said = memory.index.conventions.announcement(&commit.message);
    (said.is_some_and(|said| !said.is_tentative) || subject::takes_care(message::subject(&commit.message)))
        && memory.objects.culprits(commit).is_empty()
}

/// A commit's changes of sources. One with too many has none.
pub fn sources(memory: &Memory, commit: &Commit) -> Vec<Change> {
    let mut changes = memory.objects.changes(commit).unwrap_or_default();
    changes.retain(|change| memory.roles.of(&change.path).is_source);
    if changes.len() <= WIDEST { changes } else { Vec::new() }
}

/// Where a fix changes the code of one file, by distinctive lines.
pub struct Places {
    path: String,
    /// Those that it replaces or moves.
    replaced: Vec<Line>,
    /// The two between which it puts new ones, for each such place.
    gaps: Vec<[Line; 2]>,
}

fn distinctive<'l>(lines: impl Iterator<Item = &'l SourceLine<'l>>) -> impl Iterator<Item = Line> {
    lines.filter_map(Line::of).filter(|line| line.distinctive)
}

impl Places {
    pub fn of(change: &FileChange) -> Self {
        let [old, new] = source_lines::of_change(change);
        let mut places = Self { path: change.path.clone(), replaced: Vec::new(), gaps: Vec::new() };
        let counts = |line: &SourceLine| !line.is_in_tests;
        for hunk in diff::hunks(&old, &new) {
            if layout::meaning(&old, hunk.old.clone(), counts) == layout::meaning(&new, hunk.new, counts) {
                continue;
            }
            let replaced = Vec::from_iter(distinctive(old[hunk.old.clone()].iter()));
            let above = distinctive(old[..hunk.old.start].iter().rev().take(2 * MARGIN)).next();
            let below = distinctive(old[hunk.old.end..].iter().take(2 * MARGIN)).next();
            places.gaps.extend(above.zip(below).filter(|_| replaced.is_empty()).map(<[Line; 2]>::from));
            places.replaced.extend(replaced);
        }
        places
    }
}

/// Whether a fix's message mentions the pull request of an earlier commit.
pub fn cites_request(fix: &Commit, number: u32) -> bool {
    let mut numbers =
        fix.message.split('#').skip(1).map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    numbers.any(|digits| digits.and_then(|it| it.parse().ok()) == Some(number))
}

/// Whether a fix replaces lines that an earlier commit wrote, or adds some in the midst of them. If it cites that
/// commit's pull request, a file in common is enough.
pub fn mends_lines(memory: &Memory, fix: &[Places], earlier: &[&Footprint], cites_it: bool) -> bool {
    let (mut replaced, mut is_amid) = (0, false);
    for (own, theirs) in fix.iter().flat_map(|own| earlier.iter().map(move |it| (own, it))) {
        let is_theirs = |line: &Line| has(&theirs.added, line);
        let count = own.replaced.iter().filter(|line| is_theirs(line)).count();
        let is_within = cites_it || own.gaps.iter().any(|gap| gap.iter().all(is_theirs));
        if (count > 0 || is_within) && memory.names_of_file(&own.path).contains(&theirs.path) {
            (replaced, is_amid) = (replaced + count, is_amid || is_within);
        }
    }
    let all: usize = fix.iter().map(|file| file.replaced.len()).sum();
    is_amid || (replaced > 0 && replaced * SWEEP >= all)
}

/// Whether three quarters of the lines of each of two changes are the other's, backwards.
pub fn takes_back(later: &PastChange, earlier: &PastChange) -> bool {
    let mut undone = 0;
    for theirs in earlier.files.iter().map(|file| &file.footprint) {
        let own = later.files.iter().map(|file| &file.footprint).find(|own| own.path == theirs.path);
        let count = |lines: &[Line], among: &[Line]| {
            lines.iter().filter(|it| it.distinctive && has(among, it)).count()
        };
        undone +=
            own.map_or(0, |own| count(&theirs.added, &own.removed) + count(&theirs.removed, &own.added));
    }
    undone > 0 && undone * 4 >= earlier.size().max(later.size()) * 3
}
