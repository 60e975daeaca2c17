//! The rules that one scar is held to.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::harm::HARM_RULES;
use super::{Finding, Level};
use crate::analysis::code::pattern::PatternPair;
use crate::analysis::code::{role, tokens, versions};
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::symbols;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Flag, Grade, Key, Lifecycle, validate};
use crate::protocol::trust::screen;
use crate::repository::drift::{Drift, Freshness, Inspector};
use crate::repository::settings;
use crate::repository::sightings::PatternMatch;

/// A scar that covers more files than this fires on too many edits.
const NOISY: usize = 50;
/// The anchors that cover a whole repository, however few files it has so far.
const CATCH_ALLS: [&str; 4] = ["", "*", "**", "**/*"];
/// The rules that report a stale anchor.
const STALE_RULES: [&str; 3] = ["anchor_changed", "anchor_moved", "anchor_missing"];

/// Collects the findings about one record.
pub struct Auditor<'a> {
    pub inspector: &'a Inspector<'a>,
    pub entry: &'a Entry,
    /// The commit from which the change under audit starts, if one is.
    pub since: Option<Oid>,
    pub findings: Vec<Finding>,
    drifts: OnceCell<Vec<Drift>>,
}

impl<'a> Auditor<'a> {
    pub fn new(inspector: &'a Inspector<'a>, entry: &'a Entry) -> Self {
        Self { inspector, entry, since: None, findings: Vec::new(), drifts: OnceCell::new() }
    }

    fn drifts(&self) -> &[Drift] {
        self.drifts.get_or_init(|| self.inspector.drift(self.entry))
    }

    /// The path of the record's scar file.
    pub fn file(&self) -> Option<&'a str> {
        let (path, _) = self.entry.in_file()?.file.as_ref()?;
        Some(path)
    }

    fn file_text(&self) -> String {
        self.file().and_then(|file| self.inspector.now.text(file)).unwrap_or_default()
    }

    pub fn report(&mut self, rule: &'static str, level: Level, path: &str, line: usize, message: String) {
        let id = self.entry.publish().name().to_owned();
        let mut finding = Finding {
            rule,
            level,
            path: path.to_owned(),
            line,
            message,
            id: Some(id.clone()),
            grade: Some(self.entry.grade),
            stale: STALE_RULES.contains(&rule),
            harm: HARM_RULES.contains(&rule),
            of_commit: self.entry.in_file().is_none(),
        };
        // Nothing that a blocked scar says is repeated, not even the file name made from its title.
        if self.entry.grade == Grade::Blocked {
            finding.path = scar::DIRECTORY.to_owned();
            finding.line = 1;
            finding.message = format!("its text is withheld; see `git scars show --raw {id}`");
        }
        self.findings.push(finding);
    }

    /// Reports on the line of a key in the scar file.
    fn report_at_key(&mut self, rule: &'static str, level: Level, key: &str, message: &str) {
        let Some(file) = self.file() else { return };
        let line = scar::line_of(&self.file_text(), key);
        self.report(rule, level, file, line, message.to_owned());
    }

    pub fn error(&mut self, rule: &'static str, key: &str, message: &str) {
        self.report_at_key(rule, Level::Error, key, message);
    }

    pub fn warning(&mut self, rule: &'static str, key: &str, message: &str) {
        self.report_at_key(rule, Level::Warning, key, message);
    }

    pub fn duplicate_id(&mut self, other_file: &str) {
        self.error("duplicate_id", "id", &format!("{} has the same id", screen::withhold(other_file)));
    }

    pub fn often_irrelevant(&mut self, times: usize) {
        let rule = "often_irrelevant";
        let verdict = format!("it was rated irrelevant {times} times");
        if self.entry.in_file().is_some() {
            self.warning(rule, "anchors", &format!("{verdict}; narrow its anchors"));
        } else {
            let place = self.entry.scope.first().map_or(settings::FILE, Pattern::as_str);
            let message = format!("{verdict}; retire it, or supersede it with a narrower one");
            self.report(rule, Level::Warning, place, 1, message);
        }
    }

    /// What must hold of every scar file, whatever the code looks like.
    pub fn invariants(&mut self, scar: &ScarFile) {
        let is_active = scar.state() == Lifecycle::Active;
        if is_active && !scar.is_approved() {
            let message = "it is active without an approved review; run `git scars promote`";
            self.error("unreviewed", "state", message);
        }
        if is_active && scar.evidence_flag() == Some(Flag::Invalid) {
            let message = "`command_hash` does not match `argv`; run `git scars verify`";
            self.error("command_hash", "verifier", message);
        }
        for key in scar::unknown_anchors(&self.file_text()) {
            let known = "files, symbols, commands, error_signatures and dependencies";
            self.warning("unknown_anchor", &key, &format!("`{key}` anchors nothing; there are {known}"));
        }
        for anchor in &scar.anchors.files {
            if !self.stays_inside(anchor) {
                let message = format!("the anchor `{anchor}` leads out of the repository");
                self.error("path_outside", "files", &message);
            }
        }
    }

    /// Whether an anchor stays in the repository, both as it is written and through links.
    fn stays_inside(&self, anchor: &str) -> bool {
        let repo = self.inspector.memory.repo;
        let Some(path) = path::anchor(anchor) else { return false };
        let is_bare = repo.git.root.is_none();
        is_bare || repo.inside(Pattern::new(path).base()).is_ok()
    }

    pub fn drift(&mut self) {
        let name = self.entry.publish().name().to_owned();
        for drift in self.drifts().to_vec() {
            let (rule, level) = match drift.state {
                Freshness::Current => continue,
                Freshness::Unknown => ("no_baseline", Level::Warning),
                Freshness::Moved => ("anchor_moved", Level::Error),
                Freshness::Changed => ("anchor_changed", Level::Error),
                Freshness::Missing => ("anchor_missing", Level::Error),
            };
            let advice = if drift.is_stale() {
                format!("see `git scars diff {name}`, then `git scars reaffirm`")
            } else {
                "run `git scars reaffirm`".to_owned()
            };
            // Where the anchored file is gone, the scar file is the one to look at.
            let place = match self.file() {
                Some(file) if self.inspector.now.read(drift.place()).is_none() => file,
                _ => drift.place(),
            };
            self.report(rule, level, place, drift.line, format!("{}; {advice}", drift.describe()));
        }
    }

    /// Whether the anchored files mention the scar's symbols.
    pub fn anchors(&mut self, scar: &ScarFile) {
        if scar.severity.is_empty() {
            self.warning("missing_severity", "lesson", "it has no `severity`, and so counts as high");
        }
        if self.entry.scope.is_empty() || scar.anchors.symbols.is_empty() {
            return;
        }
        let renamed = self.drifts().iter().filter(|drift| drift.renamed_to.is_some());
        let renamed: Vec<_> = renamed.filter_map(|drift| drift.symbol.clone()).collect();
        let mut unseen: Vec<_> = scar.anchors.symbols.iter().filter(|name| !renamed.contains(name)).collect();
        for file in self.anchored_files() {
            let source = self.inspector.text(&file).unwrap_or_default();
            let code = tokens::lex(&source);
            unseen.retain(|name| tokens::find(&code, symbols::short_name(name)).is_empty());
        }
        for name in unseen {
            self.error(
                "anchor_symbol_missing",
                "symbols",
                &format!("`{name}` is in none of the anchored files"),
            );
        }
    }

    /// The files in the record's scope, and those that its code has moved to. Scar files quote
    /// patterns, so they are left out.
    pub fn anchored_files(&self) -> Vec<String> {
        let moved = self.drifts().iter().filter_map(|drift| drift.moved_to.clone());
        let in_scope = self.entry.scope.iter().flat_map(|place| self.inspector.files(place));
        let mut files: Vec<_> = in_scope.chain(moved).collect();
        files.retain(|file| !path::is_within(file, scar::DIRECTORY));
        files.sort();
        files.dedup();
        files
    }

    /// Whether the record's patterns can match, and where the bad one does beyond what `check` reports.
    pub fn patterns(&mut self, is_checked: bool) {
        let (entry, inspector) = (self.entry, self.inspector);
        let patterns = PatternPair::of(&entry.block);
        if patterns.both().any(|pattern| pattern.has_holes) {
            let mut files = self.anchored_files();
            files.retain(|file| role::is_code(file));
            let mut languages: BTreeSet<_> = files.iter().map(|file| Language::parsed(file)).collect();
            if languages.is_empty() {
                languages.insert(None);
            }
            for fault in patterns.both().filter_map(|pattern| pattern.fault(&languages)) {
                match self.file() {
                    Some(_) => self.error("pattern_syntax", "bad_pattern", &fault),
                    None => self.report("pattern_syntax", Level::Warning, settings::FILE, 1, fault),
                }
            }
        }
        let sightings =
            inspector.memory.or_gap(inspector.now.bad_sightings(&patterns, |file| entry.names(file)));
        let mut sightings = sightings.unwrap_or_default();
        sightings.dedup_by(|a, b| a.path == b.path);
        for PatternMatch { path, line, .. } in sightings.into_iter().take(NOISY) {
            let bad = entry.block.get(Key::Dont).unwrap_or_default();
            if !entry.scope.is_empty() && !inspector.memory.applies(entry, &Pattern::literal(path.clone())) {
                let message = format!("the bad pattern `{bad}` is here too, outside the anchors");
                self.report("bad_pattern_elsewhere", Level::Warning, &path, line, message);
            } else if !is_checked || entry.scope.is_empty() {
                let message = format!("the bad pattern `{bad}` matches here");
                self.report("bad_pattern_matches", Level::Warning, &path, line, message);
            }
        }
    }

    /// What `lint` looks for beyond `check`.
    pub fn hygiene(&mut self, scar: &ScarFile) {
        if self.entry.grade == Grade::Blocked {
            self.error("injection", "lesson", "its text is withheld");
        }
        self.values();
        if scar.evidence_flag() == Some(Flag::Unconfirmed) {
            let message = "this hash cannot be checked; run `git scars verify`";
            self.warning("unconfirmed_proof", "command_hash", message);
        }
        self.noise();
        for fault in scar.anchors.dependencies.iter().filter_map(versions::fault) {
            self.warning("dependency_range", "dependencies", &fault);
        }
        if scar.anchors == Default::default() {
            self.warning("no_anchor", "lesson", "it has no anchor, so only the words of a task find it");
        }
    }

    /// Holds the record to the rules for trailers. A scar file has its own for paths and ids.
    fn values(&mut self) {
        for violation in validate::check(self.entry.latest().block.trailers()) {
            if violation.key != Key::File.as_str() && violation.key != Key::RecordId.as_str() {
                let rule = if violation.rule == validate::Rule::Secret { "secret" } else { "schema" };
                self.error(rule, "lesson", &violation.describe());
            }
        }
    }

    fn noise(&mut self) {
        let anchors = self.inspector.memory.anchors(&self.entry.block);
        let covered: usize = anchors.iter().map(|place| self.inspector.files(place).len()).sum();
        // A pattern for a whole language is meant to cover it.
        let is_rule = self.entry.block.has(Key::Dont)
            && anchors.iter().all(|place| path::is_everywhere(place.as_str()));
        if (covered > NOISY && !is_rule) || anchors.iter().any(|place| CATCH_ALLS.contains(&place.as_str())) {
            self.warning(
                "noisy_anchor",
                "files",
                &format!("it fires on {covered} files; narrow its anchors"),
            );
        }
    }
}
