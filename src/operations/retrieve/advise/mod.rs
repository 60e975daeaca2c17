//! What to tell a coding agent at one moment of its work.

mod attention;
mod builder;
mod conversation;
mod proposed_edit;
mod watch;
mod wording;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use self::builder::Builder;
use self::conversation::{Conversation, ConversationState, Event};
use super::Agent;
use crate::analysis::failure;
use crate::analysis::words::{cost, shell};
use crate::repository::deliveries::Deliveries;
use crate::repository::waits::AGENT_WAIT;
use crate::{Format, Repo, Result};

pub use proposed_edit::ProposedEdit;

/// How long to wait for an answer from recent commits alone, once the full one is late.
const GRACE: Duration = Duration::from_millis(300);

/// What an agent is doing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Moment {
    /// It reads this file.
    Read(PathBuf),
    /// It is given this prompt.
    Prompt(String),
    /// It edits files.
    Edit {
        /// What it does to each.
        edits: Vec<ProposedEdit>,
        /// Whether the files have been written already.
        done: bool,
    },
    /// It runs this command line.
    Command(String),
    /// A command has failed.
    Failure {
        /// The command line.
        command: String,
        /// What it printed.
        output: String,
    },
    /// A command has succeeded.
    Success {
        /// The command line.
        command: String,
        /// What it printed.
        output: String,
    },
    /// A command has ended, and the host does not say how.
    Output {
        /// The command line.
        command: String,
        /// What it printed.
        output: String,
    },
    /// It is about to hand back to the user.
    Finish,
}

impl Moment {
    fn command_line(&self) -> Option<&str> {
        match self {
            Self::Command(command)
            | Self::Failure { command, .. }
            | Self::Success { command, .. }
            | Self::Output { command, .. } => Some(command),
            _ => None,
        }
    }

    /// Whether files may have changed without a word from the host.
    fn may_follow_edits(&self) -> bool {
        matches!(self, Self::Failure { .. } | Self::Success { .. } | Self::Output { .. } | Self::Finish)
    }

    /// The same, with the end of a command told from its output where that can be done.
    fn interpreted(&self) -> Self {
        match self.clone() {
            // What a file says of errors is no failure of the command that shows it.
            Self::Output { command, output } if shell::only_reads(&command) => {
                Self::Success { command, output }
            }
            Self::Output { command, output } if failure::is_evident(&output) => {
                Self::Failure { command, output }
            }
            other => other,
        }
    }
}

/// The question for [`Agent::brief`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Turn {
    /// What the agent is doing.
    pub moment: Moment,
    /// Any id of its conversation. With one, nothing is said twice, its edits are followed, and one
    /// that a directive objects to is refused once.
    pub conversation: Option<String>,
    /// Whether the agent can be given the records that apply.
    pub records: bool,
    /// Whether it can be given the guard's objections.
    pub objections: bool,
    /// The markup of the text.
    pub format: Format,
    /// Whether a command has just changed files.
    saw_edits: bool,
}

impl Turn {
    /// Asks for records and objections in XML, outside any conversation.
    pub fn at(moment: Moment) -> Self {
        Self {
            moment,
            conversation: None,
            records: true,
            objections: true,
            format: Format::Xml,
            saw_edits: false,
        }
    }
}

/// The answer of [`Agent::brief`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Briefing {
    /// The text for the model. It is empty when there is nothing to say.
    pub text: String,
    /// Whether the text is the reason to refuse the edit, or to hold the finish up, this once.
    pub deny: bool,
    /// Whether only recent commits could be read in time. Indexing makes the next call quicker.
    pub out_of_time: bool,
    /// What has happened in the conversation once this is delivered.
    events: Vec<Event>,
    delivery: Deliveries,
}

fn brief_within(
    repo: &Repo,
    wait: Duration,
    turn: &Turn,
    state: &ConversationState,
) -> Result<Option<Briefing>> {
    let (turn, state) = (turn.clone(), state.clone());
    repo.by(Instant::now() + wait, move |repo| Builder::new(repo, &turn, state).brief())
}

impl Agent<'_> {
    /// What to tell the agent now. This waits no longer than `scars.agentWait` to look at the work
    /// tree, and as long again for a full answer.
    pub fn brief(&self, turn: &Turn) -> Result<Briefing> {
        if matches!(&turn.moment, Moment::Prompt(prompt) if wording::is_our_own(prompt)) {
            return Ok(Briefing::default());
        }
        let wait = AGENT_WAIT.read(&self.repo.git);
        let mut turn = Turn { moment: turn.moment.interpreted(), ..turn.clone() };
        let conversation = turn.conversation.as_ref().map(|id| Conversation::of(self.repo, id));
        let mut state = conversation.as_ref().map(Conversation::state).unwrap_or_default();
        if let Some(conversation) = &conversation {
            let (known, moment) = (state.clone(), turn.moment.clone());
            let news = self.repo.by(Instant::now() + wait, move |repo| watch::news(repo, known, &moment))?;
            let news = news.unwrap_or_default();
            turn.saw_edits =
                turn.moment.may_follow_edits() && news.iter().any(|it| matches!(it, Event::Seen { .. }));
            conversation.remember(&news);
            news.into_iter().for_each(|event| state.apply(event));
        }
        let mut briefing = match brief_within(self.repo, wait, &turn, &state)? {
            Some(briefing) => briefing,
            None => self.brief_from_recent_commits(&turn, &state)?,
        };
        let Some(conversation) = conversation else { return Ok(briefing) };
        // A refusal that cannot be remembered would be repeated for ever, so it becomes advice.
        if !conversation.remember(&briefing.events) && briefing.deny {
            return self.brief(&Turn { conversation: None, ..turn });
        }
        briefing.delivery.tokens = cost::tokens(&briefing.text);
        briefing.delivery.messages = (!briefing.text.is_empty()).into();
        self.repo.count_delivery(&briefing.delivery);
        Ok(briefing)
    }

    fn brief_from_recent_commits(&self, turn: &Turn, state: &ConversationState) -> Result<Briefing> {
        let mut partial =
            brief_within(&self.repo.clone().recent_only(), GRACE, turn, state)?.unwrap_or_default();
        let can_be_told = (turn.records || turn.objections) && !matches!(turn.moment, Moment::Finish);
        let key = "indexing".to_owned();
        if (can_be_told || partial.deny) && !state.was_told(&key) {
            partial.text += wording::STILL_INDEXING;
            partial.events.push(Event::Told(key));
        }
        Ok(Briefing { out_of_time: true, ..partial })
    }

    /// Notes that the model is asked for its next step, and so reads every refusal so far. From then
    /// on any second try passes, and not only the very same edit.
    ///
    /// `thread` tells apart the contexts of a host that gives its subagents no conversation of their own.
    pub fn note_request(&self, conversation: &str, thread: &str) {
        let conversation = Conversation::of(self.repo, conversation);
        if conversation.state().awaits_request(thread) {
            conversation.remember(&[Event::Requested(thread.to_owned())]);
        }
    }

    /// Notes that a conversation no longer has what it was told, as after it was compacted.
    pub fn forget(&self, conversation: &str) {
        let conversation = Conversation::of(self.repo, conversation);
        conversation.sweep();
        conversation.remember(&[Event::Forgot]);
    }
}
