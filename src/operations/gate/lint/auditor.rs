//! The rules that one scar is held to.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use crate::Shown;
use crate::analysis::code::pattern::PatternPair;
use crate::analysis::code::tokens::Tokens;
use crate::analysis::code::versions;
use crate::gate::{Finding, Level, Rule};
use crate::protocol::digest::languages::Language;
use crate::protocol::digest::symbols;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Flag, Grade, Key, Lifecycle, validate};
use crate::repository::drift::{Drift, Freshness, Inspector};
use crate::repository::settings;

/// A scar that covers more files than this fires on too many edits.
pub const NOISY: usize = 50;
/// The anchors that cover a whole repository, however few files it has so far.
const CATCH_ALLS: [&str; 4] = ["", "*", "**", "**/*"];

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

    pub fn report(&mut self, rule: Rule, level: Level, path: &str, line: usize, message: String) {
        let record = self.entry.publish();
        // Nothing that a blocked scar says is repeated, not even the file name made from its title.
        let (path, line, reason) = match record.grade {
            Grade::Blocked => (
                scar::DIRECTORY,
                1,
                format!("its text is withheld; see `git scars show --raw {}`", record.handle()),
            ),
            _ => (path, line, message),
        };
        self.findings.push(Finding {
            record: Some(record),
            reason: Shown::passed(&reason),
            ..Finding::new(rule, level, Some(path), line)
        });
    }

    /// Reports on the line of a key in the scar file.
    fn report_at_key(&mut self, rule: Rule, level: Level, key: &str, message: &str) {
        let Some(file) = self.file() else { return };
        let line = scar::line_of(&self.file_text(), key);
        self.report(rule, level, file, line, message.to_owned());
    }

    pub fn error(&mut self, rule: Rule, key: &str, message: &str) {
        self.report_at_key(rule, Level::Error, key, message);
    }

    pub fn warning(&mut self, rule: Rule, key: &str, message: &str) {
        self.report_at_key(rule, Level::Warning, key, message);
    }

    pub fn duplicate_id(&mut self, other_file: &str) {
        self.error(Rule::DuplicateId, "id", &format!("{} has the same id", Shown::screened(other_file)));
    }

    pub fn often_irrelevant(&mut self, times: usize) {
        let rule = Rule::OftenIrrelevant;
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
            self.error(Rule::Unreviewed, "state", message);
        }
        if is_active && scar.evidence_flag() == Some(Flag::Invalid) {
            let message = "`command_hash` does not match `argv`; run `git scars verify`";
            self.error(Rule::CommandHash, "verifier", message);
        }
        for key in scar::unknown_anchors(&self.file_text()) {
            let known = "files, symbols, commands, error_signatures and dependencies";
            self.warning(Rule::UnknownAnchor, &key, &format!("`{key}` anchors nothing; there are {known}"));
        }
        for anchor in &scar.anchors.files {
            if !self.stays_inside(anchor) {
                let message = format!("the anchor `{anchor}` leads out of the repository");
                self.error(Rule::PathOutside, "files", &message);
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
        let name = self.entry.publish().handle().to_owned();
        for drift in self.drifts().to_vec() {
            let (rule, level) = match drift.state {
                Freshness::Current => continue,
                Freshness::Unknown => (Rule::NoBaseline, Level::Warning),
                Freshness::Moved => (Rule::AnchorMoved, Level::Error),
                Freshness::Changed => (Rule::AnchorChanged, Level::Error),
                Freshness::Missing => (Rule::AnchorMissing, Level::Error),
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
            self.warning(Rule::MissingSeverity, "lesson", "it has no `severity`, and so counts as high");
        }
        if self.entry.scope.is_empty() || scar.anchors.symbols.is_empty() {
            return;
        }
        let renamed = self.drifts().iter().filter(|drift| drift.renamed_to.is_some());
        let renamed: Vec<_> = renamed.filter_map(|drift| drift.symbol.clone()).collect();
        let mut unseen: Vec<_> = scar.anchors.symbols.iter().filter(|name| !renamed.contains(name)).collect();
        for file in self.anchored_files() {
            let source = self.inspector.text(&file).unwrap_or_default();
            let code = Tokens::new(&file, &source);
            unseen.retain(|name| !code.contain(symbols::short_name(name)));
        }
        for name in unseen {
            self.error(
                Rule::AnchorSymbolMissing,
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

    /// Whether the record's patterns can match.
    pub fn pattern_syntax(&mut self) {
        let patterns = PatternPair::of(&self.entry.block);
        if patterns.both().any(|pattern| pattern.has_holes) {
            let mut files = self.anchored_files();
            files.retain(|file| self.inspector.memory.roles.of(file).is_code);
            let mut languages: BTreeSet<_> = files.iter().map(|file| Language::parsed(file)).collect();
            if languages.is_empty() {
                languages.insert(None);
            }
            for fault in patterns.both().filter_map(|pattern| pattern.fault(&languages)) {
                match self.file() {
                    Some(_) => self.error(Rule::PatternSyntax, "bad_pattern", &fault),
                    None => self.report(Rule::PatternSyntax, Level::Warning, settings::FILE, 1, fault),
                }
            }
        }
    }

    /// What `lint` looks for beyond `check`.
    pub fn hygiene(&mut self, scar: &ScarFile) {
        if self.entry.grade == Grade::Blocked {
            self.error(Rule::Injection, "lesson", "its text is withheld");
        }
        self.values();
        if scar.evidence_flag() == Some(Flag::Unconfirmed) {
            let message = "this hash cannot be checked; run `git scars verify`";
            self.warning(Rule::UnconfirmedProof, "command_hash", message);
        }
        self.noise();
        for fault in scar.anchors.dependencies.iter().filter_map(versions::fault) {
            self.warning(Rule::DependencyRange, "dependencies", &fault);
        }
        if scar.anchors == Default::default() {
            self.warning(Rule::NoAnchor, "lesson", "it has no anchor, so only the words of a task find it");
        }
    }

    /// Holds the record to the rules for trailers. A scar file has its own for paths and ids.
    fn values(&mut self) {
        for violation in validate::check(self.entry.latest().block.trailers()) {
            if violation.key != Key::File.as_str() && violation.key != Key::RecordId.as_str() {
                let rule = if violation.rule == validate::Rule::Secret { Rule::Secret } else { Rule::Schema };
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
                Rule::NoisyAnchor,
                "files",
                &format!("it fires on {covered} files; narrow its anchors"),
            );
        }
    }
}
