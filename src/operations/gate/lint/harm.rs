//! The evidence that a scar's bug is back, or that nothing would notice if it were.

use std::collections::HashSet;

use super::auditor::Auditor;
use crate::analysis::code::diff::FileChange;
use crate::analysis::code::footprint;
use crate::analysis::code::pattern::{Haystack, PatternPair};
use crate::analysis::code::roles::Roles;
use crate::analysis::code::{layout, source_lines};
use crate::analysis::undoing::Change;
use crate::gate::{Level, Rule};
use crate::operations::gate::rules::{pattern, undoing};
use crate::protocol::digest::symbols;
use crate::protocol::format::scar::{self, ScarFile};
use crate::protocol::oid::Oid;
use crate::protocol::path;
use crate::protocol::record::Key;
use crate::repository::snapshot::source_text;

/// A test is deleted when no more than one in so many of its lines is left.
const REMNANT: usize = 5;

/// The words of a command that may name a file or a test.
fn words_of(argv: &[String]) -> impl Iterator<Item = &str> {
    argv.iter()
        .flat_map(|argument| argument.split([' ', ':', '=', '^', '$', '|']))
        .filter(|word| !word.is_empty())
}

/// Whether a change to this file could take a scar's test away.
pub fn may_hold_proof(scar: &ScarFile, file: &str, roles: &Roles) -> bool {
    let is_named = || words_of(&scar.verifier.argv).filter_map(path::normalise).any(|word| word == file);
    !scar.verifier.argv.is_empty() && (roles.of(file).is_test || is_named())
}

impl Auditor<'_> {
    /// The commit to compare with: where the change starts, or else where the record was last written.
    fn earlier(&self) -> Option<Oid> {
        let written = match self.entry.in_file() {
            Some(declaration) => declaration.site,
            None => self.entry.commits().pop(),
        };
        self.since.or(written.map(|site| site.commit)).or(self.inspector.memory.tips.head)
    }

    fn earlier_text(&self, file: &str) -> Option<String> {
        self.inspector.bytes_at(self.earlier()?, file).map(|bytes| source_text(&bytes))
    }

    /// The files outside `.gitscars` that have this text in them now.
    fn files_with(&self, text: &str) -> Vec<String> {
        let mut files = self.inspector.memory.or_gap(self.inspector.now.containing(text)).unwrap_or_default();
        files.retain(|file| !path::is_within(file, path::parent(scar::DIRECTORY)));
        files
    }

    /// All the rules about harm.
    pub fn harm(&mut self) {
        if !self.entry.scope.is_empty() {
            let files = self.anchored_files();
            self.bad_pattern(&files);
            self.good_pattern(&files);
            self.undone_fix(&files);
        }
        self.proof();
    }

    fn bad_pattern(&mut self, files: &[String]) {
        let inspector = self.inspector;
        let mut places =
            pattern::in_files(inspector.memory, &inspector.memory.roles, &[self.entry], files, |file| {
                inspector.text(file)
            });
        places.dedup_by(|one, other| one.path == other.path);
        for place in places {
            let message = format!("the bad pattern `{}` is in the code", place.against);
            self.report(
                Rule::BadPatternPresent,
                Level::Error,
                &place.path.unwrap_or_default(),
                place.line,
                message,
            );
        }
    }

    fn good_pattern(&mut self, files: &[String]) {
        let patterns = PatternPair::of(&self.entry.block);
        let Some(good) = patterns.good else { return };
        let is_in = |file: &str, source: Option<String>| {
            !patterns.good_in(&Haystack::new(file, &source.unwrap_or_default())).is_empty()
        };
        let is_there = |file: &String| is_in(file, self.inspector.text(file));
        let has_moved_to = |file: &String| {
            self.inspector.memory.roles.of(file).is_source
                && is_there(file)
                && !is_in(file, self.earlier_text(file))
        };
        if files.iter().any(is_there)
            || self.files_with(good.cue().unwrap_or_default()).iter().any(has_moved_to)
        {
            return;
        }
        let message = format!("the good pattern `{}` is in none of the anchored files", good.text);
        match (self.file(), files.first()) {
            (None, Some(file)) => self.report(Rule::GoodPatternAbsent, Level::Warning, file, 1, message),
            _ => self.warning(Rule::GoodPatternAbsent, "good_pattern", &message),
        }
    }

    fn undone_fix(&mut self, files: &[String]) {
        let memory = self.inspector.memory;
        let fixed: HashSet<_> = memory.files_of(self.entry).into_iter().flat_map(|file| file.names).collect();
        if fixed.is_empty() {
            return;
        }
        let mut changes = Vec::new();
        for file in files.iter().filter(|file| fixed.contains(*file)) {
            let (Some(old), Some(new)) = (self.earlier_text(file), self.inspector.now.text(file)) else {
                continue;
            };
            changes.extend((old != new).then(|| FileChange::new(file, old, new)));
        }
        let change = Change::new(changes, &memory.roles);
        let own = change.texts().map(|change| change.path.as_str()).collect();
        let found = undoing::of_record(memory, &memory.roles, self.entry, &change, &own);
        let Some(found) = memory.or_gap(found).flatten() else { return };
        // Lines that go may have gone to another file.
        let has_arrived =
            |file: &String| !self.earlier_text(file).unwrap_or_default().contains(found.evidence.as_str());
        if found.removed && self.files_with(&found.evidence).iter().any(has_arrived) {
            return;
        }
        let message = format!(
            "its fix is undone: `{}` is {}",
            found.evidence,
            if found.removed { "gone" } else { "back" }
        );
        self.report(Rule::FixUndone, Level::Error, &found.file.unwrap_or_default(), found.line, message);
    }

    /// Whether the test that proves a scar is still there.
    pub fn proof(&mut self) {
        let Some(scar) =
            self.entry.in_file().and_then(|d| d.scar()).filter(|scar| !scar.verifier.argv.is_empty())
        else {
            return;
        };
        if let Some(what) =
            self.lost_file(scar).or_else(|| self.lost_function(scar)).or_else(|| self.lost_lines())
        {
            self.error(
                Rule::ProofDeleted,
                "verifier",
                &format!("{what}, so nothing proves this scar any more"),
            );
        }
    }

    fn files_in_command(&self, scar: &ScarFile) -> Vec<String> {
        let words = words_of(&scar.verifier.argv).filter_map(path::normalise);
        words.filter(|file| self.earlier_text(file).is_some()).collect()
    }

    fn lost_file(&self, scar: &ScarFile) -> Option<String> {
        let lost =
            self.files_in_command(scar).into_iter().find(|file| self.inspector.now.read(file).is_none())?;
        Some(format!("{lost}, which its verifier runs, is gone"))
    }

    /// A test that the command picks by name. Most runners pass when they find none.
    fn lost_function(&self, scar: &ScarFile) -> Option<String> {
        let memory = self.inspector.memory;
        let mut homes = self.files_in_command(scar);
        homes.extend(memory.files_of(self.entry).into_iter().flat_map(|file| file.names));
        homes.extend(self.entry.block.all(Key::File).map(str::to_owned));
        let declares = |file: &String, source: Option<String>, name: &str| {
            let source = source.filter(|source| source.contains(name));
            source.is_some_and(|source| !symbols::named(&memory.symbols(file, &source), name).is_empty())
        };
        let is_lost = |name: &&str| {
            let was_declared = homes.iter().any(|file| declares(file, self.earlier_text(file), name));
            was_declared
                && !self
                    .files_with(name)
                    .iter()
                    .any(|file| declares(file, self.inspector.now.text(file), name))
        };
        let names = scar.verifier.argv.get(1..).unwrap_or_default();
        let lost =
            words_of(names).filter(|word| !word.contains(['/', '.']) && *word != "test").find(is_lost)?;
        Some(format!("the test `{lost}` is gone"))
    }

    /// The lines that the fix added to its tests.
    fn lost_lines(&self) -> Option<String> {
        let (mut had, mut lost, mut lost_length, mut first_file) = (0, Vec::new(), 0, None);
        for old in self
            .inspector
            .memory
            .files_of(self.entry)
            .iter()
            .filter(|old| self.inspector.memory.roles.of(&old.footprint.path).is_test)
        {
            for file in old.names.iter().chain([&old.footprint.path]).collect::<HashSet<_>>() {
                let present = self.inspector.now.text(file).unwrap_or_default();
                let present: HashSet<_> = footprint::lines(file, &present).flatten().collect();
                let earlier = self.earlier_text(file).unwrap_or_default();
                for line in source_lines::read(file, &earlier) {
                    let own = footprint::Line::of(&line)
                        .filter(|line| line.distinctive && footprint::has(&old.footprint.added, line));
                    had += usize::from(own.is_some());
                    if own.is_some_and(|line| !present.contains(&line)) {
                        lost.push(line.text.trim().to_owned());
                        lost_length += layout::squeezed([&line]).len();
                        first_file.get_or_insert(file.clone());
                    }
                }
            }
        }
        let longest =
            lost.iter().max_by_key(|text| text.len()).filter(|_| (had - lost.len()) * REMNANT <= had)?;
        // A test that was only reworded leaves its file about as long as it was.
        let file = first_file?;
        let length = |text: Option<String>| {
            layout::squeezed(&source_lines::read(&file, &text.unwrap_or_default())).len()
        };
        let shrinkage =
            length(self.earlier_text(&file)).saturating_sub(length(self.inspector.now.text(&file)));
        let is_cut = shrinkage * 2 >= lost_length;
        (is_cut && self.files_with(longest).is_empty())
            .then(|| format!("the test that its fix added to {file} is gone"))
    }
}
