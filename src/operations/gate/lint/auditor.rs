//! The rules that one scar is held to.

use super::{Finding, Level};
use crate::analysis::code::{role, tokens};
use crate::protocol::digest::symbols;
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::{Flag, Grade, Key, Lifecycle, validate};
use crate::repository::drift::{Freshness, Inspector};
use crate::repository::settings;

/// A scar that covers more files than this fires on too many edits.
const NOISY: usize = 50;

/// Collects the findings about one record.
pub struct Auditor<'a> {
    pub inspector: &'a Inspector<'a>,
    pub entry: &'a Entry,
    pub findings: Vec<Finding>,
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
    pub fn in_file(&mut self, rule: &'static str, level: Level, key: &str, message: impl Into<String>) {
        let Some((file, _)) = self.entry.in_file().and_then(|d| d.file.as_ref()) else { return };
        let line = scar::line_of(&self.inspector.now.text(file).unwrap_or_default(), key);
        self.report(rule, level, (file, line), message.into());
    }

    pub fn often_irrelevant(&mut self, times: usize) {
        let (rule, verdict) = ("often_irrelevant", format!("it was rated irrelevant {times} times"));
        if self.entry.in_file().is_some() {
            return self.in_file(rule, Level::Warning, "anchors", format!("{verdict}; narrow its anchors"));
        }
        let place = self.entry.scope.first().map_or(settings::FILE, Pattern::as_str);
        self.report(
            rule,
            Level::Warning,
            (place, 1),
            format!("{verdict}; retire it, or supersede it with a narrower one"),
        );
    }

    pub fn invariants(&mut self, scar: &ScarFile) {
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

    pub fn drift(&mut self) {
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
    pub fn anchors(&mut self, scar: &ScarFile) {
        let block = &self.entry.block;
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
            self.entry.scope.iter().flat_map(|place| self.inspector.files(place)).chain(moved).collect();
        files.retain(|file| !path::is_within(file, scar::DIRECTORY));
        files.sort();
        files.dedup();
        let (mut unseen, mut fixed) = (scar.anchors.symbols.clone(), false);
        for file in &files {
            let source = self.inspector.text(file).unwrap_or_default();
            unseen.retain(|name| tokens::find(&tokens::lex(&source), symbols::short_name(name)).is_empty());
            let source = crate::analysis::code::remarks::blank(file, &source);
            let code = tokens::lex(&source);
            fixed |= block.get(Key::Do).is_none_or(|good| !tokens::find_good(&code, good).is_empty());
            let bad = block.get(Key::Dont).filter(|_| self.entry.names(file) || role::is_code(file));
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
    pub fn hygiene(&mut self, scar: &ScarFile) {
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
        let anchors = self.inspector.memory.anchors(&self.entry.block);
        let covered: usize = anchors.iter().map(|place| self.inspector.files(place).len()).sum();
        if covered > NOISY || anchors.iter().any(|place| ["", "*", "**", "**/*"].contains(&place.as_str())) {
            self.in_file(
                "noisy_anchor",
                Level::Warning,
                "files",
                format!("it fires on {covered} files; narrow its anchors"),
            );
        }
        for fault in scar.anchors.dependencies.iter().filter_map(crate::analysis::code::versions::fault) {
            self.in_file("dependency_range", Level::Warning, "dependencies", fault);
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
