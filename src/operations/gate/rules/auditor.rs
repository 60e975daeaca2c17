//! One record held against the code, and the findings about it.

use std::cell::OnceCell;

use super::audit::Audit;
use crate::Shown;
use crate::gate::{Finding, Level, Rule};
use crate::protocol::fold::Entry;
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::path;
use crate::protocol::record::{Grade, Lifecycle};
use crate::repository::drift::{Drift, Inspector};

pub struct Auditor<'a> {
    pub audit: &'a Audit<'a>,
    pub inspector: &'a Inspector<'a>,
    pub entry: &'a Entry,
    /// An earlier scar file with the same id.
    pub same_id: Option<&'a str>,
    pub findings: Vec<Finding>,
    drifts: OnceCell<Vec<Drift>>,
    anchored_files: OnceCell<Vec<String>>,
}

impl<'a> Auditor<'a> {
    pub fn new(audit: &'a Audit<'a>, entry: &'a Entry) -> Self {
        let (drifts, anchored_files) = (OnceCell::new(), OnceCell::new());
        Self {
            audit,
            inspector: &audit.inspector,
            entry,
            same_id: None,
            findings: Vec::new(),
            drifts,
            anchored_files,
        }
    }

    pub fn scar(&self) -> Option<&'a ScarFile> {
        self.entry.in_file()?.scar()
    }

    /// A file that says it is active may have been ended by a commit.
    pub fn is_live(&self) -> bool {
        let folded = self.inspector.memory.entry(&self.entry.id);
        self.entry.lifecycle == Lifecycle::Active
            && folded.is_some_and(|it| it.lifecycle == Lifecycle::Active)
    }

    pub fn drifts(&self) -> &[Drift] {
        self.drifts.get_or_init(|| self.inspector.drift(self.entry))
    }

    /// The path of the record's scar file.
    pub fn file(&self) -> Option<&'a str> {
        let (path, _) = self.entry.in_file()?.file.as_ref()?;
        Some(path)
    }

    pub fn file_text(&self) -> String {
        self.file().and_then(|file| self.inspector.stored_text(file)).unwrap_or_default()
    }

    pub fn report(&mut self, rule: Rule, level: Level, path: &str, line: usize, message: String) {
        self.findings.push(self.finding(rule, level, path, line, message));
    }

    pub fn finding(&self, rule: Rule, level: Level, path: &str, line: usize, message: String) -> Finding {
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
        Finding {
            record: Some(record),
            reason: Shown::passed(&reason),
            ..Finding::new(rule, level, Some(path), line)
        }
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

    /// The files in the record's scope, and those that its code has moved to. Scar files quote
    /// patterns, so they are left out.
    pub fn anchored_files(&self) -> Vec<String> {
        self.anchored_files.get_or_init(|| self.list_anchored_files()).clone()
    }

    fn list_anchored_files(&self) -> Vec<String> {
        let moved = self.drifts().iter().filter_map(|drift| drift.moved_to.clone());
        let in_scope = self.entry.scope.iter().flat_map(|place| self.inspector.files(place));
        let mut files: Vec<_> = in_scope.chain(moved).collect();
        files.retain(|file| !path::is_within(file, scar::DIRECTORY));
        files.sort();
        files.dedup();
        files
    }
}
