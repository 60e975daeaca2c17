//! What an agent is looking at, at one moment.

use std::path::{Path, PathBuf};

use super::{Moment, ProposedEdit};
use crate::Result;
use crate::Shown;
use crate::analysis::words::shell;
use crate::operations::select::focus::Focus;
use crate::protocol::path;
use crate::repository::{Repo, spelling};

/// What names more files than this is about none in particular.
const MOST_FILES: usize = 10;
/// What a prompt is about shows in its start. The rest is usually pasted material.
const PROMPT_START: usize = 2000;

impl Repo {
    fn is_own_file(&self, name: &Path) -> bool {
        let place = spelling::from_folder(&self.git.cwd, name);
        place.is_file() && self.locate(name).is_ok()
    }

    fn files_in_prompt(&self, prompt: &str) -> Vec<PathBuf> {
        let words = prompt
            .split(|c: char| c.is_whitespace() || "`'\"(),@".contains(c))
            .map(|word| word.trim_end_matches(['.', ':', '?']));
        let is_file = |word: &&str| !path::extension(word).is_empty() && self.is_own_file(Path::new(word));
        words.filter(is_file).take(MOST_FILES).map(PathBuf::from).collect()
    }

    /// The files, and perhaps lines, that a command line shows.
    fn files_shown(&self, command: &str, output: &str) -> Vec<PathBuf> {
        let mut shown = shell::readings(command, output);
        shown.retain(|reading| self.is_own_file(&reading.file));
        if shown.len() > MOST_FILES {
            return Vec::new();
        }
        let place = |reading: shell::ShownFile| match reading.lines {
            Some((first, last)) => format!("{}:{first}-{last}", reading.file.display()).into(),
            None => reading.file,
        };
        shown.into_iter().map(place).collect()
    }

    pub(super) fn focus_at(&self, moment: &Moment) -> Result<Focus> {
        let nothing = Focus::default();
        Ok(match moment {
            Moment::Read(file) if self.locate(file).is_ok() => Focus::on([file]),
            Moment::Read(_) | Moment::Finish => nothing,
            Moment::Prompt(prompt) => Focus {
                task: Shown::passed(prompt).clipped(PROMPT_START).into(),
                is_prompt: true,
                ..Focus::on(self.files_in_prompt(prompt))
            },
            Moment::Edit { edits, done } => {
                Focus { edits: ProposedEdit::all_changes(edits, self, *done)?, ..nothing }
            }
            Moment::Command(command) => {
                Focus { command: command.clone(), ..Focus::on(self.files_shown(command, "")) }
            }
            Moment::Success { command, output } | Moment::Output { command, output } => {
                Focus { command: command.clone(), ..Focus::on(self.files_shown(command, output)) }
            }
            Moment::Failure { command, output } => {
                Focus { command: command.clone(), error: output.clone(), ..nothing }
            }
        })
    }
}
