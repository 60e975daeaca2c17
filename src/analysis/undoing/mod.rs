//! The one test of whether a change undoes a past one, be that a precedent or a record's commit.
//!
//! It compares [lines](by_lines) first. Where those have been renamed, wrapped or moved, it compares the
//! [shape](by_shape) of the code, and then looks for a [condition](by_condition) that goes.
//! Whatever it finds, it shows a line that really comes or goes.

mod by_condition;
mod by_lines;
mod by_shape;
mod changed_file;
mod losing;
mod rewording;
mod rework;

use std::cell::OnceCell;

pub use self::changed_file::ChangedFile;
pub use self::losing::OtherVersions;
use self::rewording::NewCode;
use self::rework::Rework;
use super::code::diff::FileChange;
use super::code::footprint::{self, Footprint};
use super::code::roles::{Role, Roles};
use super::past::{PastChange, PastFile};
use super::precedent::announcement::PrecedentKind;
use super::shape::repair::Repair;

/// Lines are removed for good reasons all the time, so only a fix of this weight objects to that.
/// A lighter one objects only when undoing it is most of what a change does to its files.
const WEIGHT_TO_KEEP: u32 = 4;
/// Where there is only one side to go by, this share of it has to match.
const NEARLY_ALL: f64 = 0.7;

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

/// Where one way of comparing finds an undoing, or why it finds none.
type Verdict<'a> = Result<Undoing<'a>, &'static str>;

/// The change that is judged, with its footprints.
#[derive(Default)]
pub struct Change {
    pub files: Vec<ChangedFile>,
    new_code: OnceCell<NewCode>,
    rework: OnceCell<Rework>,
}

/// What a past change did to a file, and what the judged change does to it.
type Pair<'p, 'a> = (&'p Footprint, &'a ChangedFile);

/// A fix is usually undone while its tests and docs stay, and they change while the fix stays. So
/// they only count in a change to nothing else.
fn closest_to_the_program<T>(files: impl Iterator<Item = (T, Role)>) -> Vec<T> {
    let distance = |role: Role| match role {
        _ if role.is_working_code() => 0,
        _ if !role.is_derived => 1,
        _ => 2,
    };
    let files: Vec<_> = files.map(|(file, role)| (file, distance(role))).collect();
    let nearest = files.iter().map(|(_, distance)| *distance).min();
    files.into_iter().filter(|(_, distance)| Some(*distance) == nearest).map(|(file, _)| file).collect()
}

fn own_files<'p>(past: &'p PastChange, roles: &Roles) -> Vec<&'p PastFile> {
    // Anyone may edit `.gitattributes`, so a mark there takes no file away from a record.
    let role_of = |file: &PastFile| match roles.of(&file.footprint.path) {
        role if role.is_marked_code && past.announcement.is_none() => {
            Role { is_code: true, is_derived: false, ..role }
        }
        role => role,
    };
    closest_to_the_program(past.files.iter().map(|file| (file, role_of(file))))
}

impl Change {
    pub fn new(changes: Vec<FileChange>, roles: &Roles) -> Self {
        let footprints = footprint::of(&changes);
        let file = |(change, footprint): (FileChange, _)| {
            let role = roles.of(&change.path);
            ChangedFile::new(change, footprint, role)
        };
        Self { files: changes.into_iter().zip(footprints).map(file).collect(), ..Self::default() }
    }

    pub fn texts(&self) -> impl Iterator<Item = &FileChange> + Clone {
        self.files.iter().map(|file| &file.change)
    }

    fn program(&self) -> Vec<&ChangedFile> {
        closest_to_the_program(self.files.iter().map(|file| (file, file.role)))
    }

    fn new_code(&self) -> &NewCode {
        self.new_code.get_or_init(|| NewCode::of(&self.program()))
    }

    fn rework(&self) -> &Rework {
        self.rework.get_or_init(|| {
            let program = closest_to_the_program(self.files.iter().enumerate().map(|it| (it, it.1.role)));
            let code = program.into_iter().filter(|(_, file)| file.role.is_code);
            Rework::new(code.map(|(position, file)| (position, &file.change)))
        })
    }

    /// How it undoes a past change, or why it does not. `edit_of` gives the edit of each of that one's files.
    /// Where there is none, its code has moved to where the change is, and its lines are not compared.
    pub fn undoes<'a>(
        &'a self,
        past: &PastChange,
        repairs: &[Repair],
        roles: &Roles,
        edit_of: impl Fn(&PastFile) -> Option<&'a ChangedFile>,
    ) -> Result<Undoing<'a>, String> {
        let own = own_files(past, roles);
        let pairs: Vec<Pair> =
            own.iter().filter_map(|file| Some((&file.footprint, edit_of(file)?))).collect();
        let is_at_hand =
            |repair: &Repair| pairs.is_empty() || pairs.iter().any(|(old, _)| old.path == repair.path);
        let ways: [(&str, &dyn Fn() -> Verdict<'a>); 3] = [
            ("lines", &|| by_lines::Overlap::new(past, &own, &pairs).undoing(self, repairs)),
            ("shape", &|| by_shape::undoing(self, past, repairs, is_at_hand)),
            ("condition", &|| by_condition::undoing(self, past, repairs, is_at_hand)),
        ];
        let mut reasons = Vec::new();
        for (way, compare) in ways {
            match compare() {
                Ok(found) if past.kind() == PrecedentKind::Revert => {
                    return Ok(Undoing { kind: Kind::Retry, ..found });
                }
                Ok(found) => return Ok(found),
                Err(reason) => reasons.push(format!("by {way}, {reason}")),
            }
        }
        Err(reasons.join("; "))
    }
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

    /// What is said of a change from `after` to `next`, after a recorded one from `BEFORE` to `after`.
    fn verdict(after: &str, next: &str) -> Option<(Kind, String)> {
        let fix = [FileChange::new("pool.py", BEFORE.into(), after.into())];
        let site = Site { commit: Oid::from_hex(&"a".repeat(40)).unwrap(), time: 0, number: 0 };
        let past = PastChange::new(site, footprint::of(&fix).into_iter().map(PastFile::from).collect());
        let roles = Roles::without_attributes(&Default::default());
        let change = Change::new(vec![FileChange::new("pool.py", after.into(), next.into())], &roles);
        let found = change.undoes(&past, &repair::of(&fix, &roles), &roles, |_| change.files.first()).ok()?;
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
