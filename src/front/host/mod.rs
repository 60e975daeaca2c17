//! The hooks of coding agents. Each host is a small adapter over one [`Event`].

mod apply_patch;
mod payload;
mod reply;

use std::path::{Path, PathBuf};

use git_scars::retrieve::{Briefing, Moment, Turn};
use git_scars::{Format, Repo, Result, Shown};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Host {
    Claude,
    Codex,
    Cursor,
    Gemini,
    Windsurf,
    Copilot,
    Opencode,
    /// It has no hooks of its own, and runs those of Copilot and of Claude Code.
    #[value(skip)]
    VsCode,
}

impl Host {
    /// As the command line has it.
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

/// What shows that a hook in a host's settings is ours.
pub const HOOK_CALL: &str = "scars hook agent";

/// The variables with which hosts mark the shells that they start, each with the agent's name.
const SHELL_MARKS: [(&str, &str); 8] = [
    ("CLAUDECODE", "claude"),
    ("CODEX_THREAD_ID", "codex"),
    ("GEMINI_CLI", "gemini"),
    ("COPILOT_CLI", "copilot"),
    ("COPILOT_AGENT", "copilot"),
    ("OPENCODE", "opencode"),
    ("CURSOR_AGENT", "cursor"),
    ("ANTIGRAVITY_AGENT", "antigravity"),
];

/// The coding agent that has started this process, if one has. Any host may put its name in `AI_AGENT`.
pub fn agent_of_shell() -> Option<String> {
    let value = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let known = SHELL_MARKS.iter().find(|(mark, _)| value(mark).is_some());
    known.map(|(_, agent)| (*agent).to_owned()).or_else(|| value(&"AI_AGENT"))
}

#[derive(Clone)]
struct Event {
    host: Host,
    /// The host's name for it.
    name: String,
    conversation: String,
    directory: Option<PathBuf>,
    moment: Option<Moment>,
    /// Whether the conversation has just lost what it was told.
    forgets: bool,
    /// The thread in which the model is about to be asked, if it is.
    request: Option<String>,
    /// Whether the host can give text to the model now, without stopping anything.
    can_inform: bool,
}

/// What a hook process prints, and whether it blocks by its exit code.
#[derive(Default)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub blocks: bool,
}

/// How much of the work a hook does.
#[derive(Clone, Copy, PartialEq)]
pub enum Duty {
    /// All of it, once for each conversation.
    Everything,
    Records,
    Objections,
}

/// Opens the repository around a directory, with the options of this call.
pub type Opener = std::sync::Arc<dyn Fn(Option<&Path>) -> Result<Repo> + Send + Sync>;

/// Answers one payload. Nothing that goes wrong here blocks anything.
pub fn respond(host: Host, duty: Duty, event: Option<&str>, payload: &str, open: &Opener) -> Reply {
    let complain = |cause: &str| Reply {
        stderr: Shown::passed(&format!("git scars: {cause}\n")).into(),
        ..Reply::default()
    };
    let text = payload.trim_start_matches('\u{feff}').trim();
    let event = match serde_json::from_str::<Value>(text) {
        Ok(payload) => payload::read(host, event, &payload),
        Err(_) if text.is_empty() => return Reply::default(),
        Err(error) => return complain(&format!("the hook's input is not JSON: {error}")),
    };
    match advise(host, &event, duty, open) {
        Ok(advice) if advice.text.is_empty() => Reply::default(),
        Ok(advice) => reply::reply(&event, advice.text.trim_end(), advice.deny),
        Err(error) => complain(&error.chain()),
    }
}

fn advise(installed_for: Host, event: &Event, duty: Duty, open: &Opener) -> Result<Briefing> {
    let repo = open(event.directory.as_deref())?;
    if installed_for == Host::Claude && has_own_hooks(&repo, event.host) {
        return Ok(Briefing::default());
    }
    let remembers = duty == Duty::Everything && !event.conversation.is_empty();
    let conversation = remembers.then(|| event.conversation.clone());
    if event.forgets
        && let Some(id) = &conversation
    {
        repo.agent().forget(id);
    }
    if let Some((id, thread)) = conversation.as_ref().zip(event.request.as_ref()) {
        repo.agent().note_request(id, thread);
    }
    let Some(moment) = event.moment.clone() else { return Ok(Briefing::default()) };
    let mut turn = Turn::at(moment);
    turn.conversation = conversation;
    // Gemini escapes the angle brackets in added context, and Codex those in what holds up its finish.
    let is_escaped =
        event.host == Host::Gemini || (event.host == Host::Codex && matches!(turn.moment, Moment::Finish));
    turn.format = if is_escaped { Format::Markdown } else { Format::Xml };
    turn.records = event.can_inform && duty != Duty::Objections;
    turn.objections = event.can_inform && duty != Duty::Records;
    let briefing = repo.agent().brief(&turn)?;
    if briefing.out_of_time
        && let Some(root) = repo.work_dir()
    {
        crate::front::background::index(root);
    }
    Ok(briefing)
}

/// Cursor and VS Code run Claude's hooks too. If they have others of ours, those speak alone.
fn has_own_hooks(repo: &Repo, host: Host) -> bool {
    let file = match host {
        Host::Cursor => ".cursor/hooks.json",
        Host::VsCode => ".github/hooks/git-scars.json",
        _ => return false,
    };
    let hooks = repo.work_dir().and_then(|root| std::fs::read_to_string(root.join(file)).ok());
    hooks.is_some_and(|hooks| hooks.contains(HOOK_CALL))
}
