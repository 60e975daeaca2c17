//! `check` and `lint`: what is wrong with the scar files, and with the code they are anchored to.

mod auditor;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;

use self::auditor::Auditor;
use super::base::Weakened;
use crate::Result;
use crate::gate::Gates;
use crate::protocol::fold::Entry;
use crate::protocol::format::jsonl::{self, ScarLine};
use crate::protocol::format::scar;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Grade, Key, Lifecycle};
use crate::protocol::text::named_enum;
use crate::protocol::trust::screen;
use crate::repository::Repo;
use crate::repository::comparison::{Changes, Comparison};
use crate::repository::drift::Inspector;
use crate::repository::git::Side;
use crate::repository::index::cues::Cue;
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::sources::Sources;

named_enum! {
    /// How serious a [`Finding`] is.
    pub enum Level {
        /// It is worth a look.
        Warning = "warning",
        /// It fails the check.
        Error = "error",
    }
}

/// Something that is wrong with a scar, or with the code that it is anchored to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The name of the rule, such as `anchor_changed`.
    pub rule: &'static str,
    /// How serious it is.
    pub level: Level,
    /// The scar's name, unless the file could not be read.
    pub id: Option<String>,
    /// The scar's grade, likewise.
    pub grade: Option<Grade>,
    /// The file to look at.
    pub path: String,
    /// The line in it, counted from 1.
    pub line: usize,
    /// What is wrong, and what to do.
    pub message: String,
    /// Whether it is a stale anchor, which closes the gate.
    pub stale: bool,
    /// Whether it is about a record in a commit, which cannot be reaffirmed before the change is committed.
    #[serde(skip)]
    pub(crate) of_commit: bool,
}

/// The answer of [`Gates::check`] and [`Gates::lint`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// What could be seen.
    #[serde(flatten)]
    pub sources: Sources,
    /// How many scars were checked.
    pub checked: usize,
    /// What is wrong with them.
    pub findings: Vec<Finding>,
}

/// What some findings amount to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// There is no error.
    Sound,
    /// A scar file is broken, or its bad pattern is in the code.
    Invalid,
    /// Anchored code has changed, and someone has to look at it.
    Stale,
}

impl Finding {
    /// Whether two findings are about one fault, whose line may have moved.
    fn is_same_fault(&self, other: &Self) -> bool {
        (self.rule, &self.id, &self.path, &self.message)
            == (other.rule, &other.id, &other.path, &other.message)
    }
}

impl Findings {
    /// What they amount to.
    pub fn verdict(&self) -> Verdict {
        let mut errors =
            self.findings.iter().filter(|finding| finding.level == Level::Error && !finding.stale);
        // A bad pattern or a lost symbol is what a stale anchor looks like, and no fault of the file.
        let stale = self.findings.iter().any(|finding| finding.stale);
        if errors.any(|finding| {
            !stale || !["bad_pattern_present", "anchor_symbol_missing"].contains(&finding.rule)
        }) {
            Verdict::Invalid
        } else if stale {
            Verdict::Stale
        } else {
            Verdict::Sound
        }
    }
}

fn unreadable_files(memory: &Memory) -> impl Iterator<Item = Finding> {
    memory.files.iter().filter_map(|file| file.state.as_ref().err()).map(|fault| Finding {
        rule: "schema",
        level: if fault.over_limit { Level::Warning } else { Level::Error },
        id: None,
        grade: None,
        path: if screen::is_hostile(&fault.path) { scar::DIRECTORY.to_owned() } else { fault.path.clone() },
        line: fault.line.unwrap_or(1) as usize,
        message: fault.message.clone(),
        stale: false,
        of_commit: false,
    })
}

/// Audits every scar file, and the commit records that are anchored to symbols. With `touched`,
/// only those whose file or anchors are among those places.
fn audit(inspector: &Inspector, touched: Option<&[Pattern]>, thorough: bool) -> Findings {
    let memory = inspector.memory;
    let is_touched =
        |path: &str| touched.is_none_or(|places| places.iter().any(|place| place.as_str() == path));
    let mut findings: Vec<_> = unreadable_files(memory).filter(|finding| is_touched(&finding.path)).collect();
    let watching = memory
        .cued(&[Cue::Anchored])
        .into_iter()
        .filter(|e| e.in_file().is_none() && e.block.has(Key::Symbol) && !e.is_reverted());
    let entries: Vec<Rc<Entry>> = memory.file_entries().into_iter().chain(watching).collect();
    let (mut owners, mut checked) = (BTreeMap::new(), 0);
    let near = touched.map(|places| memory.at(places));
    for entry in &entries {
        let file = entry.in_file().and_then(|d| d.file.as_ref());
        let earlier = file.and_then(|(path, _)| owners.insert(&entry.id, path));
        let edited =
            file.is_some_and(|(path, _)| is_touched(path) || earlier.is_some_and(|path| is_touched(path)));
        if !edited && near.as_ref().is_some_and(|near| near.iter().all(|other| other.id != entry.id)) {
            continue;
        }
        checked += 1;
        let mut auditor = Auditor { inspector, entry, findings: Vec::new() };
        let live = memory.entry(&entry.id).is_some_and(|whole| whole.lifecycle == Lifecycle::Active)
            && entry.lifecycle == Lifecycle::Active;
        if let Some(earlier) = earlier {
            auditor.in_file(
                "duplicate_id",
                Level::Error,
                "id",
                format!("{} has the same id", screen::withhold(earlier)),
            );
        }
        if let Some((_, scar)) = file {
            auditor.invariants(scar);
            live.then(|| auditor.anchors(scar));
            thorough.then(|| auditor.hygiene(scar));
        }
        live.then(|| auditor.drift());
        findings.extend(auditor.findings);
    }
    if thorough {
        for (id, times) in memory.or_gap(memory.repo.often_irrelevant()).unwrap_or_default() {
            let Some(entry) = memory
                .entry(&id)
                .filter(|entry| matches!(entry.lifecycle, Lifecycle::Active | Lifecycle::Draft))
            else {
                continue;
            };
            let mut auditor = Auditor { inspector, entry: &entry, findings: Vec::new() };
            auditor.often_irrelevant(times);
            findings.extend(auditor.findings);
        }
        // Drift is the business of `check`.
        findings
            .iter_mut()
            .filter(|finding| finding.stale)
            .for_each(|finding| (finding.level, finding.stale) = (Level::Warning, false));
    }
    let mut sources = memory.sources();
    // A broken file is a finding if the change touches it, and otherwise a gap.
    let is_finding = |file: &str| {
        is_touched(file) || memory.files.iter().any(|listed| listed.path == file && listed.state.is_ok())
    };
    sources
        .unreadable
        .retain(|fault| !(path::is_within(&fault.path, scar::DIRECTORY) && is_finding(&fault.path)));
    Findings { sources, checked, findings }
}

/// The finding about a record that a change weakens. A JSONL scar has a rule of its own.
fn weakened(Weakened { record, how, is_accepted }: &Weakened) -> Option<Finding> {
    if record.stores == [crate::Store::Jsonl] {
        return None;
    }
    let file = record.file.as_ref().map(|file| &file.path).or(record.paths.first());
    let caveat =
        if *is_accepted { "" } else { ", and its author is not trusted here; see `git scars trust`" };
    Some(Finding {
        rule: "scar_weakened",
        level: if *is_accepted { Level::Warning } else { Level::Error },
        id: Some(record.name().to_owned()),
        grade: Some(record.grade),
        path: file.map_or(scar::DIRECTORY, String::as_str).to_owned(),
        line: 1,
        message: format!("this change {how}{caveat}"),
        stale: false,
        of_commit: record.file.is_none(),
    })
}

/// The JSONL scars that a change edits or deletes.
fn rewritten_lines(comparison: &Comparison) -> Vec<Finding> {
    let path = path::join(jsonl::DIRECTORY, jsonl::SCARS);
    let Some(changed) = comparison.files.iter().find(|file| file.old_path == path) else { return Vec::new() };
    let lines = |text: &str| {
        jsonl::read::<ScarLine>(text)
            .flatten()
            .map(|(n, line)| (line.block().id(), n))
            .collect::<BTreeMap<_, _>>()
    };
    let after = lines(&comparison.after.text(&path).unwrap_or_default());
    let finding = |(id, line): (String, usize)| Finding {
        rule: "scar_rewritten",
        level: Level::Error,
        message: format!(
            "the scar on this line was edited or deleted; put it back, and use `git scars retire {id}`"
        ),
        id: Some(id),
        grade: None,
        path: path.clone(),
        line,
        stale: false,
        of_commit: false,
    };
    lines(&comparison.before(changed).unwrap_or_default())
        .into_iter()
        .filter(|(id, _)| !after.contains_key(id))
        .map(finding)
        .collect()
}

impl Repo {
    /// The findings in what a change leaves behind.
    fn audit_result(&self, comparison: &Comparison) -> Result<Findings> {
        let (now, touched) = (&comparison.after, comparison.places());
        let viewpoint = match (now.side, comparison.span) {
            (Side::Staged, _) => Viewpoint::Staged(now),
            (Side::Tree(_), Some(span)) => Viewpoint::Past(span.tip),
            _ => Viewpoint::Present,
        };
        let mut report =
            self.read_at(viewpoint, |memory| Ok(audit(&Inspector { memory, now }, Some(&touched), false)))?;
        report.findings.extend(rewritten_lines(comparison));
        Ok(report)
    }

    /// The errors that the staged change brings about, and that none of the commit's parents had.
    pub(crate) fn errors_of_staged_change(&self) -> Result<Findings> {
        let comparison = self.compare(&Changes::Staged)?;
        let mut report = self.audit_result(&comparison)?;
        report.findings.retain(|finding| finding.level == Level::Error);
        for parent in self.git.head()?.into_iter().chain(self.git.merge_heads()?) {
            if report.findings.is_empty() {
                break;
            }
            let (then, touched) =
                (self.snapshot(Side::Tree(self.git.objects().require(parent)?.tree)), comparison.places());
            let audit_parent =
                |memory: &Memory| Ok(audit(&Inspector { memory, now: &then }, Some(&touched), false));
            let earlier = self.read_at(Viewpoint::Past(parent), audit_parent)?.findings;
            report.findings.retain(|finding| !earlier.iter().any(|old| old.is_same_fault(finding)));
        }
        Ok(report)
    }
}

impl Gates<'_> {
    /// Whether the scar files are valid and their anchors current. With `changes`, only the scars that
    /// they touch are checked, against the content after them.
    pub fn check(&self, changes: Option<&Changes>) -> Result<Findings> {
        let Some(changes) = changes else {
            return self
                .repo
                .read(|memory| Ok(audit(&Inspector { memory, now: &memory.present }, None, false)));
        };
        let comparison = self.repo.compare(changes)?;
        let mut report = self.repo.audit_result(&comparison)?;
        report.findings.extend(self.repo.base_records(&comparison)?.weakened.iter().filter_map(weakened));
        Ok(report)
    }

    /// Audits the scar files for schema, safety and noise. Drift is only a warning here.
    pub fn lint(&self) -> Result<Findings> {
        self.repo.read(|memory| Ok(audit(&Inspector { memory, now: &self.repo.present() }, None, true)))
    }
}
