//! The gate before an edit or a merge.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::rules::lesson;
use super::{Finding, Gates, Level, Rule, views};
use crate::operations::select::focus::{Focus, Target};
use crate::operations::select::score::{self, Scored, Signal};
use crate::protocol::digest::symbols;
use crate::protocol::fold::Entry;
use crate::protocol::path::Pattern;
use crate::protocol::record::{Block, Flag, Key, Severity};
use crate::repository::Repo;
use crate::repository::comparison::Changes;
use crate::repository::git::Side;
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::sources::Sources;
use crate::{Provenance, Result};

/// The words of a task alone close no gate.
const LEAST_SCORE: u32 = 3;
/// The trailers that ask for approval: a key, its value, and their name in [`Approval::triggered_by`].
const NEEDS_APPROVAL: [(Key, &str, &str); 2] =
    [(Key::Blast, "system", "Blast:system"), (Key::Undo, "permanent", "Undo:permanent")];

/// The question for [`Gates::enforce`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Enforce {
    /// The files, symbols or change in question.
    pub focus: Focus,
    /// The least severity that closes the gate.
    pub fail_on: Severity,
    /// Whether `Blast: system` or `Undo: permanent` in the change closes it too.
    pub require_approval: bool,
}

impl Enforce {
    /// Closes the gate for a scar of severity `high` or worse.
    pub fn on(focus: Focus) -> Self {
        Self { focus, fail_on: Severity::High, require_approval: false }
    }
}

/// The answer of [`Gates::enforce`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Enforcement {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// The serious scars that apply.
    #[serde(serialize_with = "views::list::<views::Blocking, _>")]
    #[cfg_attr(test, schemars(with = "Vec<views::Blocking>"))]
    pub blocking: Vec<Finding>,
    /// Whether a person should sign the change off.
    pub approval: Approval,
    /// Whether the change must not go ahead.
    pub closed: bool,
}

impl Enforcement {
    /// The scars that close the gate, and the request for approval, which is an error if it is `required`.
    pub fn findings(&self, required: bool) -> Vec<Finding> {
        let level = if required { Level::Error } else { Level::Warning };
        let approval =
            Finding::new(Rule::ApprovalRequired, level, None, 1).saying("", &self.approval.describe());
        self.blocking.iter().cloned().chain(self.approval.required.then_some(approval)).collect()
    }
}

/// Whether the commits in question declare something that a person should sign off.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Approval {
    /// Whether they do.
    pub required: bool,
    /// `Blast:system`, `Undo:permanent` or both.
    pub triggered_by: BTreeSet<&'static str>,
    /// The ids of the records that say so.
    pub records: BTreeSet<String>,
}

impl Approval {
    /// One sentence about what needs approval.
    pub fn describe(&self) -> String {
        let what: Vec<_> = self.triggered_by.iter().copied().collect();
        let who: Vec<_> = self.records.iter().map(String::as_str).collect();
        format!("Needs approval: {} in {}", what.join(" and "), who.join(", "))
    }

    /// Any writer may ask for approval, since asking is not an instruction.
    fn consider(&mut self, block: &Block) {
        for (key, value, label) in NEEDS_APPROVAL {
            if block.get(key) == Some(value) {
                self.required = true;
                self.triggered_by.insert(label);
                self.records.insert(block.id());
            }
        }
    }
}

/// Scar files block, and so do commit records that a trusted writer gave a severity. Text that is
/// withheld blocks all the same.
pub fn can_block(entry: &Entry, fail_on: Severity) -> bool {
    let vouched = entry.declarations.iter().any(|d| d.is_attested())
        && entry.block.provenance() == Provenance::Authored;
    entry.in_force()
        && !entry.is_reverted()
        && entry.severity() >= Some(fail_on)
        && (vouched || entry.in_file().is_some())
}

fn blocking(memory: &Memory, target: &Target, wanted: impl Fn(&Entry) -> bool) -> Vec<Finding> {
    let found = score::select(memory, target, wanted);
    found
        .iter()
        .filter(|found| found.score() >= LEAST_SCORE)
        .map(|found| describe(memory, target, found))
        .collect()
}

/// It is placed at the first of the files in question that it applies to.
fn describe(memory: &Memory, target: &Target, found: &Scored) -> Finding {
    let entry = &found.entry;
    let file =
        if found.has(Signal::File) { first_place(memory, target, entry).map(Pattern::as_str) } else { None };
    let line = file.and_then(|file| line_to_show(memory, target, file, entry.publish().get(Key::Symbol)));
    let finding = Finding::of_record(Rule::BlockingScar, entry, file, line.unwrap_or(1));
    Finding { level: Level::Error, ..finding }.saying("", lesson(entry))
}

/// The first of the target's places that a record applies to.
fn first_place<'a>(memory: &Memory, target: &'a Target, entry: &Entry) -> Option<&'a Pattern> {
    let is_in_scope = |place: &&Pattern| entry.scope.iter().any(|own| own.overlaps(place));
    let has_moved_into = |file: &str| memory.moved_into(file).iter().any(|moved| moved.id == entry.id);
    let is_followed_to = |place: &&Pattern| memory.applies(entry, place) || has_moved_into(place.as_str());
    // The cheap test goes first, since there may be thousands of places for each record.
    target.places.iter().find(is_in_scope).or_else(|| target.places.iter().find(is_followed_to))
}

/// A forge shows an annotation only on a line of the diff, so a changed line is preferred to the
/// start of the symbol.
fn line_to_show(memory: &Memory, target: &Target, file: &str, symbol: Option<&str>) -> Option<usize> {
    let changed = target.changed.get(file).map(Vec::as_slice).unwrap_or_default();
    let Some(lines) = symbol.and_then(|name| lines_of_symbol(memory, file, name)) else {
        return changed.first().copied();
    };
    let in_symbol = changed.iter().find(|line| lines.contains(line));
    Some(*in_symbol.or(changed.first()).unwrap_or(lines.start()))
}

fn lines_of_symbol(memory: &Memory, file: &str, name: &str) -> Option<RangeInclusive<usize>> {
    let declared = memory.symbols(file, &memory.repo.present().text(file)?);
    Some(symbols::named(&declared, name).first()?.lines.clone())
}

impl Repo {
    /// A change cannot open the gate by editing the record that closes it, or by being older.
    fn enforce_at_base(
        &self,
        changes: &Changes,
        target: &Target,
        fail_on: Severity,
        report: &mut Enforcement,
    ) -> Result<()> {
        let (base, Some(commit)) = self.base_records(Some(changes))? else { return Ok(()) };
        let is_news = |entry: &Entry| report.blocking.iter().all(|known| known.record_id() != entry.id);
        let wanted =
            |entry: &Entry| base.binding.contains(&entry.id) && can_block(entry, fail_on) && is_news(entry);
        let (more, sources) = self.read_at(Viewpoint::Past(commit), |memory| {
            Ok((blocking(memory, target, wanted), memory.sources()))
        })?;
        for mut blocking in more {
            if base.weakened.iter().any(|weakened| weakened.record.record_id == blocking.record_id()) {
                blocking.record.iter_mut().for_each(|record| record.flags.push(Flag::Contested));
            }
            report.blocking.push(blocking);
        }
        report.sources.include(sources);
        Ok(())
    }
}

impl Gates<'_> {
    /// Whether a serious scar applies to some files or to a change.
    pub fn enforce(&self, request: &Enforce) -> Result<Enforcement> {
        if let Some((repo, focus)) = request.focus.at_its_end(self.repo)? {
            return repo.gates().enforce(&Enforce { focus, ..request.clone() });
        }
        let focus = &request.focus;
        let fail_on = request.fail_on;
        let target = focus.resolve(self.repo)?.specific();
        let comparison = focus.changes.as_ref().map(|changes| self.repo.compare(changes)).transpose()?;
        let span = comparison.as_ref().and_then(|comparison| comparison.span);
        let commits = match span {
            Some(span) => self.repo.git.newest(&[span.tip], &[span.fork], usize::MAX)?,
            None => Vec::new(),
        };
        let is_staged = comparison.as_ref().is_some_and(|comparison| comparison.after.side == Side::Staged);
        let pending = if is_staged { self.repo.pending()? } else { Vec::new() };
        let viewpoint = span.map_or(Viewpoint::Present, |span| Viewpoint::Commit(span.tip));
        let mut report = self.repo.read_at(viewpoint, |memory| {
            let mut approval = Approval::default();
            for commit in &commits {
                for declaration in memory.declared_on(*commit).iter() {
                    approval.consider(&declaration.block);
                }
            }
            for waiting in &pending {
                approval.consider(&waiting.block);
            }
            let blocking = blocking(memory, &target, |entry| can_block(entry, fail_on));
            Ok(Enforcement { blocking, approval, closed: false, sources: target.sources(memory) })
        })?;
        if let Some(changes) = &focus.changes {
            self.repo.enforce_at_base(changes, &target, fail_on, &mut report)?;
        }
        report.closed = !report.blocking.is_empty() || (request.require_approval && report.approval.required);
        Ok(report)
    }
}
