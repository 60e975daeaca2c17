//! `check` and `lint`: what is wrong with the scar files, and with the code they are anchored to.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;

use super::drift::{Freshness, Inspector};
use super::stats::Rating;
use crate::Result;
use crate::protocol::code::{role, symbols, tokens};
use crate::protocol::format::jsonl::{self, ScarLine};
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::validate;
use crate::protocol::record::{Entry, Flag, Grade, Key, Lifecycle};
use crate::protocol::text::named_enum;
use crate::protocol::trust::screen;
use crate::repository::Repo;
use crate::repository::index::cues::{Cue, anchors};
use crate::repository::memory::{Memory, Viewpoint};
use crate::repository::snapshot::Comparison;
use crate::repository::snapshot::{Changes, Side};
use crate::repository::sources::Sources;

/// A scar that covers more files than this fires on too many edits.
const NOISY: usize = 50;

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

/// Collects the findings about one record.
struct Auditor<'a> {
    inspector: &'a Inspector<'a>,
    entry: &'a Entry,
    findings: Vec<Finding>,
}

impl Auditor<'_> {
    /// Nothing that a blocked scar says is repeated, and a file name can be made from its title.
    fn report(&mut self, rule: &'static str, level: Level, (path, line): (&str, usize), message: String) {
        let blocked = self.entry.grade == Grade::Blocked;
        let id = self.entry.publish().name().to_owned();
        self.findings.push(Finding {
            rule,
            level,
            path: if blocked { scar::DIRECTORY.to_owned() } else { path.to_owned() },
            line: if blocked { 1 } else { line },
            message: if blocked {
                format!("its text is withheld; see `git scars show --raw {id}`")
            } else {
                message
            },
            id: Some(id),
            grade: Some(self.entry.grade),
            stale: rule.starts_with("anchor_") && ["changed", "moved", "missing"].contains(&&rule[7..]),
            of_commit: self.entry.in_file().is_none(),
        });
    }

    /// Reports on the line of a key in the scar file.
    fn in_file(&mut self, rule: &'static str, level: Level, key: &str, message: impl Into<String>) {
        let Some((file, _)) = self.entry.in_file().and_then(|d| d.file.as_ref()) else { return };
        let line = scar::line_of(&self.inspector.now.text(file).unwrap_or_default(), key);
        self.report(rule, level, (file, line), message.into());
    }

    fn invariants(&mut self, scar: &ScarFile) {
        let active = scar.state() == Lifecycle::Active;
        if active && !scar.is_approved() {
            self.in_file(
                "unreviewed",
                Level::Error,
                "state",
                "it is active without an approved review; run `git scars promote`",
            );
        }
        if active && scar.evidence_flag() == Some(Flag::Invalid) {
            self.in_file(
                "command_hash",
                Level::Error,
                "verifier",
                "`command_hash` does not match `argv`; run `git scars verify`",
            );
        }
        let text = self
            .entry
            .in_file()
            .and_then(|d| self.inspector.now.text(&d.file.as_ref()?.0))
            .unwrap_or_default();
        for key in scar::unknown_anchors(&text) {
            let known = "files, symbols, commands, error_signatures and dependencies";
            self.in_file(
                "unknown_anchor",
                Level::Warning,
                &key,
                format!("`{key}` anchors nothing; there are {known}"),
            );
        }
        let repo = self.inspector.memory.repo;
        for anchor in &scar.anchors.files {
            let inside = path::anchor(anchor).is_some_and(|path| {
                repo.git.root.is_none() || repo.inside(Pattern::new(path).base()).is_ok()
            });
            if !inside {
                self.in_file(
                    "path_outside",
                    Level::Error,
                    "files",
                    format!("the anchor `{anchor}` leads out of the repository"),
                );
            }
        }
    }

    fn drift(&mut self) {
        let name = self.entry.publish().name().to_owned();
        for drift in self.inspector.drift(self.entry) {
            let (rule, level) = match drift.state {
                Freshness::Current => continue,
                Freshness::Unknown => ("no_baseline", Level::Warning),
                Freshness::Moved => ("anchor_moved", Level::Error),
                Freshness::Changed => ("anchor_changed", Level::Error),
                Freshness::Missing => ("anchor_missing", Level::Error),
            };
            let see = if drift.is_stale() {
                format!("see `git scars diff {name}`, then")
            } else {
                "run".to_owned()
            };
            let scar = self
                .entry
                .in_file()
                .and_then(|d| d.file.as_ref())
                .filter(|_| self.inspector.now.read(drift.place()).is_none());
            self.report(
                rule,
                level,
                (scar.map_or(drift.place(), |(file, _)| file), drift.line),
                format!("{}; {see} `git scars reaffirm`", drift.describe()),
            );
        }
    }

    /// The four rules about what anchors mean.
    fn anchors(&mut self, scar: &ScarFile) {
        let (now, block) = (self.inspector.now, &self.entry.block);
        if scar.severity.is_empty() {
            self.in_file(
                "missing_severity",
                Level::Warning,
                "lesson",
                "it has no `severity`, and so counts as high",
            );
        }
        if self.entry.scope.is_empty() || ![Key::Symbol, Key::Dont, Key::Do].iter().any(|key| block.has(*key))
        {
            return;
        }
        let moved = self.inspector.drift(self.entry).into_iter().filter_map(|drift| drift.moved_to);
        let mut files: Vec<_> =
            self.entry.scope.iter().flat_map(|place| now.files(place)).chain(moved).collect();
        files.retain(|file| !path::is_within(file, scar::DIRECTORY));
        files.sort();
        files.dedup();
        let (mut unseen, mut fixed) = (scar.anchors.symbols.clone(), false);
        for file in &files {
            let source = now.text(file).unwrap_or_default();
            unseen.retain(|name| tokens::find(&tokens::lex(&source), symbols::short_name(name)).is_empty());
            let source = crate::protocol::code::remarks::blank(file, &source);
            let code = tokens::lex(&source);
            fixed |= block.get(Key::Do).is_none_or(|good| !tokens::find_good(&code, good).is_empty());
            let named = self.entry.scope.iter().any(|place| place.as_str() == file);
            let bad = block.get(Key::Dont).filter(|_| named || role::is_code(file));
            if let Some(found) =
                bad.and_then(|bad| tokens::find_bad(&code, bad, block.get(Key::Do)).into_iter().next())
            {
                let message = format!("the bad pattern `{}` is in the code", scar.bad_pattern);
                self.report("bad_pattern_present", Level::Error, (file, code[found.start].line), message);
            }
        }
        for name in unseen {
            self.in_file(
                "anchor_symbol_missing",
                Level::Error,
                "symbols",
                format!("`{name}` is in none of the anchored files"),
            );
        }
        if block.has(Key::Do) && !fixed {
            self.in_file(
                "good_pattern_absent",
                Level::Warning,
                "good_pattern",
                "the good pattern is in none of the anchored files",
            );
        }
    }

    /// What `lint` looks for beyond `check`.
    fn hygiene(&mut self, scar: &ScarFile) {
        if self.entry.grade == Grade::Blocked {
            self.in_file("injection", Level::Error, "lesson", "");
        }
        for violation in validate::check(self.entry.block.trailers())
            .iter()
            .filter(|v| v.key != Key::File.as_str() && v.key != Key::RecordId.as_str())
        {
            self.in_file(
                if violation.rule == validate::Rule::Secret { "secret" } else { "schema" },
                Level::Error,
                "lesson",
                violation.describe(),
            );
        }
        if scar.evidence_flag() == Some(Flag::Unconfirmed) {
            self.in_file(
                "unconfirmed_proof",
                Level::Warning,
                "command_hash",
                "this hash cannot be checked; run `git scars verify`",
            );
        }
        let covered: usize =
            anchors(&self.entry.block, Key::File).map(|place| self.inspector.now.files(&place).len()).sum();
        if covered > NOISY
            || anchors(&self.entry.block, Key::File)
                .any(|place| ["", "*", "**", "**/*"].contains(&place.as_str()))
        {
            self.in_file(
                "noisy_anchor",
                Level::Warning,
                "files",
                format!("it fires on {covered} files; narrow its anchors"),
            );
        }
        let feedback = self.inspector.memory.repo.feedback();
        let rated = |rating| {
            feedback.iter().filter(|item| item.record_id == self.entry.id && item.rating == rating).count()
        };
        if rated(Rating::Irrelevant) >= 3 && rated(Rating::Irrelevant) > rated(Rating::Helpful) {
            self.in_file(
                "often_irrelevant",
                Level::Warning,
                "anchors",
                format!("it was rated irrelevant {} times; narrow its anchors", rated(Rating::Irrelevant)),
            );
        }
        if scar.anchors == Default::default() {
            self.in_file(
                "no_anchor",
                Level::Warning,
                "lesson",
                "it has no anchor, so only the words of a task find it",
            );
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
