//! What an editor shows beside a text that may not be saved yet.

mod completion;
mod proofreading;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

pub use completion::Completion;
pub use proofreading::Mistake;

use crate::analysis::code::diff::FileChange;
use crate::operations::gate::case::{self, Subject};
use crate::operations::gate::pass;
use crate::operations::gate::rules::{guards, table};
use crate::operations::select::focus::Target;
use crate::operations::select::{score, selection};
use crate::protocol::digest::symbols;
use crate::protocol::format::scar;
use crate::protocol::path::{self, Pattern};
use crate::protocol::record::Key;
use crate::{GuardReport, Precedent, Record, Repo, Result};

/// The files in which git has a commit message edited.
const MESSAGE_FILES: [&str; 3] = ["COMMIT_EDITMSG", "MERGE_MSG", "SQUASH_MSG"];

/// A file's text as it stands in an editor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Buffer {
    /// The file, which need not exist.
    pub path: PathBuf,
    /// Its text.
    pub text: String,
}

impl Buffer {
    /// This text for this file.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into() }
    }

    /// Refuses a text that is past the limit for a source file, as every question about it does.
    pub fn check_size(&self) -> Result<()> {
        crate::protocol::limits::SOURCE
            .check(&self.path.file_name().unwrap_or_default().to_string_lossy(), self.text.len())
    }

    /// The text as it would be read from a file.
    fn plain_text(&self) -> String {
        self.text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
    }
}

enum BufferKind {
    Message,
    ScarFile,
    /// Any other file of the working tree, by its path from the root.
    Source(String),
    Foreign,
}

/// What stands behind one line.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LineHistory {
    /// The records that wrote it, or are anchored to its symbol.
    pub records: Vec<Record>,
    /// The fixes and reverts that wrote it.
    pub precedents: Vec<Precedent>,
}

/// A function, type or other symbol that a record is anchored to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScarredSymbol {
    /// The line on which it starts, counted from 1.
    pub line: usize,
    /// The record.
    pub record: Record,
}

/// Answers questions about unsaved text. [`Repo::editor`] gives one.
#[derive(Clone, Copy)]
pub struct Editor<'r> {
    repo: &'r Repo,
}

impl Repo {
    /// Answers questions about unsaved text.
    pub fn editor(&self) -> Editor<'_> {
        Editor { repo: self }
    }
}

impl Editor<'_> {
    fn kind_of(&self, buffer: &Buffer) -> Result<BufferKind> {
        buffer.check_size()?;
        Ok(match self.repo.locate(&buffer.path) {
            _ if MESSAGE_FILES.iter().any(|name| buffer.path.ends_with(name)) => BufferKind::Message,
            Ok(file) if path::is_within(&file, scar::DIRECTORY) && file.to_lowercase().ends_with(".md") => {
                BufferKind::ScarFile
            }
            Ok(file) if self.repo.inside(&file).is_ok() => BufferKind::Source(file),
            _ => BufferKind::Foreign,
        })
    }

    /// A number that changes when HEAD, the notes or the scar files do, so that it is time to ask again.
    pub fn revision(&self) -> Result<u64> {
        self.repo.read(|memory| {
            let mut hasher = DefaultHasher::new();
            (memory.tips.head, &memory.tips.notes).hash(&mut hasher);
            memory.summaries().for_each(|(path, file)| (path, file.content).hash(&mut hasher));
            Ok(hasher.finish())
        })
    }

    /// What stands behind a line, counted from 1.
    pub fn behind(&self, buffer: &Buffer, line: usize) -> Result<LineHistory> {
        let BufferKind::Source(file) = self.kind_of(buffer)? else { return Ok(LineHistory::default()) };
        let line = line.max(1);
        let mut target = Target::default();
        target.selected.add(&file, &buffer.plain_text(), [line..=line]);
        target.places.push(Pattern::literal(file));
        self.repo.read(|memory| {
            let selected = score::select(memory, &target, guards);
            let behind = selected.iter().filter(|found| found.is_behind_lines());
            let told = score::spoken_for(behind.clone());
            Ok(LineHistory {
                records: behind.map(|found| found.entry.publish()).collect(),
                precedents: selection::behind_lines(memory, &target, &told)?.precedents,
            })
        })
    }

    /// The guard's answer to all that the text has changed since HEAD. `None` if it has changed nothing,
    /// or is no source file.
    pub fn guard(&self, buffer: &Buffer) -> Result<Option<GuardReport>> {
        let BufferKind::Source(file) = self.kind_of(buffer)? else { return Ok(None) };
        let committed = self.repo.committed_text(&file)?;
        if committed.is_none() && self.repo.git.is_ignored(&file)? {
            return Ok(None);
        }
        let (old, new) = (committed.unwrap_or_default().replace("\r\n", "\n"), buffer.plain_text());
        if old == new {
            return Ok(None);
        }
        case::open(self.repo, &Subject::edits(vec![FileChange::new(&file, old, new)]), |case| {
            Ok(Some(GuardReport::new(pass::run(case, table::GUARD)?, Vec::new(), case.sources()?)))
        })
    }

    /// The symbols of the text that records are anchored to, from the top.
    pub fn scarred_symbols(&self, buffer: &Buffer) -> Result<Vec<ScarredSymbol>> {
        let BufferKind::Source(file) = self.kind_of(buffer)? else { return Ok(Vec::new()) };
        let text = buffer.plain_text();
        self.repo.read(|memory| {
            let mut scarred = Vec::new();
            for entry in memory.at(&[Pattern::literal(file.clone())]).iter().filter(|entry| guards(entry)) {
                for name in entry.block.all(Key::Symbol) {
                    for symbol in symbols::named(&memory.symbols(&file, &text), name) {
                        scarred.push(ScarredSymbol { line: *symbol.lines.start(), record: entry.publish() });
                    }
                }
            }
            scarred.sort_by_key(|symbol| symbol.line);
            Ok(scarred)
        })
    }
}
