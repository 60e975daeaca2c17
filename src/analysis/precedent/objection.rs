//! Whether a change goes against a precedent.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::Lesson;
use super::announcement::PrecedentKind;
use super::stitch::{self, MARGIN, Stitch, distinctive};
use crate::analysis::code::diff::{FileChange, Hunk};
use crate::analysis::code::footprint::{self, Line, Mark, has};
use crate::analysis::code::rewording::Fresh;
use crate::analysis::twin::repair::Repair;
use crate::analysis::twin::undoing::{Relapse, Rework};
use crate::protocol::text::named_enum;

/// Fewer matching lines than this can be chance, so they must also be in the right place.
const CONVINCING: usize = 4;
/// With this many, it no longer matters how much of the precedent lies in other files.
const AMPLE: usize = 6;
/// And they must not be lost in a stretch with this many other new lines, which is a rewrite.
const REWRITE: usize = 3;
/// A second try is often reworked. With this many lines back, a quarter of them is enough.
const SUBSTANTIAL: usize = 10;
/// Where there is only one side to go by, this share of it has to match.
const NEARLY_ALL: f64 = 0.7;
/// Lines are removed for good reasons all the time, so only a fix of this weight objects to that.
/// A lighter one objects only when undoing it is most of what a change does to its files.
const WEIGHT_TO_KEEP: u32 = 4;
/// A shape alone is less evidence than the very lines. It is not held against a change that does so
/// many times as much besides.
const OTHER_WORK_BESIDE_LIGHT: usize = 2;
const OTHER_WORK_BESIDE_WEIGHTY: usize = 5;

named_enum! {
    /// The way in which a change goes against a precedent.
    pub enum ObjectionKind {
        /// It tries again what was reverted.
        Retry = "retry",
        /// It puts back the code that a fix replaced.
        Undo = "undo",
        /// It removes the lines that a fix added.
        Drop = "drop",
    }
}

/// One file of the change that is judged.
pub struct Altered<'a> {
    pub change: &'a FileChange,
    mark: &'a Mark,
    lines: OnceCell<[Vec<Option<Line>>; 2]>,
    reordering: OnceCell<(Vec<Line>, Vec<Line>)>,
}

/// Where a change goes against a precedent.
pub struct Clash<'a> {
    pub kind: ObjectionKind,
    pub change: &'a FileChange,
    /// In the new file, counted from 1.
    pub line: usize,
    pub evidence: &'a str,
    /// Whether the evidence is a line that the change removes.
    pub removed: bool,
}

impl<'a> Altered<'a> {
    pub fn new(change: &'a FileChange, mark: &'a Mark) -> Self {
        Self { change, mark, lines: OnceCell::new(), reordering: OnceCell::new() }
    }

    fn sides(&self) -> &[Vec<Option<Line>>; 2] {
        let FileChange { path, old, new, .. } = self.change;
        self.lines.get_or_init(|| [old, new].map(|source| footprint::lines(path, source).collect()))
    }

    fn before(&self) -> &[Option<Line>] {
        &self.sides()[0]
    }

    fn after(&self) -> &[Option<Line>] {
        &self.sides()[1]
    }

    /// Whether the line at this position of the new file is distinctive, and new.
    fn adds(&self, position: usize) -> bool {
        self.after()[position].is_some_and(|line| line.distinctive && has(&self.mark.added, &line))
    }

    /// Whether the line at this position of the old file is distinctive, and gone.
    fn removes(&self, position: usize) -> bool {
        self.before()[position].is_some_and(|line| line.distinctive && has(&self.mark.removed, &line))
    }
}

/// A precedent's stitch, and what the change does to the same file.
pub type Meeting<'s, 'a> = (&'s Stitch, &'s Altered<'a>);

/// The distinctive lines of a precedent in the files that the change touches.
#[derive(Default)]
struct Counts {
    written: usize,
    /// Those of them that the change removes.
    taken_out: usize,
    erased: usize,
    /// Those of them that the change brings back.
    put_back: usize,
}

/// Whether one of the lines around `position` is a line that the stitch has around it.
pub fn is_in_place(stitch: &Stitch, lines: &[Option<Line>], position: usize) -> bool {
    let is_other = |line: &&Line| !has(&stitch.added, line) && !has(&stitch.removed, line);
    let above = lines[..position].iter().rev().flatten().filter(is_other).take(MARGIN);
    let below = lines[position + 1..].iter().flatten().filter(is_other).take(MARGIN);
    let around: Vec<_> = above.chain(below).collect();
    let shared = around.iter().filter(|line| has(&stitch.near, line)).count();
    stitch.near.is_empty() || shared * 2 >= around.len().min(stitch.near.len()).max(1)
}

struct Hearing<'s, 'a> {
    lesson: &'s Lesson,
    meetings: &'s [Meeting<'s, 'a>],
    counts: Counts,
}

impl<'a> Hearing<'_, 'a> {
    fn is_revert(&self) -> bool {
        self.lesson.announcement.kind == PrecedentKind::Revert
    }

    fn kind(&self, for_a_fix: ObjectionKind) -> ObjectionKind {
        if self.is_revert() { ObjectionKind::Retry } else { for_a_fix }
    }

    fn must_be_in_place(&self) -> bool {
        self.counts.taken_out + self.counts.put_back < CONVINCING
    }

    /// The first line that the change brings back.
    fn restored_line(&self) -> Option<Clash<'a>> {
        for (stitch, file) in self.meetings {
            let is_back =
                |line: &Line| line.distinctive && has(&stitch.removed, line) && has(&file.mark.added, line);
            let is_other = |position: &usize| {
                file.adds(*position) && !file.after()[*position].as_ref().is_some_and(is_back)
            };
            let may_count = |hunk: &Hunk| {
                !self.must_be_in_place()
                    || self.is_revert()
                    || hunk.new.clone().filter(is_other).count() < REWRITE
            };
            for position in file.change.hunks().into_iter().filter(may_count).flat_map(|hunk| hunk.new) {
                if file.after()[position].as_ref().is_some_and(is_back)
                    && (!self.must_be_in_place() || is_in_place(stitch, file.after(), position))
                {
                    let evidence = file.change.new.lines().nth(position).unwrap_or_default();
                    let kind = self.kind(ObjectionKind::Undo);
                    return Some(Clash {
                        kind,
                        change: file.change,
                        line: position + 1,
                        evidence,
                        removed: false,
                    });
                }
            }
        }
        None
    }

    /// Whether what comes back is news. If the file had it all along, the change has landed again
    /// already, and is only being copied.
    fn brings_news(&self) -> bool {
        let (mut news, mut others) = (0, 0);
        for (stitch, file) in self.meetings {
            let had: HashSet<_> = file.before().iter().flatten().collect();
            for line in distinctive(&file.mark.added) {
                match has(&stitch.removed, line) {
                    true => news += usize::from(!had.contains(line)),
                    false => others += 1,
                }
            }
        }
        news * 2 >= self.counts.put_back || others == 0
    }

    /// The change puts back what the precedent erased.
    fn restoration(&self) -> Option<Clash<'a>> {
        let Counts { written, taken_out, erased, put_back } = self.counts;
        let most_is_back = put_back * 2 > erased;
        let swaps_back = most_is_back && taken_out * 2 > written;
        let is_restored = if self.is_revert() {
            let old_code_goes = taken_out * 2 > written && put_back * 3 >= erased;
            most_is_back || old_code_goes || (put_back >= SUBSTANTIAL && put_back * 4 >= erased)
        } else {
            written == 0 && put_back as f64 >= NEARLY_ALL * erased as f64
        };
        (swaps_back || (is_restored && self.brings_news())).then(|| self.restored_line()).flatten()
    }

    /// The change takes out what the precedent wrote, and leaves the code around it.
    fn removal(&self, fresh: &Fresh) -> Option<Clash<'a>> {
        let Counts { written, taken_out, .. } = self.counts;
        if (taken_out as f64) < NEARLY_ALL * written as f64 || self.lesson.weight() < WEIGHT_TO_KEEP {
            return None;
        }
        let (mut lost, mut strangers, mut first) = (Vec::new(), 0, None);
        for (stitch, file) in self.meetings.iter().filter(|(_, file)| !file.change.new.is_empty()) {
            let old: Vec<_> = file.change.old.lines().collect();
            let is_own = |at: &usize| file.before()[*at].is_some_and(|line| has(&stitch.added, &line));
            for hunk in file.change.hunks() {
                let (own, other): (Vec<_>, Vec<_>) =
                    hunk.old.clone().filter(|at| file.removes(*at)).partition(is_own);
                let Some(&at) = own
                    .iter()
                    .find(|at| !self.must_be_in_place() || is_in_place(stitch, file.before(), **at))
                else {
                    continue;
                };
                strangers += other.len() + hunk.new.clone().filter(|at| file.adds(*at)).count();
                lost.extend(own.iter().map(|at| old[*at]));
                let line = (hunk.new.start + 1).min(file.after().len());
                let kind = self.kind(ObjectionKind::Drop);
                first.get_or_insert(Clash {
                    kind,
                    change: file.change,
                    line,
                    evidence: old[at],
                    removed: true,
                });
            }
        }
        // With other lines going too, or coming in their place, the code is being rewritten.
        let is_rewrite = strangers * 4 > lost.len() || fresh.has_most_of(&lost);
        first.filter(|_| !is_rewrite)
    }

    /// The precedent changed no distinctive line, and the change puts the lines back in their old order.
    fn reordering(&self) -> Option<Clash<'a>> {
        let (mut pairs, mut undone, mut first) = (0, 0, None);
        for (stitch, file) in self.meetings {
            let (joined, parted) = file.reordering.get_or_init(|| stitch::reordering(file.change));
            let rejoined = stitch.parted.iter().filter(|pair| has(joined, pair)).count();
            pairs += stitch.joined.len() + stitch.parted.len();
            undone += rejoined + stitch.joined.iter().filter(|pair| has(parted, pair)).count();
            first = first.or((rejoined > 0).then_some(file.change));
        }
        let change = first.filter(|_| undone as f64 >= NEARLY_ALL * pairs as f64)?;
        let position = change.hunks().first()?.new.start;
        let evidence = change.new.lines().nth(position).unwrap_or_default();
        Some(Clash {
            kind: self.kind(ObjectionKind::Undo),
            change,
            line: position + 1,
            evidence,
            removed: false,
        })
    }
}

/// How a change goes against a precedent under other names, or in another layout or file. Without
/// meetings, the precedent's code has moved to where the change is.
pub fn by_shape<'a>(
    lesson: &Lesson,
    meetings: &[Meeting],
    repairs: &[Repair],
    rework: &Rework<'a>,
) -> Option<Clash<'a>> {
    let is_at_hand = |repair: &Repair| {
        meetings.is_empty() || meetings.iter().any(|(stitch, _)| stitch.path == repair.path)
    };
    let relapse = rework.undoes(repairs, is_at_hand)?;
    let is_light = lesson.weight() < WEIGHT_TO_KEEP;
    let other_work = if is_light { OTHER_WORK_BESIDE_LIGHT } else { OTHER_WORK_BESIDE_WEIGHTY };
    if (is_light && relapse.dropped_line.is_some()) || rework.dwarfs(&relapse, other_work) {
        return None;
    }
    let Relapse { change, line, dropped_line, .. } = relapse;
    let kind = match (lesson.announcement.kind, dropped_line) {
        (PrecedentKind::Revert, _) => ObjectionKind::Retry,
        (_, Some(_)) => ObjectionKind::Drop,
        (_, None) => ObjectionKind::Undo,
    };
    let evidence = match dropped_line {
        Some(line) => change.old.lines().nth(line - 1),
        None => change.new.lines().nth(line - 1),
    };
    Some(Clash {
        kind,
        change,
        line,
        evidence: evidence.unwrap_or_default(),
        removed: dropped_line.is_some(),
    })
}

/// How a change goes against a precedent, if it does. It is judged within the files that they both
/// touch, since a fix is usually undone while its tests stay. `fresh` is all that the change adds.
pub fn find<'a>(lesson: &Lesson, meetings: &[Meeting<'_, 'a>], fresh: &Fresh) -> Option<Clash<'a>> {
    let mut counts = Counts::default();
    for (stitch, file) in meetings {
        counts.written += distinctive(&stitch.added).count();
        counts.taken_out += distinctive(&stitch.added).filter(|line| has(&file.mark.removed, line)).count();
        counts.erased += distinctive(&stitch.removed).count();
        counts.put_back += distinctive(&stitch.removed).filter(|line| has(&file.mark.added, line)).count();
    }
    let matching = counts.taken_out + counts.put_back;
    let changed_lines =
        |file: &Altered| distinctive(&file.mark.added).chain(distinctive(&file.mark.removed)).count();
    let changed: usize = meetings.iter().map(|(_, file)| changed_lines(file)).sum();
    let is_incidental = matching < AMPLE && matching * 2 < changed;
    if is_incidental && lesson.weight() < WEIGHT_TO_KEEP {
        return None;
    }
    let hearing = Hearing { lesson, meetings, counts };
    if lesson.size() == 0 {
        hearing.reordering()
    } else if matching == 0 || (matching < AMPLE && matching * 3 < lesson.size()) {
        None
    } else if hearing.counts.erased > 0 {
        hearing.restoration()
    } else {
        hearing.removal(fresh)
    }
}
