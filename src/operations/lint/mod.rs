//! `check` and `lint`: what is wrong with the scar files, and with the code they are anchored to.

mod auditor;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;

use self::auditor::Auditor;
use crate::Result;
use crate::operations::drift::Inspector;
use crate::protocol::format::jsonl::{self, ScarLine};
use crate::protocol::format::scar::{self};
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Entry, Grade, Key, Lifecycle};
use crate::protocol::text::named_enum;
use crate::protocol::trust::screen;
use crate::repository::Repo;
use crate::repository::index::cues::Cue;
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::snapshot::{Changes, Comparison, Side};
use crate::repository::sources::Sources;

named_enum! {
    pub enum Level {
        Warning = "warning",
        Error = "error",
    }
}

#[derive(Clone, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub level: Level,
    /// The scar's name, unless the file could not be read.
    pub id: Option<String>,
    pub grade: Option<Grade>,
    pub path: String,
    pub line: usize,
    pub message: String,
    /// Whether it is a stale anchor, which closes the gate.
    pub stale: bool,
    /// Whether it is about a record in a commit, which cannot be reaffirmed before the change is committed.
    #[serde(skip)]
    pub of_commit: bool,
}

#[derive(Serialize)]
pub struct Findings {
    #[serde(flatten)]
    pub sources: Sources,
    pub checked: usize,
    pub findings: Vec<Finding>,
}

pub enum Verdict {
    Sound,
    Invalid,
    Stale,
}

impl Findings {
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
        for (id, times) in memory.repo.often_irrelevant() {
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
    sources.unreadable.retain(|fault| !path::is_within(&fault.path, scar::DIRECTORY));
    Findings { sources, checked, findings }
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
    lines(&comparison.before(changed))
        .into_iter()
        .filter(|(id, _)| !after.contains_key(id))
        .map(finding)
        .collect()
}

impl Repo {
    /// Invariants and drift. With `changes`, of the scars that they touch, on the content after them.
    pub(crate) fn check(&self, changes: Option<&Changes>) -> Result<Findings> {
        let (now, touched, rewritten) = match changes.map(|changes| self.compare(changes)).transpose()? {
            Some(comparison) => {
                let (places, rewritten) = (comparison.places(), rewritten_lines(&comparison));
                (comparison.after, Some(places), rewritten)
            }
            None => (self.present(), None, Vec::new()),
        };
        let viewpoint =
            if let Side::Staged = now.side { Viewpoint::Staged(now.staged()) } else { Viewpoint::Present };
        let inspect =
            |memory: &Memory| Ok(audit(&Inspector { memory, now: &now }, touched.as_deref(), false));
        let mut report = self.read_at(viewpoint, inspect)?;
        report.findings.extend(rewritten);
        Ok(report)
    }

    pub(crate) fn lint(&self) -> Result<Findings> {
        self.read(|memory| Ok(audit(&Inspector { memory, now: &self.present() }, None, true)))
    }
}
