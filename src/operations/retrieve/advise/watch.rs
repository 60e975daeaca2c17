//! Noticing what an agent does to the files, by whatever means, and how its commands end.

use std::collections::BTreeMap;

use super::Moment;
use super::ProposedEdit;
use super::conversation::{Content, ConversationState, Event};
use crate::Result;
use crate::analysis::code::diff::FileChange;
use crate::analysis::failure;
use crate::analysis::words::shell;
use crate::protocol::{limits, path, text};
use crate::repository::Repo;

/// More changed files than this are a build's output or a mass rewrite, and are not read each time.
const MOST_FILES: usize = 200;

fn content(text: Option<String>) -> Content {
    text.map(|text| text::hash(text.replace("\r\n", "\n")))
}

/// Collects what has happened since the last hook.
struct Watcher<'a> {
    repo: &'a Repo,
    state: ConversationState,
    news: Vec<Event>,
}

impl Watcher<'_> {
    fn note(&mut self, event: Event) {
        self.state.apply(event.clone());
        self.news.push(event);
    }

    fn see(&mut self, file: &str, content: Content) {
        let is_news = self.state.versions.get(file).and_then(|versions| versions.last()) != Some(&content);
        if is_news {
            self.note(Event::Seen { file: file.to_owned(), content });
        }
    }

    /// Starts to follow a file, which had this text before the agent touched it.
    fn follow(&mut self, file: &str, original: impl FnOnce() -> Option<String>) {
        let has_room = self.state.versions.len() < MOST_FILES;
        if has_room && !self.state.versions.contains_key(file) && !path::is_within(file, ".gitscars") {
            self.see(file, content(original()));
        }
    }

    /// Notes the hunks of a file that is not as the agent has left it. It was committed as `old_path`.
    fn note_users_hunks(&mut self, file: &str, old_path: &str, text: &str) {
        let last_seen = self.state.versions.get(file).and_then(|versions| versions.last());
        if last_seen == Some(&content(Some(text.to_owned()))) {
            return;
        }
        let committed = self.repo.committed().and_then(|files| files.text(old_path).ok().flatten());
        let hunks = FileChange::new(file, committed.unwrap_or_default(), text.to_owned()).hashed_hunks();
        if !hunks.is_empty() {
            self.note(Event::Found(hunks.into_iter().map(|(_, hash)| hash).collect()));
        }
    }

    /// A commit is the agent's own work. After a checkout, a pull or a rebase, it starts afresh.
    fn follow_head(&mut self) -> Result<()> {
        let git = &self.repo.git;
        let head = git.head()?;
        if self.state.has_begun && head == self.state.head {
            return Ok(());
        }
        let is_own = self.state.has_begun
            && git.reflog("HEAD", 1)?.first().is_some_and(|last| last.message.starts_with("commit"));
        let Some((head, before)) = head.zip(self.state.head).filter(|_| is_own) else {
            self.note(Event::Began(head));
            return Ok(());
        };
        let objects = git.objects();
        let old_tree = objects.require(before)?.tree;
        for change in objects.require_changes(&objects.require(head)?)? {
            let old_text = || objects.text(objects.lookup(old_tree, &change.path)?, limits::SOURCE);
            self.follow(&change.path, old_text);
        }
        self.note(Event::Committed(head));
        Ok(())
    }

    fn follow_files(&mut self, moment: &Moment) -> Result<()> {
        let (repo, present) = (self.repo, self.repo.present());
        // Only differences matter here, so the error's text stands in for a file that cannot be read.
        let known_by = |text: Result<Option<String>>| text.unwrap_or_else(|error| Some(error.chain()));
        match moment {
            // What is uncommitted when the user speaks is the user's.
            Moment::Prompt(_) => {
                for file in repo.uncommitted()?.iter().take(MOST_FILES) {
                    let text = known_by(present.text(&file.path));
                    self.note_users_hunks(&file.path, &file.old_path, text.as_deref().unwrap_or_default());
                    self.follow(&file.path, || text);
                }
            }
            Moment::Edit { edits, done } => {
                for change in ProposedEdit::all_changes(edits, repo, *done)? {
                    if !self.state.versions.contains_key(&change.path) {
                        self.note_users_hunks(&change.path, &change.old_path, &change.old);
                    }
                    self.follow(&change.path, || Some(change.old.clone()).filter(|old| !old.is_empty()));
                }
            }
            _ if moment.may_follow_edits() => {
                let committed = repo.committed();
                for file in repo.uncommitted()? {
                    self.follow(&file.path, || known_by(committed.as_ref()?.text(&file.path)));
                }
            }
            _ => {}
        }
        let now: BTreeMap<_, _> = self
            .state
            .versions
            .keys()
            .map(|file| (file.clone(), content(known_by(present.text(file)))))
            .collect();
        now.into_iter().for_each(|(file, content)| self.see(&file, content));
        Ok(())
    }

    fn follow_command(&mut self, moment: &Moment) {
        let Some(line) = moment.command_line() else { return };
        if shell::writes_record(line) && !self.state.is_settled {
            self.note(Event::Settled);
        }
        for command in shell::checks(line) {
            match moment {
                Moment::Failure { output, .. } => {
                    self.note(Event::Failed { command, error: failure::gist(output) });
                }
                Moment::Success { .. } | Moment::Output { .. }
                    if self.state.failing.contains_key(&command) =>
                {
                    self.note(Event::Passed { command });
                }
                _ => {}
            }
        }
    }
}

/// What has happened in the work tree since a conversation last looked.
pub fn news(repo: &Repo, state: ConversationState, moment: &Moment) -> Result<Vec<Event>> {
    let mut watcher = Watcher { repo, state, news: Vec::new() };
    watcher.follow_head()?;
    watcher.follow_files(moment)?;
    watcher.follow_command(moment);
    Ok(watcher.news)
}
