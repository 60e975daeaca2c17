//! What to tell a coding agent at one moment of its work, and what it has been told already.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::focus::Focus;
use super::guard::{Guard, Match};
use super::inject::{Inject, escape_xml, legend};
use super::recall::SENSITIVE;
use crate::Result;
use crate::protocol::code::diff::FileChange;
use crate::protocol::record::{Grade, Severity};
use crate::protocol::text::{self, clip};
use crate::protocol::{limits, path};
use crate::repository::{Repo, files};

const MOST_MATCHES: usize = 4;
/// How long a conversation is remembered after its last message.
const MEMORY_SPAN: Duration = Duration::from_secs(7 * 24 * 3600);

/// A change to one file, as an agent's tool describes it.
#[derive(Clone, Debug)]
pub struct Edit {
    pub path: PathBuf,
    /// The whole new content, if it is given.
    pub content: Option<String>,
    /// Texts and what replaces them.
    pub replacements: Vec<(String, String)>,
    pub replace_all: bool,
}

#[derive(Clone, Debug)]
pub enum Moment {
    Read(PathBuf),
    Prompt(String),
    /// `done` says that the files have been written already.
    Edit {
        edits: Vec<Edit>,
        done: bool,
    },
    Command(String),
    Failure {
        command: String,
        output: String,
    },
}

/// What the host can be given at this moment.
#[derive(Clone, Copy)]
pub struct Channels {
    pub records: bool,
    pub objections: bool,
    pub denial: bool,
}

#[derive(Default)]
pub struct Advice {
    pub text: String,
    /// Whether the text is the reason to refuse the action, this once.
    pub deny: bool,
    /// What the conversation has been told once this is delivered.
    pub told: Vec<String>,
}

/// What one conversation has been told since it began or was compacted.
pub struct Conversation(PathBuf);

impl Conversation {
    pub fn of(repo: &Repo, id: &str) -> Self {
        Self(repo.git.state("conversations").join(&text::sha256(id)[..32]))
    }

    pub fn told(&self) -> BTreeSet<String> {
        files::read_text(&self.0, limits::INPUT).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Returns whether it could be written down. Hooks run side by side, so this only appends.
    pub fn remember(&self, told: &[String]) -> bool {
        let append = || {
            std::fs::create_dir_all(self.0.parent().unwrap_or(&self.0))?;
            let mut file = std::fs::File::options().create(true).append(true).open(&self.0)?;
            file.write_all(format!("{}\n", told.join("\n")).as_bytes())
        };
        told.is_empty() || append().is_ok()
    }

    /// Starts afresh, and clears away conversations that ended long ago.
    pub fn forget(&self) {
        let others =
            self.0.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let is_old = |file: &PathBuf| {
            file.metadata()
                .and_then(|meta| meta.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MEMORY_SPAN))
        };
        for file in others.map(|entry| entry.path()).filter(is_old).chain([self.0.clone()]) {
            let _ = std::fs::remove_file(file);
        }
    }
}

fn objection(found: &Match) -> String {
    let place =
        found.path.as_ref().map(|path| format!(" at {path}:{}", found.line.unwrap_or(1))).unwrap_or_default();
    let text = match found.grade {
        Grade::Blocked => format!("It matches{place}. The record's text is withheld."),
        _ => format!("{}{place}: {} | {}", found.kind, clip(&found.against, 200), clip(&found.reason, 300)),
    };
    format!("<match id=\"{}\" grade=\"{}\">{}</match>\n", found.record_id, found.grade, escape_xml(&text))
}

impl Repo {
    /// The file before and after an edit. `None` for a path outside the repository.
    fn change_for(&self, edit: &Edit, done: bool) -> Option<FileChange> {
        let file = self.locate(&edit.path).ok()?;
        let current = self.present().text(&file).unwrap_or_default().replace("\r\n", "\n");
        let (old, new) = match &edit.content {
            Some(content) if done => {
                (self.committed().and_then(|head| head.text(&file)).unwrap_or_default(), content.clone())
            }
            Some(content) => (current, content.clone()),
            None => {
                let replace = |text: String, (from, to): (&String, &String)| match text
                    .contains(from.as_str())
                    && !from.is_empty()
                {
                    true => Some(text.replacen(from, to, if edit.replace_all { usize::MAX } else { 1 })),
                    false => (from.is_empty() && !done).then(|| text + to),
                };
                let mut pairs = edit.replacements.iter().map(|(old, new)| (old, new));
                let whole = match done {
                    true => pairs
                        .rev()
                        .try_fold(current.clone(), |text, (old, new)| replace(text, (new, old)))
                        .map(|old| (old, current)),
                    false => pairs.try_fold(current.clone(), replace).map(|new| (current, new)),
                };
                whole.unwrap_or_else(|| {
                    edit.replacements
                        .iter()
                        .map(|(old, new)| (format!("{old}\n"), format!("{new}\n")))
                        .unzip()
                })
            }
        };
        Some(FileChange::new(&file, old, new))
    }

    /// The files that a prompt names.
    fn files_in_prompt(&self, prompt: &str) -> Vec<PathBuf> {
        let words = prompt
            .split(|c: char| c.is_whitespace() || "`'\"(),@".contains(c))
            .map(|word| word.trim_end_matches(['.', ':', '?']));
        let is_file = |word: &&str| {
            !path::extension(word).is_empty()
                && self.locate(Path::new(word)).is_ok()
                && self.git.cwd.join(word).is_file()
        };
        words.filter(is_file).take(10).map(PathBuf::from).collect()
    }

    /// This has no side effects, so that a caller may give up waiting for it.
    pub(crate) fn advise(
        &self,
        moment: &Moment,
        channels: Channels,
        told: &BTreeSet<String>,
    ) -> Result<Advice> {
        let (mut focus, mut guard) = (Focus::default(), None);
        match moment {
            Moment::Read(file) => focus.paths.extend(self.locate(file).is_ok().then(|| file.clone())),
            Moment::Prompt(prompt) => {
                (focus.paths, focus.task) = (self.files_in_prompt(prompt), clip(prompt, 2000).into_owned());
                guard = Some(Guard::proposal(&focus.task));
            }
            Moment::Edit { edits, done } => {
                focus.edits = edits.iter().filter_map(|edit| self.change_for(edit, *done)).collect();
                guard = Some(Guard { edits: focus.edits.clone(), ..Guard::default() });
            }
            Moment::Command(command) => focus.command.clone_from(command),
            Moment::Failure { command, output } => {
                (focus.command, focus.error) = (command.clone(), output.clone())
            }
        }
        let mut advice = Advice::default();
        if focus.is_empty() {
            return Ok(advice);
        }
        let mut is_new = |key: String| {
            !told.contains(&key) && {
                advice.told.push(key);
                true
            }
        };
        let mut wanted = Vec::new();
        if channels.denial && matches!(moment, Moment::Edit { done: false, .. }) {
            wanted.extend(
                self.enforce(&focus, Severity::High)?
                    .blocking
                    .into_iter()
                    .map(|blocking| blocking.record.record_id),
            );
            wanted.retain(|id| is_new(format!("denied {id}")));
        }
        let deny = !wanted.is_empty();
        let mut text = String::new();
        if let Some(guard) = guard.filter(|_| channels.objections || deny) {
            let mut matches = self.guard(&guard)?.matches;
            matches.truncate(MOST_MATCHES);
            matches.retain(|found| {
                is_new(format!("match {} {:x}", found.record_id, text::hash(&found.evidence)))
            });
            if !matches.is_empty() {
                let legend = legend(&matches.iter().map(|found| found.grade).collect::<Vec<_>>());
                let matches: String = matches.iter().map(objection).collect();
                text = format!(
                    "<scars-guard>\nThis goes against records in this repository.{legend}\n{matches}</scars-guard>\n"
                );
            }
        }
        if channels.records || deny {
            // What fits the budget is chosen first, so that a busy file does not drip its whole history.
            let mut inject = Inject::about(focus);
            let (mut best, mut gaps) = (wanted.clone(), Vec::new());
            if matches!(moment, Moment::Prompt(_) | Moment::Failure { .. }) {
                let found = self.recall(&inject.focus, SENSITIVE, 3)?;
                best.extend(found.results.into_iter().map(|result| result.record.record_id));
            } else if !deny {
                let whole = self.inject(&inject)?;
                best.extend(whole.included.into_iter().chain(whole.withheld));
                gaps = whole.sources.gaps();
            }
            best.retain(|id| is_new(id.clone()) || deny);
            if gaps.into_iter().filter(|gap| is_new(format!("gap {:x}", text::hash(gap)))).count() > 0
                || !best.is_empty()
            {
                inject.only = Some(best);
                text += &self.inject(&inject)?.text;
            }
        }
        if deny {
            text += "This edit was stopped once so that these records are read first. The same edit passes when it is tried again.\n";
        }
        Ok(Advice { text, deny, ..advice })
    }
}
