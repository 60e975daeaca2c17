//! The one test of whether a change undoes a past one, be that a precedent or a record's commit.
//!
//! It compares [lines](by_lines) first. Where those have been renamed, wrapped or moved, it compares the
//! [shape](by_shape) of the code. Whatever it finds, it shows a line that really comes or goes.

mod by_lines;
mod by_shape;
mod losing;
mod rewording;

use std::cell::OnceCell;
use std::ops::Range;

use self::by_shape::{Relapse, Rework};
pub use self::losing::OtherVersions;
use self::rewording::NewCode;
use super::code::diff::{self, FileChange, Hunk};
use super::code::footprint::{self, Footprint, Line, Reordering, has};
use super::code::roles::Roles;
use super::code::source_lines::{self, SourceLine};
use super::past::{PastChange, PastFile};
use super::precedent::announcement::PrecedentKind;
use super::shape::repair::Repair;
use super::shape::unit::{Passage, UnitRole};

/// Lines are removed for good reasons all the time, so only a fix of this weight objects to that.
/// A lighter one objects only when undoing it is most of what a change does to its files.
const WEIGHT_TO_KEEP: u32 = 4;
/// Where there is only one side to go by, this share of it has to match.
const NEARLY_ALL: f64 = 0.7;
/// A shape alone is less evidence than the very lines. It is not held against a change that does so
/// many times as much besides.
const OTHER_WORK_BESIDE_LIGHT: usize = 2;
const OTHER_WORK_BESIDE_WEIGHTY: usize = 5;

/// The way in which a change goes against a past one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// It tries again what was reverted.
    Retry,
    /// It puts back the code that was replaced.
    Undo,
    /// It removes the lines that were added.
    Drop,
    /// It settles a conflict, and leaves the past change out.
    Loss,
}

/// Where a change undoes a past one.
#[derive(Clone, Copy, Debug)]
pub struct Undoing<'a> {
    pub kind: Kind,
    pub path: &'a str,
    /// In the new file, counted from 1.
    pub line: usize,
    pub evidence: &'a str,
    /// Whether the evidence is a line that the change removes.
    pub removed: bool,
    /// Whether the very lines from before are back.
    pub is_certain: bool,
}

/// One file of the change that is judged. Positions count from 0.
pub struct ChangedFile<'a> {
    pub change: &'a FileChange,
    pub footprint: &'a Footprint,
    lines: OnceCell<[Vec<Option<Line>>; 2]>,
    hunks: OnceCell<Vec<Hunk>>,
    reordering: OnceCell<Reordering>,
}

impl<'a> ChangedFile<'a> {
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

    fn hunks(&self) -> &[Hunk] {
        self.hunks.get_or_init(|| {
            let [old, new] = source_lines::of_change(self.change);
            diff::hunks(&old, &new)
        })
    }

    /// Whether the line at this position of the new file is distinctive, and new.
    fn adds(&self, position: usize) -> bool {
        self.after()[position].is_some_and(|line| line.distinctive && has(&self.footprint.added, &line))
    }

    /// Whether the line at this position of the old file is distinctive, and gone.
    fn removes(&self, position: usize) -> bool {
        self.before()[position].is_some_and(|line| line.distinctive && has(&self.footprint.removed, &line))
    }

    /// Shows the one that matters most among these positions of the new file.
    fn coming(&self, positions: &[usize]) -> Option<Undoing<'a>> {
        let (position, SourceLine { text: evidence, .. }) =
            most_telling(&self.change.path, &self.change.new, positions)?;
        let path = &self.change.path;
        Some(Undoing {
            kind: Kind::Undo,
            path,
            line: position + 1,
            evidence,
            removed: false,
            is_certain: true,
        })
    }

    /// Shows the one that matters most among these positions of the old file, at the place where it was.
    /// Nothing is shown of lines that only declare or annotate.
    fn going(&self, positions: &[usize]) -> Option<Undoing<'a>> {
        let path = &self.change.path;
        let (position, shown) = most_telling(path, &self.change.old, positions)?;
        let hunk = self.hunks().iter().find(|hunk| hunk.old.contains(&position))?;
        let line = (hunk.new.start + 1).min(self.after().len()).max(1);
        let found =
            Undoing { kind: Kind::Drop, path, line, evidence: shown.text, removed: true, is_certain: false };
        does_something(&shown).then_some(found)
    }
}

/// Whether a line calls, compares or assigns something. `static void` and `@staticmethod` do not.
fn does_something(line: &SourceLine) -> bool {
    let has_name = Passage::read([line]).units.iter().any(|unit| unit.role() != UnitRole::Fixed);
    let is_annotation = line.code.trim_start().starts_with('@') && !line.code.contains('(');
    has_name && !is_annotation
}

/// The first of these lines that does something, or else the first.
fn most_telling<'t>(path: &str, source: &'t str, positions: &[usize]) -> Option<(usize, SourceLine<'t>)> {
    positions.first()?;
    let all = source_lines::read(path, source);
    let mut lines = positions.iter().filter_map(|position| Some((*position, *all.get(*position)?)));
    lines.clone().find(|(_, line)| does_something(line)).or_else(|| lines.next())
}

/// The change that is judged.
pub struct Change<'a> {
    pub files: Vec<ChangedFile<'a>>,
    roles: &'a Roles<'a>,
    new_code: OnceCell<NewCode>,
    rework: OnceCell<Rework<'a>>,
}

/// What a past change did to a file, and what the judged change does to it.
pub type Pair<'s, 'a> = (&'s Footprint, &'s ChangedFile<'a>);

/// A fix is usually undone while its tests and docs stay, and they change while the fix stays. So
/// they only count in a change to nothing else.
fn closest_to_the_program<'f, T>(files: &'f [T], roles: &Roles, path: impl Fn(&T) -> &str) -> Vec<&'f T> {
    let distance = |file: &T| match roles.of(path(file)) {
        role if role.is_working_code() => 0,
        role if !role.is_derived => 1,
        _ => 2,
    };
    let nearest = files.iter().map(distance).min();
    files.iter().filter(|file| Some(distance(file)) == nearest).collect()
}

impl<'a> Change<'a> {
    pub fn new(changes: &'a [FileChange], footprints: &'a [Footprint], roles: &'a Roles<'a>) -> Self {
        let file = |(change, footprint)| ChangedFile {
            change,
            footprint,
            lines: OnceCell::new(),
            hunks: OnceCell::new(),
            reordering: OnceCell::new(),
        };
        let files = changes.iter().zip(footprints).map(file).collect();
        Self { files, roles, new_code: OnceCell::new(), rework: OnceCell::new() }
    }

    fn program(&self) -> Vec<&ChangedFile<'a>> {
        closest_to_the_program(&self.files, self.roles, |file| &file.change.path)
    }

    fn new_code(&self) -> &NewCode {
        self.new_code.get_or_init(|| NewCode::of(&self.program()))
    }

    fn rework(&self) -> &Rework<'a> {
        self.rework.get_or_init(|| {
            let changes = self.program().into_iter().map(|file| file.change);
            Rework::new(changes.filter(|change| self.roles.of(&change.path).is_code).collect())
        })
    }

    fn file_of(&self, change: &FileChange) -> Option<&ChangedFile<'a>> {
        self.files.iter().find(|file| std::ptr::eq(file.change, change))
    }

    /// How it undoes a past change, if it does. `edit_of` gives the edit of each of that one's files.
    /// Where there is none, its code has moved to where the change is, and only shapes are compared.
    pub fn undoes<'s>(
        &'s self,
        past: &'s PastChange,
        repairs: &[Repair],
        edit_of: impl Fn(&PastFile) -> Option<&'s ChangedFile<'a>>,
    ) -> Option<Undoing<'a>> {
        let own = closest_to_the_program(&past.files, self.roles, |file| &file.footprint.path);
        let pairs: Vec<Pair> =
            own.iter().filter_map(|file| Some((&file.footprint, edit_of(file)?))).collect();
        let overlap = by_lines::Overlap::new(past, &own, &pairs);
        let by_lines = || overlap.undoing(self).filter(|it| !(it.removed && self.rework().keeps(repairs)));
        let mut found =
            overlap.exact_reversal().or_else(by_lines).or_else(|| self.by_shape(past, &pairs, repairs))?;
        if past.kind() == PrecedentKind::Revert {
            found.kind = Kind::Retry;
        }
        Some(found)
    }

    fn by_shape(&self, past: &PastChange, pairs: &[Pair], repairs: &[Repair]) -> Option<Undoing<'a>> {
        let is_at_hand =
            |repair: &Repair| pairs.is_empty() || pairs.iter().any(|(old, _)| old.path == repair.path);
        if !repairs.iter().any(is_at_hand) {
            return None;
        }
        let relapse = self.rework().undoes(repairs, is_at_hand)?;
        let is_light = past.weight() < WEIGHT_TO_KEEP;
        let other_work = if is_light { OTHER_WORK_BESIDE_LIGHT } else { OTHER_WORK_BESIDE_WEIGHTY };
        let is_incidental = past.announcement.is_some() && self.rework().dwarfs(&relapse, other_work);
        if is_incidental || (is_light && relapse.drops_lines) {
            return None;
        }
        let found =
            if relapse.drops_lines { self.dropped_lines(&relapse) } else { self.restored_lines(&relapse) };
        found.map(|found| Undoing { is_certain: false, ..found })
    }

    /// Shapes can match by chance. The fix's lines must really go, and not live on in other words.
    fn dropped_lines(&self, relapse: &Relapse<'a>) -> Option<Undoing<'a>> {
        let Relapse { after, before, .. } = relapse;
        let file = self.file_of(after.change)?;
        let is_distinctive = |position: &usize| file.before()[*position].is_some_and(|line| line.distinctive);
        let lines: Vec<_> = within(&after.lines, file.before()).filter(is_distinctive).collect();
        let lost: Vec<_> = lines.iter().copied().filter(|position| file.removes(*position)).collect();
        // The new lines of a file that is reformatted have almost any word.
        let lives_on = !self.rework().only_drops(relapse) && self.new_code().has_most_of(file, &lost);
        if (lost.len() as f64) < NEARLY_ALL * lines.len() as f64 || lives_on {
            return None;
        }
        let found = file.going(&lost)?;
        if std::ptr::eq(after.change, before.change) {
            return Some(found);
        }
        Some(Undoing { path: &before.change.path, line: before.lines.start + 1, ..found })
    }

    fn restored_lines(&self, Relapse { before, .. }: &Relapse<'a>) -> Option<Undoing<'a>> {
        let file = self.file_of(before.change)?;
        let is_new = |position: &usize| file.hunks().iter().any(|hunk| hunk.new.contains(position));
        file.coming(&within(&before.lines, file.after()).filter(is_new).collect::<Vec<_>>())
    }
}

fn within<T>(positions: &Range<usize>, lines: &[T]) -> Range<usize> {
    positions.start..positions.end.min(lines.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::shape::repair;
    use crate::protocol::fold::Site;
    use crate::protocol::oid::Oid;

    const BEFORE: &str = "\
def release(pool, connection):
    record_release(pool.statistics, connection.age)
    pool.idle.append(connection)
    pool.count_in_use -= 1
    notify_waiters(pool.waiters)
";
    const APPEND: &str = "    pool.idle.append(connection)\n";
    const CHECK: &str =
        "    if connection.is_closed():\n        raise PoolError('an alpha-numeric name is wanted')\n";

    /// What is said of a change from `mended` to `next`, after a recorded one from `BROKEN` to `mended`.
    fn verdict(after: &str, next: &str) -> Option<(Kind, String)> {
        let fix = [FileChange::new("pool.py", BEFORE.into(), after.into())];
        let site = Site { commit: Oid::from_hex(&"a".repeat(40)).unwrap(), time: 0, number: 0 };
        let past = PastChange::new(site, footprint::of(&fix).into_iter().map(PastFile::from).collect());
        let edits = [FileChange::new("pool.py", after.into(), next.into())];
        let footprints = footprint::of(&edits);
        let roles = Roles::without_attributes(&Default::default());
        let change = Change::new(&edits, &footprints, &roles);
        let found = change.undoes(&past, &repair::of(&fix, &roles), |_| change.files.first())?;
        Some((found.kind, found.evidence.trim().to_owned()))
    }

    #[test]
    fn what_is_an_undoing_and_which_line_shows_it() {
        let checked = BEFORE.replace(APPEND, &format!("{CHECK}{APPEND}"));
        let reset = BEFORE.replace("append(connection)", "append(connection.reset_state())");
        let helper = format!(
            "{}\n\ndef verify(connection):\n{CHECK}",
            checked.replace(CHECK, "    verify(connection)\n")
        );
        let decorated = format!("@staticmethod\n{BEFORE}");
        let short = BEFORE.replace(APPEND, &format!("{APPEND}    gc(2)\n"));
        let notified = BEFORE.replace(APPEND, &format!("{APPEND}    notify_waiters(pool.idle)\n"));
        let wrapped = BEFORE.replace('(', "(\n        ").replace(')', ",\n    )");
        let undo = |line: &str| Some((Kind::Undo, line.to_owned()));
        let cases = [
            (
                "the old line is back",
                &reset,
                format!("{BEFORE}# More\n"),
                undo("pool.idle.append(connection)"),
            ),
            (
                "under other names",
                &reset,
                BEFORE.replace("connection", "link"),
                Some((Kind::Drop, "pool.idle.append(connection.reset_state())".into())),
            ),
            (
                "the check goes",
                &checked,
                format!("{BEFORE}# More\n"),
                Some((Kind::Drop, "if connection.is_closed():".into())),
            ),
            ("a short line goes", &short, format!("{BEFORE}# More\n"), Some((Kind::Drop, "gc(2)".into()))),
            (
                "a line goes while all its words are laid out anew",
                &notified,
                wrapped,
                Some((Kind::Drop, "notify_waiters(pool.idle)".into())),
            ),
            ("a message is respelt", &checked, checked.replace("alpha-numeric", "alphanumeric"), None),
            ("the check moves into a helper", &checked, helper, None),
            (
                "the function is replaced",
                &checked,
                "def release(pool, link):\n    pool.manager.take_back(link)\n".into(),
                None,
            ),
            ("only an annotation goes", &decorated, format!("{BEFORE}# More\n"), None),
        ];
        for (name, after, next, expected) in cases {
            assert_eq!(verdict(after, &next), expected, "{name}");
        }
    }
}
