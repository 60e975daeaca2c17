//! Whether a change takes out exactly a condition that a fix put in: an operand such as `&& !is_empty(list)`,
//! or an `if`. That is how fixes are really undone, so neither other work nor a light fix excuses it.

use std::cell::LazyCell;
use std::ops::Range;

use super::rework::Rework;
use super::{Change, Kind, Undoing, Verdict};
use crate::analysis::code::diff::{self, Hunk};
use crate::analysis::past::PastChange;
use crate::analysis::precedent::announcement::PrecedentKind;
use crate::analysis::shape::corpus::Stretch;
use crate::analysis::shape::repair::Repair;
use crate::analysis::shape::unit::{Unit, UnitRole};

/// The words that start a check.
const CHECKS: [&str; 5] = ["if", "unless", "guard", "assert", "require"];
/// Ruby and Perl put these first, and the check after them.
const EXITS: [&str; 5] = ["return", "raise", "next", "break", "die"];
/// What joins an operand to another. Each sign is a unit.
const OPERATORS: [&[&str]; 4] = [&["&", "&"], &["|", "|"], &["and"], &["or"]];
/// A repair of more units than this is new code that has conditions in it.
const LONGEST_REPAIR: usize = 120;
/// An operand has to be one in so many of the units that the fix changed inside functions. A check has to be more of
/// them, as checks come and go with the code that they belong to.
const SHARE_OF_OPERAND: usize = 5;
const SHARE_OF_CHECK: usize = 2;
/// A condition is the fix's own, and not one like it, where this many units around it are as the fix left them.
const SAME_NEIGHBOURS: usize = 4;
/// Another condition within so many units has taken its place.
const NEARBY: usize = 4;

/// A condition that a fix put in, amid the code that the fix left.
struct Condition {
    code: Vec<Unit>,
    place: Range<usize>,
}

fn spells(units: &[Unit], words: &[&str]) -> bool {
    units.len() == words.len() && units.iter().zip(words).all(|(unit, word)| unit.is_spelt(word))
}

fn starts_check(units: &[Unit]) -> bool {
    let is_among = |unit: &Unit, words: &[&str]| words.iter().any(|word| unit.is_spelt(word));
    let is_checked_exit =
        |first| is_among(first, &EXITS) && units.iter().any(|it| is_among(it, &["if", "unless"]));
    units.first().is_some_and(|first| is_among(first, &CHECKS) || is_checked_exit(first))
}

fn is_operand(units: &[Unit]) -> bool {
    OPERATORS.iter().filter(|operator| operator.len() < units.len()).any(|operator| {
        spells(&units[..operator.len()], operator) || spells(&units[units.len() - operator.len()..], operator)
    })
}

/// Whether any of this code decides something.
fn decides(units: &[Unit]) -> bool {
    let words = || CHECKS.into_iter().chain(OPERATORS.map(|operator| operator[0])).chain(["?"]);
    units.iter().any(|unit| words().any(|word| unit.is_spelt(word)))
}

/// An insertion can be shifted as long as it repeats its neighbours: `a [&& b] && c` is `a && [b &&] c`.
fn shifts(code: &[Unit], mut place: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    while place.start > 0 && code[place.start - 1] == code[place.end - 1] {
        place = place.start - 1..place.end - 1;
    }
    let next = |place: &Range<usize>| {
        (code.get(place.end) == Some(&code[place.start])).then(|| place.start + 1..place.end + 1)
    };
    std::iter::successors(Some(place), next)
}

fn conditions_of(repair: &Repair) -> Vec<Condition> {
    if repair.size() > LONGEST_REPAIR || !decides(&repair.after) {
        return Vec::new();
    }
    let (before, after) = (repair.excerpt_before().units, repair.excerpt_after().units);
    let is_condition = |place: &Range<usize>| {
        let units = &after[place.clone()];
        (starts_check(units) || is_operand(units)) && units.iter().any(|unit| unit.role() != UnitRole::Fixed)
    };
    let insertions = diff::hunks(&before, &after).into_iter().filter(|hunk| hunk.old.is_empty());
    let places = insertions.filter_map(|hunk| shifts(&after, hunk.new).find(is_condition));
    places.map(|place| Condition { code: after.clone(), place }).collect()
}

impl Condition {
    fn units(&self) -> &[Unit] {
        &self.code[self.place.clone()]
    }

    fn times_gone(&self, rework: &Rework) -> usize {
        rework.old.exactly(self.units()).len().saturating_sub(rework.new.exactly(self.units()).len())
    }

    fn has_its_neighbours(&self, code: &[Unit], place: &Range<usize>) -> bool {
        let on_left = diff::shared_end(&self.code[..self.place.start], &code[..place.start]);
        let (on_right, _) = diff::shared_ends(&self.code[self.place.end..], &code[place.end..]);
        on_left + on_right >= SAME_NEIGHBOURS.min(self.code.len() - self.place.len())
    }

    /// Whether a hunk inserts code just where this check was, and about something that it was about.
    fn stands_in(&self, hunk: &Hunk, place: &Range<usize>, new: &[Unit]) -> bool {
        let is_in_place =
            |shifted: Range<usize>| hunk.old.start + shifted.start == place.start + hunk.new.start;
        let is_shared = |unit: &Unit| unit.role() != UnitRole::Fixed && self.units().contains(unit);
        starts_check(self.units())
            && hunk.old.is_empty()
            && new[hunk.new.clone()].iter().any(is_shared)
            && shifts(new, hunk.new.clone()).any(is_in_place)
    }

    /// Whether the new code is the old one without the condition, as far as that place goes.
    fn is_cut_out(&self, old: &[Unit], place: &Range<usize>, new: &[Unit]) -> Result<(), &'static str> {
        let without = [&old[..place.start], &old[place.end..]].concat();
        let is_within = |hunk: &Hunk, margin| {
            (hunk.old.start..=hunk.old.end + 2 * margin).contains(&(place.start + margin))
        };
        for hunk in diff::hunks(&without, new).iter().filter(|hunk| is_within(hunk, NEARBY)) {
            if decides(&new[hunk.new.clone()]) || self.stands_in(hunk, place, new) {
                return Err("other code takes the place of its condition");
            }
            let shapes = |units: &[Unit]| Vec::from_iter(units.iter().map(|unit| unit.shape()));
            let is_renamed = shapes(&without[hunk.old.clone()]) == shapes(&new[hunk.new.clone()]);
            if !hunk.old.is_empty() && !is_renamed && is_within(hunk, 0) {
                return Err("the code around its condition goes too");
            }
        }
        Ok(())
    }

    /// The last member or function that it tests, before anything that it then does.
    fn subject(&self) -> Option<&Unit> {
        let ends_test =
            |unit: &Unit| EXITS.iter().chain(&["{", ":", "throw", "goto"]).any(|word| unit.is_spelt(word));
        let test = self.units().iter().skip(1).take_while(|unit| !ends_test(unit));
        test.filter(|unit| matches!(unit.role(), UnitRole::Name | UnitRole::Call)).last()
    }

    /// Whether new code elsewhere tests its subject or has all that the condition names, as after a move into a caller or a helper.
    /// Local names mean something only in the `home` stretch.
    fn is_written_anew(&self, rework: &Rework, home: usize) -> bool {
        let having =
            |roles: &[UnitRole]| Vec::from_iter(self.units().iter().filter(|it| roles.contains(&it.role())));
        let (names, locals) = (having(&[UnitRole::Name, UnitRole::Call]), having(&[UnitRole::Local]));
        if names.is_empty() {
            let inserted = &rework.inserted()[home];
            return decides(inserted) && locals.iter().all(|local| inserted.contains(local));
        }
        if self
            .subject()
            .is_some_and(|name| rework.inserted().iter().any(|new| decides(new) && new.contains(name)))
        {
            return true;
        }
        let is_inserted = |name: &Unit| rework.inserted().iter().any(|inserted| inserted.contains(name));
        names.into_iter().all(|name| is_inserted(name) || rework.new.count(*name) >= rework.old.count(*name))
    }

    fn undoing<'a>(&self, change: &'a Change) -> Verdict<'a> {
        let rework = change.rework();
        let (old, new) = (rework.old.stretches(), rework.new.stretches());
        if self.times_gone(rework) == 0 {
            return Err("its condition stays, or only moves");
        }
        let mut reason = "a condition like its own goes, in another place";
        for (home, start) in rework.old.exactly(self.units()) {
            let (code, place) = (&old[home].passage.units, start..start + self.place.len());
            if !self.has_its_neighbours(code, &place) {
                continue;
            }
            match self.is_cut_out(code, &place, &new[home].passage.units) {
                Err(why) => reason = why,
                Ok(()) if self.is_written_anew(rework, home) => {
                    return Err("its condition lives on in other words");
                }
                Ok(()) => return self.shown(change, &old[home], place),
            }
        }
        Err(reason)
    }

    fn shown<'a>(&self, change: &'a Change, stretch: &Stretch, place: Range<usize>) -> Verdict<'a> {
        let file = &change.files[stretch.file];
        let [first, last] =
            [place.start, place.end - 1].map(|at| stretch.offset + stretch.passage.line_of(at));
        let lines: Vec<_> = file.old_positions().filter(|line| (first..=last).contains(line)).collect();
        let mut texts = file.change.old.lines().take(last + 1).skip(first);
        if texts.any(|text| text.to_lowercase().contains("deprecat")) {
            return Err("its condition announces a deprecation, and so was meant to go");
        }
        // An operator may end the line above its operand.
        let own: Vec<_> = lines.iter().copied().filter(|line| file.removes(*line)).collect();
        let found =
            file.going(&own).or_else(|| file.going(&lines)).ok_or("its condition is on no line that goes")?;
        Ok(Undoing { kind: if starts_check(self.units()) { Kind::Drop } else { Kind::Undo }, ..found })
    }
}

/// How many units a repair removed and added, without those that it left between them.
fn changed_units(repair: &Repair) -> usize {
    diff::hunks(&repair.before, &repair.after).iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum()
}

/// `is_at_hand` tells the repairs that are in the changed files.
pub(super) fn undoing<'a>(
    change: &'a Change,
    past: &PastChange,
    repairs: &[Repair],
    is_at_hand: impl Fn(&Repair) -> bool,
) -> Verdict<'a> {
    let mut verdict = Err("it added none");
    // What a revert puts in is old code.
    let own = repairs.iter().filter(|repair| is_at_hand(repair) && past.kind() != PrecedentKind::Revert);
    let size = LazyCell::new(|| repairs.iter().filter(|repair| repair.is_in_body).map(changed_units).sum());
    for condition in own.flat_map(conditions_of) {
        let share = if starts_check(condition.units()) { SHARE_OF_CHECK } else { SHARE_OF_OPERAND };
        // A fix may put one condition into several places. Those that the change leaves do not count.
        let put_in = repairs.iter().filter(|repair| repair.after == condition.units()).count();
        let copies = if put_in > 1 { put_in.min(condition.times_gone(change.rework())).max(1) } else { 1 };
        verdict = verdict.or_else(|_| match condition.place.len() * copies * share >= *size {
            true => condition.undoing(change),
            false => Err("its conditions are a small part of it"),
        });
    }
    verdict
}

#[cfg(test)]
mod tests {
    use crate::analysis::code::diff::FileChange;
    use crate::analysis::code::roles::Roles;
    use crate::analysis::past::PastChange;
    use crate::analysis::shape::repair;
    use crate::analysis::undoing::Change;
    use crate::protocol::fold::Site;
    use crate::protocol::oid::Oid;

    fn function(body: &str) -> String {
        format!(
            "function ship(order, depot) {{\n  const route = plan(order.address);\n  {body}\n  track(route);\n}}\n"
        )
    }

    /// The line that shows an undoing, where a fix led from `before` to `after`, and then other work gives `next`.
    fn verdict(before: &str, after: &str, next: &str) -> Result<String, &'static str> {
        let roles = Roles::without_attributes(&Default::default());
        let repairs = repair::of(&[FileChange::new("a.js", function(before), function(after))], &roles);
        let site = Site { commit: Oid::from_hex(&"a".repeat(40)).unwrap(), time: 0, number: 0 };
        let other_work = "function weigh(order) {\n  return order.parcels.map(mass);\n}\n";
        let change =
            Change::new(vec![FileChange::new("a.js", function(after), function(next) + other_work)], &roles);
        let found = super::undoing(&change, &PastChange::new(site, Vec::new()), &repairs, |_| true)?;
        Ok(found.evidence.trim().to_owned())
    }

    #[test]
    fn only_the_very_condition_going_counts() {
        let (plain, operand) = ("send(order, depot.open);", "send(order, depot.open && !isHeld(order));");
        let (check, checked) =
            ("if (isHeld(order)) return;", "if (isHeld(order)) return;\n  send(order, depot.open);");
        let wrapped = "if (!isHeld(order)) {\n  send(order, depot.open);\n  }";
        for (after, next, expected) in [
            (operand, plain, Ok(operand)),
            (operand, "send(order, route, depot.open, urgent);", Ok(operand)),
            (operand, "send(order, depot.isOpen);", Ok(operand)),
            (checked, plain, Ok(check)),
            (checked, "send(order, urgent, depot.open);", Ok(check)),
            (checked, "count(depot);\n  send(order, depot.open);", Ok(check)),
            (&checked.replace("open)", "open, route)"), "send(order, depot.open, route);", Ok(check)),
            ("return unless held(order)\n  send(order, depot.open);", plain, Ok("return unless held(order)")),
            (wrapped, plain, Ok("if (!isHeld(order)) {")),
            (
                operand,
                "send(order,\n depot.open &&\n !isHeld(order));",
                Err("its condition stays, or only moves"),
            ),
            (
                operand,
                "send(order, depot.open && isFree(order));",
                Err("other code takes the place of its condition"),
            ),
            (
                checked,
                "refuseHeld(order);\n  send(order, depot.open);",
                Err("other code takes the place of its condition"),
            ),
            (operand, checked, Err("its condition lives on in other words")),
            (
                "if (order.route.isHeld) return;\n  send(order, depot.open);",
                "send(order, depot.open);\n  keep(route, order.parcels, depot.name);\n  if (way.isHeld) undo();",
                Err("its condition lives on in other words"),
            ),
            (
                "if (isHeld(order)) warn('deprecated');\n  send(order, depot.open);",
                plain,
                Err("its condition announces a deprecation, and so was meant to go"),
            ),
            (operand, "", Err("the code around its condition goes too")),
            ("send(order, depot.open, route);", plain, Err("it added none")),
        ] {
            assert_eq!(verdict(plain, after, next).as_deref(), expected.as_deref(), "{after} to {next}");
        }
    }
}
