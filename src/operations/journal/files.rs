//! The folder of JSONL files: scars, the narrative and decision traces.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use chrono::{NaiveDate, SecondsFormat, Utc};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::reflex::Reflex;
use crate::protocol::fold::{self, Alone, Entry, declare_line};
use crate::protocol::format::jsonl::{self, ScarLine};
use crate::protocol::limits;
use crate::protocol::record::{Grade, Lifecycle, RecordId};
use crate::protocol::trust::secrets;
use crate::repository::ids::random_hex;
use crate::repository::sources::{History, Sources, Unreadable};
use crate::repository::{Repo, files, ledger};
use crate::{Error, Result, Shown};

/// The hex digits in a new id: enough that writers who never meet do not pick the same.
const ID_DIGITS: usize = 8;

/// A folder of JSONL files in tetra-scar's format. Any number of processes may append at once.
pub struct Journal {
    directory: PathBuf,
    /// Whether it is the repository's own, where git is told to merge its files by union.
    versioned: bool,
}

/// The lines of one file.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Lines<T> {
    /// Those that could be read. Text that the screen rejects is withheld.
    pub entries: Vec<T>,
    /// The others, by number.
    pub unreadable: Vec<Unreadable>,
}

/// Something that went well.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Narration {
    /// A later line with the same id replaces this one.
    #[serde(default)]
    pub id: String,
    /// What was done.
    pub what: String,
    /// Whom it helped.
    #[serde(default)]
    pub who_benefited: String,
    /// When it was written.
    #[serde(default)]
    pub created_at: String,
}

/// How a decision was reached.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Trace {
    /// It is made up if left empty.
    #[serde(default)]
    pub id: String,
    /// What had to be decided.
    pub situation: String,
    /// What was considered.
    #[serde(default)]
    pub options: Vec<Choice>,
    /// What came of it.
    #[serde(default)]
    pub outcome: String,
    /// What to take from it.
    #[serde(default)]
    pub learned: String,
    /// Words to find it by.
    #[serde(default)]
    pub tags: Vec<String>,
    /// It is now if left empty.
    #[serde(default)]
    pub created_at: String,
}

/// One option of a [`Trace`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Choice {
    /// What could be done.
    pub option: String,
    /// Whether it was.
    #[serde(default)]
    pub chosen: bool,
    /// Why, or why not.
    #[serde(default)]
    pub reason: String,
}

/// A line of `scars.jsonl` with its grade.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct GradedLine {
    /// What it says. Text that the screen rejects is withheld.
    #[serde(flatten)]
    pub line: ScarLine,
    /// The id of its record.
    pub record_id: RecordId,
    /// How a reader may treat it.
    pub grade: Grade,
    /// Whether it still holds.
    pub lifecycle: Lifecycle,
}

fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true)
}

fn new_id(kind: &str) -> Result<String> {
    Ok(format!("{kind}_{}", random_hex(ID_DIGITS)?))
}

fn id_or_new(given: &str, kind: &str) -> Result<String> {
    if given.is_empty() { new_id(kind) } else { Ok(given.to_owned()) }
}

/// Refuses the text of a field that is empty or too long.
fn require_text(field: &str, text: &str) -> Result<()> {
    limits::VALUE.check(field, text.len())?;
    if text.trim().is_empty() {
        return Err(Error::invalid(format!("`{field}` is empty"), "nothing was written"));
    }
    Ok(())
}

fn require_no_secret(item: &impl Serialize) -> Result<()> {
    // JSON's backslashes would hide a secret that stands in quotes.
    let text = serde_json::json!(item).to_string().replace('\\', "");
    match secrets::find(&text) {
        Some(kind) => {
            Err(Error::invalid(format!("the entry holds what looks like {kind}"), "nothing was written"))
        }
        None => Ok(()),
    }
}

fn safe_to_show(text: &str) -> String {
    Shown::screened(text).into()
}

/// The record that a line makes on its own, outside any history.
fn fold_alone(line: &ScarLine) -> Option<Entry> {
    let declaration = declare_line(line, 0, line.as_file().is_hostile());
    fold::fold(&line.block().id(), vec![declaration], NaiveDate::MIN, &Alone)
}

impl GradedLine {
    fn of(line: &ScarLine) -> Option<Self> {
        let record = fold_alone(line)?.publish();
        let shown =
            |text: &str| if record.grade == Grade::Blocked { String::new() } else { safe_to_show(text) };
        let line = ScarLine {
            id: shown(&line.id),
            what_broke: shown(&line.what_broke),
            never_again: shown(&line.never_again),
            created_at: shown(&line.created_at),
        };
        Some(Self { line, record_id: record.id(), grade: record.grade, lifecycle: record.lifecycle })
    }
}

/// Keeps the latest line with each id, and every line without one, oldest first.
fn keep_latest_versions(lines: &mut Vec<Narration>) {
    // A merge by union puts lines in any order.
    lines.sort_by_cached_key(|line| jsonl::seconds(&line.created_at));
    let mut seen = HashSet::new();
    lines.reverse();
    lines.retain(|line| line.id.is_empty() || seen.insert(line.id.clone()));
    lines.reverse();
}

impl Journal {
    /// The names of the files in such a folder.
    pub const FILE_NAMES: &[&str] = &[jsonl::SCARS, jsonl::NARRATIVE, jsonl::TRACES];

    /// The files in any folder, with or without a repository.
    pub fn at(directory: impl Into<PathBuf>) -> Self {
        Self { directory: directory.into(), versioned: false }
    }

    fn append(&self, file: &str, item: &impl Serialize) -> Result<()> {
        require_no_secret(item)?;
        let path = self.directory.join(file);
        if self.versioned {
            self.prepare_versioned(&path)?;
        }
        ledger::append(&path, item)
    }

    /// Refuses a link, which a commit could point anywhere, and tells git how to merge the files.
    fn prepare_versioned(&self, path: &Path) -> Result<()> {
        if path.is_symlink() {
            let message = format!("{} is a link", path.display());
            return Err(Error::invalid(message, "replace it with a regular file"));
        }
        let attributes = self.directory.join(".gitattributes");
        if attributes.symlink_metadata().is_err() {
            files::write(&attributes, "*.jsonl merge=union\n")?;
        }
        Ok(())
    }

    fn lines<T: DeserializeOwned>(&self, file: &str) -> Result<Lines<T>> {
        let (entries, unreadable) = ledger::read(&self.directory.join(file))?;
        Ok(Lines { entries, unreadable })
    }

    /// Adds a scar, which is in force at once as a claim. Returns its id.
    pub fn add_scar(&self, what_broke: &str, never_again: &str) -> Result<String> {
        require_text("what_broke", what_broke)?;
        require_text("never_again", never_again)?;
        let line = ScarLine {
            id: new_id("scar")?,
            what_broke: what_broke.into(),
            never_again: never_again.into(),
            created_at: now(),
        };
        self.append(jsonl::SCARS, &line)?;
        Ok(line.id)
    }

    /// Adds to the narrative or, with the id of an entry, replaces that. Returns the id.
    pub fn narrate(&self, what: &str, who_benefited: &str, id: Option<&str>) -> Result<String> {
        require_text("what", what)?;
        let line = Narration {
            id: id_or_new(id.unwrap_or_default(), "narr")?,
            what: what.into(),
            who_benefited: who_benefited.into(),
            created_at: now(),
        };
        self.append(jsonl::NARRATIVE, &line)?;
        Ok(line.id)
    }

    /// Adds a decision trace. Returns its id.
    pub fn trace(&self, mut trace: Trace) -> Result<String> {
        require_text("situation", &trace.situation)?;
        for choice in &trace.options {
            require_text("option", &choice.option)?;
        }
        trace.id = id_or_new(&trace.id, "trace")?;
        if trace.created_at.is_empty() {
            trace.created_at = now();
        }
        self.append(jsonl::TRACES, &trace)?;
        Ok(trace.id)
    }

    /// The narrative, with the latest version of each entry.
    pub fn narrative(&self) -> Result<Lines<Narration>> {
        let mut lines: Lines<Narration> = self.lines(jsonl::NARRATIVE)?;
        keep_latest_versions(&mut lines.entries);
        for line in &mut lines.entries {
            for text in [&mut line.id, &mut line.what, &mut line.who_benefited, &mut line.created_at] {
                *text = safe_to_show(text);
            }
        }
        Ok(lines)
    }

    /// Like [`Repo::reflex_check`], against this folder's scars alone.
    pub fn reflex_check(&self, task: &str) -> Result<Reflex> {
        let Lines { entries, unreadable } = self.lines::<ScarLine>(jsonl::SCARS)?;
        let entries: Vec<_> = entries.iter().filter_map(fold_alone).collect();
        Ok(Reflex::of(task, entries.iter(), Sources::without_repository(History::Ready, unreadable)))
    }

    /// The scars in this folder, each judged on its own.
    pub fn scars(&self) -> Result<Lines<GradedLine>> {
        let Lines { entries, unreadable } = self.lines::<ScarLine>(jsonl::SCARS)?;
        Ok(Lines { entries: entries.iter().filter_map(GradedLine::of).collect(), unreadable })
    }

    pub(crate) fn traces(&self) -> Result<Lines<Trace>> {
        self.lines(jsonl::TRACES)
    }
}

impl Repo {
    /// The JSONL scars, in the states that other records have put them in.
    pub fn appended_scars(&self) -> Result<Lines<GradedLine>> {
        self.read(|memory| {
            let mut lines = self.journal()?.scars()?;
            for line in &mut lines.entries {
                if let Some(entry) = memory.entry(&line.record_id) {
                    line.lifecycle = entry.lifecycle;
                }
            }
            Ok(lines)
        })
    }

    /// The repository's folder of JSONL files: `.gitscars/memory`, or the one it was opened with.
    pub fn journal(&self) -> Result<Journal> {
        match &self.memory_dir {
            Some(directory) => Ok(Journal::at(directory)),
            None => Ok(Journal { directory: self.inside(jsonl::DIRECTORY)?, versioned: true }),
        }
    }
}
